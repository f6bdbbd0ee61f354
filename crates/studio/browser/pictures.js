// Takes the manual's pictures of the studio again, into docs/pictures.

import { ROOT, example, examples, studio } from "./studio.js";

const ends = [];
const files = examples(
  "guard.xml",
  "sentry.toml",
  "vault.json",
  "ocean/fish.toml",
  "ocean/paper-design.toml",
  "ocean/seven-fish.csv",
);
const rules = example("guard.rules.toml").replace('succeeds_if = "health < 20"', 'succeeds_if = "health < 10"');
const s = await studio({ after: (end) => ends.push(end) }, { ...files, "guard.rules.toml": rules });

async function take(name) {
  await s.page.mouse.move(700, 20);
  await s.page.waitForTimeout(3000);
  await s.page.screenshot({ path: `${ROOT}/docs/pictures/${name}.png` });
}

await s.open("guard.xml");
await s.page.locator(".entry.broken").click();
await take("counterexample");
await s.open("fish.toml");
await s.tab("NPCs");
await take("npcs");
await s.press("Dark");
s.run("new", "zombies", "zombies");
await s.open("zombies/verified.toml");
await s.press("Start");
await s.page.locator(".lab[data-stage=done]").waitFor({ timeout: 600000 });
await s.tab("Replay", s.page.getByRole("region", { name: "Left tree" }));
await s.page.getByLabel("Tree to compare").first().selectOption({ index: 1 });
await take("evolution");
await ends[0]();
