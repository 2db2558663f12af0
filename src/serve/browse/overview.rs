//! The archives as a whole: their sizes, and their games by rating, speed and date.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::kept::Kept;
use crate::export::report::{TallyJson, rows_json, tally_json};
use crate::path::local_name;
use crate::serve::line::variant_key;
use crate::serve::reply::{self, Reply};
use crate::serve::served::Snapshot;
use p16_chess::rules::Variant;
use p16_read::Runner;
use p16_read::aggregate::{self, Key, StatsRow};

/// Dates are shown by day if there are at most so many, and else by month if the first and the last
/// year are at most so far apart.
const MOST_DAYS: usize = 64;
const MOST_YEARS_BY_MONTH: u32 = 6;

#[derive(Serialize)]
struct ArchiveJson {
    name: Option<String>,
    games: u64,
    level: Option<&'static str>,
    source_bytes: u64,
    archive_bytes: u64,
    index_bytes: Option<u64>,
}

#[derive(Serialize)]
struct Archives<'a> {
    archives: Vec<ArchiveJson>,
    columns: Vec<(&'a str, u64)>,
    variants: Vec<&'static str>,
    notices: Vec<String>,
}

/// What the block tables say. No game is read.
pub fn archives(snapshot: &Snapshot) -> Reply {
    let mut archives = Vec::new();
    let mut columns: BTreeMap<&str, u64> = BTreeMap::new();
    let mut is_played = [false; Variant::ALL.len()];
    for entry in &snapshot.entries {
        let info = &entry.info;
        archives.push(ArchiveJson {
            name: local_name(&entry.path).file_name().map(|name| name.display().to_string()),
            games: info.games,
            level: info.level.map(|level| level.name()),
            source_bytes: info.source_bytes,
            archive_bytes: info.archive_bytes,
            index_bytes: entry.index_bytes()?,
        });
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
    let variants = variants.filter_map(variant_key).collect();
    Ok(reply::json(&Archives { archives, columns, variants, notices: snapshot.advice()? }))
}

#[derive(Serialize)]
struct StatsJson<Rows> {
    unit: &'static str,
    #[serde(flatten)]
    total: TallyJson,
    ratings: Rows,
    speeds: Rows,
    dates: Rows,
}

/// Picks among the tables by day, month and year the finest that is short and places as many games
/// as the years do.
fn date_unit(tables @ [days, _, years]: [&[StatsRow]; 3]) -> usize {
    let undated =
        |rows: &[StatsRow]| rows.iter().find(|row| row.key.is_none()).map(|row| row.tally.games);
    let known = || years.iter().filter_map(|row| row.key.as_ref()?.parse::<u32>().ok());
    let span = known().max().unwrap_or(0) - known().min().unwrap_or(0);
    let is_short = [days.len() <= MOST_DAYS && span <= 1, span <= MOST_YEARS_BY_MONTH];
    (0..2).find(|&unit| is_short[unit] && undated(tables[unit]) == undated(years)).unwrap_or(2)
}

pub fn stats(snapshot: &Snapshot, kept: &Kept<String>, runner: &mut Runner<'_>) -> Reply {
    let object = kept.get(snapshot, || stats_json(snapshot, runner))?;
    Ok(reply::whole(reply::JSON, String::clone(&object)))
}

fn stats_json(snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply<String> {
    const DATE_UNITS: [&str; 3] = ["day", "month", "year"];
    let keys = ["elo", "speed"].into_iter().chain(DATE_UNITS).map(Key::new);
    let stats = aggregate::stats(runner, &snapshot.games(), &keys.collect::<Result<Vec<_>, _>>()?)?;
    let dates = &stats.tables[2..];
    let unit = date_unit([&dates[0], &dates[1], &dates[2]]);
    let [ratings, speeds, dates] = [0, 1, 2 + unit].map(|at| rows_json(&stats.tables[at], None));
    let (unit, total) = (DATE_UNITS[unit], tally_json(&stats.total));
    Ok(reply::json_text(&StatsJson { unit, total, ratings, speeds, dates }))
}
