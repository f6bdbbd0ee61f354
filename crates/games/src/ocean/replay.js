/* global element, recording, startReplay, tally */

const SCALE = 2;
const FLOOR = 10;
const COLOURS = ["#d6a35c", "#f87171", "#cbd5e1", "#a5f3fc", "#fde047", "#c4b5fd"];
const SHAPES = new Map([
  ["Flatfish", [1, 0.3]],
  ["Shark", [1.9, 0.28]],
  ["Saury", [1.1, 0.18]],
  ["Bream", [0.8, 0.6]],
  ["Ray", [1.5, 0.2]],
]);
const [DASHING, CAMOUFLAGED, HIDING, COURTING] = [1, 2, 3, 4];

const board = document.getElementById("board");
const pen = board.getContext("2d");
const [width, height] = recording.size;
const cards = element("div");
let chosen = null;

const colourOf = (species) => COLOURS[species % COLOURS.length];
const fishAt = (tick) =>
  recording.frames[tick].map(([id, x, y, heading, growth, state, look, faces]) => ({
    ...recording.cast[id],
    ...{ id, x, y: height - y, heading, growth, state: recording.states[state], look, faces },
  }));

function stroke(points, colour, lineWidth) {
  Object.assign(pen, { strokeStyle: colour, lineWidth, lineCap: "round" });
  pen.beginPath();
  points.forEach((point) => pen.lineTo(...point));
  pen.stroke();
}

function drawWater() {
  const { every, width: bed, height: tall } = recording.weed;
  ["#2b7fb3", "#226c9e", "#1a5a88", "#144871", "#0e3759"].forEach((colour, row) => {
    pen.fillStyle = colour;
    pen.fillRect(0, (row * height) / 5, width, height / 5);
    Object.assign(pen, { fillStyle: "#ffffffb0", font: "11px sans-serif" });
    pen.fillText(`D${5 - row}`, 4, (row * height) / 5 + 13);
  });
  for (let start = every / 2; start < width; start += every) {
    for (let x = start + 4; x < start + bed; x += 8) {
      const stem = Array.from({ length: 25 }, (_, step) => [
        x + 3 * Math.sin(x + step / 2),
        height - (tall * step) / 24,
      ]);
      stroke(stem, "#2f8f6070", 3);
    }
  }
  pen.fillStyle = "#a08a5c";
  pen.fillRect(0, height, width, FLOOR);
}

function drawFish(fish) {
  const [length, girth] = SHAPES.get(recording.species[fish.species]) ?? [1, 0.4];
  const half = length * (4 + Math.min(Math.max(fish.growth, 0), 20) / 2.5);
  pen.save();
  pen.translate(fish.x, fish.y);
  pen.scale(fish.heading, 1);
  if (fish.look === DASHING)
    [-2, 2].forEach((y) =>
      stroke(
        [
          [-half * 1.7, y],
          [-half * 3, y],
        ],
        "white",
        1,
      ),
    );
  pen.globalAlpha = fish.look === HIDING ? 0.25 : 1;
  pen.fillStyle = fish.look === CAMOUFLAGED ? "#22c55e" : colourOf(fish.species);
  pen.beginPath();
  pen.ellipse(0, 0, half, half * girth, 0, 0, 2 * Math.PI);
  pen.moveTo(-half * 0.7, 0);
  pen.lineTo(-half * 1.5, half * 0.4);
  pen.lineTo(-half * 1.5, -half * 0.4);
  pen.fill();
  pen.fillStyle = "#0f172a";
  pen.fillRect(half * 0.5, -1, 1.5, 1.5);
  Object.assign(pen, { fillStyle: "#f9a8d4", font: "10px sans-serif" });
  if (fish.look === COURTING) pen.fillText("♥", -3, -half * girth - 2);
  pen.restore();
}

const describe = (fish) =>
  [recording.species[fish.species], fish.sex, `growth C${fish.growth}`].filter(Boolean).join(", ");

function chosenCard(all) {
  const fish = all.find(({ id }) => id === chosen);
  if (!fish) return element("section", {}, element("p", {}, "Click a fish to follow it."));
  const other = all.find(({ id }) => id === fish.faces);
  stroke(
    Array.from({ length: 41 }, (_, at) => [fish.x + 48 * Math.cos(at / 6.36), fish.y + 48 * Math.sin(at / 6.36)]),
    "white",
    1,
  );
  if (other)
    stroke(
      [
        [fish.x, fish.y],
        [other.x, other.y],
      ],
      "white",
      1,
    );
  return element(
    "section",
    {},
    element("h2", {}, describe(fish)),
    element("p", {}, `Lives from D${fish.depths[0]} to D${fish.depths[1]}`),
    element("p", {}, "State: ", element("strong", {}, fish.state)),
    element("p", {}, `Faces: ${other ? describe(other) : "nobody"}`),
  );
}

function draw(tick) {
  const all = fishAt(tick);
  const swatch = (species) =>
    element("span", { style: `color: ${colourOf(species)}; text-shadow: 0 0 1px black` }, "● ");
  drawWater();
  all.forEach(drawFish);
  if (parent !== window) parent.postMessage({ fish: all.map(({ id, state }) => ({ id, state })) }, "*");
  cards.replaceChildren(
    tally("Species", recording.species, (_, index) => all.filter((fish) => fish.species === index).length, swatch),
    tally("States", recording.states, (name) => all.filter((fish) => fish.state === name).length),
    chosenCard(all),
  );
}

Object.assign(board, { width: width * SCALE, height: (height + FLOOR) * SCALE });
pen.scale(SCALE, SCALE);
document.getElementById("stage").style.width = `min(100%, ${(400 * width) / height}px)`;
cards.style =
  "display: grid; grid-template-columns: repeat(auto-fit, minmax(240px, 1fr)); gap: 0 16px; align-items: start";
document
  .getElementById("panel")
  .append(
    element(
      "p",
      { className: "note" },
      "A fish with a wake is fleeing, a green one has changed colour, a faint one is hiding, and ♥ marks one that has found a mate.",
    ),
    cards,
  );
const redraw = startReplay(draw);
board.addEventListener("click", ({ offsetX, offsetY }) => {
  const [x, y] = [offsetX, offsetY].map((offset) => (offset * width) / board.clientWidth);
  const away = (fish) => Math.hypot(fish.x - x, fish.y - y);
  chosen = fishAt(document.getElementById("time").valueAsNumber).sort((a, b) => away(a) - away(b))[0]?.id;
  redraw();
});
