import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, example, examples, studio } from "./studio.js";

const relations = (s, wanted) =>
  eventually(async () =>
    assert.deepEqual(
      await s.page.locator(".matrix [role=img]").evaluateAll((all) => all.map((each) => each.title)),
      wanted,
    ),
  );

test("an attribute changes the roster, the relations and the living ocean", async (t) => {
  const s = await studio(t, examples("ocean/fish.toml", "ocean/seven-fish.csv"));
  const sharks = () => s.page.frameLocator("iframe").locator("tr", { hasText: "Shark" }).textContent({ timeout: 1000 });
  await s.open("fish.toml");
  await s.tab("NPCs");
  await relations(s, [
    "object1 may_propagate object7",
    "object2 flees object6",
    "object5 flees object3",
    "object7 may_propagate object1",
  ]);
  await s.says(".doing", /\d+ Stable/);
  await eventually(async () => assert.match(await sharks(), /Shark12$/));
  await s.press("object3");
  await s.enter("depth from", "1");
  await s.holds("seven-fish.csv", example("ocean/seven-fish.csv").replace("D2~D4", "D1~D4"));
  await s.page.getByRole("img", { name: "object1 flees object3" }).waitFor();
  await s.field("species").selectOption("Ray");
  await eventually(async () => assert.match(await sharks(), /Shark0$/));
  await s.press("Add");
  await s.fillIn({ Name: "Bruce, the bold" }, "Add");
  await s.holds("seven-fish.csv", /\nobject3(,Ray.*)\n"Bruce, the bold"\1\n/);
  await s.press("object1");
  await s.press("Delete");
  await eventually(() => assert.doesNotMatch(s.read("seven-fish.csv"), /object1/));
});

test("the status list does not move when a slow ocean arrives", async (t) => {
  const s = await studio(t, examples("ocean/fish.toml", "ocean/seven-fish.csv"));
  await s.page.route("**/api", async (route) => {
    if (route.request().postDataJSON().watch) await sleep(1000);
    await route.continue();
  });
  await s.open("fish.toml");
  await s.tab("NPCs");
  const place = () => s.page.getByRole("button", { name: "object3", exact: true }).boundingBox();
  const first = await place();
  await s.page.locator("iframe").waitFor();
  assert.deepEqual(await place(), first);
});

test("a roster in Windows-1252 stays in it", async (t) => {
  // The characters of Latin-1 stand for bytes here: these are Šime’s.
  const roster = example("ocean/seven-fish.csv").replace("object3", "\x8aime\x92s").replaceAll("\n", "\r\n");
  const s = await studio(t, { ...examples("ocean/fish.toml"), "seven-fish.csv": Buffer.from(roster, "latin1") });
  await s.open("fish.toml");
  await s.tab("NPCs");
  await s.press("Šime’s");
  await s.enter("depth from", "1");
  const saved = () => fs.readFileSync(`${s.folder}/seven-fish.csv`, "latin1");
  await eventually(() => assert.equal(saved(), roster.replace("D2~D4", "D1~D4")));
});

test("a roster inside a machine that is no fish is edited alike", async (t) => {
  const machine =
    'format = 1\n[attributes]\nsize = { min = 0, max = 9 }\n[relations]\nfears = "other.size > self.size"\n[states.Idle]\n';
  const s = await studio(t, { "town.toml": machine });
  await s.open("town.toml");
  await s.tab("NPCs");
  for (const Name of ["cat", "dog"]) {
    await s.press("Add");
    await s.fillIn({ Name }, "Add");
    await s.press(Name);
  }
  await s.enter("size", "4");
  await relations(s, ["cat fears dog"]);
  await s.holds("town.toml", `${machine}\n[npcs.cat]\nsize = 0\n\n[npcs.dog]\nsize = 4\n`);
  await s.says(".ocean", /cannot drive a fish/);
});
