// A studio over a new folder, and a Chromium page on it. FOREKNOW names the command, CHROMIUM the browser, and
// TIMEOUT the milliseconds to wait for anything.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const COMMAND =
  process.env.FOREKNOW ?? path.join(process.env.CARGO_TARGET_DIR ?? path.join(ROOT, "target"), "debug/foreknow");
const TIMEOUT = Number(process.env.TIMEOUT ?? 60000);
const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

export const example = (name) => fs.readFileSync(path.join(ROOT, "examples", name), "utf8");
export const examples = (...names) => Object.fromEntries(names.map((name) => [path.basename(name), example(name)]));

/** Waits until `check` no longer throws. */
export async function eventually(check) {
  for (let tries = 0; ; tries++) {
    try {
      return await check();
    } catch (error) {
      if (tries > TIMEOUT / 50) throw error;
      await sleep(50);
    }
  }
}

/** `test.after` is given what must be cleared away. The folder lies in `outer`, which the studio must not touch. */
export async function studio(test, files = {}, { colorScheme = "light", template = null } = {}) {
  const outer = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "studio-")));
  const folder = path.join(outer, "my npcs");
  const write = (name, text) => fs.writeFileSync(path.join(folder, name), text);
  const run = (...words) => execFileSync(COMMAND, words, { cwd: folder, encoding: "utf8" });
  fs.mkdirSync(folder);
  if (template) run("new", template);
  Object.entries(files).forEach(([name, text]) => write(name, text));
  const server = spawn(COMMAND, ["studio", folder], { stdio: ["ignore", "pipe", "inherit"] });
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const [[address], browser] = await Promise.all([
    once(createInterface(server.stdout), "line"),
    chromium.launch({ executablePath, args: FLAGS }),
  ]);
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, colorScheme });
  page.setDefaultTimeout(TIMEOUT);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "request",
    (request) =>
      /^(data:|http:\/\/(127\.0\.0\.1|localhost):)/.test(request.url()) ||
      faults.push(`a request for ${request.url()}`),
  );
  test.after(async () => {
    await browser.close();
    if (server.kill()) await once(server, "exit");
    fs.rmSync(outer, { recursive: true });
    assert.deepEqual(faults, []);
  });
  await page.goto(address);

  const idle = () => page.locator(".workbench:not([aria-busy=true])").waitFor();
  const tools = {
    page,
    address,
    folder,
    outer,
    server,
    write,
    run,
    idle,
    read: (name) => fs.readFileSync(path.join(folder, name), "utf8"),
    /** The state of each of the server's threads, as Linux gives it. */
    threads: () =>
      execFileSync("ps", ["-L", "-o", "state=", "-p", String(server.pid)], { encoding: "utf8" }).split("\n"),
    has: (name) => fs.existsSync(path.join(folder, name)),
    open: (name) =>
      page
        .locator(`#sidebar a[title=${JSON.stringify(name)}]`)
        .click()
        .then(() => page.locator("#title").getByText(name).waitFor()),
    press: (name, within = page) => within.getByRole("button", { name, exact: true }).click(),
    tab: (name, within = page) => within.getByRole("tab", { name }).click(),
    shape: (title, within = page) =>
      within.locator("[data-key]", { has: page.locator("text").first().getByText(title, { exact: true }) }),
    field: (label) => page.locator("dialog, .inspector").getByLabel(label, { exact: true }).last(),
    /** Chooses a node by finding it, so that it need not be in sight. */
    async choose(title) {
      await idle();
      await page.getByLabel("Find a node").fill(title);
      const chosen = () => page.locator(".chosen[data-key] text").first().textContent();
      for (let tries = 0; tries < 20 && (await chosen()) !== title; tries++) await page.keyboard.press("Enter");
      await page.getByLabel("Find a node").fill("");
    },
    async enter(label, text) {
      await idle();
      await tools.field(label).fill(text);
      await page.keyboard.press("Enter");
    },
    async fillIn(values, verb) {
      for (const [label, value] of Object.entries(values)) {
        const field = page.getByRole("dialog").getByLabel(label, { exact: true });
        await ((await field.evaluate((each) => each.tagName)) === "SELECT"
          ? field.selectOption(value)
          : field.fill(value));
      }
      await tools.press(verb, page.getByRole("dialog"));
    },
    says: (selector, wanted) =>
      eventually(async () => assert.match((await page.locator(selector).allTextContents()).join("\n"), wanted)),
    summary: (wanted) => tools.says(".verdicts[data-state=checked] .summary", wanted),
    holds: (name, wanted) =>
      eventually(() => (typeof wanted === "string" ? assert.equal : assert.match)(tools.read(name), wanted)),
  };
  return tools;
}

/** A reactive tree of about this many nodes, and its rules. */
export function largeTree(nodes) {
  const branch = (at) =>
    `<ReactiveSequence name="task${at}"><Wants${at % 8}/><Sequence><Go${at}/><Do${at}/></Sequence></ReactiveSequence>`;
  const branches = Array.from({ length: nodes / 5 }, (_, at) => `      ${branch(at)}\n`).join("");
  const conditions = Array.from({ length: 8 }, (_, at) => `<Condition ID="Wants${at}"/>`).join("");
  const rules = Array.from(
    { length: 10 },
    (_, at) =>
      `[[rule]]\nname = "task ${at} can be done"\n${at % 2 ? "always_possible" : "possible"} = "running(Do${at})"\n`,
  );
  return {
    "large.xml": `<root BTCPP_format="4">\n  <BehaviorTree ID="Large">\n    <ReactiveFallback>\n${branches}    </ReactiveFallback>\n  </BehaviorTree>\n  <TreeNodesModel>${conditions}</TreeNodesModel>\n</root>\n`,
    "large.rules.toml": `format = 1\n${rules.join("")}`,
  };
}
