// Labelled controls. Each tells its owner of a new value once, when that is complete.

import { h, isBeingReplaced } from "./dom.js";

export const labelled = (label, ...controls) =>
  h("label.field", h("span", { title: label }, label), h("span.controls", controls));

let lists = 0;

/** A line of text, and the words that it offers. It is committed by Enter or by leaving it; Escape puts it back. */
export function input(name, value, commit = () => {}, { offers = [], ...properties } = {}) {
  const list = offers.length
    ? h(
        "datalist",
        { id: `offers-${lists++}` },
        offers.map((each) => new Option(each)),
      )
    : null;
  const finish = ({ target }) => {
    if (isBeingReplaced() || target.value === target.defaultValue || !target.reportValidity()) return;
    target.defaultValue = target.value;
    commit(target.value.trim());
  };
  const onkeydown = (event) => {
    if (event.key === "Enter") finish(event);
    if (event.key === "Escape") event.target.value = event.target.defaultValue;
  };
  const defaultValue = String(value ?? "").replace(/\s*\n\s*/g, " ");
  const own = {
    name,
    "aria-label": name,
    defaultValue,
    list: list?.id,
    autocomplete: "off",
    spellcheck: false,
    onblur: finish,
    onkeydown,
  };
  if (properties.type === "number") own.onchange = finish;
  return [h("input", { type: "text", ...own, ...properties }), list];
}

export const textField = (label, ...details) => labelled(label, input(label, ...details));

/** Each option is a value, or a value and its words. */
export function select(name, options, value, commit = () => {}) {
  const pairs = options.map((each) => (Array.isArray(each) ? each : [each, each]));
  const made = pairs.map(([each, words]) => new Option(words, each, false, each === value));
  return h(
    "select",
    { name, "aria-label": name, onchange: ({ target }) => commit(pairs[target.selectedIndex][0]) },
    made,
  );
}

export const choiceField = (label, ...details) => labelled(label, select(label, ...details));

/** A list whose choice moves or makes something. The arrow keys only look through it, and Enter chooses. */
export function commandField(label, options, value, commit) {
  const list = select(label, options, value, commit);
  const [choose, first] = [list.onchange, list.selectedIndex];
  let isLooking = false;
  list.onchange = (event) => isLooking || choose(event);
  list.onkeydown = (event) => {
    if (event.key === "Enter" && list.selectedIndex !== first) {
      event.preventDefault();
      choose(event);
    }
    isLooking = true;
    setTimeout(() => (isLooking = false));
  };
  return labelled(label, list);
}

function checkbox(name, checked, commit = () => {}) {
  return h("input", {
    type: "checkbox",
    name,
    "aria-label": name,
    checked: Boolean(checked),
    onchange: ({ target }) => commit(target.checked),
  });
}

export const switchField = (label, ...details) => h("label.switch", checkbox(label, ...details), label);

/** What typed text would mean in a file: a number, a truth, or itself. Nothing at all is `null`. */
export function literal(text) {
  if (text === "") return null;
  if (text === "true" || text === "false") return text === "true";
  return /^-?\d+(\.\d+)?(e-?\d+)?$/i.test(text) && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER
    ? Number(text)
    : text;
}

/** A control for a value of a declared type. */
export function valueInput({ name, type, min, max, values }, value, commit) {
  if (type === "bool") return checkbox(name, value, commit);
  if (type === "list") return select(name, values, value, commit);
  if (type === "any") return input(name, value, (text) => commit(literal(text)), { placeholder: "not set" });
  const limits = {
    type: "number",
    required: true,
    min: min ?? undefined,
    max: max ?? undefined,
    step: type === "int" ? 1 : "any",
  };
  return input(name, value, (text) => commit(Number(text)), limits);
}

export const seedField = (seed, commit) =>
  labelled("Seed", valueInput({ name: "Seed", type: "int", min: 0, max: 1e9 }, seed, commit));

/** A value that may be written alone or as a list. */
export const listOf = (value) => (value === undefined || value === null ? [] : [value].flat());

/** The first of `stem1`, `stem2` and so on that is not taken. */
export function freshName(stem, isTaken) {
  let number = 1;
  while (isTaken(stem + number)) number++;
  return stem + number;
}
