//! Line ends. A game whose lines all end alike is read and stored as if they ended in line feeds,
//! and its own kind of line end is put back when it is rendered.

use crate::game::style::LineEnd;

/// The text with line feeds, in `buffer` if it had to change. Mixed ends are left as they are.
pub fn normalize<'a>(text: &'a [u8], buffer: &'a mut Vec<u8>) -> (LineEnd, &'a [u8]) {
    if memchr::memchr(b'\r', text).is_none() {
        return (LineEnd::Lf, text);
    }
    let returns = memchr::memchr_iter(b'\r', text).count();
    buffer.clear();
    let feeds = memchr::memchr_iter(b'\n', text).count();
    if feeds == 0 {
        buffer.extend(text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }));
        return (LineEnd::Cr, buffer);
    }
    if feeds == returns && replace(text, b"\r\n", b"\n", buffer) == feeds {
        return (LineEnd::CrLf, buffer);
    }
    (LineEnd::Lf, text)
}

/// Undoes `normalize` on `text[start..]`.
pub fn restore(line_end: LineEnd, text: &mut Vec<u8>, start: usize, scratch: &mut Vec<u8>) {
    let ending: &[u8] = match line_end {
        LineEnd::Lf => return,
        LineEnd::CrLf => b"\r\n",
        LineEnd::Cr => b"\r",
    };
    scratch.clear();
    scratch.extend_from_slice(&text[start..]);
    text.truncate(start);
    replace(scratch, b"\n", ending, text);
}

/// Appends `text` with each `old`, which ends in a line feed, replaced. Returns how many were.
pub fn replace(text: &[u8], old: &[u8], new: &[u8], out: &mut Vec<u8>) -> usize {
    let mut copied = 0;
    let mut count = 0;
    for feed in memchr::memchr_iter(b'\n', text) {
        if let Some(line) = text[copied..=feed].strip_suffix(old) {
            out.extend_from_slice(line);
            out.extend_from_slice(new);
            copied = feed + 1;
            count += 1;
        }
    }
    out.extend_from_slice(&text[copied..]);
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_text_comes_back() {
        for code in 0..3usize.pow(7) {
            let text: Vec<u8> =
                (0..7).map(|place| b"a\r\n"[code / 3usize.pow(place) % 3]).collect();
            let mut buffer = Vec::new();
            let (line_end, normal) = normalize(&text, &mut buffer);
            let mut back = normal.to_vec();
            restore(line_end, &mut back, 0, &mut Vec::new());
            assert_eq!(back, text);
        }
    }
}
