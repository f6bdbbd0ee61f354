//! Whether a path stays within one folder.

use std::path::{Component, Path};

/// Whether `path` is, or would be made as, a plain file or a folder within `folder`, once its links are followed.
pub(super) fn leads_into(path: &Path, folder: &Path) -> bool {
    let Ok(path) = std::path::absolute(Path::new(".").join(path)) else { return false };
    let Some(known) = path.ancestors().find(|known| known.symlink_metadata().is_ok()) else { return false };
    let is_plain = |rest: &Path| rest.components().all(|part| matches!(part, Component::Normal(_)));
    path.strip_prefix(known).is_ok_and(is_plain)
        && known.canonicalize().is_ok_and(|real| real.starts_with(folder) && (real.is_file() || real.is_dir()))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_and_dots_do_not_lead_out() {
        let outer = tempfile::tempdir().unwrap();
        let folder = outer.path().canonicalize().unwrap().join("mine");
        std::fs::create_dir_all(folder.join("deep")).unwrap();
        symlink("..", folder.join("up")).unwrap();
        symlink("../absent", folder.join("dangling")).unwrap();
        symlink("deep", folder.join("near")).unwrap();
        for inside in ["a.xml", "new/new/a.xml", "deep/../a.xml", "near/a.xml", "up/mine/a.xml"] {
            assert!(leads_into(&folder.join(inside), &folder), "{inside}");
        }
        for outside in ["../a.xml", "../mine2/a.xml", "up/a.xml", "dangling", "new/../../a.xml", "/a.xml"] {
            assert!(!leads_into(&folder.join(outside), &folder), "{outside}");
        }
    }
}
