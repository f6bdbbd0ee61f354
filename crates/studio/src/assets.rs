//! The page, which ships inside the command.

macro_rules! assets {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = assets![
    "index.html",
    "page.css",
    "pictures.css",
    "api.js",
    "dom.js",
    "declarations.js",
    "documents.js",
    "dialogs.js",
    "graph.js",
    "editor.js",
    "timeline.js",
    "problems.js",
    "rules.js",
    "forms.js",
    "verdicts.js",
    "machine.js",
    "tree.js",
    "kripke.js",
    "stepper.js",
    "workbench.js",
    "npcs.js",
    "recording.js",
    "games.js",
    "hunt.js",
    "evolution.js",
    "comparison.js",
    "sidebar.js",
    "welcome.js",
    "main.js",
];

/// The type and the text of the file at this path.
pub(crate) fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let name = if path.is_empty() { "index.html" } else { path };
    let board = ("board.js", foreknow_games::labyrinth::BOARD);
    let &(name, text) = ASSETS.iter().chain([&board]).find(|(known, _)| *known == name)?;
    let kinds = [(".html", "text/html"), (".css", "text/css"), (".js", "text/javascript")];
    kinds.into_iter().find(|(extension, _)| name.ends_with(extension)).map(|(_, media_type)| (media_type, text))
}
