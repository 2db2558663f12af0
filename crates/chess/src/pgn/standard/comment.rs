//! Comments and marks in export format.

use super::Strip;
use crate::game::decode_text;

/// Appends the words of a comment's token, each after a space. Braces inside it become round.
pub fn write_words(token: &[u8], strip: Strip, out: &mut Vec<u8>) {
    let inner = match token {
        [b'{', inner @ .., b'}'] | [b'{' | b';', inner @ ..] | inner => inner,
    };
    let mut text = decode_text(inner);
    for (command, is_stripped) in
        [("[%clk", strip.clocks), ("[%emt", strip.clocks), ("[%eval", strip.evals)]
    {
        if is_stripped && text.contains(command) {
            text = without_command(&text, command).into();
        }
    }
    let is_space = |letter: char| letter == ' ' || letter.is_control() || letter == '\u{FEFF}';
    for word in text.split(is_space).filter(|word| !word.is_empty()) {
        out.push(b' ');
        out.extend(word.bytes().map(|byte| match byte {
            b'{' => b'(',
            b'}' => b')',
            byte => byte,
        }));
    }
}

fn without_command(text: &str, command: &str) -> String {
    let mut parts = text.split(command);
    let mut kept = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once(']').filter(|_| part.starts_with(char::is_whitespace)) {
            Some((_, rest)) => kept.extend([" ", rest]),
            None => kept.extend([command, part]),
        }
    }
    kept
}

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
