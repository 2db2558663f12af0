//! Packs an archive's text again. Each block is read afresh by itself, which keeps the borders
//! between the original inputs.

use std::path::Path;

use super::encode_chunk::{EncodedChunk, GameFault, NAMED_PROBLEMS, encode_chunk};
use super::index::{can_be_indexed, has_index};
use super::publish::ReplacedFile;
use super::text_match::{Relation, TextMatcher};
use super::unpack::{block_texts, decode_block};
use super::{Job, Packed};
use crate::archive::{Archive, Assembler, BlockTable};
use crate::codec::{Level, Method};
use crate::error::{At, Error, ErrorKind, Result};
use crate::input::{Buffers, text_sections};
use crate::path::{display_name, is_address, is_standard};
use crate::pgn::Encoding;
use crate::storage::{Content, Output};
use crate::threads::Pool;
use crate::word::Layout;

/// How [`Job::repack`] packs.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RepackOptions {
    level: Option<Level>,
    layout: Option<Layout>,
}

impl RepackOptions {
    /// Every block keeps its level and its layout.
    pub fn new() -> RepackOptions {
        RepackOptions::default()
    }

    /// Sets how hard to pack.
    pub fn level(mut self, level: Level) -> RepackOptions {
        self.level = Some(level);
        self
    }

    /// Sets the layout of the words. It is an error unless the result is at [`Level::Store`].
    pub fn layout(mut self, layout: Layout) -> RepackOptions {
        self.layout = Some(layout);
        self
    }

    fn method(&self, old: Method) -> Method {
        Method::new(self.level.unwrap_or(old.level), self.layout.unwrap_or(old.layout))
    }
}

/// Whether two paths lead to one name in one folder, through any symbolic links.
fn is_same_name(a: &Path, b: &Path) -> bool {
    let resolve = |path: &Path| path.canonicalize().ok().filter(|_| !is_standard(path));
    resolve(a).is_some_and(|a| Some(a) == resolve(b))
}

/// Checks every stored byte of a block, and encodes its text again: as one chunk, or as several
/// if it was stored as UTF-16 and other text is joined to that.
fn repack_block(
    archive: &Archive,
    block: usize,
    options: &RepackOptions,
    buffers: &Buffers,
) -> Result<Vec<Result<EncodedChunk, GameFault>>> {
    archive.sealed(block).map_err(|fault| archive.explain(block, fault))?;
    let info = archive.entries()[block].info;
    let text = decode_block(archive, block, buffers)?;
    let method = options.method(info.method);
    if info.encoding == Encoding::Bytes {
        return Ok(vec![encode_chunk(&text, method, info.encoding)]);
    }
    let sections = text_sections(text, info.encoding).at(archive.name())?;
    Ok(sections.iter().map(|(encoding, text)| encode_chunk(text, method, *encoding)).collect())
}

impl Job<'_> {
    /// Reads an archive's text afresh, and packs it to `output`, which may be the archive itself.
    /// A new file gets its name only once it has been read back and found equal. It keeps the
    /// old one's permissions, and a partial archive stays partial. A damaged one is refused.
    /// A warning tells if the text is now read as more or fewer games.
    /// If it has an index, the new archive gets one too.
    pub fn repack(
        &mut self,
        archive: impl AsRef<Path>,
        output: impl AsRef<Path>,
        options: RepackOptions,
    ) -> Result<Packed> {
        let path = archive.as_ref();
        let output_path = output.as_ref();
        if path == output_path && is_address(path) {
            let cause = "an address can only be read, so the new archive needs a name of its own";
            return Err(Error::at(ErrorKind::InvalidArgument, display_name(path), cause));
        }
        let is_stream = is_standard(path) || is_address(path);
        let metadata = if is_stream { None } else { Some(path.metadata().at(path.display())?) };
        let is_in_place = path.is_file() && is_same_name(path, output_path);
        if path == output_path && !is_in_place && !is_standard(path) {
            let cause = "is not a file, and cannot be repacked in place";
            return Err(Error::at(ErrorKind::BadInput, path.display(), cause));
        }
        // The lock comes before the archive is opened, so that no append slips in between.
        let mut output = if is_in_place {
            Output::open(path, Content::Binary, &[] as &[&Path], true)?
        } else {
            Output::open(output_path, Content::Binary, &[path], self.runner.overwrite)?
        };
        output.start_at(0)?;
        if let Some(metadata) = metadata {
            output.keep_permissions_of(metadata);
        }
        let replaced = is_in_place.then(|| ReplacedFile::at(path)).transpose()?;
        let old = Archive::open(path)?;
        let mut levels = old.entries().iter().map(|entry| options.method(entry.info.method).level);
        if options.layout.is_some() && levels.any(|level| level != Level::Store) {
            let cause = "a layout goes with the level store alone";
            return Err(Error::at(ErrorKind::InvalidArgument, old.name(), cause));
        }
        let pool = self.runner.pool()?;
        let mut packed = self.write_again(&old, &mut output, &pool, options)?;
        if output.is_file() {
            self.check_same_text(&old, &Archive::read_back(&mut output)?, &pool)?;
        }
        self.publish(output, replaced.as_ref())?;
        if can_be_indexed(output_path) && (has_index(output_path) || old.index_file().is_some()) {
            self.renew_index(output_path, &mut packed)?;
        }
        Ok(packed)
    }

    fn write_again(
        &mut self,
        old: &Archive,
        output: &mut Output,
        pool: &Pool,
        options: RepackOptions,
    ) -> Result<Packed> {
        let mut assembler = Assembler::new(output, BlockTable::default())?;
        assembler.keep_up_with(pool)?;
        let buffers = Buffers::default();
        let repack = move |old: &Archive, block| repack_block(old, block, &options, &buffers);
        let results = old.map_blocks(pool, 0..old.entries().len(), repack);
        let total = old.info().source_bytes;
        let mut done = 0;
        let mut lines = 0;
        let mut problems = Vec::new();
        // The number of the first game of the first block that now has more or fewer.
        let mut first_change = None;
        for (chunks, entry) in results.zip(old.entries()) {
            let games_before = assembler.games();
            for chunk in chunks? {
                let games = assembler.games();
                let encoded = chunk.map_err(|refusal| refusal.error(old.name(), games, lines))?;
                problems.extend(
                    encoded
                        .problems
                        .into_iter()
                        .map(|it| it.into_problem(old.name(), games, lines)),
                );
                problems.truncate(NAMED_PROBLEMS);
                lines += encoded.lines;
                assembler.add(encoded.blocks)?;
            }
            if assembler.games() - games_before != entry.info.extent.games as u64 {
                first_change.get_or_insert(entry.info.first_game + 1);
            }
            done += entry.info.extent.source_bytes as u64;
            self.runner.report(done, Some(total))?;
        }
        let info = assembler.finish(old.table().is_partial)?;
        let warnings = Vec::from_iter(first_change.map(|game| {
            format!(
                "{}: the number of games was {} and is now {}: the text is the same, but from \
                 game {game} on some of it is divided into other games",
                old.name(),
                old.info().games,
                info.games
            )
        }));
        Ok(Packed { problems, warnings, ..Packed::of(info) })
    }

    pub(super) fn check_same_text(
        &mut self,
        old: &Archive,
        new: &Archive,
        pool: &Pool,
    ) -> Result<()> {
        let mut matcher = TextMatcher::decoding(new, 0..new.entries().len(), pool);
        let mismatch = || {
            Error::at(
                ErrorKind::Mismatch,
                new.name(),
                "the new archive does not hold the same text",
            )
        };
        let total = old.info().source_bytes;
        let mut done = 0;
        for text in block_texts(old, pool, |text| text) {
            let text = text?;
            if matcher.feed(&text)?.is_some() {
                return Err(mismatch());
            }
            done += text.len() as u64;
            self.runner.report(done, Some(total))?;
        }
        if matcher.finish() == Relation::Equal { Ok(()) } else { Err(mismatch()) }
    }
}
