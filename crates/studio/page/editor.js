// The text of a file, with line numbers, colours, and each error on its line. Only the lines in sight are coloured.

import * as documents from "./documents.js";
import { h, note, render } from "./dom.js";
import { select } from "./forms.js";

/** As in page.css. */
const LINE = 20;

const STRING = String.raw`(?<string>"[^"]*"|'[^']*')`;
const SYNTAX = {
  xml: new RegExp(String.raw`(?<comment><!--.*?(?:-->|$))|${STRING}|(?<word></?[\p{L}\d_:.-]+|/?>)`, "gu"),
  toml: new RegExp(String.raw`${STRING}|(?<comment>#.*)|(?<word>^\s*\[[^=]*?\]\]?)`, "g"),
  json: new RegExp(String.raw`(?<word>"[^"]*"(?=\s*:))|${STRING}`, "g"),
  smv: /(?<comment>--.*)|(?<word>\b(?:[A-Z]{2,}|case|esac|init|next)\b)/g,
};

function coloured(line, syntax) {
  const parts = [];
  let at = 0;
  for (const match of syntax && line.length < 2000 ? line.matchAll(syntax) : []) {
    const [kind] = Object.entries(match.groups).find(([, text]) => text !== undefined);
    parts.push(line.slice(at, match.index), h(`span.${kind}`, match[0]));
    at = match.index + match[0].length;
  }
  return [...parts, line.slice(at)];
}

export class Editor {
  #area = h("textarea", { "aria-label": "Text of the file", spellcheck: false, wrap: "off", autocapitalize: "off" });
  #paint = h(".paint", { "aria-hidden": true });
  #bar = h(".row.bar");
  #problems = [];
  #paths = [];
  element = h(".editor", this.#bar, h(".page", this.#paint, this.#area));

  constructor(path, life) {
    this.path = path;
    this.#area.oninput = () => documents.write(this.path, this.#area.value, { isTyped: true });
    this.#area.onscroll = () => this.#draw();
    this.#area.onkeydown = (event) => this.#keepIndent(event);
    documents.events.addEventListener("text", () => this.#take(), { signal: life });
    new ResizeObserver(() => this.#draw()).observe(this.#area);
  }

  /** Offers these files, and marks these problems. */
  show(paths, problems) {
    this.#paths = paths;
    this.#problems = problems;
    this.#take();
  }

  goTo(path, line = 1, column = 1) {
    this.path = path;
    this.#take();
    const lines = this.#area.value.split("\n");
    const at =
      lines.slice(0, line - 1).join("\n").length +
      (line > 1) +
      [...(lines[line - 1] ?? "")].slice(0, column - 1).join("").length;
    this.#area.setSelectionRange(at, at);
    this.#area.focus();
    this.#area.scrollTo(0, (line - 1) * LINE - this.#area.clientHeight / 3);
  }

  #take() {
    const { text, problem } = documents.documentOf(this.path) ?? {};
    const [area, next] = [this.#area, text ?? ""];
    if (area.value !== next) {
      // The caret goes to the change.
      let at = 0;
      while (at < next.length && next[at] === area.value[at]) at++;
      const { scrollTop } = area;
      area.value = next;
      area.setSelectionRange(at, at);
      area.scrollTop = scrollTop;
    }
    area.disabled = Boolean(problem);
    const files = this.#paths.length > 1 ? select("File", this.#paths, this.path, (path) => this.goTo(path)) : null;
    const remark = problem ?? (text === null ? "There is no such file. Typing here makes it." : null);
    this.#bar.hidden = !files && !remark;
    render(this.#bar, files, remark && note(remark));
    this.#draw();
  }

  #keepIndent(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    const { value, selectionStart } = this.#area;
    const [indent] = value
      .slice(0, selectionStart)
      .split("\n")
      .at(-1)
      .match(/^[ \t]*/);
    if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
  }

  #draw() {
    const { value, scrollTop, scrollLeft, clientHeight } = this.#area;
    const [first, syntax] = [Math.floor(scrollTop / LINE), SYNTAX[this.path.split(".").at(-1).toLowerCase()]];
    const line = (text, at) => {
      const here = this.#problems.filter((each) => each.file === this.path && each.line === first + at + 1);
      const problem = here.find((each) => each.severity === "error") ?? here[0];
      const number = h("span.number", first + at + 1);
      number.style.translate = `${scrollLeft}px`;
      return h(
        problem ? `.line.${problem.severity}` : ".line",
        number,
        coloured(text, syntax),
        problem && h("span.remark", problem.message),
      );
    };
    this.#paint.replaceChildren(
      ...value
        .split("\n")
        .slice(first, first + clientHeight / LINE + 2)
        .map(line),
    );
    this.#paint.style.translate = `${-scrollLeft}px ${first * LINE - scrollTop}px`;
  }
}
