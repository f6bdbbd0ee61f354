//! Tells the files that only serve other trees, as a palette or with subtrees, from those that are to be checked.

use std::path::Path;

use super::library::Library;
use super::neighbours::Neighbours;
use super::project::{File, Project, is_category};
use super::xml::{Content, Element};
use super::{catalogue, spelling};
use crate::source::Source;
use crate::{Companions, Diagnostic, Severity};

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
        let is_palette = file.root().tagged("TreeNodesModel").next().is_some() && is_sound(&library);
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

/// Whether a file without trees of its own, and all that it includes, hold nothing that may have been meant as one.
fn is_sound(library: &Library<'_>) -> bool {
    let project = library.project;
    let mut slips = Vec::new();
    spelling::check(library, &mut slips);
    let lacks_main = project.files[0].root().given("main_tree_to_execute").is_some() && library.main(None).is_err();
    project.missing.is_empty()
        && !lacks_main
        && slips.iter().all(|slip| slip.severity() != Severity::Error)
        && project.files.iter().all(holds_only_sections)
}

/// Whether the root holds only trees, includes and models of nodes, with no text between them.
fn holds_only_sections(file: &File) -> bool {
    let has_text = |element: &Element| element.content.iter().any(|content| matches!(content, Content::Text(_)));
    let is_section = |section: &Element| match &*section.tag {
        "BehaviorTree" => true,
        "include" => section.children().next().is_none(),
        "TreeNodesModel" => !has_text(section) && section.children().all(is_model),
        _ => false,
    };
    !has_text(file.root()) && file.root().children().all(is_section)
}

/// Editors put elements of their own in a model, so only those that belong in a tree count against it.
fn is_model(model: &Element) -> bool {
    let is_of_tree = |tag: &str| tag == "BehaviorTree" || is_category(tag) || catalogue::by_id(tag).is_some();
    model.is_categorised() && !model.descendants().any(|inner| is_of_tree(&inner.tag))
}
