//! What `skip_existing` does about an archive that is already at the output's name: whether it is
//! up to date, and whether packing may go ahead in order to replace it.

use std::fs::File;
use std::path::Path;

use super::options::PackOptions;
use super::origin_mark::OriginMark;
use super::packed::Packed;
use super::replace::Outdated;
use super::snapshot::InputSnapshot;
use super::text_hash::check_sha256;
use crate::archive::Archive;
use crate::input::{CHUNK_BYTES, Chunks, DownloadOptions, Input};
use crate::job::Job;
use crate::job::text_match::{Relation, TextMatcher};
use crate::path::nonempty_file;
use crate::sys::FileInfo;
use p16_chess::error::{ErrorKind, Result};
use p16_read::Pool;

/// What `skip_existing` found.
pub enum Existing {
    /// The archive stays, and this is the report.
    Skip(Box<Packed>),
    /// Nothing is there, or a file that is to be replaced. It is given if its games must live on.
    Replace(Option<Outdated>),
    /// No archive by its name or by its content. It may well hold someone's games.
    OtherFile,
}

/// Fails if an input does not start as PGN does.
fn check_is_pgn(input: &Path) -> Result<()> {
    let mut is_first = true;
    let check = |text| match std::mem::take(&mut is_first) {
        true => Chunks::new(text, CHUNK_BYTES).next().transpose().map(drop),
        false => Ok(()),
    };
    Input::open(input)?.each_text(&Pool::CALLER, check).map(drop)
}

fn open(input: &InputSnapshot, options: &PackOptions) -> Result<Input> {
    let Some(downloader) = input.downloader.clone() else { return Input::open(input.path) };
    let hashes = options.sha256.is_some();
    Input::download(input.path, DownloadOptions { downloader, hashes, restart: None })
}

impl Job<'_> {
    /// A newer format and a failed read are errors: neither says that the archive is bad.
    pub(super) fn inspect_existing(
        &mut self,
        inputs: &[InputSnapshot],
        output: &Path,
        options: &PackOptions,
    ) -> Result<Existing> {
        let Some(metadata) = nonempty_file(output) else { return Ok(Existing::Replace(None)) };
        let is_forced = self.overwrite;
        let archive = match Archive::open(output) {
            Err(error) if error.kind() == ErrorKind::NotArchive => return Ok(Existing::OtherFile),
            Err(error) if error.kind() == ErrorKind::Damaged => {
                return Ok(Existing::Replace((!is_forced).then_some(Outdated::Unreadable)));
            }
            archive => archive?,
        };
        // Every checksum is checked, because people delete their originals on this answer.
        let kept = match self.each_sealed(&archive, |_| Ok(())) {
            Ok(()) => self.up_to_date(&archive, &metadata, inputs, options)?,
            Err(error) if error.kind() == ErrorKind::Damaged => None,
            Err(error) => return Err(error),
        };
        let Some(mut warnings) = kept else {
            return Ok(Existing::Replace((!is_forced).then_some(Outdated::Archive(archive))));
        };
        warnings.extend(level_warning(&archive, options));
        let inputs_skipped = inputs.len() as u64;
        let packed =
            Packed { skipped: true, inputs_skipped, warnings, ..Packed::of(archive.info()) };
        Ok(Existing::Skip(Box::new(packed)))
    }

    /// If a sound archive need not be made again: the warnings to give.
    fn up_to_date(
        &mut self,
        archive: &Archive,
        metadata: &FileInfo,
        inputs: &[InputSnapshot],
        options: &PackOptions,
    ) -> Result<Option<Vec<String>>> {
        let name = archive.name();
        let made = metadata.stamp.modified;
        let is_older = |input: &InputSnapshot| {
            let modified = input.metadata.as_ref().map(|input| input.stamp.modified);
            input.downloader.is_some() || modified.is_some_and(|modified| modified <= made)
        };
        if archive.table().is_partial || !inputs.iter().all(is_older) {
            return Ok(None);
        }
        if let [InputSnapshot { path, metadata: Some(_), .. }] = inputs
            && let Err(error) = check_is_pgn(path)
        {
            return Ok(Some(vec![format!("{error}; {name} is newer, and is kept")]));
        }
        // Times do not show which inputs the archive was made from. Its checksums do.
        let download = match inputs {
            [only] if only.downloader.is_some() => Some(open(only, options)?),
            _ => None,
        };
        let version = download.as_ref().and_then(Input::version).filter(|it| it.is_distinct());
        let mark = OriginMark::new(archive, inputs, version, options.sha256)?;
        let path = archive.path.as_ref().expect("it was opened by its path");
        if mark.as_ref().is_some_and(|mark| mark.is_on(path)) {
            return Ok(Some(Vec::new()));
        }
        let pool = self.runner.pool()?;
        let mut matcher = TextMatcher::by_checksums(archive)?;
        let relation = match &download {
            Some(download) => self.compare_opened(&mut matcher, [Ok(download)], &pool)?,
            None => {
                self.compare_opened(&mut matcher, inputs.iter().map(|it| open(it, options)), &pool)?
            }
        };
        let warnings = match relation.relation {
            Relation::Equal => Vec::new(),
            Relation::ArchiveHasMore => {
                vec![format!("{name}: holds more than the inputs' text, and is kept")]
            }
            Relation::ArchiveIsPrefix | Relation::Different => return Ok(None),
        };
        if let Some((download, expected)) = download.zip(options.sha256) {
            check_sha256(inputs[0].path, download.sha256()?.unwrap_or_default(), expected)?;
        }
        if let Some((mark, file)) = mark.filter(|_| warnings.is_empty()).zip(File::open(path).ok())
        {
            mark.leave_on(&file);
        }
        Ok(Some(warnings))
    }
}

fn level_warning(archive: &Archive, options: &PackOptions) -> Option<String> {
    let wanted = options.method(None);
    let found = archive.entries().iter().map(|entry| entry.info.method).find(|&it| it != wanted)?;
    let difference = if found.level == wanted.level {
        format!("has the layout {}, not {}", found.layout.name(), wanted.layout.name())
    } else {
        format!("is at level {}, not {}", found.level.name(), wanted.level.name())
    };
    Some(format!("{}: {difference}; `p16 repack` changes that", archive.name()))
}
