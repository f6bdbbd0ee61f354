// The rules of a model and their verdicts, which are sought again at each change.

import { Latest, isAbort, problemsOf } from "./api.js";
import * as documents from "./documents.js";
import { button, counted, h, heading, note, render, sign } from "./dom.js";
import { input, listOf } from "./forms.js";
import { problemList } from "./problems.js";
import { editRule, removal, rulePath, ruleTitle } from "./rules.js";

/** A quicker check shows no sign of being under way. */
const SLOW_MILLISECONDS = 250;

/** What the verdicts take for granted of the game, a line for each kind. */
function assumptionList(clauses) {
  if (!clauses.length) return null;
  return h(
    "p.note.assumptions",
    "The verdicts assume that:",
    clauses.map((clause) => h("span.aside", clause)),
  );
}

export class Verdicts {
  element = h("section.verdicts", { "aria-label": "Rules" });
  #report = null;
  #state = "checking";
  #isSlow = false;
  #timer = null;
  #failures = [];
  #question = { formula: "" };

  constructor(bench) {
    this.bench = bench;
    [this.checks, this.questions] = [new Latest(bench.life), new Latest(bench.life)];
  }

  get problems() {
    const all = [
      ...this.bench.view.problems,
      ...this.#failures,
      ...(this.#state === "checked" ? this.#report.warnings : []),
    ];
    return all.filter(
      (one, at) => all.findIndex((other) => other.message === one.message && other.line === one.line) === at,
    );
  }

  /** The text has changed, so what is shown may no longer be so. */
  doubt() {
    this.checks.cancel();
    this.questions.cancel();
    this.#enter("checking");
  }

  #enter(state) {
    clearTimeout(this.#timer);
    [this.#state, this.#isSlow] = [state, false];
    this.element.dataset.state = state;
    if (state === "checking") this.#timer = setTimeout(() => ((this.#isSlow = true), this.draw()), SLOW_MILLISECONDS);
    else this.bench.showProblems();
  }

  async check() {
    [this.#failures, this.#question.answer] = [[], null];
    // What is checked is the files, which must be what the page shows.
    const isSaved = documents.areSaved(Object.keys(this.bench.view.data));
    this.#enter(!isSaved ? "unsaved" : this.bench.view.runs ? "checking" : "unchecked");
    try {
      if (this.#state === "checking") {
        this.#report = await this.checks.call("check", { path: this.bench.path });
        this.#enter("checked");
        this.#ask(this.#question.formula);
      }
    } catch (error) {
      if (isAbort(error)) return;
      this.#failures = problemsOf(error);
      this.#enter("unchecked");
    }
    this.draw();
  }

  async #ask(formula) {
    if (!formula && !this.#question.formula) return;
    this.#question = {
      formula,
      answer:
        formula &&
        note(
          "Checking… ",
          button("Cancel", () => this.#ask("")),
        ),
    };
    this.questions.cancel();
    this.draw();
    if (!formula) return;
    const replied = this.questions.call("check", { path: this.bench.path, formula });
    const answer = await replied.then(
      ({ verdicts, assumes }) => [h("ul.entries", this.#entry(verdicts[0], false)), assumptionList(assumes)],
      (error) => !isAbort(error) && problemList(problemsOf(error), () => {}),
    );
    if (answer) this.#question.answer = answer;
    this.draw();
  }

  #edit(rule, path) {
    const { bench } = this;
    editRule(rule, path, bench.kind.conditions(), (changes) =>
      bench.change(bench.rulesFile, changes, { model: bench.path, keepsShape: true }),
    );
  }

  #entry(verdict, rule, path) {
    // A FindMe formula is named only by its number.
    const name = /^\d+$/.test(verdict.name) ? null : verdict.name;
    const { status, sentence, figure, expected, reason, frames, file, line } = verdict;
    const remarks = [
      name && sentence,
      expected === false &&
        (status === "broken" ? "It is meant not to hold, but it does." : "It is meant not to hold."),
      ...(reason ?? "").replaceAll("`", "").split("\n"),
      frames && status === "broken" && "▶ Show how",
    ];
    const words = h(
      "span.words",
      name ?? sentence,
      remarks.filter(Boolean).map((each) => h("span.note.aside", each)),
    );
    const onclick = () => (frames ? this.bench.play(verdict) : line && this.bench.goTo(file, line));
    const tools = rule && [
      sign("✎", `Change the rule ${ruleTitle(rule)}`, () => this.#edit(rule, path)),
      sign("×", `Delete the rule ${ruleTitle(rule)}`, () => this.bench.change(this.bench.rulesFile, removal(path))),
    ];
    return h(
      "li",
      h(`button.entry.${status}`, { type: "button", onclick }, h("span.mark", figure ?? status), words),
      tools && h(".tools", tools),
    );
  }

  #summary() {
    if (this.#state === "checking")
      return this.#isSlow ? [h("span.spinner"), "Checking… ", button("Cancel", () => this.#cancel())] : "Checking…";
    if (this.#state === "cancelled") return ["The check was cancelled. ", button("Check again", () => this.check())];
    if (this.#state === "unsaved") return "It will be checked once it is saved.";
    if (this.#state === "unchecked") return "Nothing can be checked until the errors are fixed.";
    const { verdicts, states } = this.#report;
    const count = (status) => verdicts.filter((each) => each.status === status).length;
    const parts = ["ok", "broken", "unknown"].filter(count).map((status) => `${count(status)} ${status}`);
    const warnings = this.problems.length && counted(this.problems.length, "warning");
    return [parts.join(", ") || "No rules yet", warnings, states && counted(states, "state")]
      .filter(Boolean)
      .join(" · ");
  }

  #cancel() {
    this.checks.cancel();
    this.#enter("cancelled");
    this.draw();
  }

  draw() {
    const { bench } = this;
    const written = bench.view.data[bench.rulesFile]?.rule;
    const rules = listOf(written);
    const verdicts =
      this.#state === "checked"
        ? this.#report.verdicts
        : rules.map((rule) => ({ status: "pending", name: ruleTitle(rule), figure: "…" }));
    const entries = verdicts.map((verdict, at) => [
      verdict.status,
      this.#entry(verdict, rules.length === verdicts.length && rules[at], rulePath(written, at)),
    ]);
    const [broken, others] = [true, false].map((isBroken) =>
      entries.filter(([status]) => (status === "broken") === isBroken).map(([, entry]) => entry),
    );
    render(
      this.element,
      heading("Rules", bench.rulesFile && button("Add a rule", () => this.#edit())),
      h("p.summary", { role: "status" }, this.#summary()),
      h("ul.entries", broken),
      problemList(this.problems, (...place) => bench.goTo(...place)),
      h("ul.entries", others),
      this.#state === "checked" && assumptionList(this.#report.assumes),
      input("Ask a question in CTL", this.#question.formula, (formula) => this.#ask(formula), {
        placeholder: "Ask in CTL, as in EF …",
      }),
      this.#question.answer,
    );
  }
}
