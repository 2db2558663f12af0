//! Makes a new archive of selected games. The parsed games are encoded again without parsing
//! their text, so each stays the same game whatever its new neighbours are.

use std::borrow::Cow;
use std::path::Path;

use super::standalone;
use crate::archive::{Assembler, Selection};
use crate::input::CHUNK_BYTES;
use crate::job::Job;
use crate::storage::{Content, Output};
use p16_chess::error::Result;
use p16_chess::game::ParsedGame;
use p16_chess::pgn::Renderer;
use p16_chess::word::Layout;
use p16_codec::{Encoder, Extent, Level, Method, Need};
use p16_read::aggregate::{Found, for_each};
use p16_read::archive::{BlockTable, UngroupedBlock};
use p16_read::plan::Pass;
use p16_read::{Batch, Pool, Queue};

/// How [`Job::extract`] packs.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ExtractOptions {
    level: Level,
    layout: Layout,
}

impl ExtractOptions {
    /// [`Level::Fast`].
    pub fn new() -> ExtractOptions {
        ExtractOptions::default()
    }

    /// Sets how hard to pack.
    pub fn level(mut self, level: Level) -> ExtractOptions {
        self.level = level;
        self
    }

    /// Sets the layout of the words at [`Level::Store`]. Other levels ignore it.
    pub fn layout(mut self, layout: Layout) -> ExtractOptions {
        self.layout = layout;
        self
    }
}

/// Makes an archive of games that are parsed already.
pub(super) struct Extractor<'a> {
    assembler: Assembler<'a>,
    method: Method,
    queue: Queue<UngroupedBlock>,
    /// The games of the next block, and their text.
    games: Vec<ParsedGame>,
    text: Vec<u8>,
}

impl<'a> Extractor<'a> {
    pub fn new(
        output: &'a mut Output,
        options: &ExtractOptions,
        pool: &Pool,
    ) -> Result<Extractor<'a>> {
        Ok(Extractor {
            assembler: Assembler::new(output, BlockTable::default())?,
            method: Method::new(options.level, options.layout),
            queue: pool.queue(),
            games: Vec::new(),
            text: Vec::new(),
        })
    }

    /// `text` is what the game renders to. Returns whether it ends a block.
    pub fn push(&mut self, game: ParsedGame, text: &[u8]) -> Result<bool> {
        self.games.push(game);
        self.text.extend_from_slice(text);
        let is_full = self.text.len() >= CHUNK_BYTES || self.games.len() == Extent::MAX_GAMES;
        if is_full {
            self.end_block();
            self.queue.make_room().map(|block| self.assembler.add(vec![block])).transpose()?;
        }
        Ok(is_full)
    }

    fn end_block(&mut self) {
        let (games, text) = (std::mem::take(&mut self.games), std::mem::take(&mut self.text));
        let method = self.method;
        self.queue.push(move || {
            let mut encoder = Encoder::new(method);
            games.iter().for_each(|game| encoder.push(game));
            UngroupedBlock::new(encoder.finish(), method, &text)
        });
    }

    pub fn finish(mut self, is_partial: bool) -> Result<()> {
        if !self.games.is_empty() {
            self.end_block();
        }
        while let Some(block) = self.queue.pop() {
            self.assembler.add(vec![block])?;
        }
        self.assembler.finish(is_partial).map(drop)
    }
}

impl Job<'_> {
    /// Writes games to a new archive. As in [`Format::Pgn`](crate::Format::Pgn), they stand apart
    /// in its text, which is never UTF-16.
    pub fn extract(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        options: ExtractOptions,
    ) -> Result<Found> {
        let path = output.as_ref();
        let mut output = self.output(path, Content::Binary, &games.paths)?;
        let pool = Pass::on(&self.runner, &games.query)?.pool;
        let mut extractor = Extractor::new(&mut output, &options, &pool)?;
        let found = for_each(&mut self.runner, &games.query, Need::ALL, read, |games| {
            games.into_iter().try_for_each(|(game, text)| extractor.push(game, &text).map(drop))
        })?;
        extractor.finish(games.is_partial())?;
        output.commit()?;
        self.refresh_catalog(path).map(|()| found)
    }
}

/// Each game as `standalone::render` leaves it, and its text.
fn read(batch: &mut Batch) -> Result<Vec<(ParsedGame, Vec<u8>)>> {
    let mut renderer = Renderer::default();
    batch.read(|block, games| {
        let read = |&position: &usize| {
            let mut game: Cow<'_, ParsedGame> = Cow::Owned(ParsedGame::default());
            block.fill(position, Need::ALL, game.to_mut())?;
            let mut text = Vec::new();
            standalone::render(&mut game, &mut renderer, &mut text)?;
            Ok((game.into_owned(), text))
        };
        games.iter().map(read).collect()
    })
}
