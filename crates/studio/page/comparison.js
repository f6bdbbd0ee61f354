// One of a run's best trees: its score, its rules, its picture or its replay, and what can be done with it.

import { call } from "./api.js";
import { button, counted, h, note, render, row, tabs } from "./dom.js";
import { freshName, select } from "./forms.js";
import { replayFrame } from "./games.js";
import { Graph } from "./graph.js";

const nameOf = (node) => node.title.match(/ "(.*)"$/s)?.[1];
const scored = ({ score }) =>
  score ? `${score.mean.toFixed(1)}${score.ci95 === null ? "" : ` ± ${score.ci95.toFixed(1)}`}` : null;

export class ComparedTree {
  #head = h(".stack");
  #pane = h(".pane");
  #foot = h(".row");
  #tab = "Tree";
  #all = [];
  /** The keys of the branches that a run from this tree would leave alone. */
  #locks = new Set();

  /** `lab` is the screen that it is on. It shows the tree of this `rank`, where 0 is the start. */
  constructor(lab, side, rank) {
    Object.assign(this, { lab, rank });
    this.graph = new Graph(`${side} tree`, { choose: () => this.#drawFoot(), least: 0.64 });
    this.element = h("section.compared-tree", { "aria-label": `${side} tree` }, this.#head, this.#pane, this.#foot);
  }

  get #tree() {
    return this.#all[Math.min(this.rank, this.#all.length - 1)];
  }

  show(all, rank = this.rank) {
    const old = this.#tree?.xml;
    [this.#all, this.rank] = [all, rank];
    if (old !== this.#tree.xml) {
      const { picture } = this.#tree;
      this.#locks = new Set(
        picture.nodes.filter((node) => this.lab.population.locked.includes(nameOf(node))).map((node) => node.key),
      );
      this.graph.choose(null, { isQuiet: true });
      this.graph.show(picture);
    }
    this.#open(this.#tab);
  }

  async #open(tab) {
    const [tree, rank] = [this.#tree, this.#all.indexOf(this.#tree)];
    this.#tab = tab;
    const titles = this.#all.map((each, at) => [
      at,
      [at ? `Place ${at}` : "The start", scored(each)]
        .filter(Boolean)
        .join(this.lab.state.mismatch ? ", scored before the change: " : ": "),
    ]);
    const kept = tree.rules.filter((rule) => rule.verdict === "kept");
    const lapses = tree.rules.filter((rule) => !kept.includes(rule)).map((rule) => `${rule.verdict}: ${rule.name}`);
    const verdict = h(
      `span.tally.${lapses.length ? "broken" : "ok"}`,
      { title: lapses.join("\n") },
      `keeps ${kept.length} of ${counted(tree.rules.length, "rule")}`,
    );
    render(
      this.#head,
      row(
        select("Tree to compare", titles, rank, (next) => this.show(this.#all, next)),
        h(".gap"),
        tabs(["Tree", "Replay"], tab, (next) => this.#open(next)),
      ),
      row(
        h("span.note", counted(tree.nodes, "node")),
        tree.rules.length > 0 && verdict,
        h("span.note.clipped", lapses.join("; ")),
      ),
    );
    this.#drawFoot();
    if (tab === "Tree")
      return this.#pane.firstChild === this.graph.element || this.#pane.replaceChildren(this.graph.element);
    const replay = this.lab.ask({ replay: [this.lab.populationNumber, rank] });
    const shown = await replay.then(
      (address) => replayFrame("Replay", address, "play&bare"),
      (error) => h(".empty", note(error.message)),
    );
    if (this.#tab === tab && this.#tree === tree) this.#pane.replaceChildren(shown);
  }

  #drawFoot() {
    const key = this.graph.chosen?.node;
    const isLocked = this.#locks.has(key);
    const toggle = () => (this.#locks[isLocked ? "delete" : "add"](key), this.#drawFoot());
    const isInMainTree = key !== undefined && key !== "0" && this.graph.lineage(key).at(-1) === "0";
    this.graph.flag(
      "locked",
      this.#tree.picture.nodes
        .map((node) => node.key)
        .filter((each) => this.graph.lineage(each).some((above) => this.#locks.has(above))),
    );
    render(
      this.#foot,
      button(isLocked ? "Unlock branch" : "Lock branch", toggle, {
        disabled: !isInMainTree,
        title: "Choose a node. A run from this tree leaves its branch as it is",
      }),
      button("Save…", () => this.lab.saveTree(this.#tree.xml)),
      h(".gap"),
      button("Continue from this", () => this.#carryOn(), {
        disabled: this.lab.state.isRunning,
        title: "Start a new run from this tree",
      }),
    );
  }

  /** A lock goes by a node's name. A leaf is given its own ID, as rules may speak of it by that. */
  async #carryOn() {
    const { xml, picture } = this.#tree;
    const [names, changes] = [[], []];
    for (const node of [...this.#locks].map((key) => picture.nodes[key])) {
      const isLeaf = picture.nodes.every((each) => each.parent !== node.key);
      const isTaken = (name) => names.includes(name) || picture.nodes.some((each) => nameOf(each) === name);
      names.push(nameOf(node) ?? (isLeaf ? node.title : freshName("locked_", isTaken)));
      changes.push({ set: [Number(node.key), "name", names.at(-1)] });
    }
    const { text } = await call("edit", { path: "tree.xml", text: xml, changes });
    await this.lab.continueFrom(text, [...new Set(names)]);
  }
}
