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
        let [pawns, knights, bishops, rooks, queens, kings] =
            Role::ALL.map(|role| board.role(role).0);
        let [white, black] = [Color::White, Color::Black].map(|side| board.color(side).0);
        // A byte for the count of each of these sets.
        let material = [knights, bishops, rooks, queens]
            .map(|set| [set & white, set & black].map(|set| set.count_ones() as u8));
        let material = u64::from_le_bytes(std::array::from_fn(|at| material[at / 2][at % 2]));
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
    #[inline]
    pub fn first_change(&self, other: &Placement) -> usize {
        let same = self.0.iter().zip(&other.0).take_while(|(a, b)| a == b).count();
        RUNG_LENGTHS.iter().filter(|&&len| len <= same).count()
    }

    #[inline]
    fn hash(&self, rung: usize) -> u128 {
        let bytes = self.0.map(u64::to_le_bytes);
        XxHash3_128::oneshot(bytes[..RUNG_LENGTHS[rung]].as_flattened())
    }

    #[inline]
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
