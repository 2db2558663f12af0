//! Walks the tags at the start of a game, and finds where they end: at its movetext, or at the
//! tags of the next game.

use std::collections::HashSet;

use super::lex::{Kind, Lexer, Token};
use super::pattern::{is_first_move, parse_move};
use super::stray;
use super::tag::Tag;

/// Where a head ends.
pub struct HeadEnd {
    pub end: usize,
    /// Whether the head has a tag or is followed by a move. If not, it is only a preamble.
    pub is_game: bool,
    /// The start of the next game, if its tags follow with no movetext between.
    pub next_game: Option<usize>,
    /// Whether it ends at moves that stand in the prose of a preamble.
    pub ends_at_stray_moves: bool,
}

/// Passes each tag of the game at `start`, whole or broken, to `each`.
pub fn walk_head(text: &[u8], start: usize, mut each: impl FnMut(&Token)) -> HeadEnd {
    let mut lexer = Lexer::new(text, start);
    let mut names = Names::default();
    // Where the token after the last tag starts, and whether an empty line has come since it.
    let (mut after_tags, mut tagged, mut parted, mut fresh_line) = (None, false, false, true);
    loop {
        let token = lexer.next();
        if tagged {
            after_tags.get_or_insert(token.start);
        }
        parted |= token.line_ends > 1;
        fresh_line |= token.line_ends > 0;
        let starts_moves = match &token.kind {
            Kind::Tag(tag) if !tagged && !opens_head(tag, &lexer) => false,
            // Before any tag it is a game of its own, so that it spoils no other.
            Kind::Binary if !tagged => true,
            Kind::Tag(_) | Kind::BrokenTag | Kind::Binary => {
                if !names.add(&token, parted, &lexer) {
                    let border = border_before(text, &token);
                    let end = after_tags.map_or(border, |end| border.min(end));
                    return HeadEnd {
                        end,
                        is_game: true,
                        next_game: Some(border),
                        ends_at_stray_moves: false,
                    };
                }
                each(&token);
                (after_tags, tagged, parted) = (None, true, false);
                false
            }
            Kind::End => true,
            Kind::OpenComment => stray::hidden_by(lexer.text(&token)).is_some(),
            Kind::Result(_) if tagged => true,
            Kind::Number { .. } if tagged => {
                lexer.text(&token).ends_with(b".") || lexer.move_follows()
            }
            Kind::Word if tagged => parse_move(lexer.text(&token)).is_some(),
            Kind::Number { .. } => fresh_line && lexer.move_follows(),
            Kind::Word => fresh_line && is_first_move(lexer.text(&token)),
            _ => false,
        };
        let is_stray = !starts_moves && stray::starts_moves(&token, &lexer);
        if starts_moves || is_stray {
            let is_game = tagged || token.kind != Kind::End;
            return HeadEnd {
                end: after_tags.unwrap_or(token.start),
                is_game,
                next_game: None,
                ends_at_stray_moves: is_stray && !tagged,
            };
        }
        fresh_line &= token.kind == Kind::Comment;
    }
}

/// The tag names of one head. A list is quickest for a real head, and a set keeps others linear.
#[derive(Default)]
struct Names<'a> {
    few: Vec<&'a [u8]>,
    more: HashSet<&'a [u8], foldhash::fast::FixedState>,
}

impl<'a> Names<'a> {
    const FEW: usize = 32;

    /// Adds the name of the tag that was just read. Returns `false` if it starts the next game:
    /// it repeats a name after an empty line, or it is an Event that is no mere duplicate.
    fn add(&mut self, token: &Token, parted: bool, lexer: &Lexer<'a>) -> bool {
        const BROKEN: &[u8] = b"";
        let text = lexer.whole_text();
        let Kind::Tag(tag) = &token.kind else { return self.insert(BROKEN) || !parted };
        let (repeated, is_event) = (!self.insert(tag.name(text)), tag.is_event(text));
        let next_repeats = || match lexer.peek().kind {
            Kind::Tag(next) => !next.is_event(text) && self.contains(next.name(text)),
            _ => false,
        };
        !(repeated && parted && opens_head(tag, lexer)
            || is_event && (self.contains(BROKEN) || repeated && next_repeats()))
    }

    fn contains(&self, name: &[u8]) -> bool {
        self.few.contains(&name) || self.more.contains(name)
    }

    fn insert(&mut self, name: &'a [u8]) -> bool {
        if self.few.contains(&name) {
            return false;
        }
        if self.few.len() == Names::FEW {
            return self.more.insert(name);
        }
        self.few.reserve_exact(Names::FEW - self.few.len());
        self.few.push(name);
        true
    }
}

/// Whether a tag that was just read may be a game's first. One without quotes may as well be
/// prose, such as `[White resigns]`, unless the rest of a game follows it.
pub fn opens_head(tag: &Tag, lexer: &Lexer<'_>) -> bool {
    let text = lexer.whole_text();
    if tag.is_quoted(text) || tag.is_event(text) {
        return true;
    }
    let next = lexer.peek();
    match &next.kind {
        Kind::Tag(next) if next.is_event(text) => !next.is_quoted(text),
        Kind::Tag(next) => next.name(text) != tag.name(text),
        Kind::Number { .. } => true,
        Kind::Word => parse_move(lexer.text(&next)).is_some(),
        _ => false,
    }
}

/// A game takes the indent of its first token with it, and a byte order mark too.
pub fn border_before(text: &[u8], token: &Token) -> usize {
    let mut before = &text[..token.start];
    if token.line_ends > 0 {
        before = &before
            [..before.len() - before.iter().rev().take_while(|byte| b" \t".contains(byte)).count()];
    }
    before.strip_suffix(super::BYTE_ORDER_MARK).unwrap_or(before).len()
}
