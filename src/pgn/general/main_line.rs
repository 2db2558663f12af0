//! Reads a game's movetext for its meaning: the main line, its notes and its result.
//! A token that is not understood makes a problem game. It is never skipped.

use std::ops::Range;

use super::numbers::Numbers;
use crate::game::{Clock, Mark, MarkSpelling, PackedEval, ParsedGame, excerpt, set_at};
use crate::pgn::command::Commands;
use crate::pgn::lex::{Kind, Lexer, Token, result_at};
use crate::pgn::pattern::{is_remark, parse_move};
use crate::pgn::play::play_any;
use crate::pgn::predict::Numbering;
use crate::pgn::template::Places;
use crate::rules::{AnyPosition, MoveFault, San};
use crate::word::{Color, Outcome};

/// How deep side lines may nest.
const MAX_DEPTH: usize = 1000;

/// Where one ply's pieces are in the text. Its lead runs from the note before to `text`.
#[derive(Clone, Debug)]
pub struct Ply {
    pub text: Range<usize>,
    pub note: Range<usize>,
    pub clock: Range<u32>,
    pub eval: Range<u32>,
    pub san: San,
}

impl Ply {
    #[inline(always)]
    pub fn new(text: Range<usize>, san: San) -> Ply {
        Ply { note: text.end..text.end, text, clock: 0..0, eval: 0..0, san }
    }

    pub fn places(&self) -> Places {
        let widen = |place: &Range<u32>| place.start as usize..place.end as usize;
        Places { clock: widen(&self.clock), eval: widen(&self.eval), result: 0..0 }
    }
}

/// Where the pieces of a movetext are.
#[derive(Default)]
pub struct MainLine {
    pub plies: Vec<Ply>,
    pub result: Range<usize>,
    /// Whether a move after the first is numbered `1.`.
    pub restarts: bool,
    /// Whether a side line holds a tag.
    pub has_tag: bool,
    /// Set by checks, to compare the token loop alone with `stride`.
    pub is_plain: bool,
    /// `None` if the game has no start to play from.
    pub numbering: Option<Numbering>,
}

/// The offset and the cause of a problem.
type Problem = (usize, String);

impl MainLine {
    /// Fills in all of `game` that its movetext means, given its head.
    /// Returns the offset of its problem, if it has one.
    pub fn read(&mut self, body: &[u8], broken_tag: bool, game: &mut ParsedGame) -> Option<usize> {
        self.plies.clear();
        (self.result, self.restarts, self.has_tag) = (0..0, false, false);
        let start = crate::game::read_start(&mut game.start, &game.head);
        let start =
            if broken_tag { Err("a tag is cut off or malformed".to_owned()) } else { start };
        self.numbering = start.as_ref().ok().map(Numbering::new);
        let read = start.map_err(|cause| (0, cause)).and_then(|start| self.play(body, start, game));
        game.pad_notes();
        let tagged = game.head.find(b"Result").map(<[u8]>::trim_ascii).and_then(|value| {
            result_at(value).filter(|&(_, len)| len == value.len()).map(|(outcome, _)| outcome)
        });
        let (written, problem) = match read {
            Ok(outcome) => (outcome, None),
            Err(problem) => (self.last_result(body), Some(problem)),
        };
        game.outcome = tagged.unwrap_or(written);
        let (at, cause) = problem?;
        game.problem = Some(cause);
        Some(at)
    }

    fn last_result(&mut self, body: &[u8]) -> Outcome {
        let mut lexer = Lexer::new(body, 0);
        let mut last = Outcome::Unknown;
        loop {
            match lexer.next() {
                Token { kind: Kind::End, .. } => return last,
                Token { kind: Kind::Result(outcome), start, end, .. } => {
                    (last, self.result) = (outcome, start..end)
                }
                _ => {}
            }
        }
    }

    fn play(
        &mut self,
        body: &[u8],
        mut position: AnyPosition,
        game: &mut ParsedGame,
    ) -> Result<Outcome, Problem> {
        let numbering = Numbering::new(&position);
        let mut lexer = Lexer::new(body, 0);
        let mut numbers = Numbers::new(numbering);
        loop {
            if let (AnyPosition::Standard(position), false) = (&mut position, self.is_plain) {
                let at = self.stride(body, lexer.offset(), position, &mut numbers, game);
                lexer = Lexer::new(body, at);
            }
            let token = lexer.next();
            let (text, ply) = (lexer.text(&token), game.words.len());
            let fail = |what: &str| {
                let dots = if numbering.mover(ply) == Color::White { "." } else { "..." };
                Err((
                    token.start,
                    format!("{what} {}{dots} {}", numbering.number(ply), excerpt(text)),
                ))
            };
            let mut note_end = token.end;
            self.restarts |=
                ply > 0 && matches!(token.kind, Kind::Number { value: 1, black: false });
            match token.kind {
                // Both players lost.
                Kind::Word
                    if matches!(text, b"0-0" | b"--") && ends_as_tagged(text, &lexer, game) =>
                {
                    return after_result(lexer).map(|()| Outcome::Unknown);
                }
                // In `Nf3+--` the move has taken the plus of a remark, and the rest is no null move.
                Kind::Word if body[..token.start].ends_with(b"+") && is_remark(b"+", text) => {}
                Kind::Word => match play_any(&mut position, text, game) {
                    Some(Ok(san)) => self.plies.push(Ply::new(token.start..token.end, san)),
                    Some(Err(MoveFault::Illegal)) => return fail("illegal move"),
                    Some(Err(MoveFault::Ambiguous)) => return fail("ambiguous move"),
                    None if is_remark(b"", text) => {}
                    None => return fail("unknown token at move"),
                },
                Kind::Number { value, .. } if numbers.accept(value, text, ply, &lexer) => continue,
                Kind::Dots => continue,
                Kind::Comment if !numbers.show_swallowed_moves(text, ply, &lexer) => {
                    self.read_commands(text, token.start, game);
                }
                Kind::Glyph | Kind::Nag => self.read_mark(body, &token, game),
                Kind::Escape => {}
                Kind::OpenLine => {
                    note_end = skip_side_line(&mut lexer, token.start, &mut self.has_tag)?
                }
                Kind::Result(outcome) => {
                    self.result = token.start..token.end;
                    return after_result(lexer).map(|()| outcome);
                }
                Kind::End => return Ok(Outcome::Unknown),
                Kind::Comment | Kind::OpenComment => {
                    return Err((token.start, "a comment is not closed".to_owned()));
                }
                Kind::Number { .. } | Kind::CloseLine | Kind::Tag(_) | Kind::BrokenTag => {
                    return fail("unknown token at move");
                }
            }
            self.end_note(note_end);
        }
    }

    #[inline(always)]
    pub(super) fn end_note(&mut self, end: usize) {
        if let Some(last) = self.plies.last_mut() {
            last.note.end = end;
        }
    }

    #[inline(always)]
    pub(super) fn read_commands(&mut self, comment: &[u8], start: usize, game: &mut ParsedGame) {
        let Some(ply) = game.words.len().checked_sub(1) else { return };
        let shift = |place: Range<usize>| (start + place.start) as u32..(start + place.end) as u32;
        let Commands { clock, eval } = Commands::find(comment);
        if let Some((clock, place)) = clock.filter(|_| game.clock(ply) == Clock::NONE) {
            set_at(&mut game.clocks, ply, clock);
            self.plies[ply].clock = shift(place);
        }
        if let Some((eval, place)) = eval.filter(|_| game.eval(ply) == PackedEval::NONE) {
            set_at(&mut game.evals, ply, eval);
            self.plies[ply].eval = shift(place);
        }
    }

    fn read_mark(&mut self, body: &[u8], token: &Token, game: &mut ParsedGame) {
        let ply = game.words.len().wrapping_sub(1);
        let Some(last) = self.plies.last_mut().filter(|_| game.mark(ply) == Mark::NONE) else {
            return;
        };
        // A line feed here may stay in the text, and then is not the space that a style predicts.
        let spelling = match (&token.kind, &body[last.text.end..token.start.min(last.text.end + 2)])
        {
            (Kind::Glyph, b"") => MarkSpelling::Glyph,
            (Kind::Nag, b" ") => MarkSpelling::Nag,
            _ => MarkSpelling::InNote,
        };
        let mark = match &body[token.start..token.end] {
            [b'$', digit] => Mark::new(digit - b'0', spelling),
            glyph => Mark::from_glyph(glyph, spelling),
        };
        if let Some(mark) = mark {
            set_at(&mut game.marks, ply, mark);
            last.note.start += mark.text().len();
        }
    }
}

/// Whether a word that could be a move is the game's last, and is what its Result tag says.
fn ends_as_tagged(word: &[u8], lexer: &Lexer<'_>, game: &ParsedGame) -> bool {
    let mut ahead = lexer.clone();
    let next = std::iter::repeat_with(|| ahead.next().kind).find(|kind| *kind != Kind::Comment);
    next == Some(Kind::End) && game.head.find(b"Result") == Some(word)
}

/// Returns the end of the side line that was just opened.
fn skip_side_line(
    lexer: &mut Lexer<'_>,
    start: usize,
    has_tag: &mut bool,
) -> Result<usize, Problem> {
    let mut depth = 1;
    loop {
        let token = lexer.next();
        match token.kind {
            Kind::OpenLine if depth == MAX_DEPTH => {
                return Err((token.start, format!("side lines nest more than {MAX_DEPTH} deep")));
            }
            Kind::OpenLine => depth += 1,
            Kind::CloseLine if depth == 1 => return Ok(token.end),
            Kind::CloseLine => depth -= 1,
            Kind::Tag(_) | Kind::BrokenTag => *has_tag = true,
            Kind::OpenComment => return Err((token.start, "a comment is not closed".to_owned())),
            Kind::End => return Err((start, "a side line is not closed".to_owned())),
            _ => {}
        }
    }
}

/// Any prose may follow a game. Moves may not, for they would be lost to every search.
fn after_result(mut lexer: Lexer<'_>) -> Result<(), Problem> {
    let (mut leads, mut depth) = (true, 0usize);
    loop {
        let token = lexer.next();
        leads |= token.line_ends > 0;
        let is_move = match token.kind {
            Kind::End => return Ok(()),
            Kind::Number { .. } => lexer.move_follows(),
            Kind::Word => {
                token.line_ends == 0
                    && lexer.text(&token) != b"--"
                    && parse_move(lexer.text(&token)).is_some()
            }
            _ => false,
        };
        if is_move && leads && depth == 0 {
            return Err((token.start, "moves follow the result".to_owned()));
        }
        depth = (depth + usize::from(token.kind == Kind::OpenLine))
            .saturating_sub(usize::from(token.kind == Kind::CloseLine));
        leads &= token.kind != Kind::Word;
    }
}
