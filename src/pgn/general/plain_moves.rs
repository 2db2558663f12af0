//! The fast path through a movetext: right numbers, moves in plain SAN and simple comments.
//! It stops at anything else, which is left to the token loop of `MainLine`.

use super::main_line::MainLine;
use super::numbers::NumberCheck;
use crate::game::ParsedGame;
use crate::pgn::play::play_plain;
use crate::pgn::swar::{self, ShortText, below, equal, first_index, load};
use crate::rules::{San, Standard, cpu};

/// Past one space or line feed, if there is one.
#[inline(always)]
fn past_space(body: &[u8], at: usize) -> usize {
    at + usize::from(matches!(body.get(at), Some(b' ' | b'\n')))
}

/// The end of `12.` before White's move, or of `12...` before Black's.
#[inline(always)]
fn number_end(body: &[u8], at: usize, ply: usize) -> Option<usize> {
    let digits = ShortText::number(u32::try_from(ply / 2 + 1).ok().filter(|&it| it < 10_000)?, 1);
    let dots = if ply.is_multiple_of(2) { ShortText::new(b".") } else { ShortText::new(b"...") };
    let text = load(body, at);
    let len = digits.len + dots.len;
    let number = ShortText { letters: digits.letters | dots.letters << (8 * digits.len), len };
    (number.starts(text) && (text >> (8 * len)) as u8 != b'.').then_some(at + len)
}

/// The end of the comment that opens at `at`, if it holds no other brace and no quote,
/// and whether it holds a `%`.
#[inline(always)]
fn comment_end(body: &[u8], at: usize) -> Option<(usize, bool)> {
    let ends = |text| equal(text, b'}') | equal(text, b'{') | equal(text, b'"') | below(text, 1);
    let stop = swar::find(body, at + 1, |text| ends(text) | equal(text, b'%'));
    let end = if body.get(stop) == Some(&b'%') { swar::find(body, stop, ends) } else { stop };
    (body.get(end) == Some(&b'}')).then_some((end + 1, end > stop))
}

impl MainLine {
    /// Reads on from `at`, which is the end of a token, and returns the end of the last it took.
    pub(super) fn read_plain_moves(
        &mut self,
        body: &[u8],
        mut at: usize,
        position: &mut Standard,
        numbers: &mut NumberCheck,
        game: &mut ParsedGame,
    ) -> usize {
        cpu::tuned(
            #[inline(always)]
            || loop {
                let mut start = past_space(body, at);
                while body.get(start) == Some(&b'{') {
                    let Some((end, has_commands)) = comment_end(body, start) else { return at };
                    if has_commands {
                        self.read_commands(&body[start..end], start, game);
                    }
                    self.end_note(end);
                    at = end;
                    start = past_space(body, end);
                }
                if body.get(start).is_some_and(u8::is_ascii_digit) {
                    let Some(end) = number_end(body, start, game.words.len()) else { return at };
                    numbers.accept_correct();
                    at = end;
                    start = past_space(body, end);
                }
                let letters = load(body, start);
                // A move ends at a space, a control byte, `!` or `?`. Eight letters count as none.
                let len = first_index(below(letters, b'"') | equal(letters, b'?')) % 8;
                let Some(san) = play_plain(position, San::cut(letters, len), game) else {
                    return at;
                };
                at = start + len;
                self.push_ply(start..at, san, game);
            },
        )
    }
}
