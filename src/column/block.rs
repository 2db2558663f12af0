//! One block being read. It fetches and decodes a column when it is first needed,
//! and hands out any game in any order.

use std::sync::Arc;

use super::layout::Layouts;
use super::moves::{ANY_MATERIAL, Moves};
use super::offsets::{Offsets, PerPly};
use super::part::{PartReader, exactly};
use super::problems::Problems;
use super::starts::Starts;
use super::tags::{Kind, TagTable};
use super::{Codec, ColumnId, Extent, Fault, Method, Strings, clocks, evals, marks, players};
use crate::game::{Board, Clock, Mark, PackedEval, Parts, Start};
use crate::word::{Outcome, Word};

/// Where a block's stored columns come from.
pub trait Source: Send {
    /// A column's bytes, checked against their checksum. `None` if the block has no such column.
    fn column(&self, id: &ColumnId) -> Result<Option<(Codec, Vec<u8>)>, Fault>;

    /// For this block and then for each earlier one of its group, going back: the number that
    /// its first new name has in the group's dictionary.
    fn name_starts(&self) -> Vec<usize>;

    /// The new names of one of those blocks.
    fn names(&self, blocks_back: usize) -> Result<Arc<Strings>, Fault>;
}

/// Which parts of a game are wanted. Its start, outcome and problem always come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Need<'a> {
    pub moves: bool,
    pub marks: bool,
    pub clocks: bool,
    pub evals: bool,
    pub layout: bool,
    pub all_tags: bool,
    /// If not all, these.
    pub tags: &'a [&'a [u8]],
}

impl Need<'_> {
    /// All that the game's text needs.
    pub const ALL: Need<'static> = Need {
        moves: true,
        marks: true,
        clocks: true,
        evals: true,
        layout: true,
        all_tags: true,
        tags: &[],
    };
}

const MISSING: Fault = Fault::Corrupt("a column is missing");

/// The stored side of a block.
struct Stored {
    source: Box<dyn Source>,
    extent: Extent,
}

impl Stored {
    /// Decodes a column of parts, if the block has it.
    fn parts<T>(
        &self,
        id: &ColumnId,
        decode: impl FnOnce(PartReader<'_>) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        match self.source.column(id)? {
            None => Ok(None),
            Some((Codec::PARTS, bytes)) => {
                decode(PartReader::new(&bytes, self.extent.longest_part())).map(Some)
            }
            Some((unknown, _)) => Err(unknown.unknown(id)),
        }
    }

    #[inline]
    fn moves<'a>(
        &self,
        slot: &'a mut Option<Moves>,
        method: Method,
    ) -> Result<&'a mut Moves, Fault> {
        match slot {
            Some(moves) => Ok(moves),
            None => {
                let (codec, bytes) = self.source.column(&ColumnId::Moves)?.ok_or(MISSING)?;
                Ok(slot.insert(Moves::decode(codec, bytes, method, self.extent)?))
            }
        }
    }

    /// Fills a slot from a column that a block may lack, unless that is done already.
    #[inline]
    fn once<'a, T: Default>(
        &self,
        slot: &'a mut Option<T>,
        id: ColumnId,
        decode: impl FnOnce(PartReader<'_>) -> Result<T, Fault>,
    ) -> Result<&'a mut T, Fault> {
        match slot {
            Some(decoded) => Ok(decoded),
            None => Ok(slot.insert(self.parts(&id, decode)?.unwrap_or_default())),
        }
    }
}

pub struct Block {
    stored: Stored,
    method: Method,
    offsets: Offsets,
    starts: Starts,
    problems: Problems,
    moves: Option<Moves>,
    material: Option<Vec<u8>>,
    marks: Option<PerPly<Mark>>,
    clocks: Option<PerPly<Clock>>,
    evals: Option<PerPly<PackedEval>>,
    layouts: Option<Layouts>,
    tags: Option<TagTable>,
    has_all_tags: bool,
}

impl Block {
    pub fn open(source: Box<dyn Source>, method: Method, extent: Extent) -> Result<Block, Fault> {
        let stored = Stored { source, extent };
        let offsets = stored.parts(&ColumnId::Offsets, |input| Offsets::decode(input, extent))?;
        Ok(Block {
            offsets: offsets
                .or_else(|| (extent.games == 0).then(Offsets::default))
                .ok_or(MISSING)?,
            starts: stored
                .parts(&ColumnId::Starts, |input| Starts::decode(input, extent))?
                .unwrap_or_default(),
            problems: stored
                .parts(&ColumnId::Problems, |input| Problems::decode(input, extent))?
                .unwrap_or_default(),
            stored,
            method,
            moves: None,
            material: None,
            marks: None,
            clocks: None,
            evals: None,
            layouts: None,
            tags: None,
            has_all_tags: false,
        })
    }

    pub fn games(&self) -> usize {
        self.offsets.games()
    }

    /// The text of a block that has no games.
    pub fn blank(&self) -> Result<Vec<u8>, Fault> {
        Ok(self
            .stored
            .parts(&ColumnId::Blank, |mut input| input.run(usize::MAX))?
            .unwrap_or_default())
    }

    #[inline]
    pub fn plies(&self, game: usize) -> usize {
        self.offsets.plies(game).len()
    }

    #[inline]
    pub fn outcome(&self, game: usize) -> Outcome {
        self.offsets.outcome(game)
    }

    #[inline]
    pub fn start(&self, game: usize) -> &Start {
        self.starts.of(game)
    }

    /// The fewest pieces, pawns and king included, that White and Black ever have in a game.
    /// It may say fewer than they had, and never says more.
    #[inline]
    pub fn fewest_pieces(&mut self, game: usize) -> Result<[u32; 2], Fault> {
        let games = self.games();
        let material = self.stored.once(&mut self.material, ColumnId::Material, |mut input| {
            exactly(games, input.run(games)?)
        })?;
        Ok(match material.get(game) {
            None | Some(&ANY_MATERIAL) => [0, 0],
            Some(missing) => [missing >> 4, missing & 15].map(|missing| 16 - u32::from(missing)),
        })
    }

    /// Passes a game's moves to `each`, with the board after the move, while it answers `true`.
    #[inline]
    pub fn replay(
        &mut self,
        game: usize,
        each: impl FnMut(Word, &Board) -> bool,
    ) -> Result<(), Fault> {
        self.stored.moves(&mut self.moves, self.method)?.replay(
            game,
            &self.offsets,
            self.starts.of(game),
            each,
        )
    }

    /// The table of tags, in which at least the columns that are needed have their cells.
    pub fn tags(&mut self, need: Need<'_>) -> Result<&TagTable, Fault> {
        let (stored, extent) = (&self.stored, self.stored.extent);
        let table = stored.once(&mut self.tags, ColumnId::Heads, |input| {
            TagTable::decode_shapes(input, extent)
        })?;
        let needs_site = need.tags.iter().any(|name| Kind::of(name) == Kind::SiteId);
        for place in 0..if self.has_all_tags { 0 } else { table.columns.len() } {
            let column = &mut table.columns[place];
            if !column.cells.is_empty()
                || !(need.all_tags
                    || need.tags.contains(&&column.name[..])
                    || needs_site && column.kind == Kind::Site)
            {
                continue;
            }
            if column.kind == Kind::Player {
                let roster = stored.parts(&ColumnId::Roster, |input| {
                    players::decode_roster(input, extent, &*stored.source)
                });
                table.players = roster?.ok_or(MISSING)?;
                stored
                    .parts(&ColumnId::Players, |input| table.decode_players(input, extent))?
                    .ok_or(MISSING)?;
            } else {
                stored
                    .parts(&ColumnId::Tag(column.name.clone()), |input| {
                        column.decode(input, extent)
                    })?
                    .ok_or(MISSING)?;
            }
        }
        self.has_all_tags |= need.all_tags;
        Ok(table)
    }

    /// Fills in the needed parts of a game, counted from 0 in the block. It leaves the others be.
    pub fn fill(&mut self, game: usize, need: Need<'_>, parts: &mut Parts) -> Result<(), Fault> {
        parts.start.variant = self.start(game).variant;
        parts.start.fen.clone_from(&self.start(game).fen);
        parts.outcome = self.outcome(game);
        parts.problem = self.problems.of(game);
        parts.trace.clear();
        let is_spelled = need.moves
            && need.layout
            && self.stored.moves(&mut self.moves, self.method)?.spell(
                game,
                &self.offsets,
                &self.starts,
                parts,
            );
        if need.moves && !is_spelled {
            parts.words.clear();
            parts.words.reserve(self.plies(game));
            self.replay(game, |word, _| {
                parts.words.push(word);
                true
            })?;
        }
        let (stored, offsets) = (&self.stored, &self.offsets);
        if need.marks {
            stored
                .once(&mut self.marks, ColumnId::Marks, |input| marks::decode(input, offsets))?
                .fill(game, &mut parts.marks);
        }
        if need.clocks {
            stored
                .once(&mut self.clocks, ColumnId::Clocks, |input| clocks::decode(input, offsets))?
                .fill(game, &mut parts.clocks);
        }
        if need.evals {
            stored
                .once(&mut self.evals, ColumnId::Evals, |input| evals::decode(input, offsets))?
                .fill(game, &mut parts.evals);
        }
        if need.layout {
            let decode = |input: PartReader<'_>| {
                let comments = stored.parts(&ColumnId::Comments, |mut input| {
                    input.strings(3 * stored.extent.plies)
                })?;
                Layouts::decode(input, comments.unwrap_or_default(), stored.extent)
            };
            stored.once(&mut self.layouts, ColumnId::Layout, decode)?.fill(game, parts)?;
        }
        if need.all_tags || !need.tags.is_empty() {
            self.tags(need)?.fill(game, parts)?;
        }
        Ok(())
    }
}
