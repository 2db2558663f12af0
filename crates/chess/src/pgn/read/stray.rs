//! Finds moves and binary data in the text around games. Prose there is harmless, but moves
//! would be lost to every search, so they make a problem game.

use super::binary;
use super::lex::{Lexer, Token, TokenKind};
use super::pattern::{looks_like_move, parse_move};

pub const MOVES_OF_NO_GAME: &str = "moves belong to no game";

/// Whether the token that was just read starts a run of moves: a number with a dot and a move,
/// or two moves. A single square, as in "the e4 players", is prose.
pub fn starts_moves(token: &Token, lexer: &Lexer<'_>) -> bool {
    let is_move = |word: &[u8]| !matches!(word, b"--" | b"0-0" | b"0000") && looks_like_move(word);
    let move_follows = || {
        let next = lexer.peek();
        next.kind == TokenKind::Word && is_move(lexer.text(&next))
    };
    match token.kind {
        TokenKind::Number { .. } => lexer.text(token).ends_with(b".") && move_follows(),
        TokenKind::Word => is_move(lexer.text(token)) && move_follows(),
        _ => false,
    }
}

/// The cause of a problem, if a comment that is never closed hides moves or binary data.
pub fn hidden_by(open_comment: &[u8]) -> Option<String> {
    let has_moves = |part: &[u8]| {
        let mut lexer = Lexer::new(part, 0);
        loop {
            let token = lexer.next();
            if token.kind == TokenKind::End || starts_moves(&token, &lexer) {
                return token.kind != TokenKind::End;
            }
        }
    };
    binary::cause_in(open_comment).or_else(|| {
        let mut parts = open_comment.split(|&byte| byte == b'{');
        parts.any(has_moves).then(|| "a comment is not closed".to_owned())
    })
}

/// Checks all that follows a game's result. The error is the offset and the cause of a problem.
pub fn check_after_result(mut lexer: Lexer<'_>) -> Result<(), (usize, String)> {
    let lost = |at| Err((at, "moves follow the result".to_owned()));
    // Whether no word has come yet on this line.
    let mut is_line_fresh = true;
    let mut depth = 0usize;
    // Moves in a side line are a note on the game, provided that the line is closed.
    let mut moves_in_side_line = None;
    loop {
        let token = lexer.next();
        let text = lexer.text(&token);
        is_line_fresh |= token.line_ends > 0;
        let is_lone_move = match token.kind {
            TokenKind::End => return moves_in_side_line.map_or(Ok(()), lost),
            TokenKind::UnclosedComment => match hidden_by(text) {
                Some(cause) => return Err((token.start, cause)),
                None => false,
            },
            TokenKind::Binary => {
                return Err((token.start, binary::cause_in(text).unwrap_or_default()));
            }
            TokenKind::Number { .. } => lexer.move_follows(),
            TokenKind::Word => token.line_ends == 0 && text != b"--" && parse_move(text).is_some(),
            _ => false,
        };
        if is_lone_move && is_line_fresh || starts_moves(&token, &lexer) {
            if depth == 0 {
                return lost(token.start);
            }
            moves_in_side_line.get_or_insert(token.start);
        }
        match token.kind {
            TokenKind::OpenSideLine => depth += 1,
            TokenKind::CloseSideLine if depth > 1 => depth -= 1,
            TokenKind::CloseSideLine => {
                depth = 0;
                moves_in_side_line = None;
            }
            TokenKind::Word => is_line_fresh = false,
            _ => {}
        }
    }
}
