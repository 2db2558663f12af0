//! One block being read. It fetches and decodes a column when it is first needed,
//! and hands out any game in any order.

use super::layout::Layouts;
use super::modelled::{Basis, CLOCK_TAGS, Notes};
use super::moves::{ANY_MATERIAL, Moves};
use super::offsets::{Offsets, PerPly};
use super::part::{PartReader, exactly};
use super::problems::Problems;
use super::starts::Starts;
use super::stored::{ColumnSource, MISSING, NoteColumn, Stored, once};
use super::tags::{Kind, TagTable};
use super::{ColumnId, Extent, Fault, Method, clocks, evals, marks, players};
use crate::game::{Clock, Mark, PackedEval, ParsedGame};
use crate::rules::{Board, Start};
use crate::word::{Outcome, Word};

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
    pub fn wants_tag(&self, name: &[u8]) -> bool {
        self.all_tags || self.tags.contains(&name)
    }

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

pub struct Block {
    stored: Stored,
    offsets: Offsets,
    starts: Starts,
    problems: Problems,
    moves: Option<Moves>,
    material: Option<Vec<u8>>,
    marks: Option<NoteColumn<Mark>>,
    clocks: Option<NoteColumn<Clock>>,
    evals: Option<NoteColumn<PackedEval>>,
    layouts: Option<Layouts>,
    tags: Option<TagTable>,
    has_all_tags: bool,
}

impl Block {
    pub fn open(
        source: Box<dyn ColumnSource>,
        method: Method,
        extent: Extent,
    ) -> Result<Block, Fault> {
        let stored = Stored { source, method, extent };
        let offsets = stored.parts(ColumnId::Offsets, |input| Offsets::decode(input, extent))?;
        Ok(Block {
            offsets: Some(offsets)
                .filter(|offsets| offsets.games() == extent.games)
                .ok_or(MISSING)?,
            starts: stored.parts(ColumnId::Starts, |input| Starts::decode(input, extent))?,
            problems: stored.parts(ColumnId::Problems, |input| Problems::decode(input, extent))?,
            stored,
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
        self.stored.parts(ColumnId::Blank, |mut input| input.run(usize::MAX))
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
        let material = once(&mut self.material, || {
            self.stored.parts(ColumnId::Material, |mut input| exactly(games, input.run(games)?))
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
        moves(&mut self.moves, &self.stored)?.replay(game, &self.offsets, &self.starts, each)
    }

    /// The table of tags, in which at least the columns that are needed have their cells.
    /// No cell of theirs is a guess from the moves.
    pub fn tags(&mut self, need: Need<'_>) -> Result<&TagTable, Fault> {
        let (table, mut words) = (self.load_tags(need)?, Vec::new());
        if table.columns.iter().any(|column| column.label.is_some() && need.wants_tag(&column.name))
        {
            let guessed: Vec<usize> =
                (0..table.shape_of.len()).filter(|&game| table.has_guess(game, need)).collect();
            for game in guessed {
                // ECO is decoded from the stored cells of Opening, so it is loaded before those change.
                self.load_tags(Need { tags: &[b"ECO"], ..Need::default() })?;
                self.read_words(game, &mut words)?;
                self.load_tags(need)?.settle_guesses(game, &words)?;
            }
        }
        Ok(self.load_tags(need)?)
    }

    fn load_tags(&mut self, need: Need<'_>) -> Result<&mut TagTable, Fault> {
        let (stored, extent) = (&self.stored, self.stored.extent);
        let table = once(&mut self.tags, || {
            stored.parts(ColumnId::Heads, |input| TagTable::decode_shapes(input, extent))
        })?;
        let needs_site = need.tags.iter().any(|name| Kind::of(name) == Kind::SiteId);
        for place in 0..if self.has_all_tags { 0 } else { table.columns.len() } {
            let column = &table.columns[place];
            if !(need.wants_tag(&column.name) || needs_site && column.kind == Kind::Site) {
                continue;
            }
            if column.kind == Kind::Player && table.players.len() == 0 {
                table.players = stored.parts(ColumnId::Roster, |input| {
                    players::decode_roster(input, extent, &*stored.source)
                })?;
            }
            table.load(
                place,
                &|id| stored.needed(id),
                stored.method.level,
                extent,
                &self.offsets,
            )?;
        }
        self.has_all_tags |= need.all_tags;
        Ok(table)
    }

    fn read_words(&mut self, game: usize, words: &mut Vec<Word>) -> Result<(), Fault> {
        words.clear();
        words.reserve(self.plies(game));
        self.replay(game, |word, _| {
            words.push(word);
            true
        })
    }

    fn read_clocks(&mut self, game: usize) -> Result<&[Clock], Fault> {
        let decode = |input: PartReader<'_>| clocks::decode(input, &self.offsets);
        if let NoteColumn::Modelled(_) =
            once(&mut self.clocks, || self.stored.notes(ColumnId::Clocks, Notes::LISTS, decode))?
        {
            self.load_tags(Need { tags: &CLOCK_TAGS, ..Need::default() })?;
        }
        match self.clocks.as_mut().ok_or(MISSING)? {
            NoteColumn::Plain(clocks) => Ok(clocks.of(game)),
            NoteColumn::Modelled(clocks) => {
                let basis = basis(&mut self.moves, &self.stored, &self.offsets, &self.starts)?;
                clocks.clocks(game, basis, self.tags.as_ref().ok_or(MISSING)?)
            }
        }
    }

    fn read_evals(&mut self, game: usize) -> Result<&[PackedEval], Fault> {
        match once(&mut self.evals, || {
            self.stored.notes(ColumnId::Evals, 1, |input| evals::decode(input, &self.offsets))
        })? {
            NoteColumn::Plain(evals) => Ok(evals.of(game)),
            NoteColumn::Modelled(evals) => evals
                .evals(game, basis(&mut self.moves, &self.stored, &self.offsets, &self.starts)?),
        }
    }

    fn read_marks(&mut self, game: usize) -> Result<&[Mark], Fault> {
        let (mut evals, decode) =
            (PerPly::default(), |input: PartReader<'_>| marks::decode(input, &self.offsets));
        if let NoteColumn::Modelled(marks) =
            once(&mut self.marks, || self.stored.notes(ColumnId::Marks, 1, decode))?
        {
            for companion in marks.companions(game) {
                evals.push_game(self.read_evals(companion)?);
            }
        }
        match self.marks.as_mut().ok_or(MISSING)? {
            NoteColumn::Plain(marks) => Ok(marks.of(game)),
            NoteColumn::Modelled(marks) => marks.marks(
                game,
                basis(&mut self.moves, &self.stored, &self.offsets, &self.starts)?,
                &evals,
            ),
        }
    }

    /// Fills in the needed parts of a game, counted from 0 in the block. The others may be any game's.
    pub fn fill(
        &mut self,
        game: usize,
        need: Need<'_>,
        parts: &mut ParsedGame,
    ) -> Result<(), Fault> {
        parts.start.variant = self.start(game).variant;
        parts.start.fen.clone_from(&self.start(game).fen);
        parts.outcome = self.outcome(game);
        parts.problem = self.problems.of(game);
        parts.trace.clear();
        let needs_tags = need.all_tags || !need.tags.is_empty();
        let needs_moves = need.moves || needs_tags && self.load_tags(need)?.has_guess(game, need);
        let is_spelled = need.moves
            && moves(&mut self.moves, &self.stored)?.spell(
                game,
                &self.offsets,
                &self.starts,
                parts,
            );
        if needs_moves && !is_spelled {
            self.read_words(game, &mut parts.words)?;
        }
        if need.marks {
            self.read_marks(game)?.clone_into(&mut parts.marks);
        }
        if need.clocks {
            self.read_clocks(game)?.clone_into(&mut parts.clocks);
        }
        if need.evals {
            self.read_evals(game)?.clone_into(&mut parts.evals);
        }
        if need.layout {
            let (stored, extent) = (&self.stored, self.stored.extent);
            let load = || {
                let comments = stored
                    .parts(ColumnId::Comments, |mut input| input.strings(3 * extent.plies))?;
                stored.parts(ColumnId::Layout, |input| Layouts::decode(input, comments, extent))
            };
            once(&mut self.layouts, load)?.fill(game, parts)?;
        }
        if needs_tags {
            self.load_tags(need)?.fill(game, need, parts)?;
        }
        Ok(())
    }
}

#[inline]
fn moves<'a>(slot: &'a mut Option<Moves>, stored: &Stored) -> Result<&'a mut Moves, Fault> {
    once(slot, || {
        let (codec, bytes) = stored.needed(&ColumnId::Moves)?;
        Moves::decode(codec, bytes, stored.method, stored.extent)
    })
}

fn basis<'a>(
    slot: &'a mut Option<Moves>,
    stored: &Stored,
    offsets: &'a Offsets,
    starts: &'a Starts,
) -> Result<Basis<'a>, Fault> {
    match moves(slot, stored)? {
        Moves::Modelled(moves) => Ok(Basis { moves, offsets, starts }),
        _ => Err(Fault::Corrupt("a modelled column has no modelled moves")),
    }
}
