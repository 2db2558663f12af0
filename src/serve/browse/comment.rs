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
    /// Items such as `n=1077932204`.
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
    item.split_once('=').is_some_and(|(name, value)| is_name(name) && !value.is_empty())
}

impl Comment {
    /// Adds a comment's token. `take_line` is offered the text of each engine line in it, and says
    /// whether it could be played. Times and evaluations are left out if the page `shows_values`.
    pub fn add(
        &mut self,
        token: &[u8],
        shows_values: bool,
        mut take_line: impl FnMut(&str) -> bool,
    ) {
        let text = decode_text(token);
        let commands = ["[%cal", "[%csl"].into_iter().flat_map(|start| text.split(start).skip(1));
        let shapes = commands.flat_map(|rest| rest.split(']').next().unwrap_or("").split(','));
        let shapes = shapes.map(str::trim).filter(|shape| is_shape(shape)).map(String::from);
        self.shapes.extend(shapes.take(MOST_SHAPES - self.shapes.len()));

        let mut words = None;
        add_comment(
            &mut words,
            token,
            Omit { times: shows_values, evals: shows_values, commands: true },
        );
        let words = words.unwrap_or_default();
        // Arena writes its line first, in brackets.
        let rest = match words.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            Some((line, rest)) if take_line(line) => rest.trim_start(),
            _ => &words,
        };
        let mut prose = String::new();
        for item in rest.split(", ") {
            match item.trim_end_matches(',') {
                line if line
                    .strip_prefix("pv=")
                    .is_some_and(|it| take_line(it.trim_matches('"'))) => {}
                figure if is_figure(figure) => join(&mut self.details, ", ", figure),
                _ => join(&mut prose, ", ", item),
            }
        }
        join(&mut self.words, " ", &prose);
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
