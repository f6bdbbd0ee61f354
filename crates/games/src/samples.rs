//! The example files, which ship inside the command.

use std::path::{Path, PathBuf};

use foreknow_evolve::{Candidate, Experiment};
use foreknow_model::{Diagnostic, Error, LoadOptions, Model};
use foreknow_source::{FileSystem, folder_of};

/// A file's name and text.
pub type Sample = (&'static str, &'static str);

/// Files to start from.
pub struct Template {
    pub name: &'static str,
    pub about: &'static str,
    /// The command to give the first file to, and what follows that file.
    pub next: [&'static str; 2],
    pub files: &'static [Sample],
}

macro_rules! samples {
    ($folder:literal: $($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!(env!("EXAMPLES"), $folder, $name)))),*]
    };
}

const OCEAN: [Sample; 4] = samples!("ocean/": "fish.toml", "stock.csv", "seven-fish.csv", "paper-design.toml");
const SCHEMA: Sample = samples!("": "machine.schema.json")[0];
const ZOMBIES: &[Sample] = &samples!("zombies/":
    "verified.toml", "zombies.toml", "zombie.rules.toml", "start.xml", "manual-1.xml", "manual-2.xml", "manual-3.xml",
    "small-3.toml", "small-6.toml", "small-12.toml", "medium-3.toml", "medium-6.toml", "medium-12.toml",
    "large-3.toml", "large-6.toml", "large-12.toml",
    "study.toml", "settings/paper.toml", "settings/random.toml", "settings/verify.toml",
);
const CHECK: [&str; 2] = ["check", ""];

pub const TEMPLATES: [Template; 6] = [
    Template {
        name: "machine",
        about: "A sentry's state machine, with rules",
        next: CHECK,
        files: &[samples!("": "sentry.toml")[0], SCHEMA],
    },
    Template {
        name: "guard",
        about: "A guard's behaviour tree, with rules",
        next: CHECK,
        files: &samples!("": "guard.xml", "guard.rules.toml"),
    },
    Template {
        name: "soldier",
        about: "The actions and goals of a soldier and a thief, and a tree that pursues one",
        next: ["plan", ""],
        files: &samples!("soldier/": "soldier.toml", "thief.toml", "raid.xml", "raid.rules.toml"),
    },
    Template {
        name: "ocean",
        about: "The machine that drives the ocean's fish, two rosters, and the paper's flawed design",
        next: CHECK,
        files: &[OCEAN[0], OCEAN[2], OCEAN[1], OCEAN[3], SCHEMA],
    },
    Template {
        name: "zombies",
        about: "Experiments that evolve a zombie's behaviour tree",
        next: ["evolve", " --out run"],
        files: ZOMBIES,
    },
    Template {
        name: "yard",
        about: "An experiment whose game is a program of its own, in Panda3D",
        next: ["adapter", ""],
        files: &samples!("yard/": "yard.toml", "watchman.xml", "watchman.rules.toml", "adapter.py", "yard.py"),
    },
];

impl Template {
    /// Writes its files in `folder`, unless that would replace one that differs. Returns their paths.
    pub fn write(&self, disk: &FileSystem, folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        // The schema is written beside the files that name it.
        let placed = |(name, text): &Sample| (folder.join(name), text.replacen("#:schema ../", "#:schema ./", 1));
        let files = Vec::from_iter(self.files.iter().map(placed));
        let is_in_the_way = |(path, text): &&(PathBuf, String)| {
            disk.exists(path) && !disk.read_bytes(path).is_ok_and(|bytes| bytes == text.as_bytes())
        };
        if let Some(name) = files.iter().find(is_in_the_way).map(|file| file.0.to_string_lossy()) {
            let error = Diagnostic::error("file-exists", format!("`{name}` is there already, so nothing was written"));
            return Err(error.in_file(&name).with_hint("name another folder".to_owned()));
        }
        for (path, text) in &files {
            disk.make_folder(folder_of(path))?;
            disk.save(path, text.as_bytes())?;
        }
        Ok(files.into_iter().map(|file| file.0).collect())
    }
}

/// The zombie experiment with this many zombies in a world, and its first hand-written tree.
/// Any other tree that it is given is read from `disk`.
pub fn zombies(disk: &FileSystem, count: usize) -> Result<(Experiment, Candidate), Error> {
    let samples = ZOMBIES.iter().fold(FileSystem::in_memory(), |files, &(name, text)| files.with_text(name, text));
    let experiment = Experiment::read_from(&samples, "zombies.toml".as_ref())?.set(&format!("agents = {count}"))?;
    let tree = experiment.candidate("manual-1.xml")?;
    Ok((experiment.file_system(disk), tree))
}

/// The usual fish, with the usual stock unless another roster is given.
pub fn ocean(roster: Option<&Path>) -> Result<Model, Error> {
    let stocked = roster.into_iter().fold(LoadOptions::new().roster_text(OCEAN[1].0, OCEAN[1].1), LoadOptions::roster);
    Model::parse_with(OCEAN[0].0, OCEAN[0].1, &stocked)
}
