//! Reads a game's movetext for its meaning: the main line, its notes and its result.
//! A token that is not understood makes a problem game. Only remarks such as `+-` and stray
//! closing brackets are skipped.

use std::ops::Range;

use super::numbers::NumberCheck;
use crate::game::{Clock, Mark, MarkSpelling, PackedEval, ParsedGame, excerpt, set_at};
use crate::pgn::read::command::Commands;
use crate::pgn::read::lex::{Lexer, Token, TokenKind};
use crate::pgn::read::pattern::{has_foreign_letter, is_remark};
use crate::pgn::read::play::Player;
use crate::pgn::read::result::result_at;
use crate::pgn::read::template::ValueSpans;
use crate::pgn::read::{binary, skim, stray};
use crate::pgn::render::predict::Numbering;
use crate::rules::{MoveError, San};
use crate::word::{Color, Outcome};

/// How deep side lines may nest.
const MAX_DEPTH: usize = 1000;

const FOREIGN_LETTERS: &str = "; the piece letters look foreign, and only English ones are read";

/// Where one ply's move and note are in the movetext. The text from the note before up to the
/// move is its lead. The offsets are 32 bits, because a giant game has millions of plies.
#[derive(Clone, Copy, Debug)]
pub struct Ply {
    move_start: u32,
    move_end: u32,
    note_start: u32,
    note_end: u32,
}

impl Ply {
    #[inline(always)]
    pub fn move_text(self) -> Range<usize> {
        self.move_start as usize..self.move_end as usize
    }

    #[inline(always)]
    pub fn note(self) -> Range<usize> {
        self.note_start as usize..self.note_end as usize
    }
}

/// Where the pieces of a movetext are.
#[derive(Default)]
pub struct MainLine {
    pub plies: Vec<Ply>,
    /// By ply, where its clock and its evaluation are written. They stop at the last that has one.
    clocks: Vec<Range<u32>>,
    evals: Vec<Range<u32>>,
    /// Where the result is written.
    pub result: Range<usize>,
    /// Whether a move after the first is numbered `1.` or `0.`.
    pub restarts: bool,
    /// Whether a side line holds a tag.
    pub has_tag: bool,
    /// Set by checks, to compare the token loop alone with `read_plain_moves`.
    pub is_plain: bool,
    /// `None` if the game has no start to play from.
    pub numbering: Option<Numbering>,
    /// The start of a game whose moves were taken as they are written, and are yet to be played.
    pub unplayed: Option<Player>,
}

/// The offset and the cause of a problem.
pub type ReadProblem = (usize, String);

impl MainLine {
    /// A reader that takes every token from the lexer, to check the fast path against.
    pub fn plain() -> MainLine {
        MainLine { is_plain: true, ..MainLine::default() }
    }

    /// Where a ply's clock and evaluation are written.
    #[inline(always)]
    pub fn spans(&self, ply: usize) -> ValueSpans {
        let place = |spans: &[Range<u32>]| {
            spans.get(ply).map_or(0..0, |place| place.start as usize..place.end as usize)
        };
        ValueSpans { clock: place(&self.clocks), eval: place(&self.evals), result: 0..0 }
    }

    /// Records the move that was just played, which is written at `text`.
    #[inline(always)]
    pub(super) fn push_ply(&mut self, text: Range<usize>, san: San, game: &mut ParsedGame) {
        let end = text.end as u32;
        self.plies.push(Ply {
            move_start: text.start as u32,
            move_end: end,
            note_start: end,
            note_end: end,
        });
        game.trace.sans.push(san);
    }

    /// Fills in all of `game` that its movetext means, given its tags.
    /// Returns the offset of its problem, if it has one. If it `may_defer`, see `unplayed`.
    pub fn read(
        &mut self,
        body: &[u8],
        tag_problem: Option<&str>,
        may_defer: bool,
        game: &mut ParsedGame,
    ) -> Option<usize> {
        self.plies.clear();
        self.clocks.clear();
        self.evals.clear();
        self.result = 0..0;
        self.restarts = false;
        self.has_tag = false;
        self.unplayed = None;
        let start = crate::game::read_start(&mut game.start, &game.tags);
        let start = tag_problem.map_or(start, |cause| Err(cause.to_owned()));
        self.numbering = start.as_ref().ok().map(Numbering::new);
        game.trace.plies_before = self.numbering.map(Numbering::plies_before);
        let read = start.map_err(|cause| (0, cause)).and_then(|start| {
            let numbering = Numbering::new(&start);
            let mut player = match self.is_plain {
                true => Player::plain(start),
                false => Player::new(game.start.variant, start),
            };
            let defers = may_defer && player.defer();
            let read = self.play(body, &mut player, numbering, game);
            player.finish(game);
            self.unplayed = defers.then_some(player);
            read
        });
        game.pad_notes();
        let tagged =
            game.tags.find_in_any_case(b"Result").map(<[u8]>::trim_ascii).and_then(|value| {
                result_at(value).filter(|&(_, len)| len == value.len()).map(|(outcome, _)| outcome)
            });
        let (written, problem) = match read {
            Ok(outcome) => (outcome, None),
            Err((at, mut cause)) => (self.scan_problem_game(body, &mut cause), Some((at, cause))),
        };
        game.outcome = tagged.unwrap_or(written);
        let (at, cause) = problem?;
        game.problem = Some(cause);
        Some(at)
    }

    /// Goes over all of a problem game. Returns its last result, and adds to `cause` what else
    /// in the text may explain the problem.
    fn scan_problem_game(&mut self, body: &[u8], cause: &mut String) -> Outcome {
        let mut lexer = Lexer::new(body, 0);
        let mut last = Outcome::Unknown;
        let mut binary_data = None;
        let mut has_foreign_letters = false;
        loop {
            let token = lexer.next();
            let text = lexer.text(&token);
            match token.kind {
                TokenKind::End => break,
                TokenKind::Result(outcome) => {
                    last = outcome;
                    self.result = token.start..token.end;
                }
                TokenKind::Binary | TokenKind::UnclosedComment if binary_data.is_none() => {
                    binary_data = binary::cause_in(text);
                }
                TokenKind::Word => {
                    has_foreign_letters = has_foreign_letters || has_foreign_letter(text)
                }
                _ => {}
            }
        }
        match binary_data {
            Some(data) if data == *cause => {}
            Some(data) => *cause = format!("{cause}; {data}"),
            None if has_foreign_letters => cause.push_str(FOREIGN_LETTERS),
            None => {}
        }
        last
    }

    fn play(
        &mut self,
        body: &[u8],
        player: &mut Player,
        numbering: Numbering,
        game: &mut ParsedGame,
    ) -> Result<Outcome, ReadProblem> {
        let mut lexer = Lexer::new(body, 0);
        let mut numbers = NumberCheck::new(numbering);
        // Whether a later move was numbered 1, as the first of a note that is not opened may be.
        let mut has_second_start = false;
        loop {
            if !self.is_plain {
                let at = self.read_plain_moves(body, lexer.offset(), player, &mut numbers, game);
                lexer = Lexer::new(body, at);
            }
            let token = lexer.next();
            let text = lexer.text(&token);
            let ply = game.words.len();
            let fail = |what: &str| {
                let dots = if numbering.mover(ply) == Color::White { "." } else { "..." };
                Err((
                    token.start,
                    format!("{what} {}{dots} {}", numbering.number(ply), excerpt(text)),
                ))
            };
            let mut note_end = token.end;
            self.restarts |=
                ply > 0 && matches!(token.kind, TokenKind::Number { value: 0 | 1, black: false });
            has_second_start |= ply > 1
                && matches!(token.kind, TokenKind::Number { value: 1, black: false })
                && !body.trim_ascii_start().starts_with(b"0");
            match token.kind {
                // Both players lost.
                TokenKind::Word
                    if matches!(text, b"0-0" | b"--") && ends_as_tagged(text, &lexer, game) =>
                {
                    return stray::check_after_result(lexer).map(|()| Outcome::Unknown);
                }
                // In `Nf3+--` the plus was lexed with the move, and the rest is no null move.
                TokenKind::Word if body[..token.start].ends_with(b"+") && is_remark(b"+", text) => {
                }
                TokenKind::Word => match player.play_any(text, game) {
                    Some(Ok(san)) => self.push_ply(token.start..token.end, san, game),
                    Some(Err(MoveError::Illegal)) => return fail("illegal move"),
                    Some(Err(MoveError::Ambiguous)) => return fail("ambiguous move"),
                    None if is_remark(b"", text) => {}
                    None if ends_as_tagged(text, &lexer, game) => return Ok(Outcome::Unknown),
                    None => return fail("unknown token at move"),
                },
                TokenKind::Number { value, .. } if numbers.accept(value, text, ply, &lexer) => {
                    continue;
                }
                TokenKind::Dots => continue,
                TokenKind::Comment if !numbers.comment_swallows_moves(text, ply, &lexer) => {
                    self.add_commands(Commands::find(text), token.start, game);
                }
                TokenKind::Glyph | TokenKind::Nag => self.read_mark(body, &token, game),
                TokenKind::Escape => {}
                TokenKind::StrayBracket | TokenKind::CloseSideLine
                    if !has_second_start && !numbers.bracket_ends_a_note(ply, &lexer) => {}
                TokenKind::StrayBracket | TokenKind::CloseSideLine => {
                    return fail("a bracket is not opened at move");
                }
                TokenKind::Binary => return Err(binary_problem(&token, &lexer)),
                TokenKind::OpenSideLine => {
                    note_end = match skim::side_line_end(body, token.end) {
                        Some(end) if !self.is_plain => end,
                        _ => skip_side_line(&mut lexer, token.start, &mut self.has_tag)?,
                    };
                    lexer = Lexer::new(body, note_end);
                }
                TokenKind::Result(outcome) => {
                    self.result = token.start..token.end;
                    return stray::check_after_result(lexer).map(|()| outcome);
                }
                TokenKind::End => return Ok(Outcome::Unknown),
                TokenKind::Comment | TokenKind::UnclosedComment => {
                    return Err((token.start, "a comment is not closed".to_owned()));
                }
                TokenKind::Number { .. } | TokenKind::Tag(_) | TokenKind::BrokenTag => {
                    return fail("unknown token at move");
                }
            }
            self.end_note(note_end);
        }
    }

    #[inline(always)]
    pub(super) fn end_note(&mut self, end: usize) {
        if let Some(last) = self.plies.last_mut() {
            last.note_end = end as u32;
        }
    }

    #[inline(always)]
    pub(super) fn add_commands(&mut self, commands: Commands, start: usize, game: &mut ParsedGame) {
        let Some(ply) = game.words.len().checked_sub(1) else { return };
        let shift = |place: Range<usize>| (start + place.start) as u32..(start + place.end) as u32;
        let Commands { clock, eval } = commands;
        if let Some((clock, place)) = clock.filter(|_| game.clock(ply) == Clock::NONE) {
            set_at(&mut game.clocks, ply, clock);
            set_at(&mut self.clocks, ply, shift(place));
        }
        if let Some((eval, place)) = eval.filter(|_| game.eval(ply) == PackedEval::NONE) {
            set_at(&mut game.evals, ply, eval);
            set_at(&mut self.evals, ply, shift(place));
        }
    }

    fn read_mark(&mut self, body: &[u8], token: &Token, game: &mut ParsedGame) {
        let ply = game.words.len().wrapping_sub(1);
        let Some(last) = self.plies.last_mut().filter(|_| game.mark(ply) == Mark::NONE) else {
            return;
        };
        // A line feed here may stay in the text, and then is not the space that a style predicts.
        let move_end = last.move_end as usize;
        let spelling = match (&token.kind, &body[move_end..token.start.min(move_end + 2)]) {
            (TokenKind::Glyph, b"") => MarkSpelling::Glyph,
            (TokenKind::Nag, b" ") => MarkSpelling::Nag,
            _ => MarkSpelling::InNote,
        };
        let mark = match &body[token.start..token.end] {
            [b'$', digit] => Mark::new(digit - b'0', spelling),
            glyph => Mark::from_glyph(glyph, spelling),
        };
        if let Some(mark) = mark {
            set_at(&mut game.marks, ply, mark);
            last.note_start += mark.text().len() as u32;
        }
    }
}

fn binary_problem(token: &Token, lexer: &Lexer<'_>) -> ReadProblem {
    (token.start, binary::cause_in(lexer.text(token)).unwrap_or_default())
}

/// Whether a word is the game's last, and is what its Result tag says.
fn ends_as_tagged(word: &[u8], lexer: &Lexer<'_>, game: &ParsedGame) -> bool {
    let mut ahead = lexer.clone();
    let next =
        std::iter::repeat_with(|| ahead.next().kind).find(|kind| *kind != TokenKind::Comment);
    next == Some(TokenKind::End) && game.tags.find_in_any_case(b"Result") == Some(word)
}

/// Returns the end of the side line that was just opened.
fn skip_side_line(
    lexer: &mut Lexer<'_>,
    start: usize,
    has_tag: &mut bool,
) -> Result<usize, ReadProblem> {
    let mut depth = 1;
    loop {
        let token = lexer.next();
        match token.kind {
            TokenKind::OpenSideLine if depth == MAX_DEPTH => {
                return Err((token.start, format!("side lines nest more than {MAX_DEPTH} deep")));
            }
            TokenKind::OpenSideLine => depth += 1,
            TokenKind::CloseSideLine if depth == 1 => return Ok(token.end),
            TokenKind::CloseSideLine => depth -= 1,
            TokenKind::Tag(_) | TokenKind::BrokenTag => *has_tag = true,
            TokenKind::UnclosedComment => {
                return Err((token.start, "a comment is not closed".to_owned()));
            }
            TokenKind::Binary => return Err(binary_problem(&token, lexer)),
            TokenKind::End => return Err((start, "a side line is not closed".to_owned())),
            _ => {}
        }
    }
}
