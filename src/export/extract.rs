//! Makes a new archive of selected games. The parsed games are encoded again without parsing
//! their text, so each stays the same game whatever its new neighbours are.

use std::borrow::Cow;
use std::path::Path;

use super::standalone;
use crate::archive::{Assembler, BlockTable, UngroupedBlock};
use crate::codec::{Encoder, Extent, Level, Method, Need};
use crate::error::Result;
use crate::game::ParsedGame;
use crate::input::CHUNK_BYTES;
use crate::pgn::{Encoding, Renderer};
use crate::query::{Batch, Found, Selection};
use crate::runner::Runner;
use crate::storage::Content;
use crate::threads::Queue;
use crate::word::Layout;

/// How [`Job::extract`](crate::Job::extract) packs.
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

/// Games for one block, and their text.
#[derive(Default)]
struct PendingBlock {
    games: Vec<ParsedGame>,
    text: Vec<u8>,
}

impl Runner<'_> {
    /// Writes games to a new archive, which unpacks to exactly the text that
    /// [`Format::Pgn`](crate::Format::Pgn) prints for them.
    pub fn extract(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        options: ExtractOptions,
    ) -> Result<Found> {
        let mut output = self.output(output.as_ref(), Content::Binary, &games.paths())?;
        let mut assembler = Assembler::new(&mut output, BlockTable::default())?;
        let pool = self.pool_for(games)?;
        let method = Method::new(options.level, options.layout);
        let mut queue = pool.queue();
        let mut pending = PendingBlock::default();
        let mut add = |block| assembler.add(vec![block]).map(drop);
        let found = self.run(&games.reading(Need::ALL), &pool, read, |games| {
            for (game, text) in games {
                pending.games.push(game);
                pending.text.extend(text);
                if pending.text.len() >= CHUNK_BYTES || pending.games.len() == Extent::MAX_GAMES {
                    std::mem::take(&mut pending).encode(method, &mut queue);
                    queue.make_room().map_or(Ok(()), &mut add)?;
                }
            }
            Ok(())
        })?;
        if !pending.games.is_empty() {
            pending.encode(method, &mut queue);
        }
        std::iter::from_fn(|| queue.pop()).try_for_each(add)?;
        assembler.finish(games.is_partial())?;
        output.commit().map(|()| found)
    }
}

impl PendingBlock {
    fn encode(self, method: Method, queue: &mut Queue<UngroupedBlock>) {
        queue.push(move || {
            let mut encoder = Encoder::new(method);
            self.games.iter().for_each(|game| encoder.push(game));
            UngroupedBlock::new(encoder.finish(), method, Encoding::Bytes, &self.text)
                .expect("any bytes are a text")
        });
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
