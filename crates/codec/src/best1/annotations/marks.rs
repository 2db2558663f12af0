//! The marks of moves. Lichess sets them by what a move lost: once in centipawns, and now in
//! chances of winning. The model sees both measures, and which of them the game has followed.

use super::scale::scale;
use super::{Alphabet, GameContext, SymbolCoder};
use crate::best1::mixer::squash;
use crate::best1::net::{Feature, bucket};
use p16_chess::game::{Mark, PackedEval, Score};

// The network's inputs.
/// The mark that each rule would give, and how far the game so far has followed the newer rule.
const VERDICTS: Feature<3> = Feature::NONE.then([4, 4, 5]);
const CHANCES_LOST: Feature<1> = VERDICTS.then([24]);
const PAWNS_LOST: Feature<1> = CHANCES_LOST.then([24]);
/// What the evaluation was before the move, and after.
const STATES: Feature<2> = PAWNS_LOST.then([8, 8]);
/// The spelling of the last mark, if there was one.
const SPELLING: Feature<1> = STATES.then([4]);
const SURPRISE: Feature<1> = SPELLING.then([14]);

pub const ALPHABET: Alphabet = Alphabet { inputs: SURPRISE.end(), symbols: 24 };

/// An evaluation's class, below 8, and its centipawns if it has any. Both are from the side of
/// `sign`.
fn classify(eval: PackedEval, sign: i32) -> (usize, Option<i32>) {
    match eval.get() {
        None => (0, None),
        Some(Score::Mate(moves)) => (1 + usize::from(sign * moves > 0), None),
        Some(Score::Centipawns(number)) => {
            let number = sign * number;
            (3 + bucket(number, [-999, -700, 701, 1000]), Some(number))
        }
    }
}

/// Codes a mark for each ply. `evals` may be empty.
pub fn code(
    coder: &mut impl SymbolCoder,
    context: GameContext<'_>,
    evals: &[PackedEval],
    marks: &mut [Mark],
) {
    // Lichess's chances are a logistic curve with this slope, in 256ths for a hundred pawns.
    let chances =
        |centipawns: i32| i64::from(squash(centipawns.clamp(-2000, 2000) * 9426 / 10_000));
    let mut evidence = 0i32;
    let mut spelling = 0;
    for (ply, mark) in marks.iter_mut().enumerate() {
        let at = |ply: usize, sign| classify(evals.get(ply).copied().unwrap_or_default(), sign);
        let sign = 1 - 2 * (ply % 2) as i32;
        let (class_before, before) = at(ply.wrapping_sub(1), sign);
        let (class_after, after) = at(ply, sign);
        let (pawns, lost) = match (before, after) {
            (Some(before), Some(after)) => {
                (i64::from(before - after), (chances(before) - chances(after)) * 1000 / 65_536)
            }
            _ => (0, 0),
        };
        let (old_verdict, new_verdict) =
            (bucket(pawns, [50, 100, 300]), bucket(lost, [50, 100, 150]));
        let inputs = [
            VERDICTS.at([old_verdict, new_verdict, (evidence + 2) as usize]),
            CHANCES_LOST.at([(lost / 8).clamp(0, 23) as usize]),
            PAWNS_LOST.at([scale(pawns / 8, 4, 23)]),
            STATES.at([class_before, class_after]),
            SPELLING.at([spelling]),
            SURPRISE.at([context.surprise(ply, 0)]),
        ];
        *mark = Mark::from_byte(coder.symbol(&inputs, mark.byte().into()) as u8);
        if *mark != Mark::NONE {
            spelling = 1 + usize::from(mark.byte() / 8);
        }
        // By NAG number: no judgement, `?!`, `?` and `??` are the verdicts 0 to 3.
        let given = match mark.byte() % 8 {
            0 | 7 => Some(0),
            6 => Some(1),
            2 => Some(2),
            4 => Some(3),
            _ => None,
        };
        evidence = (evidence + i32::from(given == Some(new_verdict))
            - i32::from(given == Some(old_verdict)))
        .clamp(-2, 2);
    }
}
