// Editing a state machine. It works from the file's values, so it can fix a machine that has errors.

import { declarations, declaredNames } from "./declarations.js";
import { ask } from "./dialogs.js";
import { button, h, heading, note, row, sign } from "./dom.js";
import { commandField, freshName, listOf, literal, switchField, textField } from "./forms.js";
import { rulePath } from "./rules.js";

const NAME = {
  required: true,
  pattern: String.raw`[\p{L}_][\p{L}\p{M}\p{N}_]*`,
  title: "One word of letters, digits and _",
};
const ANY = "any state";
const STAYS = "(stays)";
/** The keys of a rule that hold no condition. */
const WORDLESS = ["name", "within", "expect"];

const commands = (text) => {
  const names = text
    .split(",")
    .map((each) => each.trim())
    .filter(Boolean);
  return names.length > 1 ? names : (names[0] ?? null);
};

export class MachineKind {
  hint = "Click a state or an arrow to change it. Drag between states to join them.";

  constructor(bench) {
    this.bench = bench;
    bench.rulesFile = bench.path;
  }

  get #file() {
    return this.bench.view.data[this.bench.path];
  }

  /** The whole machine, and then each state. */
  get #states() {
    const walk = (name, path, table, parent) => {
      const state = { name, path, table: table ?? {}, parent };
      return [
        state,
        ...Object.entries(table?.states ?? {}).flatMap(([key, inner]) =>
          walk(key, [...path, "states", key], inner, state),
        ),
      ];
    };
    return walk(ANY, [], this.#file, null);
  }

  #find(name) {
    return this.#states.find((state) => state.name === name);
  }

  get #names() {
    return this.#states.slice(1).map((state) => state.name);
  }

  get #transitions() {
    const own = (state) => {
      const { transitions } = state.table;
      const place = (at) => [...state.path, "transitions", ...(Array.isArray(transitions) ? [at] : [])];
      return listOf(transitions).map((table, at) => ({
        state,
        at,
        table,
        path: place(at),
        to: table.to ?? state.name,
      }));
    };
    return this.#states.flatMap(own);
  }

  get isEditable() {
    return Boolean(this.#file);
  }

  conditions() {
    const defined = ["definitions", "relations"].flatMap((key) => Object.keys(this.#file?.[key] ?? {}));
    return [...this.#names, ...declaredNames(this.bench), ...defined];
  }

  #change(changes, details) {
    return this.bench.change(this.bench.path, changes, details);
  }

  #set(path, value) {
    return this.#change([{ set: [path, value] }], { keepsShape: true });
  }

  tools() {
    return button("Add a state", () => this.#addState(this.#states[0]));
  }

  #addState(parent) {
    const name = textField(
      "Name",
      freshName("State", (each) => this.#find(each)),
      undefined,
      NAME,
    );
    ask(parent.parent ? `Add a state inside ${parent.name}` : "Add a state", name, "Add", ({ Name }) => {
      if (this.#find(Name)) throw new Error(`${Name} is there already.`);
      return this.#change([{ set: [[...parent.path, "states", Name], {}] }], {
        model: this.bench.path,
        then: { node: Name },
      });
    });
  }

  drop(from, to) {
    if (to !== ANY && this.#find(from) && this.#find(to))
      this.#change([{ append: [[...this.#find(from).path, "transitions"], [["to", to]]] }], {
        then: { edge: [from, to] },
      });
  }

  /** Every mention of the state follows it. A command, or the `A` of `A [p U q]`, is no mention. */
  #rename(state, name) {
    const word = new RegExp(
      String.raw`(?<![\p{L}\p{M}\p{N}_.]|did\s*\(\s*)${state.name.replace(/[^\p{L}\p{M}\p{N}_]/gu, ".")}(?![\p{L}\p{M}\p{N}_]|\s*\[)`,
      "gu",
    );
    const mentions = (path, table, keys = Object.keys(table ?? {})) =>
      keys
        .filter((key) => typeof table[key] === "string" && table[key].match(word))
        .map((key) => ({ set: [[...path, key], table[key].replace(word, () => name)] }));
    const changes = [
      this.#states.map(({ path, table }) => [
        mentions(path, table, ["initial"]),
        mentions([...path, "set"], table.set),
      ]),
      this.#transitions.map(({ path, table }) => [
        mentions(path, table, ["to", "when", "weight"]),
        mentions([...path, "set"], table.set),
      ]),
      mentions(["definitions"], this.#file.definitions),
      listOf(this.#file.rule).map((rule, at) =>
        mentions(
          rulePath(this.#file.rule, at),
          rule,
          Object.keys(rule).filter((key) => !WORDLESS.includes(key)),
        ),
      ),
      { move: [state.path, [...state.path.slice(0, -1), name]] },
    ];
    this.#change(changes.flat(Infinity), { model: this.bench.path, then: { node: name } }).catch((error) =>
      this.bench.refuse(error),
    );
  }

  #within(state) {
    return this.#states.filter((each) => state.path.every((step, at) => each.path[at] === step));
  }

  #disown({ name, parent }) {
    return parent.table.initial === name ? [{ set: [[...parent.path, "initial"], null] }] : [];
  }

  remove({ node, edge }) {
    const state = this.#find(node);
    const gone = state?.parent ? this.#within(state).map((each) => each.name) : [];
    const isCut = ({ state: from, to }) => (edge ? from.name === edge[0] && to === edge[1] : gone.includes(to));
    const cuts = this.#transitions
      .filter(isCut)
      .reverse()
      .map(({ path }) => ({ set: [path, null] }));
    this.#change([...cuts, ...(gone.length ? [...this.#disown(state), { set: [state.path, null] }] : [])], {
      then: null,
    });
  }

  #assignments(path, table) {
    const old = Object.entries(table.set ?? {});
    const commit = (text) => {
      // Only a comma that a name and `=` follow parts two assignments.
      const pairs = text
        .split(/,(?=\s*[\p{L}_][\p{L}\p{M}\p{N}_]*\s*=(?!=)[^)]*(?:\(|$))/u)
        .filter((each) => each.trim())
        .map((each) => each.split(/=(.*)/s));
      const wanted = new Map(pairs.map(([name, value = ""]) => [name.trim(), literal(value.trim()) ?? ""]));
      const keys = new Set([...old.map(([key]) => key), ...wanted.keys()]);
      const changes = wanted.size
        ? [...keys].map((key) => [[...path, "set", key], wanted.get(key) ?? null])
        : [[[...path, "set"], null]];
      this.#change(
        changes.map((set) => ({ set })),
        { keepsShape: true },
      );
    };
    const isOffered = old.length || this.#file.variables;
    return (
      isOffered &&
      textField("Sets", old.map((pair) => pair.join(" = ")).join(", "), commit, { placeholder: "name = value" })
    );
  }

  #transition({ state, at, table, path }) {
    const field = (label, key, read, details) =>
      textField(label, listOf(table[key]).join(", "), (text) => this.#set([...path, key], read(text)), details);
    const aim = (to) =>
      this.#change([{ set: [[...path, "to"], to === STAYS ? null : to] }], {
        then: { edge: [state.name, to === STAYS ? state.name : to] },
      });
    const leave = (name) => {
      const members = [...new Set(["to", ...Object.keys(table)])]
        .filter((key) => key in table)
        .map((key) => [key, table[key]]);
      this.#change([{ set: [path, null] }, { append: [[...this.#find(name).path, "transitions"], members] }], {
        then: { edge: [name, table.to ?? name] },
      });
    };
    const swap = (by) => this.#change([{ swap: [path.slice(0, -1), at, at + by] }]);
    return h(
      "fieldset",
      commandField("From", [...this.#names, ANY], state.name, leave),
      commandField("To", [...new Set([...this.#names, table.to ?? STAYS, STAYS])], table.to ?? STAYS, aim),
      field("When", "when", (text) => text || null, { offers: this.conditions(), placeholder: "always" }),
      (table.on || this.#file.events) && field("On event", "on", commands, { offers: listOf(this.#file.events) }),
      h(
        ".triple",
        field("After", "after", literal),
        field("Priority", "priority", literal),
        field("Weight", "weight", literal),
      ),
      field("Does", "do", commands),
      this.#assignments(path, table),
      row(
        sign("↑", "Try it earlier", () => swap(-1), { disabled: at === 0 }),
        sign("↓", "Try it later", () => swap(1), { disabled: at + 1 === listOf(state.table.transitions).length }),
        h(".gap"),
        button("Delete transition", () => this.#change([{ set: [path, null] }], { then: { node: state.name } }), {
          kind: "danger",
        }),
      ),
    );
  }

  #state(state) {
    const { name, path, table, parent } = state;
    const ways = this.#transitions.filter((each) => each.state.name === name);
    const way = ({ to }) => button(`→ ${to}`, () => this.bench.graph.choose({ edge: [name, to] }));
    const exits = [
      ways.length > 0 && h(".row.wrap", ways.map(way)),
      commandField("Add a way to", [["", "Choose a state…"], ...this.#names], "", (to) => this.drop(name, to)),
    ];
    if (!parent) return [heading("From any state"), exits];
    const homes = this.#states.filter((each) => !this.#within(state).some((inner) => inner.name === each.name));
    const rehouse = (home) => {
      const target = this.#find(home);
      // Where no `initial` is written the first state starts, and a move may change which that is.
      const pins = [parent, target]
        .filter((each) => each.table.initial === undefined)
        .flatMap((each) => {
          const first = this.bench.view.picture?.nodes.find(
            (node) => node.key !== name && node.key !== ANY && (node.parent ?? ANY) === each.name,
          );
          return first && (each === target || !isFirst) ? [{ set: [[...each.path, "initial"], first.key] }] : [];
        });
      // The state that started goes on doing so, from inside its new home.
      const follows = isFirst && target.parent?.name === parent.name;
      const starts = follows
        ? [
            [[...parent.path, "initial"], home],
            [[...target.path, "initial"], name],
          ].map((set) => ({ set }))
        : this.#disown(state);
      this.#change([...pins, ...starts, { move: [path, [...target.path, "states", name]] }]);
    };
    const eldest = this.bench.view.picture?.nodes.find((node) => (node.parent ?? ANY) === parent.name);
    const isFirst = (parent.table.initial ?? eldest?.key) === name;
    return [
      heading(
        "State",
        button("Fold", () => this.bench.graph.toggle(name)),
        button("Delete", () => this.remove({ node: name }), { kind: "danger" }),
      ),
      textField("Name", name, (text) => this.#rename(state, text), NAME),
      ["enter", "exit"].map((key) =>
        textField(`On ${key}`, listOf(table[key]).join(", "), (text) => this.#set([...path, key], commands(text)), {
          placeholder: "commands",
        }),
      ),
      this.#assignments(path, table),
      commandField(
        "Inside",
        homes.map((each) => [each.name, each.parent ? each.name : "(no other state)"]),
        parent.name,
        rehouse,
      ),
      row(
        switchField("Starts here", isFirst, (is) => this.#set([...parent.path, "initial"], is ? name : null)),
        switchField("Final", table.final, (is) => this.#set([...path, "final"], is || null)),
        h(".gap"),
        button("Add inside", () => this.#addState(state)),
      ),
      exits,
    ];
  }

  inspect(chosen) {
    if (chosen?.edge) {
      const [from, to] = chosen.edge;
      const found = this.#transitions.filter((each) => each.state.name === from && each.to === to);
      const back = button(from, () => this.bench.graph.choose({ node: from }), { title: "Show the state" });
      return [
        heading("Transition", back),
        found.length
          ? found.map((each) => this.#transition(each))
          : note("This arrow shows where a state starts, or stands for folded ones."),
      ];
    }
    const state = this.#find(chosen?.node);
    return state ? this.#state(state) : declarations(this.bench);
  }
}
