// The facts and variables that a machine or a tree's rules file declares.

import { ask } from "./dialogs.js";
import { button, h, heading, note, sign } from "./dom.js";
import { choiceField, literal, textField } from "./forms.js";

const TYPES = [
  ["bool", "True or false"],
  ["int", "A whole number"],
  ["float", "A real number"],
  ["list", "One of some names"],
];

function describe(type) {
  if (Array.isArray(type)) return type.join(", ");
  return typeof type === "object" && type
    ? Object.entries(type)
        .map((pair) => pair.join(" "))
        .join(", ")
    : String(type);
}

function add(bench) {
  const details = h(".stack");
  const retype = (type) => {
    const end = (label, value) => textField(label, value, undefined, { type: "number", required: true });
    const names = textField("Names", "", undefined, { required: true, placeholder: "calm, angry" });
    details.replaceChildren(...({ int: [end("From", 0), end("To", 100)], list: [names] }[type] ?? []));
  };
  const body = [
    textField("Name", "", undefined, { required: true }),
    choiceField("Set by", [
      ["facts", "The game: a fact"],
      ["variables", "The NPC: a variable"],
    ]),
    choiceField("Type", TYPES, "bool", retype),
    details,
  ];
  ask("Declare a name", body, "Add", ({ Name, Type, From, To, Names, "Set by": section }) => {
    if (Object.hasOwn(bench.view.data[bench.rulesFile]?.[section] ?? {}, Name))
      throw new Error(`${Name} is there already.`);
    const place = [section, Name];
    const range = () => [{ set: [place, { min: literal(From) }] }, { set: [[...place, "max"], literal(To)] }];
    const changes =
      Type === "int"
        ? range()
        : [{ set: [place, Type === "list" ? Names.split(",").map((each) => each.trim()) : Type] }];
    return bench.change(bench.rulesFile, changes, { model: bench.path });
  });
}

const declared = (bench) =>
  ["facts", "variables"].flatMap((section) =>
    Object.entries(bench.view.data[bench.rulesFile]?.[section] ?? {}).map((each) => [section, ...each]),
  );

export const declaredNames = (bench) => declared(bench).map(([, name]) => name);

export function declarations(bench) {
  const item = ([section, name, type]) => {
    const remove = () => bench.change(bench.rulesFile, [{ set: [[section, name], null] }]);
    return h(
      "span.chip",
      { title: `${section.slice(0, -1)}: ${describe(type)}` },
      name,
      sign("×", `Delete ${name}`, remove),
    );
  };
  const items = declared(bench).map(item);
  return [
    heading(
      "Facts",
      button("Declare", () => add(bench)),
    ),
    items.length ? h(".row.wrap", items) : note("The game tells this NPC nothing yet."),
  ];
}
