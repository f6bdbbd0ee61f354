// The folder's files by kind, and the games.

import { button, h, render, sign } from "./dom.js";

const GROUPS = [
  ["Behaviour trees", "tree"],
  ["State machines", "machine"],
  ["Models", "kripke", "smv"],
  ["Experiments", "experiment"],
  ["Recordings", "recording"],
  ["Other files", "text"],
];
export const GAMES = new Map([
  ["hunt", "Be the hunter"],
  ["labyrinth", "Labyrinth"],
  ["ocean", "Ocean"],
  ["zombies", "Zombies"],
]);

export function drawSidebar({ folder, files }, place, { addFile, pickRecording }) {
  const link = (key, value, ...words) =>
    h(
      "a",
      {
        href: `#${new URLSearchParams({ [key]: value })}`,
        title: value,
        "aria-current": place.get(key) === value ? "page" : undefined,
      },
      words,
    );
  const file = ({ path }) => {
    const at = path.lastIndexOf("/");
    return link("file", path, path.slice(at + 1), at > 0 && h("span.note", ` ${path.slice(0, at)}`));
  };
  const group = ([title, ...kinds]) => {
    const own = files.filter(({ kind }) => kinds.includes(kind));
    return own.length > 0 && [h("h3", title), own.map(file)];
  };
  const [list, games] = document.getElementById("sidebar").children;
  render(
    list,
    h(".heading", h("h2.clipped", { title: folder }, folder), sign("+", "New file", addFile)),
    GROUPS.map(group),
  );
  render(
    games,
    h("h3", "Play"),
    [...GAMES].map(([game, title]) => link("game", game, title)),
    button("Open a recording…", pickRecording, { kind: "link" }),
  );
}
