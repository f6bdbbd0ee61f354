//! NuSMV's variable order files: a name on each line, or a name and the number of one of its bits.

use std::path::Path;
use std::sync::Arc;

use foreknow_ir::{Exprs, VarId};
use foreknow_source::{FileSystem, Place, Source, did_you_mean};
use rustc_hash::FxHashMap;

use crate::{Diagnostic, Error};

/// The text of a `.ord` file, which lists a model's variables from the top of a decision diagram down.
#[derive(Clone, Debug)]
pub struct VariableOrder(Arc<Source>);

impl VariableOrder {
    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read as text.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_from(&FileSystem::disk(), path.as_ref())
    }

    #[doc(hidden)]
    pub fn read_from(files: &FileSystem, path: &Path) -> Result<Self, Error> {
        Ok(Self(files.read_text(path)?))
    }

    /// Each variable that it lists, or one bit of it. A name that the model lacks is passed over, with a warning.
    #[doc(hidden)]
    pub fn resolve(&self, exprs: &Exprs, warnings: &mut Vec<Diagnostic>) -> Vec<(VarId, Option<u32>)> {
        let names: FxHashMap<&str, VarId> = exprs.variables().map(|(id, variable)| (&*variable.name, id)).collect();
        let mut entries = Vec::new();
        let mut start = 0;
        for line in self.0.text.split_inclusive('\n') {
            let code = line.split(" --").next().filter(|_| !line.starts_with("--")).unwrap_or_default().trim();
            let name: String = code.split_whitespace().collect();
            let bit =
                || name.rsplit_once('.').and_then(|(name, bit)| Some((*names.get(name)?, Some(bit.parse().ok()?))));
            match names.get(&*name).map(|&id| (id, None)).or_else(bit) {
                Some(entry) => entries.push(entry),
                // NuSMV lists its process selector even where the model has none.
                None if name.is_empty() || name.starts_with("_process_selector_") => {}
                None => {
                    let at = start + line.find(code).unwrap_or(0);
                    let hint = did_you_mean(&name, exprs.variables().map(|(_, variable)| &*variable.name));
                    let warning =
                        Diagnostic::warning("unknown-variable", format!("the model has no variable `{name}`"));
                    warnings
                        .push(warning.at(Place { source: self.0.clone(), range: at..at + code.len() }).with_hint(hint));
                }
            }
            start += line.len();
        }
        entries
    }
}
