//! Loads what a block says of its moves: clocks, evaluations, marks, comments and side lines.

use super::{Block, Need, moves};
use crate::edit_texts::EditTexts;
use crate::layout::Layouts;
use crate::moves::{GameBounds, ModelDecoder, Moves};
use crate::offsets::{Offsets, PerPly};
use crate::part::PartReader;
use crate::source::{MISSING, StoredBlock, get_or_load};
use crate::{ColumnCodec, ColumnId, DecodeError, DecodeResult, clocks, evals, marks};
use p16_chess::game::{Clock, Mark, PackedEval, ParsedGame};

/// The column of clocks, evaluations or marks.
pub enum AnnotationColumn<T> {
    Decoded(PerPly<T>),
    /// The `ModelDecoder` of the moves has it.
    Modelled,
}

impl Block {
    /// Whether any of its games may have clocks, if only in the comments of an engine.
    pub fn may_have_clocks(&self) -> bool {
        let columns = [ColumnId::Clocks, ColumnId::Comments, ColumnId::Notes];
        columns.iter().any(|id| self.stored.source.has_column(id))
    }

    /// Whether a game may have a side line, or a comment with more than a clock and an evaluation.
    #[inline]
    pub fn has_notes(&mut self, game: usize) -> DecodeResult<bool> {
        if self.lacks_notes {
            return Ok(false);
        }
        if layouts(&mut self.layouts, &self.stored)?.has_notes(game) {
            return Ok(true);
        }
        let tags = self.load_tags(Need::default())?;
        let shape = tags.shape_of.get(game).and_then(|&shape| tags.shapes.get(shape as usize));
        Ok(shape.is_some_and(|shape| shape.has_comment))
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

    pub(super) fn read_clocks(&mut self, game: usize) -> DecodeResult<&[Clock]> {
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

    pub(super) fn read_evals(&mut self, game: usize) -> DecodeResult<&[PackedEval]> {
        if self.evals.is_none() {
            self.evals = Some(self.load_annotations(ColumnId::Evals, evals::decode)?);
        }
        if let Some(AnnotationColumn::Decoded(evals)) = &self.evals {
            return Ok(evals.of(game));
        }
        let bounds = GameBounds { offsets: &self.offsets, starts: &self.starts };
        model(&mut self.moves, &self.stored)?.evals(game, bounds)
    }

    pub(super) fn read_marks(&mut self, game: usize) -> DecodeResult<&[Mark]> {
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

    #[inline]
    pub(super) fn fill_layout(&mut self, game: usize, parsed: &mut ParsedGame) -> DecodeResult<()> {
        let layouts = layouts(&mut self.layouts, &self.stored)?;
        layouts.fill(game, parsed)?;
        if layouts.edits(game).is_none() {
            return Ok(());
        }
        let texts = get_or_load(&mut self.edit_texts, || EditTexts::load(&self.stored))?;
        texts.fill((&self.stored, layouts), game, parsed)
    }
}

#[inline]
fn layouts<'a>(
    slot: &'a mut Option<Layouts>,
    stored: &StoredBlock,
) -> DecodeResult<&'a mut Layouts> {
    get_or_load(slot, || {
        stored.parts(ColumnId::Layout, |input| Layouts::decode(input, stored.extent))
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
