//! Which games are problem games, and why.

use super::part::{Effort, PartReader, PartWriter};
use super::{Column, ColumnId, DecodeResult, Extent, Packing, Strings};

#[derive(Debug, Default)]
pub struct Problems {
    games: Vec<u64>,
    causes: Strings,
}

impl Problems {
    pub fn push(&mut self, game: usize, cause: &str) {
        self.games.push(game as u64);
        self.causes.push(cause.as_bytes());
    }

    pub fn count(&self) -> usize {
        self.games.len()
    }

    pub fn of(&self, game: usize) -> Option<String> {
        let cause = self.causes.get(self.games.binary_search(&(game as u64)).ok()?)?;
        Some(String::from_utf8_lossy(cause).into_owned())
    }

    pub fn encode(&self, packing: &'static Packing) -> Option<Column> {
        (self.count() > 0).then(|| {
            PartWriter::new(packing)
                .numbers(&self.games)
                .strings(&self.causes, Effort::Prose)
                .finish(ColumnId::Problems)
        })
    }

    pub fn decode(mut input: PartReader<'_>, extent: Extent) -> DecodeResult<Problems> {
        Ok(Problems { games: input.numbers(extent.games)?, causes: input.strings(extent.games)? })
    }
}
