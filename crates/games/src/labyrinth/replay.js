/* global element, recording, startReplay */

const TILE = 64;
const RUNNER_COLOURS = ["#1d4ed8", "#a21caf"];
const HUNTER_COLOUR = "#dc2626";

const board = document.getElementById("board");
const pen = board.getContext("2d");
const cards = element("div");
const viewpoint = element(
  "select",
  { id: "viewpoint" },
  new Option("everything", ""),
  new Option("what runner 1 has seen", "0"),
  new Option("what runner 2 has seen", "1"),
);

const place = ([x, y]) => `(${x}, ${y})`;
const same = (one, other) => one[0] === other[0] && one[1] === other[1];
const centre = ([x, y], shift = 0) => [(x + 0.5 + shift) * TILE, (y + 0.5 + shift) * TILE];

function fill([x, y], colour) {
  pen.fillStyle = colour;
  pen.fillRect(x * TILE, y * TILE, TILE, TILE);
}

function line(tiles, colour, width, shift = 0) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineJoin: "round", lineCap: "round" });
  pen.beginPath();
  tiles.forEach((tile) => pen.lineTo(...centre(tile, shift)));
  pen.stroke();
}

function label(tile, text, colour, shift = 0) {
  Object.assign(pen, { fillStyle: colour, font: `bold ${TILE / 2}px sans-serif`, textAlign: "center" });
  const [x, y] = centre(tile, shift);
  pen.fillText(text, x, y + TILE * 0.18);
}

function token(tile, text, colour, shift = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(...centre(tile, shift), TILE * 0.36, 0, 2 * Math.PI);
  pen.fill();
  label(tile, text, "white", shift);
}

function drawBoard(tick) {
  const { hunter, runners } = recording.frames[tick];
  const viewer = viewpoint.value === "" ? null : Number(viewpoint.value);
  const isShown = ([x, y]) => viewer === null || (recording.seenAt[viewer][y][x] ?? Infinity) <= tick;

  recording.maze.forEach((row, y) =>
    [...row].forEach((kind, x) => fill([x, y], !isShown([x, y]) ? "#cbd5e1" : kind === "#" ? "#3f5a47" : "#f8f5ec")),
  );
  for (const gate of recording.gates) {
    const [colour, text] = !isShown(gate.tile) ? ["#64748b", "?"] : gate.open ? ["#4ade80", ""] : ["#92400e", "×"];
    fill(gate.tile, colour);
    label(gate.tile, text, "white");
  }

  const showsHunter = viewer === null || runners[viewer].seesHunter;
  if (showsHunter) hunter.fire.filter(isShown).forEach((tile) => fill(tile, "#dc262630"));
  runners.forEach((runner, number) => {
    if (viewer !== null && viewer !== number) return;
    const [colour, shift] = [RUNNER_COLOURS[number], number ? 0.09 : -0.09];
    if (viewer === null && hunter.guesses[number]) label(hunter.guesses[number], "?", HUNTER_COLOUR, shift);
    line([runner.tile, ...runner.plan], `${colour}90`, TILE / 9, shift);
    runner.queries
      .filter((query) => query.after && query.verdict === "false" && !same(query.after, runner.plan[0] ?? runner.tile))
      .forEach((query) => label(query.after, "×", colour, shift));
    if (runner.fate === "shot" && recording.frames[tick - 1].runners[number].fate !== "shot") {
      line([hunter.tile, runner.tile], HUNTER_COLOUR, TILE / 12);
    }
    token(runner.tile, number + 1, runner.fate === "shot" ? "#64748b" : colour, shift);
  });
  if (showsHunter) token(hunter.tile, "H", HUNTER_COLOUR);
}

function queryRow({ formula, after, verdict }) {
  return element(
    "tr",
    {},
    element("td", {}, element("code", {}, formula)),
    element("td", { className: "note" }, after ? `via ${place(after)}` : ""),
    element("td", { className: verdict }, verdict),
  );
}

function card(title, colour, ...children) {
  const made = element("section", {}, element("h2", {}, title), ...children);
  made.style.borderColor = colour;
  return made;
}

function runnerCard(runner, number) {
  const [title, colour] = [`Runner ${number + 1} at ${place(runner.tile)}`, RUNNER_COLOURS[number]];
  if (!runner.goal) {
    const ending = { escaped: "Escaped", shot: "Shot", inside: "Still inside when time ran out" }[runner.fate];
    return card(title, colour, element("p", {}, ending));
  }
  const steps = runner.plan.length;
  const plan = steps ? `${steps} ${steps === 1 ? "step" : "steps"}, to ${place(runner.plan.at(-1))}` : "wait";
  // A route is asked for again after each refused step. Only the last answer is the plan.
  const isNews = (query, index) =>
    query.after || !runner.queries.slice(index + 1).some((later) => later.formula === query.formula);
  return card(
    title,
    colour,
    element("p", {}, "Goal: ", element("strong", {}, runner.goal)),
    element("p", {}, `Plan: ${plan}`),
    runner.queries.length
      ? element("table", {}, ...runner.queries.filter(isNews).map(queryRow))
      : element("p", { className: "note" }, "No verdict: this kind of runner asks no solver."),
  );
}

function draw(tick) {
  const { hunter, runners } = recording.frames[tick];
  drawBoard(tick);
  cards.replaceChildren(
    card(`Hunter at ${place(hunter.tile)}${hunter.reloading ? ", reloading" : ""}`, HUNTER_COLOUR),
    ...runners.map(runnerCard),
  );
}

board.width = board.height = recording.maze.length * TILE;
document.getElementById("panel").append(
  element("p", {}, element("label", {}, "Show ", viewpoint)),
  element(
    "p",
    { className: "note" },
    "Green gates are open. Red tiles are under fire, and a red ? is where the hunter takes a runner to be. " +
      "A runner's line is its plan, and its × a step that the solver refused.",
  ),
  cards,
);
viewpoint.addEventListener("change", startReplay(draw));
