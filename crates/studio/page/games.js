// Watching the three games.

import { Latest, isAbort } from "./api.js";
import * as documents from "./documents.js";
import { h, note, render } from "./dom.js";
import { choiceField, seedField } from "./forms.js";
import { quoted } from "./problems.js";

export const RUNNERS = ["foreknow", "scripted", "shortest-path", "random"];

/** A replay runs apart from the page, and can reach nothing. */
export function replayFrame(title, address, options = "play") {
  return h("iframe", {
    title,
    sandbox: "allow-scripts",
    src: `${address}#${options}&theme=${document.documentElement.style.colorScheme}`,
  });
}

export function gameScreen(game, files, life) {
  const own = (kind, usual) => [[null, usual], ...files.filter((file) => file.kind === kind).map((file) => file.path)];
  const settings = {
    labyrinth: [
      ["Runners", "runners", RUNNERS],
      ["Hunter", "hunter", ["warden", "stalker", "chaser"]],
    ],
    ocean: [
      ["Machine", "machine", own("machine", "the usual fish")],
      ["Fish", "fish", [120, 30, 60]],
    ],
    zombies: [
      ["Tree", "tree", own("tree", "the usual zombie")],
      ["Map", "map", ["medium", "small", "large"]],
    ],
  }[game];
  const wanted = {
    game,
    seed: 0,
    ...Object.fromEntries(settings.map(([, key, options]) => [key, [options[0]].flat()[0]])),
  };
  const [calls, pane] = [new Latest(life), h(".pane")];

  async function watch(details = {}) {
    Object.assign(wanted, details);
    try {
      await documents.load([wanted.machine, wanted.tree].filter(Boolean));
      render(pane, replayFrame(`The ${game}`, await calls.call("watch", wanted)));
    } catch (error) {
      if (!isAbort(error)) render(pane, h(".empty", note(quoted(error.message))));
    }
  }

  documents.events.addEventListener(
    "stored",
    ({ detail }) => [wanted.machine, wanted.tree].includes(detail.path) && watch(),
    { signal: life },
  );
  watch();
  const fields = settings.map(([label, key, options]) =>
    choiceField(label, options, wanted[key], (value) => watch({ [key]: value })),
  );
  return h(
    ".stage",
    h(
      ".bar.row.settings",
      fields,
      seedField(0, (seed) => watch({ seed })),
    ),
    pane,
  );
}
