//! The features of the network of moves, in the order of its file. `ask` and `traits` work them
//! out. All squares are as the side to move sees them.

use crate::codec::best1::net::{Feature, Shape};
use crate::word::{Color, Square};

pub const HIDDEN: usize = 128;

// Inputs.
const PIECE: Feature<3> = Feature::NONE.then([2, 6, 64]);
pub const THREATENED: Feature<2> = PIECE.then([6, 64]);
pub const HANGING: Feature<2> = THREATENED.then([6, 64]);
/// By how many plies back, up to three, the mover and the target.
pub const RECENT: Feature<3> = HANGING.then([3, 7, 64]);
pub const LAST_ORIGIN: Feature<1> = RECENT.then([64]);
/// The victims of the last two moves, and whether the last gave check.
pub const EXCHANGE: Feature<3> = LAST_ORIGIN.then([7, 7, 2]);
/// The lead in material, and how much there is.
pub const MATERIAL: Feature<2> = EXCHANGE.then([15, 8]);
/// The side and the ply.
pub const AGE: Feature<2> = MATERIAL.then([2, 24]);
/// The result for the side to move, and the plies left.
pub const FATE: Feature<2> = AGE.then([4, 16]);

// Rows.
pub const LEAVES: Feature<2> = Feature::NONE.then([6, 64]);
/// By whether the piece may be lost there, its role and the target.
pub const ARRIVES: Feature<3> = LEAVES.then([2, 6, 64]);
/// A capture or a check: the role, the victim, the verdict and the kind of check.
pub const STRIKES: Feature<4> = ARRIVES.then([6, 7, 3, 3]);
pub const PROMOTES: Feature<1> = STRIKES.then([6]);

// Biases of a piece.
pub const STANDS: Feature<3> = Feature::NONE.then([6, 128, 2]);
/// Its role, its part in the last three moves, and whether it is threatened.
pub const HISTORY: Feature<3> = STANDS.then([6, 8, 2]);
/// Its role, the dearest piece of its own that it alone guards, and the dearest that it threatens.
pub const DUTIES: Feature<3> = HISTORY.then([6, 4, 4]);
// Biases of a move.
pub const PATH: Feature<3> = DUTIES.then([6, 64, 64]);
/// The role, or 6 for a pawn's advance, the victim, and who controls the target.
pub const LANDS: Feature<3> = PATH.then([7, 7, 128]);
/// The role, the verdict, what it then threatens, and what it guards or is near.
pub const AIMS: Feature<4> = LANDS.then([6, 3, 8, 32]);
/// The role, the step from the other king to the target, and whether queens are on.
pub const NEARS: Feature<3> = AIMS.then([6, 2, 256]);
/// The role, the step from the last move's target to this one's, and the last mover.
pub const ANSWERS: Feature<3> = NEARS.then([6, 7, 256]);
/// The role, the verdict, the dearest piece that is threatened, and how the move bears on that.
pub const TENDS: Feature<4> = ANSWERS.then([6, 3, 4, 16]);
// Biases of a capture or a check.
/// The plies left, the result, the kind of check and the verdict.
pub const ENDS: Feature<4> = TENDS.then([6, 4, 3, 3]);
/// The role, the victim, the last move's victim if this takes its mover, and the verdict.
pub const TRADES: Feature<4> = ENDS.then([6, 7, 8, 3]);
pub const BECOMES: Feature<1> = TRADES.then([6]);

pub const SHAPE: Shape = Shape { inputs: FATE.end(), rows: PROMOTES.end(), biases: BECOMES.end() };

/// The input for a piece, as `viewer` sees it.
#[inline(always)]
pub fn piece_input(viewer: Color, owner: Color, role: u8, square: Square) -> usize {
    PIECE.at([usize::from(viewer != owner), usize::from(role), square.seen_by(viewer).index()])
}
