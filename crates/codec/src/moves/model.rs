//! What a codec with a model of play provides for reading.

use std::ops::Range;

use p16_chess::game::{Clock, Mark, PackedEval};
use p16_chess::word::Word;

use super::bounds::GameBounds;
use crate::offsets::PerPly;
use crate::part::PartReader;
use crate::tags::TagTable;
use crate::{ColumnId, DecodeResult, Extent};

/// Decodes a block's moves under a model, and the annotations that were coded given those moves.
/// Games are counted from 0 in the block.
pub trait ModelDecoder: Send {
    fn words(&mut self, game: usize, bounds: GameBounds<'_>) -> DecodeResult<&[Word]>;

    /// Takes the modelled column of clocks, evaluations or marks, before any of it is asked for.
    fn add_column(
        &mut self,
        id: &ColumnId,
        input: PartReader<'_>,
        extent: Extent,
    ) -> DecodeResult<()>;

    /// The tags whose cells `clocks` needs.
    fn clock_tags(&self) -> &'static [&'static [u8]];

    fn clocks(
        &mut self,
        game: usize,
        bounds: GameBounds<'_>,
        tags: &TagTable,
    ) -> DecodeResult<&[Clock]>;

    fn evals(&mut self, game: usize, bounds: GameBounds<'_>) -> DecodeResult<&[PackedEval]>;

    /// The games whose evaluations `marks` needs.
    fn evals_for_marks(&self, game: usize) -> Range<usize>;

    /// `evals` are those of `evals_for_marks`.
    fn marks(
        &mut self,
        game: usize,
        bounds: GameBounds<'_>,
        evals: &PerPly<PackedEval>,
    ) -> DecodeResult<&[Mark]>;
}
