//! Finds the archives that paths stand for. A folder stands for those in it, whether it is on a
//! disk, a prefix of S3, or on a web server with a catalog.

use std::path::{Path, PathBuf};

use super::catalog::{self, is_archive_name};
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

/// An archive's own path, or the paths of a folder's archives.
pub(super) fn paths_at(path: &Path) -> Result<Vec<PathBuf>> {
    let paths = if let Some(listed) = catalog::listed_at(path)? {
        Some(listed)
    } else if is_address(path) {
        remote::list_folder(path)?.map(archives_among)
    } else {
        (!is_standard(path) && path.is_dir()).then(|| archives_in(path)).transpose()?
    };
    if paths.as_ref().is_some_and(Vec::is_empty) {
        let kind = ErrorKind::Io(std::io::ErrorKind::NotFound);
        return Err(Error::at(kind, display_name(path), "the folder has no .p16a archives"));
    }
    Ok(paths.unwrap_or_else(|| vec![path.to_owned()]))
}

/// The archives of a folder on a disk.
pub fn archives_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = folder.read_dir().and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    paths.map(archives_among).at(folder.display())
}

/// The `.p16a` files in the order of their names. Hidden files are left out, and so is a link to
/// another of them, such as `latest.p16a`.
fn archives_among(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.retain(|path| is_archive_name(path.file_name().unwrap_or_default().as_encoded_bytes()));
    paths.sort_by_cached_key(|path| (path.is_symlink(), path.clone()));
    let mut seen = SeenFiles::default();
    paths.retain(|path| seen.is_new(path));
    paths.sort();
    paths
}
