//! Completes a player's name while it is typed. All names are counted once, and kept in the order of
//! their games, so a search can stop at the first few that fit.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Mutex;

use foldhash::HashMap;
use memchr::memmem;
use serde::Serialize;
use twox_hash::XxHash3_128;

use super::kept::Kept;
use crate::serve::params::Params;
use crate::serve::reply::{self, Reply, RequestError};
use crate::serve::served::Snapshot;
use p16_chess::error::Result;
use p16_chess::game::{fold_name, has_initial_of, name_words};
use p16_read::aggregate::{Key, for_each};
use p16_read::archive::ColumnSet;
use p16_read::{Batch, Query, Runner};

const OFFERED: usize = 10;
const MOST_WORDS: usize = 4;
/// These limits bound the memory. A Lichess month has about two million players.
const MOST_NAMES: usize = 3_000_000;
const MOST_TEXT_BYTES: usize = 64 << 20;
const LONGEST_NAME: usize = 100;

struct Player {
    /// The place of the name in `NameList::text`.
    name: Range<u32>,
    games: u64,
}

/// The players, those with the most games first.
#[derive(Default)]
struct NameList {
    text: String,
    players: Vec<Player>,
    /// A line for each player, with the name in the form in which it is compared.
    folded: String,
    line_starts: Vec<u32>,
}

#[derive(Serialize)]
struct Offer<'a> {
    name: &'a str,
    games: u64,
}

/// The names in a batch: each with a hash of its folded form, and its games.
fn names_of(batch: &mut Batch) -> Result<Vec<(u64, String, u64)>> {
    let found = Key::new("player")?.values(batch)?;
    let hash = |name: &String| XxHash3_128::oneshot(fold_name(name).as_bytes()) as u64;
    let hashes: Vec<u64> = found.values.iter().map(hash).collect();
    let mut games = vec![0; hashes.len()];
    for [white, black] in found.of_games {
        let hash_of = |place: Option<u32>| Some(hashes[place? as usize]);
        // A game between two players of one name counts once.
        let black = black.filter(|_| hash_of(white) != hash_of(black));
        [white, black].into_iter().flatten().for_each(|place| games[place as usize] += 1);
    }
    let names = hashes.into_iter().zip(found.values).zip(games);
    let names = names.map(|((hash, name), games)| (hash, name, games));
    Ok(names.filter(|(_, name, games)| *games > 0 && name.len() <= LONGEST_NAME).collect())
}

impl NameList {
    /// The last archives are read first, so that today's players are there if the list gets full.
    fn read(snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply<NameList> {
        let Query::Chain(archives) = snapshot.games() else { unreachable!("it is a chain") };
        let games = Query::Chain(archives.into_iter().rev().collect());
        let (mut list, mut places) = (NameList::default(), HashMap::<u64, usize>::default());
        for_each(runner, &games, ColumnSet::tags(&["White", "Black"]), names_of, |names| {
            for (hash, name, games) in names {
                if let Some(&place) = places.get(&hash) {
                    list.players[place].games += games;
                } else if list.players.len() < MOST_NAMES && list.text.len() < MOST_TEXT_BYTES {
                    places.insert(hash, list.players.len());
                    let start = list.text.len() as u32;
                    list.text += &name;
                    list.players.push(Player { name: start..list.text.len() as u32, games });
                }
            }
            Ok(())
        })?;
        drop(places);
        list.players.sort_unstable_by_key(|player| (Reverse(player.games), player.name.start));
        for place in 0..list.players.len() {
            list.line_starts.push(list.folded.len() as u32);
            list.folded += &fold_name(list.offer(place).name).replace('\n', " ");
            list.folded.push('\n');
        }
        Ok(list)
    }

    fn offer(&self, place: usize) -> Offer<'_> {
        let Player { name, games } = &self.players[place];
        Offer { name: &self.text[name.start as usize..name.end as usize], games: *games }
    }

    /// The places and the folded names of the players whose name contains a word, in order.
    fn containing<'a>(&'a self, word: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        let (finder, mut from, mut place) = (memmem::Finder::new(word), 0, 0);
        std::iter::from_fn(move || {
            let at = from + finder.find(&self.folded.as_bytes()[from..])?;
            // The next name is seldom far away.
            place += self.line_starts[place..].iter().take_while(|&&it| it as usize <= at).count();
            let start = self.line_starts[place - 1] as usize;
            from = self.line_starts.get(place).map_or(self.folded.len(), |&it| it as usize);
            Some((place - 1, &self.folded[start..from - 1]))
        })
    }

    /// A name fits if it contains each typed word. Where a name has an initial, that stands for one
    /// of the words, so "Magnus Carlsen" finds "Carlsen,M".
    fn complete(&self, typed: &str) -> Vec<Offer<'_>> {
        let typed = fold_name(typed);
        let words: Vec<&str> = name_words(&typed).take(MOST_WORDS).collect();
        let fits =
            |name: &str| words.iter().all(|it| name.contains(it) || has_initial_of(name, it));
        let mut places: Vec<usize> = (words.iter())
            .flat_map(|word| self.containing(word).filter(|(_, name)| fits(name)).take(OFFERED))
            .map(|(place, _)| place)
            .collect();
        places.sort_unstable();
        places.dedup();
        places.into_iter().take(OFFERED).map(|place| self.offer(place)).collect()
    }
}

#[derive(Default)]
pub struct Names {
    list: Kept<NameList>,
    /// Held while the list is made, so that its memory is taken once.
    reading: Mutex<()>,
}

impl Names {
    pub fn complete(&self, params: &Params, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
        let list = self.list.get(snapshot, || {
            let _turn = (self.reading.try_lock().ok())
                .ok_or_else(|| RequestError::busy("the names are being counted"))?;
            NameList::read(snapshot, runner)
        })?;
        Ok(reply::json(&list.complete(params.text("text")?.unwrap_or_default())))
    }
}
