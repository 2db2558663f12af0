//! Finds one page of sorted games. It holds only the keys and places of games, and only a bounded
//! number of those, so the last page of a month is as quick as the first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use crate::serve::served::Snapshot;
use p16_chess::error::Result;
use p16_read::aggregate::for_each;
use p16_read::plan::Order;
use p16_read::search::Search;
use p16_read::{Batch, Query, Runner};

/// A pass keeps at most so many of the first games. A page further on takes further passes.
const MOST_FIRST: usize = 2_000_000;
/// A pass also keeps so many of the last games.
const MOST_LAST: usize = 20_000;

/// Ordered by its key, and then by its place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    key: u64,
    /// The place of its block in `Pass::blocks`.
    block: u32,
    /// Counted from 0 in the block.
    game: u32,
}

/// What one pass has seen of the games that come after a certain one.
#[derive(Default)]
struct Pass {
    games: usize,
    first: BinaryHeap<Ranked>,
    last: BinaryHeap<Reverse<Ranked>>,
    /// Each block that has games: the fingerprint of its archive, and its number there.
    blocks: Vec<(u128, usize)>,
    searches: Vec<Arc<Search>>,
}

fn keep_lowest<T: Ord>(heap: &mut BinaryHeap<T>, most: usize, item: T) {
    if heap.len() < most {
        heap.push(item);
    } else if let Some(mut highest) = heap.peek_mut().filter(|highest| item < **highest) {
        *highest = item;
    }
}

impl Pass {
    fn run(
        runner: &mut Runner<'_>,
        games: &Query,
        order: Order,
        after: Option<Ranked>,
        [most_first, most_last]: [usize; 2],
    ) -> Result<Pass> {
        let read = move |batch: &mut Batch| {
            let block = (batch.archive.fingerprint()?, batch.block);
            Ok((order.keys(batch)?, batch.games.clone(), block, batch.searches.clone()))
        };
        let mut pass = Pass::default();
        for_each(runner, games, order.columns(), read, |(keys, games, place, searches)| {
            let block = pass.blocks.len() as u32;
            let ranked = keys.into_iter().zip(games);
            let ranked = ranked.map(|(key, game)| Ranked { key, block, game: game as u32 });
            for game in ranked.filter(|&game| Some(game) > after) {
                pass.games += 1;
                keep_lowest(&mut pass.first, most_first, game);
                keep_lowest(&mut pass.last, most_last, Reverse(game));
            }
            pass.blocks.push(place);
            pass.searches = searches;
            Ok(())
        })?;
        Ok(pass)
    }
}

/// A batch for each of the games that have these places in the order, counted from 0.
pub fn games_at(
    runner: &mut Runner<'_>,
    snapshot: &Snapshot,
    games: &Query,
    order: Order,
    places: Range<usize>,
) -> Result<Vec<Batch>> {
    let (pass, ranked) = rank(runner, games, order, places, [MOST_FIRST, MOST_LAST])?;
    let batch = |Ranked { block, game, .. }| {
        let (fingerprint, block) = pass.blocks[block as usize];
        let archive = snapshot.with_fingerprint(fingerprint).archive()?;
        let mut batch = Batch::new((*archive).clone(), block, 0, vec![game as usize]);
        batch.searches.clone_from(&pass.searches);
        Ok(batch)
    };
    ranked.into_iter().map(batch).collect()
}

fn rank(
    runner: &mut Runner<'_>,
    games: &Query,
    order: Order,
    places: Range<usize>,
    [most_first, most_last]: [usize; 2],
) -> Result<(Pass, Vec<Ranked>)> {
    let (mut skipped, mut after) = (places.start, None);
    loop {
        let wanted = skipped.saturating_add(places.len());
        let kept = if wanted <= most_first { wanted } else { skipped.min(most_first) };
        let mut pass = Pass::run(runner, games, order, after, [kept, most_last])?;
        let (first, last) = (std::mem::take(&mut pass.first), std::mem::take(&mut pass.last));
        if kept == wanted {
            return Ok((pass, first.into_sorted_vec().into_iter().skip(skipped).collect()));
        }
        if let Some(skipped) = skipped.checked_sub(pass.games - last.len()) {
            let last = last.into_sorted_vec().into_iter().rev().map(|Reverse(game)| game);
            return Ok((pass, last.skip(skipped).take(places.len()).collect()));
        }
        (skipped, after) = (skipped - kept, first.peek().copied());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::threads::lazy_pool;
    use crate::{Archive, Job, PackOptions};
    use p16_read::plan::SortKey;

    #[test]
    fn every_page_is_found_however_few_games_a_pass_keeps() {
        let rating = |game: usize| 1000 + game * 7 % 23;
        let pgn =
            |game| format!("[WhiteElo \"{}\"]\n[BlackElo \"9\"]\n\n1. e4 *\n\n", rating(game));
        let folder = tempfile::tempdir().unwrap();
        let (input, output) = (folder.path().join("a.pgn"), folder.path().join("a.p16a"));
        std::fs::write(&input, (0..100).map(pgn).collect::<String>()).unwrap();
        Job::new().pack(&[input], &output, PackOptions::new()).unwrap();
        let games = Archive::open(output).unwrap().select(..).unwrap().query;
        let mut expected: Vec<usize> = (0..100).collect();
        expected.sort_by_key(|&game| Reverse(rating(game)));
        let order = Order { key: SortKey::Elo, is_reversed: false };
        for start in 0..105 {
            let mut runner = Runner::new(lazy_pool(1));
            let (_, page) = rank(&mut runner, &games, order, start..start + 5, [12, 8]).unwrap();
            let page = page.iter().map(|it| it.game as usize);
            assert!(page.eq(expected.iter().copied().skip(start).take(5)), "{start}");
        }
    }
}
