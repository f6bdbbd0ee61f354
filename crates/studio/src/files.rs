//! The folder: listing it, and reading and saving its texts. A save names the version that it replaces.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use foreknow_games::samples::TEMPLATES;
use foreknow_model::folder::files_in;
use foreknow_model::formats::{FORMATS, FileKind, Format, baked, kind_of};
use foreknow_model::{Diagnostic, Error, LoadOptions, Model};
use foreknow_source::{FileSystem, Stamp, TextFile, folder_of};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::api::{Reply, locked, usage_error};
use crate::versions::Version;

const LARGEST_TEXT: u64 = 4 << 20;

/// A path from the page. It is within the folder, and nothing on it is hidden.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Name(String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let is_plain = |part| matches!(part, Component::Normal(word) if !word.as_encoded_bytes().starts_with(b"."));
        if !name.is_empty() && Path::new(&name).components().all(is_plain) {
            Ok(Self(name))
        } else {
            Err(format!("`{name}` is hidden, or lies outside the studio's folder"))
        }
    }
}

impl Name {
    pub(crate) fn text(&self) -> &str {
        &self.0
    }

    pub(crate) fn path(&self) -> &Path {
        Path::new(&self.0)
    }

    pub(crate) fn extension(&self) -> String {
        self.path().extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }
}

/// Loads a model, with the files that it names.
pub(crate) fn load(disk: &FileSystem, name: &Name) -> Result<Model, Error> {
    Model::read_with(name.path(), &LoadOptions::new().file_system(disk))
}

/// The one spelling of a path that a file names: from the folder, with `/`, and without `.` or `..`.
pub(crate) fn page_path(path: impl AsRef<Path>) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let path = path.as_ref();
    let mut parts = Vec::new();
    for part in path.strip_prefix(here).unwrap_or(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if parts.last().is_some_and(|last| last != "..") => drop(parts.pop()),
            _ => parts.push(part.as_os_str().to_string_lossy()),
        }
    }
    parts.join("/")
}

/// `None` if there is no such file.
pub(crate) fn bytes_of(disk: &FileSystem, name: &Name, most: u64) -> Result<Option<Vec<u8>>, Diagnostic> {
    let mut bytes = Vec::new();
    let cause = match disk.open(name.path()).and_then(|file| file.take(most + 1).read_to_end(&mut bytes)) {
        Ok(length) if length as u64 <= most => return Ok(Some(bytes)),
        Ok(_) => format!("the studio opens such a file up to {} MiB", most >> 20),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => error.to_string(),
    };
    Err(Diagnostic::error("unreadable-file", format!("cannot read `{}`: {cause}", name.0)).in_file(&name.0))
}

/// A text as it is on disk. A file that is not there has neither text nor version.
#[derive(Default)]
pub(crate) struct Stored {
    pub(crate) text: Option<String>,
    version: Option<Version>,
    file: Option<TextFile>,
}

pub(crate) fn stored(disk: &FileSystem, name: &Name) -> Result<Stored, Diagnostic> {
    stored_as(disk, name, None)
}

/// If the file still has the bytes of `base`, it is read in that version's encoding.
fn stored_as(disk: &FileSystem, name: &Name, base: Option<Version>) -> Result<Stored, Diagnostic> {
    if !is_editable(name.path()) {
        let editable = FORMATS
            .iter()
            .filter(|format| format.is_text && !format.is_of_engine())
            .flat_map(|format| format.extensions);
        let editable = Vec::from_iter(editable.copied()).join(", .");
        return Err(usage_error(format!("the studio edits only files that end in .{editable}")));
    }
    let Some(bytes) = bytes_of(disk, name, LARGEST_TEXT)? else { return Ok(Stored::default()) };
    let file = match base.filter(|base| base.is_of(&bytes)) {
        Some(base) => TextFile::with_encoding(bytes, base.encoding),
        None => TextFile::new(bytes),
    };
    let text =
        file.text().ok_or_else(|| usage_error(format!("`{}` is not a text file, or its text is damaged", name.0)))?;
    Ok(Stored { text: Some(text), version: Some(Version::of(&file)), file: Some(file) })
}

/// Those of the files whose versions are not the `known` ones. One that cannot be read has its problem as its version.
pub(crate) fn changed(disk: &FileSystem, known: &BTreeMap<Name, Option<String>>) -> Value {
    let mut changed = serde_json::Map::new();
    for (name, known) in known {
        let state = match stored_as(disk, name, known.as_deref().and_then(Version::parse)) {
            Ok(Stored { text, version, .. }) => {
                json!({ "text": text, "version": version.map(|version| version.to_string()) })
            }
            // Its stamp stands for its version, so that the page sees the engine's editor save it.
            Err(_) if is_of_engine(name.path()) => {
                let problem = format!("The studio only shows `{}`. Change it in its own editor.", name.0);
                json!({ "text": null, "version": format!("{:?}", disk.stamp(name.path())), "problem": problem })
            }
            Err(error) => json!({ "text": null, "version": error.message(), "problem": error.message() }),
        };
        if state["version"].as_str() != known.as_deref() {
            changed.insert(name.text().to_owned(), state);
        }
    }
    changed.into()
}

/// Saves `text`, and changes only the bytes that differ, unless the whole file is to become UTF-8. If the file is no
/// longer at version `base`, it is left as it is, and `text` is saved beside it.
pub(crate) fn store(disk: &FileSystem, name: &Name, text: &str, base: Option<&str>, as_utf8: bool) -> Reply {
    let base = base.and_then(Version::parse);
    let old = stored_as(disk, name, base)?;
    let too_large = || usage_error("the studio saves only text, and up to 4 MiB of it");
    // No character takes less than a byte in any encoding.
    if text.chars().count() as u64 > LARGEST_TEXT || text.contains('\0') {
        return Err(too_large().into());
    }
    let is_conflict = old.text.as_deref().is_some_and(|theirs| theirs != text) && old.version != base;
    let old_file = old.file.unwrap_or_else(|| TextFile::new(Vec::new()));
    let new = match old_file.edited(name.text(), text) {
        _ if as_utf8 => old_file.edited_as_utf8(name.text(), text)?,
        // The copy is a new file, and must not be lost for what the other editor's encoding lacks.
        Err(_) if is_conflict => old_file.edited_as_utf8(name.text(), text)?,
        edited => edited?,
    };
    if new.bytes().len() as u64 > LARGEST_TEXT {
        return Err(too_large().into());
    }
    if is_conflict {
        let copy = |number: usize| name.path().with_extension(format!("conflict-{number}.{}", name.extension()));
        let copy = (1..).map(copy).find(|copy| !disk.exists(copy)).unwrap_or_default();
        disk.save(&copy, new.bytes())?;
        let version = old.version.map(|version| version.to_string());
        return Ok(json!({ "version": version, "theirs": old.text, "copy": page_path(copy) }));
    }
    disk.make_folder(folder_of(name.path()))?;
    disk.save(name.path(), new.bytes())?;
    // A conversion also changes an XML declaration.
    let converted = if as_utf8 { new.text() } else { None };
    Ok(json!({ "version": Version::of(&new).to_string(), "converted": converted }))
}

pub(crate) fn from_template(disk: &FileSystem, name: &str, folder: Option<&Name>) -> Reply {
    let template = TEMPLATES
        .iter()
        .find(|template| template.name == name)
        .ok_or_else(|| usage_error("there is no such template"))?;
    Ok(page_path(&template.write(disk, folder.map_or(Path::new(""), Name::path))?[0]).into())
}

/// What a file was found to be, and its stamp then.
struct Listed {
    stamp: Option<Stamp>,
    kind: Option<&'static str>,
}

/// What each file was found to be, so that only those that change are read again.
#[derive(Default)]
pub(crate) struct Listing(Mutex<BTreeMap<PathBuf, Listed>>);

fn kind(disk: &FileSystem, path: &Path) -> Option<&'static str> {
    // A link may lead out of the folder. One that leads nowhere is not listed either.
    if !disk.is_file(path) {
        return None;
    }
    // Most of a game's binary assets are of no interest, and that is quicker to see than whether they lie in a run.
    if !is_editable(path) && !baked::is_recording(disk, path) && !kind_of(disk, path).is_some_and(FileKind::is_model) {
        return None;
    }
    // Of all that a run leaves, only its result is of interest.
    let is_a_run = |folder: &&Path| {
        ["checkpoint.json", "run-1/checkpoint.json"].iter().any(|name| disk.is_file(&folder.join(name)))
    };
    let run = path.ancestors().skip(1).filter(|folder| folder.file_name().is_some()).filter(is_a_run).last();
    if run.is_some_and(|run| ["best.xml", "closest.xml"].iter().all(|name| run.join(name) != path)) {
        return None;
    }
    if baked::is_recording(disk, path) {
        return Some("recording");
    }
    Some(match kind_of(disk, path)? {
        FileKind::Tree => "tree",
        FileKind::Machine => "machine",
        FileKind::FindMe => "kripke",
        FileKind::Smv => "smv",
        FileKind::Experiment => "experiment",
        FileKind::Actions | FileKind::Scene | FileKind::Rules | FileKind::Companion | FileKind::Unclear(_)
            if is_editable(path) =>
        {
            "text"
        }
        FileKind::Actions
        | FileKind::Scene
        | FileKind::Rules
        | FileKind::Companion
        | FileKind::Unclear(_)
        | FileKind::Other
        | FileKind::OtherAsset => {
            return None;
        }
    })
}

fn is_editable(path: &Path) -> bool {
    Format::of(path).is_some_and(|format| format.is_text && !format.is_of_engine())
}

pub(crate) fn is_of_engine(path: &Path) -> bool {
    Format::of(path).is_some_and(Format::is_of_engine)
}

impl Listing {
    pub(crate) fn list(&self, disk: &FileSystem) -> Value {
        let mut known = locked(&self.0);
        let look_at = |path: PathBuf| {
            let stamp = disk.stamp(&path);
            let kind = match known.get(&path) {
                Some(old) if old.stamp == stamp => old.kind,
                _ => kind(disk, &path),
            };
            (path, Listed { stamp, kind })
        };
        let mut paths = files_in(disk, Path::new("."));
        paths.retain(|path| Format::of(path).is_some());
        *known = paths.into_iter().map(look_at).collect();
        let files = known.iter().filter_map(|(path, Listed { stamp, kind })| {
            let kind = (*kind)?;
            // The page holds no version of a recording, so this is how it sees one change.
            let stamp = (kind == "recording").then(|| format!("{stamp:?}"));
            Some(json!({ "path": page_path(path), "kind": kind, "stamp": stamp }))
        });
        let templates = TEMPLATES.iter().map(|template| json!({ "name": template.name, "about": template.about }));
        let folder = std::env::current_dir().unwrap_or_default();
        let folder = folder.file_name().unwrap_or_default().to_string_lossy();
        json!({ "folder": folder, "files": Value::from_iter(files), "templates": Value::from_iter(templates) })
    }
}
