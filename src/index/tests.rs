//! Tests of what an index holds that no query shows yet.

use std::cmp::Reverse;
use std::path::Path;

use super::{Index, Lookup, Placement};
use crate::rules::Board;
use crate::{Archive, Game, Job, PackOptions};

#[test]
fn a_popular_position_has_its_top_rated_and_most_recent_games() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x.p16a");
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/sample.pgn.zst");
    // With two copies, the start has enough games to keep examples for each class.
    for copies in [1, 2] {
        Job::new()
            .overwrite(true)
            .pack(&vec![&sample; copies], &path, PackOptions::new().index(true))
            .unwrap();
        let archive = Archive::open(&path).unwrap();
        let index =
            Index::open(archive.index_file().unwrap(), &archive, archive.fingerprint().unwrap())
                .unwrap();
        let Ok(Lookup::Popular(start)) = index.look_up(&Placement::of(&Board::START)) else {
            panic!()
        };
        let games: Vec<Game> = archive.select(..).unwrap().games().map(Result::unwrap).collect();
        let number =
            |game: &Game, tag| game.tag(tag).unwrap().replace('.', "").parse::<u32>().unwrap();
        let ranks: [&dyn Fn(&Game) -> u32; 2] =
            [&|game| number(game, "WhiteElo") + number(game, "BlackElo"), &|game| {
                number(game, "UTCDate")
            }];
        for (examples, rank) in [&start.top, &start.recent].into_iter().zip(ranks) {
            assert_eq!(examples.len() > 4, copies == 2);
            let mut best: Vec<&Game> = games.iter().collect();
            best.sort_by_key(|game| Reverse((rank(game), game.number())));
            for (example, game) in examples.iter().zip(&best[..4]) {
                assert_eq!(example.game + 1, game.number());
                assert_eq!(
                    start.branches[example.branch].next.map(|(word, _)| word.bits()),
                    game.words().next()
                );
            }
        }
    }
}
