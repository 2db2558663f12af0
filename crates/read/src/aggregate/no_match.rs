//! Says why a query found no games: a name that nobody has, or the filter that left none.
//! It takes further passes, which stop at the first game that they find.

use std::collections::HashMap;
use std::sync::Arc;

use super::collector::run_on_games;
use super::key::Key;
use crate::batch::Batch;
use crate::filter::players::{BOTH, HasPlayer, LacksPlayer};
use crate::filter::searches::reaching;
use crate::filter::{Filter, NameSet};
use crate::plan::{Query, Step, Wanted};
use crate::runner::Runner;
use crate::search::Position;
use p16_chess::error::Result;
use p16_chess::game::{fold_name, has_initial_of, name_words};

const OFFERED_NAMES: usize = 5;
/// A name that is less like the wanted one than this, from 0 to 1, is not offered.
const LEAST_LIKENESS: f64 = 0.85;
/// Names are looked for in about so many blocks, spread evenly. A block at `best` or on a server
/// counts as `SLOW_BLOCK` of them.
const SEARCHED_BLOCKS: u64 = 400;
const SLOW_BLOCK: u64 = 16;

fn any_passes(runner: &mut Runner<'_>, games: &Query, filters: &[Filter]) -> Result<bool> {
    let games = filters.iter().cloned().fold(games.clone(), Query::filter);
    Ok(run_on_games(runner, &games.then(Step::Limit(1)), Wanted::default(), |_| Ok(()), Ok)?.games
        > 0)
}

/// After a pass that found `found` games, warns of filters that cannot have matched any.
/// `is_all_counted` says that the pass has counted every game of the query.
pub fn warn_of_no_match(
    runner: &mut Runner<'_>,
    games: &Query,
    found: u64,
    is_all_counted: bool,
) -> Result<()> {
    if !runner.warnings.is_heard() {
        return Ok(());
    }
    let (all, filters) = games.without_steps();
    // A name may be in an archive that a server was not asked for.
    if all.archives().len() < games.archives().len() {
        return Ok(());
    }
    let drops_all = |step: &&Step| {
        matches!(step, Step::Skip(_) | Step::Limit(0) | Step::Sample { size: 0, .. })
    };
    // With one filter and nothing else to blame, the pass itself has shown that no game passes it.
    let is_alone = filters.len() == 1 && is_all_counted && !games.steps().1.iter().any(drops_all);
    for filter in &filters {
        let warning = match (filter.get(), filter.get()) {
            (Some(HasPlayer(sides, names)), _) if found == 0 => {
                let is_known = is_alone && *sides == BOTH;
                runner.without_warnings(|runner| unknown_name(runner, &all, names, is_known))?
            }
            (_, Some(LacksPlayer(HasPlayer(_, names)))) if all.blocks() <= SEARCHED_BLOCKS => {
                runner.without_warnings(|runner| unknown_name(runner, &all, names, false))?
            }
            _ => None,
        };
        if let Some(warning) = warning {
            runner.warnings.send(format_args!("{}: {warning}", filter.label));
        }
    }
    Ok(())
}

/// A warning, unless somebody has one of the names. `is_known` says that nobody has.
fn unknown_name(
    runner: &mut Runner<'_>,
    all: &Query,
    names: &Arc<NameSet>,
    is_known: bool,
) -> Result<Option<String>> {
    let either = HasPlayer(BOTH, Arc::clone(names));
    if !is_known && any_passes(runner, all, &[Filter::of(either)])? {
        return Ok(None);
    }
    let nearest = nearest_names(runner, all, names.first().replace('*', ""))?;
    let quoted: Vec<String> = nearest.iter().map(|name| format!("\"{name}\"")).collect();
    let offer = match quoted.len() {
        0 => "a name is matched whole, and * stands for any text".to_owned(),
        1 => format!("the nearest is {}", quoted[0]),
        _ => format!("the nearest are {}", quoted.join(", ")),
    };
    Ok(Some(format!("no player has that name; {offer}")))
}

/// The likeliest first, and of equally likely ones those with more games.
fn nearest_names(runner: &mut Runner<'_>, all: &Query, wanted: String) -> Result<Vec<String>> {
    let blocks = all.blocks();
    let key = Key::new("player")?;
    let like_names = move |batch: &mut Batch| {
        let is_slow = batch.info().method.is_slow_to_decode() || batch.archive.is_remote();
        let stride = (blocks * if is_slow { SLOW_BLOCK } else { 1 }).div_ceil(SEARCHED_BLOCKS);
        if !batch.sequence.is_multiple_of(stride) {
            return Ok(Vec::new());
        }
        let found = key.values(batch)?;
        let mut games = vec![0_u64; found.values.len()];
        found.of_games.iter().flatten().flatten().for_each(|&name| games[name as usize] += 1);
        let scored = (found.values.into_iter().zip(games).filter(|(_, games)| *games > 0))
            .map(|(name, games)| (likeness(&wanted, &fold_name(&name)), name, games));
        Ok(scored.filter(|(likeness, ..)| *likeness >= LEAST_LIKENESS).collect())
    };
    let mut names: HashMap<String, (f64, u64)> = HashMap::new();
    run_on_games(runner, all, Wanted::default(), like_names, |found| {
        for (likeness, name, games) in found {
            names.entry(name).or_insert((likeness, 0)).1 += games;
        }
        Ok(())
    })?;
    let mut names: Vec<_> = names.into_iter().collect();
    names.sort_by(|(a, (like_a, games_a)), (b, (like_b, games_b))| {
        like_b.total_cmp(like_a).then((games_b, a).cmp(&(games_a, b)))
    });
    Ok(names.into_iter().take(OFFERED_NAMES).map(|(name, _)| name).collect())
}

/// For a position that none of `games` reaches: the first filter that leaves none of the games
/// that do reach it, as its name and its value. `None` if no filter is to blame.
pub fn emptying_filter(
    runner: &mut Runner<'_>,
    games: &Query,
    position: &Position,
) -> Result<Option<String>> {
    let (all, filters) = games.without_steps();
    let mut applied = vec![reaching(position)];
    runner.without_warnings(|runner| {
        if filters.is_empty() || !any_passes(runner, &all, &applied)? {
            return Ok(None);
        }
        for filter in filters {
            applied.push(filter.clone());
            if !any_passes(runner, &all, &applied)? {
                return Ok(Some(filter.label.to_string()));
            }
        }
        Ok(None)
    })
}

/// How alike two folded names are, from 0 to 1. A surname alone, the same words in another
/// order, or a first name for its initial, is nearly as good as the whole name.
fn likeness(wanted: &str, name: &str) -> f64 {
    const LONGEST: usize = 100;
    const PART_OF_NAME: f64 = 0.95;
    if wanted.is_empty() || wanted.len().max(name.len()) > LONGEST {
        return 0.0;
    }
    let has_several_words = name_words(wanted).nth(1).is_some();
    let nearest_word = |word| {
        let least =
            if has_several_words && has_initial_of(name, word) { PART_OF_NAME } else { 0.0 };
        name_words(name).map(|it| strsim::jaro_winkler(word, it)).fold(least, f64::max)
    };
    let by_words = name_words(wanted).map(nearest_word).reduce(f64::min).unwrap_or(0.0);
    let as_part = if name.contains(wanted) { PART_OF_NAME } else { 0.0 };
    by_words.max(as_part).max(strsim::jaro_winkler(wanted, name))
}
