//! Prints selected games, with the text made on all cores and written in order.

use std::path::Path;

use super::Format;
use super::jsonl::FoundIn;
use crate::error::{Error, ErrorKind, Result};
use crate::input::Buffers;
use crate::pgn::Renderer;
use crate::query::{Batch, Found, Game, Selection};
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
            batch.read(|block, _| block.prefetch(format.need()))?;
            let has_matches = format == Format::JsonlWithMatches && batch.was_searched();
            let mut game = Game::blank();
            for at in 0..batch.games.len() {
                batch.fill(at, format.need(), &mut game)?;
                if let Some(cause) = format.obstacle(&game) {
                    let place = format_args!("{}: game {}", archive.name(), game.number);
                    return Err(Error::at(ErrorKind::BadInput, place, cause));
                }
                let matches = has_matches.then(|| batch.matches(at)).transpose()?;
                let found_in = FoundIn { archive: archive.name(), matches: matches.as_deref() };
                format
                    .write(&game, Some(found_in), &mut renderer, &mut text)
                    .map_err(|fault| archive.explain(block, fault))?;
            }
            Ok(text)
        };
        let found = self.run(games, &self.pool_for(games)?, print, |text| output.put(&text))?;
        output.commit().map(|()| found)
    }
}
