//! The rules of standard chess and of SAN, as arithmetic on vectors. A lane holds the bits of a
//! `Bitboard`, the number of a square, or up to eight letters with the first in the lowest byte.
//! Of a square's number, `& 7` is the rank and `>> 3` the file, so 8 more is one file to the right.

use super::reach::{Reach, backward, beside, bit};
use super::{FILE_A, RANK_1, Vector};
use crate::rules::attacks::pawn_rank;
use crate::rules::{Board, RankKey, Standard};
use crate::word::{Bitboard, Color, Role, Square, Word};

/// A position in each lane. The same side is to move in all of them.
#[derive(Clone, Copy)]
pub struct Positions<V> {
    us: V,
    them: V,
    pub pawns: V,
    pub knights: V,
    /// Bishops and queens.
    pub diagonal: V,
    /// Rooks and queens.
    pub straight: V,
    pub kings: V,
    /// The square that a pawn has just passed over.
    passed: V,
    /// The squares that no move has yet left or entered. Castling rights follow from them.
    untouched: V,
    checkers: V,
    /// These two are numbers of squares, not sets.
    our_king: V,
    their_king: V,
}

/// A move whose origin is yet to be chosen.
#[derive(Clone, Copy)]
pub struct Target<V> {
    /// For castling, the square that the king passes.
    square: V,
    castles: V,
    /// As `Board::reachers` gives them.
    pub reachers: V,
    /// The other side's pieces that attack `square`.
    defenders: V,
}

/// The move that each lane has played.
pub struct Played<V> {
    pub word: V,
    /// The fields of the move's `RankKey`.
    pub key: V,
    pub place: V,
    /// Its text, with `+` for mate too.
    pub san: V,
    /// The same, as `San::with_square` has it.
    pub long_san: V,
    /// 0 only if the move is legal and all of the above is right.
    pub unsettled: V,
}

/// Puts a letter in front of a text, in the lanes where `wanted` is not 0.
#[inline(always)]
fn prepend<V: Vector>(wanted: V, letter: V, text: V) -> V {
    wanted.pick(text << 8 | letter, text)
}

/// Up to eight letters as a number, in every lane.
#[inline(always)]
fn letters<V: Vector>(text: &[u8]) -> V {
    V::splat(text.iter().rev().fold(0, |number, &letter| number << 8 | u64::from(letter)))
}

impl<V: Vector> Positions<V> {
    #[inline(always)]
    pub fn start() -> Positions<V> {
        let board = &Board::START;
        Positions {
            us: V::splat(board.us().0),
            them: V::splat(board.them().0),
            pawns: V::splat(board.role(Role::Pawn).0),
            knights: V::splat(board.role(Role::Knight).0),
            diagonal: V::splat(board.diagonal_sliders().0),
            straight: V::splat(board.straight_sliders().0),
            kings: V::splat(board.role(Role::King).0),
            passed: V::splat(0),
            untouched: V::splat(!0),
            checkers: V::splat(0),
            our_king: V::splat(Square::at(4, 0).index() as u64),
            their_king: V::splat(Square::at(4, 7).index() as u64),
        }
    }

    /// The pieces of both sides, pawns apart, that attack a square.
    #[inline(always)]
    fn non_pawn_attackers(&self, square: V, occupied: V) -> V {
        let reach = Reach::of(square, occupied);
        reach.knight & self.knights
            | reach.king & self.kings
            | reach.diagonals & self.diagonal
            | reach.lines & self.straight
    }

    /// The pieces that would attack a square if they were those of `side`.
    #[inline(always)]
    fn attackers(&self, square: V, side: Color, occupied: V) -> V {
        self.non_pawn_attackers(square, occupied) | beside(backward(side, bit(square))) & self.pawns
    }

    /// Starts a move to `square`, or in the lanes where `castles` is not 0, castling.
    #[inline(always)]
    pub fn target(&self, side: Color, square: V, castles: V, is_long: V) -> Target<V> {
        let home = |file| Square::at(file, 0).seen_by(side).index() as u64;
        let square = castles.pick(is_long.pick(V::splat(home(3)), V::splat(home(5))), square);
        let to = bit(square);
        let occupied = self.us | self.them;
        let non_pawns = self.non_pawn_attackers(square, occupied);
        let behind = backward(side, to);
        let pushers = behind | backward(side, behind & !occupied) & pawn_rank(side).0;
        let pawns = (to & (occupied | self.passed)).pick(beside(behind), pushers);
        let defenders = (non_pawns | beside(backward(side.other(), to)) & self.pawns) & self.them;
        Target { square, castles, reachers: (non_pawns | pawns & self.pawns) & self.us, defenders }
    }

    /// Plays the move from `from`, which should be one of the target's reachers.
    /// A pawn that promotes becomes a queen.
    #[inline(always)]
    pub fn play(&mut self, side: Color, target: Target<V>, from: V) -> Played<V> {
        let Target { castles, reachers, .. } = target;
        let one = V::splat(1);
        let before = *self;
        let home = |file| Square::at(file, 0).seen_by(side).bit().0;
        let is_long = bit(target.square) & home(3);
        let corner = is_long.pick(V::splat(home(0)), V::splat(home(7)));
        let path = is_long.pick(V::splat(home(1) | home(2) | home(3)), V::splat(home(5) | home(6)));
        let obstacles = (corner | home(4)) & !self.untouched
            | path & (self.us | self.them)
            | self.checkers
            | target.defenders;
        let has_no_mover = from.or_else(one);
        let other_movers = from & (from - 1);
        let own_piece_on_target = bit(target.square) & self.us;
        let unsettled = castles.pick(obstacles, has_no_mover | other_movers | own_piece_on_target);

        let from = castles.pick(V::splat(home(4)), from);
        let square =
            castles.pick(is_long.pick(target.square - 8, target.square + 8), target.square);
        let to = bit(square);
        let origin = (from - 1).count_ones();
        let is_pawn = from & self.pawns;
        let captured_pawn = is_pawn.then(backward(side, to & self.passed));
        let victim = to & self.them | captured_pawn;
        let promoted = is_pawn.then(to & Bitboard::BACK_RANKS.0);
        let rook_move = castles.then(corner | bit(target.square));
        let kept = !(from | to | captured_pawn);
        let is_knight = from & self.knights;
        let is_diagonal = from & self.diagonal;
        let is_straight = from & self.straight;
        let is_king = from & self.kings;
        *self = Positions {
            us: before.them & !victim,
            them: before.us ^ from ^ to ^ rook_move,
            pawns: before.pawns & kept | is_pawn.then(to & !promoted),
            knights: before.knights & kept | is_knight.then(to),
            diagonal: before.diagonal & kept | is_diagonal.then(to) | promoted,
            straight: (before.straight & kept | is_straight.then(to) | promoted) ^ rook_move,
            kings: before.kings & kept | is_king.then(to),
            // Only a double step has a square that is one rank from both of its ends.
            passed: is_pawn.then((from | to) << 1 & (from | to) >> 1),
            untouched: before.untouched & kept,
            checkers: before.checkers,
            our_king: before.their_king,
            their_king: is_king.pick(square, before.our_king),
        };

        let same_role = is_diagonal.pick(before.diagonal, !before.diagonal)
            & is_straight.pick(before.straight, !before.straight)
            & (before.diagonal | before.straight)
            | is_knight.then(before.knights);
        let rivals = reachers & same_role & !from;
        let occupied = self.us | self.them;
        // If the king is safe even with the rivals lifted, then this move and theirs are all legal.
        let king_attackers =
            self.attackers(self.their_king, side.other(), occupied & !rivals) & self.us;
        self.checkers = self.attackers(self.our_king, side, occupied) & self.them;

        let number = |role: Role| role as u64;
        let rook_or_queen =
            is_diagonal.pick(V::splat(number(Role::Queen)), V::splat(number(Role::Rook)));
        let slider =
            is_straight.pick(rook_or_queen, is_diagonal.then(V::splat(number(Role::Bishop))));
        let role = slider
            | is_knight.then(V::splat(number(Role::Knight)))
            | is_king.then(V::splat(number(Role::King)));
        // The text is built from its end: the sign, the promotion, the target, `x`, the origin, the
        // role.
        let sign = self.checkers.then(letters(b"+"));
        let ending = promoted.pick(letters::<V>(b"=Q") | sign << 16, sign);
        let text = prepend(
            victim,
            letters(b"x"),
            ((square >> 3 | (square & 7) << 8) + letters::<V>(b"a1")) | ending << 16,
        );
        let shares_file = rivals & V::splat(FILE_A) << (origin & 56);
        let shares_rank = rivals & V::splat(RANK_1) << (origin & 7);
        let text = prepend(shares_file, (origin & 7) + u64::from(b'1'), text);
        let file = (origin >> 3) + u64::from(b'a');
        let letter = letters::<V>(b"PNBRQK") >> (role << 3) & 255;
        let castling =
            is_long.pick(letters::<V>(b"O-O-O") | sign << 40, letters::<V>(b"O-O") | sign << 24);
        let needs_file = shares_file.pick(shares_rank, rivals) | is_pawn.then(victim);
        let san = castles.pick(castling, prepend(role, letter, prepend(needs_file, file, text)));
        let place = (reachers & (from - 1)).count_ones();
        let castling_place = is_long.pick(
            V::splat(RankKey::LONG_CASTLING.into()),
            V::splat(RankKey::SHORT_CASTLING.into()),
        );
        Played {
            word: origin | square << 6 | promoted.then(V::splat(Word::QUEEN_PROMOTION.into())),
            key: role << 7 | victim.then(V::splat(64)) | square ^ (7 * side as u64),
            place: castles
                .pick(castling_place, (place & !3).pick(V::splat(RankKey::ESCAPE.into()), place)),
            san,
            long_san: shares_file.pick(text << 16 | file << 8 | letter, san),
            unsettled: unsettled | king_attackers,
        }
    }

    /// Whether `side`, which is to move, is mated in one lane.
    #[inline(always)]
    pub fn is_mated(&self, side: Color, lane: usize) -> bool {
        if self.checkers.store()[lane] == 0 {
            return false;
        }
        let (diagonal, straight) = (self.diagonal.store()[lane], self.straight.store()[lane]);
        let roles = [
            self.pawns.store()[lane],
            self.knights.store()[lane],
            diagonal & !straight,
            straight & !diagonal,
            diagonal & straight,
            self.kings.store()[lane],
        ];
        let board = Board::of_sets(
            side,
            Bitboard(self.us.store()[lane]),
            roles.map(Bitboard),
            Bitboard(self.passed.store()[lane]),
        );
        Standard::without_castling(board).is_mated()
    }
}
