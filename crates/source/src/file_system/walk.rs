//! Lists what lies in a folder and below it. `check`, `check --watch` and the studio all see a folder through this.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::{FileSystem, unreadable};
use crate::Diagnostic;

#[derive(Debug)]
pub struct Entry {
    pub path: PathBuf,
    pub kind: EntryKind,
}

#[derive(Debug)]
pub enum EntryKind {
    /// A plain file, or a link to one.
    File,
    HiddenFile,
    /// It has not been entered, and nor have the next two.
    HiddenFolder,
    /// A folder of packages or of build output.
    GeneratedFolder,
    /// A link to a folder that holds the one that is walked.
    LinkUpwards,
    BrokenLink,
    /// A pipe, a socket or a device, which might never end if it were read.
    Special,
    /// A folder that cannot be listed, and why.
    Unreadable(Diagnostic),
}

impl FileSystem {
    /// All that is on the disk under `folder` but the folders that were entered, sorted. Links are followed, and no
    /// folder is entered twice.
    pub fn walk(&self, folder: &Path) -> Vec<Entry> {
        let pending = VecDeque::from([folder.into()]);
        let mut walk = Walk { files: self, entries: Vec::new(), entered: FxHashSet::default(), pending };
        let top = self.real_path(folder).unwrap_or_default();
        // Links wait their turn, so that a folder which also has a path without links is listed under that.
        while let Some(root) = walk.pending.pop_front() {
            match self.real_path(&root) {
                Ok(real) if real != top && top.starts_with(&real) => walk.add(root, EntryKind::LinkUpwards),
                Ok(real) => walk.enter(&root, &real),
                Err(error) => walk.add_unreadable(&root, &error.to_string()),
            }
        }
        walk.entries.sort_by(|a, b| a.path.cmp(&b.path));
        walk.entries
    }

    /// The plain files in a folder that [`walk`](Self::walk) did not enter, hidden ones included.
    pub fn files_within(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| {
            !(entry.file_type().is_dir() && (is_generated(entry.path()) || is_version_control(entry.path())))
        });
        let permitted = self.permit(folder).map(|()| entries);
        permitted.into_iter().flatten().flatten().map(walkdir::DirEntry::into_path).filter(|path| self.is_file(path))
    }
}

struct Walk<'a> {
    files: &'a FileSystem,
    entries: Vec<Entry>,
    /// By their paths without links.
    entered: FxHashSet<PathBuf>,
    pending: VecDeque<PathBuf>,
}

impl Walk<'_> {
    fn add(&mut self, path: PathBuf, kind: EntryKind) {
        self.entries.push(Entry { path, kind });
    }

    fn add_unreadable(&mut self, path: &Path, cause: &str) {
        self.add(path.to_owned(), EntryKind::Unreadable(unreadable(path, cause)));
    }

    /// `real` is the path of `root` without links.
    fn enter(&mut self, root: &Path, real: &Path) {
        if !self.entered.insert(real.to_owned()) {
            return;
        }
        let mut entries = WalkDir::new(root).min_depth(1).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                    self.add_unreadable(error.path().unwrap_or(root), &cause);
                    continue;
                }
            };
            let path = entry.path();
            let file_type = entry.file_type();
            // Only a link needs a second look, at what it leads to.
            let is_folder = file_type.is_dir() || (file_type.is_symlink() && path.is_dir());
            let is_file = file_type.is_file() || (file_type.is_symlink() && path.is_file());
            let kind = if is_folder && is_version_control(path) {
                None
            } else if is_folder && is_generated(path) {
                Some(EntryKind::GeneratedFolder)
            } else if is_folder && entry.is_hidden() {
                Some(EntryKind::HiddenFolder)
            } else if file_type.is_dir() {
                if self.entered.insert(real.join(entry.relative_path())) {
                    continue;
                }
                None
            } else if is_folder {
                if self.files.permit(path).is_ok() {
                    self.pending.push_back(path.to_owned());
                }
                None
            } else if is_file {
                Some(if entry.is_hidden() { EntryKind::HiddenFile } else { EntryKind::File })
            } else if entry.is_hidden() {
                // An editor's lock is a hidden link to nothing.
                None
            } else if path.exists() {
                Some(EntryKind::Special)
            } else {
                Some(EntryKind::BrokenLink)
            };
            if file_type.is_dir() {
                entries.skip_current_dir();
            }
            if let Some(kind) = kind {
                self.add(entry.into_path(), kind);
            }
        }
    }
}

fn is_version_control(folder: &Path) -> bool {
    [".git", ".hg", ".svn", ".jj", ".plastic"].iter().any(|name| folder.ends_with(name))
}

fn is_generated(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("node_modules"))
        || folder.join("CACHEDIR.TAG").exists()
}
