//! Where games start. A game's end depends only on the text from its own start, so a text
//! splits into the same games wherever it was cut into blocks.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::lex::{COMMENT_LOOKAHEAD, Lexer, Token, TokenKind};
use super::pattern::{is_first_move, looks_like_move};
use super::restart::{GameSoFar, ends_unopened_note};
use super::tag_walk::{border_before, may_open_section, walk_tags};
use super::{skim, tag};

/// How much text must follow a border before more text cannot move it.
pub const LOOKAHEAD: usize = 2 * COMMENT_LOOKAHEAD;

/// Whether a text is nothing but white space and byte order marks.
pub fn is_blank(text: &[u8]) -> bool {
    Lexer::new(text, 0).next().kind == TokenKind::End
}

/// Whether a text holds a tag pair or a legal first move.
pub fn holds_game(text: &[u8]) -> bool {
    let mut tagged = false;
    let tags = walk_tags(text, 0, |token| {
        tagged |= matches!(&token.kind, TokenKind::Tag(tag) if tag.is_quoted(text));
    });
    let mut lexer = Lexer::new(text, tags.end);
    let first = std::iter::repeat_with(|| lexer.next())
        .find(|token| matches!(token.kind, TokenKind::Word | TokenKind::Tag(_) | TokenKind::End));
    let starts_game = |token: Token| match &token.kind {
        TokenKind::Tag(tag) => tag.is_quoted(text),
        _ => !tags.ends_at_stray_moves && is_first_move(lexer.text(&token)),
    };
    tagged
        || first.is_some_and(starts_game)
        || memchr::memchr_iter(b'[', text).any(|open| {
            (open == 0 || matches!(text[open - 1], b'\n' | b'\r'))
                && tag::is_well_formed(text, open)
        })
}

/// The first certain border at or after `from`: after movetext, an empty line and then an Event
/// tag. This rule outranks all others, so a block can be cut here without reading what is before.
pub fn certain_border(text: &[u8], from: usize) -> Option<usize> {
    static EVENT: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"[Event \""));
    EVENT.find_iter(&text[from..]).map(|len| from + len).find(|&open| {
        let before = text[..open].trim_ascii_end();
        let gap = &text[before.len()..open];
        matches!(gap.last(), Some(b'\n' | b'\r'))
            && crate::pgn::count_lines(gap) > 1
            && before.last().is_some_and(|&last| last != b']' || !ends_with_tag(before))
            && tag::is_well_formed(text, open)
    })
}

/// How far before a tag's `]` its quote is looked for.
const TAG_END: usize = 32;

fn ends_with_tag(text: &[u8]) -> bool {
    text[text.len().saturating_sub(TAG_END)..text.len() - 1].trim_ascii_end().ends_with(b"\"")
}

/// The first border in a piece of a text that is certain whatever stands around that piece.
pub fn border_in_window(window: &[u8]) -> Option<usize> {
    let context = window.iter().skip(TAG_END).position(|byte| !byte.is_ascii_whitespace())?;
    certain_border(window, TAG_END + context + 1)
}

/// Where to start reading the tags of one game's text. Only a preamble can hold a certain border.
pub fn past_preamble(game: &[u8]) -> usize {
    if game.first() == Some(&b'[') && tag::is_well_formed(game, 0) {
        return 0;
    }
    std::iter::successors(Some(0), |&from| certain_border(game, game.len().min(from + 1)))
        .last()
        .unwrap_or(0)
}

/// Finds the ends of games in one text.
#[derive(Clone)]
pub struct Splitter<'a> {
    text: &'a [u8],
    /// The first certain border after the last game's start. No token reaches past it.
    limit: usize,
    /// Likewise the first line that starts as an Event tag, if it comes before that.
    likely: usize,
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a [u8]) -> Splitter<'a> {
        Splitter { text, limit: 0, likely: 0 }
    }

    fn next_limit(&self, after: usize) -> usize {
        certain_border(self.text, after + 1).unwrap_or(self.text.len())
    }

    /// The first certain border after `start`. The game there ends at it or before.
    fn limit(&mut self, start: usize) -> usize {
        if self.limit <= start {
            self.limit = self.next_limit(start);
        }
        self.limit
    }

    /// The next line that is an Event tag, or the end of the text, if that is near.
    /// The game at `start` ends there if it has a result and nothing odd.
    pub fn likely_end(&mut self, start: usize) -> Option<usize> {
        const NEAR: usize = 64 << 10;
        static EVENT_LINE: LazyLock<Finder> = LazyLock::new(|| Finder::new(b"\n[Event \""));
        let limit = self.limit(start);
        if self.likely <= start {
            let event = EVENT_LINE.find(&self.text[start..limit]);
            self.likely = event.map_or(limit, |feed| start + feed + 1);
        }
        let fits = self.likely - start <= NEAR
            && (self.likely == limit || tag::is_well_formed(self.text, self.likely));
        fits.then_some(self.likely)
    }

    /// The end of the game that starts at `start`, which is before the end of the text.
    pub fn game_end(&mut self, start: usize) -> usize {
        self.limit(start);
        let mut from = start;
        loop {
            let text = &self.text[from..self.limit];
            let tags = walk_tags(text, 0, |_| {});
            if tags.is_game || self.limit == self.text.len() {
                return from + tags.next_game.unwrap_or_else(|| movetext_end(text, tags.end));
            }
            // Text before the first game belongs to it.
            from = self.limit;
            self.limit = self.next_limit(from);
        }
    }
}

/// The end of the game whose movetext starts at `start`: the next border, or the end.
fn movetext_end(text: &[u8], start: usize) -> usize {
    let mut lexer = Lexer::new(text, start);
    let mut depth = 0usize;
    // The moves of the main line, counted only up to two.
    let mut moves = 0usize;
    let mut has_result = false;
    let mut game = GameSoFar::new(start);
    let mut last_number = None;
    loop {
        if moves == 2 && !has_result && last_number != Some(0) {
            lexer = Lexer::new(text, skim::past_plain_moves(text, lexer.offset()));
        }
        let token = lexer.next();
        let starts_line = token.line_ends > 0;
        let starts_game = match &token.kind {
            TokenKind::End => return text.len(),
            TokenKind::Tag(tag) => {
                tag.is_quoted(text) || starts_line && may_open_section(tag, &lexer)
            }
            TokenKind::BrokenTag => starts_line || has_result || lexer.text(&token).contains(&b'"'),
            TokenKind::Binary => has_result,
            TokenKind::Number { value: 0 | 1, black: false } if has_result => lexer.move_follows(),
            TokenKind::Number { value, black } if depth == 0 => {
                // Some writers give Black's first move the same number and one dot.
                let is_past_first = moves > 1 || moves == 1 && token.line_ends > 1;
                let is_first_number = *value == 0 || *value == 1 && last_number != Some(0);
                last_number = Some(*value);
                is_first_number
                    && !black
                    && is_past_first
                    && (token.line_ends > 1 || !ends_unopened_note(&lexer))
                    && game.is_restarted(&lexer)
            }
            TokenKind::Word => {
                moves +=
                    usize::from(moves < 2 && depth == 0 && looks_like_move(lexer.text(&token)));
                has_result && starts_line && is_first_move(lexer.text(&token))
            }
            TokenKind::OpenSideLine => {
                depth += 1;
                false
            }
            TokenKind::CloseSideLine => {
                depth = depth.saturating_sub(1);
                false
            }
            TokenKind::Result(_) => {
                has_result |= depth == 0;
                false
            }
            _ => false,
        };
        if starts_game && token.start > 0 {
            return border_before(text, &token).max(1);
        }
    }
}
