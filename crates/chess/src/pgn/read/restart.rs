//! Decides whether a move numbered 1, in a game that has no result yet, starts another game
//! or is only numbered wrongly.

use super::lex::{COMMENT_LOOKAHEAD, Lexer, Token, TokenKind};
use super::pattern::{is_first_move, parse_move};
use crate::rules::{Rules, Standard};

/// How much text after the number is replayed. It must stay within `split::LOOKAHEAD`.
const REPLAYED_BYTES: usize = COMMENT_LOOKAHEAD / 2;

/// The game so far, replayed only when a decision needs it.
pub struct GameSoFar {
    /// `None` once a move was not legal in standard chess.
    position: Option<Standard>,
    /// How far into the text `position` is.
    offset: usize,
}

impl GameSoFar {
    pub fn new(movetext_start: usize) -> GameSoFar {
        GameSoFar { position: Some(Standard::START), offset: movetext_start }
    }

    /// Whether the moves after the number that `lexer` has just read start a new game.
    /// The first must be legal from the start, and the rest must not fit only the game so far.
    pub fn is_restarted(&mut self, lexer: &Lexer<'_>) -> bool {
        let first = lexer.peek();
        if first.kind != TokenKind::Word || !is_first_move(lexer.text(&first)) {
            return false;
        }
        let text = lexer.whole_text();
        let next_moves = |position| replay(position, text, lexer.offset(), Until::NextGame);
        if next_moves(Standard::START).is_some() {
            return true;
        }
        let before = &text[..lexer.offset()];
        self.position = self.position.and_then(|it| replay(it, before, self.offset, Until::End));
        self.offset = lexer.offset();
        self.position.and_then(next_moves).is_none()
    }
}

/// Whether the moves after the number that `lexer` has just read run into a bracket that closes
/// nothing. Then they are a note that has lost its opening bracket, and no new game.
pub fn ends_unopened_note(lexer: &Lexer<'_>) -> bool {
    let start = lexer.offset();
    let mut lexer = Lexer::new(lexer.whole_text(), start);
    let mut depth = 0usize;
    loop {
        let token = lexer.next();
        match token.kind {
            _ if is_out_of_reach(&token, start) => return false,
            TokenKind::End => return false,
            TokenKind::CloseSideLine | TokenKind::StrayBracket if depth == 0 => return true,
            TokenKind::OpenSideLine => depth += 1,
            TokenKind::CloseSideLine => depth -= 1,
            _ => {}
        }
    }
}

/// Whether a look ahead from `start` must stop at a token: it may start a game, or is too far.
fn is_out_of_reach(token: &Token, start: usize) -> bool {
    let may_start_game = matches!(
        token.kind,
        TokenKind::Number { value: 0 | 1, black: false }
            | TokenKind::Result(_)
            | TokenKind::Tag(_)
            | TokenKind::BrokenTag
    );
    may_start_game || token.end - start > REPLAYED_BYTES
}

#[derive(Clone, Copy, PartialEq)]
enum Until {
    End,
    /// Up to anything that may start a game, so that a cut there cannot change the answer.
    NextGame,
}

/// Plays the main line that starts at `start`. `None` if a move is illegal.
fn replay(mut position: Standard, text: &[u8], start: usize, until: Until) -> Option<Standard> {
    let mut lexer = Lexer::new(text, start);
    let mut depth = 0usize;
    loop {
        let token = lexer.next();
        match token.kind {
            _ if until == Until::NextGame && is_out_of_reach(&token, start) => {
                return Some(position);
            }
            TokenKind::End => return Some(position),
            TokenKind::OpenSideLine => depth += 1,
            TokenKind::CloseSideLine => depth = depth.saturating_sub(1),
            TokenKind::Word if depth == 0 => {
                if let Some(pattern) = parse_move(lexer.text(&token)) {
                    position.make(pattern).ok()?;
                }
            }
            _ => {}
        }
    }
}
