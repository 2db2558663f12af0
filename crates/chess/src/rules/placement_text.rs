//! Writes the first field of a FEN for one board after another. A move changes one or two ranks,
//! so the text of each rank is kept until its pieces differ.

use super::Board;
use crate::word::{Bitboard, Color, Role};

#[derive(Clone, Copy, Debug, Default)]
struct RankText {
    /// Up to eight pieces, each perhaps with a `~`, and then `/`.
    bytes: [u8; 32],
    len: usize,
}

impl RankText {
    #[inline(always)]
    fn rewrite(&mut self, board: &Board, promoted: Bitboard, rank: u8) {
        let mut len = 0;
        let mut next_file = 0;
        // A count of 0 is written too, and then overwritten, which saves a branch.
        let mut write = |byte, is_kept: bool| {
            self.bytes[len % 32] = byte;
            len += usize::from(is_kept);
        };
        for square in (board.occupied() & Bitboard::rank(rank)).squares() {
            write(b'0' + square.file() - next_file, square.file() > next_file);
            let lower_case = u8::from(board.color(Color::Black).contains(square)) << 5;
            write(b"PNBRQK??"[usize::from(board.piece_at(square))] | lower_case, true);
            if promoted.contains(square) {
                write(b'~', true);
            }
            next_file = square.file() + 1;
        }
        write(b'8' - next_file, next_file < 8);
        write(b'/', true);
        self.len = len;
    }
}

#[derive(Clone, Debug)]
pub(super) struct PlacementText {
    /// What `ranks` show: the six roles, Black's pieces, and the promoted ones.
    shown: [Bitboard; 8],
    ranks: [RankText; 8],
}

impl Default for PlacementText {
    /// No square holds every role, so all ranks of the first board differ from these.
    fn default() -> PlacementText {
        PlacementText { shown: [Bitboard::FULL; 8], ranks: Default::default() }
    }
}

impl PlacementText {
    #[inline(always)]
    pub fn write(&mut self, board: &Board, promoted: Bitboard, out: &mut Vec<u8>) {
        let mut sets = [promoted; 8];
        for role in Role::ALL {
            sets[role as usize] = board.role(role);
        }
        sets[Role::ALL.len()] = board.color(Color::Black);
        let mut changed = Bitboard::EMPTY;
        for (shown, set) in self.shown.iter_mut().zip(sets) {
            changed |= std::mem::replace(shown, set) ^ set;
        }
        while changed.any() {
            let rank = changed.first().rank();
            changed &= !Bitboard::rank(rank);
            self.ranks[usize::from(rank)].rewrite(board, promoted, rank);
        }
        // Copies of a fixed length need no call, and each overwrites what the last had too much.
        let mut text = [0; 256 + 32];
        let mut end = 0u8;
        for rank in self.ranks.iter().rev() {
            text[usize::from(end)..][..32].copy_from_slice(&rank.bytes);
            end += rank.len as u8;
        }
        out.extend_from_slice(&text[..usize::from(end) - 1]);
    }
}
