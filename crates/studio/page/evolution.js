// An experiment: its runs, their curves and best trees, and what a designer steers it by.

import { Latest, call, isAbort, problemsOf } from "./api.js";
import { ComparedTree } from "./comparison.js";
import { ask, notify } from "./dialogs.js";
import * as documents from "./documents.js";
import { button, h, heading, note, picture, render, row, sign, tabs } from "./dom.js";
import { Editor } from "./editor.js";
import { choiceField, labelled, listOf, select, switchField, textField, valueInput } from "./forms.js";
import { problemList } from "./problems.js";
import { editRule, removal, rulePath, ruleTitle } from "./rules.js";

const POLL_MILLISECONDS = 400;
const STAGES = {
  new: "Not yet run",
  paused: "Paused",
  pausing: "Pausing…",
  done: "Finished",
  breeding: "Breeding",
  racing: "Racing the finalists",
  scoring: "Scoring",
};

export class Evolution {
  state = { data: {}, problems: [] };
  populationNumber = 0;
  #run = undefined;
  #tab = "Run";
  #timer = null;
  #failures = [];
  /** What the panel and the trees were last made from. */
  #drawn = {};
  #bar = h(".bar.row");
  #pane = h(".pane");
  #chart = h(".chart", { role: "img", "aria-label": "Fitness by generation" });
  #panel = h("section.inspector");

  constructor(path, life) {
    Object.assign(this, {
      path,
      life,
      looks: new Latest(life),
      rankings: new Latest(life),
      editor: new Editor(path, life),
    });
    [this.folder, this.stem] = path
      .match(/^(.*\/)?(.*)\.[^.]*$/s)
      .slice(1)
      .map((part) => part ?? "");
    this.sides = [new ComparedTree(this, "Left", 0), new ComparedTree(this, "Right", 1)];
    this.board = h(
      ".lab",
      this.#chart,
      h(
        ".columns",
        this.sides.map((side) => side.element),
      ),
    );
    this.element = h(".workbench", h(".stage", this.#bar, this.#pane), h("aside.panel", this.#panel));
    documents.events.addEventListener("stored", () => ((this.#drawn.trees = null), this.#look()), { signal: life });
    life.addEventListener("abort", () => clearTimeout(this.#timer));
    this.#look();
  }

  get population() {
    return this.state.populations?.[this.populationNumber];
  }

  ask(action, caller = { call }) {
    return caller.call("evolution", { path: this.path, run: this.#run, action });
  }

  async #look() {
    clearTimeout(this.#timer);
    const state = await this.ask("look", this.looks);
    await documents.load(Object.keys(state.data));
    this.state = state;
    if (!this.population) this.populationNumber = 0;
    clearTimeout(this.#timer);
    if (state.isRunning && !this.life.aborted) this.#timer = setTimeout(() => this.#look(), POLL_MILLISECONDS);
    this.#draw();
    // While it runs, the best trees are fetched again at each tenth of the way.
    const { run, stage, generation, generations, isRunning } = state;
    const stamp = JSON.stringify([
      run,
      stage,
      this.populationNumber,
      isRunning ? Math.ceil((10 * generation) / generations) : generation,
    ]);
    if (!this.population || this.#drawn.trees === stamp) return;
    this.#drawn.trees = stamp;
    const trees = await this.ask({ trees: this.populationNumber }, this.rankings);
    this.sides.forEach((side) => side.show(trees));
    this.board.dataset.stage = stage;
  }

  async #start(resume, approved = undefined) {
    await documents.flush();
    try {
      const reply = await this.ask({ start: { resume, approved } });
      if (reply.ask) {
        const body = [
          h("p", "This experiment plays its trials in a program of its own, which can do anything that you can."),
          h("pre", reply.ask.command.map((word) => JSON.stringify(word)).join(" ")),
          note(`It is started in ${reply.ask.folder}`),
        ];
        if (await ask("Start this command?", body, "Start it", undefined, { isCautious: true }))
          await this.#start(resume, reply.ask);
        return;
      }
      [this.#run, this.#failures] = [reply.run, []];
    } catch (error) {
      if (!isAbort(error)) this.#failures = problemsOf(error);
    }
    await this.#look();
  }

  /** Where these keys of a population are in the experiment. */
  #placeOf(keys, { name } = this.population) {
    return [...(name ? ["populations", name] : []), ...keys];
  }

  #set(...pairs) {
    return documents.change(
      this.path,
      pairs.map(([keys, value]) => ({ set: [this.#placeOf(keys), value] })),
    );
  }

  /** Makes a change, and takes it back if it brings a new error. */
  async #attempt(path, change) {
    const faults = async () =>
      (await this.ask("look")).problems.filter((each) => each.severity === "error").map((each) => each.message);
    const [old, text] = [await faults(), documents.documentOf(path)?.text];
    await change();
    const fault = (await faults()).find((message) => !old.includes(message));
    if (fault && documents.documentOf(path).text !== text) documents.undo();
    if (fault) throw new Error(fault);
  }

  /** Each other population goes on from its own best tree. */
  async continueFrom(xml, locked) {
    const isTaken = async (path) => Object.keys(await call("read", { known: { [path]: null } })).length > 0;
    const changes = [{ set: [this.#placeOf(["locked"]), locked] }];
    for (const [at, population] of this.state.populations.entries()) {
      const start = (number) => `runs/${[this.stem, population.name, "start", number].filter(Boolean).join("-")}.xml`;
      const tree = at === this.populationNumber ? xml : (await this.ask({ trees: at })).slice(0, 2).at(-1).xml;
      let number = (this.state.runs.at(-1) ?? 0) + 1;
      while (await isTaken(this.folder + start(number))) number++;
      await documents.create(this.folder + start(number), tree);
      changes.unshift({ set: [this.#placeOf(["start"], population), start(number)] });
    }
    await documents.change(this.path, changes);
    await this.#start(false);
  }

  saveTree(xml) {
    const { rules } = this.population;
    const body = [
      textField("File", `${this.folder}evolved.xml`, undefined, { required: true, pattern: ".+\\.xml" }),
      rules && note("A copy of the rules is saved beside it."),
    ];
    ask("Save this tree", body, "Save", async ({ File }) => {
      const [beside, text] = [File.replace(/\.xml$/, ".rules.toml"), rules && documents.documentOf(rules).text];
      await documents.create(File, xml);
      if (rules && beside !== rules)
        await documents
          .create(beside, text)
          .catch((error) => notify(`The tree was saved without its rules. ${error.message}`));
      notify(`Saved ${File}.`);
    });
  }

  #draw() {
    const { stage, isRunning, generation, generations, runs, run, repeat, mismatch, problems, data } = this.state;
    const controls = [
      runs.length > 1 &&
        select(
          "Run",
          runs.map((each) => [each, `Run ${each}`]),
          run,
          (next) => ((this.#run = next), this.#look()),
        ),
      isRunning &&
        button("Pause", () => this.ask("pause").then(() => this.#look()), {
          kind: "primary",
          disabled: stage === "pausing",
        }),
      stage === "paused" &&
        button("Resume", () => this.#start(true), {
          kind: "primary",
          disabled: Boolean(mismatch),
          title: mismatch ?? "",
        }),
      !isRunning &&
        button(run ? "New run" : "Start", () => this.#start(false), {
          kind: run ? "" : "primary",
          disabled: !this.population,
        }),
    ];
    const progress = [
      h("progress", { max: generations || 1, value: generation, "aria-label": "Generations" }),
      h(
        "span.stage-name",
        `${STAGES[stage]}${repeat ? ` ${repeat.join("/")}` : ""} · generation ${generation} of ${generations}`,
      ),
    ];
    render(
      this.#bar,
      tabs(["Run", "Text"], this.#tab, (tab) => ((this.#tab = tab), this.#draw())),
      h(".gap"),
      this.population && progress,
      controls,
    );
    const pane = this.#tab === "Text" || !this.population ? this.editor.element : this.board;
    if (this.#pane.firstChild !== pane) this.#pane.replaceChildren(pane);
    if (!this.population) this.#tab = "Text";
    const { chart } = this.population ?? {};
    render(
      this.#chart,
      chart ? picture(chart) : h(".empty", note("The fitness of each generation is drawn here once a run starts.")),
    );
    const steering = JSON.stringify([data, problems, this.#failures, mismatch, this.populationNumber, run]);
    if (this.#drawn.panel === steering) return;
    this.#drawn.panel = steering;
    this.editor.show(Object.keys(data), [...problems, ...this.#failures]);
    const goTo = (...place) =>
      Object.hasOwn(data, place[0]) && ((this.#tab = "Text"), this.#draw(), this.editor.goTo(...place));
    render(this.#panel, problemList([...this.#failures, ...problems], goTo), this.population && this.#steering());
  }

  #steering() {
    const { populations, generations, mismatch, folder } = this.state;
    const { weights, locked } = this.population;
    const weigh = (name, weight) => this.#set([["fitness", "weights", name], weight]);
    const own =
      this.#placeOf(["fitness", "weights"]).reduce((table, key) => table?.[key], this.state.data[this.path]) ?? {};
    const unweigh = (name) =>
      Object.hasOwn(own, name) && sign("×", `Remove this file's weight for ${name}`, () => weigh(name, null));
    const addWeight = () => {
      const body = [
        textField("Measure", "", undefined, { required: true }),
        textField("Weight", 1, undefined, { type: "number", step: "any", required: true }),
      ];
      ask("Weigh another measure", body, "Add", ({ Measure, Weight }) =>
        this.#attempt(this.path, () => weigh(Measure, Number(Weight))),
      );
    };
    const length = valueInput({ name: "Generations", type: "int", min: 1, max: 1e6 }, generations, (count) =>
      documents.change(this.path, [{ set: [["generations"], count] }]),
    );
    return [
      heading("Experiment"),
      mismatch &&
        h(
          "p.interruption",
          "The experiment has changed since this run began. Continue from one of its trees, or start a new run.",
        ),
      populations.length > 1 &&
        choiceField(
          "Population",
          populations.map(({ name }, at) => [at, name]),
          this.populationNumber,
          (at) => ((this.populationNumber = at), this.#look()),
        ),
      labelled("Generations", length),
      locked.length > 0 &&
        h(
          ".row.wrap",
          h("span.note", "Locked"),
          locked.map((name) =>
            h(
              "span.chip",
              name,
              sign("×", `Unlock ${name}`, () => this.#set([["locked"], locked.filter((each) => each !== name)])),
            ),
          ),
        ),
      this.#rules(),
      heading("Weights", button("Add", addWeight, { "aria-label": "Add a weight" })),
      h(
        ".weights",
        weights.map(([name, weight]) =>
          labelled(
            name,
            valueInput({ name, type: "float" }, weight, (next) => weigh(name, next)),
            unweigh(name),
          ),
        ),
      ),
      folder && note(`This run is kept in ${folder}.`),
    ];
  }

  #rules() {
    const { rules: named, isVerified } = this.population;
    const file = named ?? `${this.folder}${this.stem}.rules.toml`;
    const { rule, facts } = this.state.data[file] ?? {};
    const edit = (old, number) =>
      editRule(old, rulePath(rule, number), Object.keys(facts ?? {}), async (changes) => {
        await this.#attempt(file, () => documents.change(file, changes));
        if (!old) await this.#set(...(named ? [] : [[["rules"], `${this.stem}.rules.toml`]]), [["verify"], true]);
      });
    const entry = (each, number) =>
      row(
        h("span.gap", ruleTitle(each)),
        sign("✎", `Change the rule ${ruleTitle(each)}`, () => edit(each, number)),
        sign("×", `Delete the rule ${ruleTitle(each)}`, () => documents.change(file, removal(rulePath(rule, number)))),
      );
    return [
      heading(
        "Rules",
        button("Add a rule", () => edit()),
      ),
      listOf(rule).map(entry),
      rule && switchField("Hold every tree to these rules", isVerified, (is) => this.#set([["verify"], is])),
    ];
  }
}
