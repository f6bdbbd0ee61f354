import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { eventually, example, examples, studio } from "./studio.js";

const SENTRY = examples("sentry.toml");

/** A call as the page makes it. */
const call = (s, body) =>
  s.page.evaluate(
    async (text) => {
      const response = await fetch("api", { method: "POST", body: text });
      return `${response.status} ${await response.text()}`;
    },
    typeof body === "string" ? body : JSON.stringify(body),
  );

/** The status of a request with headers that no page could set. */
async function status(address, options, body) {
  const [response] = await once(http.request(address, { agent: false, ...options }).end(body), "response");
  return response.resume().statusCode;
}

test("it listens on loopback and nowhere else", async (t) => {
  const s = await studio(t);
  const port = Number(new URL(s.address).port).toString(16).toUpperCase().padStart(4, "0");
  const sockets = ["tcp", "tcp6"]
    .filter((table) => fs.existsSync(`/proc/net/${table}`))
    .flatMap((table) => fs.readFileSync(`/proc/net/${table}`, "utf8").split("\n"));
  const listening = sockets
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === "0A" && fields[1].endsWith(`:${port}`));
  assert.deepEqual(
    listening.map((fields) => fields[1]),
    [`0100007F:${port}`],
  );
});

test("nothing is served without the token, which is new each time", async (t) => {
  const [s, other] = [await studio(t, SENTRY), await studio(t)];
  const { origin, pathname } = new URL(s.address);
  for (const path of ["/", "/main.js", `${pathname.slice(0, -2)}/`, new URL(other.address).pathname]) {
    assert.equal((await s.page.goto(origin + path)).status(), 403, path);
    assert.match(await call(s, { files: {} }), /^403 Open the whole address/);
  }
  await s.page.goto(s.address);
  assert.match(await call(s, { files: {} }), /^200 .*sentry.toml/);
});

test("another Host is refused", async (t) => {
  const s = await studio(t);
  const { port } = new URL(s.address);
  for (const [host, wanted] of [
    [`localhost:${port}`, 200],
    [`other.test:${port}`, 403],
    [`127.0.0.1.other.test:${port}`, 403],
    ["127.0.0.1", 403],
  ]) {
    assert.equal(await status(s.address, { headers: { host } }), wanted, host);
  }
  assert.equal((await s.page.goto(s.address.replace("127.0.0.1", "localhost"))).status(), 200);
});

test("a page of another origin is refused, though it has the token", async (t) => {
  const s = await studio(t);
  const other = http.createServer((_, response) => response.end("another site")).listen(0, "127.0.0.1");
  t.after(() => other.close());
  await once(other, "listening");
  const body = JSON.stringify({ save: { path: "new.toml", text: "", base: null } });
  await s.page.goto(`http://127.0.0.1:${other.address().port}/`);
  await s.page.evaluate(
    (details) => fetch(details.address, { method: "POST", mode: "no-cors", body: details.body }).then(() => {}),
    { address: `${s.address}api`, body },
  );
  for (const headers of [{}, { origin: "null" }])
    assert.equal(await status(`${s.address}api`, { method: "POST", headers }, body), 403);
  assert.ok(!s.has("new.toml"));
  assert.equal(
    await status(`${s.address}api`, { method: "POST", headers: { origin: new URL(s.address).origin } }, body),
    200,
  );
  assert.ok(s.has("new.toml"));
});

test("nothing outside the folder is read or written, by a path, a link or a name in a file", async (t) => {
  const s = await studio(
    t,
    {
      "roster.toml": 'format = 1\nroster = "../secret.csv"\n[states.A]\n',
      "include.xml":
        '<root BTCPP_format="4"><include path="out/secret.xml"/><BehaviorTree ID="A"><SubTree ID="B"/></BehaviorTree></root>',
      "extends.toml": 'format = 1\nextends = "../secret.toml"\n',
    },
    { template: "zombies" },
  );
  const secrets = {
    "secret.toml": "hush",
    "secret.csv": "name\nhush\n",
    "secret.xml": '<root><BehaviorTree ID="B"><hush/></BehaviorTree></root>',
  };
  Object.entries(secrets).forEach(([name, text]) => fs.writeFileSync(`${s.outer}/${name}`, text));
  for (const [target, name] of [
    ["..", "out"],
    ["..", "runs"],
    ["..", "guard"],
    ["../secret.toml", "link.toml"],
    ["../new.toml", "dangling.toml"],
  ]) {
    fs.symlinkSync(target, `${s.folder}/${name}`);
  }
  const calls = [
    ...[
      "../secret.toml",
      `${s.outer}/secret.toml`,
      "out/secret.toml",
      "out/new/new.toml",
      "link.toml",
      "dangling.toml",
      ".git/new.toml",
    ].flatMap((path) => [
      { read: { known: { [path]: null } } },
      { save: { path, text: "changed", base: null } },
      { view: { path, folded: [] } },
      { recording: { path, folded: [] } },
    ]),
    ...["roster.toml", "include.xml"].map((path) => ({ view: { path, folded: [] } })),
    { evolution: { path: "extends.toml", action: "look" } },
    { evolution: { path: "small-3.toml", action: { start: { resume: false } } } },
    { template: { name: "guard", folder: "guard" } },
  ];
  for (const each of calls) {
    const reply = await call(s, each);
    assert.match(reply, /outside the studio's folder/, JSON.stringify(each));
    assert.doesNotMatch(reply, /hush/);
  }
  assert.doesNotMatch(await call(s, { files: {} }), /secret|link/);
  assert.match(await call(s, { save: { path: "game.py", text: "", base: null } }), /edits only files that end in/);
  assert.deepEqual(fs.readdirSync(s.outer).sort(), ["my npcs", ...Object.keys(secrets).sort()]);
  assert.equal(fs.readFileSync(`${s.outer}/secret.toml`, "utf8"), "hush");
});

test("a request that is too large or malformed is refused, and the server goes on", async (t) => {
  const s = await studio(t);
  const oversized = () =>
    fetch("api", { method: "POST", body: " ".repeat((16 << 20) + 1) }).then((response) => response.status);
  assert.equal(await s.page.evaluate(oversized), 413);
  assert.match(await call(s, { save: { path: "big.toml", text: "#".repeat(5 << 20), base: null } }), /up to 4 MiB/);
  for (const body of ["", "[".repeat(100000), '{"step": 1}']) assert.match(await call(s, body), /^200 {"errors"/);
  assert.match(await call(s, { files: {} }), /"files":\[\]/);
});

test("an outside command is shown, and started only once it is approved as it stands", async (t) => {
  const experiment = (mark) =>
    `format = 1\nlibrary.tasks = ["Dig"]\nfitness.weights.Gold = 1\n[game]\ncommand = ["touch", "${mark}"]\nretries = 0\n`;
  const s = await studio(t, { "own.toml": experiment("first") });
  await s.open("own.toml");
  await s.tab("Replay", s.page.getByRole("region", { name: "Left tree" }));
  await s.says(".compared-tree", /makes no replays/);
  await s.press("Start");
  await s.says("dialog pre", /^"touch" "first"$/);
  await s.page.keyboard.press("Enter");
  await s.press("Start");
  await s.says("dialog pre", /first/);
  s.write("own.toml", experiment("second"));
  await s.press("Start it");
  await s.says("dialog pre", /^"touch" "second"$/);
  assert.ok(!s.has("first") && !s.has("second"));
  await s.press("Start it");
  await eventually(() => assert.ok(s.has("second")));
  await s.says(".entry.error", /game/);
  assert.ok(!s.has("first"));
});

test("names from files stay text", async (t) => {
  const markup = "<img src=x id=made>";
  const quoted = markup.replace("<", "&lt;");
  const s = await studio(t, {
    [`${markup}.xml`]: `<root BTCPP_format="4"><BehaviorTree ID="${quoted}"><Act name="${quoted}" port="${quoted}"/></BehaviorTree></root>`,
    [`${markup}.rules.toml`]: `format = 1\n[[rule]]\nname = "${markup}"\nnever = "ticked(Act)"\n`,
    "fish.toml": example("ocean/fish.toml"),
    "seven-fish.csv": example("ocean/seven-fish.csv").replace("object1", markup),
  });
  const isPlain = async (...selectors) => {
    for (const selector of selectors) await s.says(selector, new RegExp(markup));
    assert.equal(await s.page.locator("#made").count(), 0);
  };
  await s.open(`${markup}.xml`);
  await s.page.locator(".entry.broken").click();
  await isPlain("#sidebar", "#title", ".sheet", ".verdicts", ".timeline h2", ".tick-events");
  await s.tab("Text");
  await isPlain("select[name=File]");
  await s.open("fish.toml");
  await s.tab("NPCs");
  await isPlain(".list", ".matrix");
});

test("a broken file shows its errors in place, and leaves the page working", async (t) => {
  const s = await studio(t, {
    "sentry.toml": SENTRY["sentry.toml"].replace('to = "Flee"', 'to = "Flea"'),
    "junk.smv": Buffer.from([0, 0, 1, 255]),
    "cut.xml": "<root><BehaviorTree",
  });
  await s.open("junk.smv");
  await s.says(".entry.error", /not a text file/);
  await s.open("cut.xml");
  await s.says(".line.error", /^1<root>/);
  await s.open("sentry.toml");
  await s.says(".line.error", /^28.*Flea.*did you mean `Flee`/);
  await s.page.locator(".entry.error").click();
  for (let step = 0; step < 4; step++) await s.page.keyboard.press("ArrowRight");
  await s.page.keyboard.press("Delete");
  await s.page.keyboard.type("e");
  await s.summary(/^2 ok/);
  await s.tab("Graph");
  s.write("sentry.toml", "[states");
  await s.says(".bar", /last good picture/);
  await s.shape("Patrol").click();
  await s.press("Undo");
  await s.summary(/^2 ok/);
});
