//! Takes a move's comment apart for the replay: its words, what it draws on the board, an engine's
//! line, and the engine's other figures.

use serde::Serialize;

use p16_chess::game::decode_text;
use p16_chess::pgn::notes::{Omit, add_comment};
use p16_chess::pgn::parse_move;

const MOST_SHAPES: usize = 64;

#[derive(Default, Serialize)]
pub struct Comment {
    /// What a reader wants to see in the list of moves.
    #[serde(rename = "comment", skip_serializing_if = "String::is_empty")]
    words: String,
    /// Items such as `n=1077932204`, and commands that the page does not know.
    #[serde(skip_serializing_if = "String::is_empty")]
    details: String,
    /// Arrows and circles, such as `Ge2e4` and `Rd5`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shapes: Vec<String>,
}

fn join(text: &mut String, separator: &str, more: &str) {
    if !more.is_empty() {
        text.push_str(if text.is_empty() { "" } else { separator });
        text.push_str(more);
    }
}

/// A colour's letter, and one or two squares.
fn is_shape(text: &str) -> bool {
    let is_square = |square: &[u8]| matches!(square, [b'a'..=b'h', b'1'..=b'8']);
    matches!(text.as_bytes(), [b'A'..=b'Z', squares @ ..]
        if matches!(squares.len(), 2 | 4) && squares.chunks(2).all(is_square))
}

/// Whether an item of a list reads `name=value`, as a promotion such as `e8=Q` only seems to.
fn is_figure(item: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|it: char| it.is_ascii_alphabetic())
            && name.chars().all(|it| it.is_ascii_alphanumeric())
            && parse_move(name.as_bytes()).is_none()
    };
    item.split_once('=').is_some_and(|(name, _)| is_name(name))
}

impl Comment {
    /// Adds a comment's token, without the values that the page shows by themselves. `take_line` is
    /// offered the text of each engine line in it, and says whether it could be played.
    pub fn add(&mut self, token: &[u8], shown: Omit, mut take_line: impl FnMut(&str) -> bool) {
        let text = decode_text(token);
        let text = text.trim_matches(['{', '}', ';']).trim();
        let commands = text.split("[%").skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
        commands.for_each(|command| self.add_command(command));

        let mut words = None;
        add_comment(&mut words, token, Omit { commands: true, ..shown });
        let words = words.unwrap_or_default();
        // Arena writes its line in brackets, and then a score such as `+0.06/19`.
        let after_bracket = text.split_once(')').and_then(|(_, it)| it.split_whitespace().next());
        let has_score =
            after_bracket.is_some_and(|it| it.contains('/') && it.ends_with(char::is_numeric));
        let rest = match words.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            Some((line, rest)) if has_score && take_line(line) => rest.trim_start(),
            _ => &words,
        };
        // A person writes no list of figures.
        let figures = text.split(',').filter(|item| is_figure(item.trim())).count();
        if figures < 2 && !text.ends_with(',') && !text.contains("pv=") {
            return join(&mut self.words, " ", rest);
        }
        let mut prose = String::new();
        for item in rest.split(", ") {
            let figure = item.trim_end_matches(',');
            match figure.strip_prefix("pv=").map(|line| line.trim_matches('"')) {
                Some(line) if line.is_empty() || take_line(line) => {}
                _ if is_figure(figure) => join(&mut self.details, ", ", figure),
                _ => join(&mut prose, ", ", item),
            }
        }
        join(&mut self.words, " ", &prose);
    }

    /// Adds what stands inside `[%` and `]`.
    fn add_command(&mut self, command: &str) {
        let (name, argument) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
        let colour = match name {
            "clk" | "emt" | "eval" | "evp" | "timestamp" => return,
            "cal" | "csl" => "",
            // chess.com names no colour, and adds settings after a semicolon.
            "c_arrow" => "Y",
            "c_highlight" => "R",
            _ => return join(&mut self.details, ", ", command),
        };
        let squares = argument.split(',').filter_map(|item| item.trim().split(';').next());
        let shapes = squares.map(|it| format!("{colour}{it}")).filter(|shape| is_shape(shape));
        self.shapes.extend(shapes.take(MOST_SHAPES - self.shapes.len()));
    }

    /// Adds text that stays as it is.
    pub fn add_text(&mut self, text: &[u8]) {
        join(
            &mut self.words,
            " ",
            &decode_text(text).split_whitespace().collect::<Vec<_>>().join(" "),
        );
    }
}
