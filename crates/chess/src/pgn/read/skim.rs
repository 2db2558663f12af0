//! Passes over the common tokens of a movetext, several bytes at a time. Each function stops where
//! the lexer would end a token, and gives up on anything that is not plain.

use crate::pgn::swar::{self, EACH_BYTE, ShortText, below, equal, first_index, load};
use crate::rules::San;

/// Past one space or line feed, if there is one.
#[inline(always)]
pub fn past_space(text: &[u8], at: usize) -> usize {
    at + usize::from(matches!(text.get(at), Some(b' ' | b'\n')))
}

/// The end of the comment that opens at `at`, if it holds no other brace and no quote,
/// and whether it holds a `%`.
#[inline(always)]
pub fn comment_end(text: &[u8], at: usize) -> Option<(usize, bool)> {
    let ends = |text| equal(text, b'}') | equal(text, b'{') | equal(text, b'"') | below(text, 1);
    let stop = swar::find(text, at + 1, |text| ends(text) | equal(text, b'%'));
    let end = if text.get(stop) == Some(&b'%') { swar::find(text, stop, ends) } else { stop };
    (text.get(end) == Some(&b'}')).then_some((end + 1, end > stop))
}

/// What stands at `at` up to a space, a control byte, `!` or `?`. Eight letters count as none.
#[inline(always)]
pub fn move_at(text: &[u8], at: usize) -> San {
    let letters = load(text, at);
    San::cut(letters, first_index(below(letters, b'"') | equal(letters, b'?')) % 8)
}

/// The end of a side line whose `(` ends at `at`, if it holds only moves, numbers and marks.
pub fn side_line_end(text: &[u8], at: usize) -> Option<usize> {
    static IS_PLAIN: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 256 {
            // `Z` would let in the start of a bzip2 file.
            table[byte] = matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Y' | b'0'..=b'9')
                || matches!(byte as u8, b' ' | b'\n' | b'.' | b'+' | b'#' | b'=' | b'-')
                || matches!(byte as u8, b'!' | b'?' | b'$');
            byte += 1;
        }
        table
    };
    let end = at + text[at..].iter().position(|&byte| !IS_PLAIN[usize::from(byte)])?;
    (text[end] == b')').then_some(end + 1)
}

/// The length of a move number from 2 to 9999 with its dots, if one starts these eight bytes.
#[inline(always)]
fn later_number_len(letters: u64) -> Option<usize> {
    let values = letters ^ (EACH_BYTE * u64::from(b'0'));
    // Adding this carries into the top bit of the first byte that is above 9.
    let digits = first_index((values.wrapping_add(EACH_BYTE * 0x76) | values) & EACH_BYTE << 7);
    let rest = letters >> (8 * digits.min(4));
    let dots = first_index(rest ^ (EACH_BYTE * u64::from(b'.')));
    let is_later = values as u8 > 1 || values as u8 == 1 && digits > 1;
    let is_number = (1..=4).contains(&digits) && ShortText::new(b".").starts(rest) && dots < 4;
    (is_later && is_number).then_some(digits + dots)
}

/// From the end of a token, passes over plain moves, simple comments and move numbers above 1.
pub fn past_plain_moves(text: &[u8], mut at: usize) -> usize {
    loop {
        let start = past_space(text, at);
        let letters = load(text, start);
        let end = match letters as u8 {
            b'{' => comment_end(text, start).map(|(end, _)| end),
            b'0'..=b'9' => later_number_len(letters).map(|len| start + len),
            _ => Some(move_at(text, start)).filter(|it| it.is_plain()).map(|it| start + it.len()),
        };
        let Some(end) = end else { return at };
        at = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pgn::read::lex::{Lexer, TokenKind};
    use crate::rules::random::Random;

    #[test]
    fn only_harmless_tokens_of_the_lexer_are_passed_over() {
        const PIECES: [&str; 24] = [
            "e4",
            "Nxf3+",
            "exd5",
            "12.",
            "7...",
            "1.",
            "10",
            "0",
            "1-0",
            "....",
            " ",
            " ",
            " ",
            " ",
            " ",
            "\n",
            "{a}",
            "{",
            "}",
            "\"",
            ")",
            "(Q)",
            "BZh91AY",
            "[A \"b\"]",
        ];
        let mut random = Random::new(31);
        let (mut passed, mut closed) = (0, 0);
        for _ in 0..50_000 {
            let text: String = (0..8).map(|_| *random.pick(&PIECES).unwrap()).collect();
            let kinds_up_to = |end: usize| {
                let mut lexer = Lexer::new(text.as_bytes(), 0);
                let tokens = std::iter::from_fn(|| (lexer.offset() < end).then(|| lexer.next()));
                let kinds: Vec<TokenKind> = tokens.map(|token| token.kind).collect();
                assert_eq!(lexer.offset(), end, "{text:?}");
                kinds
            };
            for kind in kinds_up_to(past_plain_moves(text.as_bytes(), 0)) {
                use TokenKind::{Comment, Number, Word};
                assert!(matches!(kind, Word | Comment | Number { value: 2.., .. }), "{text:?}");
                passed += 1;
            }
            if let Some(end) = side_line_end(text.as_bytes(), 0) {
                let mut kinds = kinds_up_to(end);
                assert_eq!(kinds.pop(), Some(TokenKind::CloseSideLine), "{text:?}");
                assert!(!kinds.contains(&TokenKind::Binary), "{text:?}");
                closed += 1;
            }
        }
        assert!(passed > 5000 && closed > 1000, "{passed} {closed}");
    }
}
