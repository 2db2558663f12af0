//! Prints selected games, with the text made on all cores and written in order.

use std::path::Path;

use super::Format;
use crate::error::{Error, ErrorKind, Result};
use crate::input::Buffers;
use crate::pgn::Renderer;
use crate::query::{Batch, Found, Selection};
use crate::runner::Runner;

impl Runner<'_> {
    /// Writes games to a file.
    pub fn print(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        format: Format,
    ) -> Result<Found> {
        let mut output = self.output(output.as_ref(), format.content(), &games.paths())?;
        let buffers = Buffers::default();
        let print = move |batch: &mut Batch| {
            let mut text = buffers.take();
            let mut renderer = Renderer::default();
            let archive = batch.archive.clone();
            let block = batch.block;
            batch.for_each_game(format.need(), |game| {
                if let Some(cause) = format.obstacle(game) {
                    let place = format_args!("{}: game {}", archive.name(), game.number);
                    return Err(Error::at(ErrorKind::BadInput, place, cause));
                }
                format
                    .write(game, &mut renderer, &mut text)
                    .map_err(|fault| archive.explain(block, fault))
            })?;
            Ok(text)
        };
        let games = &games.reading(format.need());
        let found = self.run(games, &self.pool_for(games)?, print, |text| output.put(&text))?;
        output.commit().map(|()| found)
    }
}
