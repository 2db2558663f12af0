//! Makes a new archive of selected games. Their parts are encoded again and their text is not
//! read again, so the very same games come out, whatever their new neighbours are.

use std::path::Path;

use super::format::missing_line_ends;
use crate::archive::Assembler;
use crate::archive::{BlockTable, Unplaced};
use crate::codec::{Encoder, Extent, Fault, Level, Method, Need};
use crate::error::Result;
use crate::game::ParsedGame;
use crate::input::CHUNK_BYTES;
use crate::pgn::{BYTE_ORDER_MARK, Encoding, Renderer};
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
struct Pile {
    games: Vec<ParsedGame>,
    text: Vec<u8>,
}

impl Runner<'_> {
    /// Writes games to a new archive. As in [`Format::Pgn`](crate::Format::Pgn), they stand apart
    /// in its text, which is never UTF-16.
    pub fn extract(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        options: ExtractOptions,
    ) -> Result<Found> {
        let mut output = self.output(output.as_ref(), Content::Binary, &games.paths())?;
        let mut assembler = Assembler::new(&mut output, BlockTable::default())?;
        let (pool, method) = (self.pool_for(games)?, Method::new(options.level, options.layout));
        let (mut queue, mut pile) = (pool.queue(), Pile::default());
        let mut add = |block| assembler.add(vec![block]).map(drop);
        let found = self.run(games, &pool, read, |games| {
            for (game, text) in games {
                pile.games.push(game);
                pile.text.extend(text);
                if pile.text.len() >= CHUNK_BYTES || pile.games.len() == Extent::MAX_GAMES {
                    std::mem::take(&mut pile).encode(method, &mut queue);
                    queue.make_room().map_or(Ok(()), &mut add)?;
                }
            }
            Ok(())
        })?;
        if !pile.games.is_empty() {
            pile.encode(method, &mut queue);
        }
        std::iter::from_fn(|| queue.pop()).try_for_each(add)?;
        assembler.finish(games.is_partial())?;
        output.commit().map(|()| found)
    }
}

impl Pile {
    fn encode(self, method: Method, queue: &mut Queue<Unplaced>) {
        queue.push(move || {
            let mut encoder = Encoder::new(method);
            self.games.iter().for_each(|game| encoder.push(game));
            Unplaced::new(encoder.finish(), method, Encoding::Bytes, &self.text)
                .expect("any bytes are a text")
        });
    }
}

/// Each game, made to stand apart, and its text.
fn read(batch: &mut Batch) -> Result<Vec<(ParsedGame, Vec<u8>)>> {
    let mut renderer = Renderer::default();
    batch.read(|block, places| {
        let read = |&place: &usize| {
            let mut game = ParsedGame::default();
            block.fill(place, Need::ALL, &mut game)?;
            stand_apart(&mut game, &mut renderer).map(|text| (game, text))
        };
        places.iter().map(read).collect()
    })
}

fn stand_apart(game: &mut ParsedGame, renderer: &mut Renderer) -> Result<Vec<u8>, Fault> {
    let frame = &mut game.head.frame;
    if frame.text.starts_with(BYTE_ORDER_MARK) {
        let len = frame.text.drain(..BYTE_ORDER_MARK.len()).len() as u32;
        for slot in &mut frame.slots {
            for offset in [&mut slot.name_start, &mut slot.name_end, &mut slot.gap] {
                *offset = offset.saturating_sub(len);
            }
        }
    }
    let mut text = Vec::new();
    renderer.render(game, &mut text)?;
    let missing = missing_line_ends(&text);
    if missing > 0 {
        game.style.trailer.extend(b"\n".repeat(missing));
        text.clear();
        renderer.render(game, &mut text)?;
    }
    Ok(text)
}
