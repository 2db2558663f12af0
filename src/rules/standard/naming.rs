//! Plays moves of standard chess and gives their texts in standard notation.

use super::Standard;
use crate::rules::attacks::{self, FILE_A, RANK_1};
use crate::rules::{NO_PIECE, RankKey, Rules, San, Sight, Step, cpu};
use crate::word::{Color, Role, Square, Word};

impl Standard {
    /// Plays a move that is no castling, promotion, en passant or null move, and returns its text
    /// with `+` for mate too. `side` is the side to move, and `sight` is that of the target.
    #[inline(always)]
    fn play_plain(&mut self, side: Color, from: Square, to: Square, sight: Sight) -> San {
        let (mover, victim) = (self.board.piece_at(from), self.board.piece_at(to));
        let mut san = San::plain(mover, victim != NO_PIECE, from, to);
        let rivals =
            sight.reachers & self.board.like(from) & !self.board.role(Role::Pawn) & !from.bit();
        if rivals != 0 {
            san = self.with_origin(san, from, to, rivals);
        }
        san.push(u8::from(self.advance_plain(side, from, to, sight)) * b'+');
        san
    }

    /// Plays such a move without naming it, and returns whether it checks.
    #[inline(always)]
    fn advance_plain(&mut self, side: Color, from: Square, to: Square, sight: Sight) -> bool {
        self.untouched &= !(from.bit() | to.bit());
        let mover = self.board.slide(side, from, to).mover;
        let attacked = attacks::geometry(side, to).attacks[usize::from(mover).min(5)] & sight.seen;
        self.may_be_in_check =
            attacked & self.board.role(Role::King) & self.board.color(side.other()) != 0;
        if self.may_uncover(side.other(), from) {
            self.may_be_in_check = self.checkers() != 0;
        }
        self.may_be_in_check
    }

    /// Plays a move that is written as `San::plain` writes it, with any one sign or none, if no
    /// other piece of its kind reaches the target. Any other text changes nothing.
    #[inline(always)]
    pub fn play_written(&mut self, written: San) -> Option<(Word, San, RankKey)> {
        let (bare, side, board) = (written.without_sign(), self.turn(), &self.board);
        let (mover, files, to) = bare.guess_plain();
        let sight = board.sight(side, to);
        let movers = sight.reachers & board.role(mover) & files;
        let (from, captures) = (Square::first(movers), board.them() & to.bit() != 0);
        let mut san = San::plain(mover as u8, captures, from, to);
        let is_plain = (movers == from.bit())
            & (san == bare)
            & (board.us() & to.bit() == 0)
            & !board.is_rare_pawn_move(from, to);
        if !is_plain || !self.is_legal(from, to) {
            return None;
        }
        let place = (sight.reachers & (from.bit() - 1)).count_ones() as u16;
        let print = RankKey {
            key: RankKey::key(
                Step { mover: mover as u8, victim: board.piece_at(to) },
                to.seen_by(side),
            ),
            place: if place < 4 { place } else { RankKey::ESCAPE },
        };
        san.push(u8::from(self.advance_plain(side, from, to, sight)) * b'+');
        self.sign_last(Some(&mut san));
        Some((Word::new(from, to), san, print))
    }

    /// Like `play_plain`, for any move.
    #[inline(never)]
    fn play_rare(&mut self, word: Word) -> San {
        let (board, from, to) = (&self.board, word.from(), word.to());
        let mut san = if word == Word::NULL {
            San::new(b"--")
        } else if board.is_castling(from, to) {
            if to > from { const { San::new(b"O-O") } } else { const { San::new(b"O-O-O") } }
        } else {
            let captures = board.piece_at(to) != NO_PIECE || board.is_en_passant(from, to);
            let rivals = board.like(from) & !board.role(Role::Pawn) & !from.bit();
            let mut san = self.with_origin(
                San::plain(board.piece_at(from), captures, from, to),
                from,
                to,
                rivals,
            );
            if board.is_promotion(from, to) {
                san.push(b'=');
                san.push(word.promotion_field().letter());
            }
            san
        };
        self.advance(word);
        self.may_be_in_check = self.checkers() != 0;
        san.push(u8::from(self.may_be_in_check) * b'+');
        san
    }

    /// `play_plain` or `play_rare`, whichever the move needs.
    #[inline(always)]
    pub(super) fn play_named(&mut self, word: Word) -> San {
        let (side, sight) = (self.turn(), self.board.sight(self.turn(), word.to()));
        let (from, to) = (word.from(), word.to());
        // A king that castles is not among the reachers of its target.
        if !word.is_simple()
            | (sight.reachers & from.bit() == 0)
            | self.board.is_rare_pawn_move(from, to)
        {
            return self.play_rare(word);
        }
        self.play_plain(side, from, to, sight)
    }

    /// Gives the move that was played last the sign of mate, if it was.
    #[inline]
    pub(super) fn sign_last(&self, san: Option<&mut San>) {
        san.filter(|_| self.is_mated()).into_iter().for_each(San::make_mate);
    }

    /// Adds as much of the origin as tells a move from those of `rivals` that are legal.
    #[inline(never)]
    fn with_origin(&self, mut san: San, from: Square, to: Square, rivals: u64) -> San {
        let rivals = self.origins(rivals, to);
        let shares_file = rivals & FILE_A << (from.file() * 8) != 0;
        let shares_rank = rivals & RANK_1 << from.rank() != 0;
        if shares_file {
            san.insert_origin(from.name()[1]);
        }
        if (rivals != 0) & (!shares_file | shares_rank) {
            san.insert_origin(from.name()[0]);
        }
        san
    }

    /// Fills `sans` with the text of each move of a game from the usual position.
    pub fn name_all(words: &[Word], sans: &mut Vec<San>) {
        let mut position = Standard::START;
        sans.clear();
        cpu::tuned(
            #[inline(always)]
            || {
                for &word in words {
                    sans.push(position.play_named(word));
                }
            },
        );
        position.sign_last(sans.last_mut());
    }
}
