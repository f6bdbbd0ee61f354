import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, studio } from "./studio.js";

test("the three games play", async (t) => {
  const s = await studio(t);
  for (const [game, title] of [
    ["labyrinth", /^Labyrinth, seed 4/],
    ["ocean", /^Ocean, seed 4/],
    ["zombies", /medium map, seed 4/],
  ]) {
    await s.page.locator(`#sidebar a[title=${game}]`).click();
    await s.page.getByTitle(`The ${game}`).waitFor();
    await s.page.getByLabel("Seed").fill("4");
    await s.page.keyboard.press("Enter");
    const text = (selector) => s.page.frameLocator("iframe").locator(selector).textContent();
    await eventually(async () => assert.match(await text("h1"), title));
    await eventually(async () => assert.match(await text("#clock"), /^tick [1-9]/));
  }
});

test("a person hunts by keyboard and mouse, with the runners' plans shown or hidden", async (t) => {
  const s = await studio(t);
  const board = s.page.getByRole("application");
  const begun = s.page.waitForResponse((response) => response.request().postDataJSON()?.hunt);
  await s.page.getByText("Be the hunter").click();
  const { maze } = (await (await begun).json()).ok.scene;
  const [key, x, y] = [
    ["ArrowLeft", 8, 9],
    ["d", 10, 9],
    ["ArrowUp", 9, 8],
    ["s", 9, 10],
  ].find(([, across, down]) => maze[down][across] === ".");
  await s.field("One tick for each move").check();
  await board.press(key);
  await s.says(".summary", new RegExp(`You are at \\(${x}, ${y}\\)`));
  await s.says(".runner", /with a plan of/);
  const pixels = () => board.evaluate((canvas) => canvas.toDataURL());
  const withPlans = await pixels();
  await s.field("Show what they plan").uncheck();
  await s.says(".runner", /^Runner 1: inside\nRunner 2: inside$/);
  assert.notEqual(await pixels(), withPlans);

  await s.field("One tick for each move").uncheck();
  await s.field("Runners").selectOption("random");
  await s.says(".summary", /^40 s left. You are at \(9, 9\)/);
  const { width } = await board.boundingBox();
  await board.click({ position: { x: (width * 1.5) / 19, y: (width * 1.5) / 19 } });
  await s.says(".runner", /shot/);
});
