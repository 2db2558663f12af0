//! An open archive, and the path that it was opened by.

use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use super::catalog::Content;
use super::index_file::{index_file, index_obstacle, index_path};
use crate::path::{display_name, is_address};
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_read::archive::{ArchiveReader, Info, OnFailedRead, Recovered};
use p16_read::index::{Index, IndexError, IndexFile};
use p16_read::plan::ArchiveSource;

/// A `.p16a` archive, open for reading. Clones are cheap and share the file.
///
/// ```
/// let archive = p16::Archive::open("tests/golden/1-fast-1.p16a")?;
/// let last = archive.game(archive.len())?;
/// assert_eq!(last.number(), archive.info().games);
/// # Ok::<(), p16::Error>(())
/// ```
#[derive(Clone)]
pub struct Archive {
    pub(crate) reader: ArchiveReader,
    pub(crate) path: Option<PathBuf>,
}

/// The index file beside an archive.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IndexInfo {
    /// Where it is.
    pub path: PathBuf,
    /// The length of the file.
    pub bytes: u64,
    /// Whether it belongs to the archive and queries can use it. Only its two ends were checked.
    pub current: bool,
}

/// Adds the likely reason why a web server has no archive at an address.
fn with_advice(error: Error, path: &Path) -> Error {
    use std::io::ErrorKind::{NotFound, PermissionDenied};

    let name = display_name(path);
    let is_refused = matches!(error.kind(), ErrorKind::Io(NotFound | PermissionDenied));
    let advice = if !is_refused || !is_address(path) || !name.starts_with(['h', 'H']) {
        return error;
    } else if Content::carried_by(path).is_some() {
        "catalog.json lists it, so that may need a new `p16 catalog`"
    } else if !name.ends_with(".p16a") {
        "the address of a folder ends in /"
    } else {
        return error;
    };
    Error::new(error.kind(), format_args!("{error}; {advice}"))
}

impl Archive {
    /// Opens a file, or an `http://`, `https://` or `s3://` address. It checks the block table, and
    /// leaves the games to be checked as they are read.
    pub fn open(path: impl AsRef<Path>) -> Result<Archive> {
        let path = path.as_ref();
        let storage = crate::storage::open(path).map_err(|error| with_advice(error, path))?;
        let reader = ArchiveReader::new(&display_name(path), storage)?;
        Content::carried_by(path).iter().try_for_each(|entry| entry.check(&reader))?;
        Ok(Archive { reader, path: Some(path.to_owned()) })
    }

    /// Opens an archive that is in memory.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Archive> {
        Ok(Archive {
            reader: ArchiveReader::new("archive in memory", Box::new(bytes))?,
            path: None,
        })
    }

    /// The number of games.
    pub fn len(&self) -> u64 {
        self.reader.len()
    }

    /// Whether there are no games.
    pub fn is_empty(&self) -> bool {
        self.reader.is_empty()
    }

    /// What is inside, and where the bytes go.
    pub fn info(&self) -> Info {
        self.reader.info()
    }

    /// The index beside this archive, if there is a file of that name.
    pub fn index_info(&self) -> Result<Option<IndexInfo>> {
        let Some((file, path)) = self.index().zip(self.path.as_deref().map(index_path)) else {
            return Ok(None);
        };
        let bytes = match &file.storage {
            Ok(storage) => storage.len(),
            Err(IndexError::Unreachable(error)) => return Err(error.clone()),
            Err(_) => path.metadata().at(path.display())?.len(),
        };
        let current = Index::open(file, self, self.fingerprint()?).is_ok();
        Ok(Some(IndexInfo { path, bytes, current }))
    }
}

/// Opens a file that may be damaged, as far as it can be opened.
pub fn recover(path: &Path, on_failed_read: OnFailedRead) -> Result<Recovered> {
    let recovered =
        Recovered::new(&display_name(path), crate::storage::open(path)?, on_failed_read)?;
    let entry = Content::carried_by(path).filter(|_| recovered.findings.damage.is_none());
    entry.iter().try_for_each(|entry| entry.check(&recovered.archive)).map(|()| recovered)
}

#[doc(hidden)]
impl ArchiveSource for Archive {
    fn archive(&self) -> Result<ArchiveReader> {
        Ok(self.reader.clone())
    }

    fn index(&self) -> Option<IndexFile> {
        index_file(self.path.as_ref()?)
    }

    fn index_obstacle(&self) -> Option<&'static str> {
        index_obstacle(self.path.as_ref()?)
    }
}

/// The methods of the reader serve p16 itself, and are not part of its API.
#[doc(hidden)]
impl Deref for Archive {
    type Target = ArchiveReader;

    fn deref(&self) -> &ArchiveReader {
        &self.reader
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive").field("name", &self.name()).field("games", &self.len()).finish()
    }
}
