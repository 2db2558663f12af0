//! Drops repeated games.

mod identity;
mod seen;

use twox_hash::XxHash3_128;

use super::batch::{Batches, map_batches};
use super::{Batch, Game};
use crate::archive::{ColumnSet, facts};
use crate::codec::Need;
use crate::error::Result;
use crate::rules::{Start, VariantRules};
use crate::threads::Pool;
use identity::Identity;
use seen::SeenGames;

/// What must be equal for two games to be one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sameness {
    /// The start and the moves, of which there must be some.
    Moves,
    /// The players, the date and the result as well, and each part of the `Identity` that both have.
    Game,
}

impl Sameness {
    /// What `drop_repeats` reads.
    pub fn columns(self) -> ColumnSet {
        let moves = ColumnSet::moves();
        match self {
            Sameness::Moves => moves,
            Sameness::Game => {
                moves.with_tags(&["White", "Black", "UTCDate", "Date"]).with_tags(&identity::TAGS)
            }
        }
    }
}

pub(super) fn drop_repeats(batches: Batches, sameness: Sameness, pool: &Pool) -> Batches {
    let hashed = map_batches(pool, batches, move |batch| {
        let mut batch = batch?;
        keys(&mut batch, sameness).map(|keys| (batch, keys))
    });
    let mut seen = SeenGames::new();
    Box::new(hashed.map(move |hashed| {
        let (mut batch, keys) = hashed?;
        batch.keep(
            keys.into_iter().map(|it| it.is_none_or(|(key, identity)| seen.insert(key, identity))),
        );
        Ok(batch)
    }))
}

/// For each game, a hash of all that its copies share, and its identity. `None` if it can have no copy.
fn keys(batch: &mut Batch, sameness: Sameness) -> Result<Vec<Option<(u128, Identity)>>> {
    if batch.games.is_empty() {
        return Ok(Vec::new());
    }
    let mut tags = None;
    if sameness == Sameness::Game {
        let hash_name =
            |name: &[u8]| Some(XxHash3_128::oneshot(facts::normal_name(name).as_bytes()));
        let players = batch.read(|block, games| facts::players(block, games, hash_name))?;
        let dates = batch.read(|block, games| facts::dates(block, games))?;
        tags = Some((players, dates, batch.read(|block, games| Identity::of_games(block, games))?));
    }
    let games = batch.games.len();
    let mut game = Game::blank();
    let mut key = Vec::new();
    let key_of = |at: usize| {
        batch.fill(at, Need { moves: true, ..Need::default() }, &mut game)?;
        if sameness == Sameness::Moves && game.parsed.words.is_empty() && game.problem().is_none() {
            return Ok(None);
        }
        key.clear();
        if let Some((players, dates, _)) = &tags {
            key.extend(players[at].map(|name| name.unwrap_or(0).to_le_bytes()).as_flattened());
            key.extend(dates[at].unwrap_or(0).to_le_bytes());
            key.push(game.result() as u8);
        }
        key.extend((game.parsed.words.len() as u64).to_le_bytes());
        key.extend(game.words().flat_map(u16::to_le_bytes));
        write_start(&game.parsed.start, &mut key);
        if game.problem().is_some() {
            // What follows the problem is known only as text, and may tell two games apart.
            batch.fill(at, Need::ALL, &mut game)?;
            let mut tags = Vec::new();
            game.parsed.head.write(&mut tags);
            let text = game.pgn()?;
            key.extend(text.strip_prefix(&tags[..]).unwrap_or(&text).trim_ascii());
        }
        let identity = tags.as_ref().map_or(Identity::default(), |(.., identities)| identities[at]);
        Ok(Some((XxHash3_128::oneshot(&key), identity)))
    };
    (0..games).map(key_of).collect()
}

/// Appends a start in a form that does not depend on how its FEN was spelled.
fn write_start(start: &Start, key: &mut Vec<u8>) {
    key.push(start.variant as u8);
    if start.is_usual() {
        return;
    }
    match VariantRules::new(start) {
        Some(rules) => key.extend(rules.epd().bytes()),
        None => key.extend(&start.fen),
    }
}
