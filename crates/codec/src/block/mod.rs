//! One block being read. It fetches and decodes a column when it is first needed,
//! and hands out any game in any order.

mod annotations;
mod tags;

use super::edit_texts::EditTexts;
use super::layout::Layouts;
use super::moves::{GameBounds, Moves};
use super::offsets::Offsets;
use super::part::exactly;
use super::problems::Problems;
use super::source::{ColumnSource, MISSING, StoredBlock, get_or_load};
use super::starts::Starts;
use super::tags::{Derived, Rule, TagTable};
use super::{ColumnId, DecodeResult, Extent, Method, Strings, Summary, material, players};
use annotations::AnnotationColumn;
use p16_chess::game::{Clock, Mark, PackedEval, ParsedGame};
use p16_chess::rules::{Board, Start, Step};
use p16_chess::word::{Outcome, Word};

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

    /// All that holds comments and side lines. Any one tag brings the text around the tags.
    pub const NOTES: Need<'static> = Need { all_tags: false, tags: &[b"Result"], ..Need::ALL };
}

pub struct Block {
    stored: StoredBlock,
    offsets: Offsets,
    starts: Starts,
    problems: Problems,
    moves: Option<Moves>,
    material: Option<Vec<u8>>,
    marks: Option<AnnotationColumn<Mark>>,
    clocks: Option<AnnotationColumn<Clock>>,
    evals: Option<AnnotationColumn<PackedEval>>,
    layouts: Option<Layouts>,
    edit_texts: Option<EditTexts>,
    /// As the block's summary says it.
    lacks_notes: bool,
    tags: Option<TagTable>,
    derived: Option<Derived>,
    /// What `tags` last returned, if that had values that follow from a rule.
    completed_tags: TagTable,
    has_all_tags: bool,
}

impl Block {
    pub fn open(
        source: Box<dyn ColumnSource>,
        method: Method,
        extent: Extent,
        summary: &Summary,
    ) -> DecodeResult<Block> {
        let stored = StoredBlock { source, codec: method.codec(), extent };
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
            edit_texts: None,
            lacks_notes: summary.lacks_notes,
            tags: None,
            derived: None,
            completed_tags: TagTable::default(),
            has_all_tags: false,
        })
    }

    pub fn games(&self) -> usize {
        self.offsets.games()
    }

    /// The text of a block that has no games.
    pub fn blank(&self) -> DecodeResult<Vec<u8>> {
        self.stored.parts(ColumnId::Blank, |mut input| input.byte_list(usize::MAX))
    }

    /// The names of the block's players, in the order of their numbers.
    pub fn player_names(&self) -> DecodeResult<Strings> {
        let stored = &self.stored;
        stored.parts(ColumnId::Roster, |input| {
            players::decode_roster(input, stored.extent, &*stored.source, |_| true)
        })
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
    pub fn fewest_pieces(&mut self, game: usize) -> DecodeResult<[u32; 2]> {
        let games = self.games();
        let material = get_or_load(&mut self.material, || {
            self.stored
                .parts(ColumnId::Material, |mut input| exactly(games, input.byte_list(games)?))
        })?;
        Ok(material::fewest_pieces(material, game))
    }

    /// Passes a game's moves to `each`, with the board after the move, while it answers `true`.
    #[inline]
    pub fn replay(
        &mut self,
        game: usize,
        mut each: impl FnMut(Word, &Board) -> bool,
    ) -> DecodeResult<()> {
        self.replay_steps(
            game,
            #[inline(always)]
            |word, _, board| each(word, board),
        )
    }

    /// Like `replay`, and also says what each move moved and captured.
    #[inline]
    pub fn replay_steps(
        &mut self,
        game: usize,
        each: impl FnMut(Word, Step, &Board) -> bool,
    ) -> DecodeResult<()> {
        let bounds = GameBounds { offsets: &self.offsets, starts: &self.starts };
        moves(&mut self.moves, &self.stored)?.replay(game, bounds, each)
    }

    /// Asks a server for the needed columns together, which saves round trips.
    pub fn prefetch(&self, need: Need<'_>) {
        self.stored.source.prefetch(need);
    }

    /// Replaces `words` with the moves of a game's main line.
    pub fn read_words(&mut self, game: usize, words: &mut Vec<Word>) -> DecodeResult<()> {
        words.clear();
        words.reserve(self.plies(game));
        self.replay(game, |word, _| {
            words.push(word);
            true
        })
    }

    /// Fills in the needed parts of a game, counted from 0 in the block. The other parts are left
    /// as they were, or are filled in too if a needed part follows from them.
    #[inline]
    pub fn fill(
        &mut self,
        game: usize,
        need: Need<'_>,
        parsed: &mut ParsedGame,
    ) -> DecodeResult<()> {
        let plies = self.plies(game);
        let derived = self.derived(need)?.filter(|it| it.needed(need).next().is_some());
        let Some(derived) = derived else { return self.fill_stored(game, need, parsed) };
        let moves = need.moves || derived.needed(need).any(Rule::reads_moves);
        let mut tags: Vec<&[u8]> = Vec::new();
        if !need.all_tags {
            tags.extend_from_slice(need.tags);
            derived.needed(need).for_each(|rule| tags.extend_from_slice(rule.reads_tags()));
        }
        let need = Need { moves, tags: &tags, ..need };
        self.fill_stored(game, need, parsed)?;
        self.derived.as_mut().ok_or(MISSING)?.complete(game, need, plies, parsed)
    }

    fn fill_stored(
        &mut self,
        game: usize,
        mut need: Need<'_>,
        parsed: &mut ParsedGame,
    ) -> DecodeResult<()> {
        if need.layout {
            need = Need { moves: true, clocks: true, evals: true, ..need };
        }
        parsed.start.variant = self.start(game).variant;
        parsed.start.fen.clone_from(&self.start(game).fen);
        parsed.outcome = self.outcome(game);
        parsed.problem = self.problems.of(game);
        parsed.trace.clear();
        let needs_tags = need.all_tags || !need.tags.is_empty();
        let needs_moves = need.moves || needs_tags && self.load_tags(need)?.has_guess(game, need);
        let bounds = GameBounds { offsets: &self.offsets, starts: &self.starts };
        let has_words =
            need.moves && moves(&mut self.moves, &self.stored)?.fill_with_san(game, bounds, parsed);
        if needs_moves && !has_words {
            self.read_words(game, &mut parsed.words)?;
        }
        if need.marks {
            self.read_marks(game)?.clone_into(&mut parsed.marks);
        }
        if need.clocks {
            self.read_clocks(game)?.clone_into(&mut parsed.clocks);
        }
        if need.evals {
            self.read_evals(game)?.clone_into(&mut parsed.evals);
        }
        if need.layout {
            self.fill_layout(game, parsed)?;
        }
        if needs_tags {
            let codec = self.stored.codec;
            self.load_tags(need)?.fill(game, need, codec, parsed)?;
        }
        Ok(())
    }
}

#[inline]
fn moves<'a>(slot: &'a mut Option<Moves>, stored: &StoredBlock) -> DecodeResult<&'a mut Moves> {
    get_or_load(slot, || {
        let (codec, bytes) = stored.required(&ColumnId::Moves)?;
        stored.codec.decode_moves(codec, bytes, stored.extent)
    })
}
