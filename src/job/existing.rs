//! What `pack` does about an archive that is already at the output's name: whether it is up to
//! date, and whether it may be replaced.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::snapshot::InputSnapshot;
use super::text_match::{Relation, TextMatcher};
use super::unpack::decode_block;
use super::{Job, PackOptions, Packed};
use crate::archive::{Archive, Info};
use crate::error::{At, Error, ErrorKind, Result};
use crate::input::{Buffers, CHUNK_BYTES, Chunks, Input};
use crate::path::nonempty_file;
use crate::storage::Output;
use crate::threads::Pool;

/// How much text is compared of a lone input that nothing has touched since the archive was made.
/// A nightly run must not decompress every month again.
const SPOT_CHECK_BYTES: u64 = 64 << 20;

/// What `skip_existing` found.
pub enum Existing {
    /// The archive stays, and this is the report.
    Skip(Box<Packed>),
    /// Nothing is there, or a file that is to be replaced, which is given if its games may be lost.
    Replace(Option<Outdated>),
    /// No archive by its name or by its content. It may well hold someone's games.
    OtherFile,
}

/// A file that `skip_existing` is about to replace.
pub enum Outdated {
    Sound(Archive),
    Damaged,
}

fn refusal(output: &Path, reason: impl std::fmt::Display) -> Error {
    let cause = format!("already exists, and {reason}");
    Error::at(ErrorKind::Io(io::ErrorKind::AlreadyExists), output.display(), cause)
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

impl Job<'_> {
    /// A newer format and a failed read are errors: neither says that the archive is bad.
    pub(super) fn inspect_existing(
        &mut self,
        inputs: &[InputSnapshot],
        output: &Path,
        options: &PackOptions,
    ) -> Result<Existing> {
        let Some(metadata) = nonempty_file(output) else { return Ok(Existing::Replace(None)) };
        // With its inputs deleted, an archive from an earlier run is the only copy of its games.
        let must_prove = options.remove_inputs && !self.runner.overwrite;
        let is_named_archive = output.extension().is_some_and(|extension| extension == "p16a");
        // Every checksum is checked, because people delete their originals on this answer.
        let checked = Archive::open(output)
            .and_then(|archive| self.each_sealed(&archive, |_| Ok(())).map(|()| archive));
        let archive = match checked {
            Ok(archive) => archive,
            Err(error) => {
                return match error.kind() {
                    ErrorKind::NotArchive if must_prove || !is_named_archive => {
                        Ok(Existing::OtherFile)
                    }
                    ErrorKind::Damaged if must_prove => {
                        Err(refusal(output, "is damaged; `p16 salvage` keeps what survives"))
                    }
                    ErrorKind::NotArchive | ErrorKind::Damaged => {
                        Ok(Existing::Replace(Some(Outdated::Damaged)))
                    }
                    _ => Err(error),
                };
            }
        };
        if let Some(mut warnings) = self.up_to_date(&archive, &metadata, inputs)? {
            warnings.extend(level_warning(&archive, options));
            return Ok(Existing::Skip(Box::new(Packed {
                skipped: true,
                warnings,
                ..Packed::of(archive.info())
            })));
        }
        if !must_prove {
            return Ok(Existing::Replace(Some(Outdated::Sound(archive))));
        }
        let pool = self.runner.pool()?;
        let matcher = TextMatcher::decoding(&archive, 0..archive.entries().len(), &pool);
        let paths: Vec<&Path> = inputs.iter().map(|input| input.path).collect();
        match self.match_inputs(matcher, &paths, &pool, None)? {
            Relation::Equal | Relation::ArchiveIsPrefix => Ok(Existing::Replace(None)),
            Relation::ArchiveHasMore | Relation::Different => Err(refusal(
                output,
                "the inputs do not start with its text, so games would be lost",
            )),
        }
    }

    /// Checks the finished `output`, whose totals are `new`, against the outdated file at `path`.
    /// Returns a warning if text may be lost with that file.
    pub(super) fn check_replacement(
        &mut self,
        path: &Path,
        old: &Outdated,
        output: &mut Output,
        new: &Info,
    ) -> Result<Option<String>> {
        let loss = match old {
            Outdated::Damaged => "was damaged, and may have held other games".to_owned(),
            Outdated::Sound(old) if new.games < old.info().games => {
                let counts =
                    format!("has {} games where the inputs have {}", old.info().games, new.games);
                if new.games == 0 || new.partial {
                    return Err(refusal(path, counts));
                }
                counts
            }
            Outdated::Sound(old) => {
                if output.is_file() && self.starts_with(&Archive::read_back(output)?, old)? {
                    return Ok(None);
                }
                "held text that the inputs do not start with".to_owned()
            }
        };
        let name = path.display();
        Ok(Some(format!(
            "{name}: the archive that was replaced {loss}; --append adds to an archive"
        )))
    }

    /// Whether the text of `new` starts with that of `old`. Equal first blocks are not decoded.
    fn starts_with(&mut self, new: &Archive, old: &Archive) -> Result<bool> {
        let describe = |archive: &Archive, block: usize| {
            let len = archive.entries()[block].info.extent.source_bytes;
            archive.text_checksum(block).map(|checksum| (len, checksum))
        };
        let mut equal = 0;
        while equal < old.entries().len().min(new.entries().len())
            && describe(old, equal)? == describe(new, equal)?
        {
            equal += 1;
        }
        if equal == old.entries().len() {
            return Ok(true);
        }
        let mut matcher = TextMatcher::by_checksums(old, equal..old.entries().len());
        let buffers = Buffers::default();
        let decode = move |archive: &Archive, block| decode_block(archive, block, &buffers);
        let pool = self.runner.pool()?;
        for text in new.map_blocks(&pool, equal..new.entries().len(), decode) {
            if let Some(relation) = matcher.feed(&text?)? {
                return Ok(relation == Relation::ArchiveIsPrefix);
            }
            self.runner.report(matcher.matched_bytes(), Some(old.info().source_bytes))?;
        }
        Ok(matcher.finish() == Relation::Equal)
    }

    /// If a sound archive need not be made again: the warnings to give.
    fn up_to_date(
        &mut self,
        archive: &Archive,
        metadata: &Metadata,
        inputs: &[InputSnapshot],
    ) -> Result<Option<Vec<String>>> {
        let name = archive.name();
        let made = metadata.modified().at(name)?;
        let is_older = |input: &InputSnapshot| {
            let modified = input.metadata.as_ref().and_then(|input| input.modified().ok());
            input.downloader.is_some() || modified.is_some_and(|modified| modified <= made)
        };
        if archive.table().is_partial || !inputs.iter().all(is_older) {
            return Ok(None);
        }
        // Times do not show which inputs the archive was made from. Its checksums do.
        let mut enough = None;
        if let [InputSnapshot { path, metadata: Some(input), .. }] = inputs {
            if let Err(error) = check_is_pgn(path) {
                return Ok(Some(vec![format!("{error}; {name} is newer, and is kept")]));
            }
            let is_untouched =
                (input.ctime(), input.ctime_nsec()) <= (metadata.mtime(), metadata.mtime_nsec());
            if is_untouched && input.len() <= archive.info().source_bytes {
                enough = Some(SPOT_CHECK_BYTES);
            }
        }
        if let [InputSnapshot { path, downloader: Some(_), .. }] = inputs {
            let download = Input::open(path)?;
            let len = download.version().and_then(|version| version.len);
            if download.modified().is_some_and(|modified| modified <= made)
                && len.is_some_and(|len| len <= archive.info().source_bytes)
            {
                enough = Some(SPOT_CHECK_BYTES);
            }
        }
        let matcher = TextMatcher::by_checksums(archive, 0..archive.entries().len());
        let paths: Vec<&Path> = inputs.iter().map(|input| input.path).collect();
        Ok(match self.match_inputs(matcher, &paths, &self.runner.pool()?, enough)? {
            Relation::Equal => Some(Vec::new()),
            Relation::ArchiveHasMore => {
                Some(vec![format!("{name}: holds more than the inputs' text, and is kept")])
            }
            Relation::ArchiveIsPrefix | Relation::Different => None,
        })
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
