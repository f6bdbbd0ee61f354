// Times an edit to a 100-node tree with ten rules, from the key that makes it to the new verdicts on the page.

import { largeTree, studio } from "./studio.js";

const ends = [];
const s = await studio({ after: (end) => ends.push(end) }, largeTree(100));
try {
  await s.open("large.xml");
  await s.choose("Go0");
  const times = [];
  for (let round = 0; round < 10; round++) {
    const [id, verdicts] = round % 2 ? ["Go0", "10 ok"] : ["AlwaysFailure", "9 ok, 1 broken"];
    await s.idle();
    await s.field("Node").fill(id);
    const timing = s.page.evaluate(async (wanted) => {
      const summary = () => document.querySelector(".verdicts[data-state=checked] .summary")?.textContent;
      const start = performance.now();
      document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
      while (!summary()?.startsWith(wanted) && performance.now() - start < 60000)
        await new Promise(requestAnimationFrame);
      return performance.now() - start;
    }, verdicts);
    times.push(await timing);
    await s.summary(new RegExp(`^${verdicts}`));
  }
  times.sort((a, b) => a - b);
  console.log(
    `from an edit to its verdicts: ${times[5].toFixed(0)} ms as the median, and ${times.at(-1).toFixed(0)} ms at most`,
  );
} finally {
  await ends[0]();
}
