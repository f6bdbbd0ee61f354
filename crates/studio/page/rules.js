// A rule as a sentence to fill in.

import { ask } from "./dialogs.js";
import { h, note, render } from "./dom.js";
import { choiceField, literal, switchField, textField } from "./forms.js";

const SHARED = ["whenever", "within"];

/** Each form's key, its sentence, the keys that it needs, and those that it may have. */
const FORMS = [
  ["never", "… never happens", ["never"], [...SHARED, "until"]],
  ["always", "… always holds", ["always"], [...SHARED, "until"]],
  ["possible", "… can happen", ["possible"], SHARED],
  ["always_possible", "… can always still happen", ["always_possible"], SHARED],
  ["eventually", "… happens sooner or later", ["eventually"], SHARED],
  ["then", "Whenever …, then …", ["whenever", "then"], ["within"]],
  ["next", "Whenever …, in the next tick …", ["whenever", "next"], []],
  ["only_after", "… only after …", ["allow", "only_after"], ["since"]],
  ["ctl", "A CTL formula", ["ctl"], []],
  ["ltl", "An LTL formula", ["ltl"], []],
];

const LABELS = {
  name: "Name",
  never: "Never",
  always: "Always",
  possible: "Can happen",
  always_possible: "Can still happen",
  eventually: "Sooner or later",
  whenever: "Whenever",
  then: "Then",
  next: "Next tick",
  allow: "Allow",
  only_after: "Only after",
  ctl: "CTL",
  ltl: "LTL",
  within: "Within ticks",
  until: "Until",
  since: "Again after",
  given: "Only if at start",
};
const INVERTED = "This is meant not to hold";

/**
 * Edits the rule at this path, or adds one if there is no `rule`. `apply` is given the changes to the rules file.
 * `offers` are conditions to suggest.
 */
export function editRule(rule, path, offers, apply) {
  const [fields, old] = [h(".stack"), rule ?? {}];
  const values = { ...old };
  let form = FORMS.find(([key]) => key in old) ?? FORMS[0];
  const keys = () => ["name", ...form[2], ...form[3], "given"];
  const field = (key) => {
    const required = form[2].includes(key);
    const kind = key === "within" ? { type: "number", min: 0 } : { offers: key === "name" ? [] : offers };
    const oninput = ({ target }) => (values[key] = target.value.trim());
    return textField(LABELS[key], values[key], undefined, {
      ...kind,
      required,
      placeholder: required ? "" : "optional",
      oninput,
    });
  };
  const reform = (key) => {
    const condition = values[form[0]];
    form = FORMS.find(([each]) => each === key);
    values[key] ||= condition;
    render(fields, keys().map(field));
  };
  reform(form[0]);
  const body = [
    choiceField("Form", FORMS, form[0], reform),
    fields,
    switchField(INVERTED, old.expect === false),
    note("A condition is made of names with & (and), | (or), ! (not) and comparisons, as in health < 20."),
  ];
  return ask(rule ? "Change a rule" : "Add a rule", body, rule ? "Change" : "Add", (given) => {
    const made = keys()
      .filter((key) => (values[key] ?? "") !== "")
      .map((key) => [key, key === "within" ? literal(String(values[key])) : values[key]]);
    if (given[INVERTED]) made.push(["expect", false]);
    if (!rule) return apply([{ append: [["rule"], made] }]);
    const wanted = new Map(made);
    const changed = [...new Set([...Object.keys(old), ...wanted.keys()])].filter((key) => old[key] !== wanted.get(key));
    return apply(changed.map((key) => ({ set: [[...path, key], wanted.get(key) ?? null] })));
  });
}

/** One rule may be written without its list. */
export const rulePath = (rules, number) => (Array.isArray(rules) ? ["rule", number] : ["rule"]);
export const removal = (path) => [{ set: [path, null] }];

/** A rule's name, or else its keys and values. */
export const ruleTitle = (rule) =>
  String(
    rule.name ??
      Object.entries(rule)
        .map((pair) => pair.join(" "))
        .join(", "),
  );
