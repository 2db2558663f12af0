//! Writes the first field of a FEN for one board after another. A move changes one or two ranks,
//! so the text of each rank is kept until its pieces differ.

use super::{Board, NO_PIECE};
use crate::word::{Bitboard, Color, Role, Square};

#[derive(Clone, Copy, Debug, Default)]
struct RankText {
    /// Room for eight pieces, each with a `~`.
    bytes: [u8; 16],
    len: usize,
}

impl RankText {
    /// Pieces are too irregular for branches, so each square writes a byte: its letter, or the
    /// count of empty squares so far, which replaces the count before it.
    #[inline(always)]
    fn rewrite(&mut self, board: &Board, promoted: Bitboard, rank: u8) {
        let mut len = 0;
        let mut empty_run = 0;
        for square in (0..8).map(|file| Square::at(file, rank)) {
            let piece = board.piece_at(square);
            empty_run = (empty_run + 1) * u8::from(piece == NO_PIECE);
            len -= usize::from(empty_run > 1);
            let lower_case = u8::from(board.color(Color::Black).contains(square)) << 5;
            self.bytes[len % 16] = (b"PNBRQK00"[usize::from(piece)] | lower_case) + empty_run;
            len += 1;
            if promoted.contains(square) {
                self.bytes[len % 16] = b'~';
                len += 1;
            }
        }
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
        for rank in self.ranks.iter().rev() {
            // A copy of a fixed length needs no call.
            let end = out.len() + rank.len;
            out.extend_from_slice(&rank.bytes);
            out.truncate(end);
            out.push(b'/');
        }
        out.pop();
    }
}
