// The texts that are open. Each change is saved at once and can be undone, as can one from another editor. Undo reaches
// only the files of the screen that is shown.
//
// All that speaks to the disk takes its turn, so that no answer arrives out of order.

import { call } from "./api.js";
import { notify, outdateForms } from "./dialogs.js";
import { button } from "./dom.js";

const POLL_MILLISECONDS = 300;
const TYPING_MILLISECONDS = 200;
const MOST_UNDOS = 500;
const NEW_TOML = "format = 1\n";

/** By path: the `text` in the page, the `saved` text and its `version` on disk, and whether it `isTouched` since a save. */
const open = new Map();
const [done, undone, shown] = [[], [], new Set()];
const lastOf = (steps) => steps.findLast((step) => shown.has(step.path));
let [queue, timer, failure] = [Promise.resolve(), null, null];

/** Sends "text" when a text changes, "stored" once that is saved or cannot be, and "status". */
export const events = new EventTarget();
const send = (type, detail) => events.dispatchEvent(new CustomEvent(type, { detail }));
const isDirty = (each) => each.text !== each.saved && each.text !== null;

export const documentOf = (path) => open.get(path);
export const status = () => ({
  isSaved: ![...open.values()].some(isDirty),
  failure,
  canUndo: Boolean(lastOf(done)),
  canRedo: Boolean(lastOf(undone)),
});

function inTurn(work) {
  const result = queue.then(work);
  queue = result.catch(() => {}).then(() => send("status"));
  return result;
}

function put(path, text, { keepsShape = false } = {}) {
  Object.assign(open.get(path), { text, isTouched: true });
  send("text", { path, keepsShape });
  send("status");
}

function record(path, text, { isTyped = false, ...details } = {}) {
  const [last, now, before] = [done.findLast((step) => step.path === path), Date.now(), open.get(path).text];
  if (before === text) return;
  // A file that goes and comes back has changed once.
  if (last?.after === null || (isTyped && last?.isTyped && now - last.at < 1000))
    Object.assign(last, { after: text, at: now });
  else if (before !== null || path.endsWith(".toml"))
    done.push({ path, before: before ?? NEW_TOML, after: text, at: now, isTyped });
  if (done.length > MOST_UNDOS) done.shift();
  undone.splice(0, Infinity, ...undone.filter((step) => step.path !== path));
  put(path, text, details);
}

async function read(paths) {
  const known = Object.fromEntries(paths.map((path) => [path, open.get(path)?.version ?? null]));
  const news = new Map(Object.entries(await call("read", { known })));
  for (const path of paths) {
    const [old, { text = null, version = null, problem } = {}] = [open.get(path), news.get(path)];
    if (!old) open.set(path, { text, saved: text, version, problem });
    // What was typed meanwhile meets the other version when it is saved.
    else if (news.has(path) && !isDirty(old)) {
      Object.assign(old, { saved: text, version, problem });
      record(path, text);
      if (shown.has(path)) outdateForms();
      old.isTouched = false;
      send("stored", { path });
    }
  }
}

/** Says why the file's encoding cannot hold its text, and offers the way out. Each reason is told once. */
function offerUtf8(path, each, reason) {
  if (each.refusal?.reason === reason) return;
  each.refusal?.notice.remove();
  const convert = () =>
    inTurn(async () => {
      await store(path, each, { utf8: true });
      await save();
    });
  const words = `${reason}. Undo the edit, or save the whole file as UTF-8.`;
  each.refusal = { reason, notice: notify(words, { tools: [button("Save as UTF-8", convert)], kind: "broken" }) };
}

async function store(path, each, { utf8 = false } = {}) {
  const { text } = each;
  const reply = await call("save", { path, text, base: each.version, utf8 }).catch((error) => {
    if (error.problems?.[0].code === "cannot-encode") offerUtf8(path, each, error.message);
    throw error;
  });
  const { version, theirs, copy, converted } = reply;
  Object.assign(each, { version, saved: theirs ?? converted ?? text });
  if (converted && each.text === text) put(path, converted);
  if (!copy) return;
  const mine = each.text;
  record(path, theirs);
  const tools = [button("Use mine", () => write(path, mine))];
  const words = `${path} was changed elsewhere while you edited it. You now see that version, and yours is in ${copy}.`;
  notify(words, { tools, kind: "unknown" });
}

/** A file that cannot be saved is tried again at each poll, and does not hold up the others. */
async function save() {
  let problem = null;
  for (const [path, each] of open) {
    const isNews = each.isTouched || isDirty(each);
    const hasFailed = isDirty(each) && (await store(path, each).catch((error) => (problem = error.message)));
    if (hasFailed ? each.isTouched : isNews) send("stored", { path });
    each.isTouched = !hasFailed && isDirty(each);
    if (!hasFailed) {
      each.refusal?.notice.remove();
      each.refusal = null;
    }
  }
  failure = problem;
}

/** Whether the disk holds what the page shows of these files. */
export const areSaved = (paths) => paths.every((path) => !open.has(path) || !isDirty(open.get(path)));

/** The screen has been left. */
export function leave() {
  shown.clear();
  send("status");
}

/** Starts to watch these files, as part of the screen that is shown. */
export function load(paths) {
  paths.forEach((path) => shown.add(path));
  send("status");
  return paths.every((path) => open.has(path)) ? Promise.resolve() : inTurn(() => read(paths));
}

export const flush = () => inTurn(save);

export function write(path, text, details = {}) {
  record(path, text, details);
  clearTimeout(timer);
  timer = setTimeout(() => ((timer = null), flush()), details.isTyped ? TYPING_MILLISECONDS : 0);
}

/** Asks the server for a file's new text, and saves that. `work` gives a reply with a `path` and a `text`. */
export function rewrite(work, details) {
  return inTurn(async () => {
    await save();
    const before = new Map([...open].map(([path, each]) => [path, each.text]));
    const reply = await work();
    if (!open.has(reply.path)) await read([reply.path]);
    else if (open.get(reply.path).text !== before.get(reply.path))
      throw new Error("The text changed meanwhile; try again.");
    record(reply.path, reply.text, details);
    await save();
    return reply;
  });
}

/** Makes `changes` to a file. With a `model`, they are refused if they would break it. */
export async function change(path, changes, { model, ...details } = {}) {
  await load([path]);
  const edit = async () => ({
    path,
    ...(await call("edit", { path, text: open.get(path).text ?? NEW_TOML, changes, model })),
  });
  return rewrite(edit, details);
}

/** Writes a file that is not there yet. */
export async function create(path, text) {
  const there = await call("read", { known: { [path]: null } });
  if (there[path]) throw new Error(there[path].problem ?? `${path} is there already.`);
  await call("save", { path, text, base: null });
  send("stored", { path });
}

function travel(from, to, side) {
  const step = lastOf(from);
  // The studio deletes no file.
  if (!step || step[side] === null) return null;
  from.splice(from.indexOf(step), 1);
  to.push(Object.assign(step, { isTyped: false }));
  put(step.path, step[side]);
  flush();
  return step.path;
}

/** Each gives the path that it changed. */
export const undo = () => travel(done, undone, "before");
export const redo = () => travel(undone, done, "after");

async function poll() {
  const look = async () => {
    if (timer === null) await save();
    if (open.size) await read([...open.keys()]).catch((error) => (failure = error.message));
  };
  await inTurn(look);
  setTimeout(poll, POLL_MILLISECONDS);
}

poll();
addEventListener("beforeunload", (event) => status().isSaved || event.preventDefault());
