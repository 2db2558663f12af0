//! Repeats, samples, limits, and joined selections.

use p16::{Archive, Filter, Job, Selection};

use crate::common::Folder;
use crate::invented;

fn pack(texts: &[String]) -> (Folder, Archive) {
    let folder = Folder::new();
    let inputs: Vec<_> = texts
        .iter()
        .enumerate()
        .map(|(part, text)| folder.write(&format!("{part}.pgn"), text))
        .collect();
    Job::new()
        .pack(&inputs, folder.path("all.p16a"), p16::PackOptions::new().block_per_input(true))
        .unwrap();
    let archive = Archive::open(folder.path("all.p16a")).unwrap();
    (folder, archive)
}

fn numbers(games: &Selection) -> Vec<u64> {
    let [alone, together] = [1, 3].map(|threads| {
        let games = Job::new().threads(threads).games(games).unwrap();
        games.map(|game| game.unwrap().number()).collect::<Vec<_>>()
    });
    assert_eq!(alone, together);
    assert_eq!(Job::new().count(games).unwrap().games, alone.len() as u64);
    alone
}

#[test]
fn a_repeat_has_the_same_players_date_start_and_moves() {
    let usual = "[FEN \"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1\"]";
    let games = [
        ("A", "B", "2020.01.01", "", "1. e4 e5"),
        ("A", "B", "2020.01.01", "[Round \"2\"]", "1. e4 { the same } e5!"),
        ("A", "B", "2020.01.01", usual, "1. e4 e5"),
        ("B", "A", "2020.01.01", "", "1. e4 e5"),
        ("A", "B", "2020.01.02", "", "1. e4 e5"),
        ("A", "B", "2020.01.01", "", "1. e4"),
        ("A", "B", "2020.01.01", "[Variant \"Atomic\"]", "1. e4 e5"),
        ("A", "B", "2020.01.01", "", "1. e4 e5 2. Ke3 a6"),
        ("A", "B", "2020.01.01", "", "1. e4 e5 2. Ke3 h6"),
        ("A", "B", "2020.01.01", "[Round \"3\"]", "1. e4 e5 2. Ke3 h6"),
    ];
    let text = |(white, black, date, more, moves)| {
        format!(
            "[White \"{white}\"]\n[Black \"{black}\"]\n{more}[Date \"{date}\"]\n\n{moves} *\n\n"
        )
    };
    let (_folder, archive) = pack(&[games.map(text).concat(), games.map(text).concat()]);
    assert_eq!(numbers(&archive.select(..).unwrap().unique()), [1, 4, 5, 6, 7, 8, 9]);
}

#[test]
fn a_sample_is_uniform_in_order_and_set_by_its_seed() {
    let (_folder, archive) = pack(&[invented::games(0, 5), invented::games(1, 15)]);
    let all = archive.select(..).unwrap();
    let mut times = [0; 20];
    for seed in 0..400 {
        let sample = numbers(&all.clone().sample(5, seed));
        assert!(sample.len() == 5 && sample.is_sorted_by(|a, b| a < b));
        sample.into_iter().for_each(|number| times[number as usize - 1] += 1);
    }
    // Each game is expected 100 times, give or take 9.
    assert!(times.iter().all(|times| (65..135).contains(times)), "{times:?}");
    assert_eq!(numbers(&all.clone().sample(u64::MAX, 1)), numbers(&all));
    assert_eq!(numbers(&all.sample(0, 1)), [0; 0]);
}

#[test]
fn steps_apply_in_the_order_of_the_calls() {
    let (_folder, archive) = pack(&[0, 1, 2].map(|part| invented::games(part, 40)));
    let (all, won) = (archive.select(..).unwrap(), Filter::new("result", "1-0").unwrap());
    let wins = numbers(&all.clone().filter(won.clone()));
    assert_eq!(numbers(&all.clone().filter(won.clone()).limit(15)), wins[..15]);
    let early: Vec<u64> = wins.iter().copied().filter(|&number| number <= 50).collect();
    assert_eq!(numbers(&all.clone().limit(50).filter(won.clone())), early);
    let sample = all.clone().filter(won).sample(9, 1);
    let joined: Selection = [all.limit(2), sample.clone().limit(4)].into_iter().collect();
    assert_eq!(numbers(&joined), [&[1, 2], &numbers(&sample)[..4]].concat());
}

#[test]
fn a_player_is_found_in_a_run_that_starts_inside_a_group() {
    let game = |name| format!("[White \"{name}\"]\n\n1. e4 *\n\n");
    let (_folder, archive) = pack(&["Ann", "Bob", "Ann", "Cy"].map(game));
    let (_other_folder, other) = pack(&["Bob", "Bob"].map(game));
    let runs: Selection =
        [other.select(..).unwrap(), archive.select(3..).unwrap()].into_iter().collect();
    assert_eq!(numbers(&runs.filter(Filter::new("player", "ann").unwrap())), [3]);
}
