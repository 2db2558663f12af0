//! What a text's move numbers tell. They are often wrong in a sound game, so they are only
//! evidence where something else is in doubt.

use crate::pgn::lex::{Kind, Lexer};
use crate::pgn::pattern::parse_move;
use crate::pgn::predict::Numbering;

pub struct Numbers {
    numbering: Numbering,
    /// What the last number had to be added to the position's count, if there was one.
    drift: Option<u32>,
}

impl Numbers {
    pub fn new(numbering: Numbering) -> Numbers {
        Numbers { numbering, drift: None }
    }

    fn expected(&self, ply: usize) -> u32 {
        self.numbering.number(ply).wrapping_add(self.drift.unwrap_or(0))
    }

    /// Whether the number that was just read is a move number. With no dot it may be anything,
    /// such as a move in numeric notation, and so it has to fit, or be where the text is cut.
    #[inline]
    pub fn accept(&mut self, value: u32, text: &[u8], ply: usize, lexer: &Lexer<'_>) -> bool {
        let fits = text.ends_with(b".")
            || value == self.expected(ply)
            || self.drift.is_none() && lexer.move_follows()
            || matches!(lexer.peek().kind, Kind::Dots | Kind::End);
        self.drift = Some(value.wrapping_sub(self.numbering.number(ply)));
        fits
    }

    /// `accept`, for the position's own count and a dot.
    #[inline(always)]
    pub fn accept_right_one(&mut self) {
        self.drift = Some(0);
    }

    /// Whether the comment that was just read lacks its `}`, and ran on to that of a later one.
    #[inline]
    pub fn show_swallowed_moves(&self, comment: &[u8], ply: usize, lexer: &Lexer<'_>) -> bool {
        unclosed_part(comment).is_some_and(|part| {
            self.next_number_misfits(ply, lexer.clone())
                .unwrap_or_else(|| self.goes_on_in(part, ply))
        })
    }

    /// Whether the closing bracket that was just read lacks its opening one, so that the moves
    /// before it were a note's.
    pub fn show_extra_moves(&self, ply: usize, lexer: &Lexer<'_>) -> bool {
        self.next_number_misfits(ply, lexer.clone()) == Some(true)
    }

    /// `None` if no number comes before the moves end or another doubt arises.
    fn next_number_misfits(&self, mut ply: usize, mut ahead: Lexer<'_>) -> Option<bool> {
        loop {
            let token = ahead.next();
            match token.kind {
                Kind::Number { value, .. } => return Some(value != self.expected(ply)),
                Kind::Word => ply += usize::from(parse_move(ahead.text(&token)).is_some()),
                Kind::Comment if unclosed_part(ahead.text(&token)).is_none() => {}
                Kind::Nag | Kind::Glyph | Kind::Dots => {}
                _ => return None,
            }
        }
    }

    /// Whether a text has a move under one of the next numbers.
    fn goes_on_in(&self, text: &[u8], ply: usize) -> bool {
        let (mut lexer, next) = (Lexer::new(text, 0), [ply, ply + 1].map(|ply| self.expected(ply)));
        loop {
            match lexer.next().kind {
                Kind::Number { value, .. } if next.contains(&value) && lexer.move_follows() => {
                    return true;
                }
                Kind::End => return false,
                _ => {}
            }
        }
    }
}

/// What stands between a comment's `{` and another, if it has only one `}` for the two.
#[inline]
fn unclosed_part(comment: &[u8]) -> Option<&[u8]> {
    let inside = comment.strip_prefix(b"{")?.strip_suffix(b"}")?;
    let brace = memchr::memchr(b'{', inside)?;
    (!inside.contains(&b'}')).then(|| &inside[..brace])
}
