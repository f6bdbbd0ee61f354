import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, example, examples, studio } from "./studio.js";

test("the paper's buggy fish is fixed with nothing but the page", async (t) => {
  const s = await studio(t);
  await s.page.getByRole("button", { name: "Ocean fish" }).click();
  await s.open("ocean/paper-design.toml");
  await s.summary(/^3 ok, 1 broken · 1 warning/);
  await s.page.locator(".entry.broken").click();
  for (const [tick, state] of ["Stable", "Goodwill", "Hide"].entries()) {
    await s.page.getByLabel("Time", { exact: true }).fill(String(tick));
    await s.says(".state.active", new RegExp(`^${state}$`));
  }
  await s.page.locator(".transition.taken text").click();
  await s.press("Delete transition");
  await s.summary(/^4 ok · 1 warning/);
  await s.page.locator(".entry.warning").click();
  await s.field("Add a way to").selectOption("Stable");
  await s.summary(/^3 ok, 1 broken · 9/);

  // A fish that calms down can now be afraid later, so the rule must say what was meant.
  await s.press("Change the rule a fish that feels goodwill can hide");
  await s.page.getByLabel("This is meant not to hold").uncheck();
  await s.fillIn({ Form: "never", Name: "goodwill never leads to hiding", Never: "Hid", Until: "Fear" }, "Change");
  await s.says("dialog .complaint", /did you mean `Hide`/);
  await s.fillIn({ Never: "Hide" }, "Change");
  await s.summary(/^4 ok · 9/);
  await s.press("Add a rule");
  await s.fillIn({ Form: "always_possible", "Can still happen": "Stable" }, "Add");
  await s.summary(/^5 ok · 9/);
  assert.match(s.run("check", "ocean/paper-design.toml"), /\n5 ok, 9 states/);
  assert.match(s.read("ocean/paper-design.toml"), /\{ weight = 1 \}, {17}# it may also stay as it is/);
});

test("a tree's verdicts follow each edit, and a broken rule plays with its facts", async (t) => {
  const s = await studio(t, examples("guard.xml", "guard.rules.toml", "guard.smv"));
  await s.open("guard.xml");
  await s.choose("LowHealth");
  await s.enter("Succeeds if", "health < 10");
  await s.summary(/^4 ok, 1 broken/);
  await s.page.locator(".entry.broken").click();
  await s.says(".clock", /Tick 1/);
  await s.says(".node.running", /Attack/);
  await s.says(".node.failure", /LowHealth/);
  await s.says(".facts", /health1\d/);
  await s.page.getByLabel("Ask a question in CTL").fill("EF running(Flee)");
  await s.page.keyboard.press("Enter");
  await s.says(".entry.ok", /EF running\(Flee\)/);

  await s.open("guard.smv");
  await s.page.locator(".entry.broken").click();
  await s.page.getByLabel("Time", { exact: true }).fill("11");
  await s.says(".state.active", /mode = fleehealth = 1potions = 0/);
});

test("a long check leaves the page working, and cancelling it stops the server's work", async (t) => {
  const long =
    "MODULE main\nVAR x : unsigned word[40];\nASSIGN init(x) := 0ud40_1; next(x) := x + 0ud40_1;\nLTLSPEC G F x = 0ud40_0\n";
  const s = await studio(t, { "long.smv": long });
  const busyThreads = () => s.threads().filter((state) => state === "R").length;
  await s.open("long.smv");
  await s.says(".summary", /Checking… Cancel/);
  await eventually(() => assert.ok(busyThreads() > 0));
  await s.tab("Step");
  await s.press("Cancel");
  await s.says(".summary", /cancelled/);
  await eventually(async () => {
    for (let look = 0; look < 10; look++) assert.equal(await s.page.evaluate(() => 0), busyThreads());
  });
  s.write("long.smv", example("guard.smv"));
  await s.summary(/^2 ok, 1 broken/);
});

test("a rule that an abstraction leaves open is unknown, with its reason and its assumptions", async (t) => {
  const nodes = '<Script code="s := dt * dt - dt * dt"/><ScriptCondition code="s > 0.001"/><Alarm/>';
  const s = await studio(t, {
    "t.xml": `<root BTCPP_format="4"><BehaviorTree ID="T"><Sequence>${nodes}</Sequence></BehaviorTree></root>`,
    "t.rules.toml": `format = 1
facts.dt = { type = "float", min = 0.01, max = 0.1 }
variables.s = "float"
[[rule]]
possible = "ticked(Alarm)"
`,
  });
  await s.open("t.xml");
  await s.summary(/^1 unknown/);
  await s.says(".entry.unknown", /dt may have any value/);
  await s.says(".assumptions", /only the tree writes s/);
});
