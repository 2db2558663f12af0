//! Everything that both sides attack in a position, worked out once.
//! `LegalMoves` follows from it, and so do the features of the model of moves.

use super::{Board, attacks};
use crate::word::{Bitboard, Role, Square};

/// The squares that one side attacks.
#[derive(Clone, Copy)]
pub struct SideAttacks {
    pub by_pawn: Bitboard,
    /// By a pawn, a knight or a bishop.
    pub up_to_minor: Bitboard,
    pub up_to_rook: Bitboard,
    /// By any piece but the king.
    pub up_to_queen: Bitboard,
    pub all: Bitboard,
    /// By two pieces or more.
    pub twice: Bitboard,
}

impl SideAttacks {
    /// Starts with the pawns, given the squares in front of them.
    #[inline(always)]
    const fn of_pawns(ahead: Bitboard) -> SideAttacks {
        let (right, left) = (ahead.0 << 8, ahead.0 >> 8);
        let all = Bitboard(right | left);
        let twice = Bitboard(right & left);
        SideAttacks {
            by_pawn: all,
            up_to_minor: all,
            up_to_rook: all,
            up_to_queen: all,
            all,
            twice,
        }
    }
}

/// "Ours" is the side to move.
pub struct AttackMap {
    /// By square, what the piece there attacks. The entries of empty squares and of the other
    /// side's pawns are left over from earlier positions.
    pub from_square: [Bitboard; 64],
    pub ours: SideAttacks,
    /// The opponent's lines pass through our king, since it cannot hide behind itself.
    pub theirs: SideAttacks,
    pub is_check: bool,
}

impl AttackMap {
    pub const EMPTY: AttackMap = AttackMap {
        from_square: [Bitboard::EMPTY; 64],
        ours: SideAttacks::of_pawns(Bitboard::EMPTY),
        theirs: SideAttacks::of_pawns(Bitboard::EMPTY),
        is_check: false,
    };

    /// Recomputes the map in place.
    #[inline(always)]
    pub fn update(&mut self, board: &Board) {
        let side = board.turn();
        let pawns = board.role(Role::Pawn);
        let our_king = board.role(Role::King) & board.us();
        let ahead = attacks::forward(side.other(), pawns & board.them());
        self.theirs = self.side(board, board.them(), ahead, board.occupied() & !our_king);
        let ahead = attacks::forward(side, pawns & board.us());
        self.ours = self.side(board, board.us(), ahead, board.occupied());
        for from in (pawns & board.us()).squares() {
            self.from_square[from.index()] =
                attacks::geometry(side, from).attacks[Role::Pawn as usize];
        }
        self.is_check = self.theirs.all.intersects(our_king);
    }

    /// The attacks of one side's `pieces`. `ahead` are the squares in front of its pawns.
    #[inline(always)]
    fn side(
        &mut self,
        board: &Board,
        pieces: Bitboard,
        ahead: Bitboard,
        occupied: Bitboard,
    ) -> SideAttacks {
        let mut side = SideAttacks::of_pawns(ahead);
        self.add(Role::Knight, board.role(Role::Knight) & pieces, occupied, &mut side);
        self.add(Role::Bishop, board.role(Role::Bishop) & pieces, occupied, &mut side);
        side.up_to_minor = side.all;
        self.add(Role::Rook, board.role(Role::Rook) & pieces, occupied, &mut side);
        side.up_to_rook = side.all;
        self.add(Role::Queen, board.role(Role::Queen) & pieces, occupied, &mut side);
        side.up_to_queen = side.all;
        self.add(Role::King, board.role(Role::King) & pieces, occupied, &mut side);
        side
    }

    #[inline(always)]
    fn add(&mut self, role: Role, pieces: Bitboard, occupied: Bitboard, side: &mut SideAttacks) {
        for from in pieces.squares() {
            let attacked = attacks::non_pawn(role, from, occupied);
            self.from_square[from.index()] = attacked;
            side.twice |= side.all & attacked;
            side.all |= attacked;
        }
    }
}

/// Calls `each` for every slider in `among` that has exactly one piece, of either side, between it
/// and `king`: a pin, or a discovered check in waiting. It gets the slider and the squares between.
#[inline(always)]
pub fn for_each_pin(
    board: &Board,
    king: Square,
    among: Bitboard,
    mut each: impl FnMut(Square, Bitboard),
) {
    for slider in (board.sliders_aimed_at(board.turn(), king) & among).squares() {
        let between = attacks::between(king, slider);
        if (between & board.occupied()).count() == 1 {
            each(slider, between);
        }
    }
}
