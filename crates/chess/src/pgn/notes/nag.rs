//! The numbers that the PGN standard has for marks and symbols.

use crate::game::decode_text;

/// The NAG that a token such as `$14`, `?!` or `+-` stands for.
pub fn nag(token: &[u8]) -> Option<u8> {
    Some(match &*decode_text(token) {
        "!" => 1,
        "?" => 2,
        "‼" => 3,
        "⁇" => 4,
        "⁉" => 5,
        "⁈" => 6,
        "□" => 7,
        "=" => 10,
        "∞" | "~" => 13,
        "+=" | "+/=" | "⩲" => 14,
        "=+" | "=/+" | "⩱" => 15,
        "+/-" | "±" => 16,
        "-/+" | "∓" => 17,
        "+-" | "+:-" => 18,
        "-+" | "-:+" => 19,
        "+--" => 20,
        "--+" => 21,
        "⨀" => 22,
        "⟳" => 32,
        "↑" => 36,
        "→" => 40,
        "=/∞" => 44,
        "⇆" => 132,
        "∆" => 140,
        "TN" => 146,
        other => match other.as_bytes() {
            [b'!', b'!', ..] => 3,
            [b'?', b'?', ..] => 4,
            [b'!', b'?', ..] => 5,
            [b'?', b'!', ..] => 6,
            _ => other.strip_prefix('$')?.parse().ok()?,
        },
    })
}
