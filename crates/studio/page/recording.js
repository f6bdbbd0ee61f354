// A recording from a game: its tree, and a slider over one agent's ticks.

import { Latest, isAbort, problemsOf } from "./api.js";
import { button, h, heading, note, render } from "./dom.js";
import { choiceField } from "./forms.js";
import { Graph } from "./graph.js";
import { problemList } from "./problems.js";
import { Timeline } from "./timeline.js";

/** A file that is not in the folder is given by its `bytes`, in base 64. */
export function recordingScreen(path, life, bytes = undefined) {
  const [calls, folded, panel] = [new Latest(life), new Set(), h("section.inspector")];
  const wanted = { path, bytes };
  const graph = new Graph(`Tree of ${path}`, {
    fold(keys, isFolded) {
      keys.forEach((key) => folded[(isFolded ?? !folded.has(key)) ? "add" : "delete"](key));
      return load({}, timeline.at);
    },
  });
  const timeline = new Timeline(graph, life);

  async function load(details, at = 0) {
    try {
      const { picture, agents, agent, pages, page, frames } = await calls.call("recording", {
        ...Object.assign(wanted, details),
        folded: [...folded],
      });
      graph.show(picture);
      timeline.show(`Agent ${agent ?? "none"}`, frames, { at });
      const cuts = [...frames.entries()].filter(([, frame]) => frame.interruption);
      const cut = ([tick, frame]) =>
        h(
          "li",
          button([h("span.mark", frame.title), h("span.words", frame.interruption)], () => timeline.seek(tick), {
            kind: "entry",
          }),
        );
      render(
        panel,
        heading("Recording"),
        choiceField("Agent", agents, agent, (next) => load({ agent: next, page: undefined })),
        pages.length > 1 && choiceField("Part", [...pages.entries()], page, (next) => load({ page: next })),
        heading("Interruptions"),
        cuts.length ? h("ul.entries", cuts.map(cut)) : note("Nothing was interrupted in these ticks."),
      );
    } catch (error) {
      if (!isAbort(error))
        render(
          panel,
          heading("Recording"),
          problemList(problemsOf(error), () => {}),
        );
    }
  }

  load({});
  return h(".workbench", h(".stage", h(".pane", graph.element), timeline.element), h("aside.panel", panel));
}
