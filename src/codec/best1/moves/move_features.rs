//! Computes the features that every move has, eight moves at a time.
//! Each `Vector` here holds one number or one set of squares for each of eight moves.

use super::extract::PositionView;
use super::features::{
    DEFENCE, KING_OFFSET, LAST_MOVE_OFFSET, NEW_ATTACKS, PATH, TARGET, TARGET_CONTROL,
};
use super::threats::{Threats, control, top_class};
use crate::codec::best1::net::{Node, Nodes};
use crate::rules::lanes::{Kernel, LANES, Reach, Vector, beside};
use crate::rules::{Board, NO_PIECE, attacks};
use crate::word::{Bitboard, Color, Role, Square};

/// The most moves, promotions counted once, that a position may have. Real ones have 218 at most.
pub const MAX_MOVES: usize = 512;

// The bits of `MoveFeatures::flags`.
pub const CHECKS: u64 = 1;
pub const CAPTURES: u64 = 2;
pub const PROMOTES: u64 = 4;

/// Stands in for a role number: a pawn that moves straight ahead.
const PUSHED_PAWN: u64 = 6;

// Roles as the bit `1 << role`.
const PAWN: u64 = 1 << Role::Pawn as u8;
const KNIGHT: u64 = 1 << Role::Knight as u8;
const BISHOP: u64 = 1 << Role::Bishop as u8;
const ROOK: u64 = 1 << Role::Rook as u8;
const QUEEN: u64 = 1 << Role::Queen as u8;
const KING: u64 = 1 << Role::King as u8;

/// The moves of a position, with room to write a few past the last.
pub struct MoveList {
    pub len: usize,
    /// Bits 0 to 5: the origin. 6 to 11: the target. 16 to 18: the role. From 32: the piece's node.
    pub moves: [u64; MAX_MOVES + 64],
    /// The squares that the piece attacks before it moves.
    pub attacked: [u64; MAX_MOVES + 64],
}

impl MoveList {
    /// Adds the moves of a piece. It writes four at a time, needed or not, to save branches.
    #[inline(always)]
    pub fn push_piece(
        &mut self,
        from: Square,
        role: Role,
        node: Node,
        mut targets: Bitboard,
        attacked: Bitboard,
    ) {
        let piece = from.index() as u64 | (role as u64) << 16 | u64::from(node.0) << 32;
        let mut at = self.len;
        self.len = (at + targets.count() as usize).min(MAX_MOVES);
        loop {
            for bits in &mut self.moves[at..at + 4] {
                *bits = piece | (targets.first().index() as u64) << 6;
                targets = targets.without_first();
            }
            self.attacked[at..at + 4].fill(attacked.0);
            at += 4;
            if targets.is_empty() {
                return;
            }
        }
    }
}

/// The features of eight moves.
#[derive(Clone, Copy, Default)]
pub struct MoveFeatures {
    pub nodes: Nodes<6>,
    /// Whether the move seems to lose material (0), to keep it level (1) or to win some (2).
    pub exchanges: [u64; LANES],
    /// `CHECKS`, `CAPTURES` and `PROMOTES`.
    pub flags: [u64; LANES],
}

/// Fills `batches` from `list`.
pub struct MoveFeatureKernel<'a> {
    pub view: PositionView<'a>,
    pub list: &'a MoveList,
    pub batches: &'a mut [MoveFeatures],
}

/// `value` in the lanes where `condition` is not 0, and 0 in the rest.
#[inline(always)]
fn flag<V: Vector>(condition: V, value: u64) -> V {
    condition.then(V::splat(value))
}

/// 1 where `a` is less than `b`, and else 0. Both are small.
#[inline(always)]
fn less<V: Vector>(a: V, b: V) -> V {
    (a - b) >> 63
}

/// `table[place]`.
#[inline(always)]
fn look_up<V: Vector>(table: [u8; 8], place: V) -> V {
    V::splat(u64::from_le_bytes(table)) >> (place << 3) & 255
}

/// The offset from one square to another: 16 times the files plus the ranks, each raised by 7.
#[inline(always)]
fn offset<V: Vector>(from: Square, to: V) -> V {
    (to + (to & 56) + (0x77 - from.index() - (from.index() & 56)) as u64) & 255
}

/// A rough static exchange evaluation, as in `MoveFeatures::exchanges`.
/// `mover` is a role number or `PUSHED_PAWN`, and `bits` are the `control` of the target.
#[inline(always)]
fn exchange<V: Vector>(mover: V, victim: V, bits: V) -> V {
    let stake = look_up([1, 3, 3, 5, 9, 0, 1, 0], mover);
    let gain = look_up([1, 3, 3, 5, 9, 0, 0, 0], victim);
    let taker = look_up([0, 1, 3, 5, 9, 99, 0, 0], bits & control::THEIR_CHEAPEST);
    // Any mover but a pushed pawn is itself one of our attackers of the target.
    let backing =
        (mover ^ PUSHED_PAWN).pick(V::splat(control::OURS_TWICE), V::splat(control::OURS_ONCE));
    let is_outnumbered = (bits & control::THEIRS_TWICE).then(less(stake, taker));
    let regained = (bits & backing).then(is_outnumbered.pick(stake - 1, taker));
    // A king's stake is 0, so `stake - 1` wraps and leaves it a loss of 1.
    let loss = taker.then(less(stake, regained).or_else(stake - regained));
    V::splat(1) + less(loss, gain) - less(gain, loss)
}

/// Our most valuable threatened piece. All is empty if there is none.
#[derive(Default)]
struct MainThreat {
    /// Its `top_class`.
    class: usize,
    piece: Bitboard,
    /// Its first attacker, and the squares between the two.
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

impl Kernel for MoveFeatureKernel<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let MoveFeatureKernel {
            view: PositionView { board, map, threats, history },
            list,
            batches,
        } = self;
        let side = board.turn();
        // XOR with this gives a square as the side to move sees it.
        let flip = 7 * side as u64;
        let [their_last, our_last, _] = history.recent;
        let their_king = (board.role(Role::King) & board.them()).first();
        let king_ring = attacks::king(their_king);
        let threat = main_threat(board, threats);
        let has_queen = board.role(Role::Queen).intersects(board.us());
        let prey_of = |role: Role| threats.prey[role as usize].0;
        let listed = list.moves.as_chunks().0.iter().zip(list.attacked.as_chunks().0);
        for (batch, (&moves, &attacked_before)) in batches.iter_mut().zip(listed) {
            let moves = V::load(moves);
            let origin = moves & 63;
            let target = moves >> 6 & 63;
            let role = moves >> 16 & 7;
            let (from, to) = (V::splat(1) << origin, V::splat(1) << target);
            let seen_target = target ^ flip;
            let mut victim = V::splat(NO_PIECE.into());
            for role in Role::ALL {
                victim = (to & board.role(role).0).pick(V::splat(role as u64), victim);
            }
            let mut control = V::splat(0);
            for (bit, set) in threats.control.iter().enumerate() {
                control = control | flag(to & set.0, 1 << bit);
            }
            let changes_file = (origin ^ target) & 56;
            let mover = (role | changes_file).pick(role, V::splat(PUSHED_PAWN));
            let exchange = exchange(mover, victim, control);

            let reach = Reach::of(target, !from & board.occupied().0);
            let ahead = if side == Color::White { reach.up } else { reach.down };
            let role_bit = V::splat(1) << role;
            let attacked = (role_bit & PAWN).then(beside(ahead))
                | (role_bit & KNIGHT).then(reach.knight)
                | (role_bit & (BISHOP | QUEEN)).then(reach.diagonals)
                | (role_bit & (ROOK | QUEEN)).then(reach.lines)
                | (role_bit & KING).then(reach.king);
            let prey = (role_bit & (KNIGHT | BISHOP))
                .pick(V::splat(prey_of(Role::Knight)), V::splat(prey_of(Role::King)));
            let prey = (role_bit & ROOK).pick(V::splat(prey_of(Role::Rook)), prey);
            let prey = (role_bit & PAWN).pick(V::splat(prey_of(Role::Pawn)), prey);
            let victims = attacked & prey;
            // Twice the `top_class` of the pieces that it then threatens, plus 1 for a fork.
            let new_threat = flag(victims, 2)
                + flag(victims & !board.role(Role::Pawn).0, 2)
                + flag(victims & board.straight_sliders().0, 2)
                + flag(victims & (victims - 1), 1);
            let newly_attacked = attacked & !V::load(attacked_before);
            // From bit 0 up, the piece then: attacks a new piece, defends an attacked one, attacks
            // the ring around their king, joins another attacker there, attacks the last mover.
            let activity = flag(newly_attacked & board.them().0, 1)
                | flag(newly_attacked & (board.us() & map.theirs.all).0, 2)
                | flag(attacked & king_ring.0, 4)
                | flag(newly_attacked & (king_ring & map.ours.all).0, 8)
                | flag(attacked & their_last.word.to().bit().0, 16);
            // From bit 0 up, the move: takes the threatened piece away, defends it, captures or
            // blocks its attacker, takes back our last move.
            let defence = flag(from & threat.piece.0, 1)
                | flag(attacked & threat.piece.0, 2)
                | flag(to & threat.parries.0, 4)
                | ((target | origin << 6) ^ u64::from(our_last.word.bits())).or_else(V::splat(8));

            let biases = [
                PATH.in_lanes([role, origin ^ flip, seen_target]),
                TARGET_CONTROL.in_lanes([mover, victim, control]),
                NEW_ATTACKS.in_lanes([role, exchange, new_threat, activity]),
                KING_OFFSET.in_lanes([
                    role,
                    V::splat(has_queen.into()),
                    offset(their_king.seen_by(side), seen_target),
                ]),
                LAST_MOVE_OFFSET.in_lanes([
                    role,
                    V::splat(their_last.mover.into()),
                    offset(their_last.word.to().seen_by(side), seen_target),
                ]),
                DEFENCE.in_lanes([role, exchange, V::splat(threat.class as u64), defence]),
            ];
            let loses_material = exchange.or_else(V::splat(1));
            let rows = TARGET.in_lanes([loses_material, role, seen_target]);
            let flags = flag(attacked & their_king.bit().0 | from & threats.discoverers.0, CHECKS)
                | flag(to & board.occupied().0, CAPTURES)
                | role.or_else(flag(to & Bitboard::BACK_RANKS.0, PROMOTES));
            let nodes = Nodes { parents: (moves >> 32).store(), rows, biases };
            *batch = MoveFeatures { nodes, exchanges: exchange.store(), flags: flags.store() };
        }
    }
}
