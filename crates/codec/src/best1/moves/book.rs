//! The opening book: how often each move was played in positions that training met again and again.
//!
//! The file is a table of `SLOTS` slots and then the entries. A slot is the high 32 bits of a
//! position's key and the offset of its entry, or zeros. Keys are found by linear probing from
//! their low bits. An entry is a count of moves, and for each its word and its games.

use p16_chess::rules::Board;
use p16_chess::word::{Role, Word};

pub const SLOTS: usize = 1 << 17;
/// The book knows no position after this many plies.
pub const DEPTH: usize = 24;

/// A hash of the placement and the side to move.
#[inline(always)]
pub fn key(board: &Board) -> u64 {
    let mut key = board.turn() as u64;
    let [pawns, knights, kings] =
        [Role::Pawn, Role::Knight, Role::King].map(|role| board.role(role));
    for set in
        [board.us(), pawns, knights, board.diagonal_sliders(), board.straight_sliders(), kings]
    {
        let product = u128::from(key ^ set.0 ^ 0xA076_1D64_78BD_642F) * 0x9E37_79B9_7F4A_7C15;
        key = product as u64 ^ (product >> 64) as u64;
    }
    key
}

/// The slots that may hold a key, in the order in which they are tried.
#[inline(always)]
pub fn probes(key: u64) -> impl Iterator<Item = usize> {
    (0..SLOTS).map(move |step| (key as usize).wrapping_add(step) % SLOTS)
}

/// The moves that were played in a position, each with its games.
#[inline(always)]
pub fn moves(file: &[u8], key: u64) -> impl Iterator<Item = (Word, u32)> + Clone {
    let (slots, entries) = file.split_at(8 * SLOTS);
    let slots = slots.as_chunks::<8>().0;
    let slot = probes(key)
        .map(|slot| u64::from_le_bytes(slots[slot]))
        .find(|&slot| slot == 0 || slot >> 32 == key >> 32);
    // The first entry has no moves, and stands for every position that is not there.
    let entry = &entries[slot.unwrap_or(0) as u32 as usize..];
    entry[1..][..4 * usize::from(entry[0])].as_chunks().0.iter().map(|&bytes| {
        let both = u32::from_le_bytes(bytes);
        (Word::from_bits(both as u16), both >> 16)
    })
}
