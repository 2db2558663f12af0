//! Finds the archives that paths stand for. A folder, or a prefix of S3, stands for those in it.

use std::path::{Path, PathBuf};

use crate::path::{SeenFiles, display_name, is_address, is_standard};
use crate::storage::remote;
use p16_chess::error::{At, Error, ErrorKind, Result};

/// The archives that several paths stand for, each once.
pub fn paths_at_all(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut seen = SeenFiles::default();
    let mut archives = Vec::new();
    for path in paths {
        archives.extend(paths_at(path.as_ref())?.into_iter().filter(|it| seen.is_new(it)));
    }
    Ok(archives)
}

/// An archive's own path, or the paths of a folder's `.p16a` files in the order of their names.
/// Hidden files are left out, and so is a link to another of them, such as `latest.p16a`.
pub(super) fn paths_at(path: &Path) -> Result<Vec<PathBuf>> {
    let Some(mut paths) = files_in(path)? else { return Ok(vec![path.to_owned()]) };
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        name.ends_with(b".p16a") && name[0] != b'.'
    });
    if paths.is_empty() {
        let kind = ErrorKind::Io(std::io::ErrorKind::NotFound);
        return Err(Error::at(kind, display_name(path), "the folder has no .p16a archives"));
    }
    paths.sort_by_cached_key(|path| (path.is_symlink(), path.clone()));
    let mut seen = SeenFiles::default();
    paths.retain(|path| seen.is_new(path));
    paths.sort();
    Ok(paths)
}

/// `None` unless the path is a folder.
fn files_in(path: &Path) -> Result<Option<Vec<PathBuf>>> {
    if is_address(path) {
        return remote::list_folder(path);
    }
    if is_standard(path) || !path.is_dir() {
        return Ok(None);
    }
    let paths = path.read_dir().and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    paths.map(Some).at(path.display())
}
