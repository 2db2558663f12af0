//! Finds and opens the index that lies beside an archive.

use std::fs::File;
use std::io::ErrorKind::{NotFound, PermissionDenied};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::catalog::Content;
use crate::path::{display_name, is_address, is_standard, split_query};
use crate::storage::{FileStorage, remote};
use p16_chess::error::ErrorKind;
use p16_read::index::{IndexError, IndexFile};

/// Where an archive's index is. `x.p16a` has `x.p16i`, and any other name gains that extension.
/// A link to an archive shares its target's index, unless it has its own.
pub fn index_path(archive: &Path) -> PathBuf {
    let own = with_index_extension(archive);
    if archive.is_symlink() && !own.exists() {
        let shared = archive.canonicalize().map(|target| with_index_extension(&target));
        return shared.ok().filter(|shared| shared.exists()).unwrap_or(own);
    }
    own
}

fn with_index_extension(archive: &Path) -> PathBuf {
    if is_address(archive) {
        let address = archive.to_string_lossy();
        let (file, query) = split_query(&address);
        return format!("{}.p16i{query}", file.strip_suffix(".p16a").unwrap_or(file)).into();
    }
    match archive.extension() {
        Some(extension) if extension == "p16a" => archive.with_extension("p16i"),
        _ => archive.with_added_extension("p16i"),
    }
}

/// Why an index may be out of reach, if the archive's address says so.
pub fn index_obstacle(archive: &Path) -> Option<&'static str> {
    let address = archive.to_str().filter(|_| is_address(archive))?.to_ascii_lowercase();
    let is_signature = |field: &str| field.starts_with("sig=") || field.contains("signature=");
    split_query(&address).1.split(['?', '&']).any(is_signature).then_some(
        "a presigned address cannot reach an index, since its signature covers one file; \
        reading the archive instead",
    )
}

/// The index of the archive at a path. `None` if there is no file of that name.
pub fn index_file(archive: &Path) -> Option<IndexFile> {
    let path = (!is_standard(archive)).then(|| index_path(archive))?;
    let storage = if is_address(&path) {
        if Content::carried_by(archive).is_some_and(|entry| entry.index_bytes.is_none()) {
            return None;
        }
        match remote::open(&path) {
            Ok(storage) => Ok(storage),
            // S3 says that access is denied if it may not say that a key is missing.
            Err(error) if matches!(error.kind(), ErrorKind::Io(NotFound | PermissionDenied)) => {
                return None;
            }
            // Servers differ in how they refuse the signature of another file.
            Err(_) if index_obstacle(archive).is_some() => return None,
            Err(error) => Err(IndexError::Unreachable(error)),
        }
    } else if path.metadata().ok()?.is_file() {
        let storage = File::open(&path).map(Arc::new).and_then(FileStorage::new);
        storage.map(|storage| Box::new(storage) as _).map_err(IndexError::Unreadable)
    } else {
        // Opening a named pipe would wait for ever.
        Err(IndexError::NotIndex)
    };
    Some(IndexFile { name: display_name(&path), storage })
}
