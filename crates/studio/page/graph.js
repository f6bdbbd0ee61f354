// A picture from the server that can be panned, zoomed, searched, folded and marked. Nodes go by their keys.
//
// What is chosen is `{ node }`, `{ edge: [from, to] }` or null.

import { h, note, picture, sign } from "./dom.js";

/** At first a picture is shrunk no further than this, so that it can be read. */
const LEAST_LEGIBLE = 0.75;
const MARGIN = 16;
const TOOLBAR = 34;
const MARKS = ["active", "within", "running", "success", "failure", "halted", "skipped", "taken"];
const WORDS = { running: "▶", success: "✓", failure: "✕", halted: "■", skipped: "»" };

export class Graph {
  #sheet = h(".sheet");
  #view = null;
  #shapes = new Map();
  #arrows = [];
  #nodes = new Map();
  #frame = null;
  #found = [];
  #count = h("output.note");
  #voice = h(".unseen", { "aria-live": "polite" });
  chosen = null;

  /** `owner` may have `choose(chosen)`, `fold(keys, isFolded)`, `drop(from, to, isLow)`, `press(event)` and a `least` scale. */
  constructor(label, owner = {}) {
    this.owner = owner;
    this.canvas = h(
      ".canvas",
      { tabIndex: 0, role: "application", "aria-label": label, onkeydown: (event) => this.#press(event) },
      this.#sheet,
    );
    this.search = h("input", {
      type: "search",
      placeholder: "Find",
      "aria-label": "Find a node",
      oninput: () => this.#find(0),
    });
    this.search.addEventListener("keydown", ({ key, shiftKey }) => key === "Enter" && this.#find(shiftKey ? -1 : 1));
    const zoom = [
      sign("−", "Zoom out", () => this.zoom(0.8)),
      sign("+", "Zoom in", () => this.zoom(1.25)),
      sign("Fit", "Fit it all in", () => this.fit(0)),
    ];
    this.tools = h(".row");
    this.element = h(
      ".graph",
      this.canvas,
      h(".overlay.row", this.tools, h(".gap"), this.#count, this.search, zoom),
      this.#voice,
    );
    this.canvas.addEventListener("wheel", (event) => this.#roll(event), { passive: false });
    this.canvas.onpointerdown = (event) => this.#grab(event);
    this.canvas.ondblclick = () => this.toggle(this.chosen?.node);
    new ResizeObserver(() => (this.#isPlaced ? this.#follow() : this.fit())).observe(this.canvas);
  }

  /** Whether the user has moved the picture. Until then it is fitted again at each change. */
  #isPlaced = false;

  show({ svg, shown, nodes, undrawn }) {
    this.#nodes = new Map(nodes.map((node) => [node.key, node]));
    this.#sheet.replaceChildren(svg ? picture(svg) : note(`This cannot be drawn: ${undrawn}.`));
    const shapes = [...this.#sheet.querySelectorAll(".node, .state")];
    this.#shapes = new Map(shapes.map((shape, at) => [(shape.dataset.key = shown[at]), shape]));
    this.#arrows = [...this.#sheet.querySelectorAll(".transition")].map((shape) => {
      const target = shape.querySelector("path").cloneNode();
      target.classList.add("target");
      shape.prepend(target);
      return { shape, ends: shape.dataset.ends.split(" ").map((at) => shown[at]) };
    });
    if (!this.#isPlaced) this.fit();
    this.#match();
    this.choose(this.chosen?.node === undefined || this.#nodes.has(this.chosen.node) ? this.chosen : null, {
      isQuiet: true,
    });
    this.mark(this.#frame);
  }

  /** A node, and then all that it lies within. */
  lineage(key) {
    const node = this.#nodes.get(key);
    return node ? [key, ...this.lineage(node.parent)] : [];
  }

  #deputy(key) {
    return this.lineage(key).find((each) => this.#shapes.has(each));
  }

  #arrow(ends) {
    return ends && this.#arrows.find((arrow) => ends.every((end, at) => this.#deputy(end) === arrow.ends[at]))?.shape;
  }

  /** Gives a class to these nodes, and takes it from all others. */
  flag(name, keys) {
    const flagged = new Set(keys.map((key) => this.#deputy(key)));
    this.#shapes.forEach((shape, key) => shape.classList.toggle(name, flagged.has(key)));
  }

  choose(chosen, { isQuiet = false } = {}) {
    this.chosen = chosen;
    this.flag("chosen", [chosen?.node]);
    const arrow = this.#arrow(chosen?.edge);
    this.#arrows.forEach(({ shape }) => shape.classList.toggle("chosen", shape === arrow));
    if (isQuiet) return;
    this.#voice.textContent = this.#nodes.get(chosen?.node)?.title ?? "";
    this.reveal(chosen?.node);
    this.owner.choose?.(chosen);
  }

  toggle(key) {
    if (this.#nodes.has(key)) this.owner.fold?.([key]);
  }

  /** Shows what happened in a frame, or with null nothing. */
  mark(frame) {
    this.#frame = frame;
    this.#sheet.querySelectorAll(".badge").forEach((badge) => badge.remove());
    this.#sheet.querySelectorAll(".node, .state, .transition").forEach((shape) => shape.classList.remove(...MARKS));
    this.#sheet.classList.toggle("playing", Object.keys(frame?.marks ?? {}).length > 0);
    for (const [key, mark] of Object.entries(frame?.marks ?? {})) {
      const shape = this.#shapes.get(mark === "active" ? this.#deputy(key) : key);
      shape?.classList.add(mark);
      if (shape && WORDS[mark]) shape.append(badge(shape.querySelector("rect"), WORDS[mark]));
    }
    this.#arrow(frame?.edge)?.classList.add("taken");
    this.#follow();
  }

  #follow() {
    const marks = Object.entries(this.#frame?.marks ?? {});
    const [key] = marks.findLast(([, mark]) => mark === "active" || mark === "running") ?? marks.at(-1) ?? [];
    this.reveal(key);
  }

  #place(view) {
    this.#view = view;
    this.#sheet.style.transform = `translate(${Math.round(view.x)}px, ${Math.round(view.y)}px) scale(${view.scale})`;
  }

  fit(least = this.owner.least ?? LEAST_LEGIBLE) {
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight - TOOLBAR];
    const [wide, tall] = [this.#sheet.offsetWidth, this.#sheet.offsetHeight];
    if (width <= 0 || !wide) return;
    // A picture that must be scrolled down anyway might as well be large.
    const scale = Math.max(least, Math.min(1.1, width / wide, height / tall >= least / 2 ? height / tall : 1));
    this.#isPlaced = least === 0;
    this.#place({
      scale,
      x: Math.max(0, (width - wide * scale) / 2),
      y: TOOLBAR + Math.max(0, (height - tall * scale) / 2),
    });
    if (least > 0) this.reveal(this.chosen?.node ?? [...this.#nodes.values()].find((node) => node.initial)?.key);
    this.#follow();
  }

  #move(right, down) {
    if (this.#view) this.#place({ ...this.#view, x: this.#view.x + right, y: this.#view.y + down });
  }

  zoom(factor, [left, top] = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]) {
    if (!this.#view) return;
    const { x, y, scale } = this.#view;
    const ratio = Math.min(3, Math.max(0.03, scale * factor)) / scale;
    this.#isPlaced = true;
    this.#place({ scale: scale * ratio, x: left - (left - x) * ratio, y: top - (top - y) * ratio });
  }

  /** Pans until a node is in sight. */
  reveal(key) {
    const [shape, room] = [
      this.#shapes.get(this.#deputy(key))?.getBoundingClientRect(),
      this.canvas.getBoundingClientRect(),
    ];
    if (!shape?.width) return;
    const shift = (low, high, start, end) =>
      low < start || high > end ? Math.max(start - low, (start + end - low - high) / 2) : 0;
    const right = Math.max(room.left + MARGIN - shape.left, Math.min(0, room.right - MARGIN - shape.right));
    this.#move(right, shift(shape.top, shape.bottom, room.top + TOOLBAR, room.bottom));
  }

  #roll(event) {
    event.preventDefault();
    const room = this.canvas.getBoundingClientRect();
    this.#isPlaced = true;
    if (event.ctrlKey || event.metaKey)
      this.zoom(1.002 ** -event.deltaY, [event.clientX - room.left, event.clientY - room.top]);
    else this.#move(-event.deltaX, -event.deltaY);
  }

  /** A click chooses. A drag pans, or carries a node to another. */
  #grab(down) {
    if (down.button > 1) return;
    const keyAt = ({ clientX, clientY }) =>
      document.elementFromPoint(clientX, clientY)?.closest("[data-key]")?.dataset.key;
    const [held, arrow] = [keyAt(down), this.#arrows.find(({ shape }) => shape.contains(down.target))];
    const carries = held !== undefined && down.button === 0 && this.owner.drop;
    let [last, hasMoved] = [down, false];
    this.canvas.setPointerCapture(down.pointerId);
    this.canvas.onpointermove = (move) => {
      hasMoved ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > 5;
      if (!hasMoved) return;
      this.flag("offered", carries ? [held, keyAt(move)] : []);
      this.#isPlaced ||= !carries;
      if (!carries) this.#move(move.clientX - last.clientX, move.clientY - last.clientY);
      last = move;
    };
    this.canvas.onpointerup = this.canvas.onpointercancel = (up) => {
      this.canvas.onpointermove = this.canvas.onpointerup = this.canvas.onpointercancel = null;
      this.flag("offered", []);
      const onto = up.type === "pointerup" ? keyAt(up) : undefined;
      if (!hasMoved) this.choose(held !== undefined ? { node: held } : arrow ? { edge: arrow.ends } : null);
      else if (carries && this.#shapes.has(onto) && onto !== held) {
        const { top, height } = this.#shapes.get(onto).getBoundingClientRect();
        this.owner.drop(held, onto, up.clientY > top + height / 2);
      }
    };
  }

  #match() {
    const words = this.search.value.trim().toLowerCase();
    const matches = (node) => [node.title, ...node.details].join("\n").toLowerCase().includes(words);
    this.#found = words ? [...this.#nodes.values()].filter(matches).map((node) => node.key) : [];
    this.#count.value = words ? `${this.#found.length} found` : "";
    this.flag("found", this.#found);
  }

  async #find(step) {
    this.#match();
    const at = step ? this.#found.indexOf(this.chosen?.node) + step : 0;
    const key = this.#found.at(at % this.#found.length);
    if (key === undefined) return;
    if (!this.#shapes.has(key)) await this.owner.fold?.(this.lineage(key).slice(1), false);
    this.choose({ node: key });
  }

  #press(event) {
    if (event.ctrlKey || event.metaKey) return;
    const [keys, here] = [[...this.#shapes.keys()], this.#deputy(this.chosen?.node)];
    const go = (key) => key !== undefined && key !== null && this.choose({ node: key });
    const along = (step) => go(keys[here === undefined ? 0 : keys.indexOf(here) + step]);
    const pan = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
    const act = {
      ArrowDown: () => along(1),
      ArrowUp: () => along(-1),
      ArrowLeft: () => go(this.#nodes.get(here)?.parent),
      ArrowRight: () => along(1),
      Home: () => go(keys[0]),
      End: () => go(keys.at(-1)),
      Escape: () => this.choose(null),
      " ": () => this.toggle(here),
      "/": () => this.search.focus(),
      "+": () => this.zoom(1.25),
      "=": () => this.zoom(1.25),
      "-": () => this.zoom(0.8),
      0: () => this.fit(0),
    }[event.key];
    if (pan && event.shiftKey) this.#move(...pan);
    else if (act && !event.altKey) act();
    else if (!this.owner.press?.(event)) return;
    event.preventDefault();
  }
}

/** A sign at a box's corner, so that colour is never the only cue. */
function badge(box, words) {
  const made = document.createElementNS(box.namespaceURI, "text");
  made.setAttribute("class", "badge");
  made.setAttribute("x", box.x.baseVal.value + box.width.baseVal.value - 5);
  made.setAttribute("y", box.y.baseVal.value + 5);
  made.textContent = words;
  return made;
}
