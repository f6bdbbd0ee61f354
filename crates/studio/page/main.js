// The frame around the screens: which one is open, undo, the theme and the keys.

import { Latest, call } from "./api.js";
import { ask, complain, notify } from "./dialogs.js";
import * as documents from "./documents.js";
import { h } from "./dom.js";
import { Editor } from "./editor.js";
import { Evolution } from "./evolution.js";
import { gameScreen } from "./games.js";
import { huntScreen } from "./hunt.js";
import { recordingScreen } from "./recording.js";
import { GAMES, drawSidebar } from "./sidebar.js";
import { addFile, welcomeScreen } from "./welcome.js";
import { Workbench } from "./workbench.js";

const LIST_MILLISECONDS = 1000;
const KEYS = [
  ["Ctrl+Z, Ctrl+Shift+Z", "Undo and redo"],
  ["↑ ↓ ← →", "Choose a node in a graph; with Shift, pan"],
  ["Enter, Delete", "Edit or delete what is chosen"],
  ["Alt+↑, Alt+↓", "Move a tree's node"],
  ["Space", "Fold or unfold"],
  ["/", "Find a node; Enter goes to the next"],
  ["+ − 0", "Zoom in, zoom out, fit; or Ctrl and the wheel"],
];

const byId = (id) => document.getElementById(id);
const place = () => new URLSearchParams(location.hash.slice(1));
let [listing, screen, picked] = [null, new AbortController(), null];

/** A file of rules or settings, which means nothing by itself. Only its syntax can be judged. */
function textScreen(path, life) {
  const [editor, calls] = [new Editor(path, life), new Latest(life)];
  const refresh = async () => {
    await documents.load([path]);
    const { problems = [] } = path.endsWith(".toml") ? await calls.call("view", { path, folded: [] }) : {};
    editor.show(
      [path],
      problems.filter(({ code }) => code === "syntax" || code === "format"),
    );
  };
  documents.events.addEventListener("stored", refresh, { signal: life });
  refresh();
  return h(".stage", h(".pane", editor.element));
}

function fileScreen(path, life) {
  const kindOf = (wanted) => listing.files.find((file) => file.path === wanted)?.kind;
  const kind = kindOf(path) ?? "text";
  const hasTheseRules = (file) => file.kind === "tree" && file.path.replace(/\.[^./]*$/, ".rules.toml") === path;
  const tree = listing.files.find(hasTheseRules)?.path;
  if (kind === "text" && tree) return new Workbench(tree, "tree", life, { text: path }).element;
  if (kind === "text") return textScreen(path, life);
  if (kind === "recording") return recordingScreen(path, life);
  return (kind === "experiment" ? new Evolution(path, life) : new Workbench(path, kind, life)).element;
}

function route() {
  screen.abort();
  documents.leave();
  screen = new AbortController();
  const [file, game, life] = [place().get("file"), place().get("game"), screen.signal];
  const [title, made] = (file && [file, () => fileScreen(file, life)]) ||
    (GAMES.has(game) && [
      GAMES.get(game),
      () => (game === "hunt" ? huntScreen(life) : gameScreen(game, listing.files, life)),
    ]) ||
    (place().has("picked") && picked && [picked.name, () => recordingScreen("recording", life, picked.bytes)]) || [
      "",
      () => welcomeScreen(listing, open),
    ];
  byId("title").textContent = title;
  document.title = `${title || listing.folder} · Foreknow studio`;
  byId("screen").replaceChildren(made());
  drawSidebar(listing, place(), actions);
}

async function list() {
  const [old, next] = [listing, await call("files")];
  if (JSON.stringify(old) === JSON.stringify(next)) return;
  listing = next;
  const stamp = (all) => all.files.find((file) => file.path === place().get("file"))?.stamp;
  if (!old || !location.hash.slice(1) || (stamp(old) !== stamp(next) && (stamp(old) || stamp(next)))) route();
  else drawSidebar(listing, place(), actions);
}

async function open(file) {
  await list();
  location.hash = new URLSearchParams({ file });
}

function pickRecording() {
  const onchange = ({
    target: {
      files: [file],
    },
  }) => {
    if (file.size > 11 << 20)
      return notify("That is over 11 MiB. Copy it into the folder, and it opens from there.", { kind: "broken" });
    const onload = ({ target }) => {
      picked = { name: file.name, bytes: target.result.split(",")[1] ?? "" };
      location.hash = `picked=${Date.now()}`;
    };
    Object.assign(new FileReader(), { onload }).readAsDataURL(file);
  };
  h("input", { type: "file", onchange }).click();
}

const actions = { addFile: () => addFile(open), pickRecording };

function travel(way) {
  const path = documents[way]();
  if (path && path !== place().get("file")) notify(`${way === "undo" ? "Undid" : "Redid"} a change to ${path}.`);
}

function setTheme(theme) {
  const isDark = (theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")) === "dark";
  document.documentElement.style.colorScheme = theme ?? "";
  document
    .querySelectorAll("iframe")
    .forEach((frame) => frame.contentWindow.location.replace(frame.src.replace(/theme=.*/, `theme=${theme}`)));
  byId("theme").textContent = isDark ? "Light" : "Dark";
  byId("theme").onclick = () => setTheme((localStorage.theme = isDark ? "light" : "dark"));
}

byId("undo").onclick = () => travel("undo");
byId("redo").onclick = () => travel("redo");
byId("keys").onclick = () =>
  ask(
    "Keys",
    h(
      "table.keys",
      KEYS.map(([keys, words]) => h("tr", h("th", keys), h("td", words))),
    ),
    "Done",
  );
documents.events.addEventListener("status", () => {
  const { isSaved, failure, canUndo, canRedo } = documents.status();
  const words = failure
    ? `${isSaved ? "" : "Not saved. "}${failure}`
    : !isSaved
      ? "Saving…"
      : canUndo || canRedo
        ? "Saved"
        : "";
  if (byId("saving").textContent !== words)
    Object.assign(byId("saving"), { textContent: words, title: words, className: failure ? "complaint" : "note" });
  [byId("undo").disabled, byId("redo").disabled] = [!canUndo, !canRedo];
});
addEventListener("keydown", (event) => {
  const [key, isInField] = [
    event.key.toLowerCase(),
    event.target.matches("dialog *, input:is([type=text], [type=search], [type=number])"),
  ];
  if (key === "?" && !isInField && !event.target.matches("textarea")) byId("keys").click();
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  if (key === "s") documents.flush();
  else if ((key === "z" || key === "y") && !isInField) travel(key === "y" || event.shiftKey ? "redo" : "undo");
  else return;
  event.preventDefault();
});
addEventListener("hashchange", () => listing && route());
addEventListener("unhandledrejection", (event) => {
  complain(event.reason);
  if (!(event.reason instanceof TypeError)) event.preventDefault();
});

setTheme(localStorage.theme);
for (;;) {
  await list().catch((error) => listing || complain(error));
  await new Promise((resolve) => setTimeout(resolve, LIST_MILLISECONDS));
}
