//! What each move did to the evaluation, from its mover's side. A move that the model of play
//! found odd tends to lose more, and a lopsided position swings further.

use super::scale::{scale, signed_scale};
use super::{Alphabet, GameContext, SymbolCoder};
use crate::best1::net::Feature;
use p16_chess::game::{PackedEval, Score};

// The network's inputs.
/// Whether the last evaluation was none, centipawns, or a mate for or against the mover, and its
/// size.
const LAST: Feature<2> = Feature::NONE.then([4, 8]);
const BALANCE: Feature<1> = LAST.then([45]);
/// By how many plies back.
const CHANGE: Feature<2> = BALANCE.then([2, 25]);
const VOLATILITY: Feature<1> = CHANGE.then([24]);
/// How unexpected the moves are: the last, this one and the next.
const SURPRISE: Feature<2> = VOLATILITY.then([3, 14]);
const UNCERTAINTY: Feature<2> = SURPRISE.then([2, 16]);
const MOVE: Feature<3> = UNCERTAINTY.then([7, 7, 2]);
/// The victims of the next two plies, and whether the first is a recapture.
const NEXT_MOVES: Feature<3> = MOVE.then([7, 7, 2]);
const CHOICES: Feature<3> = NEXT_MOVES.then([12, 2, 2]);
const PLY: Feature<1> = CHOICES.then([16]);
const ENDING: Feature<2> = PLY.then([4, 14]);
const PIECES: Feature<1> = ENDING.then([17]);

// The symbols.
const MISSING: usize = 0;
/// Exactly 0.
const ZERO: usize = 1;
/// A mate in as many moves as the last one, and in one fewer.
const SAME_MATE: usize = 2;
const NEARER_MATE: usize = 3;
/// Another mate, for the mover and against. Its length follows.
const OWN_MATE: usize = 4;
const OTHERS_MATE: usize = 5;
/// A change that is off the scale. Its sign and size follow.
const OFF_SCALE_CHANGE: usize = 6;
/// The first of the symbols for a change on the signed scale.
const CHANGES: usize = 7;
const STEPS: u32 = 2;
const LAST_STEP: usize = 27;
const OFF_SCALE: i64 = 1 << 14;

pub const ALPHABET: Alphabet =
    Alphabet { inputs: PIECES.end(), symbols: CHANGES + 2 * LAST_STEP + 1 };

/// The evaluations so far, from White's side. Changes are from their movers'.
#[derive(Default)]
struct History {
    last: Option<Score>,
    centipawns: i64,
    changes: [i64; 2],
    volatility: i64,
}

fn inputs(context: GameContext<'_>, ply: usize, sign: i64, history: &History) -> [usize; 16] {
    let (this, next) = (context.stats_at(ply, 0), context.stats_at(ply, 1));
    let last = match history.last {
        None => [0, usize::from(ply == 0)],
        Some(Score::Centipawns(number)) => [1, usize::from(number == 0)],
        Some(Score::Mate(moves)) => {
            [2 + usize::from(sign * i64::from(moves) < 0), scale(i64::from(moves).abs(), 2, 7)]
        }
    };
    [
        LAST.at(last),
        BALANCE.at([signed_scale(sign * history.centipawns / 4, 2, 22)]),
        CHANGE.at([0, signed_scale(history.changes[0], 1, 12)]),
        CHANGE.at([1, signed_scale(history.changes[1], 1, 12)]),
        VOLATILITY.at([scale(history.volatility, 2, 23)]),
        SURPRISE.at([0, context.surprise(ply, -1)]),
        SURPRISE.at([1, context.surprise(ply, 0)]),
        SURPRISE.at([2, context.surprise(ply, 1)]),
        UNCERTAINTY.at([0, context.uncertainty(ply, 0)]),
        UNCERTAINTY.at([1, context.uncertainty(ply, 1)]),
        MOVE.at([this.mover.into(), this.victim.into(), this.is_recapture.into()]),
        NEXT_MOVES.at([
            next.victim.into(),
            context.stats_at(ply, 2).victim.into(),
            next.is_recapture.into(),
        ]),
        CHOICES.at([scale(this.choices.into(), 2, 11), this.was_check.into(), this.is_book.into()]),
        PLY.at([scale(ply as i64, 2, 15)]),
        ENDING.at([
            context.result_for(ply),
            scale((context.move_stats.len() - ply - 1) as i64, 2, 13),
        ]),
        PIECES.at([usize::from(this.pieces / 2).min(16)]),
    ]
}

/// Codes an evaluation for each ply.
pub fn code(coder: &mut impl SymbolCoder, context: GameContext<'_>, evals: &mut [PackedEval]) {
    let mut history = History::default();
    for (ply, eval) in evals.iter_mut().enumerate() {
        let sign = 1 - 2 * (ply % 2) as i64;
        let last_mate = if let Some(Score::Mate(moves)) = history.last { moves } else { 0 };
        let (symbol, amount) = match eval.get() {
            None => (MISSING, 0),
            Some(Score::Mate(moves)) if moves == last_mate => (SAME_MATE, 0),
            Some(Score::Mate(moves)) if moves == last_mate - last_mate.signum() => (NEARER_MATE, 0),
            Some(Score::Mate(moves)) => {
                (if sign * i64::from(moves) > 0 { OWN_MATE } else { OTHERS_MATE }, moves.into())
            }
            Some(Score::Centipawns(0)) => (ZERO, 0),
            Some(Score::Centipawns(number)) => {
                match sign * (i64::from(number) - history.centipawns) {
                    change if change.abs() >= OFF_SCALE => (OFF_SCALE_CHANGE, change),
                    change => (CHANGES + signed_scale(change, STEPS, LAST_STEP), change),
                }
            }
        };
        let changed =
            |change: i64| Some(Score::Centipawns((history.centipawns + sign * change) as i32));
        let coded = match coder.symbol(&inputs(context, ply, sign, &history), symbol) {
            MISSING => None,
            ZERO => Some(Score::Centipawns(0)),
            SAME_MATE => Some(Score::Mate(last_mate)),
            NEARER_MATE => Some(Score::Mate(last_mate - last_mate.signum())),
            symbol @ (OWN_MATE | OTHERS_MATE) => {
                let side = if symbol == OWN_MATE { sign } else { -sign };
                Some(Score::Mate((side * coder.number(amount.unsigned_abs()) as i64) as i32))
            }
            OFF_SCALE_CHANGE => {
                let direction = 1 - 2 * coder.uniform(2, (amount < 0).into()) as i64;
                changed(direction * coder.number(amount.unsigned_abs()) as i64)
            }
            symbol => {
                let size =
                    coder.within((symbol - CHANGES).abs_diff(LAST_STEP), STEPS, amount.abs());
                changed(if symbol - CHANGES < LAST_STEP { -size } else { size })
            }
        };
        *eval = coded.map_or(PackedEval::NONE, PackedEval::new);
        history.last = eval.get();
        if let Some(Score::Centipawns(number)) = history.last {
            let change = sign
                * (i64::from(number) - std::mem::replace(&mut history.centipawns, number.into()));
            history.changes = [change, history.changes[0]];
            history.volatility += (change.abs().min(1000) - history.volatility) / 4;
        }
    }
}
