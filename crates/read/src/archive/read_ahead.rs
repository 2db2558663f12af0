//! Asks a server for the columns of the next blocks while the current ones are decoded. All of this
//! is a hint: a column that was left out is fetched when it is read, at the cost of a round trip.

use std::collections::VecDeque;
use std::ops::Range;

use super::columns::ColumnReader;
use super::{ArchiveReader, BlockInfo};
use crate::storage::ByteOffset;
use p16_codec::tags::Rule;
use p16_codec::{ColumnId, Need};

/// How far ahead blocks are asked for, by their number and by their stored length.
const AHEAD_BLOCKS: usize = 128;
const AHEAD_BYTES: u64 = 24 << 20;
/// Longer than the head of any ordinary block.
const HEAD_BYTES: u64 = 1 << 10;
const RATINGS: [&str; 2] = ["WhiteElo", "BlackElo"];

/// The columns that some work will read.
#[derive(Clone, Debug, Default)]
pub struct ColumnSet {
    /// All but the tags. The list of tags in this `Need` is always empty.
    need: Need<'static>,
    /// In any letter case.
    tags: Vec<Vec<u8>>,
}

impl From<Need<'_>> for ColumnSet {
    fn from(need: Need<'_>) -> ColumnSet {
        let Need { moves, marks, clocks, evals, layout, all_tags, tags } = need;
        let need = Need { moves, marks, clocks, evals, layout, all_tags, tags: &[] };
        ColumnSet { need, tags: tags.iter().map(|name| name.to_vec()).collect() }
    }
}

impl ColumnSet {
    pub fn moves() -> ColumnSet {
        Need { moves: true, ..Need::default() }.into()
    }

    pub fn tags(names: &[&str]) -> ColumnSet {
        ColumnSet::default().with_tags(names)
    }

    #[must_use]
    pub fn with_tags(mut self, names: &[&str]) -> ColumnSet {
        self.tags.extend(names.iter().map(|name| name.as_bytes().to_vec()));
        self
    }

    #[must_use]
    pub fn with_ratings(self) -> ColumnSet {
        self.with_tags(&RATINGS)
    }

    /// Whether its tags are the ratings and no others.
    pub fn has_ratings_alone(&self) -> bool {
        !self.need.all_tags && self.tags == RATINGS.map(str::as_bytes)
    }

    #[must_use]
    pub fn without_tags(&self) -> ColumnSet {
        self.need.into()
    }

    fn has_tag(&self, name: &[u8]) -> bool {
        self.need.all_tags || self.tags.iter().any(|tag| tag.eq_ignore_ascii_case(name))
    }

    fn has_players(&self) -> bool {
        self.has_tag(b"White") || self.has_tag(b"Black")
    }

    pub(super) fn contains(&self, id: &ColumnId, info: &BlockInfo) -> bool {
        let mut need = self.need;
        // Comments may hold clocks and evaluations too, and are decoded from both and from the moves.
        let has_notes = need.layout || (need.clocks || need.evals) && !info.summary.lacks_notes;
        (need.clocks, need.evals) = (need.clocks || has_notes, need.evals || has_notes);
        need.moves |= has_notes;
        let has_tags = need.all_tags || !self.tags.is_empty();
        // A model decodes annotations from the moves, and a tag from the tags before it.
        let is_modelled = info.method.is_slow_to_decode();
        let has_context = is_modelled && (has_tags || need.clocks);
        let has_annotations = need.marks || need.clocks || need.evals;
        let has_opening = self.has_tag(b"Opening") || self.has_tag(b"ECO");
        match id {
            ColumnId::Offsets | ColumnId::Starts | ColumnId::Problems | ColumnId::Blank => true,
            ColumnId::Moves => need.moves || is_modelled && (has_annotations || has_opening),
            ColumnId::Material => need.moves,
            ColumnId::Marks => need.marks,
            ColumnId::Clocks => need.clocks,
            ColumnId::Evals => need.evals || is_modelled && need.marks,
            ColumnId::Layout | ColumnId::Comments | ColumnId::Notes | ColumnId::Lines => has_notes,
            ColumnId::Derived => Rule::ALL.iter().any(|rule| self.has_tag(rule.tag())),
            ColumnId::TagShapes => has_tags || has_context || has_notes,
            ColumnId::Players => self.has_players() || has_context,
            ColumnId::Roster | ColumnId::Names => self.has_players(),
            ColumnId::Ratings => has_context,
            ColumnId::Tag(name) => self.has_tag(name) || has_context && name != b"Site",
            ColumnId::Segments | ColumnId::Other(_) => false,
        }
    }
}

impl ArchiveReader {
    pub fn is_remote(&self) -> bool {
        self.storage().is_remote()
    }

    /// Asks for a block's head, and for `more` bytes after it.
    pub(super) fn prefetch_head(&self, block: usize, more: u64) {
        let Range { start, end } = self.entries()[block].bytes;
        self.prefetch_bytes(start..end.min(start + HEAD_BYTES + more));
    }

    pub(super) fn prefetch_bytes(&self, bytes: Range<ByteOffset>) {
        self.storage().prefetch(std::slice::from_ref(&bytes));
    }

    /// Starts to fetch some columns of a block, and returns at once.
    pub fn prefetch(&self, block: usize, columns: &ColumnSet) {
        if !self.is_remote() {
            return;
        }
        let entry = &self.entries()[block];
        if columns.need == Need::ALL {
            self.prefetch_bytes(entry.bytes.clone());
        } else {
            // The offsets come first, and take about a byte a game.
            self.prefetch_head(block, entry.info.extent.games as u64);
            let (columns, info) = (columns.clone(), entry.info);
            self.prefetch_after_head(block, move |id| columns.contains(id, &info));
        }
        if columns.has_players() {
            self.names().announce(block);
        }
        self.prefetch_earlier_names(block, columns);
    }

    fn prefetch_after_head(
        &self,
        block: usize,
        is_wanted: impl Fn(&ColumnId) -> bool + Send + 'static,
    ) {
        let archive = self.downgrade();
        self.storage().in_background(Box::new(move || {
            // Whoever reads the block meets the same fault, and reports it.
            if let Some(Ok(reader)) = archive().map(|it| ColumnReader::new(&it, block)) {
                reader.prefetch_where(is_wanted);
            }
        }));
    }

    /// A block's players may be named in any earlier block of its group.
    pub(super) fn prefetch_earlier_names(&self, block: usize, columns: &ColumnSet) {
        if !columns.has_players() {
            return;
        }
        let earlier = self.group_up_to(block).start..block;
        let new: Vec<usize> = earlier.filter(|&block| self.names().announce(block)).collect();
        new.iter().for_each(|&block| self.prefetch_head(block, 0));
        for block in new {
            self.prefetch_after_head(block, |id| *id == ColumnId::Names);
        }
    }

    /// The stored length of a block.
    pub fn block_bytes(&self, block: usize) -> u64 {
        let bytes = &self.entries()[block].bytes;
        bytes.end - bytes.start
    }
}

/// The same items, drawn ahead of their use. `prefetch` sees each as it is drawn, and returns the
/// length of its block, or `None` to draw no further for now.
pub fn read_ahead<T>(
    items: impl Iterator<Item = T>,
    mut prefetch: impl FnMut(&mut T) -> Option<u64>,
) -> impl Iterator<Item = T> {
    let mut items = items.fuse();
    let mut window = VecDeque::new();
    let mut window_bytes = 0;
    std::iter::from_fn(move || {
        while window.len() < AHEAD_BLOCKS
            && window_bytes < AHEAD_BYTES
            && let Some(mut item) = items.next()
        {
            let bytes = prefetch(&mut item).unwrap_or(AHEAD_BYTES);
            window_bytes += bytes;
            window.push_back((item, bytes));
        }
        let (item, bytes) = window.pop_front()?;
        window_bytes -= bytes;
        Some(item)
    })
}
