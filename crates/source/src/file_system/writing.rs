//! Changes to the disk. A file is written atomically: a reader sees the old content or the new, never a part.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::{FileSystem, folder_of};
use crate::Diagnostic;

/// How the name of a file starts while it is being written. Only a kill leaves one behind.
pub const UNFINISHED: &str = ".foreknow-unfinished-";

impl FileSystem {
    /// Makes a folder, and those above it.
    pub fn make_folder(&self, folder: &Path) -> Result<(), Diagnostic> {
        self.permit(folder).and_then(|()| std::fs::create_dir_all(folder)).map_err(|error| {
            let name = folder.to_string_lossy();
            Diagnostic::error("unwritable-file", format!("cannot make the folder `{name}`: {error}")).in_file(&name)
        })
    }

    /// Writes a whole file, or leaves it as it was.
    pub fn save(&self, path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.permit(path).and_then(|()| replace(path, bytes)).map_err(|error| {
            // The error's own text would name the temporary file.
            let cause = match error.kind() {
                io::ErrorKind::NotFound => "its folder does not exist".into(),
                io::ErrorKind::Other => error.to_string(),
                kind => kind.to_string(),
            };
            let name = path.to_string_lossy();
            Diagnostic::error("unwritable-file", format!("cannot write `{name}`: {cause}")).in_file(&name)
        })
    }

    /// Removes a file. Of a link, only the link goes, so it is its folder that must be permitted.
    pub fn remove(&self, path: &Path) -> io::Result<()> {
        self.permit(folder_of(path))?;
        std::fs::remove_file(path)
    }

    /// Opens a file to hold a lock on, and makes it if need be.
    pub fn open_lock(&self, path: &Path) -> io::Result<File> {
        self.permit(path)?;
        File::options().create(true).append(true).open(path)
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A symbolic link stays one, and the file that it names is replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let old = path.metadata().ok();
    match &old {
        Some(old) if !old.is_file() => return std::fs::write(path, bytes),
        Some(old) if old.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        _ => {}
    }
    let mut file =
        tempfile::Builder::new().prefix(UNFINISHED).make_in(folder_of(&path), |name| File::create_new(name))?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
