// Editing a FindMe model, whose states are listed. An SMV model is drawn alike, and edited as text.

import { ask } from "./dialogs.js";
import { button, h, heading, note, row } from "./dom.js";
import { commandField, literal, switchField, textField } from "./forms.js";

export class SmvKind {
  hint = "These are the model's reachable states. It is edited as text.";
  isEditable = false;
}

export class KripkeKind {
  hint = "Click a state or an arrow to change it. Drag between states to join them.";

  constructor(bench) {
    this.bench = bench;
  }

  get #file() {
    return this.bench.view.data[this.bench.path];
  }

  get isEditable() {
    return ["states", "transitions"].every((key) => Array.isArray(this.#file?.[key]) && this.#file[key].every(Boolean));
  }

  get #ids() {
    return this.#file.states.map((state) => String(state.id));
  }

  #change(changes, details) {
    return this.bench.change(this.bench.path, changes, details);
  }

  tools() {
    const { states } = this.#file;
    const id = Math.max(0, ...states.map((state) => state.id)) + 1;
    // A number or a name must have a value in every state.
    const blank = ([name, value]) => [name, typeof value === "boolean" ? false : value];
    const properties = Object.fromEntries(Object.entries(states[0]?.properties ?? {}).map(blank));
    return button("Add a state", () =>
      this.#change(
        [
          {
            append: [
              ["states"],
              [
                ["id", id],
                ["properties", properties],
              ],
            ],
          },
        ],
        { then: { node: String(id) } },
      ),
    );
  }

  drop(from, to) {
    this.#change(
      [
        {
          append: [
            ["transitions"],
            [
              ["from", Number(from)],
              ["to", Number(to)],
              ["action", `go to ${to}`],
            ],
          ],
        },
      ],
      { then: { edge: [from, to] } },
    );
  }

  #transitions(test) {
    return [...this.#file.transitions.entries()].filter(([, { from, to }]) => test(String(from), String(to)));
  }

  remove({ node, edge }) {
    const cuts = this.#transitions((from, to) =>
      edge ? from === edge[0] && to === edge[1] : from === node || to === node,
    );
    const gone = [
      ...cuts.reverse().map(([at]) => ["transitions", at]),
      ...(edge ? [] : [["states", this.#ids.indexOf(node)]]),
    ];
    this.#change(
      gone.map((path) => ({ set: [path, null] })),
      { then: null },
    );
  }

  #transition([at, { from, to, action, actions, cost }]) {
    const set = (key, value, details) =>
      this.#change([{ set: [["transitions", at, key], value] }], { keepsShape: true, ...details });
    const end = (label, key, id, edge) =>
      commandField(label, this.#ids, String(id), (next) =>
        set(key, Number(next), { then: { edge: edge(next).map(String) } }),
      );
    return h(
      "fieldset",
      end("From", "from", from, (next) => [next, to]),
      end("To", "to", to, (next) => [from, next]),
      Array.isArray(actions)
        ? textField("Actions", actions.join(", "), (text) =>
            set(
              "actions",
              text.split(",").map((each) => each.trim()),
            ),
          )
        : textField("Action", action, (text) => set("action", text || null)),
      textField("Cost", cost, (text) => set("cost", literal(text)), { placeholder: "optional" }),
      row(
        h(".gap"),
        button(
          "Delete transition",
          () => this.#change([{ set: [["transitions", at], null] }], { then: { node: String(from) } }),
          { kind: "danger" },
        ),
      ),
    );
  }

  inspect(chosen) {
    if (chosen?.edge) {
      const found = this.#transitions((from, to) => from === chosen.edge[0] && to === chosen.edge[1]);
      return [
        heading("Transition"),
        found.length ? found.map((each) => this.#transition(each)) : note("A state with no way out loops to itself."),
      ];
    }
    const at = this.#ids.indexOf(chosen?.node);
    if (at < 0) return null;
    const own = this.#file.states[at].properties ?? {};
    const all = new Map(this.#file.states.flatMap((state) => Object.entries(state.properties ?? {})));
    const set = (name, value, details) =>
      this.#change([{ set: [["states", at, "properties", name], value] }], { keepsShape: true, ...details });
    const field = ([name, sample]) =>
      typeof sample === "boolean"
        ? switchField(name, own[name], (is) => set(name, is))
        : textField(name, own[name], (text) => set(name, typeof sample === "string" ? text || null : literal(text)));
    const body = () => [
      textField("Name", "", undefined, { required: true }),
      textField("Value", "true", undefined, { required: true }),
    ];
    const way = ([, { to }]) => button(`→ ${to}`, () => this.bench.graph.choose({ edge: [chosen.node, String(to)] }));
    return [
      heading(
        `State ${chosen.node}`,
        button("Fold", () => this.bench.graph.toggle(chosen.node)),
        button("Delete", () => this.remove(chosen), { kind: "danger" }),
      ),
      [...all].map(field),
      row(
        button("Add a property", () =>
          ask("Add a property", body(), "Add", ({ Name, Value }) =>
            set(Name, literal(Value), { model: this.bench.path }),
          ),
        ),
        button("Start here", () => this.#change([{ swap: [["states"], 0, at] }]), { disabled: at === 0 }),
      ),
      h(".row.wrap", this.#transitions((from) => from === chosen.node).map(way)),
      commandField("Add a way to", [["", "Choose a state…"], ...this.#ids], "", (to) => this.drop(chosen.node, to)),
    ];
  }
}
