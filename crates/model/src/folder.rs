//! Finds the models in a folder, among the rosters, rules and other files that lie beside them.

use std::path::{Path, PathBuf};

use crate::Diagnostic;
use crate::source::Source;

/// The models in `folder` and below it, sorted. Hidden folders, links to folders, and build output are passed over.
pub fn models_in(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let (mut pending, mut models) = (vec![folder.to_owned()], Vec::new());
    while let Some(folder) = pending.pop() {
        let unreadable = |error: std::io::Error| {
            let name = folder.to_string_lossy();
            Diagnostic::error("unreadable-file", format!("cannot read `{name}`: {error}")).in_file(&name)
        };
        for entry in folder.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let (name, path) = (entry.file_name().to_string_lossy().to_lowercase(), entry.path());
            if name.starts_with('.') {
                continue;
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.extend((name != "node_modules" && !path.join("CACHEDIR.TAG").exists()).then_some(path));
            } else if path.is_file() && is_model(&name, &path) {
                models.push(path);
            }
        }
    }
    models.sort();
    Ok(models)
}

/// One that cannot be read counts, so that its error is told.
fn is_model(name: &str, path: &Path) -> bool {
    let has = |test: &dyn Fn(&str) -> bool| Source::read(path).map_or(true, |source| test(&source.text));
    match name.rsplit_once('.') {
        Some((_, "smv")) => true,
        Some((_, "json")) => has(&|text| {
            let text = text.to_ascii_lowercase();
            let has_list = |key| {
                text.split(key).skip(1).any(|rest| rest.trim_start_matches([':', ' ', '\t', '\n']).starts_with('['))
            };
            has_list("\"states\"") && has_list("\"transitions\"")
        }),
        Some((_, "xml")) => has(&|text| text.contains("<BehaviorTree")),
        Some((_, "toml")) => has(&is_machine),
        _ => false,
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
