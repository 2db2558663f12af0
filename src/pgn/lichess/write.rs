//! The tuned renderer. It stores eight bytes at a time and then steps over those that count.

use super::{CLOSE, LEADS, MAX_PLIES, OPEN_CLOCK, OPEN_EVAL, SPACE, Short, THEN_CLOCK, ZERO_CLOCK};
use crate::game::style::{BlackNumbers, Habits, Notation};
use crate::game::{Clock, PackedEval, Parts, Standard};
use crate::pgn::command::write_eval;

/// More than any one ply's text, and the eight bytes of its last store.
const PLY_ROOM: usize = 96;

#[derive(Default)]
pub struct Writer {
    /// Only ever grows, so that it is not zeroed for each game.
    buffer: Vec<u8>,
    eval: Vec<u8>,
}

/// The room for one ply.
struct Cursor<'a> {
    room: &'a mut [u8],
    len: usize,
}

impl Cursor<'_> {
    #[inline]
    fn put(&mut self, text: Short) {
        self.room[self.len..self.len + 8].copy_from_slice(&text.letters.to_le_bytes());
        self.len += text.len;
    }

    fn put_all(&mut self, text: &[u8]) {
        self.room[self.len..self.len + text.len()].copy_from_slice(text);
        self.len += text.len();
    }
}

/// Whether a clock is whole seconds and under ten hours, or is none.
#[inline]
fn is_plain(clock: Clock) -> bool {
    clock.millis().is_none_or(|millis| (millis % 1000 == 0) & (millis < 36_000_000))
}

#[inline]
fn clock_text(millis: u32) -> Short {
    let seconds = u64::from(millis / 1000);
    let pair = |number: u64| (number / 10) | (number % 10) << 8;
    let digits = (seconds / 3600) << 8 | pair(seconds / 60 % 60) << 24 | pair(seconds % 60) << 48;
    Short { letters: ZERO_CLOCK.letters + digits, len: 8 }
}

impl Writer {
    /// Appends the moves with their numbers and notes, if the game is in the dumps' form.
    pub fn write_plies(&mut self, game: &Parts, out: &mut Vec<u8>) -> bool {
        let Habits { line_end, wrap, black_numbers, notation, .. } = game.style.habits;
        let suits = game.style.habits
            == Habits { line_end, wrap, black_numbers, notation, ..Habits::default() }
            && black_numbers != BlackNumbers::Always
            && notation <= Notation::SanWithSquares
            && game.style.notes.iter().all(Vec::is_empty)
            && game.edits.len() == 0
            && game.start.is_usual()
            && game.words.len() <= MAX_PLIES
            && game.clocks.iter().fold(true, |plain, &clock| plain & is_plain(clock));
        if !suits {
            return false;
        }
        self.buffer.resize(self.buffer.len().max(game.words.len() * PLY_ROOM), 0);
        let mut cursor = Cursor { room: &mut self.buffer, len: 0 };
        let mut position = Standard::START;
        let mut noted = false;
        for (ply, (&word, &number)) in game.words.iter().zip(&LEADS).enumerate() {
            let numbered = (ply % 2 == 0) | noted & (black_numbers == BlackNumbers::AfterComment);
            cursor.put(if numbered { number } else { SPACE });
            let san = position.play_among(word, position.board().reachers(word.to()));
            let san = if notation == Notation::San { san } else { san.with_square(word.from()) };
            cursor.put(Short { letters: u64::from_le_bytes(san.padded()), len: san.len() });
            if let Some(mark) = game.marks.get(ply) {
                cursor.put(Short::new(mark.text().as_bytes()));
            }
            let (clock, eval) = (game.clock(ply), game.eval(ply));
            if eval != PackedEval::NONE {
                self.eval.clear();
                write_eval(eval, 0, &mut self.eval);
                cursor.put_all(OPEN_EVAL);
                cursor.put_all(&self.eval);
            }
            if let Some(millis) = clock.millis() {
                cursor.put(if eval == PackedEval::NONE { OPEN_CLOCK } else { THEN_CLOCK });
                cursor.put(clock_text(millis));
            }
            noted = (clock != Clock::NONE) | (eval != PackedEval::NONE);
            if noted {
                cursor.put(CLOSE);
            }
        }
        out.extend_from_slice(&cursor.room[..cursor.len]);
        true
    }
}
