//! Where games start. A game's end depends only on the text from its own start, so a text
//! splits into the same games wherever it was cut into blocks.

use std::collections::HashSet;

use super::lex::{COMMENT_LOOKAHEAD, Kind, Lexer, Token};
use super::pattern::parse_move;
use super::tag;
use crate::game::{Pattern, Rules, Standard};

/// How much text must follow a border before more text cannot move it.
pub const LOOKAHEAD: usize = 2 * COMMENT_LOOKAHEAD;

pub fn is_blank(text: &[u8]) -> bool {
    Lexer::new(text, 0).next().kind == Kind::End
}

/// Whether a text holds a tag pair or a legal first move.
pub fn holds_game(text: &[u8]) -> bool {
    let mut tagged = false;
    let head = walk_head(text, 0, |token| {
        tagged |= matches!(&token.kind, Kind::Tag(tag) if text[tag.value.start - 1] == b'"');
    });
    let mut lexer = Lexer::new(text, head.end);
    let first_word = std::iter::repeat_with(|| lexer.next())
        .find(|token| matches!(token.kind, Kind::Word | Kind::End));
    tagged
        || first_word.is_some_and(|token| is_first_move(&text[token.start..token.end]))
        || memchr::memchr_iter(b'[', text).any(|open| {
            (open == 0 || matches!(text[open - 1], b'\n' | b'\r'))
                && tag::is_well_formed(text, open)
        })
}

fn is_first_move(word: &[u8]) -> bool {
    parse_move(word)
        .is_some_and(|pattern| pattern != Pattern::Null && Standard::START.find(pattern).is_ok())
}

/// The first sure border at or after `from`: after movetext, an empty line and then an Event
/// tag. This rule outranks all others, so a block can be cut here without reading what is before.
pub fn sure_border(text: &[u8], from: usize) -> Option<usize> {
    memchr::memmem::find_iter(&text[from..], b"[Event \"").map(|len| from + len).find(|&open| {
        let before = text[..open].trim_ascii_end();
        let gap = &text[before.len()..open];
        matches!(gap.last(), Some(b'\n' | b'\r'))
            && super::count_lines(gap) > 1
            && before.last().is_some_and(|&last| last != b']' || !ends_with_tag(before))
            && tag::is_well_formed(text, open)
    })
}

/// How far before a tag's `]` its quote is looked for.
const TAG_END: usize = 32;

fn ends_with_tag(text: &[u8]) -> bool {
    text[text.len().saturating_sub(TAG_END)..text.len() - 1].trim_ascii_end().ends_with(b"\"")
}

/// The first border in a piece of a text that is sure whatever stands around that piece.
pub fn border_in_window(window: &[u8]) -> Option<usize> {
    let context = window.iter().skip(TAG_END).position(|byte| !byte.is_ascii_whitespace())?;
    sure_border(window, TAG_END + context + 1)
}

/// Where a head ends.
pub struct HeadEnd {
    pub end: usize,
    /// Whether the head has a tag or is followed by a move. If not, it is only a preamble.
    pub is_game: bool,
    /// The start of the next game, if its tags follow with no movetext between.
    pub next_game: Option<usize>,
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
            Kind::Tag(_) | Kind::BrokenTag => {
                let name =
                    if let Kind::Tag(tag) = &token.kind { &text[tag.name.clone()] } else { b"" };
                let repeated = !names.insert(name);
                if repeated && (parted || name == b"Event")
                    || name == b"Event" && names.contains(b"")
                {
                    let border = border_before(text, &token);
                    let end = after_tags.map_or(border, |end| border.min(end));
                    return HeadEnd { end, is_game: true, next_game: Some(border) };
                }
                each(&token);
                (after_tags, tagged, parted) = (None, true, false);
                false
            }
            Kind::End => true,
            Kind::Number { .. } | Kind::Result(_) if tagged => true,
            Kind::Word if tagged => parse_move(lexer.text(&token)).is_some(),
            Kind::Number { .. } => fresh_line && move_follows(&lexer),
            Kind::Word => fresh_line && is_first_move(lexer.text(&token)),
            _ => false,
        };
        if starts_moves {
            let is_game = tagged || token.kind != Kind::End;
            return HeadEnd { end: after_tags.unwrap_or(token.start), is_game, next_game: None };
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

pub fn move_follows(lexer: &Lexer<'_>) -> bool {
    let mut ahead = lexer.clone();
    let token = ahead.next();
    token.kind == Kind::Word && parse_move(ahead.text(&token)).is_some()
}

/// A game takes the indent of its first token with it, and a byte order mark too.
fn border_before(text: &[u8], token: &Token) -> usize {
    let mut before = &text[..token.start];
    if token.line_ends > 0 {
        before = &before
            [..before.len() - before.iter().rev().take_while(|byte| b" \t".contains(byte)).count()];
    }
    before.strip_suffix(super::BYTE_ORDER_MARK).unwrap_or(before).len()
}

/// Where to start reading the head of one game's text. Only a preamble can hold a sure border.
pub fn past_preamble(game: &[u8]) -> usize {
    if game.first() == Some(&b'[') && tag::is_well_formed(game, 0) {
        return 0;
    }
    std::iter::successors(Some(0), |&from| sure_border(game, game.len().min(from + 1)))
        .last()
        .unwrap_or(0)
}

/// Finds the ends of games in one text.
pub struct Splitter<'a> {
    text: &'a [u8],
    /// The first sure border after the last game's start. No token reaches past it.
    limit: usize,
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a [u8]) -> Splitter<'a> {
        Splitter { text, limit: 0 }
    }

    fn next_limit(&self, after: usize) -> usize {
        sure_border(self.text, after + 1).unwrap_or(self.text.len())
    }

    /// The end of the game that starts at `start`, which is before the end of the text.
    pub fn game_end(&mut self, start: usize) -> usize {
        if self.limit <= start {
            self.limit = self.next_limit(start);
        }
        let mut from = start;
        loop {
            let text = &self.text[from..self.limit];
            let head = walk_head(text, 0, |_| {});
            if head.is_game || self.limit == self.text.len() {
                return from + head.next_game.unwrap_or_else(|| movetext_end(text, head.end));
            }
            // Text before the first game belongs to it.
            from = self.limit;
            self.limit = self.next_limit(from);
        }
    }
}

fn movetext_end(text: &[u8], start: usize) -> usize {
    let mut lexer = Lexer::new(text, start);
    let (mut depth, mut words, mut ended) = (0usize, 0usize, false);
    loop {
        let token = lexer.next();
        let starts_line = token.line_ends > 0;
        let starts_game = match &token.kind {
            Kind::End => return text.len(),
            Kind::Tag(tag) => starts_line || text[tag.value.start - 1] == b'"',
            Kind::BrokenTag => starts_line || ended,
            Kind::Number { value: 1, black: false } => {
                let restarts =
                    depth == 0 && starts_line && words + token.line_ends as usize > 2 && words > 0;
                (ended || restarts) && move_follows(&lexer)
            }
            Kind::Word => {
                words += 1;
                ended && starts_line && is_first_move(lexer.text(&token))
            }
            Kind::OpenLine => {
                depth += 1;
                false
            }
            Kind::CloseLine => {
                depth = depth.saturating_sub(1);
                false
            }
            Kind::Result(_) => {
                ended |= depth == 0;
                false
            }
            _ => false,
        };
        if starts_game && token.start > 0 {
            return border_before(text, &token).max(1);
        }
    }
}
