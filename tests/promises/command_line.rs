//! The commands, their flags and values, and the fields of their JSON. More may come at any time.

use serde_json::Value;

use crate::common::Folder;

const EVERYWHERE: &str = "-T --threads -f --force -q --quiet --json --progress -h --help";
const PRINTING: &str = "-o --output --format pgn uci san jsonl p16 words --layout squares";
const LEVELS: &str = "--level store fast best --layout squares san";
const FILTERS: &str = "--player --white --black --elo --white-elo --black-elo --date --result \
    --eco --opening --time-control --speed --variant --plies --has --tag --id --no-bots --moves \
    --fen --pieces --material --problems --unique --sample --seed --limit";
const SEARCHES: &str = "--played --ends --either-side --scout";

const MORE_FILTERS: &str = "--not-player --event --unique-moves";
#[cfg(feature = "remote")]
const MIRROR: &str = "--variant standard antichess atomic chess960 crazyhouse horde kingOfTheHill \
    racingKings threeCheck broadcast --months --level store fast best --index --base-url \
    --trust-redirects --verify --adopt -n --dry-run --timeout --retries --retry-wait";

const FLAGS: &[(&str, &[&str])] = &[
    ("pack", &[LEVELS, "-o --output --output-dir --strict --partial --skip-existing --rm"]),
    ("unpack", &["-o --output -c --stdout"]),
    ("get", &[PRINTING, "--id"]),
    ("find", &[PRINTING, LEVELS, FILTERS, "--count"]),
    ("explore", &[FILTERS]),
    #[cfg(feature = "parquet")]
    ("export", &[FILTERS, "-o --output --columns"]),
    ("info", &[]),
    ("pack", &["--append --index"]),
    ("repack", &[LEVELS, "-o --output"]),
    ("index", &[]),
    ("pack", &["--sha256"]),
    ("info", &["--total"]),
    ("find", &[MORE_FILTERS, "--split-by --output-dir --strip standard p16a"]),
    ("get", &["--strip standard"]),
    ("explore", &[MORE_FILTERS, "--depth --min-games"]),
    ("stats", &[FILTERS, MORE_FILTERS, "--by --top --format table csv json"]),
    ("book", &[FILTERS, MORE_FILTERS, "-o --output --depth --min-games"]),
    #[cfg(feature = "remote")]
    ("mirror", &[MIRROR]),
    #[cfg(feature = "serve")]
    ("serve", &["--listen --allow-origin"]),
    ("find", &["--average-elo --no-index"]),
    ("explore", &["--average-elo --no-index"]),
    ("find", &[SEARCHES]),
    ("explore", &[SEARCHES]),
    #[cfg(feature = "parquet")]
    ("export", &[SEARCHES]),
    ("positions", &[FILTERS, SEARCHES, "--average-elo --no-index --ply --min-clock --matching"]),
    ("positions", &["-o --output --columns --format fen epd csv jsonl"]),
    #[cfg(feature = "parquet")]
    ("positions", &["parquet"]),
    ("verify", &["--cross-check"]),
    ("verify", &["--against"]),
    ("encode", &["-o --output --layout squares san"]),
    ("decode", &[PRINTING]),
    ("compare", &["--sample --all --svg"]),
    ("merge", &["-o --output"]),
    ("remove", &["-o --output --duplicates -n --dry-run --player --date", SEARCHES]),
    ("salvage", &["-o --output"]),
    ("completions", &["bash elvish fish powershell zsh"]),
    ("man", &["--output-dir"]),
    ("catalog", &[]),
    ("find", &["--comment --variations --sort --reverse --max-plies"]),
    ("get", &["--max-plies"]),
    ("positions", &["--comment --variations --eval --distinct"]),
    #[cfg(feature = "parquet")]
    ("export", &["--comment --variations --sort --reverse --format csv parquet"]),
];

const ARCHIVE: &str = "archive games plies problem_games source_bytes archive_bytes level layout \
    format_version partial columns/moves columns/clocks";
const GAME: &str = "game tags moves result clocks evals problem";
const POSITION: &str = "game id ply fen move san word piece captured promotion check mate \
    en_passant castle pawns knights bishops rooks queens kings white_pieces black_pieces elo \
    opponent_elo result speed clock spent eval_cp eval_mate";
const WRITTEN: &str = "output games";

/// Each runs after those above it. A field is a JSON pointer.
const FIELDS: &[(&str, &[&str])] = &[
    ("pack x.pgn", &[ARCHIVE, "skipped resumed_bytes seconds problems"]),
    ("pack bad.pgn", &["problems/0/input problems/0/game problems/0/line problems/0/cause"]),
    ("pack x.pgn --append -o x.p16a", &["inputs_added inputs_grown inputs_skipped"]),
    ("remove x.p16a 1 -o y", &[ARCHIVE, "removed"]),
    ("unpack x.p16a -o y", &[ARCHIVE]),
    ("info x.p16a", &[ARCHIVE]),
    ("verify x.p16a", &[ARCHIVE, "ok"]),
    ("verify x.pgn", &["archive ok error"]),
    ("merge x.p16a -o y", &[ARCHIVE]),
    ("salvage x.p16a -o y", &[ARCHIVE, "lost lost_from"]),
    ("repack x.p16a", &[ARCHIVE, "seconds problems"]),
    ("verify x.p16a --cross-check", &[ARCHIVE, "ok agreed differed unread"]),
    ("get x.p16a 1", &[GAME, "tags/White evals/0/cp evals/1/mate"]),
    ("get x.p16a 1 -o y", &[WRITTEN]),
    ("find x.p16a", &[GAME]),
    ("find x.p16a --played f6", &[GAME, "archive matches/0"]),
    ("positions x.p16a --ply 0", &[POSITION]),
    ("positions x.p16a -o y", &[WRITTEN, "positions"]),
    ("find x.p16a --count", &["games"]),
    ("find x.p16a -o y", &[WRITTEN]),
    ("find x.p16a -o y.p16a", &[WRITTEN]),
    ("explore x.p16a", &["fen games white draws black average_elo moves/0/uci moves/0/san"]),
    ("explore x.p16a", &["moves/0/games moves/0/white moves/0/draws moves/0/black"]),
    ("explore x.p16a", &["moves/0/average_elo"]),
    #[cfg(feature = "parquet")]
    ("export x.p16a -o y", &[WRITTEN]),
    ("explore x.p16a --depth 2", &["moves/0/moves/0/san moves/0/moves/0/games"]),
    ("info x.p16a --total", &["archives games source_bytes archive_bytes"]),
    ("stats x.p16a", &["games white draws black average_elo rows"]),
    ("stats x.p16a --by player", &["rows/0/key rows/0/games rows/0/white rows/0/draws"]),
    ("stats x.p16a --by player", &["rows/0/black rows/0/average_elo rows/0/wins rows/0/losses"]),
    ("book x.p16a -o y", &[WRITTEN, "positions entries"]),
    (
        "find x.p16a --split-by white --output-dir z",
        &[WRITTEN, "files/0/key files/0/output files/0/games"],
    ),
    ("index x.p16a", &["archive index index_bytes games skipped"]),
    ("info x.p16a", &["index/path index/bytes index/current"]),
    ("verify x.p16a --cross-check", &["differing_games"]),
    ("salvage x.p16a -o y", &["lost_after failed_read"]),
    ("compare x.pgn", &["rows/0/games rows/0/source_bytes"]),
    ("encode x.pgn", &[WRITTEN, "plies bytes dropped/tags dropped/notes dropped/marks"]),
    ("catalog .", &["catalog archives games"]),
    ("info x.p16a --total", &["index_bytes"]),
    ("stats x.p16a --by white", &["rows/0/score rows/0/performance"]),
    ("stats x.p16a --by white,result", &["rows/0/keys/0 rows/0/keys/1"]),
    ("positions x.p16a --ply 0", &["archive turn player in_check depth mark comment"]),
    ("positions x.p16a --ply 0", &["eval_after_cp eval_after_mate"]),
    ("decode x.p16", &[GAME]),
    ("decode x.p16 -o y", &[WRITTEN]),
    (
        "compare x.pgn",
        &[
            "games source_bytes sampled unfit_games rows/0/name rows/0/bytes",
            "rows/0/lossless rows/0/pack_seconds rows/0/unpack_seconds rows/0/columns",
        ],
    ),
];

fn words<'a>(lists: &[&'a str]) -> impl Iterator<Item = &'a str> {
    lists.iter().flat_map(|list| list.split_whitespace())
}

/// What a help page offers: the flags that open its lines, and their possible values.
/// A word in a description does not count.
fn offered(help: &str) -> Vec<&str> {
    let flags = help.lines().flat_map(|line| {
        let mut words = line.split([' ', ',']).filter(|word| !word.is_empty()).peekable();
        match words.next_if_eq(&"-") {
            Some(_) => words.next().and_then(|value| value.strip_suffix(':')).into_iter().collect(),
            None => words.take_while(|word| word.starts_with('-')).collect::<Vec<_>>(),
        }
    });
    let lists = help.split("[possible values:").skip(1).filter_map(|rest| rest.split(']').next());
    flags.chain(lists.flat_map(|list| list.split(',').map(str::trim))).collect()
}

#[test]
fn every_command_keeps_its_flags_and_their_values() {
    let folder = Folder::new();
    assert!(
        folder.text(&["--version"]).starts_with("p16 ") && folder.ok(&["-V"]).starts_with(b"p16 ")
    );
    for (command, promised) in FLAGS {
        let help = folder.text(&[command, "--help"]);
        let offered = offered(&help);
        for word in words(promised).chain(words(&[EVERYWHERE])) {
            assert!(offered.contains(&word), "{command} has lost {word}");
        }
    }
}

#[test]
fn every_command_keeps_its_json_fields() {
    let folder = Folder::new();
    folder.write("x.pgn", "[White \"Ann\"]\n\n1. e4 { [%eval 0.25] } 1... f6 { [%eval #3] } 1-0\n");
    folder.write("bad.pgn", "1. d4 Ke3 *\n");
    for (line, promised) in FIELDS {
        let output = folder.run(&words(&[line, "-f --json"]).collect::<Vec<_>>());
        let json: Value = serde_json::from_slice(&output.stdout).expect(line);
        for field in words(promised) {
            assert!(json.pointer(&format!("/{field}")).is_some(), "{line} has lost {field}");
        }
    }
}

#[cfg(feature = "remote")]
#[test]
fn mirror_keeps_its_json_fields() {
    use std::io::{BufRead, BufReader, Write};

    let site = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let base = format!("http://{}", site.local_addr().unwrap());
    let dump = "lichess_db_standard_rated_2013-01.pgn.zst";
    let lists = [format!("{base}/standard/{dump}\n"), format!("{}  {dump}\n", "0".repeat(64))];
    std::thread::spawn(move || {
        for mut client in site.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&client).lines().map(Result::unwrap);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let body = &lists[usize::from(head[0].contains("sha256"))];
            let fields = format!("Connection: close\r\nContent-Length: {}", body.len());
            write!(client, "HTTP/1.1 200 OK\r\n{fields}\r\n\r\n{body}").unwrap();
        }
    });
    let json = &Folder::new().json(&["mirror", "m", "--base-url", &base, "-n", "--json"])[0];
    for field in words(&["folder variant ok fetched up_to_date failed to_fetch error"]) {
        assert!(json.get(field).is_some(), "mirror has lost {field}");
    }
    for field in words(&["month dump archive status reason games error"]) {
        assert!(json["months"][0].get(field).is_some(), "a month has lost {field}");
    }
    for field in words(&["download_bytes disk_bytes scratch_bytes free_bytes"]) {
        assert!(json.get(field).is_some(), "a dry run has lost {field}");
    }
}
