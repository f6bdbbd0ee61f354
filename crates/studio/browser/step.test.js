import { test } from "node:test";
import { examples, studio } from "./studio.js";

test("a tree, a machine and a list of states are stepped by hand", async (t) => {
  const s = await studio(t, examples("guard.xml", "guard.rules.toml", "sentry.toml", "vault.json"));
  const tick = (number) => s.press("Tick").then(() => s.says(".clock", new RegExp(`Tick ${number}`)));
  await s.open("guard.xml");
  await s.tab("Step");
  await s.enter("health", "80");
  await s.field("WalkToWaypoint").selectOption("success");
  await tick(1);
  await s.says(".node.action.success", /^WalkToWaypoint✓$/);
  await tick(2);
  await s.says(".node.action.running", /^StandWatch▶$/);
  await s.field("sees_enemy").check();
  await tick(3);
  await s.says(".node.action.halted", /^StandWatch■$/);
  await s.says(".interruption", /^StandWatch is interrupted, as SeeEnemy now succeeds\.$/);
  await s.says(".facts .changed", /^sees_enemytrue$/);
  await s.press("Tick before");
  await s.field("sees_enemy").uncheck();
  await tick(3);
  await s.says(".tick-events", /StandWatch: is resumed, runs/);

  await s.open("sentry.toml");
  await s.tab("Step");
  await s.field("Send noise").check();
  await tick(1);
  await s.says(".tick-events", /on noisePatrol -> Searchdoes look_around/);
  await s.press("×10");
  await s.says(".clock", /Tick 11/);
  await s.page.getByLabel("Time", { exact: true }).fill("6");
  await s.says(".transition.taken", /after 5/);

  await s.open("vault.json");
  await s.tab("Step");
  await s.press("rob the sergeant → 7");
  await s.says(".facts", /roomdungeon/);
});

test("a game's recording is scrubbed, from the folder or from anywhere", async (t) => {
  const leaves = { WalkToWaypoint: "R", Attack: "R", DrinkPotion: "R" };
  const facts = { sees_enemy: [false, true, true], heard_noise: false, health: [90, 90, 5], distance: 1 };
  const s = await studio(t, {
    ...examples("guard.xml", "guard.rules.toml"),
    "script.json": JSON.stringify({ ticks: 1203, leaves, facts }),
  });
  s.run("run", "guard.xml", "--script", "script.json", "--record", "night.fkb");
  await s.open("night.fkb");
  await s.field("Part").selectOption({ label: "ticks 1 to 203" });
  await s.page.getByRole("button", { name: /^Tick 3 ?Attack is interrupted, as LowHealth now succeeds/ }).click();
  await s.says(".node.action.halted", /^Attack■$/);
  await s.says(".node.action.running", /^DrinkPotion▶$/);
  await s.says(".facts .changed", /^health5$/);
  for (const [name, selector, words] of [
    ["script.json", ".entry.error", /cannot be read as a recording/],
    ["night.fkb", ".clock", /Tick 204/],
  ]) {
    const [chooser] = await Promise.all([s.page.waitForEvent("filechooser"), s.press("Open a recording…")]);
    await chooser.setFiles(`${s.folder}/${name}`);
    await s.says(selector, words);
  }
});
