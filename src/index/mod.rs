//! The index: a side file, `x.p16i` beside `x.p16a`, that says which games may hold a position, a
//! player or a Lichess id, and tallies the popular positions. `docs/index-format.md` specifies it.
//! `build` writes one and `Index` reads one. What to ask it is for `query`.

mod bits;
mod builder;
mod class;
mod counts;
mod footer;
mod keys;
mod next_move;
mod pages;
mod popular;
mod postings;
mod problems;
mod reader;
mod records;
mod rows;
mod runs;
mod state;
#[cfg(test)]
mod tests;

pub use builder::build;
pub use class::{Class, VariantClass};
pub use counts::Counts;
pub use keys::Placement;
#[cfg(feature = "dev")]
pub use keys::RUNGS;
pub use popular::{Branch, Popular, Ranking};
pub use reader::{Index, Lookup};
pub use rows::GameRow;
pub use runs::Candidates;
pub use state::VisitState;

use std::fs::File;
use std::io::{
    self,
    ErrorKind::{NotFound, PermissionDenied},
};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::archive::Archive;
use crate::path::{display_name, is_address, is_standard, split_query};
use crate::storage::{FileStorage, ReadError, Storage, remote};
use p16_chess::error::{Error, ErrorKind};
use p16_codec::DecodeError;

/// Where an archive's index is. `x.p16a` has `x.p16i`, and any other name gains that extension.
/// A link to an archive shares its target's index, unless it has its own.
pub fn path_beside(archive: &Path) -> PathBuf {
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

/// An index file whose content has not been looked at.
pub struct IndexFile {
    pub path: PathBuf,
    pub storage: Result<Box<dyn Storage>, IndexError>,
}

impl IndexFile {
    /// `None` if there is no such file.
    pub fn open(path: PathBuf) -> Option<IndexFile> {
        let storage = if is_address(&path) {
            match remote::open(&path) {
                Ok(storage) => Ok(storage),
                // S3 says that access is denied if it may not say that a key is missing.
                Err(error)
                    if matches!(error.kind(), ErrorKind::Io(NotFound | PermissionDenied)) =>
                {
                    return None;
                }
                Err(error) => Err(IndexError::Unreachable(error)),
            }
        } else if path.metadata().ok()?.is_file() {
            let storage = File::open(&path).map(Arc::new).and_then(FileStorage::new);
            storage.map(|storage| Box::new(storage) as _).map_err(IndexError::Unreadable)
        } else {
            // Opening a named pipe would wait for ever.
            Err(IndexError::NotIndex)
        };
        Some(IndexFile { path, storage })
    }
}

impl Archive {
    /// Its index, if there is a file of that name.
    pub(crate) fn index_file(&self) -> Option<IndexFile> {
        IndexFile::open(path_beside(self.path().filter(|path| !is_standard(path))?))
    }
}

/// Why an index cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("the index is stale: the archive or p16 has changed since it was made")]
    Stale,
    #[error("the index is damaged: {0}")]
    Damaged(&'static str),
    #[error("the index is damaged, or is some other file")]
    NotIndex,
    #[error("the index has format version {0}, which needs a newer p16")]
    Newer(u32),
    #[error("the index cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("{0}")]
    Unreachable(Error),
}

impl IndexError {
    const DAMAGED: IndexError = IndexError::Damaged("it fails a checksum");
    const CUT_SHORT: IndexError = IndexError::Damaged("it is cut short or overwritten");

    /// As the failure of a job that needs the index at `path` to be sound.
    pub fn at_file(&self, path: &Path) -> Error {
        let kind = match self {
            IndexError::Stale => ErrorKind::Mismatch,
            IndexError::Damaged(_) | IndexError::NotIndex => ErrorKind::Damaged,
            IndexError::Newer(_) => ErrorKind::Unsupported,
            IndexError::Unreadable(error) => ErrorKind::Io(error.kind()),
            IndexError::Unreachable(error) => return error.clone(),
        };
        Error::at(kind, display_name(path), self)
    }
}

impl From<ReadError> for IndexError {
    fn from(error: ReadError) -> IndexError {
        match error {
            ReadError::PastEnd => IndexError::CUT_SHORT,
            ReadError::Io(error) => IndexError::Unreadable(error),
        }
    }
}

/// Pages are parsed with the readers of columns.
impl From<DecodeError> for IndexError {
    fn from(_: DecodeError) -> IndexError {
        IndexError::Damaged("a page does not decode")
    }
}
