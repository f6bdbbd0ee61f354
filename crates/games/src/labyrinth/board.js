/* exported drawLabyrinth */

const RUNNER_COLOURS = ["#1d4ed8", "#a21caf"];
const HUNTER_COLOUR = "#dc2626";

/** Draws a frame of a recording on a canvas. With a `viewer`, it draws only what the runner of that number has seen. */
function drawLabyrinth(board, recording, tick, { viewer = null, showsPlans = true } = {}) {
  const TILE = 64;
  board.width = board.height = recording.maze.length * TILE;
  const pen = board.getContext("2d");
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

  const { hunter, runners } = recording.frames[tick];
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
    if (showsPlans) line([runner.tile, ...runner.plan], `${colour}90`, TILE / 9, shift);
    runner.queries
      .filter((query) => showsPlans && query.after && query.verdict === "false")
      .filter((query) => !same(query.after, runner.plan[0] ?? runner.tile))
      .forEach((query) => label(query.after, "×", colour, shift));
    if (runner.fate === "shot" && tick > 0 && recording.frames[tick - 1].runners[number].fate !== "shot") {
      line([hunter.tile, runner.tile], HUNTER_COLOUR, TILE / 12);
    }
    token(runner.tile, number + 1, runner.fate === "shot" ? "#64748b" : colour, shift);
  });
  if (showsHunter) token(hunter.tile, "H", HUNTER_COLOUR);
}
