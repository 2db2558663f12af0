//! Recognises the JSON that chess sites export, so that its refusal can say how to get PGN.

use memchr::memmem;

/// How to get PGN instead, if a text starts as JSON does: with an object, or a list of objects.
pub fn advice(start: &[u8]) -> Option<&'static str> {
    let text = start.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(start).trim_ascii_start();
    let object = text.strip_prefix(b"[").unwrap_or(text).trim_ascii_start();
    let key = object.strip_prefix(b"{")?.trim_ascii_start().strip_prefix(b"\"")?;
    key[memchr::memchr(b'"', key)? + 1..].trim_ascii_start().strip_prefix(b":")?;
    // PGN may open with a comment that looks like an object, but what follows that is no JSON.
    let mut values =
        serde_json::Deserializer::from_slice(text).into_iter::<serde::de::IgnoredAny>();
    if values.any(|value| value.is_err_and(|error| !error.is_eof())) {
        return None;
    }
    let has = |word: &str| memmem::find(text, word.as_bytes()).is_some();
    Some(if has("chess.com") || has("\"time_class\"") {
        "chess.com gives PGN if /pgn is added to the address of a month's games"
    } else if has("lichess") || has("\"perf\"") || has("\"createdAt\"") {
        "Lichess gives PGN to a request with the header 'Accept: application/x-chess-pgn'"
    } else {
        "ask Lichess with the header 'Accept: application/x-chess-pgn', or add /pgn to the \
         address of a month's games at chess.com"
    })
}
