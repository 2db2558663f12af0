//! Compares an archive's text with other text that arrives in pieces. This is the evidence on
//! which a job skips an input, replaces an archive or deletes a file, and `verify --against`.

use std::borrow::Borrow;
use std::path::Path;

use super::Job;
use super::unpack::block_texts;
use crate::input::{Buffer, Input};
use p16_chess::error::{Error, ErrorKind, Result};
use p16_read::Pool;
use p16_read::archive::{ArchiveReader, Segment, SegmentState};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    /// The archive's text is the start of the other text.
    ArchiveIsPrefix,
    /// The other text is that of the archive's first blocks or segments.
    ArchiveHasMore,
    Different,
}

/// What is known of the text of one block or segment.
enum Expected {
    Text(Buffer),
    Checksum { len: usize, crc: u32 },
}

/// How the text of some inputs compares with an archive's.
pub struct TextMatch {
    pub relation: Relation,
    /// The name of the text in which a difference was found, unless that was at the inputs' end.
    pub differing_text: Option<String>,
    /// A line for each part of a container that was left out of the text.
    pub left_out: Vec<String>,
}

pub struct TextMatcher<'a> {
    blocks: Box<dyn Iterator<Item = Result<Expected>> + 'a>,
    /// The block that is matched in part, how much of it is, and the checksum of that part.
    current: Option<(Expected, usize, crc32fast::Hasher)>,
    matched_bytes: u64,
    total_bytes: u64,
}

impl<'a> TextMatcher<'a> {
    /// Decodes the blocks and compares every byte.
    pub fn decoding(archive: &ArchiveReader, pool: &Pool) -> Self {
        TextMatcher::of_texts(archive, block_texts(archive, pool, |text| text))
    }

    /// Compares every byte with `texts`, which are those of the archive's blocks.
    pub fn of_texts(
        archive: &ArchiveReader,
        texts: impl Iterator<Item = Result<Buffer>> + 'a,
    ) -> Self {
        TextMatcher::new(archive.info().source_bytes, texts.map(|text| text.map(Expected::Text)))
    }

    /// Compares lengths and checksums, and decodes nothing. They are those of the text as it was
    /// packed, with any games that were removed since.
    pub fn by_checksums(archive: &ArchiveReader) -> Result<Self> {
        let mut segments = Vec::new();
        for block in 0..archive.entries().len() {
            segments.extend(archive.segments(block).map_err(|it| archive.explain(block, it))?);
        }
        segments.retain(|segment| segment.state != SegmentState::Outgrown);
        let total_bytes = segments.iter().map(|segment| segment.len as u64).sum();
        let expect = |it: Segment| Ok(Expected::Checksum { len: it.len, crc: it.checksum });
        Ok(TextMatcher::new(total_bytes, segments.into_iter().map(expect)))
    }

    fn new(total_bytes: u64, expected: impl Iterator<Item = Result<Expected>> + 'a) -> Self {
        TextMatcher { blocks: Box::new(expected), current: None, matched_bytes: 0, total_bytes }
    }

    /// Compares the next bytes. Returns the relation if they settle it.
    pub fn feed(&mut self, mut bytes: &[u8]) -> Result<Option<Relation>> {
        while !bytes.is_empty() {
            let (block, used, mut hasher) = match self.current.take() {
                Some(current) => current,
                None => match self.blocks.next() {
                    Some(block) => (block?, 0, crc32fast::Hasher::new()),
                    None => return Ok(Some(Relation::ArchiveIsPrefix)),
                },
            };
            let block_len = match &block {
                Expected::Text(text) => text.len(),
                Expected::Checksum { len, .. } => *len,
            };
            let (part, rest) = bytes.split_at(bytes.len().min(block_len - used));
            let end = used + part.len();
            let is_equal = match &block {
                Expected::Text(text) => text[used..end] == *part,
                Expected::Checksum { crc, .. } => {
                    hasher.update(part);
                    end < block_len || hasher.clone().finalize() == *crc
                }
            };
            if !is_equal {
                if let Expected::Text(text) = &block {
                    let equal = text[used..].iter().zip(part).take_while(|(a, b)| a == b);
                    self.matched_bytes += equal.count() as u64;
                }
                return Ok(Some(Relation::Different));
            }
            self.current = (end < block_len).then_some((block, end, hasher));
            self.matched_bytes += part.len() as u64;
            bytes = rest;
        }
        Ok(None)
    }

    /// How many bytes were found equal.
    pub fn matched_bytes(&self) -> u64 {
        self.matched_bytes
    }

    /// Reads the blocks that were not reached, and fails if one is damaged.
    pub fn check_rest(mut self) -> Result<()> {
        self.blocks.try_for_each(|block| block.map(drop))
    }

    /// The relation, if the other text ends here.
    pub fn finish(&self) -> Relation {
        match self.current {
            Some(_) => Relation::Different,
            None if self.matched_bytes < self.total_bytes => Relation::ArchiveHasMore,
            None => Relation::Equal,
        }
    }
}

impl Job<'_> {
    /// Compares the text of `inputs`, until a difference or their end.
    pub(super) fn compare_inputs(
        &mut self,
        matcher: &mut TextMatcher,
        inputs: &[&Path],
        pool: &Pool,
    ) -> Result<TextMatch> {
        self.compare_opened(matcher, inputs.iter().map(|input| Input::open(input)), pool)
    }

    pub(super) fn compare_opened(
        &mut self,
        matcher: &mut TextMatcher,
        inputs: impl IntoIterator<Item = Result<impl Borrow<Input>>>,
        pool: &Pool,
    ) -> Result<TextMatch> {
        let mut verdict = None;
        let mut left_out = Vec::new();
        for input in inputs {
            let read = input?.borrow().each_text(pool, |text| {
                for piece in text.slices {
                    let piece = piece.map_err(|error| text.origin.explain(&error))?;
                    if let Some(relation) = matcher.feed(&piece)? {
                        text.origin.check_unchanged()?;
                        verdict = Some((relation, text.origin.name.clone()));
                        // Only an error stops the reading. It is dropped below.
                        return Err(Error::new(ErrorKind::Cancelled, "the comparison is over"));
                    }
                    self.runner.report(matcher.matched_bytes, Some(matcher.total_bytes))?;
                }
                text.origin.check_unchanged()
            });
            if let Some((relation, name)) = verdict {
                let differing_text = (relation != Relation::Equal).then_some(name);
                return Ok(TextMatch { relation, differing_text, left_out });
            }
            left_out.extend(read?.left_out);
        }
        Ok(TextMatch { relation: matcher.finish(), differing_text: None, left_out })
    }
}
