//! Makes any text safe to show. Names of files, members, tags and players come from strangers, and
//! a terminal obeys the control codes in them.

use std::fmt::Display;
use std::io::{self, Write};

/// The text with each character that a terminal would obey written as `\u001b`.
///
/// Line ends are among them, so the result is one line. The notation is that of JSON, so a line of
/// JSON keeps its exact value.
pub fn escape(text: impl Display) -> String {
    let mut escaped = String::new();
    for character in text.to_string().chars() {
        if is_terminal_control(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Writes JSON with `escape` applied to its texts.
pub struct EscapingJson;

impl serde_json::ser::Formatter for EscapingJson {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        out.write_all(escape(text).as_bytes())
    }
}

fn is_terminal_control(character: char) -> bool {
    let is_line_separator = matches!(character, '\u{2028}' | '\u{2029}');
    // Unicode's Bidi_Control characters reorder the rest of the line.
    let is_bidi_control = matches!(
        character,
        '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}'
    );
    character.is_control() || is_line_separator || is_bidi_control
}
