//! Walks the tag section at the start of a game, with any preamble before it, and finds where it
//! ends: at the movetext, or at the tags of the next game.

use std::collections::HashSet;

use super::lex::{Lexer, Token, TokenKind};
use super::pattern::{is_first_move, parse_move};
use super::stray;
use super::tag::Tag;

/// Where a tag section ends.
pub struct TagsEnd {
    pub end: usize,
    /// Whether the section has a tag or is followed by a move. If not, it is only a preamble.
    pub is_game: bool,
    /// The start of the next game, if its tags follow with no movetext between.
    pub next_game: Option<usize>,
    /// Whether it ends at moves that stand in the prose of a preamble.
    pub ends_at_stray_moves: bool,
}

/// Passes each tag of the game at `start`, whole or broken, to `each`.
pub fn walk_tags(text: &[u8], start: usize, mut each: impl FnMut(&Token)) -> TagsEnd {
    let mut lexer = Lexer::new(text, start);
    let mut names = TagNames::default();
    // Where the token after the last tag starts.
    let mut after_tags = None;
    let mut has_tags = false;
    // Whether an empty line has come since the last tag.
    let mut after_empty_line = false;
    // Whether only comments have come on this line.
    let mut is_line_fresh = true;
    loop {
        let token = lexer.next();
        if has_tags {
            after_tags.get_or_insert(token.start);
        }
        after_empty_line |= token.line_ends > 1;
        is_line_fresh |= token.line_ends > 0;
        let starts_moves = match &token.kind {
            TokenKind::Tag(tag) if !has_tags && !may_open_section(tag, &lexer) => false,
            // Before any tag it is a game of its own, so that it spoils no other.
            TokenKind::Binary if !has_tags => true,
            TokenKind::Tag(_) | TokenKind::BrokenTag | TokenKind::Binary => {
                if !names.add(&token, after_empty_line, &lexer) {
                    let border = border_before(text, &token);
                    let end = after_tags.map_or(border, |end| border.min(end));
                    return TagsEnd {
                        end,
                        is_game: true,
                        next_game: Some(border),
                        ends_at_stray_moves: false,
                    };
                }
                each(&token);
                after_tags = None;
                has_tags = true;
                after_empty_line = false;
                false
            }
            TokenKind::End => true,
            TokenKind::UnclosedComment => stray::hidden_by(lexer.text(&token)).is_some(),
            TokenKind::Result(_) if has_tags => true,
            TokenKind::Number { .. } if has_tags => {
                lexer.text(&token).ends_with(b".") || lexer.move_follows()
            }
            TokenKind::Word if has_tags => parse_move(lexer.text(&token)).is_some(),
            TokenKind::Number { .. } => is_line_fresh && lexer.move_follows(),
            TokenKind::Word => is_line_fresh && is_first_move(lexer.text(&token)),
            _ => false,
        };
        let is_stray = !starts_moves && stray::starts_moves(&token, &lexer);
        if starts_moves || is_stray {
            let is_game = has_tags || token.kind != TokenKind::End;
            return TagsEnd {
                end: after_tags.unwrap_or(token.start),
                is_game,
                next_game: None,
                ends_at_stray_moves: is_stray && !has_tags,
            };
        }
        is_line_fresh &= token.kind == TokenKind::Comment;
    }
}

/// The tag names of one section. A list is quickest for a few, and a set keeps the time linear.
#[derive(Default)]
struct TagNames<'a> {
    few: Vec<&'a [u8]>,
    more: HashSet<&'a [u8], foldhash::fast::FixedState>,
}

impl<'a> TagNames<'a> {
    const FEW: usize = 32;

    /// Adds the name of the tag that was just read. Returns `false` if it starts the next game:
    /// it repeats a name after an empty line, or it is an Event that follows a broken tag or
    /// is repeated along with the next tag.
    fn add(&mut self, token: &Token, after_empty_line: bool, lexer: &Lexer<'a>) -> bool {
        // The name under which any broken tag is recorded.
        const BROKEN: &[u8] = b"";
        let text = lexer.whole_text();
        let TokenKind::Tag(tag) = &token.kind else {
            return self.insert(BROKEN) || !after_empty_line;
        };
        let repeated = !self.insert(tag.name(text));
        let is_event = tag.is_event(text);
        let next_repeats = || match lexer.peek().kind {
            TokenKind::Tag(next) => !next.is_event(text) && self.contains(next.name(text)),
            _ => false,
        };
        !(repeated && after_empty_line && may_open_section(tag, lexer)
            || is_event && (self.contains(BROKEN) || repeated && next_repeats()))
    }

    fn contains(&self, name: &[u8]) -> bool {
        self.few.contains(&name) || self.more.contains(name)
    }

    fn insert(&mut self, name: &'a [u8]) -> bool {
        if self.few.contains(&name) {
            return false;
        }
        if self.few.len() == TagNames::FEW {
            return self.more.insert(name);
        }
        self.few.reserve_exact(TagNames::FEW - self.few.len());
        self.few.push(name);
        true
    }
}

/// Whether a tag that was just read may be a game's first. One without quotes may as well be
/// prose, such as `[White resigns]`, unless the rest of a game follows it.
pub fn may_open_section(tag: &Tag, lexer: &Lexer<'_>) -> bool {
    let text = lexer.whole_text();
    if tag.is_quoted(text) || tag.is_event(text) {
        return true;
    }
    let next = lexer.peek();
    match &next.kind {
        TokenKind::Tag(next) if next.is_event(text) => !next.is_quoted(text),
        TokenKind::Tag(next) => next.name(text) != tag.name(text),
        TokenKind::Number { .. } => true,
        TokenKind::Word => parse_move(lexer.text(&next)).is_some(),
        _ => false,
    }
}

/// The start of the game whose first token this is, with its indent and any byte order mark.
pub fn border_before(text: &[u8], token: &Token) -> usize {
    let mut before = &text[..token.start];
    if token.line_ends > 0 {
        before = &before
            [..before.len() - before.iter().rev().take_while(|byte| b" \t".contains(byte)).count()];
    }
    before.strip_suffix(crate::pgn::BYTE_ORDER_MARK).unwrap_or(before).len()
}
