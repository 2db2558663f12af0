//! Computes the features that every move has, sixteen moves at a time. What needs sets of squares
//! is done in `Vector`s, and the rest in `Numbers`.

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, mask16x16, u8x32, u16x16, u64x4, u64x8};

use super::features::{
    DEFENCE, KING_OFFSET, LAST_MOVE_OFFSET, NEW_ATTACKS, PATH, SHAPE, TARGET, TARGET_CONTROL,
};
use super::history::GameHistory;
use super::threats::{Threats, control, top_class};
use crate::best1::net::{BATCH, Node, Nodes};
use p16_chess::rules::lanes::{Kernel, Lines, Vector, bit};
use p16_chess::rules::{AttackMap, Board, attacks};
use p16_chess::word::{Bitboard, Role, Square};

const _: () = assert!(SHAPE.biases <= 1 << 16, "`Numbers` hold the places of biases");

/// Everything that the features of one position are computed from.
#[derive(Clone, Copy)]
pub struct PositionView<'a> {
    pub board: &'a Board,
    pub map: &'a AttackMap,
    pub threats: &'a Threats,
    pub history: &'a GameHistory,
}

/// A small number for each move.
type Numbers<S> = i16x16<S>;

/// The most moves, promotions counted once, that a position may have. Real ones have 218 at most.
pub const MAX_MOVES: usize = 512;

// The bits of `MoveFeatures::flags`.
pub const CHECKS: i16 = 1;
pub const CAPTURES: i16 = 2;
pub const PROMOTES: i16 = 4;

/// Stands in for a role number: a pawn that moves straight ahead.
const PUSHED_PAWN: i16 = 6;

/// The moves of a position, with room to write a few past the last.
pub struct MoveList {
    pub len: usize,
    /// Bits 0 to 5: the origin. 6 to 11: the target. 12 to 14: the role.
    pub moves: [u16; MAX_MOVES + 64],
    /// The piece's node.
    parents: [u16; MAX_MOVES + 64],
    /// The squares that the piece attacks before it moves.
    attacked: [u64; MAX_MOVES + 64],
    /// The squares that the piece would attack from its target, on an empty board.
    unblocked: [u64; MAX_MOVES + 64],
    /// As in `Threats`.
    prey: [u64; MAX_MOVES + 64],
}

impl MoveList {
    pub const EMPTY: MoveList = MoveList {
        len: 0,
        moves: [0; _],
        parents: [0; _],
        attacked: [0; _],
        unblocked: [0; _],
        prey: [0; _],
    };

    /// Adds the moves of a piece. It writes four at a time, needed or not, to save branches.
    #[inline(always)]
    pub fn push_piece(
        &mut self,
        view: PositionView<'_>,
        from: Square,
        role: Role,
        node: Node,
        mut targets: Bitboard,
    ) {
        let piece = from.index() as u16 | (role as u16) << 12;
        let mut at = self.len;
        self.len = (at + targets.count() as usize).min(MAX_MOVES);
        loop {
            let place = at.min(MAX_MOVES + 60)..at.min(MAX_MOVES + 60) + 4;
            for at in place.clone() {
                let to = targets.first();
                self.moves[at] = piece | (to.index() as u16) << 6;
                self.unblocked[at] =
                    attacks::geometry(view.board.turn(), to).attacks[role as usize].0;
                targets = targets.without_first();
            }
            self.parents[place.clone()].fill(node.0);
            self.attacked[place.clone()].fill(view.map.from_square[from.index()].0);
            self.prey[place].fill(view.threats.prey[role as usize].0);
            at += 4;
            if targets.is_empty() {
                return;
            }
        }
    }
}

/// The features of sixteen moves.
#[derive(Clone, Copy, Default)]
pub struct MoveFeatures {
    pub nodes: Nodes<6>,
    /// Whether the move seems to lose material (0), to keep it level (1) or to win some (2).
    pub exchanges: [i16; BATCH],
    /// `CHECKS`, `CAPTURES` and `PROMOTES`.
    pub flags: [i16; BATCH],
    /// A bit for each move that has any flag.
    pub flagged: u64,
}

/// Fills `batches` from `list`.
pub struct MoveFeatureKernel<'a> {
    pub view: PositionView<'a>,
    pub list: &'a MoveList,
    pub batches: &'a mut [MoveFeatures],
}

/// `value` in the lanes where `condition` holds, and 0 in the rest.
#[inline(always)]
fn flag<S: Simd>(condition: mask16x16<S>, value: i16) -> Numbers<S> {
    let zero = Numbers::splat(condition.token(), 0);
    condition.select(zero + value, zero)
}

/// `table[place]`.
#[inline(always)]
fn look_up<S: Simd>(table: [u8; 8], place: Numbers<S>) -> Numbers<S> {
    let table = u64x4::splat(place.simd, u64::from_le_bytes(table)).bitcast::<u8x32<S>>();
    table.swizzle_dyn_within_blocks(place.bitcast::<u8x32<S>>()).bitcast::<Numbers<S>>() & 255
}

/// A square for each move.
#[derive(Clone, Copy)]
struct Squares<S: Simd> {
    file: Numbers<S>,
    /// The square's bit in its file's byte of a set.
    rank_bit: Numbers<S>,
}

impl<S: Simd> Squares<S> {
    #[inline(always)]
    fn new(numbers: Numbers<S>) -> Squares<S> {
        Squares {
            file: numbers >> 3,
            rank_bit: look_up([1, 2, 4, 8, 16, 32, 64, 128], numbers & 7),
        }
    }

    /// `value` for those that are in a set, and 0 for the rest.
    #[inline(always)]
    fn flag_if_in(self, set: Bitboard, value: i16) -> Numbers<S> {
        let found = look_up(set.0.to_le_bytes(), self.file) & self.rank_bit;
        flag(found.simd_eq(self.rank_bit), value)
    }
}

/// The offset from one square to another: 16 times the files plus the ranks, each raised by 7.
#[inline(always)]
fn offset<S: Simd>(from: Square, to: Numbers<S>) -> Numbers<S> {
    (to + (to & 56) + (0x77 - from.index() - (from.index() & 56)) as i16) & 255
}

/// A rough static exchange evaluation, as in `MoveFeatures::exchanges`.
/// `mover` is a role number or `PUSHED_PAWN`, and `bits` are the `control` of the target.
#[inline(always)]
fn exchange<S: Simd>(mover: Numbers<S>, victim: Numbers<S>, bits: Numbers<S>) -> Numbers<S> {
    let zero = Numbers::splat(bits.simd, 0);
    let stake = look_up([1, 3, 3, 5, 9, 0, 1, 0], mover);
    let gain = look_up([1, 3, 3, 5, 9, 0, 0, 0], victim);
    let taker = look_up([0, 1, 3, 5, 9, 99, 0, 0], bits & control::THEIR_CHEAPEST as i16);
    // Any mover but a pushed pawn is itself one of our attackers of the target.
    let backing = (mover.simd_eq(PUSHED_PAWN))
        .select(bits & control::OURS_ONCE as i16, bits & control::OURS_TWICE as i16);
    let is_outnumbered = (bits & control::THEIRS_TWICE as i16).simd_gt(0) & stake.simd_lt(taker);
    // A king's stake is 0, so `stake - 1` leaves it a loss of 1.
    let regained = backing.simd_eq(0).select(zero, is_outnumbered.select(stake - 1, taker));
    let loss = taker.simd_eq(0).select(zero, (stake - regained).max(zero));
    flag(loss.simd_lt(gain), 1) + 1 - flag(gain.simd_lt(loss), 1)
}

/// Our most valuable threatened piece. All is empty if there is none.
#[derive(Default)]
struct MainThreat {
    /// The threatened piece's `top_class`.
    class: usize,
    piece: Bitboard,
    /// The piece's first attacker, and the squares between the two.
    parries: Bitboard,
}

#[inline(always)]
fn main_threat(board: &Board, threats: &Threats) -> MainThreat {
    let all = threats.threatened;
    let by_value = [
        all & board.role(Role::Queen),
        all & board.role(Role::Rook),
        all & !board.role(Role::Pawn),
        all,
    ];
    let Some(square) = by_value.into_iter().find(|set| set.any()).map(Bitboard::first) else {
        return MainThreat::default();
    };
    let attacker = board.attackers(square, board.turn().other(), board.occupied()).first();
    MainThreat {
        class: top_class(board, square.bit()),
        piece: square.bit(),
        parries: attacks::between(square, attacker) | attacker.bit(),
    }
}

// The fields of what `attacks_after` gives.
const NEW_THREAT_SHIFT: u32 = 5;
const DEFENDS_THREATENED: i16 = 1 << 8;
const ATTACKS_KING: i16 = 1 << 9;

/// What the pieces of a vector of moves, from `first` on, attack once they have moved.
#[inline(always)]
fn attacks_after<S: Simd>(
    simd: S,
    PositionView { board, map, history, .. }: PositionView<'_>,
    threat: &MainThreat,
    list: &MoveList,
    first: usize,
) -> Vector<S> {
    let moves = &list.moves[first..first + Vector::<S>::WIDTH];
    let moves = Vector::from_fn(simd, |lane| moves[lane].into());
    let hidden = Lines::of(moves >> 6 & 63).hidden(!bit(moves & 63) & board.occupied().0);
    let attacked = Vector::load(simd, &list.unblocked[first..]) & !hidden;
    let victims = attacked & Vector::load(simd, &list.prey[first..]);
    // Twice the `top_class` of the pieces that it then threatens, plus 1 for a fork.
    let new_threat = victims.then(2)
        + (victims & !board.role(Role::Pawn).0).then(2)
        + (victims & board.straight_sliders().0).then(2)
        + (victims & (victims - 1)).then(1);
    let newly_attacked = attacked & !Vector::load(simd, &list.attacked[first..]);
    let their_king = (board.role(Role::King) & board.them()).first();
    let king_ring = attacks::king(their_king);
    // From bit 0 up, the piece then: attacks a new piece, defends an attacked one, attacks the ring
    // around their king, joins another attacker there, attacks the last mover.
    let activity = (newly_attacked & board.them().0).then(1)
        | (newly_attacked & (board.us() & map.theirs.all).0).then(2)
        | (attacked & king_ring.0).then(4)
        | (newly_attacked & (king_ring & map.ours.all).0).then(8)
        | (attacked & history.recent[0].word.to().bit().0).then(16);
    activity
        | new_threat << u64::from(NEW_THREAT_SHIFT)
        | (attacked & threat.piece.0).then(DEFENDS_THREATENED as u64)
        | (attacked & their_king.bit().0).then(ATTACKS_KING as u64)
}

impl Kernel for MoveFeatureKernel<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let MoveFeatureKernel { view, list, batches } = self;
        let PositionView { board, threats, history, .. } = view;
        let side = board.turn();
        // XOR with this gives a square as the side to move sees it.
        let flip = 7 * side as i16;
        let [their_last, our_last, _] = history.recent;
        let their_king = (board.role(Role::King) & board.them()).first();
        let threat = main_threat(board, threats);
        let has_queen = board.role(Role::Queen).intersects(board.us());
        // The squares that have each bit of a role number, or of `NO_PIECE`.
        let [knights, bishops, rooks, queens, kings] =
            [Role::Knight, Role::Bishop, Role::Rook, Role::Queen, Role::King]
                .map(|role| board.role(role));
        let empty = !board.occupied();
        let role_bits = [knights | rooks | kings, bishops | rooks | empty, queens | kings | empty];
        let listed = list.moves.as_chunks::<BATCH>().0.iter().zip(list.parents.as_chunks().0);
        for (number, (batch, (&moves, &parents))) in batches.iter_mut().zip(listed).enumerate() {
            let mut attacks = [0; BATCH];
            let parts = attacks.chunks_exact_mut(Vector::<S>::WIDTH);
            for (part, first) in parts.zip((number * BATCH..list.len).step_by(Vector::<S>::WIDTH)) {
                attacks_after(simd, view, &threat, list, first).store(part);
            }
            let (low, high) = attacks.split_at(BATCH / 2);
            let (low, high) =
                u64x8::from_slice(simd, low).narrow(u64x8::from_slice(simd, high)).split();
            let attacks = low.narrow(high).bitcast::<Numbers<S>>();

            let moves = u16x16::simd_from(simd, moves).bitcast::<Numbers<S>>();
            let (origin, target, role) = (moves & 63, moves >> 6 & 63, moves >> 12);
            let (from, to) = (Squares::new(origin), Squares::new(target));
            let seen_target = target ^ flip;
            let mut victim = Numbers::splat(simd, 0);
            for (bit, set) in role_bits.into_iter().enumerate() {
                victim |= to.flag_if_in(set, 1 << bit);
            }
            let mut control = Numbers::splat(simd, 0);
            for (bit, set) in threats.control.into_iter().enumerate() {
                control |= to.flag_if_in(set, 1 << bit);
            }
            let changes_file = (origin ^ target) & 56;
            let mover = role | flag((role | changes_file).simd_eq(0), PUSHED_PAWN);
            let exchange = exchange(mover, victim, control);
            // From bit 0 up, the move: takes the threatened piece away, defends it, captures or
            // blocks its attacker, takes back our last move.
            let defence = from.flag_if_in(threat.piece, 1)
                | flag((attacks & DEFENDS_THREATENED).simd_gt(0), 2)
                | to.flag_if_in(threat.parries, 4)
                | flag((target | origin << 6).simd_eq(our_last.word.bits() as i16), 8);

            let (new_threat, activity) = (attacks >> NEW_THREAT_SHIFT & 7, attacks & 31);
            let biases = [
                PATH.in_lanes([role, origin ^ flip, seen_target]),
                TARGET_CONTROL.in_lanes([mover, victim, control]),
                NEW_ATTACKS.in_lanes([role, exchange, new_threat, activity]),
                KING_OFFSET.in_lanes([
                    role,
                    Numbers::splat(simd, has_queen.into()),
                    offset(their_king.seen_by(side), seen_target),
                ]),
                LAST_MOVE_OFFSET.in_lanes([
                    role,
                    Numbers::splat(simd, their_last.mover.into()),
                    offset(their_last.word.to().seen_by(side), seen_target),
                ]),
                DEFENCE.in_lanes([
                    role,
                    exchange,
                    Numbers::splat(simd, threat.class as i16),
                    defence,
                ]),
            ];
            let loses_material = flag(exchange.simd_eq(0), 1);
            let rows = TARGET.in_lanes([loses_material, role, seen_target]);
            let flags = flag((attacks & ATTACKS_KING).simd_gt(0), CHECKS)
                | from.flag_if_in(threats.discoverers, CHECKS)
                | to.flag_if_in(board.occupied(), CAPTURES)
                | flag(role.simd_eq(0), PROMOTES) & to.flag_if_in(Bitboard::BACK_RANKS, PROMOTES);
            *batch = MoveFeatures {
                nodes: Nodes { parents, rows, biases },
                exchanges: exchange.into(),
                flags: flags.into(),
                flagged: flags.simd_gt(0).to_bitmask(),
            };
        }
    }
}
