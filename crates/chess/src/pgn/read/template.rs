//! Makes the templates that `render::template` expands: a text with fields in place of its values.

use std::ops::Range;

use crate::pgn::render::template::{CLOCK, EVAL, LITERAL, RESULT, Values, copy_plain};
use crate::pgn::render::values::{CLOCK_FORMS, EVAL_FORMS};

/// Where a text spells out its values. An empty range means that it does not.
#[derive(Clone, Debug, Default)]
pub struct ValueSpans {
    pub clock: Range<usize>,
    pub eval: Range<usize>,
    pub result: Range<usize>,
}

/// Appends a template for `text[span]`. A value that no form can write stays as text.
pub fn make(
    text: &[u8],
    span: Range<usize>,
    spans: &ValueSpans,
    values: Values,
    out: &mut Vec<u8>,
) {
    if spans.clock.is_empty() && spans.eval.is_empty() && spans.result.is_empty() {
        return quote(&text[span], out);
    }
    let mut fields = [
        (&spans.clock, CLOCK, CLOCK_FORMS),
        (&spans.eval, EVAL, EVAL_FORMS),
        (&spans.result, RESULT, 1),
    ];
    fields.sort_unstable_by_key(|field| field.0.start);
    let mut copied = span.start;
    for (place, field, forms) in fields {
        if place.is_empty() || place.start < copied || place.end > span.end {
            continue;
        }
        let fits = |&form: &u8| {
            let len = out.len();
            values.write(field, form, out);
            let same = out[len..] == text[place.clone()];
            out.truncate(len);
            same
        };
        if let Some(form) = (0..forms).find(fits) {
            quote(&text[copied..place.start], out);
            out.extend_from_slice(&[field, form]);
            copied = place.end;
        }
    }
    quote(&text[copied..span.end], out);
}

/// Appends a template with no fields.
pub fn quote(mut text: &[u8], out: &mut Vec<u8>) {
    while let [control, rest @ ..] = copy_plain(text, out) {
        out.extend_from_slice(&[LITERAL, *control]);
        text = rest;
    }
}
