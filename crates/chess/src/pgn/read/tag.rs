//! Finds where a tag pair's name and value are. It accepts what real files have: bare quotes in a
//! value, no quotes, a wrapped value, or a missing quote or bracket.

use std::ops::Range;

use super::binary;
use crate::pgn::BYTE_ORDER_MARK;

/// A tag pair, by offsets in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    pub name: Range<usize>,
    pub value: Range<usize>,
    pub end: usize,
}

impl Tag {
    pub fn name<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.name.clone()]
    }

    pub fn is_event(&self, text: &[u8]) -> bool {
        self.name(text).eq_ignore_ascii_case(b"Event")
    }

    pub fn is_quoted(&self, text: &[u8]) -> bool {
        text[self.value.start - 1] == b'"'
    }
}

/// What stands at an opening bracket.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bracket {
    Tag(Tag),
    /// A tag that is cut off, and where the damage ends.
    Broken(usize),
    Other,
}

fn skip_spaces(text: &[u8], at: usize) -> usize {
    at + text[at..].iter().take_while(|&&byte| matches!(byte, b' ' | b'\t')).count()
}

fn in_name(byte: u8) -> bool {
    byte > b' ' && !matches!(byte, b'"' | b'[' | b']' | b'{' | b'}')
}

/// Text that was copied from a web page may have one for every space.
fn without_no_break_space(name: &[u8]) -> &[u8] {
    match name {
        [name @ .., 0xC2, 0xA0] => name,
        [.., 0..0x80, 0xA0] => &name[..name.len() - 1],
        _ => name,
    }
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Reads from the `[` at `open`. The time taken is in proportion to the text passed over.
pub fn bracket_at(text: &[u8], open: usize) -> Bracket {
    let start = skip_spaces(text, open + 1);
    let name = start..start + text[start..].iter().take_while(|&&byte| in_name(byte)).count();
    let after = skip_spaces(text, name.end);
    let name = start..start + without_no_break_space(&text[name]).len();
    let first = text[name.clone()].first().copied();
    let capital = first.is_some_and(|byte| byte.is_ascii_uppercase());
    let is_bare = matches!(&text[open + 1..after], b"" | BYTE_ORDER_MARK);
    match text.get(after) {
        Some(b'"') if first.is_some_and(|byte| byte != b'%') => quoted(text, name, after + 1),
        None | Some(b'[' | b'\n' | b'\r') if capital || is_bare => Bracket::Broken(after),
        // Binary data may start a game, and a text must split alike if it is cut there.
        Some(&byte) if binary::is_control(byte) && (capital || is_bare) => Bracket::Broken(after),
        Some(_) if capital && after > name.end => unquoted(text, name, after),
        _ => Bracket::Other,
    }
}

/// The tag of a line like `Event "x"]`, given its name.
#[cold]
pub fn without_bracket(text: &[u8], name: Range<usize>) -> Option<Tag> {
    let start = name.end + b" \"".len();
    let quote = start + memchr::memchr3(b'"', b'\n', b'\r', &text[start..])?;
    let is_tag = text[quote..].starts_with(b"\"]")
        && text[name.clone()].iter().all(u8::is_ascii_alphanumeric);
    is_tag.then(|| Tag { name, value: start..quote, end: quote + b"\"]".len() })
}

fn unquoted(text: &[u8], name: Range<usize>, start: usize) -> Bracket {
    let end = start + text[start..].iter().take_while(|byte| !b"[]\n\r".contains(byte)).count();
    if text.get(end) != Some(&b']') {
        return Bracket::Broken(end);
    }
    Bracket::Tag(Tag {
        name,
        value: start..start + text[start..end].trim_ascii_end().len(),
        end: end + 1,
    })
}

/// The `[` of the tag whose value a quote would open.
pub fn opener_before(text: &[u8], quote: usize) -> Option<usize> {
    let near = text[quote.saturating_sub(64)..quote].trim_ascii_end();
    let name = near.iter().rev().take_while(|&&byte| in_name(byte)).count();
    let open = near.len().checked_sub(name + 1)?;
    (name > 0 && near[open] == b'[').then(|| quote.saturating_sub(64) + open)
}

/// A value ends at a quote and a bracket. Many writers escape nothing, so other quotes are
/// part of it, and `\"]` closes it if nothing better does.
fn quoted(text: &[u8], name: Range<usize>, start: usize) -> Bracket {
    const MOST_LINES: usize = 3;
    let closing = |quote: usize| {
        let bracket = skip_spaces(text, quote + 1);
        let tag = || Tag { name: name.clone(), value: start..quote, end: bracket + 1 };
        (text.get(bracket) == Some(&b']')).then(|| Bracket::Tag(tag()))
    };
    let mut at = start;
    let mut fallback = None;
    let mut first_line_end = None;
    let mut lines = 1;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'\\' if matches!(text.get(at + 1), Some(b'"' | b'\\')) => {
                at += 1;
                if text[at] == b'"' {
                    fallback = closing(at).or(fallback);
                }
            }
            b'"' => {
                if let Some(tag) = closing(at) {
                    return tag;
                }
                let next_tag = opener_before(text, at).filter(|&open| open >= start);
                if let Some(open) = next_tag
                    .filter(|&open| fallback.is_some() || text[open..].starts_with(b"[Event "))
                {
                    if first_line_end.is_some() {
                        break;
                    }
                    return fallback.unwrap_or(Bracket::Broken(open));
                }
            }
            _ if is_line_end(byte) => {
                // A value may have been wrapped, but never across an empty line or into a tag.
                first_line_end.get_or_insert(at);
                at += usize::from(text[at..].starts_with(b"\r\n"));
                let next = text.get(skip_spaces(text, at + 1));
                lines += 1;
                if fallback.is_some()
                    || lines > MOST_LINES
                    || matches!(next, None | Some(b'[' | b'\n' | b'\r'))
                {
                    break;
                }
            }
            _ => {}
        }
        at += 1;
    }
    let line_end = first_line_end.unwrap_or(text.len());
    fallback
        .or_else(|| half_closed(text, name, start..line_end))
        .unwrap_or(Bracket::Broken(line_end))
}

/// A tag whose line lacks only the last quote or the bracket.
fn half_closed(text: &[u8], name: Range<usize>, line: Range<usize>) -> Option<Bracket> {
    let [value @ .., b'"' | b']'] = text[line.clone()].trim_ascii_end() else { return None };
    let value = line.start..line.start + value.len();
    (line.end < text.len()).then(|| Bracket::Tag(Tag { name, end: value.end + 1, value }))
}

/// Whether a whole tag with a quoted value, on one line of sane length, starts at `open`.
pub fn is_well_formed(text: &[u8], open: usize) -> bool {
    let near = &text[open..text.len().min(open + 1024)];
    matches!(bracket_at(near, 0), Bracket::Tag(tag)
        if tag.is_quoted(near) && tag.end > tag.value.end + 1 && !near[..tag.end].iter().copied().any(is_line_end))
}

/// The end of the binary data at `start`: the next tag that cannot be chance, or the end.
#[cold]
pub fn end_of_binary(text: &[u8], start: usize) -> usize {
    let is_tag = |&open: &usize| {
        let name = text[open + 1..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        name > 1 && text[open + 1 + name..].starts_with(b" \"") && is_well_formed(text, open)
    };
    let mut brackets = memchr::memchr_iter(b'[', &text[start + 1..]).map(|len| start + 1 + len);
    brackets.find(is_tag).unwrap_or(text.len())
}
