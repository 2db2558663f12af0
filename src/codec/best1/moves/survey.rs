//! Who attacks what in a position, and which pieces are in danger.

use crate::rules::{Board, attacks};
use crate::word::{Role, Square};

/// What the model knows of a position besides its pieces.
pub struct Survey {
    /// For each piece but the other side's pawns, the squares that it attacks.
    pub attacks: [u64; 64],
    /// The squares that have each bit of `Survey::control_of`.
    pub control: [u64; 7],
    pub ours: u64,
    /// Lines pass through the king of the side to move, since it cannot shelter behind itself.
    pub theirs: u64,
    /// By role number, the other side's pieces that such a piece would gladly take.
    pub prey: [u64; 8],
    /// The pieces of the side to move that the other would gladly take.
    pub threatened: u64,
    /// The other side's pieces that can gladly be taken now.
    pub hanging: u64,
    /// The pieces of the side to move that stand alone between a slider of their own and the
    /// other king.
    pub screens: u64,
    pub is_check: bool,
}

/// The squares that some pieces attack, and those that they attack twice.
#[derive(Clone, Copy, Default)]
struct Cover {
    once: u64,
    twice: u64,
}

impl Cover {
    #[inline(always)]
    fn add(&mut self, set: u64) {
        (self.once, self.twice) = (self.once | set, self.twice | self.once & set);
    }
}

/// The squares that a piece attacks, if it is no pawn.
#[inline(always)]
pub fn reach(role: Role, from: Square, occupied: u64) -> u64 {
    match role {
        Role::Pawn => 0,
        Role::Knight => attacks::knight(from),
        Role::Bishop => attacks::bishop(from, occupied),
        Role::Rook => attacks::rook(from, occupied),
        Role::Queen => attacks::bishop(from, occupied) | attacks::rook(from, occupied),
        Role::King => attacks::king(from),
    }
}

/// The class of the dearest piece in a set: 0 for none, then pawn, minor piece, and dearer.
#[inline(always)]
pub fn dearest(board: &Board, set: u64) -> usize {
    usize::from(set != 0)
        + usize::from(set & !board.role(Role::Pawn) != 0)
        + usize::from(set & board.straight_sliders() != 0)
}

/// Passes on each slider among `snipers` that has just one piece between it and a square, with
/// the squares between.
#[inline(always)]
pub fn each_screen(board: &Board, king: Square, snipers: u64, mut each: impl FnMut(Square, u64)) {
    let lines = &attacks::geometry(board.turn(), king).attacks;
    let aimed = lines[Role::Bishop as usize] & board.diagonal_sliders()
        | lines[Role::Rook as usize] & board.straight_sliders();
    for sniper in Square::each(aimed & snipers) {
        let between = attacks::between(king, sniper);
        if (between & board.occupied()).count_ones() == 1 {
            each(sniper, between);
        }
    }
}

impl Survey {
    pub const EMPTY: Survey = Survey {
        attacks: [0; 64],
        control: [0; 7],
        ours: 0,
        theirs: 0,
        prey: [0; 8],
        threatened: 0,
        hanging: 0,
        screens: 0,
        is_check: false,
    };

    /// Bits 0 to 2: the other side's cheapest attacker, from 1 for a pawn through minor piece, rook
    /// and queen to 5 for the king. Bit 3: it has two. Bits 4 to 6: the side to move has one,
    /// has two, and has a pawn.
    #[inline(always)]
    pub fn control_of(&self, square: Square) -> usize {
        let mut control = 0;
        for (place, set) in self.control.iter().enumerate() {
            control |= (set >> square.index() & 1) << place;
        }
        control as usize
    }

    /// Adds what one side's pieces of one role attack to `cover`, and returns it.
    #[inline(always)]
    fn cover(&mut self, role: Role, pieces: u64, occupied: u64, cover: &mut Cover) -> u64 {
        let mut all = 0;
        for from in Square::each(pieces) {
            let set = reach(role, from, occupied);
            (self.attacks[from.index()], all) = (set, all | set);
            cover.add(set);
        }
        all
    }

    /// What one side attacks with pawns, with up to minor pieces, up to rooks and up to queens.
    #[inline(always)]
    fn side(&mut self, board: &Board, pieces: u64, ahead: u64, occupied: u64) -> ([u64; 4], Cover) {
        let mut cover = Cover { once: ahead << 8 | ahead >> 8, twice: ahead << 8 & ahead >> 8 };
        let pawns = cover.once;
        let minors = pawns
            | self.cover(Role::Knight, board.role(Role::Knight) & pieces, occupied, &mut cover)
            | self.cover(Role::Bishop, board.role(Role::Bishop) & pieces, occupied, &mut cover);
        let rooks =
            minors | self.cover(Role::Rook, board.role(Role::Rook) & pieces, occupied, &mut cover);
        let queens =
            rooks | self.cover(Role::Queen, board.role(Role::Queen) & pieces, occupied, &mut cover);
        self.cover(Role::King, board.role(Role::King) & pieces, occupied, &mut cover);
        ([pawns, minors, rooks, queens], cover)
    }

    #[inline(always)]
    pub fn renew(&mut self, board: &Board) {
        let (side, us, them, kings) =
            (board.turn(), board.us(), board.them(), board.role(Role::King));
        let pawns = board.role(Role::Pawn);
        let ([by_pawn, by_minor, by_rook, by_queen], theirs) = self.side(
            board,
            them,
            attacks::forward(side.other(), pawns & them),
            board.occupied() & !(kings & us),
        );
        let (we, ours) = self.side(board, us, attacks::forward(side, pawns & us), board.occupied());
        for from in Square::each(pawns & us) {
            self.attacks[from.index()] = attacks::geometry(side, from).attacks[Role::Pawn as usize];
        }
        let (minor, rook, queen, king) = (
            by_minor & !by_pawn,
            by_rook & !by_minor,
            by_queen & !by_rook,
            theirs.once & !by_queen,
        );
        self.control = [
            by_pawn | rook | king,
            minor | rook,
            queen | king,
            theirs.twice,
            ours.once,
            ours.twice,
            we[0],
        ];
        (self.ours, self.theirs, self.is_check) =
            (ours.once, theirs.once, theirs.once & kings & us != 0);

        let queens = board.role(Role::Queen);
        let (heavy, officers) = (board.straight_sliders(), board.occupied() & !pawns & !kings);
        let loose = them & !kings & !theirs.once;
        self.prey = [them & officers, them & heavy, them & heavy, them & queens, 0, 0, 0, 0]
            .map(|dearer| dearer | loose);
        self.threatened = us
            & !kings
            & (theirs.once & !ours.once | by_pawn & officers | by_minor & heavy | by_rook & queens);
        self.hanging =
            loose & ours.once | them & (we[0] & officers | we[1] & heavy | we[2] & queens);
        self.screens = 0;
        each_screen(board, Square::first(kings & them), us, |_, between| {
            self.screens |= between & us
        });
    }
}
