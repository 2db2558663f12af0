//! UTF-16 is read as UTF-8 and turned back on the way out. Any bytes survive the trip: a lone
//! surrogate takes three bytes as if it were a letter, and an odd last byte takes two of its own.

use std::borrow::Cow;

/// How the source encodes the text that was parsed. The numbers are in the format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// The bytes are parsed as they are, whether it is UTF-8 or not.
    #[default]
    Bytes = 0,
    Utf16Le = 1,
    Utf16Be = 2,
}

/// An odd last byte `b` becomes `ODD_BYTE + b / 64` and `0x80 + b % 64`, which UTF-8 never uses.
const ODD_BYTE: u8 = 0xF8;

impl Encoding {
    pub const ALL: [Encoding; 3] = [Encoding::Bytes, Encoding::Utf16Le, Encoding::Utf16Be];
    /// How many bytes `detect` looks at.
    pub const SIGN_LEN: usize = 8;

    /// By the byte order mark, or else by the zeros beside the first letters.
    pub fn detect(start: &[u8]) -> Encoding {
        match start {
            [0xFF, 0xFE, ..] | [1..=127, 0, 1..=127, 0, 1..=127, 0, ..] => Encoding::Utf16Le,
            [0xFE, 0xFF, ..] | [0, 1..=127, 0, 1..=127, 0, 1..=127, ..] => Encoding::Utf16Be,
            _ => Encoding::Bytes,
        }
    }

    /// Appends UTF-16 `source` as UTF-8, and returns how many bytes it used. Unless the source
    /// ends here, it leaves any last bytes that may be the start of a letter.
    pub fn to_utf8(self, source: &[u8], is_end: bool, out: &mut Vec<u8>) -> usize {
        let unit = |&pair: &[u8; 2]| match self {
            Encoding::Utf16Be => u16::from_be_bytes(pair),
            _ => u16::from_le_bytes(pair),
        };
        let (mut pairs, odd) = source.as_chunks();
        if !is_end && pairs.last().is_some_and(|last| (0xD800..0xDC00).contains(&unit(last))) {
            pairs = &pairs[..pairs.len() - 1];
        }
        for letter in char::decode_utf16(pairs.iter().map(unit)) {
            match letter.map_err(|error| error.unpaired_surrogate()) {
                Ok(letter) if letter.is_ascii() => out.push(letter as u8),
                Ok(letter) => out.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()),
                // UTF-8's three-byte form: 1110_1101, then six bits in each of two bytes.
                Err(lone) => {
                    out.extend([0xED, 0x80 | (lone >> 6) as u8 & 63, 0x80 | lone as u8 & 63])
                }
            }
        }
        if let (true, [byte]) = (is_end, odd) {
            out.extend([ODD_BYTE | byte >> 6, 0x80 | byte & 63]);
        }
        if is_end { source.len() } else { 2 * pairs.len() }
    }

    /// The text to parse for these bytes of a source.
    pub fn parsed(self, source: &[u8]) -> Cow<'_, [u8]> {
        if self == Encoding::Bytes {
            return source.into();
        }
        let mut text = Vec::new();
        self.to_utf8(source, true, &mut text);
        text.into()
    }

    /// The bytes that the source had for a parsed text. `None` if no bytes give that text.
    pub fn source(self, text: &[u8]) -> Option<Cow<'_, [u8]>> {
        if self == Encoding::Bytes { Some(text.into()) } else { self.to_utf16(text).map(Cow::from) }
    }

    /// The UTF-16 that `to_utf8` made this text from. `None` if it cannot have.
    pub fn to_utf16(self, mut text: &[u8]) -> Option<Vec<u8>> {
        let mut out = Vec::with_capacity(2 * text.len());
        while let Some(&first) = text.split_off_first() {
            // As in UTF-8: the number of bytes that follow, and the high bits of the code.
            let (more, bits) = match first {
                0..0x80 => (0, first),
                0xC0..0xE0 => (1, first & 31),
                0xE0..0xF0 => (2, first & 15),
                0xF0..ODD_BYTE => (3, first & 7),
                ODD_BYTE..0xFC => (1, first & 3),
                _ => return None,
            };
            let rest = text.split_off(..more)?.iter();
            let code = rest.fold(u32::from(bits), |code, byte| code << 6 | u32::from(byte & 63));
            let mut put = |unit: u16| match self {
                Encoding::Utf16Be => out.extend(unit.to_be_bytes()),
                _ => out.extend(unit.to_le_bytes()),
            };
            match u16::try_from(code) {
                Ok(byte) if first >= ODD_BYTE => out.push(byte as u8),
                Ok(unit) => put(unit),
                Err(_) => {
                    char::from_u32(code)?.encode_utf16(&mut [0; 2]).iter().copied().for_each(put)
                }
            }
        }
        Some(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::random::Random;

    #[test]
    fn any_bytes_survive_being_read_as_utf16_in_two_pieces() {
        let mut random = Random::new(8);
        for round in 0..5000 {
            let encoding = Encoding::ALL[1 + round % 2];
            let byte = |_| *random.pick(b"\0\0a\x07\xD8\xDB\xDC\xDF\xFF\xE9").unwrap();
            let source: Vec<u8> = (0..round % 13).map(byte).collect();
            let mut whole = Vec::new();
            let mut pieces = Vec::new();
            encoding.to_utf8(&source, true, &mut whole);
            let used = encoding.to_utf8(&source[..random.below(source.len())], false, &mut pieces);
            encoding.to_utf8(&source[used..], true, &mut pieces);
            assert_eq!(pieces, whole);
            assert_eq!(encoding.to_utf16(&whole), Some(source));
        }
    }
}
