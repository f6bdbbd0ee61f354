// Errors and warnings, each of which leads to its place.

import { h } from "./dom.js";

/** Our messages put names between backticks. */
export const quoted = (message) => message.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

export function problemList(problems, goTo) {
  const item = ({ severity, message, file, line, column, notes }) => {
    const place = line && file ? h("span.note", `${file.split("/").at(-1)}:${line}`) : null;
    const words = h(
      "span.words",
      quoted(message),
      " ",
      place,
      notes.map((each) => h("span.note.aside", each)),
    );
    const onclick = () => place && goTo(file, line, column);
    return h("li", h(`button.entry.${severity}`, { type: "button", onclick }, h("span.mark", severity), words));
  };
  return problems.length ? h("ul.entries", { "aria-label": "Problems" }, problems.map(item)) : null;
}
