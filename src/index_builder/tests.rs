//! Tests of what an index holds that no answer shows: which requests it serves without a replay.

use std::cmp::Reverse;
use std::path::Path;

use crate::{Archive, Filter, Game, Job, PackOptions};
use p16_chess::game::facts::Speed;
use p16_chess::rules::Board;
use p16_read::index::{Index, Lookup, Placement, Ranking};

#[test]
fn a_much_visited_position_names_the_games_of_the_explorers_longest_lists() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x.p16a");
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/sample.pgn.zst");
    let copy = folder.path().join("copy");
    std::fs::copy(&sample, &copy).unwrap();
    Job::new().pack(&[&sample, &copy], &path, PackOptions::new().index(true)).unwrap();
    let archive = Archive::open(&path).unwrap();
    let fingerprint = archive.fingerprint().unwrap();
    let index =
        Index::open(crate::archive::index_file(&path).unwrap(), &archive, fingerprint).unwrap();
    let Ok(Lookup::Popular(start)) = index.look_up(&Placement::of(&Board::START)) else { panic!() };
    let number = |game: &Game, tag| game.tag(tag).unwrap().replace('.', "").parse::<u32>().unwrap();
    let score = |game: &Game, ranking| match ranking {
        Ranking::RatingSum => number(game, "WhiteElo") + number(game, "BlackElo"),
        Ranking::Date => number(game, "UTCDate"),
    };
    for (speed, lengths) in [(None, [15, 8]), (Some(Speed::Rapid), [4, 8])] {
        let filters = [("result", "white,black,draw"), ("plies", "1..")].into_iter();
        let filters = filters.chain(speed.map(|speed| ("speed", speed.name())));
        let games = filters.fold(archive.select(..).unwrap(), |games, (name, value)| {
            games.filter(Filter::new(name, value).unwrap())
        });
        let mut games: Vec<Game> = games.games().map(Result::unwrap).collect();
        for (ranking, length) in Ranking::ALL.into_iter().zip(lengths) {
            games.sort_by_key(|game| Reverse((score(game, ranking), game.number())));
            let expected = games[..length].iter().map(|game| game.number() - 1).collect();
            let best =
                |count| start.best(ranking, count, |_, it| speed.is_none() || it.speed() == speed);
            assert_eq!(best(length), Some(expected));
            assert_eq!(best(500), None);
        }
    }
}
