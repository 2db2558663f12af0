//! Uses a text's move numbers as evidence. They are often wrong in a sound game, so they count only
//! where a token could be read in two ways.

use crate::pgn::read::lex::{Lexer, TokenKind};
use crate::pgn::read::pattern::parse_move;
use crate::pgn::render::predict::Numbering;

pub struct NumberCheck {
    numbering: Numbering,
    /// The last number in the text less the right one, wrapping. `None` before any number.
    drift: Option<u32>,
}

impl NumberCheck {
    pub fn new(numbering: Numbering) -> NumberCheck {
        NumberCheck { numbering, drift: None }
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
            || matches!(lexer.peek().kind, TokenKind::Dots | TokenKind::End);
        self.drift = Some(value.wrapping_sub(self.numbering.number(ply)));
        fits
    }

    /// Like `accept`, for a number that is known to be right and to have a dot.
    #[inline(always)]
    pub fn accept_correct(&mut self) {
        self.drift = Some(0);
    }

    /// Whether the comment that was just read lacks its `}`, and ran on to that of a later one.
    #[inline]
    pub fn comment_swallows_moves(&self, comment: &[u8], ply: usize, lexer: &Lexer<'_>) -> bool {
        unclosed_part(comment).is_some_and(|part| {
            self.next_number_misfits(ply, lexer.clone())
                .unwrap_or_else(|| self.goes_on_in(part, ply))
        })
    }

    /// Whether the closing bracket that was just read lacks its opening one, so that the moves
    /// before it were a note's.
    pub fn bracket_ends_a_note(&self, ply: usize, lexer: &Lexer<'_>) -> bool {
        self.next_number_misfits(ply, lexer.clone()) == Some(true)
    }

    /// `None` if no number comes before the moves end or another unclear token comes.
    fn next_number_misfits(&self, mut ply: usize, mut ahead: Lexer<'_>) -> Option<bool> {
        loop {
            let token = ahead.next();
            match token.kind {
                TokenKind::Number { value, .. } => return Some(value != self.expected(ply)),
                TokenKind::Word => ply += usize::from(parse_move(ahead.text(&token)).is_some()),
                TokenKind::Comment if unclosed_part(ahead.text(&token)).is_none() => {}
                TokenKind::Nag | TokenKind::Glyph | TokenKind::Dots => {}
                _ => return None,
            }
        }
    }

    /// Whether a text has a move under one of the next numbers.
    fn goes_on_in(&self, text: &[u8], ply: usize) -> bool {
        let mut lexer = Lexer::new(text, 0);
        let next = [ply, ply + 1].map(|ply| self.expected(ply));
        loop {
            match lexer.next().kind {
                TokenKind::Number { value, .. }
                    if next.contains(&value) && lexer.move_follows() =>
                {
                    return true;
                }
                TokenKind::End => return false,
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
