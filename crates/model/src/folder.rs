//! Finds the models in a folder, and accounts for whatever else may be one.
//!
//! A check that passes must have looked at every model. So a file that could be one is checked, or is an error, or is
//! listed as skipped with the reason.

use std::path::{Path, PathBuf};

use foreknow_source::{Entry, EntryKind, FileSystem, in_order, nearest};
use rustc_hash::FxHashSet;

use crate::Diagnostic;
use crate::formats::toml::{self, is_named_like_rules, rules_beside};
use crate::formats::{FileKind, Reader, has_extension, has_known_extension, kind_by_start, kind_of};
use crate::unrelated_extensions::has_unrelated_extension;

/// A thread recognises this many files at a time, as one file is too little work to hand over.
const BATCH: usize = 64;

/// What some files and folders hold.
#[derive(Debug, Default)]
pub struct Survey {
    /// What to check, each once.
    pub models: Vec<PathBuf>,
    /// Why something that should have been checked cannot be. Each names its file or folder.
    pub errors: Vec<Diagnostic>,
    /// What is not checked, of all that has or could hold a file with a model's extension or content.
    pub skipped: Vec<Skipped>,
}

/// A file or a folder that is not checked.
#[derive(Debug)]
pub struct Skipped {
    /// Where it is.
    pub path: PathBuf,
    /// A sentence, such as "it is hidden".
    pub reason: &'static str,
    /// Whether it is, holds or may be a model or its rules, so that the user should be warned.
    pub is_suspect: bool,
    /// Whether an ignore file keeps it out, so that nothing is known of what it holds.
    pub is_ignored: bool,
}

/// The files that a check of `folder` looks at, sorted. Links that lead nowhere are among them.
pub fn files_in(files: &FileSystem, folder: &Path) -> Vec<PathBuf> {
    let is_file = |entry: &Entry| matches!(entry.kind, EntryKind::File | EntryKind::BrokenLink);
    files.walk(folder).into_iter().filter(is_file).map(|entry| entry.path).collect()
}

/// The models in a folder of the disk and below it.
///
/// # Errors
/// The first of its [`Survey::errors`].
pub fn models_in(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let survey = Survey::of(&FileSystem::disk(), &[folder.to_owned()], None, None);
    survey.errors.into_iter().next().map_or(Ok(survey.models), Err)
}

impl Survey {
    /// Each of `paths` that is not a folder is a model. `given_rules` is the rules file that all are to be checked
    /// with. Files are recognised on `threads` threads, or else on one for each core.
    pub fn of(files: &FileSystem, paths: &[PathBuf], given_rules: Option<&Path>, threads: Option<usize>) -> Self {
        let mut surveyor = Surveyor { files: files.clone(), ..Surveyor::default() };
        for path in paths {
            if files.is_folder(path) {
                surveyor.add_folder(path, threads);
            } else {
                surveyor.survey.models.push(path.clone());
                // No other kind of model reads the rules beside it.
                if Reader::by_extension(path).is_none_or(Reader::is_for_trees) {
                    surveyor.trees.push(path.clone());
                }
            }
        }
        surveyor.account_for_rules(given_rules);

        // Folders may overlap, and a file that a folder would skip may have been named too.
        let mut survey = surveyor.survey;
        let mut seen = FxHashSet::default();
        // One spelling of a path, in which links stay as they are.
        let current = std::env::current_dir().unwrap_or_default();
        let absolute = |path: &Path| current.join(path);
        survey.models.retain(|path| seen.insert(absolute(path)));
        survey.skipped.retain(|skipped| seen.insert(absolute(&skipped.path)));
        survey.errors.retain(|error| seen.insert(absolute(error.file().unwrap_or_default().as_ref())));
        survey
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// What an entry holds, as far as the survey needs to know. All the reading is here, so that threads can share it.
///
/// A hidden folder has the kind of the first model in it. `None` is for what is not worth a mention.
fn recognise(files: &FileSystem, entry: &Entry) -> Option<FileKind> {
    let path = &entry.path;
    match entry.kind {
        EntryKind::File if has_known_extension(path) => kind_of(files, path),
        EntryKind::File if has_unrelated_extension(path) => None,
        EntryKind::File => Some(kind_by_start(files, path)),
        // macOS leaves a `._NAME` beside each file on a drive that is not its own.
        EntryKind::HiddenFile if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"._")) => {
            None
        }
        EntryKind::HiddenFile | EntryKind::BrokenLink => kind_of(files, path),
        EntryKind::HiddenFolder => {
            files.files_within(path).filter_map(|file| kind_of(files, &file)).find(|kind| kind.is_model())
        }
        _ => None,
    }
}

#[derive(Default)]
struct Surveyor {
    files: FileSystem,
    survey: Survey,
    /// The models that read the rules beside them.
    trees: Vec<PathBuf>,
    rules: Vec<PathBuf>,
    /// Files that only their names mark as rules.
    named_like_rules: Vec<PathBuf>,
    /// Experiments and their settings, which may name rules.
    experiments: Vec<PathBuf>,
    /// Ignored files that by their extension may be trees.
    ignored_trees: Vec<PathBuf>,
}

impl Surveyor {
    fn add_folder(&mut self, folder: &Path, threads: Option<usize>) {
        let found_before = self.survey.models.len() + self.survey.errors.len();
        let skipped_before = self.survey.skipped.len();
        let entries = self.files.walk(folder);
        let batches = Vec::from_iter(entries.chunks(BATCH));
        let recognise_batch =
            |number: usize| Vec::from_iter(batches[number].iter().map(|entry| recognise(&self.files, entry)));
        let mut contents = Vec::with_capacity(entries.len());
        in_order(batches.len(), threads, recognise_batch, |_, kinds| contents.extend(kinds));
        for (entry, content) in entries.into_iter().zip(contents) {
            self.add(entry, content);
        }
        if self.survey.models.len() + self.survey.errors.len() == found_before {
            let name = folder.to_string_lossy();
            let error = Diagnostic::error("no-models", format!("there is no model in `{name}`")).in_file(&name);
            let has_ignored = self.survey.skipped[skipped_before..].iter().any(|skipped| skipped.is_ignored);
            let hint = if has_ignored {
                "`--no-ignore` also looks at what is ignored"
            } else {
                "start one with `foreknow new`"
            };
            self.survey.errors.push(error.with_hint(hint.to_owned()));
        }
    }

    /// `content` is what [`recognise`] made of the entry.
    fn add(&mut self, Entry { path, kind }: Entry, content: Option<FileKind>) {
        let is_model = content.is_some_and(FileKind::is_model);
        match kind {
            EntryKind::File => self.add_file(path, content),
            EntryKind::HiddenFile if is_model => self.suspect(path, "it is hidden; name it to check it"),
            EntryKind::HiddenFile if content == Some(FileKind::Rules) => self.rules.push(path),
            EntryKind::HiddenFile => {}
            EntryKind::HiddenFolder if is_model => {
                self.suspect(path, "it is a hidden folder, with a model in it; name it to check it");
            }
            EntryKind::HiddenFolder => {}
            EntryKind::IgnoredFile(reason) => self.add_ignored_file(path, reason),
            EntryKind::IgnoredFolder(reason) => self.ignore(path, reason),
            EntryKind::GeneratedFolder => self.skip(path, "it is a folder of packages or build output"),
            EntryKind::LinkUpwards => self.suspect(path, "it is a link to a folder above the one that is checked"),
            // C++ projects keep this link to a file that only a build makes.
            EntryKind::BrokenLink if path.ends_with("compile_commands.json") => self.skip(path, "it is not a model"),
            EntryKind::BrokenLink if has_known_extension(&path) => self.add_file(path, content),
            EntryKind::BrokenLink => self.suspect(path, "it is a link that leads nowhere"),
            EntryKind::Special if has_known_extension(&path) => self.suspect(path, "it is not a plain file"),
            EntryKind::Special => {}
            EntryKind::Unreadable(error) => self.survey.errors.push(error),
        }
    }

    fn add_file(&mut self, path: PathBuf, content: Option<FileKind>) {
        let Some(kind) = content else { return };
        match kind {
            FileKind::Rules => self.rules.push(path),
            FileKind::Other if is_named_like_rules(&path) => self.named_like_rules.push(path),
            FileKind::Other if has_known_extension(&path) => self.skip(path, "it is not a model"),
            FileKind::Other | FileKind::OtherAsset => {}
            // It may be a backup, whose faults should not fail the check.
            _ if !has_known_extension(&path) => {
                self.suspect(path, "it starts as a model does, but has another extension; name it to check it");
            }
            FileKind::Tree => {
                self.trees.push(path.clone());
                self.survey.models.push(path);
            }
            FileKind::Machine | FileKind::Scene | FileKind::Actions | FileKind::FindMe | FileKind::Smv => {
                self.survey.models.push(path)
            }
            FileKind::Experiment | FileKind::Companion => self.experiments.push(path),
            FileKind::Unclear(reason) => self.suspect(path, reason),
        }
    }

    /// Only its name is looked at. It may be what another file's rules are for, and those are then not at fault.
    fn add_ignored_file(&mut self, path: PathBuf, reason: &'static str) {
        let Some(reader) = Reader::by_extension(&path) else { return };
        if reader.is_for_trees() {
            self.ignored_trees.push(path.clone());
        } else if has_extension(&path, "toml") {
            self.experiments.push(path.clone());
        }
        self.ignore(path, reason);
    }

    fn skip(&mut self, path: PathBuf, reason: &'static str) {
        self.survey.skipped.push(Skipped { path, reason, is_suspect: false, is_ignored: false });
    }

    fn ignore(&mut self, path: PathBuf, reason: &'static str) {
        self.survey.skipped.push(Skipped { path, reason, is_suspect: false, is_ignored: true });
    }

    fn suspect(&mut self, path: PathBuf, reason: &'static str) {
        self.survey.skipped.push(Skipped { path, reason, is_suspect: true, is_ignored: false });
    }

    /// Reports each rules file that no model will read, as its rules would pass for never being checked.
    fn account_for_rules(&mut self, given_rules: Option<&Path>) {
        for path in std::mem::take(&mut self.named_like_rules) {
            if self.tree_meant_by(&path).is_some() {
                self.suspect(path, "it is named like the rules of a tree, which are read only from `NAME.rules.toml`");
            } else if has_known_extension(&path) {
                self.skip(path, "it is not a model");
            }
        }
        let mut used = FxHashSet::from_iter(self.trees.iter().map(|tree| self.files.identity(&rules_beside(tree))));
        used.extend(given_rules.map(|rules| self.files.identity(rules)));
        // A tree reads its rules even if they are ignored.
        self.survey.skipped.retain(|skipped| {
            let may_be_read = skipped.is_ignored && has_extension(&skipped.path, "toml");
            !(may_be_read && used.contains(&self.files.identity(&skipped.path)))
        });
        let mut unused = std::mem::take(&mut self.rules);
        unused.retain(|rules| !used.contains(&self.files.identity(rules)));
        if unused.is_empty() {
            return;
        }
        let toml_files = self.experiments.iter().filter(|path| has_extension(path, "toml"));
        let named = toml_files.flat_map(|path| toml::rules_named_by(&self.files, path));
        let of_experiments = FxHashSet::from_iter(named.map(|rules| self.files.identity(&rules)));
        let beside_ignored = self.ignored_trees.iter().map(|tree| self.files.identity(&rules_beside(tree)));
        let of_ignored_trees = FxHashSet::from_iter(beside_ignored);
        for rules in unused {
            if of_ignored_trees.contains(&self.files.identity(&rules)) {
                self.ignore(rules, "it holds the rules of a tree that is ignored");
                continue;
            }
            if of_experiments.contains(&self.files.identity(&rules)) {
                self.skip(rules, "it holds an experiment's rules, which `evolve` checks");
                continue;
            }
            let meant = self.tree_meant_by(&rules);
            // A backup or a hidden copy of rules that are checked should not fail the check.
            let is_copy = !has_extension(&rules, "toml") || is_hidden(&rules);
            if given_rules.is_none() && (meant.is_some() || is_named_like_rules(&rules) && !is_copy) {
                self.survey.errors.push(unused_rules(&rules, meant));
            } else {
                self.suspect(rules, "it has rules or facts, but no states and no tree; give it with `--rules`");
            }
        }
    }

    /// A tree without rules, in the same folder, whose rules file would have a name like this one's.
    fn tree_meant_by(&self, rules: &Path) -> Option<&Path> {
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let stem = |path: &Path| name(path).trim_start_matches('.').split('.').next().unwrap_or_default().to_owned();
        let own_stem = stem(rules);
        // As in `guard_rules.toml`.
        let own_stem = own_stem.trim_end_matches("rules").trim_end_matches("rule").trim_end_matches(['_', '-', ' ']);
        let is_meant = |tree: &&PathBuf| {
            let tree_stem = stem(tree);
            tree.parent() == rules.parent()
                && (tree_stem == own_stem || nearest(own_stem, [&*tree_stem]).is_some())
                && !self.files.exists(&rules_beside(tree))
        };
        self.trees.iter().find(is_meant).map(PathBuf::as_path)
    }
}

fn unused_rules(rules: &Path, meant_tree: Option<&Path>) -> Diagnostic {
    let name = rules.to_string_lossy();
    let hint = match meant_tree {
        Some(tree) => format!("if they are for `{}`, name the file `{}`", tree.display(), rules_beside(tree).display()),
        None => "put them beside their tree, as `NAME.rules.toml` for `NAME.xml`".to_owned(),
    };
    Diagnostic::error("unused-rules", format!("the rules in `{name}` are never checked, as no tree has that name"))
        .in_file(&name)
        .with_hint(hint)
        .with_note("rules that are only given with `--rules` need a name that is not like `NAME.rules.toml`")
}
