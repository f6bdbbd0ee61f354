//! What the page can ask for. A reply is `{"ok": ...}`, or `{"errors": [...]}` with diagnostics.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foreknow_check::Options;
use foreknow_check::json::Json;
use foreknow_model::{Diagnostic, Error};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::files::{self, Catalogue, Name};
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
    Amend(npcs::Request),
    Watch(games::Game),
    Hunt(games::Hunt),
    Evolution(evolution::Request),
}

/// All that the server remembers from one call to the next.
#[derive(Default)]
pub(crate) struct Workshop {
    catalogue: Catalogue,
    pub(crate) games: games::Games,
    runs: evolution::Runs,
}

pub(crate) fn refusal(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("usage", message)
}

/// No lock here guards anything that a panic could leave half done.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Diagnostics as `--json` shows them, with their files named as the page knows them.
pub(crate) fn told<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Value {
    let tell = |diagnostic: &Diagnostic| {
        let mut told = json!(Json(diagnostic));
        told["file"] = json!(diagnostic.file().map(files::tidy));
        told
    };
    diagnostics.into_iter().take(200).map(tell).collect()
}

impl Workshop {
    pub(crate) fn answer(&self, body: &[u8], stop: &Arc<AtomicBool>) -> String {
        let call = serde_json::from_slice(body).map_err(|error| refusal(error.to_string()).into());
        match call.and_then(|call| self.run(call, Options::new().memory(2048).stop_on(stop.clone()))) {
            Ok(result) => json!({ "ok": result }),
            Err(error) => json!({ "errors": told(error.diagnostics()) }),
        }
        .to_string()
    }

    fn run(&self, call: Call, options: Options) -> Reply {
        match call {
            Call::Files {} => Ok(self.catalogue.list()),
            Call::Template { name, folder } => files::from_template(&name, folder.as_ref()),
            Call::Read { known } => Ok(files::changed(&known)),
            Call::Save { path, text, base, utf8 } => files::store(&path, &text, base.as_deref(), utf8 == Some(true)),
            Call::View { path, folded } => Ok(view::of(&path, &folded, options)),
            Call::Edit(request) => request.answer(),
            Call::Check { path, formula } => verdicts::of(&path, formula.as_deref(), &options),
            Call::Step(request) => request.answer(),
            Call::Recording(request) => request.answer(),
            Call::Npcs { path } => npcs::of(&path),
            Call::Amend(request) => request.answer(),
            Call::Watch(game) => self.games.watch(&game),
            Call::Hunt(hunt) => self.games.hunt(&hunt),
            Call::Evolution(request) => self.runs.answer(&request, &self.games),
        }
    }
}
