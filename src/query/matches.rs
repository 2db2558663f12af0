//! The conditions that look at positions or moves, and the plies at which a game meets them.

use std::sync::Arc;

use super::Batch;
use super::filter::Condition;
use super::line::Line;
use super::matcher::{MatchBuffers, Matcher};
use super::played::{SanPattern, Verdicts};
use super::search::SearchTarget;
use crate::archive::ColumnSet;
use p16_chess::error::Result;
use p16_codec::{Block, DecodeError};

#[derive(Debug)]
pub(super) enum Search {
    Line(Line),
    Reaches(Box<SearchTarget>),
    Steps(Box<Matcher>),
    Played(SanPattern),
}

/// Conditions that are each a `Search`.
#[derive(Clone, Default)]
pub struct Searches(pub(super) Vec<Arc<Condition>>);

/// The buffers of one search, which serve one game after another.
#[derive(Default)]
pub(super) struct SearchBuffers {
    scratch: MatchBuffers,
    verdicts: Verdicts,
    /// Those of the last game, if it matched.
    plies: Vec<usize>,
    /// Whether `plies` must be complete. A filter needs only the first move that fits a pattern.
    wants_all_plies: bool,
}

impl Search {
    /// The columns that `find` reads.
    pub fn columns(&self) -> ColumnSet {
        if let Search::Played(pattern) = self { pattern.need().into() } else { ColumnSet::moves() }
    }

    /// Whether a game matches.
    #[inline(always)]
    pub fn find(
        &self,
        block: &mut Block,
        game: usize,
        buffers: &mut SearchBuffers,
    ) -> Result<bool, DecodeError> {
        let SearchBuffers { scratch, verdicts, plies, wants_all_plies } = buffers;
        plies.clear();
        match self {
            Search::Line(line) => return line.find(block, game, scratch, plies),
            Search::Steps(matcher) => return matcher.find(block, game, scratch, plies),
            Search::Reaches(target) => {
                let history = &mut scratch.history;
                plies.extend(target.is_reached(block, game, history)?.then(|| history.plies()));
            }
            Search::Played(pattern) => {
                let most = if *wants_all_plies { usize::MAX } else { 1 };
                pattern.find(block, game, verdicts, most, plies)?;
            }
        }
        Ok(!plies.is_empty())
    }
}

impl Batch {
    /// Whether a filter looked at the positions or moves of its games.
    pub fn was_searched(&self) -> bool {
        !self.searches.0.is_empty()
    }

    /// The plies at which the game `self.games[at]` met the filters, in rising order. They are
    /// found again here, so a query that does not ask for them keeps none.
    pub fn matches(&mut self, at: usize) -> Result<Vec<usize>> {
        let searches = std::mem::take(&mut self.searches);
        let mut all_buffers = std::mem::take(&mut self.search_buffers);
        let for_all_plies = || SearchBuffers { wants_all_plies: true, ..SearchBuffers::default() };
        all_buffers.resize_with(searches.0.len(), for_all_plies);
        let mut plies = Vec::new();
        let searched =
            searches.0.iter().zip(&mut all_buffers).try_for_each(|(condition, buffers)| {
                if let Condition::Search(search) = &**condition {
                    self.read(|block, games| search.find(block, games[at], buffers))?;
                    plies.extend(&buffers.plies);
                }
                Ok(())
            });
        self.searches = searches;
        self.search_buffers = all_buffers;
        plies.sort_unstable();
        plies.dedup();
        searched.map(|()| plies)
    }
}
