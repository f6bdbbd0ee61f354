//! Tells the files that only serve other trees, as a palette or with subtrees, from those that are to be checked.

use std::path::Path;

use super::neighbours::Neighbours;
use super::project::Project;
use crate::source::Source;
use crate::{Companions, Diagnostic};

/// A tree file that is not meant to run by itself.
#[derive(Debug)]
pub struct Part {
    /// What it holds, for people.
    pub description: String,
    /// Of the trees in it that nothing calls, and that so go unchecked.
    pub warnings: Vec<Diagnostic>,
}

/// What a file is to the others of a check, if that is all that it is. `has_specs` if the user gave some to check.
///
/// A file with rules of its own is never a part, and nor is one with a tree that should have been held to given ones.
pub fn as_part(path: &Path, companions: &Companions, has_specs: bool) -> Option<Part> {
    if path.with_extension("rules.toml").symlink_metadata().is_ok() {
        return None;
    }
    let project = Project::read(&Source::read(path).ok()?, &companions.search, &mut Vec::new()).ok()?;
    let library = project.library();
    let file = &project.files[0];
    if library.trees.is_empty() {
        let is_palette = project.missing.is_empty() && file.root().tagged("TreeNodesModel").next().is_some();
        return is_palette.then(|| Part { description: "a node palette".to_owned(), warnings: Vec::new() });
    }
    let neighbours = Neighbours::of(path, &companions.search).ok()?;
    let (own, roots) = library.roots();
    let caller = own.iter().find_map(|id| neighbours.caller(id));
    let uncalled = Vec::from_iter(roots.into_iter().filter(|id| neighbours.caller(id).is_none()));
    let is_asked_for = has_specs || companions.rules.is_some() || companions.tree.is_some();
    let has_no_main = file.root().given("main_tree_to_execute").is_none() && library.main(None).is_err();
    let is_part = caller.is_some() && uncalled.is_empty() || has_no_main && (caller.is_some() || !is_asked_for);
    let mut warnings = Vec::new();
    // The trees of a project file are in files of their own.
    if !uncalled.is_empty() && file.trees().next().is_some() {
        let message = format!(
            "no tree calls `{}`, and the file names no main tree, so that is not checked",
            uncalled.join("` or `")
        );
        let hint = "choose one with `--tree`, or with `main_tree_to_execute` on `<root>`".to_owned();
        warnings.push(Diagnostic::warning("no-main-tree", message).at(project.place()).with_hint(hint));
    }
    let description = match caller {
        Some(caller) => format!("subtrees, which are checked where they are called, as in `{caller}`"),
        None => "subtrees, and no main tree".to_owned(),
    };
    is_part.then_some(Part { description, warnings })
}
