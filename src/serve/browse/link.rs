//! Links to games that outlast a `repack`, an append or a `remove`.
//!
//! A link says where its game was, and after a dot what the game is: `3f9a0c17be42-1207.61.9c1d5e0a77f3b2c4`
//! has 61 plies and that hash. A Lichess id follows if the game has one.

use twox_hash::XxHash3_128;

use crate::serve::reply::Reply;
use crate::serve::served::Snapshot;
use crate::serve::summary::{Summary, no_such_game, select_by_id};
use p16_chess::error::Result;
use p16_codec::Need;
use p16_read::aggregate::for_each;
use p16_read::plan::{Step, Wanted};
use p16_read::{Batch, Filter, Game, Query, Runner};

/// A hash of the game's text. Where a Lichess id tells the game apart, its main tags will do, which
/// spares a list the decoding of moves.
fn content_hash(batch: &mut Batch, at: usize, summary: &Summary) -> Result<String> {
    let Summary { names, ratings, date, event, lichess_id, .. } = summary;
    let text = match lichess_id {
        Some(_) => serde_json::to_vec(&(names, ratings, date, event)).expect("it has no map"),
        None => {
            let mut game = Game::blank();
            batch.fill(at, Need::ALL, &mut game).and_then(|()| game.pgn())?
        }
    };
    Ok(format!("{:016x}", XxHash3_128::oneshot(text.trim_ascii()) as u64))
}

/// The link to the game `batch.games[at]`.
pub fn to(batch: &mut Batch, at: usize, summary: &Summary) -> Result<String> {
    let link =
        format!("{}.{}.{}", summary.own_id, summary.plies, content_hash(batch, at, summary)?);
    Ok(summary.lichess_id.iter().fold(link, |link, id| format!("{link}.{id}")))
}

/// The game of a link, or of an id as the explorer's API gives it.
pub fn follow(link: &str, snapshot: &Snapshot, runner: &mut Runner<'_>) -> Reply<Query> {
    let parts: Vec<&str> = link.split('.').collect();
    let (candidates, hash, lichess_id) = match (select_by_id(snapshot, parts[0]), &parts[1..]) {
        (Ok(game), _) => return Ok(game),
        (_, &[plies, hash]) => (Filter::new("plies", plies), hash, None),
        (_, &[_, hash, id]) => (Filter::new("id", id), hash, Some(id)),
        _ => return Err(no_such_game(link)),
    };
    let candidates = snapshot.games().filter(candidates.map_err(|_| no_such_game(link))?);
    let wanted = hash.to_owned();
    let find = move |batch: &mut Batch| {
        let mut found = Vec::new();
        for (at, summary) in Summary::of_batch(batch)?.into_iter().enumerate() {
            found.extend((content_hash(batch, at, &summary)? == wanted).then_some(summary.own_id));
        }
        Ok(found)
    };
    // Of several copies, the one with the old number is the likeliest.
    let has_moved = |place: &String| place.rsplit('-').next() != parts[0].rsplit('-').next();
    let mut place = None;
    for_each(runner, &candidates, Wanted::default(), find, |found| {
        place = place.take().into_iter().chain(found).min_by_key(has_moved);
        Ok(())
    })?;
    match (place, lichess_id) {
        (Some(place), _) => select_by_id(snapshot, &place),
        // Its tags have changed, as they do when a player closes an account.
        (None, Some(_)) => Ok(candidates.then(Step::Limit(1))),
        (None, None) => Err(no_such_game(link)),
    }
}
