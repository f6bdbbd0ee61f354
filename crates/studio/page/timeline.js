// A run under a time slider: what happened in each tick, and the facts beside it.

import { button, h, note, render, row, sign } from "./dom.js";
import { quoted } from "./problems.js";

const TICK_MILLISECONDS = 900;

export class Timeline {
  #frames = [];
  #ending = null;
  #timer = null;
  #slider = h("input", {
    type: "range",
    min: 0,
    "aria-label": "Time",
    oninput: () => this.seek(this.#slider.valueAsNumber),
  });
  #play = button("Play", () => (this.#timer ? this.pause() : this.play()), { kind: "steady" });
  #clock = h("output.clock");
  #head = h(".row");
  #events = h(".tick-events", { tabIndex: 0, "aria-label": "What happened" });
  #facts = h(".facts", { tabIndex: 0, "aria-label": "Facts" });

  constructor(graph, life) {
    this.graph = graph;
    const step = (by) => () => this.seek(this.#slider.valueAsNumber + by);
    const controls = row(
      this.#play,
      sign("‹", "Tick before", step(-1)),
      sign("›", "Tick after", step(1)),
      this.#slider,
      this.#clock,
    );
    this.element = h(
      "section.timeline",
      { hidden: true, "aria-label": "Timeline" },
      this.#head,
      controls,
      h(".columns", this.#events, this.#facts),
    );
    life.addEventListener("abort", () => this.pause());
  }

  /** `ending` is said at the last frame. */
  show(title, frames, { at = 0, ending = null, tools = [] } = {}) {
    [this.#frames, this.#ending] = [frames, ending];
    this.element.hidden = false;
    const rows = Math.max(0, ...frames.map(({ lines, values }) => Math.max(lines.length + 2, values.length)));
    this.element.style.height = `min(32vh, ${76 + 18 * rows}px)`;
    this.#slider.max = frames.length - 1;
    render(this.#head, h("h2", title), h(".gap"), tools);
    this.seek(at);
  }

  hide() {
    this.pause();
    this.element.hidden = true;
    this.graph.mark(null);
  }

  get at() {
    return this.#slider.valueAsNumber;
  }

  seek(at) {
    this.pause();
    this.#draw(at);
  }

  play() {
    if (this.at === this.#frames.length - 1) this.#draw(0);
    this.#play.textContent = "Pause";
    this.#timer = setInterval(
      () => (this.at + 2 < this.#frames.length ? this.#draw(this.at + 1) : this.seek(this.at + 1)),
      TICK_MILLISECONDS,
    );
  }

  pause() {
    clearInterval(this.#timer);
    this.#timer = null;
    this.#play.textContent = "Play";
  }

  #draw(wanted) {
    this.#slider.value = wanted;
    const [frame, before] = [this.#frames[this.at], new Map(this.#frames[this.at - 1]?.values)];
    this.graph.mark(frame ?? null);
    if (!frame) return render(this.#events, note("There are no ticks."));
    this.#clock.value = this.#slider.ariaValueText = frame.title;
    const line = ([depth, words]) => {
      const made = h("p.visit", words);
      made.style.paddingLeft = `${depth * 14}px`;
      return made;
    };
    const isLast = this.at === this.#frames.length - 1;
    render(
      this.#events,
      isLast && this.#ending && h("p.consequence", quoted(this.#ending)),
      frame.interruption && h("p.interruption", frame.interruption),
      frame.lines.length
        ? frame.lines.map(line)
        : note(frame.title === "Start" ? "Nothing has happened yet." : "Nothing changes."),
    );
    const fact = ([name, value]) =>
      h(this.at > 0 && before.get(name) !== value ? "tr.changed" : "tr", h("th", name), h("td", value));
    render(this.#facts, frame.values.length ? h("table", frame.values.map(fact)) : note("No fact matters here."));
  }
}
