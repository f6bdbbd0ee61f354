// The labyrinth, with a person as the hunter.

/* global RUNNER_COLOURS, drawLabyrinth */

import { call } from "./api.js";
import { button, counted, h, heading, note, render } from "./dom.js";
import { choiceField, seedField, switchField } from "./forms.js";
import { RUNNERS } from "./games.js";

const [LEFT, RIGHT, UP, DOWN, WAIT] = [
  [-1, 0],
  [1, 0],
  [0, -1],
  [0, 1],
  [0, 0],
];
const HEADINGS = new Map(
  Object.entries({
    ArrowLeft: LEFT,
    KeyA: LEFT,
    ArrowRight: RIGHT,
    KeyD: RIGHT,
    ArrowUp: UP,
    KeyW: UP,
    ArrowDown: DOWN,
    KeyS: DOWN,
    Space: WAIT,
  }),
);

export function huntScreen(life) {
  const board = h("canvas", { tabIndex: 0, role: "application", "aria-label": "The labyrinth" });
  const [report, wanted] = [h(".stack"), { seed: 0, runners: RUNNERS[0] }];
  const choices = { showsPlans: true, takesTurns: false };
  /** The keys that are down, the latest last; one that was tapped since the last tick; and the tile that was clicked. */
  let [held, tapped, target] = [[], null, null];
  let [match, timer, turn] = [null, null, Promise.resolve()];

  function draw() {
    const { scene } = match;
    const [{ hunter, runners }] = scene.frames;
    drawLabyrinth(board, scene, 0, choices);
    const card = ({ fate, goal, plan }, number) => {
      const doing = choices.showsPlans && goal ? `${goal}, with a plan of ${counted(plan.length, "step")}` : "inside";
      const made = h("p.runner", h("strong", `Runner ${number + 1}: `), fate === "inside" ? doing : fate);
      made.style.borderColor = RUNNER_COLOURS[number];
      return made;
    };
    const shot = runners.filter((runner) => runner.fate === "shot").length;
    const clock = `${Math.ceil(scene.ticksLeft / scene.ticksPerSecond)} s left. You are at (${hunter.tile.join(", ")})${hunter.reloading ? ", reloading" : ""}.`;
    render(
      report,
      h("p.summary", scene.isOver ? `The match is over. You caught ${shot} of 2.` : clock),
      runners.map(card),
    );
    if (scene.isOver) rest();
  }

  function rest() {
    clearInterval(timer);
    timer = null;
  }

  function tick(heading) {
    turn = turn
      .catch(() => {})
      .then(async () => {
        const [x, y] = match.scene.frames[0].hunter.tile;
        match = await call("hunt", {
          step: { number: match.number, toward: heading ? [x + heading[0], y + heading[1]] : target },
        });
        draw();
      });
    return turn;
  }

  /** Time starts with the first move. A tick is not begun while the last is still being played. */
  function move() {
    if (!match || match.scene.isOver) return;
    let isBusy = false;
    const next = () => {
      if (isBusy) return;
      const heading = tapped ?? HEADINGS.get(held.at(-1));
      [isBusy, tapped] = [true, null];
      tick(heading).finally(() => (isBusy = false));
    };
    if (choices.takesTurns) next();
    else timer ??= setInterval(next, 1000 / match.scene.ticksPerSecond);
  }

  function begin(details = {}) {
    rest();
    [held, tapped, target] = [[], null, null];
    turn = turn
      .catch(() => {})
      .then(async () => {
        match = await call("hunt", { begin: Object.assign(wanted, details) });
        draw();
        board.focus();
      });
  }

  board.onkeydown = (event) => {
    if (!HEADINGS.has(event.code) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    [held, target] = [[...held.filter((code) => code !== event.code), event.code], null];
    if (!event.repeat) tapped = HEADINGS.get(event.code);
    move();
  };
  board.onkeyup = ({ code }) => (held = held.filter((each) => each !== code));
  board.onblur = () => ((held = []), rest());
  board.onclick = ({ offsetX, offsetY }) => {
    target = [offsetX, offsetY].map((offset) => Math.floor((offset / board.clientWidth) * match.scene.maze.length));
    move();
  };
  life.addEventListener("abort", rest);
  begin();
  const panel = h(
    "section.inspector",
    heading(
      "Hunt the runners",
      button("New match", () => begin(), { kind: "primary" }),
    ),
    note(
      "Move with the arrow keys or WASD, or click where to go; the space bar waits. Your gun fires by itself along the red tiles. The runners look for a green gate. Time runs while the board has the focus.",
    ),
    choiceField("Runners", RUNNERS, wanted.runners, (runners) => begin({ runners })),
    seedField(0, (seed) => begin({ seed })),
    switchField("Show what they plan", true, (is) => ((choices.showsPlans = is), draw())),
    switchField("One tick for each move", false, (is) => ((choices.takesTurns = is), rest())),
    report,
  );
  return h(".workbench", h(".stage.board", board), h("aside.panel", panel));
}
