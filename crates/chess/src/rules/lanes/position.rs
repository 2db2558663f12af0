//! The rules of chess and Chess960, as arithmetic on vectors. A lane holds the bits of a
//! `Bitboard` or the number of a square. Of that number, `& 7` is the rank and `>> 3` the file.
//! What few moves need is behind a branch, which is taken if any lane needs it.

use std::hint::cold_path;

use super::LaneEnd;
use super::reach::{Lines, backward, beside, square_of};
use super::san::{MoveText, Named};
use super::{LANES, Simd, Vector};
use crate::rules::attacks::pawn_rank;
use crate::rules::{Board, RankKey};
use crate::word::{Bitboard, Color, Role, Square, Word};

/// A position that a lane can start from: White is to move, is not in check, and cannot take en
/// passant.
#[derive(Clone, Copy)]
pub struct LaneStart<'a> {
    pub board: &'a Board,
    /// The rooks that may castle.
    pub castling: Bitboard,
    pub castles_as_chess960: bool,
}

impl LaneStart<'_> {
    pub const USUAL: LaneStart<'static> = LaneStart {
        board: &Board::START,
        castling: Bitboard(Bitboard::BACK_RANKS.0 & (Bitboard::file(0).0 | Bitboard::file(7).0)),
        castles_as_chess960: false,
    };
}

/// A position in each lane. The same side is to move in all of them.
#[derive(Clone, Copy)]
pub struct Positions<S: Simd> {
    us: Vector<S>,
    them: Vector<S>,
    pub pawns: Vector<S>,
    pub knights: Vector<S>,
    /// Bishops and queens.
    pub diagonal: Vector<S>,
    /// Rooks and queens.
    pub straight: Vector<S>,
    /// By side.
    kings: [Lines<S>; 2],
    /// The square that a pawn has just passed over.
    passed: Vector<S>,
    /// The kings, and the rooks that could castle at the start, for as long as they stay.
    untouched: Vector<S>,
    castles_as_chess960: Vector<S>,
    checkers: Vector<S>,
}

/// A move whose origin is yet to be chosen.
#[derive(Clone, Copy)]
pub struct Target<S: Simd> {
    /// The target square as the move's word has it.
    square: Vector<S>,
    lines: Lines<S>,
    castles: Vector<S>,
    is_long: Vector<S>,
    has_castling: bool,
    /// As `Board::reachers` gives them.
    pub reachers: Vector<S>,
}

/// A move in each lane, yet to be played.
#[derive(Clone, Copy)]
pub struct Moves<S: Simd> {
    target: Target<S>,
    from: Vector<S>,
    role: Vector<S>,
    captures: Vector<S>,
    /// The `target` of the move's `RankKey`.
    pub key: Vector<S>,
}

/// The move that each lane has played.
pub struct Played<S: Simd> {
    pub word: Vector<S>,
    /// The `place` of the move's `RankKey`.
    pub place: Vector<S>,
    pub named: Named<S>,
    /// 0 only if the move is legal. Who knows that it is can ignore this, which saves the work.
    pub illegal: Vector<S>,
    /// 0 only if all of the above is right for a legal move.
    pub unsettled: Vector<S>,
}

/// The squares of the first rank of `side`, from one to another.
#[inline(always)]
fn span<S: Simd>(side: Color, a: Vector<S>, b: Vector<S>) -> Vector<S> {
    let both = a | b;
    let higher = both & (both - 1);
    higher.then(higher - (both ^ higher)) & Bitboard::rank(7 * side as u8).0 | both
}

#[inline(always)]
fn home(side: Color, file: u8) -> u64 {
    Square::at(file, 0).seen_by(side).bit().0
}

impl<S: Simd> Positions<S> {
    /// A lane that has no start has an empty board.
    #[inline(always)]
    pub fn new(simd: S, starts: &[LaneStart<'_>]) -> Positions<S> {
        let mut sets = [[0; LANES]; 10];
        for (lane, LaneStart { board, castling, castles_as_chess960 }) in
            starts.iter().enumerate().take(LANES)
        {
            let values = [
                board.us().0,
                board.them().0,
                board.role(Role::Pawn).0,
                board.role(Role::Knight).0,
                board.diagonal_sliders().0,
                board.straight_sliders().0,
                board.king(Color::White).index() as u64,
                board.king(Color::Black).index() as u64,
                castling.0 | board.role(Role::King).0,
                u64::from(*castles_as_chess960),
            ];
            sets.iter_mut().zip(values).for_each(|(set, value)| set[lane] = value);
        }
        let [us, them, pawns, knights, diagonal, straight, white, black, untouched, chess960] =
            sets;
        Positions {
            us: Vector::load(simd, &us),
            them: Vector::load(simd, &them),
            pawns: Vector::load(simd, &pawns),
            knights: Vector::load(simd, &knights),
            diagonal: Vector::load(simd, &diagonal),
            straight: Vector::load(simd, &straight),
            kings: [Lines::of(Vector::load(simd, &white)), Lines::of(Vector::load(simd, &black))],
            passed: Vector::splat(simd, 0),
            untouched: Vector::load(simd, &untouched),
            castles_as_chess960: Vector::load(simd, &chess960),
            checkers: Vector::splat(simd, 0),
        }
    }

    #[inline(always)]
    pub fn king(&self, side: Color) -> Vector<S> {
        self.kings[side as usize].origin
    }

    /// The bishops, rooks and queens of both sides that attack a square.
    #[inline(always)]
    fn sliders_at(&self, lines: &Lines<S>, occupied: Vector<S>) -> Vector<S> {
        lines.bishop(occupied) & self.diagonal | lines.rook(occupied) & self.straight
    }

    /// The pawns, knights and king that would attack a square if they were those of `side`.
    #[inline(always)]
    fn leapers_at(&self, lines: &Lines<S>, side: Color) -> Vector<S> {
        lines.knight() & self.knights
            | lines.king() & self.king(side)
            | beside(backward(side, lines.origin)) & self.pawns
    }

    /// The rook that may castle, and where the king and that rook go.
    #[inline(always)]
    fn castling(&self, side: Color, is_long: Vector<S>) -> [Vector<S>; 3] {
        let rooks = self.untouched & self.us & self.straight;
        let below = self.king(side) - 1;
        [
            rooks & is_long.pick(below, !below),
            is_long.pick(home(side, 2), home(side, 6)),
            is_long.pick(home(side, 3), home(side, 5)),
        ]
    }

    /// Not 0 in the lanes that castle and may not, unless by a check on the king's new square.
    #[inline(always)]
    fn castling_obstacles(&self, side: Color, target: &Target<S>) -> Vector<S> {
        let [rook, king_to, rook_to] = self.castling(side, target.is_long);
        let king = self.king(side);
        let occupied = self.us | self.them;
        let king_path = span(side, king, king_to) & !king;
        let mut obstacles = rook.or_else(1)
            | king & !self.untouched
            | (king_path | span(side, rook, rook_to)) & occupied & !(king | rook)
            | self.checkers;
        let mut rest = target.castles.then(king_path);
        for _ in 0..7 {
            if !rest.any() {
                break;
            }
            let lines = Lines::of(square_of(rest & !(rest - 1)) & 63);
            let attackers =
                self.sliders_at(&lines, occupied) | self.leapers_at(&lines, side.other());
            obstacles = obstacles | rest.then(attackers & self.them);
            rest = rest & (rest - 1);
        }
        obstacles
    }

    /// Starts a move to `square`, or in the lanes where `castles` is not 0, castling.
    #[inline(always)]
    pub fn target(
        &self,
        side: Color,
        mut square: Vector<S>,
        castles: Vector<S>,
        is_long: Vector<S>,
    ) -> Target<S> {
        let has_castling = castles.any();
        if has_castling {
            cold_path();
            let [rook, king_to, _] = self.castling(side, is_long);
            let named = square_of(self.castles_as_chess960.pick(rook, king_to)) & 63;
            square = castles.pick(named, square);
        }
        let lines = Lines::of(square);
        let occupied = self.us | self.them;
        let behind = backward(side, lines.origin);
        let pushers = behind | backward(side, behind & !occupied) & pawn_rank(side).0;
        let pawns = (lines.origin & (occupied | self.passed)).pick(beside(behind), pushers);
        let reachers = self.sliders_at(&lines, occupied)
            | lines.knight() & self.knights
            | lines.king() & self.king(side)
            | pawns & self.pawns;
        Target { square, lines, castles, is_long, has_castling, reachers: reachers & self.us }
    }

    /// Of two pieces that reach the target, the one that may be free to move: the second if the
    /// first is pinned, and else the first. One piece is given back.
    #[inline(always)]
    pub fn unpinned(&self, side: Color, target: &Target<S>, pieces: Vector<S>) -> Vector<S> {
        let later = pieces & (pieces - 1);
        if !later.any() {
            return pieces;
        }
        cold_path();
        let to = target.lines.origin;
        let occupied = (self.us | self.them) & !(pieces ^ later) | to;
        let pinners = self.sliders_at(&self.kings[side as usize], occupied) & self.them & !to;
        later.then(pinners).pick(later, pieces ^ later)
    }

    /// The move from `from`, which should be one of the target's reachers.
    #[inline(always)]
    pub fn moves(&self, side: Color, target: Target<S>, mut from: Vector<S>) -> Moves<S> {
        if target.has_castling {
            cold_path();
            from = target.castles.pick(self.king(side), from);
        }
        let number = |role: Role| role as u64;
        let (is_diagonal, is_straight) = (from & self.diagonal, from & self.straight);
        let rook_or_queen = is_diagonal.pick(number(Role::Queen), number(Role::Rook));
        let role = is_straight.pick(rook_or_queen, is_diagonal.then(number(Role::Bishop)))
            | (from & self.knights).then(number(Role::Knight))
            | (from & self.king(side)).then(number(Role::King));
        let captures = target.lines.origin & (self.them | (from & self.pawns).then(self.passed));
        let key = role << 7 | captures.then(64) | target.square ^ (7 * side as u64);
        Moves { target, from, role, captures, key }
    }

    /// A pawn that promotes becomes a queen.
    #[inline(always)]
    pub fn play(&mut self, side: Color, moves: Moves<S>) -> Played<S> {
        let Moves { target, from, role, captures, .. } = moves;
        let Target { square, lines, castles, is_long, has_castling, reachers } = target;
        let before = *self;
        let to = lines.origin;
        let kept = !(from | to);
        let (is_pawn, is_knight) = (from & self.pawns, from & self.knights);
        let (is_diagonal, is_straight) = (from & self.diagonal, from & self.straight);
        let is_king = from & self.king(side);
        self.us = before.them & !to;
        self.them = before.us ^ from ^ to;
        self.pawns = before.pawns & kept | is_pawn.then(to);
        self.knights = before.knights & kept | is_knight.then(to);
        self.diagonal = before.diagonal & kept | is_diagonal.then(to);
        self.straight = before.straight & kept | is_straight.then(to);
        self.kings[side as usize] = before.kings[side as usize].replaced(is_king, lines);
        // Only a double step has a square that is one rank from both of its ends.
        self.passed = is_pawn.then((from | to) << 1 & (from | to) >> 1);
        self.untouched = before.untouched & kept;

        let origin = square_of(from);
        let mut word = origin | square << 6;
        let place = (reachers & (from - 1)).count_ones();
        let mut place = (place & !3).pick(u64::from(RankKey::ESCAPE), place);
        // Only the move of a king or a capture answers the check of a pawn or a knight.
        let leapers = is_king.pick(before.leapers_at(&lines, side.other()), before.checkers)
            & (before.pawns | before.knights | before.king(side.other()));
        let mut illegal =
            from.or_else(1) | from & (from - 1) | to & before.us | leapers & before.them & !to;

        let rare_pawn_move = is_pawn.then(to & (before.passed | Bitboard::BACK_RANKS.0));
        let mut promoted = None;
        if rare_pawn_move.any() {
            cold_path();
            let captured_pawn = backward(side, rare_pawn_move & before.passed);
            let queen = rare_pawn_move & Bitboard::BACK_RANKS.0;
            self.us = self.us & !captured_pawn;
            self.pawns = self.pawns & !(captured_pawn | queen);
            self.diagonal = self.diagonal | queen;
            self.straight = self.straight | queen;
            word = word | queen.then(u64::from(Word::QUEEN_PROMOTION));
            illegal = illegal & !captured_pawn;
            promoted = Some(queen);
        }
        if has_castling {
            cold_path();
            let [rook, king_to, rook_to] = before.castling(side, is_long);
            let king = Lines::of(square_of(king_to));
            self.them = castles.pick(before.us ^ from ^ rook | king_to | rook_to, self.them);
            self.straight = castles.pick(before.straight ^ rook | rook_to, self.straight);
            self.kings[side as usize] = self.kings[side as usize].replaced(castles, king);
            self.untouched = self.untouched & !castles.then(rook | king_to | rook_to);
            illegal = castles.pick(before.castling_obstacles(side, &target), illegal);
            place = castles.pick(castling_place(side, word, from & reachers, place), place);
        }

        let occupied = self.us | self.them;
        illegal = illegal | self.sliders_at(&self.kings[side as usize], occupied) & self.us;
        let other_king = &self.kings[side.other() as usize];
        let leaps =
            is_knight.then(lines.knight()) | is_pawn.then(beside(backward(side.other(), to)));
        self.checkers = self.sliders_at(other_king, occupied) & self.them
            | (leaps & other_king.origin).then(to);

        let same_role = is_diagonal.pick(before.diagonal, !before.diagonal)
            & is_straight.pick(before.straight, !before.straight)
            & (before.diagonal | before.straight)
            | is_knight.then(before.knights);
        let rivals = reachers & same_role & !from;
        let mut unsettled = Vector::splat(from.simd(), 0);
        let mut legal_rivals = None;
        if rivals.any() {
            cold_path();
            // With all rivals gone to the target, the king is safe only if none is pinned. If
            // there are several, that does not say which.
            let occupied = (before.us | before.them) & !rivals | to;
            let king = &before.kings[side as usize];
            let pinners = before.sliders_at(king, occupied) & before.them & !to;
            unsettled = pinners.then(rivals & (rivals - 1));
            legal_rivals = Some(pinners.or_else(rivals));
        }
        let text = MoveText {
            role,
            origin,
            target: square,
            captures,
            checks: self.checkers,
            promoted,
            rivals: legal_rivals,
            castles: has_castling.then_some((castles, is_long)),
        };
        Played { word, place, named: text.name(), illegal, unsettled }
    }

    /// How many pieces White and Black have in one lane. `side` is to move.
    #[inline(always)]
    pub fn pieces(&self, side: Color, lane: usize) -> [u32; 2] {
        let [us, them] = [self.us.lane(lane).count_ones(), self.them.lane(lane).count_ones()];
        if side == Color::White { [us, them] } else { [them, us] }
    }

    /// The position in one lane, in which `side` is to move.
    #[inline(always)]
    pub fn end(&self, side: Color, lane: usize) -> LaneEnd {
        let (diagonal, straight) = (self.diagonal.lane(lane), self.straight.lane(lane));
        let roles = [
            self.pawns.lane(lane),
            self.knights.lane(lane),
            diagonal & !straight,
            straight & !diagonal,
            diagonal & straight,
            (self.king(side) | self.king(side.other())).lane(lane),
        ];
        LaneEnd {
            turn: side,
            us: Bitboard(self.us.lane(lane)),
            roles: roles.map(Bitboard),
            passed: Bitboard(self.passed.lane(lane)),
            untouched: Bitboard(self.untouched.lane(lane)),
            is_in_check: self.checkers.lane(lane) != 0,
        }
    }
}

/// As `RankKey::play` has it. In Chess960 a king may reach the rook that its word names.
#[inline(always)]
fn castling_place<S: Simd>(
    side: Color,
    word: Vector<S>,
    reaches: Vector<S>,
    place: Vector<S>,
) -> Vector<S> {
    let [short, long] = [false, true].map(|long| u64::from(Word::castling(side, long).bits()));
    let other = reaches.pick(place, u64::from(RankKey::ESCAPE));
    let other = (word ^ long).pick(other, u64::from(RankKey::LONG_CASTLING));
    (word ^ short).pick(other, u64::from(RankKey::SHORT_CASTLING))
}
