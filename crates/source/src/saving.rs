//! Writes files atomically: a reader sees the old content or the new, never a part.

use std::io::{self, Write};
use std::path::Path;

use crate::Diagnostic;
use crate::fence::permit;

/// How the name of a file starts while it is being written. Only a kill leaves one behind.
pub const UNFINISHED: &str = ".foreknow-unfinished-";

/// Makes a folder, and those above it.
pub fn make_folder(folder: &Path) -> Result<(), Diagnostic> {
    permit(folder).and_then(|()| std::fs::create_dir_all(folder)).map_err(|error| {
        let name = folder.to_string_lossy();
        Diagnostic::error("unwritable-file", format!("cannot make the folder `{name}`: {error}")).in_file(&name)
    })
}

/// Writes a whole file, or leaves it as it was.
pub fn save(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    replace(path, bytes).map_err(|error| {
        // The error's own text would name the temporary file.
        let (name, cause) = match error.kind() {
            io::ErrorKind::NotFound => (path.to_string_lossy(), "its folder does not exist".into()),
            io::ErrorKind::Other => (path.to_string_lossy(), error.to_string()),
            kind => (path.to_string_lossy(), kind.to_string()),
        };
        Diagnostic::error("unwritable-file", format!("cannot write `{name}`: {cause}")).in_file(&name)
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    permit(path)?;
    // A symbolic link stays one, and the file that it names is replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let old = path.metadata().ok();
    match &old {
        Some(old) if !old.is_file() => return std::fs::write(path, bytes),
        Some(old) if old.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        _ => {}
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file =
        tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, |name| std::fs::File::create_new(name))?;
    old.into_iter().try_for_each(|old| file.as_file().set_permissions(old.permissions()))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
