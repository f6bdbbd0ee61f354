import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { eventually, example, examples, largeTree, studio } from "./studio.js";

const GUARD = examples("guard.xml", "guard.rules.toml");

test("an empty folder offers examples, and a new machine is built from nothing", async (t) => {
  const s = await studio(t);
  await s.says(".welcome h2", /no NPCs yet/);
  await s.page.getByRole("button", { name: "An empty file" }).click();
  await s.fillIn({ Kind: "machine", Name: "town/dog" }, "Create");
  await s.press("Declare");
  await s.fillIn({ Name: "fear", Type: "int", To: "9" }, "Add");
  await s.press("Add a state");
  await s.fillIn({ Name: "fear" }, "Add");
  await s.says("dialog .complaint", /fear/);
  await s.fillIn({ Name: "Bark" }, "Add");
  await s.says(".verdicts", /Bark/);
  await s.idle();
  await s.shape("Idle").dragTo(s.shape("Bark"));
  await s.enter("When", "fear > 3");
  await s.holds(
    "town/dog.toml",
    /\[states.Idle\]\ntransitions = \[\{ to = "Bark", when = "fear > 3" \}\]\n\n\[states.Bark\]\n\n\[facts\]\nfear = \{ min = 0, max = 9 \}/,
  );
  await s.page.locator("#brand").click();
  await s.page.getByRole("button", { name: "Castle guard" }).click();
  await s.summary(/^5 ok/);
});

test("a machine is renamed, nested and cut down in the graph, keeping its comments, and all of it is undone", async (t) => {
  const s = await studio(t, examples("sentry.toml"));
  await s.open("sentry.toml");
  await s.shape("Patrol").click();
  await s.enter("Name", "Walk");
  await s.holds("sentry.toml", example("sentry.toml").replaceAll("Patrol", "Walk"));
  await s.choose("Flee");
  await s.field("Inside").selectOption("Chase");
  await s.holds("sentry.toml", /\[states.Chase.states.Flee\]\nenter = "run_away"/);
  await s.idle();
  await s.shape("Chase").dblclick();
  await s.says(".sheet", /\+ 1 folded/);
  await s.choose("Search");
  await s.press("Delete");
  await eventually(() => assert.doesNotMatch(s.read("sentry.toml"), /Search/));
  assert.match(s.read("sentry.toml"), /# a command for the game/);
  await s.summary(/ok/);
  for (let step = 0; step < 3; step++) await s.page.keyboard.press("Control+z");
  await s.holds("sentry.toml", example("sentry.toml"));
  await s.press("Redo");
  await s.holds("sentry.toml", /states.Walk/);
});

test("a tree's nodes are added, moved, changed and deleted, by mouse and by keyboard alone", async (t) => {
  const s = await studio(t, GUARD);
  const swapped = (old, next) => s.holds("guard.xml", GUARD["guard.xml"].replace(old, next));
  await s.open("guard.xml");
  await s.shape("StandWatch").click();
  await s.press("Add after");
  await s.fillIn({ Node: "Wait", Name: "a <nap>" }, "Add");
  await s.says(".chosen[data-key]", /a <nap>/);
  await s.enter("ticks", "3");
  await swapped("<StandWatch/>\n", '<StandWatch/>\n        <Wait name="a &lt;nap&gt;" ticks="3"/>\n');
  await s.idle();
  await s.shape("a <nap>").dragTo(s.shape("search"));
  await swapped('ticks="30"/>\n', 'ticks="30"/>\n          <Wait name="a &lt;nap&gt;" ticks="3"/>\n');
  await s.idle();
  await s.press("Wrap");
  await s.fillIn({ Node: "ForceSuccess" }, "Add");
  await s.says(".chosen[data-key]", /ForceSuccess/);
  await s.press("Delete");
  await s.holds("guard.xml", GUARD["guard.xml"]);

  await s.idle();
  await s.page.getByRole("application").focus();
  for (const key of ["End", "ArrowUp", "Alt+ArrowDown"]) await s.page.keyboard.press(key);
  await swapped("<WalkToWaypoint/>\n        <StandWatch/>", "<StandWatch/>\n        <WalkToWaypoint/>");
  await s.idle();
  await s.page.keyboard.press("Enter");
  await s.page.keyboard.press("Tab");
  await s.page.keyboard.type("stroll\n");
  await s.holds("guard.xml", /<WalkToWaypoint name="stroll"\/>/);
});

test("a 250-node tree stays legible, and is panned, zoomed, folded and searched", async (t) => {
  const s = await studio(t, largeTree(250), { colorScheme: "dark" });
  await s.open("large.xml");
  await s.idle();
  const box = () => s.shape("Do0").boundingBox();
  const first = await box();
  assert.ok(first.height > 25);
  await s.page.mouse.move(250, 600);
  await s.page.mouse.down();
  await s.page.mouse.move(290, 650);
  await s.page.mouse.up();
  assert.deepEqual(await box(), { ...first, x: first.x + 40, y: first.y + 50 });
  await s.press("Zoom out");
  assert.ok((await box()).height < first.height * 0.85);
  await s.press("Fold branches");
  await eventually(async () => assert.equal(await s.page.locator("[data-key]").count(), 52));
  await s.page.keyboard.press("Tab");
  await s.page.getByLabel("Find a node").pressSequentially("do47");
  await s.says(".chosen[data-key]", /Do47/);
  const { y } = await s.shape("Do47").boundingBox();
  assert.ok(y > 86 && y < 700);
  const paper = () => s.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await paper(), "rgb(17, 22, 31)");
  await s.press("Light");
  assert.equal(await paper(), "rgb(255, 255, 255)");
});

test("a FindMe model is edited in its own layout", async (t) => {
  const s = await studio(t, examples("vault.json"));
  await s.open("vault.json");
  await s.choose("6");
  await s.field("exit").uncheck();
  await s.holds("vault.json", example("vault.json").replace('"exit": true', '"exit": false'));
  await s.summary(/^2 broken/);
  await s.press("Add a state");
  await s.says(".inspector h2", /State 8/);
  await s.field("exit").check();
  await s.choose("1");
  await s.field("Add a way to").selectOption("8");
  await s.summary(/^1 ok, 1 broken/);
  await s.choose("8");
  await s.press("Delete");
  await s.holds("vault.json", example("vault.json").replace('"exit": true', '"exit": false'));
});

test("text keeps its encoding, follows another editor, and a conflict loses neither version", async (t) => {
  const encoded = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
  const text = example("sentry.toml");
  const s = await studio(t, { "sentry.toml": encoded(text) });
  const [area, holds] = [
    s.page.getByLabel("Text of the file"),
    (name, wanted) => eventually(() => assert.deepEqual(fs.readFileSync(`${s.folder}/${name}`), encoded(wanted))),
  ];
  await s.open("sentry.toml");
  await s.tab("Text");
  await area.press("Control+End");
  await s.page.keyboard.type("# é");
  await holds("sentry.toml", `${text}# é`);
  s.write("sentry.toml", encoded(text.replaceAll("Flee", "Bolt")));
  await eventually(async () => assert.match(await area.inputValue(), /states.Bolt/));

  // The other editor saves between this page's last look and its own save.
  const theirs = `${text}# theirs\n`;
  await s.page.route("**/api", (route) => {
    if (route.request().postDataJSON().save && !s.has("sentry.conflict-1.toml"))
      s.write("sentry.toml", encoded(theirs));
    return route.continue();
  });
  await area.fill(`${text}# mine\n`);
  await s.says("#notices", /yours is in sentry.conflict-1.toml/);
  await holds("sentry.conflict-1.toml", `${text}# mine\n`);
  await holds("sentry.toml", theirs);
  assert.equal(await area.inputValue(), theirs);
  await s.press("Use mine");
  await holds("sentry.toml", `${text}# mine\n`);
  await s.press("Undo");
  await holds("sentry.toml", theirs);
});

/** Bytes that are written here as the characters of Latin-1. */
const bytes = (text) => Buffer.from(text, "latin1");
const holdsBytes = (s, name, wanted) =>
  eventually(() => assert.equal(fs.readFileSync(`${s.folder}/${name}`, "latin1"), wanted));
// In CP949, the name 공격 and the sentence 경비병은 적을 보면 끝까지 쫓아간다.
const KOREAN_NAME = "\xb0\xf8\xb0\xdd";
const KOREAN_SENTENCE =
  "\xb0\xe6\xba\xf1\xba\xb4\xc0\xba \xc0\xfb\xc0\xbb \xba\xb8\xb8\xe9 \xb3\xa1\xb1\xee\xc1\xf6 \xc2\xd1\xbe\xc6\xb0\xa3\xb4\xd9";

test("a save in a code page changes only the edited bytes", async (t) => {
  const tree = (more) =>
    `<!-- ${KOREAN_SENTENCE} --><root BTCPP_format="4">\r\n<BehaviorTree ID="M">\n<Act name="${KOREAN_NAME}"/>\r\n</BehaviorTree></root>${more}`;
  const rules = `format = 1\r\n[[rule]]\nname = "${KOREAN_SENTENCE}"\r\nnever = 'ticked("${KOREAN_NAME}")'\r\n`;
  const s = await studio(t, { "t.xml": bytes(tree("")), "t.rules.toml": bytes(rules) });
  const area = s.page.getByLabel("Text of the file");
  await s.open("t.xml");
  await s.summary(/^1 broken/);
  await s.says(".verdicts", /경비병은 적을/);
  await s.tab("Text");
  await eventually(async () => assert.match(await area.inputValue(), /name="공격"/));
  assert.ok(await s.page.getByRole("button", { name: "Undo" }).isDisabled());
  await area.press("Control+End");
  await s.page.keyboard.insertText("<!-- 공격 -->");
  await holdsBytes(s, "t.xml", tree(`<!-- ${KOREAN_NAME} -->`));
  await s.press("Undo");
  await holdsBytes(s, "t.xml", tree(""));
  await holdsBytes(s, "t.rules.toml", rules);
});

test("what a code page lacks is refused with the reason, and can be saved as UTF-8", async (t) => {
  const tree = (label, name) =>
    `<?xml version="1.0" encoding="${label}"?>\r\n<root BTCPP_format="4"><BehaviorTree ID="M"><A name="${name}"/></BehaviorTree></root>\r\n`;
  const saved = tree("windows-1252", "caf\xe9\x92s");
  const s = await studio(t, { "t.xml": bytes(saved) });
  const area = s.page.getByLabel("Text of the file");
  const addKorean = async () => {
    await area.fill((await area.inputValue()).replace("café’s", "café’s 물"));
    await s.says("#notices", /is in windows-1252, which has no `물`/);
    await s.says("#saving", /^Not saved/);
    await holdsBytes(s, "t.xml", saved);
  };
  await s.open("t.xml");
  await s.tab("Text");
  await eventually(async () => assert.match(await area.inputValue(), /café’s/));
  await addKorean();
  await s.press("Undo");
  await s.says("#notices", /^$/);
  await s.says("#saving", /^Saved/);
  await addKorean();
  await s.press("Save as UTF-8");
  await s.holds("t.xml", tree("UTF-8", "café’s 물"));
  await s.says("#saving", /^Saved/);
  assert.match(await area.inputValue(), /encoding="UTF-8"/);
});

test("a bare tree gets its first rule, and a node is moved through a list, by keyboard", async (t) => {
  const s = await studio(t, examples("guard.xml"));
  await s.open("guard.xml");
  await s.idle();
  await s.press("Add a rule");
  await s.fillIn({ Never: "running(Flee)" }, "Add");
  await s.summary(/^1 broken/);
  await s.choose("Flee");
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await s.field("Under").press(key);
  await s.holds("guard.xml", /<\/WhileDoElse>\n {8}<Flee\/>/);
  await s.idle();
  await s.press("Undo");
  await s.holds("guard.xml", GUARD["guard.xml"]);
  await s.press("Undo");
  await s.holds("guard.rules.toml", "format = 1\n");
});

test("an edit never lands on what has since taken its target's place", async (t) => {
  const s = await studio(t, { ...GUARD, ...examples("sentry.toml") });
  await s.open("guard.xml");
  await s.choose("Flee");
  await s.field("Name").fill("bolt");
  s.write("guard.xml", GUARD["guard.xml"].replace("<LowHealth/>", "<LowHealth/><Shout/>"));
  await s.shape("Shout").waitFor();
  await s.page.keyboard.press("Enter");
  await s.holds("guard.xml", /<Flee name="bolt"\/>/);

  await s.open("sentry.toml");
  await s.choose("Flee");
  await s.field("Name").fill("Bolt");
  await s.field("Final").hover();
  await s.page.mouse.down();
  await s.shape("Bolt").waitFor();
  await s.page.mouse.up();
  await s.summary(/^2 ok/);
  assert.doesNotMatch(s.read("sentry.toml"), /Flee/);
  await s.press("Change the rule never chases when badly hurt");
  const theirs = s.read("sentry.toml").replace("[[rule]]", '[[rule]]\npossible = "Bolt"\n\n[[rule]]');
  s.write("sentry.toml", theirs);
  await s.summary(/^3 ok/);
  await s.fillIn({ Never: "Chase" }, "Change");
  await s.says("dialog .complaint", /changed elsewhere/);
  assert.equal(s.read("sentry.toml"), theirs);
});

test("undo keeps to the files in view, and can always be redone", async (t) => {
  const text = example("sentry.toml");
  const s = await studio(t, { "a.toml": text, "b.toml": text });
  await s.open("b.toml");
  await s.summary(/^2 ok/);
  await s.open("a.toml");
  await s.summary(/^2 ok/);
  s.write("b.toml", `${text}# b`);
  fs.rmSync(`${s.folder}/a.toml`);
  await s.says(".entry.error", /cannot read/);
  s.write("a.toml", `${text}# a`);
  await s.summary(/^2 ok/);
  await s.press("Undo");
  await s.holds("a.toml", text);
  assert.ok(await s.page.locator("#undo").isDisabled());
  await s.press("Redo");
  await s.holds("a.toml", `${text}# a`);
  assert.equal(s.read("b.toml"), `${text}# b`);
});

test("a rename leaves a command of the same name, and nesting leaves the start where it was", async (t) => {
  const s = await studio(t, {
    "m.toml": 'format = 1\n[states.bark]\nenter = "bark"\n[states.P.states.Q]\n[rule]\nalways = "bark | did(bark)"\n',
  });
  await s.open("m.toml");
  await s.choose("bark");
  await s.enter("Name", "Loud");
  await s.holds("m.toml", /enter = "bark"[^]*always = "Loud \| did\(bark\)"/);
  await s.idle();
  await s.field("Inside").selectOption("P");
  await s.holds("m.toml", /states.P.states.Loud/);
  await s.summary(/^1 ok/);
});

test("text that cannot be saved gets no verdict, and one that is typed and taken back gets its own again", async (t) => {
  const s = await studio(t, examples("sentry.toml"));
  await s.open("sentry.toml");
  await s.tab("Text");
  await s.summary(/^2 ok/);
  await s.page.getByLabel("Text of the file").press("#");
  await s.page.keyboard.press("Backspace");
  await s.summary(/^2 ok/);
  await s.says("#saving", /^Saved$/);
  fs.chmodSync(`${s.folder}/sentry.toml`, 0o444);
  await s.page.keyboard.press("#");
  await s.says("#saving", /^Not saved. cannot write `sentry.toml`/);
  await s.says(".summary", /once it is saved/);
  fs.chmodSync(`${s.folder}/sentry.toml`, 0o644);
  await s.holds("sentry.toml", /^##|#$/);
  await s.summary(/^2 ok/);
});
