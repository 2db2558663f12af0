//! Recognises bytes that are not text, such as a compressed file joined to a plain one.
//! They may hold games that cannot be read, so they always make a problem game.

/// Whether a byte never occurs in text. White space and the end-of-file mark of DOS do.
#[inline]
pub fn is_control(byte: u8) -> bool {
    matches!(byte, 0..=0x08 | 0x0E..=0x19 | 0x1B..=0x1F)
}

/// What the binary data at the start of `text` is, if it starts with any.
pub fn kind_at(text: &[u8]) -> Option<&'static str> {
    Some(match text {
        [0x1F, 0x8B, ..] => "gzip data",
        // A frame, and the skippable frame with which pzstd starts.
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [b'P', 0x2A, 0x4D, 0x18, ..] => "zstd data",
        [0xFD, b'7', b'z', b'X', b'Z', ..] => "xz data",
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => "bzip2 data",
        [b'P', b'K', 3, 4, ..] => "zip data",
        [0xFF, 0xFE, ..]
        | [0xFE, 0xFF, ..]
        | [b'[', 0, ..]
        | [0, b'\t'..=b'~', 0, b'\t'..=b'~', ..] => "UTF-16",
        [first, ..] if is_control(*first) => "binary data",
        _ => return None,
    })
}

/// The cause of a problem game, if `text` holds binary data.
pub fn cause_in(text: &[u8]) -> Option<String> {
    let kind = (0..text.len()).find_map(|at| kind_at(&text[at..]))?;
    Some(format!("the text holds {kind}, which is not read"))
}
