//! Drops repeated games.

mod identity;
mod seen;

use twox_hash::XxHash3_128;

use crate::archive::{ColumnSet, facts};
use crate::batch::Batch;
use crate::game::Game;
use crate::pool::Items;
use identity::Identity;
use p16_chess::error::Result;
use p16_chess::game::facts::{is_absent, number};
use p16_chess::rules::{Start, VariantRules};
use p16_codec::{Block, DecodeResult, Need};
use seen::SeenGames;

/// What must be equal for two games to be one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sameness {
    /// The start and the moves, of which there must be some.
    Moves,
    /// The players, the date and the result as well, and each part of the `Identity` that both have.
    Game,
}

impl Sameness {
    /// The columns that `keys` reads.
    pub fn columns(self) -> ColumnSet {
        let moves = ColumnSet::moves();
        match self {
            Sameness::Moves => moves,
            Sameness::Game => moves
                .with_tags(&["White", "Black", "UTCDate", "Date", "Event"])
                .with_tags(&identity::TAGS),
        }
    }
}

/// For each game, a hash of all that its copies share, and its identity. `None` if it can have no copy.
type Keys = Vec<Option<(u128, Identity)>>;

/// Keeps the first of the games that have the same keys.
pub(super) fn drop_repeats(hashed: Items<(Keys, Batch)>) -> Items<Batch> {
    let mut seen = SeenGames::new();
    Box::new(hashed.map(move |hashed| {
        let (keys, mut batch) = hashed?;
        batch.keep(
            keys.into_iter().map(|it| it.is_none_or(|(key, identity)| seen.insert(key, identity))),
        );
        Ok(batch)
    }))
}

pub(super) fn keys(batch: &mut Batch, sameness: Sameness) -> Result<Keys> {
    if batch.games.is_empty() {
        return Ok(Vec::new());
    }
    let mut tags = None;
    if sameness == Sameness::Game {
        let hash_name =
            |name: &[u8]| Some(XxHash3_128::oneshot(facts::normal_name(name).as_bytes()));
        let players = batch.read(|block, games| facts::players(block, games, hash_name))?;
        let dates = batch.read(date_keys)?;
        tags = Some((players, dates, batch.read(Identity::of_games)?));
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
            key.extend(dates[at].to_le_bytes());
            key.push(game.result() as u8);
        }
        key.extend((game.parsed.words.len() as u64).to_le_bytes());
        key.extend(game.words().flat_map(u16::to_le_bytes));
        write_start(&game.parsed.start, &mut key);
        let has_no_moves = game.parsed.words.is_empty() && sameness == Sameness::Game;
        if game.problem().is_some() || has_no_moves {
            // What follows a problem is known only as text, and may tell two games apart. A game
            // with no moves has little else, as a forfeit or the introduction of a study.
            batch.fill(at, Need::ALL, &mut game)?;
            let event = game.parsed.tags.find_in_any_case(b"Event").filter(|_| has_no_moves);
            key.extend(event.filter(|event| !is_absent(event)).unwrap_or_default());
            let mut tags = Vec::new();
            game.parsed.tags.write(&mut tags);
            let text = game.pgn()?;
            key.extend(text.strip_prefix(&tags[..]).unwrap_or(&text).trim_ascii());
        }
        let identity = tags.as_ref().map_or(Identity::default(), |(.., identities)| identities[at]);
        Ok(Some((XxHash3_128::oneshot(&key), identity)))
    };
    (0..games).map(key_of).collect()
}

/// A number for each game's date. Of `05.03.2024` only the year is known, but it is still another
/// day than `06.07.2024`, so the digits of such a Date count too.
fn date_keys(block: &mut Block, games: &[usize]) -> DecodeResult<Vec<u128>> {
    let dates = facts::dates(block, games)?;
    let mut keys: Vec<u128> = dates.iter().map(|date| date.unwrap_or(0).into()).collect();
    let is_vague = |date: &Option<u32>| date.is_none_or(|date| date.is_multiple_of(10_000));
    if !dates.iter().any(is_vague) {
        return Ok(keys);
    }
    let hash_digits = |text: &[u8]| {
        let digits: Vec<u8> = text.iter().copied().filter(u8::is_ascii_digit).collect();
        let has_more_than_year =
            text.split(|it| !it.is_ascii_digit()).filter(|it| number(it) > Some(0)).count() > 1;
        has_more_than_year.then(|| XxHash3_128::oneshot(&digits))
    };
    let digits = facts::texts(block, games, b"Date", hash_digits)?;
    for ((key, date), digits) in keys.iter_mut().zip(&dates).zip(digits) {
        *key = digits.filter(|_| is_vague(date)).unwrap_or(*key);
    }
    Ok(keys)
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
