//! The selected games of one block. This is what passes from step to step of a query.

use std::ops::Range;
use std::sync::Arc;

use super::Game;
use super::left_out::Undecided;
use super::matches::{SearchBuffers, Searches};
use super::open_index::OpenIndex;
use crate::archive::{Archive, BlockInfo, ColumnSet, facts, read_ahead};
use crate::index::GameRow;
use crate::threads::{Pool, Weight};
use p16_chess::error::{Error, Result};
use p16_chess::game::facts::Speed;
use p16_codec::{Block, DecodeError, Need, Summary};

/// A batch for each block, in order.
pub(crate) type Batches = Box<dyn Iterator<Item = Result<Batch>> + Send>;

/// Like `batches.map(work)`, on the pool's threads and with a bound on the text in flight.
pub(super) fn map_batches<T, W>(
    pool: &Pool,
    batches: Batches,
    work: W,
) -> impl Iterator<Item = T> + use<T, W>
where
    T: Send + 'static,
    W: Fn(Result<Batch>) -> T + Send + Sync + 'static,
{
    let weight = |batch: &Result<Batch>| {
        batch.as_ref().map_or(Weight::of_text(0), |batch| batch.info().weight())
    };
    pool.map_weighted(batches.map(move |batch| (weight(&batch), batch)), work)
}

/// The same batches. A server is asked for these columns of each well before it is used.
pub(super) fn prefetch_batches(batches: Batches, columns: ColumnSet) -> Batches {
    Box::new(read_ahead(batches, move |batch| {
        let batch = batch.as_mut().ok().filter(|batch| batch.archive.is_remote())?;
        if batch.games.is_empty() {
            batch.opened = None;
            return Some(0);
        }
        batch.prefetch(&columns);
        Some(batch.archive.block_bytes(batch.block))
    }))
}

/// A batch goes on to the end of a query even when it has no games left, so that progress shows.
pub struct Batch {
    pub archive: Archive,
    /// The block's number in its archive.
    pub block: usize,
    /// The block's position among all that the query goes through, from 0.
    pub sequence: u64,
    /// The selected games, counted from 0 in the block, in rising order.
    pub games: Vec<usize>,
    /// How many of its games were problem games when moves were first looked at.
    pub searched_in_part: Option<u64>,
    /// Whether its games are counted already, in tallies from the index.
    pub(super) is_tallied: bool,
    /// The archive's index, if the query uses it.
    pub(super) index: Option<Arc<OpenIndex>>,
    /// The games that the index leaves for a search of moves, if others are still in `games`
    /// because the problem games among them are yet to be counted.
    pub(super) candidates: Option<Vec<Range<usize>>>,
    /// The searches of positions and moves that its games have passed.
    pub searches: Searches,
    /// One for each of `searches`, once their matches are asked for.
    pub(super) search_buffers: Vec<SearchBuffers>,
    /// While filters are applied: the games that are still in `games` only to be counted.
    pub(super) undecided: Vec<Undecided>,
    /// The block with the columns that were decoded so far.
    opened: Option<Box<Block>>,
}

impl Batch {
    pub fn new(archive: Archive, block: usize, sequence: u64, games: Vec<usize>) -> Batch {
        Batch {
            archive,
            block,
            sequence,
            games,
            searched_in_part: None,
            is_tallied: false,
            index: None,
            candidates: None,
            searches: Searches::default(),
            search_buffers: Vec::new(),
            undecided: Vec::new(),
            opened: None,
        }
    }

    /// The same games, without the memory that their decoded columns take.
    #[cfg(feature = "parquet")]
    pub fn without_columns(&self) -> Batch {
        Batch::new(self.archive.clone(), self.block, self.sequence, self.games.clone())
    }

    /// Whether its archive is this one, or a clone of it.
    pub fn is_from(&self, archive: &Archive) -> bool {
        std::ptr::eq(self.archive.entries(), archive.entries())
    }

    pub fn info(&self) -> &BlockInfo {
        &self.archive.entries()[self.block].info
    }

    /// Adds the archive's name and the block's games to a fault.
    pub fn explain(&self, error: DecodeError) -> Error {
        self.archive.explain(self.block, error)
    }

    /// Starts to fetch some columns from a server. The index's rows stand in for the ratings.
    pub fn prefetch(&self, columns: &ColumnSet) {
        let is_replaceable = self.archive.is_remote() && columns.has_ratings_alone();
        let index = self.index.as_ref().filter(|_| is_replaceable);
        if index.is_some_and(|index| index.prefetch_rows(&self.archive, self.block)) {
            self.archive.prefetch(self.block, &columns.without_tags());
        } else {
            self.archive.prefetch(self.block, columns);
        }
    }

    /// Runs `work` on the block and the selected games. The block is opened on first use.
    pub fn read<T>(
        &mut self,
        work: impl FnOnce(&mut Block, &mut Vec<usize>) -> Result<T, DecodeError>,
    ) -> Result<T> {
        let block = match &mut self.opened {
            Some(block) => Ok(block),
            slot => self.archive.block(self.block).map(|block| slot.insert(Box::new(block))),
        };
        block.and_then(|block| work(block, &mut self.games)).map_err(|error| self.explain(error))
    }

    /// Fills in the needed parts of the game `self.games[at]`. The others are left as they were.
    pub fn fill(&mut self, at: usize, need: Need<'_>, game: &mut Game) -> Result<()> {
        game.number = self.info().game_number(self.games[at]);
        self.read(|block, games| facts::fill(block, games[at], need, &mut game.parsed))
    }

    /// The whole game `self.games[at]`, with its matches.
    pub fn game(&mut self, at: usize) -> Result<Game> {
        let mut game = Game { matches: self.matches(at)?, ..Game::blank() };
        self.fill(at, Need::ALL, &mut game).map(|()| game)
    }

    /// Visits each game. Only the needed parts are filled in; the others hold stale data.
    pub fn for_each_game(
        &mut self,
        need: Need<'_>,
        mut visit: impl FnMut(&Game) -> Result<()>,
    ) -> Result<()> {
        let mut game = Game::blank();
        for at in 0..self.games.len() {
            self.fill(at, need, &mut game)?;
            visit(&game)?;
        }
        Ok(())
    }

    /// Keeps the games for which `verdicts`, one for each in order, are `true`.
    pub fn keep(&mut self, verdicts: impl IntoIterator<Item = bool>) {
        let mut verdicts = verdicts.into_iter();
        self.games.retain(|_| verdicts.next().expect("each game has a verdict"));
    }

    /// Like `keep`, where `None` says that a game cannot be tested. Those are kept, and returned.
    pub(super) fn keep_unless_failed(
        &mut self,
        verdicts: impl IntoIterator<Item = Option<bool>>,
    ) -> Vec<usize> {
        let mut verdicts = verdicts.into_iter();
        let mut undecided = Vec::new();
        self.games.retain(|&game| {
            verdicts.next().expect("each game has a verdict").unwrap_or_else(|| {
                undecided.push(game);
                true
            })
        });
        undecided
    }

    /// Keeps the games that pass a test, which is given the block and a game's position in it.
    pub(super) fn retain(
        &mut self,
        mut test: impl FnMut(&mut Block, usize) -> Result<bool, DecodeError>,
    ) -> Result<()> {
        if self.games.is_empty() {
            return Ok(());
        }
        self.read(|block, games| {
            let mut kept = 0;
            for at in 0..games.len() {
                games[kept] = games[at];
                kept += usize::from(test(block, games[at])?);
            }
            games.truncate(kept);
            Ok(())
        })
    }

    /// To be called before moves are looked at. The first call counts the problem games, and then
    /// drops the games that the index rules out.
    pub fn start_on_moves(&mut self) -> Result<()> {
        if self.searched_in_part.is_none() && self.info().problems > 0 {
            self.searched_in_part = Some(self.problem_games()?);
        }
        if let Some(runs) = self.candidates.take() {
            self.games.retain(|game| runs.iter().any(|run| run.contains(game)));
        }
        Ok(())
    }

    fn problem_games(&mut self) -> Result<u64> {
        if self.games.len() == self.info().extent.games && self.undecided.is_empty() {
            return Ok(self.info().problems as u64);
        }
        let (mut count, mut game) = (0, Game::blank());
        for at in 0..self.games.len() {
            self.fill(at, Need::default(), &mut game)?;
            let has_it = |it: &Undecided| it.games.binary_search(&self.games[at]).is_ok();
            count += u64::from(game.problem().is_some() && !self.undecided.iter().any(has_it));
        }
        Ok(count)
    }

    /// The ratings of White and Black in each game.
    pub(super) fn ratings(&mut self) -> Result<Vec<[Option<u32>; 2]>> {
        self.row_fields(|row| row.ratings, facts::ratings)
    }

    pub(super) fn speeds(&mut self) -> Result<Vec<Option<Speed>>> {
        self.row_fields(|row| row.speed, facts::speeds)
    }

    /// Each game's date. No tag is read where all of the block's games are known to share one.
    pub(super) fn dates(&mut self) -> Result<Vec<Option<u32>>> {
        let Summary { dates: (first, last), are_all_dated, .. } = self.info().summary;
        if first == last && are_all_dated && self.archive.summaries_cover_tags() {
            return Ok(vec![Some(first); self.games.len()]);
        }
        self.read(|block, games| facts::dates(block, games))
    }

    /// A fact for each game: from the index's rows if there are any, and else from the tags.
    fn row_fields<T>(
        &mut self,
        field: fn(&GameRow) -> T,
        from_tags: fn(&mut Block, &[usize]) -> Result<Vec<T>, DecodeError>,
    ) -> Result<Vec<T>> {
        if self.games.is_empty() {
            return Ok(Vec::new());
        }
        match self.index.as_ref().and_then(|index| index.rows(self.block)) {
            Some(rows) => Ok(self.games.iter().map(|&game| field(&rows[game])).collect()),
            None => self.read(|block, games| from_tags(block, games)),
        }
    }

    /// Keeps the games whose fact passes a test. `facts` gives a fact for each game, as the
    /// functions of `archive::facts` do.
    pub(super) fn retain_by<T>(
        &mut self,
        facts: impl FnOnce(&mut Block, &[usize]) -> Result<Vec<T>, DecodeError>,
        test: impl FnMut(T) -> bool,
    ) -> Result<()> {
        let facts = self.read(|block, games| facts(block, games))?;
        self.keep(facts.into_iter().map(test));
        Ok(())
    }
}
