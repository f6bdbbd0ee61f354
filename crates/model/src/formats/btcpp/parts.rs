//! Tells the files that only serve other trees, as a palette or with subtrees, from those that are to be checked.
//!
//! A tree counts as checked only if that very element is compiled into a model of the check. Its ID proves nothing, as
//! a caller may take another tree for it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::element::is_category;
use super::library::Library;
use super::project::{File, Project};
use super::spelling;
use super::xml::Element;
use crate::formats::toml::rules_beside;
use crate::formats::{FileKind, Reader, kind_of};
use crate::tree::{Compiled, catalogue, documents};
use crate::{Diagnostic, LoadOptions, Model, Severity};

/// The files of one check, some of which may be there only for the others.
pub struct Parts<'a> {
    files: &'a [PathBuf],
    options: &'a LoadOptions,
    load: &'a dyn Fn(&Path) -> Option<Model>,
    /// Most checks never need this, so it is worked out at the first question.
    coverage: OnceCell<Coverage>,
}

#[derive(Default)]
struct Coverage {
    /// The identity of each file of the check.
    files: FxHashSet<PathBuf>,
    /// For each tree that a model runs, the first such model's place among the files.
    callers: FxHashMap<TreeAddress, usize>,
}

/// A tree's element, however its file is reached.
#[derive(PartialEq, Eq, Hash)]
struct TreeAddress {
    file: PathBuf,
    offset: usize,
}

impl<'a> Parts<'a> {
    /// `load` reads a file as the check does, and gives `None` if the check would refuse it.
    pub fn new(files: &'a [PathBuf], options: &'a LoadOptions, load: &'a dyn Fn(&Path) -> Option<Model>) -> Self {
        Self { files, options, load, coverage: OnceCell::new() }
    }

    /// What a file that cannot be checked by itself holds, for people, if it leaves nothing unchecked.
    ///
    /// # Errors
    /// What there is to add to the file's own errors, which may be nothing.
    pub fn describe(&self, path: &Path) -> Result<String, Vec<Diagnostic>> {
        // No caller reads the rules of a subtree's file.
        if self.options.files.exists(&rules_beside(path)) {
            return Err(Vec::new());
        }
        let read =
            self.options.files.read_text(path).and_then(|source| Project::read(&source, self.options, &mut Vec::new()));
        let Ok(project) = read else { return Err(Vec::new()) };
        let library = project.library();
        let file = &project.files[0];
        if file.root().given("main_tree_to_execute").is_some() && library.main(None).is_err() {
            Err(Vec::new())
        } else if file.trees().next().is_some() {
            self.describe_subtrees(file)
        } else if !is_sound(&library) {
            Err(Vec::new())
        } else if !library.trees.is_empty() {
            self.describe_project(&project)
        } else if file.root().tagged("TreeNodesModel").next().is_some() {
            Ok("a node palette".to_owned())
        } else {
            Err(Vec::new())
        }
    }

    fn describe_subtrees(&self, file: &File) -> Result<String, Vec<Diagnostic>> {
        // If no tree is called, the file is a faulty model like any other.
        let caller = file.trees().find_map(|tree| self.caller(tree)).ok_or_else(Vec::new)?;
        self.require_callers(file.trees())?;
        Ok(format!("subtrees, which are checked where they are called, as in `{}`", caller.display()))
    }

    /// A project file has its trees in other files. Those that are part of the check answer for themselves.
    fn describe_project(&self, project: &Project) -> Result<String, Vec<Diagnostic>> {
        let is_outside = |file: &&File| {
            !self.coverage().files.contains(&self.options.files.identity(Path::new(file.root().place.file())))
        };
        let included = project.files.iter().filter(|file| file.reached_from == 0);
        self.require_callers(included.filter(is_outside).flat_map(File::trees))?;
        Ok("includes of trees that are checked from other files".to_owned())
    }

    fn require_callers<'t>(&self, trees: impl Iterator<Item = &'t Element>) -> Result<(), Vec<Diagnostic>> {
        let errors = Vec::from_iter(trees.filter(|tree| self.caller(tree).is_none()).map(uncalled));
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    fn caller(&self, tree: &Element) -> Option<&Path> {
        self.coverage().callers.get(&self.address(tree)).map(|&caller| &*self.files[caller])
    }

    fn address(&self, tree: &Element) -> TreeAddress {
        TreeAddress { file: self.options.files.identity(Path::new(tree.place.file())), offset: tree.place.range.start }
    }

    fn is_tree(&self, path: &Path) -> bool {
        let by_text = || Some(Reader::by_text(&self.options.files.peek_text(path).ok()?.text));
        Reader::by_extension(path).or_else(by_text).is_some_and(Reader::is_for_trees)
    }

    fn coverage(&self) -> &Coverage {
        self.coverage.get_or_init(|| {
            let mut coverage = Coverage::default();
            for (number, path) in self.files.iter().enumerate() {
                coverage.files.insert(self.options.files.identity(path));
                // Other models call no trees, and may take long to load.
                if (self.is_tree(path)
                    || matches!(kind_of(&self.options.files, path), Some(FileKind::Machine | FileKind::Scene)))
                    && let Some(model) = (self.load)(path)
                {
                    for tree in trees_run_by(&model) {
                        coverage.callers.entry(self.address(tree)).or_insert(number);
                    }
                }
            }
            coverage
        })
    }
}

/// A model's main tree, and each subtree that was compiled into it. There are none if it cannot run.
fn trees_run_by(model: &Model) -> Vec<&Element> {
    let Ok(compiled) = Compiled::for_check(model) else { return Vec::new() };
    let files =
        documents(model).filter_map(|document| document.original::<Project>()).flat_map(|project| &project.files);
    let nodes = FxHashSet::from_iter(compiled.places.iter().map(|place| (place.file(), place.range.start)));
    let is_compiled = |node: &Element| nodes.contains(&(node.place.file(), node.place.range.start));
    files.flat_map(File::trees).filter(|tree| tree.children().any(is_compiled)).collect()
}

fn uncalled(tree: &Element) -> Diagnostic {
    let id = tree.tree_id();
    let message = format!("this `{id}` is not checked, as no model of this check calls it");
    let hint = format!("call it, give it a file of its own, or check its file alone with `--tree {id}`");
    Diagnostic::error("uncalled-tree", message).at(tree.place.clone()).with_hint(hint)
}

/// Whether a file without trees of its own, and all that it includes, hold nothing that may have been meant as one.
fn is_sound(library: &Library<'_>) -> bool {
    let project = library.project;
    let mut typos = Vec::new();
    spelling::check(library, &mut typos);
    project.missing.is_empty()
        && typos.iter().all(|typo| typo.severity() != Severity::Error)
        && project.files.iter().all(holds_only_sections)
}

/// Whether the root holds only trees, includes and models of nodes, with no text between them.
fn holds_only_sections(file: &File) -> bool {
    let has_text = |element: &Element| element.texts().next().is_some();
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
