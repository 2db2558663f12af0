//! The archives as a whole: their sizes, and their games by rating, speed and date.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use serde_json::{Value, json};

use crate::export::report::with_tally;
use crate::path::local_name;
use crate::query::{Key, StatsRow};
use crate::runner::Runner;
use crate::serve::catalog::Snapshot;
use crate::serve::line::variant_key;
use crate::serve::reply::{self, Reply};
use p16_chess::rules::Variant;

/// Dates are shown by day if there are at most so many, and else by month if the first and the last
/// year are at most so far apart.
const MOST_DAYS: usize = 64;
const MOST_YEARS_BY_MONTH: u32 = 6;

/// What the block tables say. No game is read.
pub fn archives(snapshot: &Snapshot) -> Reply {
    let mut archives = Vec::new();
    let mut columns: BTreeMap<&str, u64> = BTreeMap::new();
    let mut is_played = [false; Variant::ALL.len()];
    for entry in &snapshot.entries {
        let info = &entry.info;
        archives.push(json!({
            "name": local_name(&entry.path).file_name().map(|name| name.to_string_lossy()),
            "games": info.games,
            "level": info.level.map(|level| level.name()),
            "source_bytes": info.source_bytes,
            "archive_bytes": info.archive_bytes,
            "index_bytes": entry.index_bytes()?,
        }));
        info.columns.iter().for_each(|(name, bytes)| *columns.entry(name).or_default() += bytes);
        for block in entry.archive()?.entries() {
            for variant in Variant::ALL {
                is_played[variant as usize] |= block.info.summary.has_variant(variant);
            }
        }
    }
    let mut columns = Vec::from_iter(columns);
    columns.sort_by_key(|&(_, bytes)| Reverse(bytes));
    let variants = Variant::ALL.into_iter().filter(|&it| is_played[it as usize]);
    Ok(reply::json(&json!({
        "archives": archives,
        "columns": columns,
        "variants": variants.filter_map(variant_key).collect::<Value>(),
        "notices": snapshot.advice()?,
    })))
}

/// The last statistics, and the fingerprints of the archives that they are of.
#[derive(Default)]
pub struct StatsCache(Mutex<Option<(Vec<u128>, Value)>>);

fn rows_json(rows: &[StatsRow]) -> Value {
    rows.iter().map(|row| with_tally(json!({ "key": row.key }), &row.tally)).collect()
}

/// Of the tables by day, month and year: the finest that is short enough and places as many games
/// as the years do.
fn date_unit(tables @ [days, _, years]: [&[StatsRow]; 3]) -> usize {
    let undated =
        |rows: &[StatsRow]| rows.iter().find(|row| row.key.is_none()).map(|row| row.tally.games);
    let known = || years.iter().filter_map(|row| row.key.as_ref()?.parse::<u32>().ok());
    let span = known().max().unwrap_or(0) - known().min().unwrap_or(0);
    let is_short = [days.len() <= MOST_DAYS && span <= 1, span <= MOST_YEARS_BY_MONTH];
    (0..2).find(|&unit| is_short[unit] && undated(tables[unit]) == undated(years)).unwrap_or(2)
}

/// It reads all games, so the answer is kept until the archives change.
pub fn stats(snapshot: &Snapshot, cache: &StatsCache, runner: &mut Runner<'_>) -> Reply {
    const DATE_UNITS: [&str; 3] = ["day", "month", "year"];
    let cached = || cache.0.lock().unwrap_or_else(PoisonError::into_inner);
    let archives: Vec<u128> = snapshot.entries.iter().map(|entry| entry.fingerprint).collect();
    if let Some((_, object)) = cached().as_ref().filter(|(known, _)| *known == archives) {
        return Ok(reply::json(object));
    }
    let keys = ["elo", "speed"].into_iter().chain(DATE_UNITS).map(Key::new);
    let stats = runner.stats(&snapshot.games(), &keys.collect::<Result<Vec<_>, _>>()?)?;
    let dates = &stats.tables[2..];
    let unit = date_unit([&dates[0], &dates[1], &dates[2]]);
    let mut object = with_tally(json!({ "unit": DATE_UNITS[unit] }), &stats.total);
    object["ratings"] = rows_json(&stats.tables[0]);
    object["speeds"] = rows_json(&stats.tables[1]);
    object["dates"] = rows_json(&dates[unit]);
    Ok(reply::json(&cached().insert((archives, object)).1))
}
