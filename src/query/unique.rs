//! Drops repeated games. A game is remembered by 88 bits of a hash, so that among all the games
//! of Lichess the chance that any two are taken for each other is under one in ten million.

use hashbrown::HashTable;
use twox_hash::XxHash3_128;

use super::batch::{Batches, map_batches};
use super::{Batch, Game};
use crate::archive::{ColumnSet, facts};
use crate::codec::Need;
use crate::error::Result;
use crate::rules::{Start, VariantRules};
use crate::threads::Pool;

/// A slot takes 11 bytes, and at least 7 of 16 are in use: at most 26 bytes a game.
/// The tables are many so that only a small one at a time is held twice while it grows.
struct SeenHashes(Vec<HashTable<[u8; 10]>>);

impl SeenHashes {
    /// Whether the hash is new.
    fn insert(&mut self, hash: u128) -> bool {
        // One byte of the hash picks a table, and the next ten are stored in it.
        let [table, key @ .., _, _, _, _, _] = hash.to_le_bytes();
        let table_hash = |&[bytes @ .., _, _]: &[u8; 10]| u64::from_le_bytes(bytes);
        let table = &mut self.0[usize::from(table)];
        let is_new = table.find(table_hash(&key), |other| *other == key).is_none();
        if is_new {
            table.insert_unique(table_hash(&key), key, table_hash);
        }
        is_new
    }
}

/// What must be equal for two games to be one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sameness {
    /// The start and the moves.
    Moves,
    /// The players, the date and the result as well.
    Game,
}

impl Sameness {
    /// What `drop_repeats` reads.
    pub fn columns(self) -> ColumnSet {
        let tags: &[_] = match self {
            Sameness::Moves => &[],
            Sameness::Game => &["White", "Black", "UTCDate", "Date", "Round"],
        };
        ColumnSet::moves().with_tags(tags)
    }
}

pub(super) fn drop_repeats(batches: Batches, sameness: Sameness, pool: &Pool) -> Batches {
    let hashed = map_batches(pool, batches, move |batch| {
        let mut batch = batch?;
        hashes(&mut batch, sameness).map(|hashes| (batch, hashes))
    });
    let mut seen = SeenHashes(vec![HashTable::new(); 256]);
    Box::new(hashed.map(move |hashed| {
        let (mut batch, hashes) = hashed?;
        batch.keep(hashes.into_iter().map(|hash| seen.insert(hash)));
        Ok(batch)
    }))
}

/// For each game, a hash of all that makes it the same game as another.
fn hashes(batch: &mut Batch, sameness: Sameness) -> Result<Vec<u128>> {
    if batch.games.is_empty() {
        return Ok(Vec::new());
    }
    let mut tags = None;
    if sameness == Sameness::Game {
        let hash_name =
            |name: &[u8]| Some(XxHash3_128::oneshot(facts::normal_name(name).as_bytes()));
        let players = batch.read(|block, games| facts::players(block, games, hash_name))?;
        let dates = batch.read(|block, games| facts::dates(block, games))?;
        tags = Some((players, dates, rounds_of_unplayed_games(batch)?));
    }
    let games = batch.games.len();
    let mut game = Game::blank();
    let mut key = Vec::new();
    let hash = |at: usize| {
        batch.fill(at, Need { moves: true, ..Need::default() }, &mut game)?;
        key.clear();
        if let Some((players, dates, rounds)) = &tags {
            key.extend(players[at].map(|name| name.unwrap_or(0).to_le_bytes()).as_flattened());
            key.extend(dates[at].unwrap_or(0).to_le_bytes());
            key.extend(rounds[at].unwrap_or(0).to_le_bytes());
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
        Ok(XxHash3_128::oneshot(&key))
    };
    (0..games).map(hash).collect()
}

/// A hash of the round of each game that has no moves. Nothing else tells two forfeits apart.
fn rounds_of_unplayed_games(batch: &mut Batch) -> Result<Vec<Option<u128>>> {
    batch.read(|block, games| {
        let unplayed: Vec<usize> =
            games.iter().copied().filter(|&it| block.plies(it) == 0).collect();
        let hash = |round: &[u8]| match round.trim_ascii() {
            b"" | b"?" | b"-" => None,
            round => Some(XxHash3_128::oneshot(round)),
        };
        let mut rounds = facts::texts(block, &unplayed, b"Round", hash)?.into_iter();
        let round = |&game: &usize| if block.plies(game) == 0 { rounds.next()? } else { None };
        Ok(games.iter().map(round).collect())
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_takes_at_most_32_bytes_at_any_size() {
        let mut seen = SeenHashes(vec![HashTable::new(); 256]);
        let hash = |game: usize| XxHash3_128::oneshot(&game.to_le_bytes());
        for game in 1..300_000 {
            assert!(seen.insert(hash(game)));
            if game.is_multiple_of(5000) {
                assert!(!seen.insert(hash(game / 2)));
                assert!(seen.0.iter().map(HashTable::allocation_size).sum::<usize>() <= 32 * game);
            }
        }
    }
}
