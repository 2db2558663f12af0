//! Rules out a game before it is replayed, or part of the way through, by the bounds that the
//! placements and materials of the steps set.

use super::step::QueryStep;
use super::tables::StepSet;
use crate::search::bound::{PruningBound, keeps_too_many_pieces};
use p16_chess::rules::Board;
use p16_chess::word::Outcome;
use p16_codec::{Block, DecodeResult};

#[derive(Debug)]
pub struct Pruning {
    /// By `Outcome`, whether every step allows it.
    outcomes: [bool; 4],
    /// White and Black must each get down to so few pieces, if some step lists materials.
    most_pieces: Option<[u32; 2]>,
    /// The steps that set bounds, in order, each with a bound for each item of its list.
    bounded_steps: Vec<(usize, Vec<PruningBound>)>,
}

impl Pruning {
    pub fn new(steps: &[QueryStep]) -> Pruning {
        let allows = |step: &QueryStep, it| step.outcomes.is_empty() || step.outcomes.contains(&it);
        let most_pieces = |side: usize| {
            let most = |step: &QueryStep| step.materials.iter().map(|it| it.totals()[side]).max();
            steps.iter().filter_map(most).min()
        };
        let bounds = |step: &QueryStep| -> Vec<PruningBound> {
            match step.placements.is_empty() {
                true => step.materials.iter().copied().map(PruningBound::of_material).collect(),
                false => step.placements.iter().map(PruningBound::of_placement).collect(),
            }
        };
        let all_bounds = steps.iter().map(bounds).enumerate();
        Pruning {
            outcomes: Outcome::ALL.map(|it| steps.iter().all(|step| allows(step, it))),
            most_pieces: most_pieces(0).zip(most_pieces(1)).map(<[u32; 2]>::from),
            bounded_steps: all_bounds.filter(|(_, bounds)| !bounds.is_empty()).collect(),
        }
    }

    /// Whether a game's result or its final material shows that it cannot match.
    #[inline]
    pub fn rules_out_game(&self, block: &mut Block, game: usize) -> DecodeResult<bool> {
        if !self.outcomes[block.outcome(game) as usize] {
            return Ok(true);
        }
        self.most_pieces.map_or(Ok(false), |totals| keeps_too_many_pieces(block, game, totals))
    }

    /// The outlook of a game that starts with this board.
    pub fn outlook<'a>(&'a self, first: &'a Board) -> Outlook<'a> {
        Outlook { first, bounded_steps: &self.bounded_steps, ruled_out: 0 }
    }
}

/// What one game may still reach. Only the next step that sets bounds is watched.
pub struct Outlook<'a> {
    first: &'a Board,
    bounded_steps: &'a [(usize, Vec<PruningBound>)],
    /// How many of the watched step's bounds are out of reach. They never come back into it.
    ruled_out: usize,
}

impl Outlook<'_> {
    /// Whether no match can follow from a board at which the `awaited` steps may hold.
    #[inline(always)]
    pub fn is_hopeless(&mut self, board: &Board, awaited: StepSet) -> bool {
        while let [(step, bounds), later @ ..] = self.bounded_steps {
            // Once a later step is awaited, this one may have held for the last time.
            if awaited >> step > 1 {
                self.bounded_steps = later;
                self.ruled_out = 0;
                continue;
            }
            while let Some(bound) = bounds.get(self.ruled_out) {
                if bound.origins(self.first).can_all_arrive(board)
                    && bound.has_enough_material(board)
                {
                    return false;
                }
                self.ruled_out += 1;
            }
            return true;
        }
        false
    }
}
