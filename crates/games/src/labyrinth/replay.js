/* global HUNTER_COLOUR, RUNNER_COLOURS, drawLabyrinth, element, recording, startReplay */

const board = document.getElementById("board");
const cards = element("div");
const plans = element("input", { type: "checkbox", checked: true });
const viewpoint = element(
  "select",
  { id: "viewpoint" },
  new Option("everything", ""),
  new Option("what runner 1 has seen", "0"),
  new Option("what runner 2 has seen", "1"),
);

const place = ([x, y]) => `(${x}, ${y})`;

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
  drawLabyrinth(board, recording, tick, {
    viewer: viewpoint.value ? Number(viewpoint.value) : null,
    showsPlans: plans.checked,
  });
  cards.replaceChildren(
    card(`Hunter at ${place(hunter.tile)}${hunter.reloading ? ", reloading" : ""}`, HUNTER_COLOUR),
    ...runners.map(runnerCard),
  );
}

document
  .getElementById("panel")
  .append(
    element("p", {}, element("label", {}, "Show ", viewpoint), " ", element("label", {}, plans, " and their plans")),
    element(
      "p",
      { className: "note" },
      "Green gates are open. Red tiles are under fire, and a red ? is where the hunter takes a runner to be. " +
        "A runner's line is its plan, and its × a step that the solver refused.",
    ),
    cards,
  );
document.getElementById("panel").addEventListener("change", startReplay(draw));
