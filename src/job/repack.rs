//! Packs an archive's text again. The text of each input is read afresh by itself, which keeps the
//! borders between the inputs, and small blocks are joined.

use std::path::Path;

use super::in_place::Revision;
use super::rewrite::OldBlock;
use super::text_match::{Relation, TextMatcher};
use super::unpack::block_texts;
use super::{Job, Packed};
use p16_chess::error::{Error, ErrorKind, Result};
use p16_chess::word::Layout;
use p16_codec::{Level, Method};
use p16_read::ArchiveReader;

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

impl Job<'_> {
    /// Reads an archive's text afresh, and packs it to `output`, which may be the archive itself.
    /// Small blocks are joined, so the result is as small as one `pack` of the same inputs.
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
        let mut revision = self.open_revision(archive.as_ref(), output.as_ref())?;
        let Revision { old, output, .. } = &mut revision;
        let mut blocks = OldBlock::all_of(old);
        for block in &mut blocks {
            block.method = options.method(block.method);
            block.edit.reads_afresh = true;
            block.may_join = true;
            if options.layout.is_some() && block.method.level != Level::Store {
                let cause = "a layout goes with the level store alone";
                return Err(Error::at(ErrorKind::InvalidArgument, old.name(), cause));
            }
        }
        let new = self.rewrite(old.name(), blocks, output, old.table().is_partial)?;
        if output.is_file() {
            self.check_same_text(old, &output.read_back()?)?;
        }
        let warnings = Vec::from_iter(new.first_change.map(|game| {
            format!(
                "{}: the number of games was {} and is now {}: the text is the same, but from \
                 game {game} on some of it is divided into other games",
                old.name(),
                old.len(),
                new.info.games
            )
        }));
        let problems =
            new.problems.into_iter().map(|it| it.into_problem(old.name(), 0, 0)).collect();
        let mut packed = Packed { problems, warnings, ..Packed::of(new.info) };
        self.publish_revision(revision, &mut packed).map(|()| packed)
    }

    pub(super) fn check_same_text(
        &mut self,
        old: &ArchiveReader,
        new: &ArchiveReader,
    ) -> Result<()> {
        let pool = self.runner.pool()?;
        let mut matcher = TextMatcher::decoding(new, &pool);
        let mismatch = || {
            let cause = "the new archive does not hold the same text";
            Error::at(ErrorKind::Mismatch, new.name(), cause)
        };
        let total = old.info().source_bytes;
        let mut done = 0;
        for text in block_texts(old, &pool, |text| text) {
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
