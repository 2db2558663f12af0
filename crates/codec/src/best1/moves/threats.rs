//! What the model reads from an attack map: who controls each square, and which pieces are in
//! danger.
//! A capture is "favourable" if the victim is undefended or worth more than the piece that takes
//! it.

use p16_chess::rules::{AttackMap, Board, for_each_pin};
use p16_chess::word::{Bitboard, Role, Square};

/// The bits of `Threats::control_of`. "Our" is the side to move.
pub mod control {
    /// A field: their cheapest attacker. 0 is none, then pawn, minor piece, rook, queen and king.
    pub const THEIR_CHEAPEST: u64 = 0b111;
    /// The value of that field for the king.
    pub const THEIR_KING: u64 = 5;
    pub const THEIRS_TWICE: u64 = 1 << 3;
    pub const OURS_ONCE: u64 = 1 << 4;
    pub const OURS_TWICE: u64 = 1 << 5;
    // Bit 6: one of our attackers is a pawn.
}

pub struct Threats {
    /// For each bit of `control`, the squares that have it.
    pub control: [Bitboard; 7],
    /// By role number, their pieces that such a piece could capture favourably if it attacked them.
    pub prey: [Bitboard; 8],
    /// Our pieces that they attack favourably.
    pub threatened: Bitboard,
    /// The opponent's pieces that we attack favourably.
    pub hanging: Bitboard,
    /// Our pieces that give a discovered check by leaving their line.
    pub discoverers: Bitboard,
}

/// The class of the most valuable piece in a set: 0 none, 1 pawn, 2 minor piece or king, 3 rook or
/// queen.
#[inline(always)]
pub fn top_class(board: &Board, set: Bitboard) -> usize {
    usize::from(set.any())
        + usize::from(set.intersects(!board.role(Role::Pawn)))
        + usize::from(set.intersects(board.straight_sliders()))
}

impl Threats {
    #[inline(always)]
    pub fn new(board: &Board, AttackMap { ours, theirs, .. }: &AttackMap) -> Threats {
        let cheapest_is_minor = theirs.up_to_minor & !theirs.by_pawn;
        let cheapest_is_rook = theirs.up_to_rook & !theirs.up_to_minor;
        let cheapest_is_queen = theirs.up_to_queen & !theirs.up_to_rook;
        let cheapest_is_king = theirs.all & !theirs.up_to_queen;
        let control = [
            theirs.by_pawn | cheapest_is_rook | cheapest_is_king,
            cheapest_is_minor | cheapest_is_rook,
            cheapest_is_queen | cheapest_is_king,
            theirs.twice,
            ours.all,
            ours.twice,
            ours.by_pawn,
        ];

        let (us, them) = (board.us(), board.them());
        let kings = board.role(Role::King);
        let above_pawn = board.occupied() & !board.role(Role::Pawn) & !kings;
        let above_minor = board.straight_sliders();
        let above_rook = board.role(Role::Queen);
        let undefended = them & !kings & !theirs.all;
        let mut prey = [undefended; 8];
        prey[Role::Pawn as usize] |= them & above_pawn;
        prey[Role::Knight as usize] |= them & above_minor;
        prey[Role::Bishop as usize] |= them & above_minor;
        prey[Role::Rook as usize] |= them & above_rook;
        let attacked_by_their_cheaper = theirs.by_pawn & above_pawn
            | theirs.up_to_minor & above_minor
            | theirs.up_to_rook & above_rook;
        let attacked_by_our_cheaper = ours.by_pawn & above_pawn
            | ours.up_to_minor & above_minor
            | ours.up_to_rook & above_rook;
        let threatened = us & !kings & (theirs.all & !ours.all | attacked_by_their_cheaper);
        let hanging = undefended & ours.all | them & attacked_by_our_cheaper;

        let mut discoverers = Bitboard::EMPTY;
        for_each_pin(board, (kings & them).first(), us, |_, between| discoverers |= between & us);
        Threats { control, prey, threatened, hanging, discoverers }
    }

    /// Who attacks a square, as the bits of `control`. It is below 128.
    #[inline(always)]
    pub fn control_of(&self, square: Square) -> u64 {
        let mut control = 0;
        for (bit, set) in self.control.iter().enumerate() {
            control |= (set.0 >> square.index() & 1) << bit;
        }
        control
    }
}
