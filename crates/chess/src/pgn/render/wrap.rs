//! Wrapped movetext is stored as one line, a rule that breaks it, and the places where
//! the rule is wrong. This file applies the rule, and `read::wrap` finds it.

use crate::game::style::{BreakText, Breaks, Fill, Wrap};
use crate::pgn::swar::find_last;

// The flags that describe where a space is.
const IN_COMMENT: u8 = 1;
const AFTER_NUMBER: u8 = 2;
const BEFORE_NOTE: u8 = 4;
const NOT_BEFORE_NUMBER: u8 = 8;

/// The flags that forbid a break at a space.
fn forbidding(breaks: Breaks) -> u8 {
    match breaks {
        Breaks::Nowhere | Breaks::Anywhere => 0,
        Breaks::NotAfterNumber => AFTER_NUMBER,
        Breaks::NotInComment => IN_COMMENT,
        Breaks::NotInCommentNorAfterNumber => IN_COMMENT | AFTER_NUMBER,
        Breaks::BetweenMoves => IN_COMMENT | AFTER_NUMBER | BEFORE_NOTE,
        Breaks::BeforeNumber => IN_COMMENT | NOT_BEFORE_NUMBER,
    }
}

/// The flags among `wanted` that a space has.
#[inline(always)]
fn space_flags(line: &[u8], at: usize, in_comment: bool, wanted: u8) -> u8 {
    let next = &line[at + 1..];
    let before_number = wanted & NOT_BEFORE_NUMBER != 0
        && next.first().is_some_and(u8::is_ascii_digit)
        && next.iter().find(|byte| !byte.is_ascii_digit()) == Some(&b'.');
    let flags = (u8::from(in_comment) * IN_COMMENT)
        | (u8::from(!in_comment & line[..at].ends_with(b".")) * AFTER_NUMBER)
        | (u8::from(matches!(next.first(), Some(b'{' | b'$'))) * BEFORE_NOTE)
        | (u8::from(!before_number) * NOT_BEFORE_NUMBER);
    flags & wanted
}

/// Whether a line may break in a comment, by the rule or because `text` does so.
pub fn may_break_in_comment(breaks: Breaks, text: &[u8]) -> bool {
    let mut is_in_comment = false;
    forbidding(breaks) & IN_COMMENT == 0
        || memchr::memchr3_iter(b'{', b'}', b'\n', text).any(|at| {
            is_in_comment = text[at] == b'{' || is_in_comment && text[at] == b'\n';
            is_in_comment && text[at] == b'\n'
        })
}

fn end_line(line: &[u8], seam: BreakText, out: &mut Vec<u8>) {
    out.extend_from_slice(line);
    out.extend((seam == BreakText::SpaceAndLineFeed).then_some(b' '));
    out.push(b'\n');
}

/// What `Wrapper::wrap_any` does with no wrong breaks, by a look at the end of each line alone.
pub fn wrap_by_rule(line: &[u8], wrap: Wrap, out: &mut Vec<u8>) {
    let forbidden = forbidding(wrap.breaks);
    let may_break = |at: usize, in_comment| space_flags(line, at, in_comment, forbidden) == 0;
    let skips_comments = forbidden & IN_COMMENT != 0;
    let mut start = 0;
    let mut starts_in_comment = false;
    while let Some(end) = Some(start + usize::from(wrap.width)).filter(|&end| end < line.len()) {
        // The last brace before the place that was last asked about, which only moves back.
        let mut brace = Some(end);
        let mut is_in_comment = |at: usize| {
            if forbidden != 0 && brace.is_some_and(|brace| brace >= at) {
                brace = find_last(line, start..at, *b"{}");
            }
            brace.map_or(starts_in_comment, |brace| forbidden != 0 && line[brace] == b'{')
        };
        let ends_in_comment = is_in_comment(end);
        let first = if wrap.fill == Fill::Within { start } else { end };
        let mut before = None;
        let mut past = end + 1;
        while before.is_none()
            && let Some(at) = find_last(line, first..past, *b" ")
        {
            let inside = is_in_comment(at);
            before = may_break(at, inside).then_some((at, inside));
            past = at;
            if inside && skips_comments {
                past =
                    memchr::memrchr2(b'{', b'}', &line[first..at]).map_or(first, |len| first + len);
            }
        }
        let after = || {
            let (mut at, mut inside) = (end, ends_in_comment);
            loop {
                if inside && skips_comments {
                    at += memchr::memchr(b'}', &line[at..])?;
                }
                let byte = *line.get(at)?;
                inside = inside && byte != b'}' || byte == b'{';
                if byte == b' ' && may_break(at, inside) {
                    return Some((at, inside));
                }
                at += 1;
            }
        };
        let Some((at, inside)) = before.or_else(after) else { break };
        end_line(&line[start..at], wrap.seam, out);
        start = at + 1;
        starts_in_comment = inside;
    }
    out.extend_from_slice(&line[start..]);
}

#[derive(Clone, Copy)]
struct Space {
    /// Its number among all spaces of the line.
    number: u32,
    at: u32,
    flags: u8,
}

/// The spaces of the line that is being wrapped.
#[derive(Default)]
pub struct Wrapper {
    spaces: Vec<Space>,
    len: usize,
}

impl Wrapper {
    /// Lists the spaces of a line. Those in comments are left out unless it `needs_comments`.
    pub fn find_spaces(&mut self, line: &[u8], needs_comments: bool) {
        self.spaces.clear();
        self.len = line.len();
        let (mut start, mut number, mut in_comment) = (0, 0, false);
        for end in memchr::memchr2_iter(b'{', b'}', line).chain([line.len()]) {
            if in_comment && !needs_comments {
                number += memchr::memchr_iter(b' ', &line[start..end]).count() as u32;
            } else {
                // A bit for each space in 64 bytes. A branch on each byte would be mispredicted.
                for (start, bytes) in (start..).step_by(64).zip(line[start..end].chunks(64)) {
                    let bit_if_space =
                        |(place, &byte): (usize, &u8)| u64::from(byte == b' ') << place;
                    let mut found: u64 = bytes.iter().enumerate().map(bit_if_space).sum();
                    while found != 0 {
                        let at = start + found.trailing_zeros() as usize;
                        found &= found - 1;
                        let flags = space_flags(line, at, in_comment, !0);
                        self.spaces.push(Space { number, at: at as u32, flags });
                        number += 1;
                    }
                }
            }
            (start, in_comment) = (end, line.get(end) == Some(&b'{'));
        }
    }

    /// Offers each listed space to `decide`, with its number, its offset and what the rule says of
    /// it. `decide` answers whether the line does break there.
    pub fn walk(&self, wrap: Wrap, mut decide: impl FnMut(usize, usize, bool) -> bool) {
        let forbidden = forbidding(wrap.breaks);
        let width = usize::from(wrap.width);
        let mut line_start = 0;
        for (place, space) in self.spaces.iter().enumerate() {
            let at = space.at as usize;
            let next_allowed_break = || {
                let next = self.spaces[place + 1..].iter().find(|next| next.flags & forbidden == 0);
                next.map_or(self.len, |next| next.at as usize)
            };
            let expected = space.flags & forbidden == 0
                && match wrap.fill {
                    Fill::Within => next_allowed_break() - line_start > width,
                    Fill::Past => at - line_start >= width,
                };
            if decide(space.number as usize, at, expected) {
                line_start = at + 1;
            }
        }
    }

    /// Appends `line`, wrapped.
    pub fn wrap(&mut self, line: &[u8], wrap: Wrap, wrong: &[u32], out: &mut Vec<u8>) {
        if wrong.is_empty() {
            wrap_by_rule(line, wrap, out)
        } else {
            self.wrap_any(line, wrap, wrong, out)
        }
    }

    fn wrap_any(&mut self, line: &[u8], wrap: Wrap, wrong: &[u32], out: &mut Vec<u8>) {
        // Engines write long comments. Their spaces matter only if a line can break there.
        let is_listed = |wrapper: &Wrapper, number: &u32| {
            wrapper.spaces.binary_search_by_key(number, |space| space.number).is_ok()
        };
        let needs_comments = forbidding(wrap.breaks) & IN_COMMENT == 0;
        self.find_spaces(line, needs_comments);
        if !needs_comments && !wrong.iter().all(|number| is_listed(self, number)) {
            self.find_spaces(line, true);
        }
        let mut wrong = wrong.iter().peekable();
        let mut copied = 0;
        self.walk(wrap, |number, at, expected| {
            let breaks = expected != wrong.next_if(|&&next| next as usize == number).is_some();
            if breaks {
                end_line(&line[copied..at], wrap.seam, out);
                copied = at + 1;
            }
            breaks
        });
        out.extend_from_slice(&line[copied..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::random::Random;

    #[test]
    fn the_example_of_the_specification_holds() {
        let wrapped = |fill, wrong: &[u32]| {
            let breaks = Breaks::NotInCommentNorAfterNumber;
            let wrap = Wrap { breaks, fill, seam: BreakText::LineFeed, width: 15 };
            let (line, mut out) = (b"1. e4 { good move } 1... e5 2. Nf3 1-0", Vec::new());
            Wrapper::default().wrap(line, wrap, wrong, &mut out);
            String::from_utf8(out).unwrap()
        };
        assert_eq!(wrapped(Fill::Within, &[]), "1. e4\n{ good move }\n1... e5 2. Nf3\n1-0");
        assert_eq!(wrapped(Fill::Past, &[]), "1. e4 { good move }\n1... e5 2. Nf3 1-0");
        assert_eq!(wrapped(Fill::Within, &[1]), "1. e4 { good move }\n1... e5 2. Nf3\n1-0");
    }

    #[test]
    fn the_quick_way_breaks_where_the_general_way_does() {
        let mut random = Random::new(18);
        for _ in 0..20_000 {
            let line: Vec<u8> = (0..random.below(40))
                .map(|_| *random.pick(b"    e4e4e4e41..${}").unwrap())
                .collect();
            let breaks = Breaks::ALL[1 + random.below(6)];
            let seam = BreakText::ALL[random.below(2)];
            let wrap = Wrap {
                breaks,
                seam,
                fill: Fill::ALL[random.below(2)],
                width: random.below(14) as u8,
            };
            let mut quick = Vec::new();
            let mut general = Vec::new();
            wrap_by_rule(&line, wrap, &mut quick);
            Wrapper::default().wrap_any(&line, wrap, &[], &mut general);
            assert_eq!(quick, general);
        }
    }
}
