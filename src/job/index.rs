//! Builds an archive's index, and finds out what state an existing one is in.

use std::io::BufWriter;
use std::path::{Path, PathBuf};

use super::{Job, Packed};
use crate::archive::Archive;
use crate::index::{self, Index, IndexError, IndexFile};
use crate::path::{display_name, is_address, is_standard};
use crate::storage::UnnamedFile;
use p16_chess::error::{At, Error, ErrorKind, Result};

/// From this many on, reading the head of every block slows a query down.
const MANY_BLOCKS: usize = 1000;

/// The index file beside an archive.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IndexInfo {
    /// Where it is.
    pub path: PathBuf,
    /// Its length.
    pub bytes: u64,
    /// Whether it belongs to the archive and queries can use it. Only its two ends were checked.
    pub current: bool,
}

/// What [`Job::index`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Indexed {
    /// The index.
    pub index: IndexInfo,
    /// The games of its archive.
    pub games: u64,
    /// Whether the index was there already, current and sound.
    pub skipped: bool,
}

impl Archive {
    /// The index beside this archive, if there is a file of that name.
    pub fn index_info(&self) -> Result<Option<IndexInfo>> {
        let Some(file) = self.index_file() else { return Ok(None) };
        let path = file.path.clone();
        let bytes = match &file.storage {
            Ok(storage) => storage.len(),
            Err(IndexError::Unreachable(error)) => return Err(error.clone()),
            Err(_) => path.metadata().at(path.display())?.len(),
        };
        let current = Index::open(file, self, self.fingerprint()?).is_ok();
        Ok(Some(IndexInfo { path, bytes, current }))
    }
}

/// Whether an archive that is written to `path` will be a file.
pub(super) fn can_be_indexed(path: &Path) -> bool {
    let names_descriptor =
        ["/dev/stdin", "/dev/stdout", "/dev/fd", "/proc"].iter().any(|it| path.starts_with(it));
    !is_standard(path)
        && !is_address(path)
        && !names_descriptor
        && (path.is_file() || !path.exists())
}

pub(super) fn has_index(archive: &Path) -> bool {
    !is_standard(archive) && index::path_beside(archive).exists()
}

impl Job<'_> {
    /// Builds the index of an archive: `x.p16i` beside `x.p16a`. Queries then use it by themselves.
    ///
    /// An index that is current and sound is left alone, and one that is stale or damaged is
    /// replaced. With [`Job::overwrite`] it is always built, and replaces any other file of that name but an archive.
    pub fn index(&mut self, archive: impl AsRef<Path>) -> Result<Indexed> {
        let source = archive.as_ref();
        if !can_be_indexed(source) {
            let cause = "is not a file, so there is no place for its index";
            return Err(Error::at(ErrorKind::InvalidArgument, display_name(source), cause));
        }
        let archive = Archive::open(source)?;
        let path = index::path_beside(source);
        let name = path.display().to_string();
        let indexed = |bytes, skipped| Indexed {
            index: IndexInfo { path: path.clone(), bytes, current: true },
            games: archive.len(),
            skipped,
        };
        if let Some(file) = archive.index_file().filter(|_| !self.runner.overwrite) {
            match self.check_index_file(file, &archive)? {
                Ok(bytes) => return Ok(indexed(bytes, true)),
                Err(IndexError::Stale | IndexError::Damaged(_)) => {}
                Err(IndexError::NotIndex) => {
                    let kind = ErrorKind::Io(std::io::ErrorKind::AlreadyExists);
                    return Err(Error::at(kind, name, "already exists, and is not an index"));
                }
                Err(error) => return Err(error.at_file(&path)),
            }
        }
        // A link is followed, as for every output.
        let target = path.canonicalize().unwrap_or_else(|_| path.clone());
        if target.exists() && (!target.is_file() || Archive::open(&target).is_ok()) {
            let cause = "is in the way: it is an archive, or not a file";
            return Err(Error::at(ErrorKind::BadInput, name, cause));
        }
        let output =
            UnnamedFile::create(&target, &source.metadata().at(source.display())?).at(&name)?;
        let writer = BufWriter::with_capacity(1 << 20, output.file());
        let bytes = index::build(&mut self.runner, &archive, output.folder(), &name, writer)?;
        output.commit().at(&name)?;
        if archive.table().digest.is_none() && archive.entries().len() > MANY_BLOCKS {
            self.runner.warnings.send(format_args!(
                "{}: an older p16 wrote it, so each query has to look at every block; \
                a copy made by `p16 merge` or `p16 repack` answers sooner",
                archive.name()
            ));
        }
        Ok(indexed(bytes, false))
    }

    /// Builds the index of an archive that has just changed. The change itself succeeded and must
    /// not be run again, so a failure here is a warning.
    pub(super) fn renew_index(&mut self, archive: &Path, packed: &mut Packed) -> Result<()> {
        match self.index(archive) {
            Ok(indexed) => packed.index = Some(indexed),
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => packed.warnings.push(format!("the index is not up to date: {error}")),
        }
        Ok(())
    }

    /// Warns if an archive has an index that no longer belongs to it.
    pub(super) fn warn_of_stale_index(&self, archive: &Path) {
        let index = Archive::open(archive).and_then(|archive| archive.index_info());
        if let Ok(Some(IndexInfo { path, current: false, .. })) = index {
            self.runner.warnings.send(format_args!(
                "{}; `p16 index` makes a new one",
                IndexError::Stale.at_file(&path)
            ));
        }
    }

    /// Fails unless the index of an archive, if it has one, is current and sound in every byte.
    pub(super) fn check_index(&mut self, archive: &Archive) -> Result<()> {
        let Some(file) = archive.index_file() else { return Ok(()) };
        let path = file.path.clone();
        let Err(error) = self.check_index_file(file, archive)? else { return Ok(()) };
        let force =
            if matches!(error, IndexError::NotIndex | IndexError::Newer(_)) { " -f" } else { "" };
        let error = error.at_file(&path);
        Err(Error::new(
            error.kind(),
            format_args!(
                "{error}; the archive itself is sound, and `p16 index{force}` makes a new index"
            ),
        ))
    }

    /// The length of a sound index, or its flaw.
    fn check_index_file(
        &mut self,
        file: IndexFile,
        archive: &Archive,
    ) -> Result<Result<u64, IndexError>> {
        let mut progress = Ok(());
        let checked = Index::open(file, archive, archive.fingerprint()?).and_then(|index| {
            index.check(|done, total| {
                progress = self.runner.report(done, Some(total));
                progress.is_ok()
            })?;
            Ok(index.bytes())
        });
        progress.map(|()| checked)
    }
}
