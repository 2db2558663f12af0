//! The games of a position or of a search: their moves, their starts, their count, and a page of them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use super::{link, ranking, select, warn_of_problems, with_notices};
use crate::export::report::{LineJson, explored_json};
use crate::serve::line::Line;
use crate::serve::params::Params;
use crate::serve::reply::{self, Reply};
use crate::serve::served::Snapshot;
use crate::serve::summary::Summary;
use p16_chess::error::Result;
use p16_chess::game::facts::Speed;
use p16_chess::rules::{Start, VariantRules};
use p16_read::aggregate::{self, Details};
use p16_read::filter::NameSet;
use p16_read::plan::{Step, TallyRequest, Wanted};
use p16_read::search::MatchedMoves;
use p16_read::{Batch, Runner, Warnings};

const PAGE_GAMES: usize = 20;
const TOP_GAMES: usize = 4;
/// Chess960 has 960 starts, but its games may also begin later on.
const MOST_STARTS: usize = 2000;
const MOST_COUNTED_STARTS: usize = 100_000;
/// A link to a game marks at most so many moves of either kind.
const MOST_MARKED: usize = 50;

#[derive(Serialize)]
struct ListedGame {
    link: String,
    names: [Option<String>; 2],
    ratings: [Option<u32>; 2],
    result: &'static str,
    speed: Option<&'static str>,
    date: Option<u32>,
    event: Option<String>,
    plies: usize,
    matched: MatchedMoves,
    /// Whether the player who was asked for has Black.
    is_for_black: bool,
}

/// Lists the games of batches.
#[derive(Clone)]
struct Lister(Option<Arc<NameSet>>);

impl Lister {
    fn new(params: &Params) -> Reply<Lister> {
        let name = params.text("player")?.or(params.text("white")?).or(params.text("black")?);
        Ok(Lister(name.map(|name| Arc::new(NameSet::new(name)))))
    }

    fn is_asked_for(&self, name: &Option<String>) -> bool {
        self.0.as_ref().zip(name.as_ref()).is_some_and(|(set, name)| set.contains(name.as_bytes()))
    }

    fn list(&self, batch: &mut Batch) -> Result<Vec<ListedGame>> {
        let summaries = Summary::of_batch(batch)?;
        let listed = |(at, summary): (usize, Summary)| {
            let link = link::to(batch, at, &summary)?;
            let mut matched = MatchedMoves::default();
            for search in batch.searches.clone() {
                batch.read(|block, games| {
                    search.add_matched_moves(block, games[at], &mut matched)
                })?;
            }
            matched.main.truncate(MOST_MARKED);
            matched.side.truncate(MOST_MARKED);
            let Summary { names, ratings, outcome, speed, date, event, plies, .. } = summary;
            let is_for_black = self.is_asked_for(&names[1]) && !self.is_asked_for(&names[0]);
            let (result, speed) = (outcome.as_str(), speed.map(Speed::name));
            Ok(ListedGame {
                link,
                names,
                ratings,
                result,
                speed,
                date,
                event,
                plies,
                matched,
                is_for_black,
            })
        };
        summaries.into_iter().enumerate().map(listed).collect()
    }

    fn list_all(self, runner: &Runner<'_>, batches: Vec<Batch>) -> Result<Vec<ListedGame>> {
        let lists = runner.pool()?.map(batches.into_iter(), move |mut batch| self.list(&mut batch));
        Ok(lists.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

#[derive(Serialize)]
struct ExploredJson<'a> {
    #[serde(flatten)]
    moves: LineJson<'a>,
    top: Vec<ListedGame>,
}

pub fn explore(params: &Params, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
    let position = Line::read(params)?.position()?;
    let games = select::beside_board(params, snapshot)?;
    let mut explored = None;
    with_notices(runner, |runner| {
        let tallies = TallyRequest { top_games: TOP_GAMES, ..TallyRequest::default() };
        let details = Details { tallies, ..Details::default() };
        let (found, notable) =
            aggregate::explore_in_detail(runner, &games, position.clone(), details)?;
        aggregate::warn_of_no_match(runner, &games, found.total.games, false)?;
        warn_of_problems(runner, found.searched_in_part);
        let [top, _] = notable.lists();
        let top = top.iter().map(|game| Batch::of_game(&game.archive, game.number)).collect();
        let top = Lister::new(params)?.list_all(runner, top)?;
        Ok(ExploredJson { moves: explored_json(&position, explored.insert(found), false), top })
    })
}

#[derive(Serialize)]
struct StartJson {
    fen: String,
    games: u64,
}

/// The first positions of the games beside the board, the commonest first.
pub fn starts(params: &Params, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
    let read = |batch: &mut Batch| batch.map(|block, game| Ok(block.start(game).clone()));
    let mut written: HashMap<Vec<u8>, (Start, u64)> = HashMap::new();
    runner.warnings = Warnings::default();
    let games = select::beside_board(params, snapshot)?;
    aggregate::for_each(runner, &games, Wanted::default(), read, |starts| {
        for start in starts {
            if let Some((_, games)) = written.get_mut(&start.fen) {
                *games += 1;
            } else if written.len() < MOST_COUNTED_STARTS {
                written.insert(start.fen.clone(), (start, 1));
            }
        }
        Ok(())
    })?;
    // Writers spell the castling rights of one start in several ways.
    let mut counts: HashMap<String, u64> = HashMap::new();
    for (start, games) in written.values() {
        VariantRules::new(start)
            .into_iter()
            .for_each(|it| *counts.entry(it.fen()).or_default() += games);
    }
    let mut starts =
        Vec::from_iter(counts.into_iter().map(|(fen, games)| StartJson { fen, games }));
    starts.sort_by(|a, b| (Reverse(a.games), &a.fen).cmp(&(Reverse(b.games), &b.fen)));
    starts.truncate(MOST_STARTS);
    Ok(reply::json(&starts))
}

#[derive(Serialize)]
struct Count {
    games: u64,
}

pub fn count(params: &Params, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
    with_notices(runner, |runner| {
        let hints = select::search_filters(params)?.into_iter().filter_map(|filter| filter.hint());
        hints.for_each(|hint| runner.warnings.send(hint));
        let found = aggregate::count(runner, &select::games(params, snapshot)?)?;
        warn_of_problems(runner, found.searched_in_part);
        Ok(Count { games: found.games })
    })
}

#[derive(Serialize)]
struct Page {
    games: Vec<ListedGame>,
    more: bool,
    page_games: usize,
}

/// In archive order, the search ends with the first game after the page.
pub fn page(params: &Params, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply {
    let skipped = params.count("page")?.unwrap_or(1).saturating_sub(1).saturating_mul(PAGE_GAMES);
    let (games, lister) = (select::games(params, snapshot)?, Lister::new(params)?);
    // Warnings would speak of a whole scan, or repeat those of the count.
    runner.warnings = Warnings::default();
    let mut found = Vec::new();
    if let Some(order) = select::order(params)? {
        let places = skipped..skipped.saturating_add(PAGE_GAMES + 1);
        let batches = ranking::games_at(runner, snapshot, &games, order, places)?;
        found = lister.list_all(runner, batches)?;
    } else {
        let games = games.then(Step::Skip(skipped as u64)).then(Step::Limit(PAGE_GAMES as u64 + 1));
        let list = move |batch: &mut Batch| lister.list(batch);
        aggregate::for_each(runner, &games, Wanted::default(), list, |listed| {
            found.extend(listed);
            Ok(())
        })?;
    }
    let more = found.len() > PAGE_GAMES;
    found.truncate(PAGE_GAMES);
    Ok(reply::json(&Page { games: found, more, page_games: PAGE_GAMES }))
}
