//! Bytes of a PGN as text: compared, and read as Unicode for showing and searching.
//! Archives keep the bytes.

use std::borrow::Cow;
use std::ops::Range;

/// What Windows-1252 puts at 0x80 to 0x9F. Elsewhere it agrees with Unicode.
const HIGH_CONTROLS: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ";

/// Reads text as UTF-8 if it is that, and otherwise as Windows-1252.
pub fn decode_text(text: &[u8]) -> Cow<'_, str> {
    let letter = |&byte: &u8| {
        let special =
            usize::from(byte).checked_sub(0x80).and_then(|at| HIGH_CONTROLS.chars().nth(at));
        special.unwrap_or(char::from(byte))
    };
    str::from_utf8(text).map_or_else(|_| text.iter().map(letter).collect(), Cow::Borrowed)
}

/// The beginning of a text, fit to be quoted in a one-line message.
pub fn excerpt(text: &[u8]) -> String {
    const LONGEST: usize = 100;
    let decoded = decode_text(&text[..text.len().min(LONGEST)]);
    let mut line: String =
        decoded.chars().map(|c| if c.is_control() { '\u{FFFD}' } else { c }).collect();
    if text.len() > LONGEST {
        line.push_str("...");
    }
    line
}

/// Appends `text[place]`. A copy of a fixed length, cut back after, is quicker for short texts.
#[inline(always)]
pub fn append(out: &mut Vec<u8>, text: &[u8], place: Range<usize>) {
    const FIXED: usize = 32;
    match text.get(place.start..place.start + FIXED).filter(|_| place.len() <= FIXED) {
        Some(more) => {
            let len = out.len() + place.len();
            out.extend_from_slice(more);
            out.truncate(len);
        }
        None => out.extend_from_slice(&text[place]),
    }
}

/// `a == b`, without the call into the C library, which costs more than short texts do.
#[inline(always)]
pub fn is_same(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(text: &[u8]) -> (Option<&[u8; N]>, Option<&[u8; N]>) {
        (text.first_chunk(), text.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            0 => true,
            1..=3 => (a[0] == b[0]) & (a[a.len() / 2] == b[a.len() / 2]) & (a.last() == b.last()),
            4..=8 => ends::<4>(a) == ends(b),
            9..=16 => ends::<8>(a) == ends(b),
            17..=32 => ends::<16>(a) == ends(b),
            _ => a == b,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_is_not_utf8_is_windows_1252() {
        assert_eq!(decode_text("Réti".as_bytes()), "Réti");
        assert_eq!(decode_text(b"R\xE9ti \x80\x8A\x9F\xA0"), "Réti €ŠŸ\u{A0}");
    }

    #[test]
    fn texts_of_any_length_differ_wherever_a_byte_does() {
        for len in 0..40 {
            let text = vec![7; len];
            assert!(is_same(&text, &text.clone()) && !is_same(&text, &vec![7; len + 1]));
            for at in 0..len {
                let mut other = text.clone();
                other[at] = 8;
                assert!(!is_same(&text, &other), "{at} of {len}");
            }
        }
    }
}
