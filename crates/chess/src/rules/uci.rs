//! Moves in UCI notation. A word alone does not say whether it promotes.

use super::San;
use crate::word::{Action, Word};

/// A move's UCI, given its SAN.
pub fn text(word: Word, san: San) -> String {
    let mut text = Vec::new();
    write(word, san.padded().contains(&b'='), &mut text);
    text.into_iter().map(char::from).collect()
}

#[inline(always)]
pub fn write(word: Word, promotes: bool, out: &mut Vec<u8>) {
    match word.action() {
        Action::Null => out.extend_from_slice(b"0000"),
        Action::Drop { role, to } => {
            out.extend_from_slice([[role.letter(), b'@'], to.name()].as_flattened())
        }
        Action::Move { from, to, promotion } => {
            out.extend_from_slice([from.name(), to.name()].as_flattened());
            if promotes {
                out.push(promotion.letter().to_ascii_lowercase());
            }
        }
    }
}
