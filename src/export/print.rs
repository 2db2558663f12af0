//! Prints selected games, with the text made on all cores and written in order.

use std::ops::Range;
use std::path::Path;

use super::Format;
use super::format::Writers;
use crate::archive::Selection;
use crate::input::{Buffer, Buffers};
use crate::job::Job;
use p16_chess::error::{Error, ErrorKind, Result};
use p16_read::aggregate::{Found, for_each};
use p16_read::table::game_json::FoundIn;
use p16_read::{Batch, Game, Query, Runner, Warnings};

/// How many of the games that are printed only in part get a warning of their own.
const NAMED_PROBLEMS: u64 = 10;

/// The games of a batch, printed.
pub(super) struct PrintedBatch {
    pub text: Buffer,
    /// Where each game ends in it.
    ends: Vec<usize>,
    /// A warning for each game that was printed only in part.
    problems: Vec<String>,
    /// What must come after the text if more games follow.
    border: Option<String>,
}

/// How a batch's games are written out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    OneAfterAnother,
    /// Any game may come to follow any other.
    Scattered,
}

/// The movetext to add to a game of tags alone. Without one, the tags or moves of a game that it was
/// not written before may read as its own.
fn missing_border(game: &Game, text: &[u8]) -> Option<String> {
    let last_line = || text.trim_ascii_end().rsplit(|byte| b"\r\n".contains(byte)).next();
    let has_tags_alone = game.parsed.words.is_empty()
        && matches!(last_line().map(<[u8]>::trim_ascii_start), Some([b'[', .., b']']));
    has_tags_alone.then(|| format!("{}\n\n", game.result().as_str()))
}

impl PrintedBatch {
    pub fn new(
        batch: &mut Batch,
        format: Format,
        order: Order,
        buffers: &Buffers,
    ) -> Result<PrintedBatch> {
        let mut printed = PrintedBatch {
            text: buffers.take(),
            ends: Vec::new(),
            problems: Vec::new(),
            border: None,
        };
        let mut writers = Writers::default();
        let mut game = Game::blank();
        for at in 0..batch.games.len() {
            batch.fill(at, format.need(), &mut game)?;
            let place = || format!("{}: game {}", batch.archive_name(at), game.number);
            if let Some(cause) = format.obstacle(&game) {
                return Err(Error::at(ErrorKind::BadInput, place(), cause));
            }
            if let (Format::Standard(strip), Some(cause)) = (format, game.problem())
                && !strip.cuts(&game.parsed)
            {
                printed.problems.push(format!("{}: printed up to its problem: {cause}", place()));
            }
            let has_matches = format == Format::JsonlWithMatches && batch.has_matches(at);
            let matches = has_matches.then(|| batch.matches(at)).transpose()?;
            let found_in = FoundIn { archive: batch.archive_name(at), matches: matches.as_deref() };
            let start = printed.text.len();
            format
                .write(&game, Some(found_in), &mut writers, &mut printed.text)
                .map_err(|error| batch.explain(error))?;
            if format == Format::Pgn
                && let Some(border) = missing_border(&game, &printed.text[start..])
            {
                match (order, batch.games.get(at + 1)) {
                    (Order::OneAfterAnother, None) => printed.border = Some(border),
                    (Order::OneAfterAnother, Some(&next))
                        if next == batch.games[at] + 1 && batch.origins.is_none() => {}
                    _ => printed.text.extend_from_slice(border.as_bytes()),
                }
            }
            printed.ends.push(printed.text.len());
        }
        Ok(printed)
    }

    /// Where each game is in the text.
    pub fn games(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.ends.iter().map(move |&end| std::mem::replace(&mut start, end)..end)
    }

    /// `count` is that of such games so far.
    pub fn warn_of_problems(&self, warnings: &Warnings, count: &mut u64) {
        let room = NAMED_PROBLEMS.saturating_sub(*count) as usize;
        self.problems.iter().take(room).for_each(|warning| warnings.send(warning));
        *count += self.problems.len() as u64;
    }
}

impl Job<'_> {
    /// Writes games to a file.
    pub fn print(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        format: Format,
    ) -> Result<Found> {
        let mut output = self.output(output.as_ref(), format.content(), &games.paths)?;
        let found = print_with(&mut self.runner, &games.query, format, |text| output.put(text))?;
        output.commit().map(|()| found)
    }
}

/// Hands the text of each batch to `put`.
pub fn print_with(
    runner: &mut Runner<'_>,
    games: &Query,
    format: Format,
    mut put: impl FnMut(&[u8]) -> Result<()>,
) -> Result<Found> {
    let buffers = Buffers::default();
    let print =
        move |batch: &mut Batch| PrintedBatch::new(batch, format, Order::OneAfterAnother, &buffers);
    let warnings = runner.warnings.clone();
    let mut printed_in_part = 0;
    let mut border: Option<String> = None;
    let mut found = for_each(runner, games, format.need(), print, |printed| {
        printed.warn_of_problems(&warnings, &mut printed_in_part);
        if let Some(border) = std::mem::replace(&mut border, printed.border) {
            put(border.as_bytes())?;
        }
        put(&printed.text)
    })?;
    found.printed_in_part = printed_in_part;
    Ok(found)
}
