//! Reads a game's result in the spellings that real files have, such as `½-½` and `1:0`.
//! The lexer uses it on the movetext, and the general reader on the Result tag.

use crate::word::Outcome;

/// A score in half points, and its length.
fn score_at(text: &[u8]) -> Option<(u8, usize)> {
    match text {
        [b'1', b'/', b'2', ..] | [b'0', b'.' | b',', b'5', ..] => Some((1, 3)),
        // `½` in UTF-8 and in Latin-1.
        [0xC2, 0xBD, ..] => Some((1, 2)),
        [0xBD, ..] => Some((1, 1)),
        [b'1', ..] => Some((2, 1)),
        [b'0', ..] => Some((0, 1)),
        _ => None,
    }
}

/// The result that starts a text, in any of its spellings, and its length.
pub fn result_at(text: &[u8]) -> Option<(Outcome, usize)> {
    if text.first() == Some(&b'*') {
        return Some((Outcome::Unknown, 1));
    }
    let (white, white_len) = score_at(text)?;
    let past_space = |at: usize| at + usize::from(text.get(at) == Some(&b' '));
    let dash = past_space(white_len);
    let dash_len = match text[dash..] {
        // A hyphen, a colon, or a longer dash in Windows-1252 or in UTF-8.
        [b'-' | b':' | 0x96 | 0x97, ..] => 1,
        [0xE2, 0x80, 0x90..=0x94, ..] => 3,
        _ if white == 1 && text.get(white_len).is_none_or(u8::is_ascii_whitespace) => {
            return Some((Outcome::Draw, white_len));
        }
        _ => return None,
    };
    let second = past_space(dash + dash_len);
    let (black, black_len) = score_at(&text[second..])?;
    let outcome = match (white, black) {
        (2, 0) => Outcome::WhiteWon,
        (0, 2) => Outcome::BlackWon,
        (1, 1) => Outcome::Draw,
        // That is castling.
        (0, 0) => return None,
        // An arbiter's score, such as `1/2-0`, ends the game but is none of PGN's results.
        _ => Outcome::Unknown,
    };
    let len = second + black_len;
    (!text.get(len).is_some_and(u8::is_ascii_digit)).then_some((outcome, len))
}
