//! The tuned scanner. It guesses each move from its letters, checks that it is legal, and
//! accepts it only if the renderer would write those same letters. So it needs no other proof.

use super::head::HeadScanner;
use super::{
    CLOSE, LEADS, OPEN_CLOCK, OPEN_EVAL, SPACE, THEN_CLOCK, ZERO_CLOCK, below, equal, load,
};
use crate::game::attacks::FILE_A;
use crate::game::style::{BlackNumbers, Edit, Habits, Notation, Piece};
use crate::game::{
    Clock, Mark, MarkSpelling, PackedEval, Parts, Position, Rules, San, Standard, set_at,
};
use crate::pgn::command::{find_eval, write_eval};
use crate::pgn::template::{LICHESS_NOTES, USUAL_ENDING};
use crate::pgn::{parse_move, pen, tag};
use crate::word::{Outcome, Role, Square, Word};

#[derive(Default)]
pub struct Scanner {
    head: HeadScanner,
    /// Habits are carried from game to game, so that one that shows neither shares a style.
    black_numbers: BlackNumbers,
    notation: Notation,
    scratch: Vec<u8>,
}

impl Scanner {
    /// Fills `game` from the start of `text` and returns its length, if it is in the dumps' form.
    pub fn scan(&mut self, text: &[u8], game: &mut Parts) -> Option<usize> {
        let start = self.head.scan(text, &mut game.head)?;
        game.clear_movetext();
        let mut notation = None;
        let end = match game.start.read(&game.head).ok()? {
            Position::Standard(mut position) => self
                .plies(text, start, game, |text| play_standard(&mut position, text, &mut notation)),
            mut position => {
                let numbering = pen::Numbering::new(&position);
                let from_the_top = numbering.number(0) == 1 && numbering.number(1) == 1;
                self.plies(text, start, game, |text| {
                    play_any(&mut position, text, &mut notation).filter(|_| from_the_top)
                })
            }
        }?;
        self.notation = notation.unwrap_or(self.notation);
        game.pad_notes();
        self.ending(text, end, game)
    }

    /// Scans plies for as long as there are any, and returns where they end.
    #[inline]
    fn plies(
        &mut self,
        text: &[u8],
        mut at: usize,
        game: &mut Parts,
        mut play: impl FnMut(u64) -> Option<(Word, San)>,
    ) -> Option<usize> {
        let (mut noted, mut black_numbers) = (false, None);
        for (ply, &number) in LEADS.iter().enumerate() {
            let ahead = load(text, at);
            let numbered = number.starts(ahead);
            let is_black = ply % 2 == 1;
            if !numbered && (!is_black || (ahead >> 8) as u8 <= b'9' || !SPACE.starts(ahead)) {
                self.black_numbers = black_numbers.unwrap_or(self.black_numbers);
                return Some(at);
            }
            if is_black & (noted | numbered) {
                let habit = if numbered { BlackNumbers::AfterComment } else { BlackNumbers::Never };
                if !noted || *black_numbers.get_or_insert(habit) != habit {
                    return None;
                }
            }
            at += if numbered { number.len } else { SPACE.len };
            let (word, san) = play(load(text, at))?;
            game.words.push(word);
            at += san.len();

            let ahead = load(text, at);
            if OPEN_CLOCK.starts(ahead) {
                (at, noted) = (clock(text, at + OPEN_CLOCK.len, ply, game)?, true);
            } else if !SPACE.starts(ahead) || (ahead >> 8) as u8 == b'{' {
                (at, noted) = self.rare_note(text, at, ply, game)?;
            } else {
                noted = false;
            }
        }
        None
    }

    /// Scans a mark, a draw offer, an evaluation and a clock, any of which may be missing.
    fn rare_note(
        &mut self,
        text: &[u8],
        mut at: usize,
        ply: usize,
        game: &mut Parts,
    ) -> Option<(usize, bool)> {
        let glyph =
            text[at..].iter().take(3).take_while(|byte| matches!(byte, b'!' | b'?')).count();
        if glyph > 0 {
            set_at(
                &mut game.marks,
                ply,
                Mark::from_glyph(&text[at..at + glyph], MarkSpelling::Glyph)?,
            );
            at += glyph;
        }
        let start = at;
        let offers = [b" { White offers draw }", b" { Black offers draw }"];
        let offer = offers.into_iter().find(|offer| text[at..].starts_with(*offer));
        at += offer.map_or(0, |offer| offer.len());
        if text[at..].starts_with(OPEN_EVAL) {
            at = self.eval(text, at, ply, game)?;
            at = match load(text, at) {
                ahead if THEN_CLOCK.starts(ahead) => clock(text, at + THEN_CLOCK.len, ply, game)?,
                ahead => CLOSE.starts(ahead).then_some(at + CLOSE.len)?,
            };
        } else if OPEN_CLOCK.starts(load(text, at)) {
            at = clock(text, at + OPEN_CLOCK.len, ply, game)?;
        }
        if let Some(offer) = offer {
            let usual =
                pen::values(game, ply).note_kind().map_or(&b""[..], |kind| LICHESS_NOTES[kind]);
            game.edits.push(Edit { ply, piece: Piece::Note, text: &[offer, usual].concat() });
        }
        Some((at, at > start))
    }

    fn eval(&mut self, text: &[u8], at: usize, ply: usize, game: &mut Parts) -> Option<usize> {
        let (eval, _): (PackedEval, _) = find_eval(&text[at..text.len().min(at + 24)])?;
        self.scratch.clear();
        write_eval(eval, 0, &mut self.scratch);
        set_at(&mut game.evals, ply, eval);
        let value = at + OPEN_EVAL.len();
        text[value..].starts_with(&self.scratch).then_some(value + self.scratch.len())
    }

    /// Scans the result and the empty lines up to the next game's tags, or the end.
    fn ending(&mut self, text: &[u8], at: usize, game: &mut Parts) -> Option<usize> {
        let spaced = text.get(at) == Some(&b' ');
        let rest = &text[at + usize::from(spaced)..];
        game.outcome = Outcome::ALL
            .into_iter()
            .find(|outcome| rest.starts_with(outcome.as_str().as_bytes()))?;
        let result = game.outcome.as_str().as_bytes();
        let trailer = &rest[result.len()..];
        let (trailer, next) =
            trailer.split_at(trailer.iter().take_while(|&&byte| byte == b'\n').count());
        let is_border = next.is_empty()
            || next.starts_with(b"[Event \"")
            || next[0] == b'[' && tag::is_well_formed(next, 0);
        let agrees = game.head.find(b"Result").is_none_or(|tagged| tagged == result);
        if !is_border || !agrees || !spaced && !game.words.is_empty() {
            return None;
        }
        let style = &mut game.style;
        style.habits = Habits {
            black_numbers: self.black_numbers,
            notation: self.notation,
            ..Habits::default()
        };
        style.notes.iter_mut().chain([&mut style.ending, &mut style.trailer]).for_each(Vec::clear);
        style.ending.extend_from_slice(&USUAL_ENDING[usize::from(!spaced)..]);
        style.trailer.extend_from_slice(trailer);
        Some(text.len() - next.len())
    }
}

/// Scans ` 0:03:00] }`.
#[inline]
fn clock(text: &[u8], at: usize, ply: usize, game: &mut Parts) -> Option<usize> {
    // Adding this carries into the top bit of any byte that is above its largest value.
    const SLACK: u64 = u64::from_le_bytes([0x7F, 0x76, 0x7F, 0x7A, 0x76, 0x7F, 0x7A, 0x76]);
    let digits = load(text, at) ^ ZERO_CLOCK.letters;
    if (digits.wrapping_add(SLACK) | digits) & super::EACH_BYTE << 7 != 0
        || !CLOSE.starts(load(text, at + 8))
    {
        return None;
    }
    let digit = |place: u32| digits >> (place * 8) & 15;
    let seconds = digit(1) * 3600 + digit(3) * 600 + digit(4) * 60 + digit(6) * 10 + digit(7);
    set_at(&mut game.clocks, ply, Clock::from_millis(seconds * 1000));
    Some(at + 8 + CLOSE.len)
}

/// The length of a move without its check sign and mark. A dash does not end it.
#[inline]
fn bare_len(text: u64) -> usize {
    (below(text, b'-') | equal(text, b'?')).trailing_zeros() as usize / 8
}

/// By first letter, the number of the role that moves.
static MOVERS: [Role; 256] = {
    let mut movers = [Role::Pawn; 256];
    movers[b'N' as usize] = Role::Knight;
    movers[b'B' as usize] = Role::Bishop;
    movers[b'R' as usize] = Role::Rook;
    movers[b'Q' as usize] = Role::Queen;
    movers[b'K' as usize] = Role::King;
    movers
};

/// Plays the move that starts `text`, if it is legal and written in the standard way.
#[inline]
fn play_standard(
    position: &mut Standard,
    text: u64,
    notation: &mut Option<Notation>,
) -> Option<(Word, San)> {
    let target = text.wrapping_shr((bare_len(text) as u32).wrapping_sub(2).wrapping_mul(8));
    let Some(to) = Square::from_name(target as u8, (target >> 8) as u8) else {
        return play_any(position, text, notation);
    };
    let (board, first) = (position.board(), text as u8);
    let role = MOVERS[usize::from(first)];
    let reachers = board.reachers(to);
    // A pawn's move starts with the file that it leaves.
    let files = if role == Role::Pawn { FILE_A << (first.wrapping_sub(b'a') & 7) * 8 } else { !0 };
    let candidates = reachers & board.role(role) & files;
    let from = Square::first(candidates);
    if (candidates != from.bit()) | board.is_promotion(from, to) | (board.us() & to.bit() != 0) {
        return play_any(position, text, notation);
    }
    let word = Word::new(from, to);
    let legal = position.is_safe(from, to);
    let san = position.play_among(word, reachers);
    (legal & san.starts(text)).then_some((word, san))
}

/// The same for any move under any rules. The first move that shows a notation settles it.
#[inline(never)]
fn play_any(
    position: &mut impl Rules,
    text: u64,
    notation: &mut Option<Notation>,
) -> Option<(Word, San)> {
    let word = position.find(parse_move(&text.to_le_bytes()[..bare_len(text)])?).ok()?;
    let mut san = position.play(word)?;
    let long = san.with_square(word.from());
    if long != san {
        let shown = if long.starts(text) { Notation::SanWithSquares } else { Notation::San };
        if *notation.get_or_insert(shown) == Notation::SanWithSquares {
            san = long;
        }
    }
    san.starts(text).then_some((word, san))
}
