//! Templates: text in which control bytes stand for a ply's clock and evaluation, or the result.
//! They let one stored text serve every move, while the values go to typed columns.

use super::values::{write_clock, write_eval};
use crate::game::{Clock, PackedEval};
use crate::pgn::swar::{self, ShortText, below, first_index};
use crate::word::Outcome;

/// Each of these is followed by one byte: the literal, or the form of the value.
pub const LITERAL: u8 = 0;
pub const CLOCK: u8 = 1;
pub const EVAL: u8 = 2;
pub const RESULT: u8 = 3;

/// The notes of the Lichess dumps, in the order of `Style::notes`.
pub const LICHESS_NOTES: [&[u8]; 3] =
    [b" { [%clk \x01\0] }", b" { [%eval \x02\0] }", b" { [%eval \x02\0] [%clk \x01\0] }"];
/// A space and the result.
pub const USUAL_ENDING: &[u8] = b" \x03\0";

/// What a template's fields stand for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Values {
    pub clock: Clock,
    pub eval: PackedEval,
    pub outcome: Outcome,
}

impl Values {
    /// Which of a style's notes goes with these values.
    #[inline]
    pub fn note_kind(self) -> Option<usize> {
        (usize::from(self.clock != Clock::NONE) + 2 * usize::from(self.eval != PackedEval::NONE))
            .checked_sub(1)
    }

    #[inline(always)]
    pub fn write(self, field: u8, form: u8, out: &mut Vec<u8>) {
        match field {
            CLOCK => write_clock(self.clock, form, out),
            EVAL => write_eval(self.eval, form, out),
            RESULT => out.extend_from_slice(self.outcome.as_str().as_bytes()),
            _ => out.push(form),
        }
    }
}

/// Appends `text` up to its first control byte, and returns the rest.
#[inline(always)]
pub fn copy_plain<'a>(mut text: &'a [u8], out: &mut Vec<u8>) -> &'a [u8] {
    loop {
        let letters = swar::first(text);
        let len = first_index(below(letters, RESULT + 1));
        ShortText { letters, len }.write(out);
        text = &text[len..];
        if len < 8 {
            return text;
        }
    }
}

/// Whether a text has no control byte, and so is its own template.
#[inline(always)]
pub fn is_literal(text: &[u8]) -> bool {
    // With no early exit, the loop is vectorised.
    text.iter().copied().fold(u8::MAX, u8::min) > RESULT
}

/// Appends the text that a template stands for.
#[inline]
pub fn expand(mut template: &[u8], values: Values, out: &mut Vec<u8>) {
    while !template.is_empty()
        && let [field, rest @ ..] = copy_plain(template, out)
    {
        values.write(*field, rest.first().copied().unwrap_or(0), out);
        template = rest.get(1..).unwrap_or_default();
    }
}

/// A template that is cut into its parts once, to be expanded many times.
#[derive(Default)]
pub struct Prepared {
    template: Vec<u8>,
    /// Some text, and the field and form that follow it.
    parts: Vec<(ShortText, Option<(u8, u8)>)>,
    /// The length of all that text.
    pub text_len: usize,
}

impl Prepared {
    pub fn set(&mut self, mut template: &[u8]) {
        if self.template == template {
            return;
        }
        template.clone_into(&mut self.template);
        self.parts.clear();
        while !template.is_empty() {
            let letters = swar::first(template);
            let len = first_index(below(letters, RESULT + 1));
            let field = template.get(len).filter(|_| len < 8);
            let field = field.map(|&field| (field, template.get(len + 1).copied().unwrap_or(0)));
            self.parts.push((ShortText { letters, len }, field));
            template = template.get(len + 2 * usize::from(field.is_some())..).unwrap_or_default();
        }
        self.text_len = self.parts.iter().map(|(text, _)| text.len).sum();
    }

    #[inline(always)]
    pub fn expand(&self, values: Values, out: &mut Vec<u8>) {
        for &(text, field) in &self.parts {
            text.write(out);
            if let Some((field, form)) = field {
                values.write(field, form, out);
            }
        }
    }
}
