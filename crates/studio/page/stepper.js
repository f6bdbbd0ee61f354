// Ticking by hand. A tick from an earlier point on the time slider drops those after it.

import { Latest, isAbort, problemsOf } from "./api.js";
import { button, h, heading, note } from "./dom.js";
import { choiceField, labelled, seedField, switchField, valueInput } from "./forms.js";
import { problemList } from "./problems.js";

function firstValue({ type, start, min, max, values }) {
  const nearestZero = Math.min(max ?? Infinity, Math.max(min ?? -Infinity, 0));
  return start ?? { bool: false, list: values?.[0], any: null, int: nearestZero, float: nearestZero }[type];
}

export class Stepper {
  #ticks = [];
  /** For a model whose states are listed, the transitions that were taken. */
  #walk = [];
  #facts = new Map();
  #leaves = new Map();
  #events = new Set();
  #cast = { seed: 0 };
  #problems = [];

  constructor(bench) {
    this.bench = bench;
    this.calls = new Latest(bench.life);
  }

  /** Plays the ticks so far on the model as it is now. */
  async replay() {
    const { bench } = this;
    try {
      const frames = bench.view.inputs
        ? await this.calls.call("step", { path: bench.path, ticks: this.#ticks, ...this.#cast })
        : this.#walked();
      this.#problems = [];
      if (bench.tab === "Step") bench.timeline.show("By hand", frames, { at: frames.length - 1 });
    } catch (error) {
      if (isAbort(error)) return;
      this.#problems = problemsOf(error);
      bench.timeline.hide();
    }
    bench.inspect();
  }

  #walked() {
    const { nodes = [], edges = [] } = this.bench.view.picture ?? {};
    const isThere = (step) => edges.some((edge) => edge.from === step.from && edge.to === step.to);
    if (!this.#walk.every(isThere) || !nodes.some((node) => node.initial && node.key === this.#cast.start))
      this.#walk = [];
    if (!this.#walk.length)
      this.#cast.start = (
        nodes.find((node) => node.initial && node.key === this.#cast.start) ?? nodes.find((node) => node.initial)
      )?.key;
    const frame = (key, step, at) => {
      const { title, details } = nodes.find((node) => node.key === key);
      const values = [title, ...details]
        .filter((line) => line !== key || line.includes(" = "))
        .map((line) => [...line.split(/ = (.*)/s), "true"].filter(Boolean).slice(0, 2));
      return {
        title: step ? `Step ${at + 1}` : "Start",
        values,
        marks: { [key]: "active" },
        edge: step && [step.from, key],
        lines: step?.label ? [[0, step.label]] : [],
      };
    };
    return this.#cast.start === undefined
      ? []
      : [frame(this.#cast.start), ...this.#walk.map((step, at) => frame(step.to, step, at))];
  }

  #tick(count) {
    const { facts } = this.bench.view.inputs;
    const values = Object.fromEntries(facts.map((fact) => [fact.name, this.#facts.get(fact.name) ?? firstValue(fact)]));
    const tick = {
      facts: values,
      leaves: Object.fromEntries(this.#leaves),
      events: [...this.#events],
      other: this.#cast.other,
    };
    if (!this.#problems.length) this.#ticks.splice(this.bench.timeline.at);
    else this.#ticks.pop();
    this.#ticks.push(tick, ...Array(count - 1).fill({ ...tick, events: [] }));
    this.#events.clear();
    this.replay();
  }

  #restart(cast = {}) {
    [this.#ticks, this.#walk] = [[], []];
    Object.assign(this.#cast, cast);
    this.replay();
  }

  #choices() {
    const { nodes = [], edges = [] } = this.bench.view.picture ?? {};
    const [here, starts] = [
      this.#walk.at(-1)?.to ?? this.#cast.start,
      nodes.filter((node) => node.initial).map((node) => node.key),
    ];
    const take = (edge) =>
      button(`${edge.label || "step"} → ${edge.to}`, () => (this.#walk.push(edge), this.replay()), { kind: "long" });
    return [
      heading(
        "Step",
        button("Back", () => (this.#walk.pop(), this.replay()), { disabled: !this.#walk.length }),
        button("Restart", () => this.#restart()),
      ),
      starts.length > 1 && choiceField("Start", starts, this.#cast.start, (start) => this.#restart({ start })),
      h(".stack", edges.filter((edge) => edge.from === here).map(take)),
    ];
  }

  inspect() {
    const { inputs, runs } = this.bench.view;
    if (!runs) return [heading("Step"), note("It can be stepped once its errors are fixed.")];
    if (!inputs) return this.#choices();
    const { facts, leaves, events, npcs } = inputs;
    const fact = (each) =>
      labelled(
        each.name,
        valueInput(each, this.#facts.get(each.name) ?? firstValue(each), (value) => this.#facts.set(each.name, value)),
      );
    const leaf = ({ name, results }) =>
      choiceField(
        name,
        results,
        this.#leaves.get(name) ?? (results.includes("running") ? "running" : results[0]),
        (result) => this.#leaves.set(name, result),
      );
    const event = (name) =>
      switchField(`Send ${name}`, this.#events.has(name), (is) => this.#events[is ? "add" : "delete"](name));
    const cast = npcs.length > 0 && [
      choiceField("NPC", npcs, this.#cast.npc, (npc) => this.#restart({ npc })),
      choiceField("Facing", npcs, (this.#cast.other ??= npcs[1] ?? npcs[0]), (other) => (this.#cast.other = other)),
    ];
    return [
      heading(
        "Step",
        button("Restart", () => this.#restart()),
        button("×10", () => this.#tick(10), { title: "Ten ticks" }),
        button("Tick", () => this.#tick(1), { kind: "primary" }),
      ),
      problemList(this.#problems, () => {}),
      cast,
      facts.map(fact),
      events.map(event),
      leaves.length > 0 && [h("h3", "What each leaf returns"), leaves.map(leaf)],
      seedField(this.#cast.seed, (seed) => ((this.#cast.seed = seed), this.replay())),
    ];
  }
}
