//! What the page can ask for. A reply is `{"ok": ...}`, or `{"errors": [...]}` with diagnostics.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foreknow_check::Options;
use foreknow_check::json::Json;
use foreknow_model::{Diagnostic, Error};
use foreknow_source::FileSystem;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::files::{self, Listing, Name};
use crate::{edit, evolution, games, npcs, stepping, verdicts, view};

pub(crate) type Reply = Result<Value, Error>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Call {
    Files {},
    Template { name: String, folder: Option<Name> },
    Read { known: BTreeMap<Name, Option<String>> },
    Save { path: Name, text: String, base: Option<String>, utf8: Option<bool> },
    View { path: Name, folded: Vec<String> },
    Edit(edit::Request),
    Check { path: Name, formula: Option<String> },
    Step(stepping::Request),
    Recording(stepping::Recording),
    Npcs { path: Name },
    EditRoster(npcs::Request),
    Watch(games::Game),
    Hunt(games::Hunt),
    Evolution(evolution::Request),
}

/// All that the server remembers from one call to the next.
pub(crate) struct Session {
    /// It is confined to the studio's folder, and every file is read and written through it.
    disk: FileSystem,
    /// Held for the length of a save.
    saving: Mutex<()>,
    listing: Listing,
    pub(crate) games: games::Games,
    runs: evolution::Runs,
}

pub(crate) fn usage_error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("usage", message)
}

/// No lock here guards anything that a panic could leave half done.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Diagnostics as `--json` shows them, with their files named as the page knows them.
pub(crate) fn diagnostics_json<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Value {
    let to_json = |diagnostic: &Diagnostic| {
        let mut object = json!(Json(diagnostic));
        object["file"] = json!(diagnostic.file().map(files::page_path));
        object
    };
    diagnostics.into_iter().take(200).map(to_json).collect()
}

impl Session {
    pub(crate) fn new(disk: FileSystem) -> Self {
        Self {
            disk,
            saving: Mutex::default(),
            listing: Listing::default(),
            games: games::Games::default(),
            runs: evolution::Runs::default(),
        }
    }

    pub(crate) fn answer(&self, body: &[u8], stop: &Arc<AtomicBool>) -> String {
        let call = serde_json::from_slice(body).map_err(|error| usage_error(error.to_string()).into());
        match call.and_then(|call| self.run(call, Options::new().memory(2048).stop_on(stop.clone()))) {
            Ok(result) => json!({ "ok": result }),
            Err(error) => json!({ "errors": diagnostics_json(error.diagnostics()) }),
        }
        .to_string()
    }

    fn run(&self, call: Call, options: Options) -> Reply {
        let disk = &self.disk;
        match call {
            Call::Files {} => Ok(self.listing.list(disk)),
            Call::Template { name, folder } => files::from_template(disk, &name, folder.as_ref()),
            Call::Read { known } => Ok(files::changed(disk, &known)),
            Call::Save { path, text, base, utf8 } => {
                let _turn = locked(&self.saving);
                files::store(disk, &path, &text, base.as_deref(), utf8 == Some(true))
            }
            Call::View { path, folded } => Ok(view::of(disk, &path, &folded, options)),
            Call::Edit(request) => request.answer(disk),
            Call::Check { path, formula } => verdicts::of(disk, &path, formula.as_deref(), &options),
            Call::Step(request) => request.answer(disk),
            Call::Recording(request) => request.answer(disk),
            Call::Npcs { path } => npcs::of(disk, &path),
            Call::EditRoster(request) => request.answer(disk),
            Call::Watch(game) => self.games.watch(disk, &game),
            Call::Hunt(hunt) => self.games.hunt(&hunt),
            Call::Evolution(request) => self.runs.answer(disk, &request, &self.games),
        }
    }
}
