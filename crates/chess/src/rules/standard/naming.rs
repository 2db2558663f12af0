//! Plays moves of standard chess and gives their texts in standard notation.

use super::Standard;
use crate::rules::{NO_PIECE, RankKey, Rules, San, Step, TargetView, attacks, cpu};
use crate::word::{Bitboard, Color, Role, Square, Word};

impl Standard {
    /// Plays a move that is no castling, promotion, en passant or null move, and returns its text
    /// with `+` for mate too. `side` is the side to move, and `view` is that of the target.
    #[inline(always)]
    fn play_plain(&mut self, side: Color, from: Square, to: Square, view: TargetView) -> San {
        let mover = self.board.piece_at(from);
        let victim = self.board.piece_at(to);
        let mut san = San::plain(mover, victim != NO_PIECE, from, to);
        let rivals =
            view.reachers & self.board.like(from) & !self.board.role(Role::Pawn) & !from.bit();
        if rivals.any() {
            san = self.with_origin(san, from, to, rivals);
        }
        san.push(u8::from(self.advance_plain(side, from, to, view)) * b'+');
        san
    }

    /// Plays such a move without naming it, and returns whether it checks.
    #[inline(always)]
    fn advance_plain(&mut self, side: Color, from: Square, to: Square, view: TargetView) -> bool {
        self.untouched &= !(from.bit() | to.bit());
        let mover = self.board.slide(side, from, to).mover;
        let attacked =
            attacks::geometry(side, to).attacks[usize::from(mover).min(5)] & view.visible;
        self.may_be_in_check =
            attacked.intersects(self.board.role(Role::King) & self.board.color(side.other()));
        if self.board.may_uncover(side.other(), from) {
            self.may_be_in_check = self.checkers().any();
        }
        self.may_be_in_check
    }

    /// Plays a move that is written as `San::plain` writes it, with any one sign or none, if no
    /// other piece of its kind reaches the target. Any other text changes nothing.
    #[inline(always)]
    pub fn play_written(&mut self, written: San) -> Option<(Word, San, RankKey)> {
        let mut played = self.play_written_in_line(written)?;
        self.mark_if_mate(Some(&mut played.1));
        Some(played)
    }

    /// Like `play_written`, but with `+` for mate too, which only the last move of a line can give.
    #[inline(always)]
    pub fn play_written_in_line(&mut self, written: San) -> Option<(Word, San, RankKey)> {
        let bare = written.without_sign();
        let side = self.turn();
        let board = &self.board;
        let (mover, files, to) = bare.guess_plain();
        let view = board.view(side, to);
        let movers = view.reachers & board.role(mover) & files;
        let from = movers.first();
        let captures = board.them().contains(to);
        let mut san = San::plain(mover as u8, captures, from, to);
        let is_plain = (movers == from.bit())
            & (san == bare)
            & !board.us().contains(to)
            & !board.is_rare_pawn_move(from, to);
        if !is_plain || !self.is_legal(from, to) {
            return None;
        }
        let step = Step { mover: mover as u8, victim: board.piece_at(to) };
        let rank_key = RankKey::plain(step, to.seen_by(side), view.reachers.count_before(from));
        san.push(u8::from(self.advance_plain(side, from, to, view)) * b'+');
        Some((Word::new(from, to), san, rank_key))
    }

    /// Like `play_plain`, for any move.
    #[inline(never)]
    fn play_rare(&mut self, word: Word) -> San {
        let board = &self.board;
        let from = word.from();
        let to = word.to();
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
        self.may_be_in_check = self.checkers().any();
        san.push(u8::from(self.may_be_in_check) * b'+');
        san
    }

    /// `play_plain` or `play_rare`, whichever the move needs.
    #[inline(always)]
    pub(super) fn play_named(&mut self, word: Word) -> San {
        self.play_in_line(word, self.board.view(self.turn(), word.to()))
    }

    /// Plays a move, given the view of its target, and returns its text with `+` for mate too.
    #[inline(always)]
    pub fn play_in_line(&mut self, word: Word, view: TargetView) -> San {
        let side = self.turn();
        let (from, to) = (word.from(), word.to());
        // A king that castles is not among the reachers of its target.
        if !word.is_simple()
            | !view.reachers.contains(from)
            | self.board.is_rare_pawn_move(from, to)
        {
            return self.play_rare(word);
        }
        self.play_plain(side, from, to, view)
    }

    /// Turns the `+` of the last move into `#` if it gave mate.
    #[inline]
    pub(super) fn mark_if_mate(&self, san: Option<&mut San>) {
        san.filter(|_| self.is_mated()).into_iter().for_each(San::make_mate);
    }

    /// Disambiguates a move from the legal moves of `rivals`, the other pieces of its kind.
    #[inline(never)]
    fn with_origin(&self, mut san: San, from: Square, to: Square, rivals: Bitboard) -> San {
        san.disambiguate(from, self.origins(rivals, to));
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
        position.mark_if_mate(sans.last_mut());
    }
}
