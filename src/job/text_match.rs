//! Compares an archive's text with other text that arrives in pieces. This is the evidence on
//! which a job skips an input, replaces an archive or deletes a file, and `verify --against`.

use std::ops::Range;
use std::path::Path;

use super::Job;
use super::unpack::decode_block;
use crate::archive::Archive;
use crate::error::{Error, ErrorKind, Result};
use crate::input::{Buffer, Buffers, Input};
use crate::threads::Pool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    /// The archive's text is the start of the other text.
    ArchiveIsPrefix,
    /// The other text is that of the archive's first blocks.
    ArchiveHasMore,
    Different,
}

/// What is known of one block's text.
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
    pub fn decoding(archive: &Archive, blocks: Range<usize>, pool: &Pool) -> Self {
        let buffers = Buffers::default();
        let decode = move |archive: &Archive, block| decode_block(archive, block, &buffers);
        let texts = archive.map_blocks(pool, blocks.clone(), decode);
        TextMatcher::of_texts(archive, blocks, texts)
    }

    /// Compares every byte with `texts`, which are those of the blocks.
    pub fn of_texts(
        archive: &Archive,
        blocks: Range<usize>,
        texts: impl Iterator<Item = Result<Buffer>> + 'a,
    ) -> Self {
        TextMatcher::new(archive, blocks, texts.map(|text| text.map(Expected::Text)))
    }

    /// Compares lengths and checksums, and decodes nothing.
    pub fn by_checksums(archive: &Archive, blocks: Range<usize>) -> Self {
        let shared = archive.clone();
        let expected = blocks.clone().map(move |block| {
            let len = shared.entries()[block].info.extent.source_bytes;
            Ok(Expected::Checksum { len, crc: shared.text_checksum(block)? })
        });
        TextMatcher::new(archive, blocks, expected)
    }

    fn new(
        archive: &Archive,
        blocks: Range<usize>,
        expected: impl Iterator<Item = Result<Expected>> + 'a,
    ) -> Self {
        let entries = archive.entries()[blocks].iter();
        let total_bytes = entries.map(|entry| entry.info.extent.source_bytes as u64).sum();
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
    /// Compares the text of `inputs`. With `enough`, texts count as equal once that many bytes are.
    pub(super) fn match_inputs(
        &mut self,
        mut matcher: TextMatcher,
        inputs: &[&Path],
        pool: &Pool,
        enough: Option<u64>,
    ) -> Result<Relation> {
        Ok(self.compare_inputs(&mut matcher, inputs, pool, enough)?.relation)
    }

    /// As `match_inputs`, with what a message about a difference needs.
    pub(super) fn compare_inputs(
        &mut self,
        matcher: &mut TextMatcher,
        inputs: &[&Path],
        pool: &Pool,
        enough: Option<u64>,
    ) -> Result<TextMatch> {
        let mut verdict = None;
        let mut left_out = Vec::new();
        for input in inputs {
            let read = Input::open(input)?.each_text(pool, |text| {
                for piece in text.pieces {
                    let piece = piece.map_err(|error| text.origin.explain(&error))?;
                    let is_enough = enough.is_some_and(|enough| matcher.matched_bytes >= enough);
                    let settled =
                        if is_enough { Some(Relation::Equal) } else { matcher.feed(&piece)? };
                    if let Some(relation) = settled {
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
            left_out.extend(read?);
        }
        Ok(TextMatch { relation: matcher.finish(), differing_text: None, left_out })
    }
}
