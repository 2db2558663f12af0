//! Codes a block's per-ply columns under their models.

use super::{
    BASE, CLOCK_LISTS, FRACTION_DIGITS, INCREMENT, SEGMENT_GAMES, Streams, segment_games,
    tagged_setting,
};
use crate::best1::annotations::clocks::{self, Setting};
use crate::best1::annotations::{GameContext, NetCoder, evals, marks};
use crate::best1::coder::RangeEncoder;
use crate::best1::moves::{MoveModel, MoveStats};
use crate::best1::{PACKING, tables};
use crate::block_codec::MoveEncoder;
use crate::material::MaterialEncoder;
use crate::moves::RankEncoder;
use crate::offsets::{Offsets, PerPly};
use crate::tags::TagTable;
use crate::{Column, ColumnId};
use p16_chess::game::{Clock, Mark, PackedEval, ParsedGame};
use p16_chess::word::Word;

pub struct Best1Encoder {
    /// The moves as `fast-1` has them, in case that is smaller.
    ranks: RankEncoder,
    /// It gives the rank keys. Its column is not stored, as it would be a fortieth of the archive.
    material: MaterialEncoder,
    model: MoveModel,
    coder: RangeEncoder,
    /// `None` once the model has failed to take a game.
    moves: Option<Streams>,
    games: usize,
    words: Vec<Word>,
    move_stats: Vec<MoveStats>,
    clocks: PerPly<Clock>,
    evals: PerPly<PackedEval>,
    marks: PerPly<Mark>,
}

impl MoveEncoder for Best1Encoder {
    fn push(&mut self, game: &ParsedGame) {
        self.ranks.push(&game.words, self.material.push(game));
        self.words.clone_from(&game.words);
        let coded = self.model.code(
            &mut self.coder,
            &game.start,
            game.outcome,
            &mut self.words,
            &mut self.move_stats,
        );
        if coded.is_none() {
            self.moves = None;
        }
        self.clocks.push_game(&game.clocks);
        self.evals.push_game(&game.evals);
        self.marks.push_game(&game.marks);
        self.games += 1;
        if self.games.is_multiple_of(SEGMENT_GAMES) {
            self.end_segment();
        }
    }

    /// Each modelled column replaces the plain one if it is smaller. The annotations are coded
    /// from the model's view of the moves, so none of them is used unless the modelled moves are.
    fn finish(
        mut self: Box<Self>,
        mut columns: Vec<Column>,
        offsets: &Offsets,
        tags: &TagTable,
    ) -> Vec<Column> {
        if !self.games.is_multiple_of(SEGMENT_GAMES) {
            self.end_segment();
        }
        columns.insert(0, std::mem::take(&mut self.ranks).finish(&PACKING));
        let mut replace = |id: ColumnId, streams: Option<Streams>| {
            let column = columns.iter_mut().find(|column| column.id == id)?;
            let modelled = streams?.encode(id);
            (modelled.bytes.len() < column.bytes.len()).then(|| *column = modelled)
        };
        if replace(ColumnId::Moves, self.moves.take()).is_some() {
            replace(ColumnId::Clocks, self.clocks(offsets, tags));
            replace(ColumnId::Evals, self.evals(offsets));
            replace(ColumnId::Marks, self.marks(offsets));
        }
        columns
    }
}

impl Best1Encoder {
    pub fn new() -> Best1Encoder {
        Best1Encoder {
            ranks: RankEncoder::default(),
            material: MaterialEncoder::default(),
            model: tables::moves(),
            coder: RangeEncoder::default(),
            moves: Some(Streams::default()),
            games: 0,
            words: Vec::new(),
            move_stats: Vec::new(),
            clocks: PerPly::default(),
            evals: PerPly::default(),
            marks: PerPly::default(),
        }
    }

    fn end_segment(&mut self) {
        let stream = std::mem::take(&mut self.coder).finish();
        self.moves.iter_mut().for_each(|moves| moves.push(&stream));
        self.model.restart();
    }

    /// The streams of one kind of annotation, and a list of the games that have any. A model gives
    /// back what it coded, and `None` means that this was not what it was given.
    fn annotations<T: Copy + PartialEq>(
        &self,
        mut coder: NetCoder<RangeEncoder>,
        annotations: &PerPly<T>,
        offsets: &Offsets,
        mut code: impl FnMut(&mut NetCoder<RangeEncoder>, GameContext<'_>, usize, &mut [T]),
    ) -> Option<Streams> {
        let present =
            (0..self.games).map(|game| u64::from(!annotations.of(game).is_empty())).collect();
        let mut streams = Streams { lists: vec![present], ..Streams::default() };
        for segment in 0..self.games.div_ceil(SEGMENT_GAMES) {
            for game in
                segment_games(segment, self.games).filter(|&game| !annotations.of(game).is_empty())
            {
                let context = GameContext {
                    move_stats: &self.move_stats[offsets.plies(game)],
                    outcome: offsets.outcome(game),
                };
                let mut coded = annotations.of(game).to_vec();
                code(&mut coder, context, game, &mut coded);
                if coded != annotations.of(game) {
                    return None;
                }
            }
            streams.push(&std::mem::take(&mut coder.coder).finish());
        }
        Some(streams)
    }

    fn evals(&self, offsets: &Offsets) -> Option<Streams> {
        self.annotations(
            tables::evals(RangeEncoder::default()),
            &self.evals,
            offsets,
            |coder, context, _, values| evals::code(coder, context, values),
        )
    }

    fn marks(&self, offsets: &Offsets) -> Option<Streams> {
        self.annotations(
            tables::marks(RangeEncoder::default()),
            &self.marks,
            offsets,
            |coder, context, game, values| marks::code(coder, context, self.evals.of(game), values),
        )
    }

    fn clocks(&self, offsets: &Offsets, tags: &TagTable) -> Option<Streams> {
        let mut lists = vec![vec![0; self.games]; CLOCK_LISTS];
        let mut streams = self.annotations(
            tables::clocks(RangeEncoder::default()),
            &self.clocks,
            offsets,
            |coder, context, game, values| {
                let tagged = tagged_setting(tags, game);
                let setting = Setting {
                    control: tagged.control.fitted(values),
                    parts: clocks::parts_of_second(values),
                    ..tagged
                };
                let correction = |fitted: u32, tagged: u32| {
                    if fitted == tagged { 0 } else { 1 + u64::from(fitted) }
                };
                lists[FRACTION_DIGITS][game] = setting.parts.ilog10().into();
                lists[BASE][game] = correction(setting.control.base, tagged.control.base);
                lists[INCREMENT][game] =
                    correction(setting.control.increment, tagged.control.increment);
                clocks::code(coder, setting, context, values);
            },
        )?;
        streams.lists.extend(lists.drain(FRACTION_DIGITS..));
        Some(streams)
    }
}
