// What is shown before a file is chosen, and how new files are made.

import { call } from "./api.js";
import { ask } from "./dialogs.js";
import * as documents from "./documents.js";
import { button, h, note } from "./dom.js";
import { choiceField, textField } from "./forms.js";

/** Each kind's words, its extension and its first text. */
const BLANKS = {
  tree: [
    "A behaviour tree",
    "xml",
    '<root BTCPP_format="4">\n  <BehaviorTree ID="Main">\n    <Fallback>\n      <Idle/>\n    </Fallback>\n  </BehaviorTree>\n</root>\n',
  ],
  machine: ["A state machine", "toml", 'format = 1\ninitial = "Idle"\n\n[states.Idle]\n'],
  kripke: [
    "A list of states (FindMe)",
    "json",
    '{\n  "states": [\n    {"id": 1, "properties": {}}\n  ],\n  "transitions": [\n    {"from": 1, "to": 1, "action": "wait"}\n  ]\n}\n',
  ],
};
const TITLES = {
  machine: "Sentry",
  guard: "Castle guard",
  soldier: "Soldier with goals",
  ocean: "Ocean fish",
  zombies: "Zombies",
  yard: "Your own game",
};

/** `open` is given the path of what was made. */
export function addFile(open) {
  const body = [
    choiceField(
      "Kind",
      Object.entries(BLANKS).map(([kind, [words]]) => [kind, words]),
    ),
    textField("Name", "", undefined, { required: true, placeholder: "guard, or town/guard" }),
  ];
  ask("New file", body, "Create", async ({ Kind, Name }) => {
    const [, extension, text] = BLANKS[Kind];
    const path = Name.endsWith(`.${extension}`) ? Name : `${Name}.${extension}`;
    await documents.create(path, text);
    await open(path);
  });
}

export function welcomeScreen({ files, templates }, open) {
  const card = ({ name, about }) => {
    const title = TITLES[name] ?? name;
    return button(
      [h("strong", title), h("span.note", about)],
      async () => open(await call("template", { name, folder: name })),
      { kind: "card" },
    );
  };
  return h(
    ".welcome",
    h("h2", files.length ? "Choose a file on the left" : "This folder has no NPCs yet"),
    h(
      "p",
      "Draw a state machine or a behaviour tree, say what it must and must not do, and see at once how a rule can be broken.",
    ),
    h("h3", "Start from an example"),
    h(
      ".cards",
      templates.map(card),
      button(
        [h("strong", "An empty file"), h("span.note", "A new tree, machine or list of states")],
        () => addFile(open),
        { kind: "card" },
      ),
    ),
    note(
      "An example is written into a folder of its own. Files that you copy in appear by themselves, and edits are saved as you make them.",
    ),
  );
}
