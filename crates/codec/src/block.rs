//! One block being read. It fetches and decodes a column when it is first needed,
//! and hands out any game in any order.

use super::layout::Layouts;
use super::moves::{GameBounds, ModelDecoder, Moves};
use super::offsets::{Offsets, PerPly};
use super::part::{PartReader, exactly};
use super::problems::Problems;
use super::source::{ColumnSource, MISSING, StoredBlock, get_or_load};
use super::starts::Starts;
use super::tags::{Kind, TagTable};
use super::{
    ColumnCodec, ColumnId, DecodeError, DecodeResult, Extent, Method, Strings, clocks, evals,
    marks, material, players,
};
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
}

/// The column of clocks, evaluations or marks.
enum AnnotationColumn<T> {
    Decoded(PerPly<T>),
    /// The `ModelDecoder` of the moves has it.
    Modelled,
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
    tags: Option<TagTable>,
    has_all_tags: bool,
}

impl Block {
    pub fn open(
        source: Box<dyn ColumnSource>,
        method: Method,
        extent: Extent,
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
            tags: None,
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

    /// Whether any of its games has clocks.
    pub fn has_clocks(&self) -> bool {
        self.stored.source.has_column(&ColumnId::Clocks)
    }

    /// The table of tags, in which at least the columns that are needed have their cells.
    /// No cell of theirs is a guess from the moves.
    pub fn tags(&mut self, need: Need<'_>) -> DecodeResult<&TagTable> {
        let table = self.load_tags(need)?;
        let mut words = Vec::new();
        if table
            .columns
            .iter()
            .any(|column| column.opening_tag.is_some() && need.wants_tag(&column.name))
        {
            let guessed: Vec<usize> =
                (0..table.shape_of.len()).filter(|&game| table.has_guess(game, need)).collect();
            for game in guessed {
                // ECO is decoded from the stored cells of Opening, so it is loaded before those
                // change.
                self.load_tags(Need { tags: &[b"ECO"], ..Need::default() })?;
                self.read_words(game, &mut words)?;
                let codec = self.stored.codec;
                self.load_tags(need)?.resolve_guesses(game, &words, codec)?;
            }
        }
        Ok(self.load_tags(need)?)
    }

    fn load_tags(&mut self, need: Need<'_>) -> DecodeResult<&mut TagTable> {
        let stored = &self.stored;
        let extent = self.stored.extent;
        let table = get_or_load(&mut self.tags, || {
            stored.parts(ColumnId::TagShapes, |input| TagTable::decode_shapes(input, extent))
        })?;
        if self.has_all_tags {
            return Ok(table);
        }
        let needs_site = need.tags.iter().any(|name| Kind::of(name) == Kind::SiteId);
        for place in 0..table.columns.len() {
            let column = &table.columns[place];
            if !(need.wants_tag(&column.name) || needs_site && column.kind == Kind::Site) {
                continue;
            }
            if column.kind == Kind::Player && table.players.len() == 0 {
                table.players = stored.parts(ColumnId::Roster, |input| {
                    players::decode_roster(input, extent, &*stored.source, |_| true)
                })?;
            }
            if table.columns[place].cells.is_empty() {
                stored.codec.decode_tag(table, place, stored, &self.offsets)?;
            }
        }
        self.has_all_tags |= need.all_tags;
        Ok(table)
    }

    /// Reads the names of a few games' players alone, which spares most of the group's dictionary.
    /// From then on, only these games may be asked for their tags.
    pub fn load_players_of(&mut self, games: &[usize]) -> DecodeResult<()> {
        self.load_tags(Need::default())?;
        let Some(table) = self.tags.as_mut().filter(|table| table.players.len() == 0) else {
            return Ok(());
        };
        let stored = &self.stored;
        for place in 0..table.columns.len() {
            if table.columns[place].kind == Kind::Player && table.columns[place].cells.is_empty() {
                stored.codec.decode_tag(table, place, stored, &self.offsets)?;
            }
        }
        let wanted: Vec<u64> =
            games.iter().flat_map(|&game| table.players_of(game)).flatten().collect();
        table.players = stored.parts(ColumnId::Roster, |input| {
            players::decode_roster(input, stored.extent, &*stored.source, |it| wanted.contains(&it))
        })?;
        Ok(())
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

    /// Fetches a column of annotations, and decodes it or hands it to the model of the moves.
    fn load_annotations<T>(
        &mut self,
        id: ColumnId,
        decode: fn(PartReader<'_>, &Offsets) -> DecodeResult<PerPly<T>>,
    ) -> DecodeResult<AnnotationColumn<T>> {
        let stored = &self.stored;
        match stored.source.column(&id)? {
            None => Ok(AnnotationColumn::Decoded(PerPly::default())),
            Some((ColumnCodec::PARTS, bytes)) => {
                decode(stored.reader(&bytes), &self.offsets).map(AnnotationColumn::Decoded)
            }
            Some((ColumnCodec::MODEL, bytes)) => {
                model(&mut self.moves, stored)?.add_column(
                    &id,
                    stored.reader(&bytes),
                    stored.extent,
                )?;
                Ok(AnnotationColumn::Modelled)
            }
            Some((codec, _)) => Err(codec.unknown(&id)),
        }
    }

    fn read_clocks(&mut self, game: usize) -> DecodeResult<&[Clock]> {
        if self.clocks.is_none() {
            self.clocks = Some(self.load_annotations(ColumnId::Clocks, clocks::decode)?);
        }
        if let Some(AnnotationColumn::Modelled) = self.clocks {
            let tags = model(&mut self.moves, &self.stored)?.clock_tags();
            self.load_tags(Need { tags, ..Need::default() })?;
        }
        if let Some(AnnotationColumn::Decoded(clocks)) = &self.clocks {
            return Ok(clocks.of(game));
        }
        let bounds = GameBounds { offsets: &self.offsets, starts: &self.starts };
        let tags = self.tags.as_ref().ok_or(MISSING)?;
        model(&mut self.moves, &self.stored)?.clocks(game, bounds, tags)
    }

    fn read_evals(&mut self, game: usize) -> DecodeResult<&[PackedEval]> {
        if self.evals.is_none() {
            self.evals = Some(self.load_annotations(ColumnId::Evals, evals::decode)?);
        }
        if let Some(AnnotationColumn::Decoded(evals)) = &self.evals {
            return Ok(evals.of(game));
        }
        let bounds = GameBounds { offsets: &self.offsets, starts: &self.starts };
        model(&mut self.moves, &self.stored)?.evals(game, bounds)
    }

    fn read_marks(&mut self, game: usize) -> DecodeResult<&[Mark]> {
        if self.marks.is_none() {
            self.marks = Some(self.load_annotations(ColumnId::Marks, marks::decode)?);
        }
        let mut evals = PerPly::default();
        if let Some(AnnotationColumn::Modelled) = self.marks {
            for other in model(&mut self.moves, &self.stored)?.evals_for_marks(game) {
                evals.push_game(self.read_evals(other)?);
            }
        }
        if let Some(AnnotationColumn::Decoded(marks)) = &self.marks {
            return Ok(marks.of(game));
        }
        let bounds = GameBounds { offsets: &self.offsets, starts: &self.starts };
        model(&mut self.moves, &self.stored)?.marks(game, bounds, &evals)
    }

    /// Fills in the needed parts of a game, counted from 0 in the block. The other parts are left
    /// as they were.
    pub fn fill(
        &mut self,
        game: usize,
        need: Need<'_>,
        parsed: &mut ParsedGame,
    ) -> DecodeResult<()> {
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
            let stored = &self.stored;
            let extent = self.stored.extent;
            let load = || {
                let comments = stored
                    .parts(ColumnId::Comments, |mut input| input.strings(3 * extent.plies))?;
                stored.parts(ColumnId::Layout, |input| Layouts::decode(input, comments, extent))
            };
            get_or_load(&mut self.layouts, load)?.fill(game, parsed)?;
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

fn model<'a>(
    slot: &'a mut Option<Moves>,
    stored: &StoredBlock,
) -> DecodeResult<&'a mut dyn ModelDecoder> {
    match moves(slot, stored)? {
        Moves::Modelled(model) => Ok(&mut **model),
        _ => Err(DecodeError::Corrupt("a modelled column has no modelled moves")),
    }
}
