//! Follows a game of any variant with all that a FEN holds, and writes that FEN.
//! Archives store some tags as such a FEN, so what it writes for chess and Chess960 is frozen.

use std::cell::RefCell;

use shakmaty::Position as _;

use super::fen::our_bitboard;
use super::lanes::LaneEnd;
use super::placement_text::PlacementText;
use super::variant::their_role;
use super::{AnyPosition, Board, NO_PIECE, Rules, San, Start};
use crate::word::{Action, Bitboard, Color, Role, Square, Word};

/// A position of a game, with its move counters.
#[derive(Clone, Debug)]
pub struct FullPosition {
    position: AnyPosition,
    /// The placement, if `position` is a variant's. It is slow to get from there.
    variant_board: Board,
    /// shakmaty's own counters stand still at a null move.
    halfmove_clock: u32,
    move_number: u32,
    /// The placement of the last FEN that was written.
    placement: RefCell<PlacementText>,
}

impl FullPosition {
    /// `None` for an unknown variant or a bad FEN.
    pub fn new(start: &Start) -> Option<FullPosition> {
        let position = start.position()?;
        let (variant_board, halfmove_clock, move_number) = match &position {
            AnyPosition::Standard(_) => (Board::START, 0, 1),
            AnyPosition::Variant(it) => (it.board(), it.position().halfmoves(), it.move_number()),
        };
        Some(FullPosition {
            position,
            variant_board,
            halfmove_clock,
            move_number,
            placement: RefCell::default(),
        })
    }

    /// The position after a game from the usual start, from the end that a lane has left and the
    /// game's moves.
    pub fn at_end(end: &LaneEnd, sans: &[San]) -> FullPosition {
        let is_quiet = |san: &&San| {
            let letters = san.padded();
            letters[0].is_ascii_uppercase() && !letters.contains(&b'x')
        };
        FullPosition {
            position: AnyPosition::Standard(end.position()),
            variant_board: Board::START,
            halfmove_clock: sans.iter().rev().take_while(is_quiet).count() as u32,
            move_number: sans.len() as u32 / 2 + 1,
            placement: RefCell::default(),
        }
    }

    /// The plies since the last capture or pawn move.
    #[inline]
    pub fn halfmove_clock(&self) -> u32 {
        self.halfmove_clock
    }

    #[inline]
    pub fn position(&self) -> &AnyPosition {
        &self.position
    }

    #[inline]
    pub fn board(&self) -> &Board {
        match &self.position {
            AnyPosition::Standard(position) => position.board(),
            AnyPosition::Variant(_) => &self.variant_board,
        }
    }

    /// Plays a move that was once found legal.
    #[inline]
    pub fn play(&mut self, word: Word) {
        let is_black = self.board().turn() == Color::Black;
        let step = match &mut self.position {
            AnyPosition::Standard(position) => position.advance(word),
            AnyPosition::Variant(rules) => {
                rules.play(word);
                self.variant_board.play(word)
            }
        };
        let is_drop = !word.is_simple() && matches!(word.action(), Action::Drop { .. });
        let resets = (step.mover == Role::Pawn as u8) & !is_drop | (step.victim != NO_PIECE);
        self.halfmove_clock = if resets { 0 } else { self.halfmove_clock.saturating_add(1) };
        self.move_number = self.move_number.saturating_add(is_black.into());
    }

    #[inline]
    pub fn write_fen(&self, out: &mut Vec<u8>) {
        self.write_epd(out);
        for counter in [self.halfmove_clock, self.move_number] {
            out.push(b' ');
            out.extend_from_slice(itoa::Buffer::new().format(counter).as_bytes());
        }
    }

    /// The FEN without its move counters. It has an en passant square only where the capture is
    /// legal, Crazyhouse's pockets in brackets, and the checks that remain in Three-check.
    #[inline]
    pub fn write_epd(&self, out: &mut Vec<u8>) {
        let board = self.board();
        let variant = match &self.position {
            AnyPosition::Standard(_) => None,
            AnyPosition::Variant(rules) => Some(rules.position()),
        };
        let mut placement = self.placement.borrow_mut();
        match variant.and_then(|it| Some((it.pockets()?, it.promoted()))) {
            Some((pockets, promoted)) => {
                placement.write(board, our_bitboard(promoted), out);
                write_pockets(pockets, out);
            }
            None => placement.write(board, Bitboard::EMPTY, out),
        }
        out.extend_from_slice(&[b' ', b"wb"[board.turn() as usize], b' ']);
        let rights = self.position.rights();
        write_castling(board, rights.castling, out);
        out.push(b' ');
        match rights.en_passant {
            Some(square) => out.extend_from_slice(&square.name()),
            None => out.push(b'-'),
        }
        if let Some(checks) = variant.and_then(|it| it.remaining_checks()) {
            let [white, black] = [checks.white, checks.black].map(u32::from);
            out.extend_from_slice(format!(" {white}+{black}").as_bytes());
        }
    }
}

/// White's letters are capitals.
fn in_case_of(side: Color, capital: u8) -> u8 {
    if side == Color::White { capital } else { capital.to_ascii_lowercase() }
}

fn write_pockets(pockets: &shakmaty::ByColor<shakmaty::ByRole<u8>>, out: &mut Vec<u8>) {
    out.push(b'[');
    for (side, pocket) in [(Color::White, &pockets.white), (Color::Black, &pockets.black)] {
        for role in Role::ALL.into_iter().rev() {
            let count = usize::from(*pocket.get(their_role(role)));
            out.extend(std::iter::repeat_n(in_case_of(side, role.letter()), count));
        }
    }
    out.push(b']');
}

/// As X-FEN has it: `K` or `Q` for the outermost rook, and the file for any other.
fn write_castling(board: &Board, rights: Bitboard, out: &mut Vec<u8>) {
    if rights.is_empty() {
        return out.push(b'-');
    }
    for side in [Color::White, Color::Black] {
        let back_rank = Bitboard::rank(7 * side as u8);
        let rooks = board.role(Role::Rook) & board.color(side) & back_rank;
        let mut remaining = rights & back_rank;
        while remaining.any() {
            let rook = Square::new(remaining.0.ilog2() as u8);
            remaining ^= rook.bit();
            let rooks_before = rooks.count_before(rook);
            let letter = match rook < board.king(side) {
                true if rooks_before == 0 => b'Q',
                false if rooks_before + 1 == rooks.count() => b'K',
                _ => b'A' + rook.file(),
            };
            out.push(in_case_of(side, letter));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::random::Random;
    use crate::rules::{Ending, Variant, VariantRules};

    #[test]
    fn fens_and_endings_are_those_of_shakmaty() {
        let mut random = Random::new(16);
        let endings = [Ending::Checkmate, Ending::Stalemate, Ending::Insufficient];
        let mut standard_endings = [0; 3];
        for round in 0..400 {
            let variant = *Variant::ALL[..9].get(round % 40).unwrap_or(&Variant::Standard);
            let start = random.start(variant);
            let mut position = FullPosition::new(&start).unwrap();
            let mut rules = VariantRules::new(&start).unwrap();
            for word in random.words(&start, 400) {
                position.play(word);
                rules.play(word);
                let mut fen = Vec::new();
                position.write_fen(&mut fen);
                let fen = String::from_utf8(fen).unwrap();
                if variant == Variant::Crazyhouse {
                    // shakmaty orders pockets differently, and restarts its count at a pawn drop.
                    let read = VariantRules::new(&Start { variant, fen: fen.into_bytes() });
                    assert_eq!(read.unwrap().epd(), rules.epd());
                } else {
                    assert_eq!(fen, rules.fen());
                }
                let plain = AnyPosition::Variant(rules.clone());
                for (ending, count) in endings.into_iter().zip(&mut standard_endings) {
                    assert_eq!(position.position().has_ending(ending), plain.has_ending(ending));
                    *count += u32::from(start.is_usual() && plain.has_ending(ending));
                }
            }
        }
        assert!(standard_endings.iter().all(|&count| count > 3), "{standard_endings:?}");
    }
}
