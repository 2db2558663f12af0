//! Finds one game's tags, moves and notes in the text, without a look at the
//! board. It accepts only what the renderer would write.

use super::bare_pairs;
use super::tags::TagScanner;
use crate::game::style::{BlackNumbers, Edit, PlyPart};
use crate::game::{Clock, Mark, MarkSpelling, PackedEval, ParsedGame, set_at};
use crate::pgn::read::command::plain_eval;
use crate::pgn::read::tag;
use crate::pgn::render::quick::{
    CLOSE, CLOSE_TIGHT, MAX_PLIES, MOVE_NUMBERS, OPEN_CLOCK, OPEN_EVAL, OPEN_TIGHT, SPACE,
    THEN_CLOCK, TIGHT_ENDS, TIGHT_NOTE,
};
use crate::pgn::render::template::{LICHESS_NOTES, USUAL_ENDING, Values};
use crate::pgn::swar::{ZERO_CLOCK, below, clock_seconds, equal, first_index, load};
use crate::rules::{AnyPosition, San, cpu};
use crate::word::{Color, Outcome};

/// Room for the longest game, so that the inner loop checks no capacity.
struct PlyBuffers {
    moves: [San; MAX_PLIES],
    clocks: [Clock; MAX_PLIES],
}

impl Default for PlyBuffers {
    fn default() -> PlyBuffers {
        PlyBuffers { moves: [San::default(); _], clocks: [Clock::NONE; _] }
    }
}

#[derive(Default)]
pub struct Tokenizer {
    tags: TagScanner,
    plies: Box<PlyBuffers>,
    /// Whether the last game that was taken had chess.com's notes, or followed one that had.
    is_tight: bool,
}

/// A game that is yet to be played.
pub struct Tokenized {
    pub len: usize,
    pub black_numbers: Option<BlackNumbers>,
    pub start: AnyPosition,
}

/// How far the scan of one movetext has come.
#[derive(Clone, Copy)]
struct MovetextCursor<'a> {
    text: &'a [u8],
    at: usize,
    /// Whether the last move had a comment.
    has_comment: bool,
    has_notes: bool,
    /// Whether a move of Black's that follows a comment was seen with a number, and without one.
    saw_black_numbered: bool,
    saw_black_unnumbered: bool,
}

/// More than a move's number, the move and its clock, and the eight bytes of the last load.
const WINDOW: usize = 48;

impl Tokenizer {
    /// If a game in a known form starts `text`, fills in all but its words and habits. The text
    /// of its moves goes into its trace.
    pub fn tokenize(&mut self, text: &[u8], game: &mut ParsedGame) -> Option<Tokenized> {
        let at = self.tags.scan(text, &mut game.tags)?;
        let bare = bare_pairs::scan(&text[at..], &mut self.plies.moves);
        [self.is_tight, !self.is_tight].into_iter().find_map(|is_tight| match is_tight {
            true => self.movetext::<true>(text, at + bare.len, bare.pairs, game),
            false => self.movetext::<false>(text, at + bare.len, bare.pairs, game),
        })
    }

    /// Scans the rest of a game from `at`, which is after so many `pairs` of moves without notes.
    /// If it is `TIGHT`, the notes must be chess.com's, and else those of Lichess.
    fn movetext<const TIGHT: bool>(
        &mut self,
        text: &[u8],
        at: usize,
        pairs: usize,
        game: &mut ParsedGame,
    ) -> Option<Tokenized> {
        game.clear_movetext();
        let mut cursor = MovetextCursor {
            text,
            at,
            has_comment: false,
            has_notes: false,
            saw_black_numbered: false,
            saw_black_unnumbered: false,
        };
        let count = cpu::tuned(
            #[inline(always)]
            || cursor.plies::<TIGHT>(pairs, &mut self.plies, game),
        )?;
        let black_numbers = match [cursor.saw_black_numbered, cursor.saw_black_unnumbered] {
            [true, true] => return None,
            [true, false] => Some(BlackNumbers::AfterComment),
            [false, true] => Some(BlackNumbers::Never),
            [false, false] => None,
        };
        let len = self.ending(text, cursor.at, count, game)?;
        let start = self.tags.read_start(&game.tags, &mut game.start)?;
        if count > 0 && start.plies_before() != 0 {
            return None;
        }
        let clocks = &self.plies.clocks[2 * pairs..count];
        if cursor.has_notes && clocks.iter().any(|&clock| clock != Clock::NONE) {
            game.clocks.resize(2 * pairs, Clock::NONE);
            game.clocks.extend_from_slice(clocks);
        }
        game.trace.sans.extend_from_slice(&self.plies.moves[..count]);
        self.is_tight = TIGHT;
        if TIGHT {
            game.style.notes[0].extend_from_slice(TIGHT_NOTE);
        }
        Some(Tokenized { len, black_numbers, start })
    }

    /// Scans the result and the empty lines up to the next game's tags, or the end.
    fn ending(&self, text: &[u8], at: usize, plies: usize, game: &mut ParsedGame) -> Option<usize> {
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
        let agrees = self.tags.result(&game.tags).is_none_or(|tagged| tagged == result);
        if !is_border || !agrees || !spaced && plies > 0 {
            return None;
        }
        let style = &mut game.style;
        style.notes.iter_mut().chain([&mut style.ending, &mut style.trailer]).for_each(Vec::clear);
        style.ending.extend_from_slice(&USUAL_ENDING[usize::from(!spaced)..]);
        style.trailer.extend_from_slice(trailer);
        Some(text.len() - next.len())
    }
}

impl MovetextCursor<'_> {
    /// Scans plies for as long as there are any, after `first` pairs, and returns their number.
    #[inline(always)]
    fn plies<const TIGHT: bool>(
        &mut self,
        first: usize,
        plies: &mut PlyBuffers,
        game: &mut ParsedGame,
    ) -> Option<usize> {
        // A copy stays in registers, and `ply` is compiled once for each side.
        let mut cursor = *self;
        for ply in (first..MAX_PLIES / 2).map(|number| 2 * number) {
            let white = cursor.ply::<TIGHT>(ply, Color::White, plies, game)?;
            if !(white && cursor.ply::<TIGHT>(ply + 1, Color::Black, plies, game)?) {
                *self = cursor;
                return Some(ply + usize::from(white));
            }
        }
        None
    }

    /// Returns whether there was another ply.
    #[inline(always)]
    fn ply<const TIGHT: bool>(
        &mut self,
        ply: usize,
        side: Color,
        plies: &mut PlyBuffers,
        game: &mut ParsedGame,
    ) -> Option<bool> {
        let padded;
        let window = match self.text.get(self.at..self.at + WINDOW) {
            Some(window) => window,
            None => {
                padded = pad(self.text, self.at);
                &padded
            }
        };
        let ahead = load(window, 0);
        let number = MOVE_NUMBERS[ply];
        let is_numbered = number.starts(ahead);
        // Without a number, only a space and a letter go on: a digit or `*` starts the result.
        if !is_numbered
            && (side == Color::White || (ahead >> 8) as u8 <= b'9' || !SPACE.starts(ahead))
        {
            return Some(false);
        }
        if side == Color::Black {
            if is_numbered & !self.has_comment {
                return None;
            }
            self.saw_black_numbered |= is_numbered;
            self.saw_black_unnumbered |= !is_numbered & self.has_comment;
        }
        let mut at = if is_numbered { number.len.min(8) } else { SPACE.len };
        let letters = load(window, at);
        // A move ends at a space, a control byte, `!` or `?`. Eight letters count as none.
        let len = first_index(below(letters, b'"') | equal(letters, b'?')) % 8;
        if len == 0 {
            return None;
        }
        plies.moves[ply] = San::cut(letters, len);
        at += len;

        let ahead = load(window, at);
        (plies.clocks[ply], self.has_comment, self.at) = if TIGHT && OPEN_TIGHT.starts(ahead) {
            let (clock, end) = tight_clock(window, at + OPEN_TIGHT.len)?;
            (clock, true, self.at + end)
        } else if !TIGHT && OPEN_CLOCK.starts(ahead) {
            (clock(window, at + OPEN_CLOCK.len)?, true, self.at + at + OPEN_CLOCK.len + CLOCK_LEN)
        } else if !SPACE.starts(ahead) || (ahead >> 8) as u8 == b'{' {
            if TIGHT {
                return None;
            }
            rare_note(self.text, self.at + at, ply, game)?
        } else {
            (Clock::NONE, false, self.at + at)
        };
        self.has_notes |= self.has_comment;
        Some(true)
    }
}

#[cold]
fn pad(text: &[u8], at: usize) -> [u8; WINDOW] {
    std::array::from_fn(|offset| text.get(at + offset).copied().unwrap_or(0))
}

/// Scans a mark, a draw offer, an evaluation and a clock, any of which may be missing.
/// Returns the clock, whether there was a comment, and where it all ends.
#[inline(never)]
fn rare_note(
    text: &[u8],
    mut at: usize,
    ply: usize,
    game: &mut ParsedGame,
) -> Option<(Clock, bool, usize)> {
    let glyph =
        text.get(at..)?.iter().take(3).take_while(|byte| matches!(byte, b'!' | b'?')).count();
    if glyph > 0 {
        set_at(&mut game.marks, ply, Mark::from_glyph(&text[at..at + glyph], MarkSpelling::Glyph)?);
        at += glyph;
    }
    let start = at;
    let mut values = Values::default();
    let offers = [b" { White offers draw }", b" { Black offers draw }"];
    let offer = offers.into_iter().find(|offer| text[at..].starts_with(*offer));
    at += offer.map_or(0, |offer| offer.len());
    let mut before_clock = OPEN_CLOCK;
    if text[at..].starts_with(OPEN_EVAL) {
        let len;
        (values.eval, len) = plain_eval(&text[at + OPEN_EVAL.len()..])?;
        set_at(&mut game.evals, ply, values.eval);
        at = at + OPEN_EVAL.len() + len;
        before_clock = THEN_CLOCK;
    }
    if before_clock.starts(load(text, at)) {
        values.clock = clock(text, at + before_clock.len)?;
        at += before_clock.len + CLOCK_LEN;
    } else if values.eval != PackedEval::NONE {
        at += CLOSE.starts(load(text, at)).then_some(CLOSE.len)?;
    }
    if let Some(offer) = offer {
        let usual = values.note_kind().map_or(&b""[..], |kind| LICHESS_NOTES[kind]);
        game.edits.push(Edit { ply, piece: PlyPart::Note, text: &[offer, usual].concat() });
    }
    Some((values.clock, at > start, at))
}

const CLOCK_LEN: usize = ZERO_CLOCK.len + CLOSE.len;

/// Scans ` 0:03:00] }`.
#[inline(always)]
fn clock(text: &[u8], at: usize) -> Option<Clock> {
    let seconds = clock_seconds(load(text, at)).filter(|_| CLOSE.starts(load(text, at + 8)))?;
    Some(Clock::from_millis(seconds * 1000))
}

/// Scans ` 0:03:00]}` or ` 0:02:59.4]}`, and returns its end as well.
#[inline(always)]
fn tight_clock(text: &[u8], at: usize) -> Option<(Clock, usize)> {
    let seconds = clock_seconds(load(text, at))?;
    let after = load(text, at + ZERO_CLOCK.len);
    // Tenths are there or not at random, so they are read without a branch.
    let has_tenths = u64::from(after as u8 == b'.');
    let tenths = (after >> 8 & 15) * has_tenths;
    TIGHT_ENDS.get(tenths as usize)?.starts(after).then_some(())?;
    let end = at + ZERO_CLOCK.len + CLOSE_TIGHT.len + 2 * has_tenths as usize;
    Some((Clock::from_millis(seconds * 1000 + tenths * 100), end))
}
