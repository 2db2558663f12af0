//! An archive and the output for its new version, which may take its place. `repack` and `remove`
//! share this: the lock, the permissions and the index.

use std::path::Path;

use super::index::{can_be_indexed, has_index};
use super::publish::ReplacedFile;
use super::{Job, Packed};
use crate::archive::Archive;
use crate::path::{display_name, is_address, is_standard};
use crate::storage::{Content, Output};
use crate::sys::FileInfo;
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_read::plan::ArchiveSource;

pub struct Revision<'a> {
    pub old: Archive,
    pub output: Output,
    output_path: &'a Path,
    /// Set if the new version replaces the old one.
    replaced: Option<ReplacedFile<'a>>,
}

/// Whether two paths lead to one file name in one folder, through any symbolic links.
pub fn is_in_place(archive: &Path, output: &Path) -> bool {
    let resolve = |path: &Path| path.canonicalize().ok().filter(|_| !is_standard(path));
    // Some drives of Windows cannot resolve a path.
    let is_same = archive == output && !is_standard(archive);
    archive.is_file() && (is_same || resolve(archive).is_some_and(|it| Some(it) == resolve(output)))
}

impl<'a> Revision<'a> {
    fn open(path: &'a Path, output_path: &'a Path, overwrite: bool) -> Result<Revision<'a>> {
        if path == output_path && is_address(path) {
            let cause = "an address can only be read, so the new archive needs a name of its own";
            return Err(Error::at(ErrorKind::InvalidArgument, display_name(path), cause));
        }
        let is_stream = is_standard(path) || is_address(path);
        let metadata = if is_stream { None } else { Some(FileInfo::at(path).at(path.display())?) };
        let is_in_place = is_in_place(path, output_path);
        if path == output_path && !is_in_place && !is_standard(path) {
            let cause = "is not a file, and cannot be changed in place";
            return Err(Error::at(ErrorKind::BadInput, path.display(), cause));
        }
        // The lock comes before the archive is opened, so that no append slips in between.
        let mut output = match is_in_place {
            true => Output::create(path, Content::Binary, &[] as &[&Path], true)?,
            false => Output::create(output_path, Content::Binary, &[path], overwrite)?,
        };
        if let Some(metadata) = metadata {
            output.keep_permissions_of(metadata);
        }
        let replaced = is_in_place.then(|| ReplacedFile::at(path)).transpose()?;
        Ok(Revision { old: Archive::open(path)?, output, output_path, replaced })
    }

    fn gets_index(&self) -> bool {
        can_be_indexed(self.output_path)
            && (has_index(self.output_path) || self.old.index().is_some())
    }

    pub fn is_in_place(&self) -> bool {
        self.replaced.is_some()
    }
}

impl Job<'_> {
    pub(super) fn open_revision<'a>(
        &mut self,
        path: &'a Path,
        output: &'a Path,
    ) -> Result<Revision<'a>> {
        let revision = Revision::open(path, output, self.overwrite)?;
        if revision.gets_index() {
            self.prepare_index(&revision.output);
        }
        Ok(revision)
    }

    /// Gives the new version its name, and an index if either name had one. If `packed` says that
    /// it was skipped, the old version stays.
    pub(super) fn publish_revision(
        &mut self,
        revision: Revision,
        packed: &mut Packed,
    ) -> Result<()> {
        let gets_index = revision.gets_index();
        let Revision { output, output_path, replaced, .. } = revision;
        if !packed.skipped {
            self.publish(output, replaced.as_ref())?;
        }
        self.refresh_catalog(output_path)?;
        if gets_index { self.renew_index(output_path, packed) } else { Ok(()) }
    }
}
