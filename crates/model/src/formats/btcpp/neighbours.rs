//! The other files in which a tree's subtrees and the models of its nodes are looked for.
//!
//! The nearest place that has an ID settles it: first the files that the user names, then the tree's own folder, and
//! then the folders that the user names.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foreknow_source::{FileSystem, Source, folder_of};
use rustc_hash::{FxHashMap, FxHashSet};

use super::project::File;
use super::xml::Element;
use crate::Diagnostic;
use crate::formats::Format;

/// A larger file that only lies near a tree is taken to be something else.
const LARGEST_UNNAMED: u64 = 16 << 20;

/// Where the user says to look.
#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    /// Files and folders with subtrees. They must be there.
    pub(crate) subtrees: Vec<PathBuf>,
    /// Files with a `TreeNodesModel`. They must be there.
    pub(crate) palettes: Vec<PathBuf>,
    /// The files and folders of a check of several, and what has been read of them so far.
    pub(crate) together: Option<(Vec<PathBuf>, Arc<Cache>)>,
}

/// Lets a check of a folder read each neighbour once.
#[derive(Debug, Default)]
pub(crate) struct Cache(Mutex<FxHashMap<(PathBuf, Reach), Neighbourhood>>);

type Neighbourhood = Arc<[Neighbour]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Reach {
    File,
    Folder,
    FolderAndBelow,
}

#[derive(Debug)]
pub(super) struct Neighbour {
    /// The same however the file is reached.
    pub(super) identity: PathBuf,
    pub(super) path: PathBuf,
    pub(super) source: Arc<Source>,
    has_trees: bool,
    parsed: OnceLock<Result<File, Diagnostic>>,
}

impl Neighbour {
    fn new(files: &FileSystem, path: &Path, source: Arc<Source>) -> Self {
        let has_trees = source.text.contains("<BehaviorTree");
        Self { identity: files.identity(path), path: path.to_owned(), source, has_trees, parsed: OnceLock::new() }
    }

    pub(super) fn file(&self) -> Result<&File, &Diagnostic> {
        self.parsed.get_or_init(|| File::parse(&self.source)).as_ref()
    }

    /// The file, if it may speak of `id`. That spares parsing most of a large folder.
    fn file_with(&self, id: &str) -> Option<&File> {
        let is_escaped = id.contains(['&', '<', '>', '"', '\'']);
        if is_escaped || self.source.text.contains(id) { self.file().ok() } else { None }
    }
}

impl Cache {
    /// The tree files at a path. Any that cannot be read are left out, and are reported when they are checked.
    fn at(&self, files: &FileSystem, path: &Path, reach: Reach) -> Neighbourhood {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || {
            let mut paths = match reach {
                Reach::File => vec![path.to_owned()],
                Reach::Folder => files.list(path),
                Reach::FolderAndBelow => crate::folder::files_in(files, path),
            };
            paths.retain(|path| {
                let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
                let fits = || files.length(path).is_some_and(|length| length <= LARGEST_UNNAMED);
                let is_xml = Format::of(path).is_some_and(|format| format.name == super::NAME);
                is_xml && (reach == Reach::File || fits() && !is_hidden)
            });
            paths.sort();
            let paths = paths.iter().map(|path| path.strip_prefix(".").unwrap_or(path));
            paths.filter_map(|path| Some(Neighbour::new(files, path, files.peek_text(path).ok()?))).collect()
        };
        known.entry((path.to_owned(), reach)).or_insert_with(read).clone()
    }
}

/// The places to look in for one tree file, nearest first.
pub(super) struct Neighbours {
    own: PathBuf,
    /// Palettes that the user named. Their models count even if they hold trees too.
    palettes: Vec<Neighbour>,
    ranks: [Vec<Neighbourhood>; 3],
    /// The folders that the user named. A palette in a folder below one is for the trees beside it only.
    folders: Vec<PathBuf>,
}

/// What the nearest place has for an ID: nothing, one thing, or several that differ.
pub(super) type Found<'a> = Vec<(&'a Neighbour, &'a Element)>;

impl Neighbours {
    pub(super) fn of(files: &FileSystem, file: &Path, search: &Search) -> Result<Self, Diagnostic> {
        let (together, cache) = search.together.clone().unwrap_or_default();
        let is_folder = |path: &&PathBuf| files.is_folder(path);
        let read = |path: &PathBuf| {
            let neighbour = Neighbour::new(files, path, files.read_text(path)?);
            neighbour.file().map_err(Clone::clone)?;
            Ok(neighbour)
        };
        let palettes = search.palettes.iter().map(read).collect::<Result<Vec<_>, Diagnostic>>()?;
        let mut named =
            vec![search.subtrees.iter().filter(|path| !is_folder(path)).map(read).collect::<Result<_, _>>()?];
        named.extend(together.iter().filter(|path| !is_folder(path)).map(|path| cache.at(files, path, Reach::File)));
        let folders = Vec::from_iter(search.subtrees.iter().chain(&together).filter(is_folder));
        let below = folders.iter().map(|folder| cache.at(files, folder, Reach::FolderAndBelow)).collect();
        // A text that is not a file has no folder.
        let beside =
            if files.is_file(file) { vec![cache.at(files, folder_of(file), Reach::Folder)] } else { Vec::new() };
        let folders = folders.into_iter().map(|folder| files.identity(folder)).collect();
        Ok(Self { own: files.identity(file), palettes, ranks: [named, beside, below], folders })
    }

    fn ranked(&self, rank: usize) -> impl Iterator<Item = &Neighbour> {
        self.ranks[rank].iter().flat_map(|files| files.iter()).filter(|file| file.identity != self.own)
    }

    fn all(&self) -> impl Iterator<Item = &Neighbour> {
        (0..self.ranks.len()).flat_map(|rank| self.ranked(rank))
    }

    pub(super) fn trees(&self, id: &str) -> Found<'_> {
        let mut found = (0..self.ranks.len()).map(|rank| {
            let holders = self.ranked(rank).filter(|file| file.has_trees);
            let mut found = distinct(holders, |file| file.trees().filter(|tree| tree.tree_id() == id).last(), id);
            // Of several files that the user names, those beside the tree come first.
            let is_beside = |file: &Neighbour| file.identity.parent() == self.own.parent();
            if found.iter().any(|(holder, _)| is_beside(holder)) {
                found.retain(|(holder, _)| is_beside(holder));
            }
            found
        });
        found.find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub(super) fn models(&self, id: &str) -> Found<'_> {
        let is_near = |file: &Neighbour| self.folders.iter().any(|folder| file.identity.parent() == Some(folder));
        let palettes =
            |rank: usize| self.ranked(rank).filter(move |file| !file.has_trees && (rank < 2 || is_near(file)));
        let mut ranks = vec![Vec::from_iter(&self.palettes)];
        ranks.extend((0..self.ranks.len()).map(|rank| palettes(rank).collect()));
        let mut found =
            ranks.into_iter().map(|files| distinct(files, |file| file.models().find(|model| model.id() == id), id));
        found.find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// A file that speaks of `id` and cannot be parsed.
    pub(super) fn damaged(&self, id: &str) -> Option<&Diagnostic> {
        self.all().filter(|file| file.has_trees && file.source.text.contains(id)).find_map(|file| file.file().err())
    }
}

/// What `pick` finds in each file, leaving out what is found twice.
fn distinct<'a>(
    files: impl IntoIterator<Item = &'a Neighbour>,
    pick: impl Fn(&'a File) -> Option<&'a Element>,
    id: &str,
) -> Found<'a> {
    let mut seen = FxHashSet::default();
    let mut found: Found<'a> = Vec::new();
    for neighbour in files {
        let Some(file) = neighbour.file_with(id).filter(|_| seen.insert(&neighbour.identity)) else { continue };
        if let Some(element) =
            pick(file).filter(|element| found.iter().all(|(_, known)| !known.means_the_same(element)))
        {
            found.push((neighbour, element));
        }
    }
    found
}
