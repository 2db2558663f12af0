//! What a list shows of a game, and the ids by which a game can be asked for again.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use hyper::StatusCode;

use super::reply::{Reply, RequestError};
use super::served::Snapshot;
use p16_chess::error::Result;
use p16_chess::game::facts::{ID_TAGS, Speed, bare_id};
use p16_chess::game::{ParsedGame, TagSection, excerpt};
use p16_chess::word::Outcome;
use p16_codec::{Block, DecodeResult, Need};
use p16_read::aggregate::NotableGame;
use p16_read::archive::{GameNumber, facts};
use p16_read::plan::{Query, Step};
use p16_read::{Batch, Filter, Pool};

/// The games of popular positions are asked for again and again. This many take about 10 MB.
const MOST_CACHED: usize = 30_000;
/// A longer name or event is cut, which bounds the cache.
const MOST_LETTERS: usize = 100;

#[derive(Clone)]
pub struct Summary {
    /// Says where the game is: by the content of its archive, and its number there.
    pub own_id: String,
    pub lichess_id: Option<String>,
    pub names: [Option<String>; 2],
    pub ratings: [Option<u32>; 2],
    pub outcome: Outcome,
    pub speed: Option<Speed>,
    /// `yyyymmdd`, with 0 for an unknown month or day.
    pub date: Option<u32>,
    pub event: Option<String>,
    pub plies: usize,
}

fn archive_id(fingerprint: u128) -> String {
    format!("{:012x}", fingerprint >> 80)
}

fn shown(value: &[u8]) -> Option<String> {
    Some(TagSection::unescape(value).chars().take(MOST_LETTERS).collect())
}

fn lichess_id(block: &mut Block, game: usize) -> DecodeResult<Option<String>> {
    let spellings = facts::spellings(block, &ID_TAGS)?;
    let tags: Vec<&[u8]> = spellings.iter().map(Vec::as_slice).collect();
    let mut parsed = ParsedGame::default();
    block.fill(game, Need { tags: &tags, ..Need::default() }, &mut parsed)?;
    let is_lichess_id = |id: &String| id.len() == 8 && bare_id(id.as_bytes()).is_some();
    Ok(parsed.tags.game_id().map(String::from).filter(is_lichess_id))
}

impl Summary {
    /// A summary of each game of a batch, which should have only a few.
    pub fn of_batch(batch: &mut Batch) -> Result<Vec<Summary>> {
        let archive = archive_id(batch.archive.fingerprint()?);
        let info = *batch.info();
        batch.read(|block, games| {
            block.load_players_of(games)?;
            let names = facts::players(block, games, shown)?;
            let events = facts::texts(block, games, b"Event", shown)?;
            let ratings = facts::ratings(block, games)?;
            let speeds = facts::speeds(block, games)?;
            let dates = facts::dates(block, games)?;
            let summary = |(at, (names, event))| {
                let game = games[at];
                Ok(Summary {
                    own_id: format!("{archive}-{}", info.game_number(game)),
                    lichess_id: lichess_id(block, game)?,
                    names,
                    ratings: ratings[at],
                    outcome: block.outcome(game),
                    speed: speeds[at],
                    date: dates[at],
                    event,
                    plies: block.plies(game),
                })
            };
            names.into_iter().zip(events).enumerate().map(summary).collect()
        })
    }
}

/// A game by the fingerprint of its archive and its number there.
type GameKey = (u128, GameNumber);

fn key_of(game: &NotableGame) -> Result<GameKey> {
    Ok((game.archive.fingerprint()?, game.number))
}

/// The summaries of some games.
#[derive(Default)]
pub struct Summaries(HashMap<GameKey, Arc<Summary>>);

impl Summaries {
    /// The game must be one of those that they were made for.
    pub fn of(&self, game: &NotableGame) -> Result<&Summary> {
        Ok(&self.0[&key_of(game)?])
    }
}

#[derive(Default)]
pub struct SummaryCache(Mutex<Summaries>);

impl SummaryCache {
    pub fn get<'a>(
        &self,
        games: impl Iterator<Item = &'a NotableGame>,
        pool: &Pool,
    ) -> Result<Summaries> {
        let cached = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut found = Summaries::default();
        let mut missing = HashMap::new();
        for game in games {
            let key = key_of(game)?;
            match cached().0.get(&key) {
                Some(summary) => _ = found.0.insert(key, Arc::clone(summary)),
                None => _ = missing.insert(key, Batch::of_game(&game.archive, game.number)),
            }
        }
        let read = |(key, mut batch)| (key, Summary::of_batch(&mut batch));
        for (key, summaries) in pool.map(missing.into_iter(), read) {
            let summary = Arc::new(summaries?.remove(0));
            found.0.insert(key, Arc::clone(&summary));
            let mut cached = cached();
            if cached.0.len() >= MOST_CACHED {
                cached.0.clear();
            }
            cached.0.insert(key, summary);
        }
        Ok(found)
    }
}

pub fn no_such_game(id: &str) -> RequestError {
    let cause = format_args!("no archive has a game {:?}", excerpt(id.as_bytes()));
    RequestError::new(StatusCode::NOT_FOUND, cause)
}

/// The game with an id of either kind. For a Lichess id there may turn out to be none.
pub fn select_by_id(snapshot: &Snapshot, id: &str) -> Reply<Query> {
    if bare_id(id.as_bytes()).is_some() && id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Ok(snapshot.games().filter(Filter::new("id", id)?).then(Step::Limit(1)));
    }
    let place = id.split_once('-').and_then(|(archive, number)| {
        let entry = snapshot.entries.iter().find(|it| archive_id(it.fingerprint) == archive)?;
        Some((entry, number.parse().ok().filter(|it| (1..=entry.info.games).contains(it))?))
    });
    let (entry, number) = place.ok_or_else(|| no_such_game(id))?;
    Ok(entry.archive()?.select(number..=number)?.query)
}
