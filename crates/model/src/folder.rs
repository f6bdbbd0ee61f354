//! Finds the models in a folder, and tells them from the rosters, rules and other files that lie beside them.

use std::path::{Path, PathBuf};

use crate::Diagnostic;
use crate::source::Source;

/// What a file is, at a glance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "hidden, and plain")]
pub enum Genre {
    Tree,
    Machine,
    FindMe,
    Smv,
    Experiment,
    /// Rules, a roster or settings.
    Companion,
}

/// The files in `folder` and below it, sorted. What is hidden, links to folders, and build output are passed over.
/// `unreadable` is told of each folder that cannot be listed.
pub fn files_in(folder: &Path, mut unreadable: impl FnMut(Diagnostic)) -> Vec<PathBuf> {
    let (mut pending, mut files) = (vec![folder.to_owned()], Vec::new());
    while let Some(folder) = pending.pop() {
        let entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>).map_err(|error| {
            let name = folder.to_string_lossy();
            unreadable(Diagnostic::error("unreadable-file", format!("cannot read `{name}`: {error}")).in_file(&name));
        });
        for entry in entries.unwrap_or_default() {
            let (name, path) = (entry.file_name().to_string_lossy().to_lowercase(), entry.path());
            if name.starts_with('.') {
                continue;
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.extend((name != "node_modules" && !path.join("CACHEDIR.TAG").exists()).then_some(path));
            } else if path.is_file() {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}

/// The models among [`files_in`] a folder.
pub fn models_in(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut failure = None;
    let mut files = files_in(folder, |error| _ = failure.get_or_insert(error));
    files.retain(|path| matches!(genre(path), Some(Genre::Tree | Genre::Machine | Genre::FindMe | Genre::Smv)));
    failure.map_or(Ok(files), Err)
}

/// `None` for a file that is none of ours. One that cannot be read counts as a model, so that its error is told.
pub fn genre(path: &Path) -> Option<Genre> {
    let has = |test: &dyn Fn(&str) -> bool| Source::read(path).map_or(true, |source| test(&source.text));
    let starts_a_line = |text: &str, words: &[&str]| {
        text.lines().any(|line| words.iter().any(|word| line.trim_start_matches(['[', ' ', '\t']).starts_with(word)))
    };
    let is_findme = |text: &str| {
        let text = text.to_ascii_lowercase();
        let has_list =
            |key| text.split(key).skip(1).any(|rest| rest.trim_start_matches([':', ' ', '\t', '\n']).starts_with('['));
        has_list("\"states\"") && has_list("\"transitions\"")
    };
    match &*path.extension()?.to_string_lossy().to_lowercase() {
        "smv" => Some(Genre::Smv),
        "json" => has(&is_findme).then_some(Genre::FindMe),
        "xml" => has(&|text| text.contains("<BehaviorTree")).then_some(Genre::Tree),
        "toml" if has(&is_machine) => Some(Genre::Machine),
        "toml" if !has(&|text| starts_a_line(text, &["format"])) => None,
        "toml" if has(&|text| starts_a_line(text, &["extends", "library", "fitness", "game]"])) => {
            Some(Genre::Experiment)
        }
        "toml" | "csv" => Some(Genre::Companion),
        _ => None,
    }
}

/// Whether some line starts as only those of a machine file do.
pub(crate) fn is_machine(text: &str) -> bool {
    text.lines().map(str::trim_start).any(|line| {
        let key = line.trim_start_matches(['[', ' ']).split(['.', ']', '=']).next().unwrap_or_default().trim_end();
        matches!(key, "states" | "state") && line.starts_with('[')
            || key == "states" && line.contains('=') && !line.contains(':')
    })
}
