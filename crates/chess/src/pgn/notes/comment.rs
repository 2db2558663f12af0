//! The words of a comment, with or without the values in it.

use super::scan::{Value, for_each_value, inside};
use crate::game::decode_text;

/// Which values to leave out of a comment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Omit {
    /// The time left and the time used.
    pub times: bool,
    /// Evaluations, with their depths.
    pub evals: bool,
    /// All that is written like `[%clk 0:01:00]`.
    pub commands: bool,
}

/// Appends the words of a comment's token in UTF-8, each after a space.
pub fn write_words(token: &[u8], omit: Omit, out: &mut Vec<u8>) {
    let text = decode_text(inside(token));
    let mut write = |text: &str| {
        let is_space = |letter: char| {
            matches!(letter, ' ' | '\u{A0}') || letter.is_control() || letter == '\u{FEFF}'
        };
        for word in text.split(is_space).filter(|word| !word.is_empty()) {
            out.push(b' ');
            out.extend_from_slice(word.as_bytes());
        }
    };
    let mut copied = 0;
    if omit != Omit::default() {
        for_each_value(&text, |place, value| {
            let is_omitted = match value {
                Value::Left(_) | Value::Spent(_) | Value::Timestamp(_) => omit.times,
                Value::Score(_) | Value::Depth(_) | Value::EvalCommand(..) | Value::Profile(_) => {
                    omit.evals
                }
                Value::OtherCommand => false,
            };
            if is_omitted || omit.commands && text[place.clone()].starts_with("[%") {
                write(&text[copied..place.start.max(copied)]);
                copied = place.end;
            }
        });
    }
    write(&text[copied..]);
}

/// Adds the words of a comment's token to those that are there.
pub fn add_comment(comment: &mut Option<String>, token: &[u8], omit: Omit) {
    let mut words = Vec::new();
    write_words(token, omit, &mut words);
    if !words.is_empty() {
        let words = &words[usize::from(comment.is_none())..];
        comment.get_or_insert_default().push_str(&decode_text(words));
    }
}
