//! One parsed game: its tags, moves and notes, what the tags mean, and the layout of its text.

pub mod bare;
mod clocks;
mod date;
pub mod facts;
mod lichess_clock;
mod move_times;
mod name;
mod note;
mod start;
mod stated;
pub mod style;
mod tag_section;
mod text;
mod time_control;
mod trace;
pub mod uci;
mod writer;

pub use clocks::{CLOCK_TAGS, SIDE_CONTROL_TAGS, TimeControls};
pub use move_times::{MOVE_TIME_TAGS, MoveTimes};
pub use name::{fold_name, has_initial_of, is_same_name, name_words};
pub use note::{Clock, Mark, MarkSpelling, PackedEval, Score};
pub use start::read_start;
pub use stated::StatedValues;
pub use tag_section::{TagSection, TagTemplate};
pub use text::{append, decode_text, excerpt, is_same};
pub use trace::Trace;
pub use writer::RATING_CHANGE_TAG;

use std::borrow::Cow;

use crate::rules::{San, Start};
use crate::word::{Outcome, Word};
use style::{Edits, Style};

/// A parsed game, from which its text can be written again byte for byte.
/// Readers and decoders fill one over and over, so that its buffers are reused.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParsedGame {
    /// All the text before the movetext.
    pub tags: TagSection,
    pub start: Start,
    /// The main line, up to the problem if there is one.
    pub words: Vec<Word>,
    /// A mark for each ply, or empty if the game has none. The same holds for `clocks` and `evals`.
    /// Those two hold the numbers of the text. `clocks_left` and `score` say what they mean.
    pub marks: Vec<Mark>,
    pub clocks: Vec<Clock>,
    pub evals: Vec<PackedEval>,
    /// Empty until `pgn::notes::read_stated` has read them.
    pub stated: StatedValues,
    /// By the Result tag, else by the final token.
    pub outcome: Outcome,
    /// Why the main line cannot be replayed to its end.
    pub problem: Option<String>,
    /// How the movetext was written, and where the text departs from that.
    pub style: Style,
    pub edits: Edits,
    pub trace: Trace,
}

impl ParsedGame {
    /// Empty, with room for most games of a dump, so that its buffers seldom grow.
    pub fn with_room() -> ParsedGame {
        const PLIES: usize = 200;
        ParsedGame {
            tags: TagSection::with_room(),
            words: Vec::with_capacity(PLIES),
            clocks: Vec::with_capacity(PLIES),
            trace: Trace {
                rank_keys: Vec::with_capacity(PLIES),
                sans: Vec::with_capacity(PLIES),
                ..Trace::default()
            },
            ..ParsedGame::default()
        }
    }

    /// Empties all that belongs to the movetext.
    pub fn clear_movetext(&mut self) {
        self.words.clear();
        self.marks.clear();
        self.clocks.clear();
        self.evals.clear();
        self.stated.clear();
        self.edits.clear();
        self.trace.clear();
        self.outcome = Outcome::Unknown;
        self.problem = None;
    }

    #[inline]
    pub fn mark(&self, ply: usize) -> Mark {
        self.marks.get(ply).copied().unwrap_or_default()
    }

    #[inline]
    pub fn clock(&self, ply: usize) -> Clock {
        self.clocks.get(ply).copied().unwrap_or_default()
    }

    #[inline]
    pub fn eval(&self, ply: usize) -> PackedEval {
        self.evals.get(ply).copied().unwrap_or_default()
    }

    /// The main line in SAN. It is worked out unless the trace has it.
    pub fn sans(&self) -> Cow<'_, [San]> {
        self.first_sans(self.words.len())
    }

    /// The same for the first plies alone, or for all if there are fewer.
    pub fn first_sans(&self, plies: usize) -> Cow<'_, [San]> {
        let words = &self.words[..plies.min(self.words.len())];
        if self.trace.sans.len() == self.words.len() {
            return Cow::Borrowed(&self.trace.sans[..words.len()]);
        }
        let mut sans = Vec::with_capacity(words.len());
        if let Some(start) = self.start.position() {
            start.name_all(self.start.variant, words, &mut sans);
        }
        Cow::Owned(sans)
    }

    /// Brings `marks`, `clocks` and `evals` to one entry a ply, unless they are empty.
    pub fn pad_notes(&mut self) {
        fn pad<T: Default + Clone>(values: &mut Vec<T>, plies: usize) {
            if !values.is_empty() {
                values.resize(plies, T::default());
            }
        }
        pad(&mut self.marks, self.words.len());
        pad(&mut self.clocks, self.words.len());
        pad(&mut self.evals, self.words.len());
    }
}

/// Sets the entry for `ply` in a list that is filled in order, padding any gap before it.
#[inline]
pub fn set_at<T: Default + Clone>(values: &mut Vec<T>, ply: usize, value: T) {
    if values.len() != ply {
        values.resize(ply, T::default());
    }
    values.push(value);
}
