//! Cuts any bytes into PGN tokens. The splitter and the general reader both use it,
//! so they agree on what is a comment or a tag.

use super::binary;
use super::pattern::{looks_like_move, parse_move};
use super::result::result_at;
use super::tag::{self, Bracket, Tag};
use crate::pgn::BYTE_ORDER_MARK;
use crate::word::Outcome;

/// How far past a tag inside a comment the comment's end may be.
pub const COMMENT_LOOKAHEAD: usize = 64 << 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Tag(Tag),
    BrokenTag,
    /// In braces, or from `;` to the end of the line.
    Comment,
    /// It ends at the tags of the next game, or with the text.
    UnclosedComment,
    /// A line that starts with `%`.
    Escape,
    OpenSideLine,
    CloseSideLine,
    /// A `}` or `]` that closes nothing.
    StrayBracket,
    /// Bytes that are not text, up to the next tag.
    Binary,
    Nag,
    /// A run of `!` and `?`.
    Glyph,
    Number {
        value: u32,
        /// Whether several dots follow it.
        black: bool,
    },
    Dots,
    Result(Outcome),
    /// A move, or anything else.
    Word,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
    /// The number of line ends between the token before and this one. A text starts with one.
    pub line_ends: u32,
}

#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
}

/// The bytes that end a word.
static ENDS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(
            byte as u8,
            0..=b' '
                | b'{'
                | b'}'
                | b'('
                | b')'
                | b'['
                | b']'
                | b';'
                | b'$'
                | b'!'
                | b'?'
                | b'*'
                | b'+'
                | b'#'
                | 0xA0
        );
        byte += 1;
    }
    table
};

/// The length of the white space that starts a text, if it is of a rare kind: no-break spaces,
/// and the marks that files leave at their ends when they are joined.
fn rare_space(text: &[u8]) -> Option<usize> {
    match text {
        [0xEF, 0xBB, 0xBF, ..] => Some(3),
        [0xC2, 0xA0, ..] => Some(2),
        [0xA0 | 0x1A | 0x0B | 0x0C, ..] => Some(1),
        _ => None,
    }
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Lexer<'a> {
        Lexer { text, at }
    }

    pub fn text(&self, token: &Token) -> &'a [u8] {
        &self.text[token.start..token.end]
    }

    /// The end of the last token.
    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn whole_text(&self) -> &'a [u8] {
        self.text
    }

    pub fn peek(&self) -> Token {
        self.clone().next()
    }

    pub fn move_follows(&self) -> bool {
        let token = self.peek();
        token.kind == TokenKind::Word && looks_like_move(self.text(&token))
    }

    #[inline]
    pub fn next(&mut self) -> Token {
        let text = self.text;
        let mut line_ends = u32::from(self.at == 0);
        while let Some(&byte) = text.get(self.at) {
            self.at += match byte {
                b' ' | b'\t' => 1,
                b'!'..=b'~' => break,
                b'\n' | b'\r' => {
                    line_ends += u32::from(!text[self.at..].starts_with(b"\r\n"));
                    1
                }
                _ => match rare_space(&text[self.at..]) {
                    Some(len) => len,
                    None => break,
                },
            };
        }
        let start = self.at;
        let (kind, end) = self.token(start);
        self.at = end;
        Token { kind, start, end, line_ends }
    }

    /// The end of the run of `wanted` bytes that starts at `from`.
    #[inline]
    fn run(&self, from: usize, wanted: impl Fn(u8) -> bool) -> usize {
        from + self.text[from..].iter().take_while(|&&byte| wanted(byte)).count()
    }

    fn starts_line(&self, at: usize) -> bool {
        let before = self.text[..at].strip_suffix(BYTE_ORDER_MARK).unwrap_or(&self.text[..at]);
        matches!(before, [] | [.., b'\n' | b'\r'])
    }

    /// A zero byte ends a line too, so that a last comment cannot hide a file joined to it.
    fn line_end(&self, from: usize) -> usize {
        let len = memchr::memchr3(b'\n', b'\r', 0, &self.text[from..]);
        len.map_or(self.text.len(), |len| from + len)
    }

    #[inline]
    fn token(&self, start: usize) -> (TokenKind, usize) {
        let rest = &self.text[start..];
        let Some(&first) = rest.first() else { return (TokenKind::End, start) };
        match first {
            0..=0x1F | b'(' | b'B' | b'P' | b'[' | 0xFD.. if binary::kind_at(rest).is_some() => {
                (TokenKind::Binary, super::tag::end_of_binary(self.text, start))
            }
            b'A'..=b'Z' | b'a'..=b'z' => self.word_or_tag(start),
            b'0'..=b'9' => self.digits(start),
            b'{' => self.comment(start),
            b'[' => match tag::bracket_at(self.text, start) {
                Bracket::Tag(tag) => (TokenKind::Tag(tag.clone()), tag.end),
                Bracket::Broken(end) => (TokenKind::BrokenTag, end),
                Bracket::Other => (TokenKind::Word, self.word_end(start)),
            },
            b';' => (TokenKind::Comment, self.line_end(start)),
            b'%' if self.starts_line(start) => (TokenKind::Escape, self.line_end(start)),
            b'(' => (TokenKind::OpenSideLine, start + 1),
            b')' => (TokenKind::CloseSideLine, start + 1),
            b'}' | b']' => (TokenKind::StrayBracket, start + 1),
            b'$' if rest.get(1).is_some_and(u8::is_ascii_digit) => {
                let end = self.run(start + 1, |byte| byte.is_ascii_digit());
                // In `$181-0` the last digit is the result's.
                let touches_result = end > start + 2
                    && matches!(self.text.get(end), Some(b'-' | b'/'))
                    && result_at(&self.text[end - 1..]).is_some();
                (TokenKind::Nag, end - usize::from(touches_result))
            }
            b'!' | b'?' => (TokenKind::Glyph, self.run(start, |byte| matches!(byte, b'!' | b'?'))),
            // An ellipsis in Windows-1252.
            0x85 => (TokenKind::Dots, start + 1),
            b'.' => (TokenKind::Dots, self.run(start, |byte| byte == b'.')),
            _ if rest.starts_with("…".as_bytes()) => (TokenKind::Dots, start + 3),
            _ => match result_at(rest) {
                Some((outcome, len)) => (TokenKind::Result(outcome), start + len),
                None if b"+-=#".contains(&first) => {
                    (TokenKind::Word, self.run(start, |byte| b"+-=#/:".contains(&byte)))
                }
                None => (TokenKind::Word, self.word_end(start)),
            },
        }
    }

    /// A word, or a tag that has lost its `[`.
    #[inline]
    fn word_or_tag(&self, start: usize) -> (TokenKind, usize) {
        let end = self.word_end(start);
        if self.text[end..].starts_with(b" \"")
            && self.starts_line(start)
            && parse_move(&self.text[start..end]).is_none()
            && let Some(tag) = tag::without_bracket(self.text, start..end)
        {
            return (TokenKind::Tag(tag.clone()), tag.end);
        }
        (TokenKind::Word, end)
    }

    /// Where a result starts that is joined to the move before it, as in `Nf31-0`.
    #[cold]
    fn joined_result(&self, start: usize, end: usize) -> Option<usize> {
        const LONGEST_MOVE: usize = 10;
        (start + 2..end.min(start + LONGEST_MOVE)).find(|&at| {
            result_at(&self.text[at..]).is_some_and(|(_, len)| at + len == end)
                && parse_move(&self.text[start..at]).is_some()
        })
    }

    #[inline]
    fn word_end(&self, start: usize) -> usize {
        let mut end = self.run(start + 1, |byte| !ENDS_WORD[usize::from(byte)]);
        // 0xA0 is a no-break space in Latin-1, but in UTF-8 it may be part of any letter.
        while matches!(self.text[end - 1..], [0x80..=0xC1 | 0xC3.., 0xA0, ..]) {
            end = self.run(end + 1, |byte| !ENDS_WORD[usize::from(byte)]);
        }
        if end - start > 4
            && matches!(self.text[end - 1], b'0'..=b'2' | b'5' | 0xBD)
            && let Some(result) = self.joined_result(start, end)
        {
            return result;
        }
        match self.text[end..] {
            [b'(', b'Q' | b'R' | b'B' | b'N', b')', ..] => end += 3,
            [0xA0, ..] if self.text[end - 1] == 0xC2 && end - 1 > start => end -= 1,
            _ => {}
        }
        self.run(end, |byte| matches!(byte, b'+' | b'#'))
    }

    /// A move number, a result, or a word that starts with a digit.
    #[inline]
    fn digits(&self, start: usize) -> (TokenKind, usize) {
        let digits_end = self.run(start, |byte| byte.is_ascii_digit());
        let digits = &self.text[start..digits_end];
        let end = self.run(digits_end, |byte| byte == b'.');
        if matches!(digits, b"0" | b"1")
            && let Some((outcome, len)) = result_at(&self.text[start..])
        {
            return (TokenKind::Result(outcome), start + len);
        }
        let stands_alone = end > digits_end
            || self.text.get(end).is_none_or(|&byte| ENDS_WORD[usize::from(byte)])
            || matches!(self.text[end..], [0xE2, 0x80, 0xA6, ..] | [0x85, ..]);
        if !stands_alone || digits == b"0000" {
            return (TokenKind::Word, self.word_end(start));
        }
        let value = digits.iter().fold(0u32, |value, digit| {
            value.saturating_mul(10).saturating_add((digit - b'0').into())
        });
        (TokenKind::Number { value, black: end - digits_end > 1 }, end)
    }

    /// A comment ends at the first `}`. But if it holds a game's tags, and another `{` comes
    /// before any `}`, then it was never closed, and it must not swallow that game.
    fn comment(&self, start: usize) -> (TokenKind, usize) {
        let text = self.text;
        let mut has_brace = false;
        for at in memchr::memchr3_iter(b'}', b'{', b'"', &text[start + 1..]) {
            let at = start + 1 + at;
            if text[at] == b'}' {
                let nested_end = has_brace.then(|| self.nested_comment_end(start)).flatten();
                return (TokenKind::Comment, nested_end.unwrap_or(at + 1));
            }
            if text[at] == b'{' {
                has_brace = true;
                continue;
            }
            let opens_game = |&open: &usize| {
                open > start
                    && (matches!(text[open - 1], b'\n' | b'\r')
                        || text[open..].starts_with(b"[Event "))
                    && tag::is_well_formed(text, open)
            };
            if let Some(open) = tag::opener_before(text, at).filter(opens_game) {
                let near = &text[at..text.len().min(at + COMMENT_LOOKAHEAD)];
                return match memchr::memchr2(b'{', b'}', near) {
                    Some(len) if near[len] == b'}' => (TokenKind::Comment, at + len + 1),
                    _ => (TokenKind::UnclosedComment, open),
                };
            }
        }
        (TokenKind::UnclosedComment, text.len())
    }

    /// The standard forbids nested comments, but real files have them. If the braces balance soon,
    /// and before any tag, the comment is taken to end there.
    fn nested_comment_end(&self, start: usize) -> Option<usize> {
        const MOST_BRACES_AND_QUOTES: usize = 32;
        let near = &self.text[start..self.text.len().min(start + COMMENT_LOOKAHEAD)];
        let mut depth = 0;
        for at in memchr::memchr3_iter(b'}', b'{', b'"', near).take(MOST_BRACES_AND_QUOTES) {
            match near[at] {
                b'{' => depth += 1,
                b'}' if depth == 1 => return Some(start + at + 1),
                b'}' => depth -= 1,
                _ if tag::opener_before(near, at).is_some() => break,
                _ => {}
            }
        }
        None
    }
}
