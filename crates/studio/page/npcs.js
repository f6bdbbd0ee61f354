// NPCs by their attributes: a status list, who does what to whom, a property panel, and the ocean that they live in.

import { Latest, call, isAbort } from "./api.js";
import { ask } from "./dialogs.js";
import * as documents from "./documents.js";
import { button, h, heading, note, render } from "./dom.js";
import { freshName, labelled, textField, valueInput } from "./forms.js";
import { replayFrame } from "./games.js";
import { quoted } from "./problems.js";

/** The ocean starts with about this many fish, and the same number of copies of each NPC. */
const FISH = 84;
/** A larger roster has its relations listed for the chosen NPC alone. */
const LARGEST_TABLE = 40;
const SIGNS = ["●", "♥", "▲", "■", "◆"];

export class Npcs {
  #roster = null;
  #chosen = 0;
  #newcomer = null;
  #fish = 0;
  #ocean = h(".ocean");
  #list = h("section", { "aria-label": "Status list" });
  #table = h("section", { "aria-label": "Relations" });
  element = h(".npcs", this.#ocean, h(".columns", this.#list, this.#table));

  constructor(bench) {
    this.bench = bench;
    [this.calls, this.oceans] = [new Latest(bench.life), new Latest(bench.life)];
    addEventListener("message", (event) => this.#hear(event), { signal: bench.life });
  }

  async refresh() {
    const { path } = this.bench;
    const roster = await this.calls.call("npcs", { path }).catch((error) => error);
    if (isAbort(roster)) return;
    this.#roster = roster instanceof Error ? null : roster;
    if (!this.#roster) {
      this.oceans.cancel();
      [this.#table, this.#ocean].forEach((host) => render(host));
      render(this.#list, note(quoted(roster.message)));
      return this.bench.inspect();
    }
    const count = this.#roster.npcs.length;
    const added = this.#roster.npcs.findIndex((npc) => npc.name === this.#newcomer);
    if (added >= 0) [this.#chosen, this.#newcomer] = [added, null];
    this.#chosen = Math.max(0, Math.min(this.#chosen, count - 1));
    this.#fish = Math.max(1, Math.round(FISH / count)) * count || 1;
    const ocean = this.#showOcean();
    // The ocean lies above the list. If the list came first, it would jump from under the pointer.
    if (!this.#ocean.firstChild) await ocean;
    if (this.#ocean.firstChild) this.#draw();
    await ocean;
  }

  #showOcean() {
    return this.oceans.call("watch", { game: "ocean", machine: this.bench.path, seed: 0, fish: this.#fish }).then(
      (address) => render(this.#ocean, replayFrame("The living ocean", address, "play&loop&bare")),
      (error) => isAbort(error) || render(this.#ocean, note("There is no ocean, as ", quoted(error.message), ".")),
    );
  }

  /** The ocean says what each fish is doing. Its first fish are copies of the roster's, in turn. */
  #hear({ source, data }) {
    if (source !== this.#ocean.firstChild?.contentWindow || !Array.isArray(data.fish)) return;
    this.#list.querySelectorAll("td.doing").forEach((cell, at, cells) => {
      const copies = data.fish.filter(({ id }) => id < this.#fish && id % cells.length === at);
      const states = [...Map.groupBy(copies, ({ state }) => state)].sort((a, b) => b[1].length - a[1].length);
      cell.textContent = states.map(([state, all]) => `${all.length} ${state}`).join(", ") || "gone";
    });
  }

  #choose(at) {
    this.#chosen = at;
    this.#draw();
  }

  #draw() {
    const { npcs, relations } = this.#roster;
    const entry = ({ name, values }, at) =>
      h(
        at === this.#chosen ? "tr.chosen" : "tr",
        { onclick: () => this.#choose(at) },
        h(
          "th",
          button(name, () => {}, { kind: "link", "aria-pressed": at === this.#chosen }),
        ),
        h(
          "td.note",
          values
            .slice(0, 3)
            .map((value) => value.text)
            .join(" "),
        ),
        h("td.doing"),
      );
    render(
      this.#list,
      heading("Status"),
      npcs.length ? h("table.list", npcs.map(entry)) : note("The roster is empty."),
    );
    const kinds = Object.entries(relations ?? {}).map(([name, pairs], at) => ({
      name,
      pairs: new Set(pairs.map((pair) => JSON.stringify(pair))),
      at,
    }));
    const between = (own, other) => kinds.filter(({ pairs }) => pairs.has(JSON.stringify([own.name, other.name])));
    const mark = ({ at }, words) =>
      h(
        `span.relation.kind-${at % SIGNS.length}`,
        words && { title: words, role: "img", "aria-label": words },
        SIGNS[at % SIGNS.length],
      );
    const actors = npcs.length > LARGEST_TABLE ? [npcs[this.#chosen]] : npcs;
    const line = (own) =>
      h(
        own === npcs[this.#chosen] ? "tr.chosen" : "tr",
        h("th", `${npcs.indexOf(own) + 1} ${own.name}`),
        npcs.map((other) =>
          h(
            "td",
            between(own, other).map((kind) => mark(kind, `${own.name} ${kind.name} ${other.name}`)),
          ),
        ),
      );
    const legend = kinds.map((kind) => h("span.note", mark(kind), ` ${kind.name}`));
    const matrix = h(
      "table.matrix",
      h(
        "tr",
        h("td"),
        npcs.map(({ name }, at) => h("th", { title: name }, at + 1)),
      ),
      actors.map(line),
    );
    render(
      this.#table,
      heading("Who, to whom", legend),
      kinds.length ? matrix : note("The machine declares no relations."),
    );
    this.bench.inspect();
  }

  #editRoster(action) {
    const npc = this.#chosen;
    return documents.rewrite(() => call("editRoster", { path: this.bench.path, npc, action }), { keepsShape: true });
  }

  #add() {
    const name = freshName("npc", (each) => this.#roster.npcs.some((npc) => npc.name === each));
    const body = [
      textField("Name", name, undefined, { required: true }),
      this.#roster.npcs.length > 0 && note("It starts as a copy of the chosen one."),
    ];
    ask("Add an NPC", body, "Add", ({ Name }) => this.#editRoster({ copy: (this.#newcomer = Name) }));
  }

  inspect() {
    if (!this.#roster) return null;
    const [npc, add] = [this.#roster.npcs[this.#chosen], button("Add", () => this.#add())];
    if (!npc) return heading("Properties", add);
    const editRoster = (action) => this.#editRoster(action).catch((error) => this.bench.refuse(error));
    const field = (attribute, at) => {
      let { ends } = npc.values[at];
      const end = (side) => {
        const name = attribute.isRange ? `${attribute.name} ${side ? "to" : "from"}` : attribute.name;
        // One end of a range pushes the other before it.
        const moved = (value) =>
          (ends = ends.map((old, each) => (each === side ? value : Math[side ? "min" : "max"](old, value))));
        const prefix = attribute.type === "int" && attribute.prefix && h("span.note", attribute.prefix);
        return [
          side > 0 && "~",
          prefix,
          valueInput({ ...attribute, name }, ends[side], (value) =>
            editRoster({ set: [attribute.name, moved(value)] }),
          ),
        ];
      };
      return labelled(
        attribute.name,
        ends.map((_, side) => end(side)),
      );
    };
    return [
      heading(
        "Properties",
        add,
        button("Delete", () => editRoster("remove"), { kind: "danger" }),
      ),
      textField("Name", npc.name, (rename) => editRoster({ rename }), { required: true }),
      this.#roster.attributes.map(field),
    ];
  }
}
