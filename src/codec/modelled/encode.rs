//! Codes a block's per-ply columns under their models.

use super::{SEGMENT, Streams, segment_games, tagged_setting};
use crate::codec::best1::best;
use crate::codec::best1::coder::Encoder;
use crate::codec::best1::moves::{MoveModel, MoveStats};
use crate::codec::best1::notes::clocks::{self, Setting};
use crate::codec::best1::notes::{Coding, Known, evals, marks};
use crate::codec::offsets::{Offsets, PerPly};
use crate::codec::tags::TagTable;
use crate::codec::{Column, ColumnId};
use crate::game::{Clock, Mark, PackedEval, ParsedGame};
use crate::word::Word;

pub struct ModelEncoder {
    model: MoveModel,
    coder: Encoder,
    /// `None` once the model has failed to take a game.
    moves: Option<Streams>,
    games: usize,
    words: Vec<Word>,
    move_stats: Vec<MoveStats>,
    clocks: PerPly<Clock>,
    evals: PerPly<PackedEval>,
    marks: PerPly<Mark>,
}

impl ModelEncoder {
    pub fn new() -> ModelEncoder {
        ModelEncoder {
            model: best::moves(),
            coder: Encoder::default(),
            moves: Some(Streams::default()),
            games: 0,
            words: Vec::new(),
            move_stats: Vec::new(),
            clocks: PerPly::default(),
            evals: PerPly::default(),
            marks: PerPly::default(),
        }
    }

    pub fn push(&mut self, game: &ParsedGame) {
        self.words.clone_from(&game.words);
        if self
            .model
            .code(&mut self.coder, &game.start, game.outcome, &mut self.words, &mut self.move_stats)
            .is_none()
        {
            self.moves = None;
        }
        self.clocks.push_game(&game.clocks);
        self.evals.push_game(&game.evals);
        self.marks.push_game(&game.marks);
        self.games += 1;
        if self.games.is_multiple_of(SEGMENT) {
            self.end_segment();
        }
    }

    fn end_segment(&mut self) {
        let stream = std::mem::take(&mut self.coder).finish();
        self.moves.iter_mut().for_each(|moves| moves.push(&stream));
        self.model.restart();
    }

    /// Puts its columns in place of those that are larger. The others lean on the moves,
    /// so none is used unless that one is.
    pub fn improve(mut self, columns: &mut [Column], offsets: &Offsets, tags: &TagTable) {
        if !self.games.is_multiple_of(SEGMENT) {
            self.end_segment();
        }
        let mut offer = |id: ColumnId, streams: Option<Streams>| {
            let (column, modelled) =
                (columns.iter_mut().find(|column| column.id == id)?, streams?.encode(id));
            (modelled.bytes.len() < column.bytes.len()).then(|| *column = modelled)
        };
        if offer(ColumnId::Moves, self.moves.take()).is_some() {
            offer(ColumnId::Clocks, self.clocks(offsets, tags));
            offer(ColumnId::Evals, self.evals(offsets));
            offer(ColumnId::Marks, self.marks(offsets));
        }
    }

    /// The streams of one kind of note, and a list of the games that have any. A model gives back
    /// what it coded, and `None` means that this was not what it was given.
    fn notes<T: Copy + PartialEq>(
        &self,
        mut coding: Coding<Encoder>,
        notes: &PerPly<T>,
        offsets: &Offsets,
        mut code: impl FnMut(&mut Coding<Encoder>, Known<'_>, usize, &mut [T]),
    ) -> Option<Streams> {
        let present = (0..self.games).map(|game| u64::from(!notes.of(game).is_empty())).collect();
        let mut streams = Streams { lists: vec![present], ..Streams::default() };
        for segment in 0..self.games.div_ceil(SEGMENT) {
            for game in
                segment_games(segment, self.games).filter(|&game| !notes.of(game).is_empty())
            {
                let known = Known {
                    move_stats: &self.move_stats[offsets.plies(game)],
                    outcome: offsets.outcome(game),
                };
                let mut coded = notes.of(game).to_vec();
                code(&mut coding, known, game, &mut coded);
                if coded != notes.of(game) {
                    return None;
                }
            }
            streams.push(&std::mem::take(&mut coding.coder).finish());
        }
        Some(streams)
    }

    fn evals(&self, offsets: &Offsets) -> Option<Streams> {
        self.notes(
            best::evals(Encoder::default()),
            &self.evals,
            offsets,
            |coding, known, _, values| evals::code(coding, known, values),
        )
    }

    fn marks(&self, offsets: &Offsets) -> Option<Streams> {
        self.notes(
            best::marks(Encoder::default()),
            &self.marks,
            offsets,
            |coding, known, game, values| marks::code(coding, known, self.evals.of(game), values),
        )
    }

    /// Three more lists give the digits of fractions, and 1 plus the base and the increment
    /// where the tag has them wrong.
    fn clocks(&self, offsets: &Offsets, tags: &TagTable) -> Option<Streams> {
        let mut lists = vec![vec![0; self.games]; 3];
        let mut streams = self.notes(
            best::clocks(Encoder::default()),
            &self.clocks,
            offsets,
            |coding, known, game, values| {
                let tagged = tagged_setting(tags, game);
                let setting = Setting {
                    control: tagged.control.fitted(values),
                    parts: clocks::parts_of_second(values),
                    ..tagged
                };
                let correction = |fitted: u32, tagged: u32| {
                    if fitted == tagged { 0 } else { 1 + u64::from(fitted) }
                };
                lists[0][game] = setting.parts.ilog10().into();
                lists[1][game] = correction(setting.control.base, tagged.control.base);
                lists[2][game] = correction(setting.control.increment, tagged.control.increment);
                clocks::code(coding, setting, known, values);
            },
        )?;
        streams.lists.append(&mut lists);
        Some(streams)
    }
}
