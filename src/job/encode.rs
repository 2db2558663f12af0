//! Writes the games of a PGN file as bare .p16 games.

use std::path::Path;

use super::Job;
use super::problems::GameError;
use crate::archive::check_empty_input;
use crate::input::{CHUNK_BYTES, Chunk, Chunks, Input};
use crate::path::total_len;
use crate::storage::Content;
use p16_chess::error::Result;
use p16_chess::game::style::PlyPart;
use p16_chess::game::{ParsedGame, bare};
use p16_chess::pgn::{Reader, count_lines};
use p16_chess::word::Layout;
use p16_read::Weight;

/// How [`Job::encode`] writes bare games.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct EncodeOptions {
    layout: Layout,
}

impl EncodeOptions {
    /// [`Layout::Squares`].
    pub fn new() -> EncodeOptions {
        EncodeOptions::default()
    }

    /// Sets the layout of the words.
    pub fn layout(mut self, layout: Layout) -> EncodeOptions {
        self.layout = layout;
        self
    }
}

/// What [`Job::encode`] wrote, and what bare games could not hold.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Encoded {
    /// The games written.
    pub games: u64,
    /// The half-moves of all games.
    pub plies: u64,
    /// The tags that were dropped. A game's result is kept.
    pub dropped_tags: u64,
    /// The moves whose comments, clocks, evaluations or side lines were dropped.
    pub dropped_notes: u64,
    /// The marks that the layout lacks.
    pub dropped_marks: u64,
    /// What was not encoded: members of a zip that are not PGN.
    pub warnings: Vec<String>,
}

impl Encoded {
    fn add_game(&mut self, game: &ParsedGame, layout: Layout) {
        let mut edited = game
            .edits
            .iter()
            .filter(|edit| edit.piece == PlyPart::Note)
            .map(|edit| edit.ply)
            .peekable();
        let has_note = |&ply: &usize| {
            edited.next_if_eq(&ply).is_some()
                || game.clock(ply).millis().is_some()
                || game.eval(ply).get().is_some()
        };
        self.add(Encoded {
            games: 1,
            plies: game.words.len() as u64,
            dropped_tags: game.tags.tags().count() as u64,
            dropped_notes: (0..game.words.len()).filter(has_note).count() as u64,
            dropped_marks: game
                .marks
                .iter()
                .filter(|&&mark| bare::mark_field(mark, layout).is_none())
                .count() as u64,
            warnings: Vec::new(),
        });
    }

    fn add(&mut self, other: Encoded) {
        self.games += other.games;
        self.plies += other.plies;
        self.dropped_tags += other.dropped_tags;
        self.dropped_notes += other.dropped_notes;
        self.dropped_marks += other.dropped_marks;
    }
}

/// Returns a text's bare games, their totals, and the text's number of lines.
fn encode_text(text: &[u8], layout: Layout) -> Result<(Vec<u8>, Encoded, u64), GameError> {
    let mut reader = Reader::new(text);
    let mut game = ParsedGame::default();
    let mut words = Vec::new();
    let mut encoded = Encoded::default();
    while let Some(place) = reader
        .read(&mut game)
        .map_err(|refusal| GameError::refusal(refusal, text, encoded.games))?
    {
        if let Some(obstacle) = bare::obstacle(&game) {
            let line = (count_lines(&text[..place.start]) + place.problem_line) as u64;
            return Err(GameError { game: encoded.games, line, cause: obstacle });
        }
        bare::write(&game, layout, &mut words);
        encoded.add_game(&game, layout);
    }
    Ok((words, encoded, count_lines(text) as u64))
}

impl Job<'_> {
    /// Writes the games of a PGN file as bare .p16 games: a header word and a word for each move.
    /// It fails, naming the game, at the first that a bare file cannot hold.
    pub fn encode(
        &mut self,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
        options: EncodeOptions,
    ) -> Result<Encoded> {
        let EncodeOptions { layout } = options;
        let source = Input::open(input.as_ref())?;
        let pool = self.runner.pool()?;
        let total = total_len(&[&input]);
        let path = output.as_ref();
        let mut output = self.output(path, Content::Binary, &[&input])?;
        let mut all = Encoded::default();
        let remarks = source.each_text(&pool, |text| {
            let name = text.origin.name.clone();
            let mut lines = 0;
            let encode = move |chunk: Result<Chunk>| {
                chunk.and_then(|chunk| {
                    Ok((chunk.position(), chunk.read(|text| encode_text(text, layout))?))
                })
            };
            let chunks = Chunks::new(text, CHUNK_BYTES).map(|chunk| {
                let len = chunk.as_ref().map_or(0, Chunk::len);
                (Weight::of_text(len), chunk)
            });
            for result in pool.map_weighted(chunks, encode) {
                let (position, result) = result?;
                let (words, encoded, more_lines) =
                    result.map_err(|remark| remark.error(&name, all.games, lines))?;
                output.put(&words)?;
                all.add(encoded);
                lines += more_lines;
                self.runner.report(position, total)?;
            }
            Ok(())
        })?;
        all.warnings = remarks.into_warnings();
        if all.games == 0 && output.is_file() {
            check_empty_input(input.as_ref(), path)?;
        }
        output.commit().map(|()| all)
    }
}
