// One model: its picture or text, the panel that edits what is chosen, and its verdicts.

import { Latest } from "./api.js";
import { complain } from "./dialogs.js";
import * as documents from "./documents.js";
import { h, note, render, renderNow, sign, tabs } from "./dom.js";
import { Editor } from "./editor.js";
import { Graph } from "./graph.js";
import { KripkeKind, SmvKind } from "./kripke.js";
import { MachineKind } from "./machine.js";
import { Npcs } from "./npcs.js";
import { Stepper } from "./stepper.js";
import { Timeline } from "./timeline.js";
import { TreeKind } from "./tree.js";
import { Verdicts } from "./verdicts.js";

const KINDS = { tree: TreeKind, machine: MachineKind, kripke: KripkeKind, smv: SmvKind };

/** What tells each node of a picture from the others, even once its key has shifted. */
function signatures(picture) {
  const seen = new Map();
  return new Map(
    (picture?.nodes ?? []).map(({ key, title }) => [
      key,
      `${seen.set(title, (seen.get(title) ?? 0) + 1).get(title)} ${title}`,
    ]),
  );
}

/** The keys that these nodes of the `old` picture have in the `next`, if they are still there. */
function shifted(keys, old, next) {
  const [before, after] = [signatures(old), signatures(next)];
  const wanted = new Set(keys.map((key) => before.get(key)));
  return [...after.keys()].filter((key) => wanted.has(after.get(key)));
}

export class Workbench {
  view = { problems: [], data: {} };
  folded = new Set();
  tab = "Graph";
  /** The file that holds its rules, if they can be edited as forms. */
  rulesFile = null;
  #picture = null;
  /** Whether a change may have moved the nodes since they were drawn. */
  #isStale = true;
  #changing = 0;
  #next = undefined;
  #bar = h(".bar.row");
  #pane = h(".pane");
  #inspector = h("section.inspector", { "aria-label": "Inspector" });

  constructor(path, kind, life, { text = null } = {}) {
    Object.assign(this, { path, life, calls: new Latest(life) });
    this.kind = new KINDS[kind](this);
    this.graph = new Graph(`Graph of ${path}`, {
      choose: () => this.inspect(),
      fold: (...details) => this.fold(...details),
      drop: this.kind.drop && ((...details) => this.#canEdit && this.kind.drop(...details)),
      press: (event) => this.#press(event),
    });
    Object.assign(this, { editor: new Editor(text ?? path, life), timeline: new Timeline(this.graph, life) });
    Object.assign(this, { verdicts: new Verdicts(this), stepper: new Stepper(this), npcs: new Npcs(this) });
    const stage = h(".stage", this.#bar, this.#pane, this.timeline.element);
    this.element = h(
      ".workbench",
      { "aria-busy": true },
      stage,
      h("aside.panel", this.#inspector, this.verdicts.element),
    );
    const listen = (type, act) =>
      documents.events.addEventListener(type, ({ detail }) => this.#concerns(detail.path) && act(detail), {
        signal: life,
      });
    listen("text", ({ keepsShape }) => {
      this.#isStale ||= !keepsShape;
      this.element.ariaBusy = true;
      this.calls.cancel();
      this.verdicts.doubt();
    });
    listen("stored", () => this.#changing || this.#refresh());
    this.#open(text ? "Text" : "Graph");
    this.#refresh();
  }

  #concerns(path) {
    return path === this.path || Object.hasOwn(this.view.data, path);
  }

  get #canEdit() {
    return this.kind.isEditable && this.tab === "Graph";
  }

  async #look() {
    let folded = [...this.folded];
    let view = await this.calls.call("view", { path: this.path, folded });
    const moved = view.picture && this.#isStale ? shifted(folded, this.#picture, view.picture) : folded;
    if (moved.length !== folded.length || moved.some((key) => !folded.includes(key))) {
      folded = moved;
      view = await this.calls.call("view", { path: this.path, folded });
    }
    return { ...view, folded };
  }

  async #refresh() {
    await documents.load([this.path]);
    let view = await this.#look();
    // A file that it names could change unseen until it is watched.
    const isWatched = Object.keys(view.data).every(documents.documentOf);
    await documents.load(Object.keys(view.data));
    if (!isWatched) view = await this.#look();
    const isFirst = !Object.keys(this.view.data).length;
    // Until the text is fixed, the files that it named are still watched.
    this.view = {
      ...view,
      data: {
        ...(view.runs ? {} : Object.fromEntries(Object.keys(this.view.data).map((path) => [path, null]))),
        ...view.data,
      },
    };
    this.verdicts.check();
    const [wasStale, hadFocus] = [this.#isStale, this.#inspector.contains(document.activeElement)];
    if (wasStale && view.picture && this.graph.chosen?.node !== undefined) {
      const [node] = shifted([this.graph.chosen.node], this.#picture, view.picture);
      this.graph.chosen = node === undefined ? null : { node };
    }
    [this.#isStale, this.folded] = [false, new Set(view.folded)];
    this.#draw();
    if (this.#next !== undefined) this.graph.choose(this.#next);
    this.#next = undefined;
    this.#open(isFirst && !view.picture?.svg ? "Text" : this.tab);
    if (wasStale) this.inspect(renderNow);
    if (hadFocus && document.activeElement === document.body)
      this.#inspector.querySelector("input, select, button")?.focus();
    this.element.ariaBusy = false;
  }

  #draw() {
    if (this.view.picture) this.graph.show((this.#picture = this.view.picture));
    this.graph.element.classList.toggle("outdated", !this.view.picture);
    render(this.graph.tools, this.kind.isEditable && this.kind.tools());
    this.showProblems();
  }

  /** Folds or unfolds these nodes. Without `isFolded` each is toggled. */
  async fold(keys, isFolded) {
    keys.forEach((key) => this.folded[(isFolded ?? !this.folded.has(key)) ? "add" : "delete"](key));
    if (this.element.ariaBusy === "true") return this.#refresh();
    this.view.picture = (await this.#look()).picture;
    this.#draw();
  }

  #open(tab) {
    const { path, view } = this;
    const names = ["Graph", "Text", "Step", ...(view.data[path]?.attributes || tab === "NPCs" ? ["NPCs"] : [])];
    this.tab = tab;
    const hint =
      !view.picture && this.#picture ? "The file has errors, so this is its last good picture." : this.kind.hint;
    render(
      this.#bar,
      tabs(names, tab, (name) => this.#open(name)),
      tab === "Graph" && note(hint),
    );
    const pane = { Text: this.editor, NPCs: this.npcs }[tab] ?? this.graph;
    if (this.#pane.firstChild !== pane.element) this.#pane.replaceChildren(pane.element);
    if (tab === "Step" && view.runs) this.stepper.replay();
    else this.timeline.hide();
    if (tab === "NPCs") this.npcs.refresh();
    this.inspect();
  }

  inspect(put = render) {
    const panel = { Step: this.stepper, NPCs: this.npcs }[this.tab] ?? (this.#canEdit ? this.kind : null);
    put(this.#inspector, panel?.inspect(this.graph.chosen));
  }

  showProblems() {
    const { problems } = this.verdicts;
    this.editor.show(Object.keys(this.view.data), problems);
    for (const severity of ["error", "warning"]) {
      const isAt = (node) =>
        problems.some((each) => each.severity === severity && each.file === node.file && each.line === node.line);
      this.graph.flag(
        severity,
        (this.view.picture?.nodes ?? []).filter(isAt).map((node) => node.key),
      );
    }
  }

  goTo(file, line, column) {
    if (!Object.hasOwn(this.view.data, file)) return;
    const node = this.view.picture?.nodes.find((each) => each.file === file && each.line === line);
    if (node && this.tab === "Graph") return this.graph.choose({ node: node.key });
    this.#open("Text");
    this.editor.goTo(file, line, column);
  }

  play({ name, sentence, frames, consequence, loopsTo }) {
    this.#open("Graph");
    const ending = [loopsTo && `From here it goes back to ${loopsTo.toLowerCase()}, for ever.`, consequence]
      .filter(Boolean)
      .join(" ");
    this.timeline.show(name ?? sentence, frames, {
      ending,
      tools: sign("×", "Close the run", () => this.timeline.hide()),
    });
    this.timeline.play();
  }

  /**
   * Changes a file of the model, and then chooses `then`. A failure is told here, unless the change is one that a form
   * waits on: one with a `model` that it must not break, or that `isAsked`.
   */
  async change(path, changes, { then, isAsked, ...details } = {}) {
    this.#changing++;
    try {
      if (this.#isStale) throw new Error("The file has just changed; try again.");
      this.#isStale = !details.keepsShape;
      this.element.ariaBusy = true;
      const { node } = await documents.change(path, changes, details);
      this.#next = then !== undefined || !node || details.keepsShape ? then : { node };
    } catch (error) {
      if (isAsked || details.model) throw error;
      complain(error);
    } finally {
      if (--this.#changing === 0) this.#refresh();
    }
  }

  refuse(error) {
    complain(error);
    this.inspect();
  }

  #press({ key, altKey }) {
    const { chosen } = this.graph;
    if (!chosen || !this.#canEdit) return false;
    if (key === "Enter") this.#inspector.querySelector("input, select")?.focus();
    else if (key === "Delete" || key === "Backspace") this.kind.remove(chosen);
    else if (altKey && (key === "ArrowUp" || key === "ArrowDown"))
      this.kind.shift?.(chosen, key === "ArrowUp" ? -1 : 1);
    else return false;
    return true;
  }
}
