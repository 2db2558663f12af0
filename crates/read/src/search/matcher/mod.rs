//! Matches a sequence of steps against a game in one replay. `--scout`, `--ends`, `--either-side`
//! and a `*` in `--moves` are all written as such steps.
//!
//! Consecutive steps form a streak. Each streak is matched at its earliest after the one before,
//! by the shift-and method: one bit for each step says that the streak has held up to that step.

mod pruning;
mod step;
mod tables;

use super::target::MoveHistory;
use p16_chess::rules::{AnyPosition, Board, NO_PIECE, Standard, Variant};
use p16_codec::{Block, DecodeResult};
use pruning::Pruning;
use step::PlayedMove;
pub use step::{MoveRule, QueryStep};
use tables::{
    MaterialTable, MoveTable, PlacementTable, PresentPlacements, StepSet, members, steps_where,
};

pub const MAX_STEPS: usize = StepSet::BITS as usize;
/// Whether a match is still possible is asked once in this many plies.
const PRUNING_PLIES: usize = 8;

#[derive(Debug)]
pub struct Matcher {
    steps: Vec<QueryStep>,
    /// The ply at which the first step must hold, if it may not hold just anywhere.
    anchor: Option<usize>,
    /// The last step of each streak.
    streak_ends: StepSet,
    /// The steps that can hold in a game's last position.
    without_move: StepSet,
    moves: Box<MoveTable>,
    materials: Option<MaterialTable>,
    placements: Option<PlacementTable>,
    pruning: Pruning,
}

/// How far a game has come through the steps.
struct MatchState<'a> {
    /// The first step of the streak that is being matched.
    streak_start: usize,
    /// That step as a set, or none where an anchor forbids it.
    opening: StepSet,
    /// The steps of that streak which held at the last ply, as did all before them in their turn.
    held: StepSet,
    /// The plies of the steps before `streak_start`.
    plies: &'a mut Vec<usize>,
}

impl MatchState<'_> {
    /// The steps that may hold at the next ply.
    #[inline(always)]
    fn awaited(&self) -> StepSet {
        self.held << 1 | self.opening
    }

    /// Takes the awaited steps that hold at a ply, and returns whether the match is complete.
    #[inline(always)]
    fn advance(&mut self, matcher: &Matcher, held: StepSet, ply: usize) -> bool {
        self.held = held;
        if held & matcher.streak_ends == 0 {
            return false;
        }
        let next_start = held.ilog2() as usize + 1;
        self.plies.extend(ply + 1 + self.streak_start - next_start..=ply);
        self.streak_start = next_start;
        self.opening = StepSet::checked_shl(1, next_start as u32).unwrap_or(0);
        self.held = 0;
        next_start == matcher.steps.len()
    }
}

/// Buffers that serve one game after another.
#[derive(Default)]
pub struct MatchBuffers {
    pub history: MoveHistory,
    present_placements: PresentPlacements,
}

impl Matcher {
    /// There must be from 1 to `MAX_STEPS` steps.
    pub fn new(steps: Vec<QueryStep>) -> Matcher {
        let consecutive = steps_where(&steps, |step| step.is_consecutive);
        Matcher {
            anchor: None,
            streak_ends: steps_where(&steps, |_| true) & !(consecutive >> 1),
            without_move: steps_where(&steps, QueryStep::allows_no_move),
            moves: Box::new(MoveTable::new(&steps)),
            materials: MaterialTable::new(&steps),
            placements: PlacementTable::new(&steps),
            pruning: Pruning::new(&steps),
            steps,
        }
    }

    /// Makes the steps, which must be one streak, start at this ply and no other.
    pub fn anchored_at(self, ply: usize) -> Matcher {
        Matcher { anchor: Some(ply), ..self }
    }

    /// Whether a step speaks of the move that is played, and not of the position alone.
    pub fn is_about_move(&self, step: usize) -> bool {
        self.steps.get(step).is_some_and(|step| !step.allows_no_move())
    }

    /// Whether a game matches. If so, the ply of each step was appended to `plies`.
    pub fn find(
        &self,
        block: &mut Block,
        game: usize,
        scratch: &mut MatchBuffers,
        plies: &mut Vec<usize>,
    ) -> DecodeResult<bool> {
        if self.pruning.rules_out_game(block, game)? {
            return Ok(false);
        }
        let Some(first) = block.start(game).valid_board() else { return Ok(false) };
        let may_prune = block.start(game).variant != Variant::Crazyhouse;
        let last_ply = block.plies(game);
        let present = &mut scratch.present_placements;
        let mut by_material = self.materials.as_ref().map_or(!0, |it| it.allowing(&first));
        let mut by_placement = self.placements.as_ref().map_or(!0, |it| it.start(&first, present));
        let opening = StepSet::from(self.anchor.is_none_or(|ply| ply == 0));
        let mut state = MatchState { streak_start: 0, opening, held: 0, plies };
        let mut outlook = self.pruning.outlook(&first);
        let mut is_match = false;
        let mut last_board = (last_ply == 0).then_some(first);
        let mut ply = 0;
        // A move is seen only once it is played, so `by_material` and `by_placement` lag a ply.
        block.replay_steps(
            game,
            #[inline(always)]
            |word, step, after| {
                let played = PlayedMove { word, mover: step.mover, victim: step.victim, after };
                let candidates = state.awaited() & by_material & by_placement;
                let held = self.moves.allowing(&self.steps, &played, candidates);
                is_match = state.advance(self, held, ply);
                ply += 1;
                if let Some(anchor) = self.anchor {
                    state.opening = StepSet::from(ply == anchor);
                    return !is_match && (ply <= anchor || state.held != 0);
                }
                if let Some(materials) = &self.materials
                    && (step.victim != NO_PIECE) | !word.is_simple() | played.is_promotion()
                {
                    by_material = materials.allowing(after);
                }
                if let Some(placements) = &self.placements
                    && placements.is_affected(&played, present)
                {
                    by_placement = placements.update(&played, present);
                }
                if ply == last_ply {
                    last_board = Some(*after);
                }
                let is_time_to_prune = may_prune && ply.is_multiple_of(PRUNING_PLIES);
                !(is_match || is_time_to_prune && outlook.is_hopeless(after, state.awaited()))
            },
        )?;
        let Some(board) = last_board.filter(|_| !is_match) else { return Ok(is_match) };
        let mut held = state.awaited() & by_material & by_placement & self.without_move;
        for number in members(held) {
            if !holds_at_end(&self.steps[number], &board, block, game, &mut scratch.history)? {
                held ^= 1 << number;
            }
        }
        Ok(state.advance(self, held, last_ply))
    }
}

/// Whether a game's last position, whose board is given, has the turn and the ending of a step.
fn holds_at_end(
    step: &QueryStep,
    board: &Board,
    block: &mut Block,
    game: usize,
    history: &mut MoveHistory,
) -> DecodeResult<bool> {
    if step.turn.is_some_and(|turn| turn != board.turn()) {
        return Ok(false);
    }
    let has_ending = |it: &AnyPosition| step.endings.iter().any(|&ending| it.has_ending(ending));
    Ok(if step.endings.is_empty() {
        true
    } else if block.start(game).is_usual() {
        has_ending(&AnyPosition::Standard(Standard::without_castling(*board)))
    } else {
        history.read_all(block, game)?;
        history.position().is_some_and(has_ending)
    })
}
