//! The selected games of one block. Filters, collectors and tables read games through this.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::archive::{ArchiveReader, BlockInfo, ColumnSet, GameNumber, facts};
use crate::game::Game;
use crate::index::{GameRow, SharedIndex};
use crate::search::{Search, SearchBuffers};
use p16_chess::error::{Error, Result};
use p16_chess::game::facts::Speed;
use p16_codec::{Block, DecodeError, DecodeResult, Need, Summary};

/// Where a game was before it was sorted into a block of its own.
#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub archive: String,
    /// From 1.
    pub number: u64,
    /// `None` unless a filter looked at positions or moves.
    pub matches: Option<Vec<usize>>,
}

/// Some games of one block. Its columns are decoded when they are first used.
pub struct Batch {
    pub archive: ArchiveReader,
    /// The block's number in its archive.
    pub block: usize,
    /// The block's position among all that the query goes through, from 0.
    pub sequence: u64,
    /// The selected games, counted from 0 in the block, in rising order.
    pub games: Vec<usize>,
    /// The searches of positions and moves that its games have passed.
    pub searches: Vec<Arc<Search>>,
    /// Set if the block was made by a sort. It has an item for each game of the block.
    pub origins: Option<Arc<[Origin]>>,
    /// How many of its games were problem games when moves were first looked at.
    pub(crate) searched_in_part: Option<u64>,
    /// The archive's index, if the query uses it.
    pub(crate) index: Option<Arc<SharedIndex>>,
    /// The games that the index leaves for a search of moves, if others are still in `games`
    /// because the problem games among them are yet to be counted.
    pub(crate) candidates: Option<Vec<Range<usize>>>,
    /// While filters are tested: the games that lack a filter's tag, with that filter's number.
    /// They stay in `games` only to be counted.
    pub(crate) undecided: Vec<(usize, Vec<usize>)>,
    /// The buffers for each of `searches`, once their matches are asked for.
    search_buffers: Vec<SearchBuffers>,
    /// The block with the columns that were decoded so far.
    opened: Option<Box<Block>>,
}

impl Batch {
    pub fn new(archive: ArchiveReader, block: usize, sequence: u64, games: Vec<usize>) -> Batch {
        Batch {
            archive,
            block,
            sequence,
            games,
            origins: None,
            searched_in_part: None,
            index: None,
            candidates: None,
            searches: Vec::new(),
            search_buffers: Vec::new(),
            undecided: Vec::new(),
            opened: None,
        }
    }

    /// A batch of the one game with this number.
    pub fn of_game(archive: &ArchiveReader, number: GameNumber) -> Batch {
        let block = archive.block_of(number);
        let game = archive.entries()[block].info.games_before(number);
        Batch::new(archive.clone(), block, 0, vec![game])
    }

    /// Moves its games and decoded columns to a new batch.
    pub fn take(&mut self) -> Batch {
        let games = std::mem::take(&mut self.games);
        let batch = Batch::new(self.archive.clone(), self.block, self.sequence, games);
        Batch { opened: self.opened.take(), origins: self.origins.clone(), ..batch }
    }

    /// Frees the memory of the decoded columns. They are decoded again if they are needed.
    pub fn forget_columns(&mut self) {
        self.opened = None;
    }

    pub fn info(&self) -> &BlockInfo {
        &self.archive.entries()[self.block].info
    }

    fn origin(&self, at: usize) -> Option<&Origin> {
        Some(&self.origins.as_ref()?[self.games[at]])
    }

    /// The number that the game `self.games[at]` has in its own archive.
    #[inline]
    pub fn number(&self, at: usize) -> GameNumber {
        match self.origin(at) {
            Some(origin) => GameNumber::from_one_based(origin.number),
            None => self.info().game_number(self.games[at]),
        }
    }

    /// The name of the archive that the game `self.games[at]` is from.
    #[inline]
    pub fn archive_name(&self, at: usize) -> &str {
        self.origin(at).map_or(self.archive.name(), |origin| &origin.archive)
    }

    /// Whether the game `self.games[at]` was found by a filter of positions or moves.
    pub fn has_matches(&self, at: usize) -> bool {
        !self.searches.is_empty() || self.origin(at).is_some_and(|it| it.matches.is_some())
    }

    /// Adds the archive's name and the block's games to an error.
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
        work: impl FnOnce(&mut Block, &[usize]) -> DecodeResult<T>,
    ) -> Result<T> {
        let block = match &mut self.opened {
            Some(block) => Ok(block),
            slot => self.archive.block(self.block).map(|block| slot.insert(Box::new(block))),
        };
        block.and_then(|block| work(block, &self.games)).map_err(|error| self.explain(error))
    }

    /// Fills in the needed parts of the game `self.games[at]`. The others are left as they were.
    pub fn fill(&mut self, at: usize, need: Need<'_>, game: &mut Game) -> Result<()> {
        game.number = self.number(at);
        self.read(|block, games| facts::fill(block, games[at], need, &mut game.parsed))
    }

    /// The whole game `self.games[at]`, with its matches.
    pub fn game(&mut self, at: usize) -> Result<Game> {
        let mut game = Game { matches: self.matches(at)?, ..Game::blank() };
        self.fill(at, Need::ALL, &mut game).map(|()| game)
    }

    /// For each game, what `read` makes of the value of its tag of this name, in any letter case.
    pub fn tag_values<T: Clone>(
        &mut self,
        name: &str,
        read: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<Vec<Option<T>>> {
        let name = name.as_bytes();
        if self.read(|block, _| facts::is_stored_as_text(block, name))? {
            return self.read(|block, games| facts::texts(block, games, name, read));
        }
        let spellings = self.read(|block, _| facts::spellings(block, &[name]))?;
        let tags: Vec<&[u8]> = spellings.iter().map(Vec::as_slice).collect();
        let mut values = Vec::with_capacity(self.games.len());
        self.for_each_game(Need { tags: &tags, ..Need::default() }, |game| {
            values.push(game.parsed.tags.find_in_any_case(name).and_then(&read));
        })?;
        Ok(values)
    }

    /// Visits each game. Only the needed parts are filled in; the others hold stale data.
    pub fn for_each_game(&mut self, need: Need<'_>, mut visit: impl FnMut(&Game)) -> Result<()> {
        let mut game = Game::blank();
        for at in 0..self.games.len() {
            self.fill(at, need, &mut game)?;
            visit(&game);
        }
        Ok(())
    }

    /// Keeps the games for which `verdicts`, one for each in order, are `true`.
    pub fn keep(&mut self, verdicts: impl IntoIterator<Item = bool>) {
        let mut verdicts = verdicts.into_iter();
        self.games.retain(|_| verdicts.next().expect("each game has a verdict"));
    }

    /// A value for each game. `value` is given the block, and the game's position in it.
    pub fn map<T>(
        &mut self,
        mut value: impl FnMut(&mut Block, usize) -> DecodeResult<T>,
    ) -> Result<Vec<T>> {
        if self.games.is_empty() {
            return Ok(Vec::new());
        }
        self.read(|block, games| {
            let mut values = Vec::with_capacity(games.len());
            for &game in games {
                values.push(value(block, game)?);
            }
            Ok(values)
        })
    }

    /// The plies at which the game `self.games[at]` met the searches, in rising order. They are
    /// found again here, so a query that does not ask for them keeps none.
    pub fn matches(&mut self, at: usize) -> Result<Vec<usize>> {
        let mut all_buffers = std::mem::take(&mut self.search_buffers);
        all_buffers.resize_with(self.searches.len(), SearchBuffers::default);
        let mut plies = self.origin(at).and_then(|it| it.matches.clone()).unwrap_or_default();
        for (number, buffers) in all_buffers.iter_mut().enumerate() {
            let search = Arc::clone(&self.searches[number]);
            buffers.wants_all_plies = true;
            self.read(|block, games| search.find(block, games[at], buffers))?;
            plies.extend(&buffers.plies);
        }
        self.search_buffers = all_buffers;
        plies.sort_unstable();
        plies.dedup();
        Ok(plies)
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
            let has_it =
                |(_, games): &(_, Vec<usize>)| games.binary_search(&self.games[at]).is_ok();
            count += u64::from(game.problem().is_some() && !self.undecided.iter().any(has_it));
        }
        Ok(count)
    }

    /// The ratings of White and Black in each game.
    pub fn ratings(&mut self) -> Result<Vec<[Option<u32>; 2]>> {
        self.row_fields(|row| row.ratings, facts::ratings)
    }

    pub fn speeds(&mut self) -> Result<Vec<Option<Speed>>> {
        self.row_fields(|row| row.speed, facts::speeds)
    }

    /// Each game's date. No tag is read where all of the block's games are known to share one.
    pub fn dates(&mut self) -> Result<Vec<Option<u32>>> {
        let Summary { dates: (first, last), are_all_dated, .. } = self.info().summary;
        if first == last && are_all_dated && self.archive.summaries_cover_tags() {
            return Ok(vec![Some(first); self.games.len()]);
        }
        self.read(facts::dates)
    }

    /// A fact for each game: from the index's rows if there are any, and else from the tags.
    fn row_fields<T>(
        &mut self,
        field: fn(&GameRow) -> T,
        from_tags: fn(&mut Block, &[usize]) -> DecodeResult<Vec<T>>,
    ) -> Result<Vec<T>> {
        if self.games.is_empty() {
            return Ok(Vec::new());
        }
        match self.index.as_ref().and_then(|index| index.rows(self.block)) {
            Some(rows) => Ok(self.games.iter().map(|&game| field(&rows[game])).collect()),
            None => self.read(from_tags),
        }
    }
}
