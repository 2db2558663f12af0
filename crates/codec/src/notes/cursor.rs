//! A position in a line of moves that is cheap to copy, with what ranks its next move.

use crate::moves::targets::Context;
use p16_chess::rules::{
    AnyPosition, Board, Pattern, QuickRules, RankKey, Rules, San, Standard, Start, Step, TargetView,
};
use p16_chess::word::Word;

#[derive(Clone, Copy)]
enum CursorRules {
    Standard(Standard),
    Other(QuickRules),
}

#[derive(Clone, Copy)]
pub struct Cursor {
    rules: CursorRules,
    /// The plies before this position, as if the game had begun with White's move 1.
    pub ply: u64,
    /// The last move, and its `RankKey::target`.
    pub last: Word,
    pub last_key: u16,
}

impl Cursor {
    /// `None` for the few starts that `QuickRules` does not take. The lines of such a game stay text.
    pub fn new(start: &Start) -> Option<Cursor> {
        let position = start.position()?;
        let rules = match &position {
            AnyPosition::Standard(rules) => CursorRules::Standard(*rules),
            AnyPosition::Variant(it) => CursorRules::Other(QuickRules::new(start.variant, it)?),
        };
        let ply = position.plies_before();
        Some(Cursor { rules, ply, last: Word::NULL, last_key: Context::FIRST_KEY })
    }

    #[inline(always)]
    pub fn board(&self) -> &Board {
        match &self.rules {
            CursorRules::Standard(rules) => rules.board(),
            CursorRules::Other(rules) => rules.board(),
        }
    }

    /// The position, if the game is standard chess from its usual start.
    pub fn standard(&self) -> Option<Standard> {
        if let CursorRules::Standard(rules) = self.rules { Some(rules) } else { None }
    }

    #[inline(always)]
    pub fn context(&self) -> Context {
        Context::after(self.last_key, self.ply as usize)
    }

    /// The key of a move that is about to be played. It looks only at the two squares of the word.
    #[inline(always)]
    fn key_of(&self, word: Word) -> u16 {
        let board = self.board();
        let step = Step { mover: board.piece_at(word.from()), victim: board.piece_at(word.to()) };
        RankKey::key(step, word.to().seen_by(board.turn()))
    }

    #[inline(always)]
    fn count(&mut self, word: Word, key: u16) {
        (self.last, self.last_key) = (word, key);
        self.ply += 1;
    }

    /// Plays a move that was once found legal. After `None` the position is lost.
    #[inline]
    pub fn advance(&mut self, word: Word) -> Option<()> {
        self.count(word, self.key_of(word));
        match &mut self.rules {
            CursorRules::Standard(rules) => _ = rules.advance(word),
            CursorRules::Other(rules) => _ = play_other(rules, word)?,
        }
        Some(())
    }

    /// Like `advance`, given the view of the move's target, and returns the move's text. It may
    /// have `+` for mate, which `last_text` mends.
    #[inline(always)]
    pub fn play(&mut self, word: Word, view: TargetView) -> Option<San> {
        self.count(word, self.key_of(word));
        match &mut self.rules {
            CursorRules::Standard(rules) => Some(rules.play_in_line(word, view)),
            CursorRules::Other(rules) => play_other(rules, word),
        }
    }

    /// Whether the last move gave a mate that its text from `play` does not show.
    #[inline]
    pub fn is_mated(&self) -> bool {
        matches!(&self.rules, CursorRules::Standard(rules) if rules.is_mated())
    }

    /// The right text of the move that was just played. To ask only at the end of a line saves much
    /// work, since engines' lines are full of checks.
    #[inline]
    pub fn last_text(&self, mut san: San) -> San {
        if self.is_mated() {
            san.make_mate();
        }
        san
    }

    /// Plays a move in plain SAN, as `Standard::play_written` does, and with a text as from `play`.
    /// Any other text changes nothing.
    #[inline(always)]
    pub fn play_written(&mut self, written: San) -> Option<(Word, San, RankKey)> {
        let played = match &mut self.rules {
            CursorRules::Standard(rules) => rules.play_written_in_line(written),
            CursorRules::Other(rules) => play_other_written(rules, written),
        };
        played.inspect(|&(word, _, key)| self.count(word, key.target))
    }

    /// Plays the one legal move that fits a pattern, and gives its right text.
    pub fn make(&mut self, pattern: Pattern) -> Option<(Word, San, RankKey)> {
        let word = match self.rules {
            CursorRules::Standard(rules) => rules.find(pattern).ok()?,
            CursorRules::Other(mut rules) => rules.make(pattern)?.0,
        };
        let key = RankKey::play(&mut { *self.board() }, word);
        let san = self.play(word, self.board().view(self.board().turn(), word.to()))?;
        Some((word, self.last_text(san), key))
    }
}

// These are kept out of the loops over lines, which they would make slower for standard chess.

#[inline(never)]
fn play_other(rules: &mut QuickRules, word: Word) -> Option<San> {
    rules.play(word)
}

#[inline(never)]
fn play_other_written(rules: &mut QuickRules, written: San) -> Option<(Word, San, RankKey)> {
    rules.play_written(written)
}
