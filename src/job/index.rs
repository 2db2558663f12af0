//! Builds an archive's index, and finds out what state an existing one is in.

use std::io::BufWriter;
use std::path::Path;
use std::sync::Arc;

use super::Job;
use crate::archive::{Archive, IndexInfo, index_file, index_path};
use crate::index_builder::KnownLines;
use crate::path::{display_name, is_address, is_standard};
use crate::storage::{Content, Output};
use crate::sys::FileInfo;
use crate::{index_builder, sys};
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_read::ArchiveReader;
use p16_read::index::{Index, IndexError, IndexFile};

/// From this many on, reading the head of every block slows a query down.
const MANY_BLOCKS: usize = 1000;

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

/// Whether an archive that is written to `path` will be a file.
pub(super) fn can_be_indexed(path: &Path) -> bool {
    !is_standard(path)
        && !is_address(path)
        && !sys::names_descriptor(path)
        && (path.is_file() || !path.exists())
}

pub(super) fn has_index(archive: &Path) -> bool {
    !is_standard(archive) && index_path(archive).exists()
}

impl Job<'_> {
    /// Builds the index of an archive: `x.p16i` beside `x.p16a`. Queries then use it by themselves.
    ///
    /// An index that is current and sound is left alone, and one that is stale or damaged is
    /// replaced. With [`Job::overwrite`] it is always built, and replaces any other file of that name but an archive.
    pub fn index(&mut self, archive: impl AsRef<Path>) -> Result<Indexed> {
        let indexed = self.build_index(archive.as_ref())?;
        self.refresh_catalog(archive.as_ref()).map(|()| indexed)
    }

    /// From now on, the blocks that are encoded leave their moves for the next index.
    pub(super) fn prepare_index(&mut self, output: &Output) {
        self.known_lines = KnownLines::new(&output.scratch_folder()).ok().map(Arc::new);
    }

    /// Like [`Job::index`], for a job that refreshes the catalog by itself.
    pub(super) fn build_index(&mut self, source: &Path) -> Result<Indexed> {
        let known_lines = self.known_lines.take();
        if !can_be_indexed(source) {
            let cause = "is not a file, so there is no place for its index";
            return Err(Error::at(ErrorKind::InvalidArgument, display_name(source), cause));
        }
        let archive = Archive::open(source)?;
        let path = index_path(source);
        let name = path.display().to_string();
        let indexed = |bytes, skipped| Indexed {
            index: IndexInfo { path: path.clone(), bytes, current: true },
            games: archive.len(),
            skipped,
        };
        if let Some(file) = index_file(source).filter(|_| !self.overwrite) {
            match self.check_index_file(file, &archive)? {
                Ok(bytes) => return Ok(indexed(bytes, true)),
                Err(IndexError::Stale | IndexError::Damaged(_)) => {}
                Err(IndexError::NotIndex) => {
                    let kind = ErrorKind::Io(std::io::ErrorKind::AlreadyExists);
                    return Err(Error::at(kind, name, "already exists, and is not an index"));
                }
                Err(error) => return Err(error.at_file(&name)),
            }
        }
        if path.exists() && (!path.is_file() || Archive::open(&path).is_ok()) {
            let cause = "is in the way: it is an archive, or not a file";
            return Err(Error::at(ErrorKind::BadInput, name, cause));
        }
        let mut output = Output::create(&path, Content::Binary, &[source], true)?;
        output.keep_permissions_of(FileInfo::at(source).at(source.display())?);
        let folder = output.scratch_folder();
        let writer = BufWriter::with_capacity(1 << 20, &mut output);
        let bytes =
            index_builder::build(&mut self.runner, &archive, known_lines, &folder, &name, writer)?;
        output.commit()?;
        if archive.table().digest.is_none() && archive.entries().len() > MANY_BLOCKS {
            self.runner.warnings.send(format_args!(
                "{}: an older p16 wrote it, so each query has to look at every block; \
                a copy made by `p16 merge` or `p16 repack` answers sooner",
                archive.name()
            ));
        }
        Ok(indexed(bytes, false))
    }

    /// Warns if an archive has an index that no longer belongs to it.
    pub(super) fn warn_of_stale_index(&self, archive: &Path) {
        let index = Archive::open(archive).and_then(|archive| archive.index_info());
        if let Ok(Some(IndexInfo { path, current: false, .. })) = index {
            self.runner.warnings.send(format_args!(
                "{}; `p16 index` makes a new one",
                IndexError::Stale.at_file(&display_name(&path))
            ));
        }
    }

    /// Fails unless the index of an archive, if it has one, is current and sound in every byte.
    pub(super) fn check_index(&mut self, path: &Path, archive: &ArchiveReader) -> Result<()> {
        let Some(file) = index_file(path) else { return Ok(()) };
        let name = file.name.clone();
        let Err(error) = self.check_index_file(file, archive)? else { return Ok(()) };
        let force =
            if matches!(error, IndexError::NotIndex | IndexError::Newer(_)) { " -f" } else { "" };
        let error = error.at_file(&name);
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
        archive: &ArchiveReader,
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
