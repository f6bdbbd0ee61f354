//! Checks several files or a folder in one run. A file with an error does not stop the others.

use std::path::{Path, PathBuf};

use foreknow_model::Diagnostic;
use foreknow_model::ir::{models_in, printable};
use serde_json::{Value, json};

use crate::console::{Console, Failure, Status, counted};

/// The files that `paths` name, each once, with each folder replaced by the models in it.
pub(crate) fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut files = Vec::new();
    for path in paths {
        let found = if path.is_dir() { models_in(path)? } else { vec![path.clone()] };
        if found.is_empty() {
            let (name, hint) = (path.to_string_lossy(), "start one with `foreknow new`".to_owned());
            return Err(Diagnostic::error("no-models", format!("there is no model in `{name}`"))
                .in_file(&name)
                .with_hint(hint));
        }
        files.extend(found);
    }
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| seen.insert(file.clone()));
    Ok(files)
}

pub(crate) fn check(
    paths: &[PathBuf],
    console: &mut Console,
    mut check_one: impl FnMut(&Path, &mut Console) -> Result<Status, Failure>,
) -> Result<Status, Failure> {
    let (mut entries, mut codes) = (Vec::new(), Vec::new());
    for file in files(paths)? {
        let name = file.to_string_lossy();
        let (code, mut entry) = console.part(&printable(&name), |console| check_one(&file, console));
        entry.extend([("file".into(), json!(name)), ("exit".into(), json!(code))]);
        entries.push(Value::Object(entry));
        codes.push(code);
    }
    let count = |wanted: u8| codes.iter().filter(|&&code| code == wanted).count();
    console.result(json!({ "files": entries }), |page| {
        let kinds = [(0, "passed"), (1, "failed"), (2, "with errors"), (3, "unknown")];
        let tallies =
            kinds.into_iter().filter(|kind| count(kind.0) > 0).map(|(code, word)| format!("{} {word}", count(code)));
        writeln!(page.out, "{}: {}", counted(codes.len() as u128, "file"), Vec::from_iter(tallies).join(", "))
    });
    let worst =
        [(2, Status::Refused), (1, Status::Violated), (3, Status::Unknown)].into_iter().find(|kind| count(kind.0) > 0);
    Ok(worst.map_or(Status::Done, |kind| kind.1))
}
