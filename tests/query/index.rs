//! An index changes no answer, and does spare the work.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use p16::{Filter, Game, Job, Position, Selection};
use shakmaty::fen::Fen;
use shakmaty::san::San;
use shakmaty::{EnPassantMode, Position as _};

use crate::LEVELS;
use crate::common::{Folder, real_games, sample};
use crate::invented::{self, Random};

/// Filters that tallies can serve, and then some that they cannot.
const FILTERS: &[(&str, &str)] = &[
    ("speed", "bullet,correspondence"),
    ("speed", "blitz"),
    ("variant", "standard"),
    ("variant", "fromposition,atomic,chess960"),
    ("variant", "crazyhouse,threecheck"),
    ("average-elo", "1200..1599"),
    ("average-elo", "1400.."),
    ("date", "2013..2030"),
    ("average-elo", "1200..1600"),
    ("date", "2021"),
    ("elo", "1300.."),
    ("result", "1-0"),
    ("plies", "10.."),
    ("player", "ann"),
    ("white", "Local1\nÉMILE"),
];

/// Games that come back to a placement with another side to move or other rights, and bare endings.
fn repetitions() -> String {
    let games = [
        ("", "1. Nf3 Nf6 2. Ng1 Ng8 3. e4 *"),
        ("", "1. Nf3 Nf6 2. Rg1 Ng8 3. Rh1 Nf6 4. Ng1 Ng8 5. d4 1-0"),
        ("", "1. e4 e5 2. Be2 Be7 3. Bd3 Bf8 4. Bf1 Nc6 0-1"),
        ("", "1. e4 a6 2. e5 d5 3. Nf3 Nf6 4. Ng1 Ng8 5. h3 1/2-1/2"),
        ("", "1. e4 d6 2. e5 a6 3. -- d5 4. a3 *"),
        ("", "1. e4 a6 2. e5 d5 3. exd6 Ke5 1-0"),
        ("8/8/8/4k3/8/8/8/R3K3 w Q - 0 1", "1. Ra2 Kd5 2. Ra3 Ke5 3. Ra1 Kd5 4. Ra2 1/2-1/2"),
    ];
    let game = |number: usize| {
        let (fen, moves) = games[number % games.len()];
        let fen = if fen.is_empty() { String::new() } else { format!("[FEN \"{fen}\"]\n") };
        format!(
            "[Event \"Loop\"]\n[WhiteElo \"{0}\"]\n[BlackElo \"{0}\"]\n{fen}\n{moves}\n\n",
            900 + 3 * number
        )
    };
    (0..600).map(game).collect()
}

/// The FEN of each position of a game.
fn fens(game: &Game) -> Vec<String> {
    let tag = |name| game.tag(name).unwrap_or_default();
    let mut position = invented::start(&tag("Variant"), &tag("FEN"));
    let mut fens = vec![Fen::from_position(&position, EnPassantMode::Always).to_string()];
    for san in game.san() {
        match san.trim_end_matches(['+', '#']).parse::<San>().unwrap() {
            San::Null => position = position.swap_turn().unwrap(),
            san => position.play_unchecked(san.to_move(&position).unwrap()),
        }
        fens.push(Fen::from_position(&position, EnPassantMode::Always).to_string());
    }
    fens
}

/// Asks seeded questions with the index and without it. Returns how many had any games.
fn compare_answers(path: &Path, seed: u64, rounds: usize, games: &[Game]) -> usize {
    let mut random = Random(seed << 32);
    let is_harmless =
        |warning: &str| ["scan", "no player has", "left out"].iter().any(|it| warning.contains(it));
    let mut job =
        Job::new().threads(2).on_warning(move |warning| assert!(is_harmless(warning), "{warning}"));
    let mut answered = 0;
    for _ in 0..rounds {
        let game = random.pick(games);
        let fens = fens(game);
        let deepest = *random.pick(&[3, 12, usize::MAX]);
        let ply = random.below(fens.len().min(deepest));
        let fen = fens[ply]
            .split(' ')
            .take(*random.pick(&[1, 2, 3, 4, 4, 5, 5]))
            .collect::<Vec<_>>()
            .join(" ");
        let mut selection = Selection::open(path).unwrap();
        let filters: Vec<_> = (0..random.below(3)).map(|_| *random.pick(FILTERS)).collect();
        for (name, value) in &filters {
            selection = selection.filter(Filter::new(name, value).unwrap());
        }
        let position = Position::from_fen(&fen).unwrap();
        let explored = job.explore(&selection, &position).unwrap();
        let scanned = job.explore(&selection.clone().without_index(), &position).unwrap();
        assert_eq!(explored, scanned, "{fen} {filters:?}");
        answered += usize::from(explored.total.games > 0);

        let tag = |name| game.tag(name).unwrap_or_default().into_owned();
        let (name, value) = match random.below(6) {
            0 => ("player", tag("White").to_uppercase()),
            1 => ("id", tag("Site")),
            2 | 3 => ("moves", game.uci()[..ply].join(" ")),
            _ => ("fen", fen),
        };
        // The moves of a variant may be illegal in standard chess, and a game may have no id.
        let Ok(filter) = Filter::new(name, &value) else { continue };
        let selection = selection.filter(filter);
        let selection = if random.below(5) == 0 { selection.sample(9, 1) } else { selection };
        let [indexed, scanned] = [selection.clone(), selection.without_index()].map(|selection| {
            let some = job.games(&selection.clone().limit(300)).unwrap();
            let numbers: Vec<u64> = some.map(|game| game.unwrap().number()).collect();
            (job.count(&selection).unwrap(), numbers)
        });
        assert_eq!(indexed, scanned, "--{name} {value:?} {filters:?}");
    }
    answered
}

fn all_games(path: &Path) -> Vec<Game> {
    Selection::open(path).unwrap().games().map(Result::unwrap).collect()
}

#[test]
fn answers_are_those_of_a_scan_at_every_level() {
    let folder = Folder::new();
    for part in 0..3 {
        folder.write(&format!("{part}.pgn"), invented::games(part, 450));
    }
    folder.write("loops.pgn", repetitions());
    for (seed, level) in (0..).zip(LEVELS) {
        folder.ok(&[
            &["pack", "-f", "--index", "0.pgn", "loops.pgn", "1.pgn", "-o", "a.p16a"],
            *level,
        ]
        .concat());
        folder.ok(&[&["pack", "-f", "--index", "2.pgn", "-o", "b.p16a"], *level].concat());
        let rounds = if level.contains(&"fast") { 150 } else { 25 };
        let games = all_games(&folder.path(""));
        assert!(compare_answers(&folder.path(""), seed, rounds, &games) > rounds / 4);
    }
}

fn indexed_sample(folder: &Folder) -> PathBuf {
    let text = crate::common::text_of(&sample());
    let starts: Vec<usize> =
        memchr::memmem::find_iter(&text, b"[Event ").step_by(60).chain([text.len()]).collect();
    let names: Vec<String> = (1..starts.len()).map(|part| format!("{part}.pgn")).collect();
    for (name, range) in names.iter().zip(starts.windows(2)) {
        folder.write(name, &text[range[0]..range[1]]);
    }
    let mut arguments = vec!["pack", "--index", "-o", "x.p16a"];
    arguments.extend(names.iter().map(String::as_str));
    folder.ok(&arguments);
    folder.path("x.p16a")
}

#[test]
fn a_lookup_reads_few_blocks_and_a_popular_position_none() {
    let folder = Folder::new();
    let path = indexed_sample(&folder);
    let games = all_games(&path);
    assert!(compare_answers(&path, 9, 100, &games) > 30);

    let blocks = Cell::new(0);
    let mut job = Job::new().on_progress(|_| {
        blocks.set(blocks.get() + 1);
        ControlFlow::Continue(())
    });
    let mut blocks_read = |filters: &[(&str, &str)]| {
        let filters = filters.iter().map(|(name, value)| Filter::new(name, value).unwrap());
        let selection = filters.fold(Selection::open(&path).unwrap(), Selection::filter);
        assert!(job.count(&selection).unwrap().games > 0);
        blocks.take()
    };
    let game = games.iter().find(|game| game.uci().len() > 40).unwrap();
    let start = &fens(game)[0];
    assert_eq!(blocks_read(&[("fen", start), ("result", "1-0")]), 50);
    let bands = ("average-elo", "1400..1999");
    assert_eq!(blocks_read(&[("fen", start), bands, ("speed", "blitz"), ("date", "2025")]), 0);
    assert!(blocks_read(&[("fen", &fens(game)[40])]) <= 6);
    assert!(blocks_read(&[("moves", &game.uci()[..40].join(" "))]) <= 10);
    assert!(blocks_read(&[("id", &game.tag("Site").unwrap())]) <= 4);
    assert!(blocks_read(&[("player", &game.tag("White").unwrap())]) < 45);
}

#[test]
#[ignore = "needs the real games that P16_REAL_GAMES names"]
fn answers_on_a_real_month_are_those_of_a_scan() {
    let folder = Folder::new();
    let month = real_games("corpus/test/dump-2013-01.pgn.zst");
    folder.ok(&["pack", "--index", month.to_str().unwrap(), "-o", "x.p16a"]);
    let some = Selection::open(folder.path("x.p16a")).unwrap().sample(500, 1);
    let games: Vec<Game> = some.games().map(Result::unwrap).collect();
    assert!(compare_answers(&folder.path("x.p16a"), 1, 120, &games) > 40);
}

#[test]
fn a_small_archive_at_best_has_a_usable_index() {
    let folder = Folder::new();
    for count in [1, 30, 100] {
        folder.write("x.pgn", invented::games(0, count));
        folder.ok(&["pack", "-f", "--index", "--level", "best", "x.pgn"]);
        let path = folder.path("x.p16a");
        assert!(compare_answers(&path, 5, 15, &all_games(&path)) > 0);
    }
}

#[test]
fn an_index_of_version_1_is_stale_and_changes_no_answer() {
    let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden");
    for name in ["1-fast-1-odd", "1-best-1-odd", "1-merged", "1-digest"] {
        let folder = Folder::new();
        folder.write("x.p16a", std::fs::read(golden.join(format!("{name}.p16a"))).unwrap());
        folder.write("x.p16i", std::fs::read(golden.join(format!("indexes/{name}.p16i"))).unwrap());
        let is_current =
            || folder.json(&["info", "--json", "x.p16a"])[0]["index"]["current"] == true;
        let explore = ["explore", "x.p16a", "--json", "--variant", "standard"];
        let scanned = folder.ok(&[&explore[..], &["--no-index"]].concat());
        let beside_old = folder.run(&explore);
        assert!(beside_old.stdout == scanned && !is_current(), "{name}");
        assert!(String::from_utf8_lossy(&beside_old.stderr).contains("the index is stale"));
        folder.ok(&["index", "x.p16a"]);
        assert!(folder.ok(&explore) == scanned && is_current(), "{name}");
    }
}
