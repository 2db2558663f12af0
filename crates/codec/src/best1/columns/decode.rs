//! Decodes a block's modelled columns a segment at a time, and keeps what it has decoded.

use std::ops::Range;

use super::{
    BASE, CLOCK_LISTS, CLOCK_TAGS, FRACTION_DIGITS, INCREMENT, IS_PRESENT, SEGMENT_GAMES, Streams,
    segment_games, tagged_setting,
};
use crate::best1::annotations::clocks::{self, Control, Setting};
use crate::best1::annotations::{GameContext, evals, marks};
use crate::best1::coder::RangeDecoder;
use crate::best1::moves::{MoveModel, MoveStats};
use crate::best1::tables;
use crate::moves::{GameBounds, ModelDecoder};
use crate::offsets::PerPly;
use crate::part::PartReader;
use crate::source::{MISSING, get_or_load};
use crate::tags::TagTable;
use crate::{ColumnId, DecodeError, DecodeResult, Extent};
use p16_chess::game::{Clock, Mark, PackedEval};
use p16_chess::word::Word;

/// A column's streams, and what each has decoded to once it was needed.
struct Segments<T> {
    streams: Streams,
    decoded: Vec<Option<T>>,
}

impl<T> Segments<T> {
    fn new(input: PartReader<'_>, lists: usize, extent: Extent) -> DecodeResult<Segments<T>> {
        let streams = Streams::decode(input, lists, extent)?;
        Ok(Segments { decoded: streams.ends.iter().map(|_| None).collect(), streams })
    }
}

/// The moves of one segment.
struct SegmentMoves {
    words: PerPly<Word>,
    stats: PerPly<MoveStats>,
}

struct MoveColumn {
    model: MoveModel,
    segments: Segments<SegmentMoves>,
}

impl MoveColumn {
    fn segment(
        &mut self,
        segment: usize,
        bounds: GameBounds<'_>,
    ) -> DecodeResult<&mut SegmentMoves> {
        let GameBounds { offsets, starts } = bounds;
        get_or_load(&mut self.segments.decoded[segment], || {
            let mut moves = SegmentMoves { words: PerPly::default(), stats: PerPly::default() };
            let mut coder = RangeDecoder::new(self.segments.streams.get(segment));
            self.model.restart();
            for game in segment_games(segment, offsets.games()) {
                let words = moves.words.push_room(offsets.plies(game).len(), Word::NULL);
                self.model
                    .code(
                        &mut coder,
                        starts.of(game),
                        offsets.outcome(game),
                        words,
                        &mut moves.stats.values,
                    )
                    .ok_or(DecodeError::Corrupt("a stream of moves does not decode"))?;
                moves.stats.end_game();
            }
            Ok(moves)
        })
    }
}

impl<T: Copy + Default> Segments<PerPly<T>> {
    /// A game's annotations. `decoder` makes a function that decodes one game after another from a
    /// stream.
    fn annotations<'a, D: FnMut(GameContext<'_>, usize, &mut [T])>(
        &'a mut self,
        game: usize,
        moves: &mut MoveColumn,
        bounds: GameBounds<'_>,
        decoder: impl FnOnce(&'a Streams, RangeDecoder<'a>) -> D,
    ) -> DecodeResult<&'a [T]> {
        let streams = &self.streams;
        let is_present = |game: usize| streams.lists[IS_PRESENT][game] != 0;
        if !is_present(game) {
            return Ok(&[]);
        }
        let segment = game / SEGMENT_GAMES;
        let values = get_or_load(&mut self.decoded[segment], || {
            let mut values = PerPly::default();
            let mut decode = decoder(streams, RangeDecoder::new(streams.get(segment)));
            let stats = &moves.segment(segment, bounds)?.stats;
            for game in segment_games(segment, bounds.offsets.games()) {
                let move_stats = stats.of(game % SEGMENT_GAMES);
                let context = GameContext { move_stats, outcome: bounds.offsets.outcome(game) };
                let len = if is_present(game) { move_stats.len() } else { 0 };
                decode(context, game, values.push_room(len, T::default()));
            }
            Ok(values)
        })?;
        Ok(values.of(game % SEGMENT_GAMES))
    }
}

pub struct Best1Decoder {
    moves: MoveColumn,
    clocks: Option<Segments<PerPly<Clock>>>,
    evals: Option<Segments<PerPly<PackedEval>>>,
    marks: Option<Segments<PerPly<Mark>>>,
}

impl Best1Decoder {
    /// Takes the column of moves.
    pub fn new(input: PartReader<'_>, extent: Extent) -> DecodeResult<Best1Decoder> {
        let moves =
            MoveColumn { segments: Segments::new(input, 0, extent)?, model: tables::moves() };
        Ok(Best1Decoder { moves, clocks: None, evals: None, marks: None })
    }
}

impl ModelDecoder for Best1Decoder {
    fn words(&mut self, game: usize, bounds: GameBounds<'_>) -> DecodeResult<&[Word]> {
        Ok(self.moves.segment(game / SEGMENT_GAMES, bounds)?.words.of(game % SEGMENT_GAMES))
    }

    fn add_column(
        &mut self,
        id: &ColumnId,
        input: PartReader<'_>,
        extent: Extent,
    ) -> DecodeResult<()> {
        match id {
            ColumnId::Clocks => self.clocks = Some(Segments::new(input, CLOCK_LISTS, extent)?),
            ColumnId::Evals => self.evals = Some(Segments::new(input, 1, extent)?),
            ColumnId::Marks => self.marks = Some(Segments::new(input, 1, extent)?),
            _ => return Err(crate::ColumnCodec::MODEL.unknown(id)),
        }
        Ok(())
    }

    fn clock_tags(&self) -> &'static [&'static [u8]] {
        &CLOCK_TAGS
    }

    fn clocks(
        &mut self,
        game: usize,
        bounds: GameBounds<'_>,
        tags: &TagTable,
    ) -> DecodeResult<&[Clock]> {
        let column = self.clocks.as_mut().ok_or(MISSING)?;
        column.annotations(game, &mut self.moves, bounds, |streams, coder| {
            let mut coder = tables::clocks(coder);
            move |context, game, values| {
                let tagged = tagged_setting(tags, game);
                let stored = |list: usize| streams.lists[list][game] as u32;
                let control = Control {
                    base: stored(BASE).checked_sub(1).unwrap_or(tagged.control.base),
                    increment: stored(INCREMENT).checked_sub(1).unwrap_or(tagged.control.increment),
                };
                let parts = 10u32.pow(stored(FRACTION_DIGITS) % 4);
                clocks::code(&mut coder, Setting { control, parts, ..tagged }, context, values);
            }
        })
    }

    fn evals(&mut self, game: usize, bounds: GameBounds<'_>) -> DecodeResult<&[PackedEval]> {
        let column = self.evals.as_mut().ok_or(MISSING)?;
        column.annotations(game, &mut self.moves, bounds, |_, coder| {
            let mut coder = tables::evals(coder);
            move |context, _, values| evals::code(&mut coder, context, values)
        })
    }

    fn evals_for_marks(&self, game: usize) -> Range<usize> {
        let Some(Segments { streams, decoded }) = &self.marks else { return 0..0 };
        let is_present = &streams.lists[IS_PRESENT];
        let segment = game / SEGMENT_GAMES;
        if is_present[game] != 0 && decoded[segment].is_none() {
            segment_games(segment, is_present.len())
        } else {
            0..0
        }
    }

    fn marks(
        &mut self,
        game: usize,
        bounds: GameBounds<'_>,
        evals: &PerPly<PackedEval>,
    ) -> DecodeResult<&[Mark]> {
        let column = self.marks.as_mut().ok_or(MISSING)?;
        column.annotations(game, &mut self.moves, bounds, |_, coder| {
            let mut coder = tables::marks(coder);
            move |context, game, values| {
                marks::code(&mut coder, context, evals.of(game % SEGMENT_GAMES), values)
            }
        })
    }
}
