//! The keys under which positions, players and ids are filed.
//!
//! A position has a ladder of keys, from its pawns alone to its whole placement. It is filed under
//! the first that is not *crowded*, that is, shared by many games. A coarse key stays the same for
//! several plies, so a game needs far fewer entries than it has positions.

use twox_hash::XxHash3_128;

use crate::archive::facts::LichessId;
use p16_chess::rules::Board;
use p16_chess::word::{Color, Role};

/// A 64-bit hash.
pub type Key = u64;

/// The rungs of the ladder. Each hashes more of a `Placement`: pawns; material; White's squares; the rest.
pub const RUNGS: usize = RUNG_LENGTHS.len();
/// The last rung, whose key stands for the whole placement.
pub const PLACEMENT: usize = RUNGS - 1;
const RUNG_LENGTHS: [usize; 4] = [2, 3, 5, 10];

/// A placement as numbers, those that change least often first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Placement([u64; 10]);

impl Placement {
    #[inline]
    pub fn of(board: &Board) -> Placement {
        // `array::map` would read better, but is not inlined here, which slows down `p16 index`.
        let set = |role| board.role(role).0;
        let (pawns, knights, bishops) = (set(Role::Pawn), set(Role::Knight), set(Role::Bishop));
        let (rooks, queens, kings) = (set(Role::Rook), set(Role::Queen), set(Role::King));
        let (white, black) = (board.color(Color::White).0, board.color(Color::Black).0);
        // A byte for White's count of each of these roles, and then one for Black's.
        let counts =
            |set: u64| u64::from((set & white).count_ones() | (set & black).count_ones() << 8);
        let material =
            counts(knights) | counts(bishops) << 16 | counts(rooks) << 32 | counts(queens) << 48;
        Placement([
            pawns & white,
            pawns & black,
            material,
            white,
            white & (knights | rooks),
            knights,
            bishops,
            rooks,
            queens,
            kings,
        ])
    }

    /// The first rung whose key differs between two placements, or `RUNGS` if they are equal.
    #[inline(always)]
    pub fn first_change(&self, other: &Placement) -> usize {
        let mut same = 0;
        while same < self.0.len() && self.0[same] == other.0[same] {
            same += 1;
        }
        // The rung that is the first to hash each number.
        [0, 0, 1, 2, 2, 3, 3, 3, 3, 3, RUNGS][same]
    }

    fn hash(&self, rung: usize) -> u128 {
        // The hash of a length that is known at compile time is quicker.
        match rung {
            0 => self.hash_of::<{ RUNG_LENGTHS[0] }>(),
            1 => self.hash_of::<{ RUNG_LENGTHS[1] }>(),
            2 => self.hash_of::<{ RUNG_LENGTHS[2] }>(),
            _ => self.hash_of::<{ RUNG_LENGTHS[3] }>(),
        }
    }

    fn hash_of<const LEN: usize>(&self) -> u128 {
        let bytes: [_; LEN] = std::array::from_fn(|at| self.0[at].to_le_bytes());
        XxHash3_128::oneshot(bytes.as_flattened())
    }

    pub fn key(&self, rung: usize) -> Key {
        self.hash(rung) as Key
    }

    /// More bits of the last key. Stored tallies are not checked by a replay, so a collision of
    /// 64-bit keys would go unseen there.
    pub fn check_bits(&self) -> u16 {
        (self.hash(PLACEMENT) >> 64) as u16
    }
}

/// `name` is in the form of `facts::normal_name`.
pub fn name_key(name: &str) -> Key {
    XxHash3_128::oneshot(name.as_bytes()) as Key
}

pub fn id_key(id: LichessId) -> Key {
    number_key(id.0)
}

pub fn number_key(number: u64) -> Key {
    XxHash3_128::oneshot(&number.to_le_bytes()) as Key
}

/// Maps a key evenly to a number below `count`. It keeps the order of keys.
#[inline]
pub fn scale(key: Key, count: u64) -> u64 {
    ((u128::from(key) * u128::from(count)) >> 64) as u64
}
