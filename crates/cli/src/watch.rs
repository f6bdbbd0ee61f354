//! `check --watch`: runs again whenever a file is saved.
//!
//! It looks at the files' times five times a second. That works the same on network drives, in containers, and with
//! editors that save by renaming.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::console::{Console, Failure, Status};

const PAUSE: Duration = Duration::from_millis(200);
const EXTENSIONS: [&str; 7] = ["toml", "csv", "tsv", "xml", "btproj", "smv", "json"];

type Stamps = Vec<(PathBuf, Option<(SystemTime, u64)>)>;

/// The state of `paths`, of the files that they name, and of what lies in or below the folders among them.
fn stamps(paths: &[PathBuf]) -> Stamps {
    let (mut pending, mut stamps) = (paths.to_vec(), Vec::new());
    while let Some(path) = pending.pop() {
        if let Ok(entries) = path.read_dir() {
            let wanted = |entry: &std::fs::DirEntry| {
                let (path, is_folder) = (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
                let known = |extension: &&str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
                let passed_over =
                    entry.file_name().as_encoded_bytes().starts_with(b".") || entry.file_name() == "node_modules";
                !passed_over
                    && if is_folder {
                        !path.join("CACHEDIR.TAG").exists()
                    } else {
                        path.is_file() && EXTENSIONS.iter().any(known)
                    }
            };
            pending.extend(entries.flatten().filter(wanted).map(|entry| entry.path()));
        } else {
            let stamp = path.metadata().ok().and_then(|data| Some((data.modified().ok()?, data.len())));
            stamps.push((path, stamp));
        }
    }
    stamps.sort();
    stamps
}

/// Ends only when the user stops it or nobody reads its output.
pub(crate) fn run(
    paths: &[PathBuf],
    console: &mut Console,
    check: impl Fn(&mut Console) -> Result<Status, Failure>,
) -> Result<Status, Failure> {
    let mut watched = paths.to_vec();
    loop {
        let mut before = stamps(&watched);
        if console.is_for_people() && std::io::stdout().is_terminal() {
            let _ = write!(anstream::stdout(), "\x1b[2J\x1b[H").and_then(|()| std::io::stdout().flush());
        }
        let (outcome, read) = foreknow_model::ir::files_read_by(|| check(console));
        console.conclude(outcome);
        if console.is_for_people() && writeln!(std::io::stdout(), "\nWatching for changes; Ctrl+C stops.").is_err() {
            return Ok(Status::Done);
        }
        // A roster or a rules file is watched from the first time that it is asked for, even if it is missing.
        let is_new = |file: &PathBuf| before.iter().all(|(known, _)| Path::new(known) != file);
        let mut new = Vec::from_iter(read.into_iter().filter(is_new));
        new.sort();
        new.dedup();
        before.extend(stamps(&new));
        before.sort();
        watched.extend(new);
        while stamps(&watched) == before {
            std::thread::sleep(PAUSE);
        }
        // An editor may save in several steps.
        std::thread::sleep(PAUSE / 4);
    }
}
