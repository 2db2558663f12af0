//! Works out the features that every move has, eight moves at a time.

use super::features::{AIMS, ANSWERS, ARRIVES, LANDS, NEARS, PATH, TENDS};
use super::story::Story;
use super::survey::{Survey, dearest};
use crate::codec::best1::net::Nodes;
use crate::rules::attacks;
use crate::rules::lanes::{Kernel, LANES, Reach, Vector, beside};
use crate::rules::{Board, NO_PIECE};
use crate::word::{Color, Role, Square};

/// The most moves, promotions counted once, that a position may have. Real ones have 218 at most.
pub const MOST_MOVES: usize = 512;

/// The moves of a position, with room to write a few past the last.
pub struct List {
    pub len: usize,
    /// The origin, the target from bit 6 as in a word, the role from bit 16, and the piece's node
    /// from bit 32.
    pub moves: [u64; MOST_MOVES + 64],
    /// What the piece attacks from where it stands.
    pub attacked: [u64; MOST_MOVES + 64],
}

/// What was worked out for eight moves.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub nodes: Nodes<6>,
    /// Whether the move looks to lose material (0), to keep it level (1) or to win some (2).
    pub verdicts: [u64; LANES],
    /// Bit 0: it checks. Bit 1: it captures. Bit 2: it promotes.
    pub noise: [u64; LANES],
}

pub struct Work<'a> {
    pub board: &'a Board,
    pub survey: &'a Survey,
    pub story: &'a Story,
    pub list: &'a List,
    pub traits: &'a mut [Traits],
}

/// `value` in the lanes that hold.
#[inline(always)]
fn flag<V: Vector>(holds: V, value: u64) -> V {
    holds.then(V::splat(value))
}

/// Holds where `a` is less than `b`. Both are small.
#[inline(always)]
fn less<V: Vector>(a: V, b: V) -> V {
    (a - b) >> 63
}

/// An entry of a table of eight bytes.
#[inline(always)]
fn entry<V: Vector>(table: [u8; 8], place: V) -> V {
    V::splat(u64::from_le_bytes(table)) >> (place << 3) & 255
}

/// One of 256 numbers for the step from a square.
#[inline(always)]
fn step<V: Vector>(from: Square, to: V) -> V {
    (to + (to & 56) + (0x77 - from.index() - (from.index() & 56)) as u64) & 255
}

/// A rough count of the exchange that a move invites. `mover` is 6 for a pawn's advance.
#[inline(always)]
fn verdict<V: Vector>(mover: V, victim: V, control: V) -> V {
    let (stake, gain) =
        (entry([1, 3, 3, 5, 9, 0, 1, 0], mover), entry([1, 3, 3, 5, 9, 0, 0, 0], victim));
    let taker = entry([0, 1, 3, 5, 9, 99, 0, 0], control & 7);
    // Any mover but an advancing pawn is itself among those that attack the target.
    let is_backed = control & (mover ^ 6).pick(V::splat(32), V::splat(16));
    let regained = is_backed.then((control & 8).then(less(stake, taker)).pick(stake - 1, taker));
    // A king has no stake, and one less than none leaves it a loss of one.
    let loss = taker.then(less(stake, regained).or_else(stake - regained));
    V::splat(1) + less(loss, gain) - less(gain, loss)
}

/// The class of the dearest threatened piece, that piece, and the squares that would shield it.
#[inline(always)]
fn worry(board: &Board, survey: &Survey) -> (usize, u64, u64) {
    let all = survey.threatened;
    let sets = [
        all & board.role(Role::Queen),
        all & board.role(Role::Rook),
        all & !board.role(Role::Pawn),
        all,
    ];
    let Some(square) = sets.into_iter().find(|&set| set != 0).map(Square::first) else {
        return (0, 0, 0);
    };
    let attacker = Square::first(board.attackers(square, board.turn().other(), board.occupied()));
    (
        dearest(board, square.bit()),
        square.bit(),
        attacks::between(square, attacker) | attacker.bit(),
    )
}

impl Kernel for Work<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Work { board, survey, story, list, traits } = self;
        let (side, [last, ours, _]) = (board.turn(), story.recent);
        let their_king = Square::first(board.role(Role::King) & board.them());
        let (ring, (worry, worried, shield)) = (attacks::king(their_king), worry(board, survey));
        let has_queen = board.role(Role::Queen) & board.us() != 0;
        let batches = list.moves.as_chunks().0.iter().zip(list.attacked.as_chunks().0);
        for (traits, (&moves, &attacked)) in traits.iter_mut().zip(batches) {
            let (moves, attacked) = (V::load(moves), V::load(attacked));
            let (origin, target, kind) = (moves & 63, moves >> 6 & 63, moves >> 16 & 7);
            let (from, to, seen) =
                (V::splat(1) << origin, V::splat(1) << target, target ^ (7 * side as u64));
            let (mut victim, mut control) = (V::splat(NO_PIECE.into()), V::splat(0));
            for role in Role::ALL {
                victim = (to & board.role(role)).pick(V::splat(role as u64), victim);
            }
            for (place, &set) in survey.control.iter().enumerate() {
                control = control | flag(to & set, 1 << place);
            }
            let mover = (kind | (origin ^ target) & 56).pick(kind, V::splat(6));
            let verdict = verdict(mover, victim, control);

            let reach = Reach::of(target, !from & board.occupied());
            let ahead = if side == Color::White { reach.up } else { reach.down };
            let is = V::splat(1) << kind;
            let aims = (is & 1).then(beside(ahead))
                | (is & 2).then(reach.knight)
                | (is & 0b10100).then(reach.diagonals)
                | (is & 0b11000).then(reach.lines)
                | (is & 0b100000).then(reach.king);
            let prey = (is & 0b110).pick(V::splat(survey.prey[1]), V::splat(survey.prey[5]));
            let prey = (is & 1)
                .pick(V::splat(survey.prey[0]), (is & 0b1000).pick(V::splat(survey.prey[3]), prey));
            let (threats, fresh) = (aims & prey, aims & !attacked);
            let dearest = flag(threats, 2)
                + flag(threats & !board.role(Role::Pawn), 2)
                + flag(threats & board.straight_sliders(), 2);
            let bearing = flag(fresh & board.them(), 1)
                | flag(fresh & (board.us() & survey.theirs), 2)
                | flag(aims & ring, 4)
                | flag(fresh & (ring & survey.ours), 8)
                | flag(aims & last.word.to().bit(), 16);
            let tending = flag(from & worried, 1)
                | flag(aims & worried, 2)
                | flag(to & shield, 4)
                | ((target | origin << 6) ^ u64::from(ours.word.bits())).or_else(V::splat(8));

            let number = |number: usize| V::splat(number as u64);
            let biases = [
                PATH.in_lanes([kind, origin ^ (7 * side as u64), seen]),
                LANDS.in_lanes([mover, victim, control]),
                AIMS.in_lanes([kind, verdict, dearest | flag(threats & (threats - 1), 1), bearing]),
                NEARS.in_lanes([
                    kind,
                    number(has_queen.into()),
                    step(their_king.seen_by(side), seen),
                ]),
                ANSWERS.in_lanes([
                    kind,
                    number(last.mover.into()),
                    step(last.word.to().seen_by(side), seen),
                ]),
                TENDS.in_lanes([kind, verdict, number(worry), tending]),
            ];
            let rows = ARRIVES.in_lanes([verdict.or_else(V::splat(1)), kind, seen]);
            let noise = flag(aims & their_king.bit() | from & survey.screens, 1)
                | flag(to & board.occupied(), 2)
                | kind.or_else(flag(to & attacks::BACK_RANKS, 4));
            let nodes = Nodes { parents: (moves >> 32).store(), rows, biases };
            *traits = Traits { nodes, verdicts: verdict.store(), noise: noise.store() };
        }
    }
}
