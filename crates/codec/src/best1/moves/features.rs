//! The features of the network of moves, in the order of its file. `extract` and `move_features`
//! compute them. Each lists the sizes of its indices, and its comment says what they are.
//! All squares are as the side to move sees them, and 7 roles means the six and `NO_PIECE`.

use crate::best1::net::{Feature, Shape};
use p16_chess::word::{Color, Square};

pub const HIDDEN: usize = 128;

// Inputs.
/// Whose it is, the role and the square.
const PIECE: Feature<3> = Feature::NONE.then([2, 6, 64]);
/// The role and the square of each of `Threats::threatened`.
pub const THREATENED_PIECE: Feature<2> = PIECE.then([6, 64]);
/// The same for `Threats::hanging`.
pub const HANGING_PIECE: Feature<2> = THREATENED_PIECE.then([6, 64]);
/// How many plies back, the mover and the target.
pub const RECENT_MOVE: Feature<3> = HANGING_PIECE.then([3, 7, 64]);
pub const LAST_ORIGIN: Feature<1> = RECENT_MOVE.then([64]);
/// The victims of the last two moves, and whether the last gave check.
pub const RECENT_VICTIMS: Feature<3> = LAST_ORIGIN.then([7, 7, 2]);
/// The lead in material, and how much there is.
pub const MATERIAL: Feature<2> = RECENT_VICTIMS.then([15, 8]);
/// The side to move, and how far the game has come.
pub const PLY: Feature<2> = MATERIAL.then([2, 24]);
/// The result for the side to move, and the plies left.
pub const RESULT: Feature<2> = PLY.then([4, 16]);

// Rows of nodes.
/// A piece: its role and its square.
pub const ORIGIN: Feature<2> = Feature::NONE.then([6, 64]);
/// A move: whether it seems to lose material, the role and the target.
pub const TARGET: Feature<3> = ORIGIN.then([2, 6, 64]);
/// A capture or a check: the role, the victim, the exchange, and no check, check or likely mate.
pub const FORCING: Feature<4> = TARGET.then([6, 7, 3, 3]);
/// A promotion: the new role.
pub const PROMOTION: Feature<1> = FORCING.then([6]);

// Biases of a piece.
/// Its role, who controls its square, and whether it can give a discovered check.
pub const ORIGIN_CONTROL: Feature<3> = Feature::NONE.then([6, 128, 2]);
/// A piece's role, its part in the last three moves, and whether it is threatened.
pub const PIECE_HISTORY: Feature<3> = ORIGIN_CONTROL.then([6, 8, 2]);
/// A piece's role, and the `top_class` of the attacked pieces that it defends and of those it
/// threatens.
pub const PIECE_DUTIES: Feature<3> = PIECE_HISTORY.then([6, 4, 4]);

// Biases of a move.
/// The role, the origin and the target.
pub const PATH: Feature<3> = PIECE_DUTIES.then([6, 64, 64]);
/// The role, or 6 for a pawn's push, the victim, and who controls the target.
pub const TARGET_CONTROL: Feature<3> = PATH.then([7, 7, 128]);
/// The role, the exchange, what the piece then threatens, and what else it attacks or defends.
pub const NEW_ATTACKS: Feature<4> = TARGET_CONTROL.then([6, 3, 8, 32]);
/// The role, whether the mover has a queen, and the offset from the other king to the target.
pub const KING_OFFSET: Feature<3> = NEW_ATTACKS.then([6, 2, 256]);
/// The role, the last mover, and the offset from the last move's target to this one's.
pub const LAST_MOVE_OFFSET: Feature<3> = KING_OFFSET.then([6, 7, 256]);
/// The role, the exchange, the class of our most valuable threatened piece, and how the move helps
/// it.
pub const DEFENCE: Feature<4> = LAST_MOVE_OFFSET.then([6, 3, 4, 16]);

// Biases of a capture, a check or a promotion.
/// The plies left, the result, the kind of check and the exchange.
pub const GAME_END: Feature<4> = DEFENCE.then([6, 4, 3, 3]);
/// The role, the victim, the last move's victim if this takes its mover, and the exchange.
pub const TRADE: Feature<4> = GAME_END.then([6, 7, 8, 3]);
pub const PROMOTION_BIAS: Feature<1> = TRADE.then([6]);

pub const SHAPE: Shape =
    Shape { inputs: RESULT.end(), rows: PROMOTION.end(), biases: PROMOTION_BIAS.end() };

/// The input for a piece, as `viewer` sees it.
#[inline(always)]
pub fn piece_input(viewer: Color, owner: Color, role: u8, square: Square) -> usize {
    PIECE.at([usize::from(viewer != owner), usize::from(role), square.seen_by(viewer).index()])
}
