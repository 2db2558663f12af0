//! Filters on what is said of a game's moves: clocks, evaluations, marks, comments and side lines.

use super::condition::{Condition, Cost, Filter, ListedBlock, Verdict, list};
use super::tag::lower_case;
use crate::archive::{ColumnSet, facts};
use crate::batch::Batch;
use p16_chess::error::Result;
use p16_chess::game::{Mark, ParsedGame};
use p16_chess::pgn::notes::{Event, Omit, Walker, write_words};
use p16_codec::{Block, DecodeResult, Need};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Note {
    Clocks,
    Evals,
    Marks,
    /// Those with more than a time or an evaluation.
    Comments,
    SideLines,
}

/// The game has all of these.
#[derive(Debug)]
pub struct Has(Vec<Note>);

pub(super) fn read_has(text: &str) -> Result<Filter, String> {
    let read = |text: &str| match text {
        "clocks" => Some(Note::Clocks),
        "evals" => Some(Note::Evals),
        "marks" => Some(Note::Marks),
        "comments" => Some(Note::Comments),
        "variations" => Some(Note::SideLines),
        _ => None,
    };
    Ok(Filter::of(Has(list(text, "clocks, evals, comments, variations or marks", read)?)))
}

impl Note {
    /// What is read of a game that has no comments or side lines.
    fn plain_need(self) -> Need<'static> {
        let [clocks, evals, marks] = [Note::Clocks, Note::Evals, Note::Marks].map(|it| self == it);
        Need { clocks, evals, marks, ..Need::default() }
    }

    fn is_in(
        self,
        block: &mut Block,
        game: usize,
        parsed: &mut ParsedGame,
        walker: &mut Walker,
    ) -> DecodeResult<bool> {
        facts::fill(block, game, self.plain_need(), parsed)?;
        let mut is_found = false;
        match self {
            Note::Clocks => {
                return Ok(parsed
                    .clocks
                    .iter()
                    .chain(&parsed.stated.clocks)
                    .any(|it| it.millis().is_some()));
            }
            Note::Evals => return Ok(parsed.scores().any(|score| score.is_some())),
            Note::Marks if parsed.marks.iter().any(|&mark| mark != Mark::NONE) => return Ok(true),
            _ if !block.has_notes(game)? => return Ok(false),
            _ => block.fill(game, Need::NOTES, parsed)?,
        }
        if self == Note::Comments {
            let (omit, mut words) =
                (Omit { times: true, evals: true, commands: false }, Vec::new());
            walker.comments(parsed, |token| {
                if words.is_empty() {
                    write_words(token, omit, &mut words);
                }
            })?;
            return Ok(!words.is_empty());
        }
        walker.walk(parsed, true, |event| {
            is_found |= matches!(
                (self, event),
                (Note::Marks, Event::Nag(1..))
                    | (Note::SideLines, Event::Move { after: Some(_), .. })
            );
        })?;
        Ok(is_found)
    }
}

impl Condition for Has {
    fn needs(&self) -> (Cost, ColumnSet) {
        let has = |note| self.0.contains(&note);
        let need = Need {
            clocks: has(Note::Clocks),
            evals: has(Note::Evals),
            marks: has(Note::Marks),
            ..Need::default()
        };
        (
            Cost::Notes,
            if has(Note::Comments) || has(Note::SideLines) { Need::NOTES } else { need }.into(),
        )
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let (mut parsed, mut walker) = (ParsedGame::default(), Walker::default());
        batch.map(|block, game| {
            for note in &self.0 {
                if !note.is_in(block, game, &mut parsed, &mut walker)? {
                    return Ok(Some(false));
                }
            }
            Ok(Some(true))
        })
    }

    fn may_pass(&self, block: ListedBlock<'_>) -> bool {
        let summary = &block.info.summary;
        let may_have = |note: &Note| match note {
            Note::Clocks => summary.has_clocks,
            Note::Evals => summary.has_evals,
            Note::Marks => true,
            Note::Comments | Note::SideLines => false,
        };
        !summary.lacks_notes || self.0.iter().all(may_have)
    }
}

/// Some comment contains a text.
#[derive(Debug)]
pub struct Comment {
    /// In lower case, with single spaces.
    text: String,
    /// Whether it could be in a comment that has only a clock or an evaluation.
    may_be_in_value: bool,
}

fn searchable(text: &str) -> String {
    lower_case(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub(super) fn read_comment(text: &str) -> Result<Filter, String> {
    let text = searchable(text);
    let is_in_value = |word: &str| "clk".contains(word) || "eval".contains(word);
    let may_be_in_value = text.split(|letter: char| !letter.is_alphabetic()).all(is_in_value);
    Ok(Filter::of(Comment { text, may_be_in_value }))
}

impl Condition for Comment {
    fn needs(&self) -> (Cost, ColumnSet) {
        (Cost::Notes, Need::NOTES.into())
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let (mut parsed, mut walker, mut words) =
            (ParsedGame::default(), Walker::default(), Vec::new());
        batch.map(|block, game| {
            let mut is_found = false;
            if self.may_be_in_value || block.has_notes(game)? {
                block.fill(game, Need::NOTES, &mut parsed)?;
                walker.comments(&parsed, |token| {
                    if !is_found {
                        words.clear();
                        write_words(token, Omit::default(), &mut words);
                        is_found =
                            searchable(&String::from_utf8_lossy(&words)).contains(&self.text);
                    }
                })?;
            }
            Ok(Some(is_found))
        })
    }

    fn may_pass(&self, block: ListedBlock<'_>) -> bool {
        self.may_be_in_value || !block.info.summary.lacks_notes
    }
}
