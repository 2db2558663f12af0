//! Prints selected games, with the text made on all cores and written in order.

use std::path::Path;

use super::Format;
use crate::error::{Error, ErrorKind, Result};
use crate::input::Buffers;
use crate::job::Job;
use crate::pgn::Renderer;
use crate::query::{Batch, Selection};

impl Job<'_> {
    /// Writes games to a file, and returns how many there were.
    pub fn print(
        &mut self,
        games: &Selection,
        format: Format,
        output: impl AsRef<Path>,
    ) -> Result<u64> {
        let inputs: Vec<&Path> = games.archives().filter_map(|archive| archive.path()).collect();
        let (mut output, buffers) =
            (self.output(output.as_ref(), format.content(), &inputs)?, Buffers::default());
        let print = move |mut batch: Batch| {
            let (mut text, mut renderer, mut count) = (buffers.take(), Renderer::default(), 0);
            let (archive, block) = (batch.archive.clone(), batch.number);
            batch.each(format.need(), |game| {
                if let Some(cause) = format.obstacle(game) {
                    let place = format_args!("{}: game {}", archive.name(), game.number);
                    return Err(Error::at(ErrorKind::BadInput, place, cause));
                }
                count += 1;
                format
                    .write(game, &mut renderer, &mut text)
                    .map_err(|fault| archive.explain(block, fault))
            })?;
            Ok((text, count))
        };
        let (mut printed, batches) = (0, games.batches());
        let pool = if batches > 1 { self.pool()? } else { crate::threads::Pool::CALLER };
        for (result, done) in games.map(&pool, print).zip(1..) {
            let (text, count) = result?;
            output.put(&text)?;
            printed += count;
            self.report(done, Some(batches))?;
        }
        output.commit().map(|()| printed)
    }
}
