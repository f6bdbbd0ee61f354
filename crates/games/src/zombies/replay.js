/* global element, recording, startReplay, tally */

const MOODS = [
  ["Senses nobody", "#4d7c0f"],
  ["Senses a human", "#d97706"],
  ["Is in a chase", "#dc2626"],
];
const HUMAN = "#2563eb";

const board = document.getElementById("board");
const pen = board.getContext("2d");
const [width, height] = recording.size.map((metres) => metres * 10);
const scale = 1400 / width;
const radius = Math.max(4, width / 130);
const cards = element("div");

const inFours = (numbers) => Array.from({ length: numbers.length / 4 }, (_, at) => numbers.slice(4 * at, 4 * at + 4));

function disc(x, y, size, colour, from = 0, to = 2 * Math.PI) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.moveTo(x, y);
  pen.arc(x, y, size, from, to);
  pen.fill();
}

function drawMap() {
  pen.fillStyle = "#475569";
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = "#f1f5f9";
  pen.fillRect(10, 10, width - 20, height - 20);
  pen.fillStyle = "#475569";
  recording.blocks.forEach((block) => pen.fillRect(...block.map((metres) => metres * 10)));
  recording.waypoints.forEach(([x, y]) => disc(x, y, radius / 2.5, "#94a3b8"));
}

function drawHuman([x, y, health, isSprinting]) {
  if (isSprinting && health > 0) disc(x, y, radius * 1.9, `${HUMAN}40`);
  pen.fillStyle = health > 0 ? HUMAN : "#cbd5e1";
  pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  pen.fillRect(x - radius * 1.5, y - radius * 2, (3 * radius * health) / 100, radius / 2);
}

function draw(tick) {
  const [humans, zombies] = recording.frames[tick].map(inFours);
  drawMap();
  for (const [x, y, turn, state] of zombies) {
    const colour = MOODS[state % 3][1];
    disc(x, y, radius * 3.5, `${colour}30`, turn / 5 - Math.PI / 4, turn / 5 + Math.PI / 4);
    disc(x, y, radius, colour);
  }
  humans.forEach(drawHuman);
  const count = (test) => zombies.filter(([, , , state]) => test(state)).length;
  const swatch = (mood) => element("span", { style: `color: ${MOODS[mood][1]}` }, "● ");
  const healths = humans.map(([, , health]) => (health > 0 ? health : "dead")).join(", ");
  cards.replaceChildren(
    tally(
      "Zombies",
      MOODS.map(([name]) => name),
      (_, mood) => count((state) => state % 3 === mood),
      swatch,
    ),
    tally("Running leaf", recording.deeds, (_, deed) => count((state) => Math.floor(state / 3) === deed)),
    element("section", {}, element("h2", {}, "Health of the humans"), element("p", {}, healths)),
  );
}

Object.assign(board, { width: width * scale, height: height * scale });
pen.scale(scale, scale);
document
  .getElementById("panel")
  .append(
    element(
      "p",
      { className: "note" },
      "Blue squares are humans, with a halo while they sprint. Grey dots are waypoints.",
    ),
    cards,
  );
startReplay(draw);
