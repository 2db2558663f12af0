//! What `find`, `explore`, `export`, `get --id` and the help for shells promise to their users.

use serde_json::json;

use crate::common::Folder;
use crate::{LEVELS, invented};

const GAMES: &str = "\
[Site \"https://lichess.org/abcdEF12\"]\n[White \"Ann\"]\n[WhiteElo \"1500\"]\n[BlackElo \"1600\"]\n\n1. Nf3 d5 2. d4 Nf6 1-0\n\n\
[GameId \"zzzz9999\"]\n[White \"Bob\"]\n\n1. d4 d5 2. Nf3 Nf6 0-1\n\n\
[White \"Cy\"]\n\n1. d4 d5 2. Nf3 1/2-1/2\n\n\
[White \"Di\"]\n\n1. d4 Ke3 *\n\n";

fn packed() -> Folder {
    let folder = Folder::new();
    folder.write("a.pgn", GAMES);
    folder.ok(&["pack", "a.pgn"]);
    folder
}

#[test]
fn find_prints_each_format() {
    let folder = packed();
    let find =
        |flags: &[&str]| folder.text(&[&["find", "a.p16a", "--white", "cy"], flags].concat());
    assert_eq!(find(&[]), "[White \"Cy\"]\n\n1. d4 d5 2. Nf3 1/2-1/2\n\n");
    assert_eq!(find(&["--format", "uci"]), "d2d4 d7d5 g1f3\n");
    assert_eq!(find(&["--format", "san"]), "d4 d5 Nf3\n");
    assert_eq!(find(&["--count"]), "1\n");
    assert_eq!(find(&["--count", "--json"]), "{\"games\":1}\n");
    assert_eq!(find(&["--count", "--black", "cy"]), "0\n");
    assert!(find(&["--json"]).starts_with("{\"game\":3,"));
    find(&["-o", "cy.p16"]);
    assert_eq!(
        folder.read("cy.p16"),
        [0xC003u16, 0x06D9, 0x071E, 0x0AB0].map(u16::to_le_bytes).concat()
    );
}

#[test]
fn find_reads_folders_in_name_order_and_names_from_a_file() {
    let folder = packed();
    folder.write("b.pgn", "[White \"Ed\"]\n\n1. a3 *\n");
    folder.write("names", "\u{FEFF}ed\r\n\r\nDI\r\n");
    folder.ok(&["pack", "b.pgn"]);
    let found = folder.text(&["find", "b.p16a", ".", "--player", "@names", "--format", "uci"]);
    assert_eq!(found, "a2a3\nd2d4\n");
    folder.write("copy", folder.read("a.p16a"));
    assert_eq!(folder.text(&["find", ".", "copy", "--unique", "--count"]), "5\n");
    assert_eq!(
        folder.text(&["find", "--limit", "4", "--sample", "5", "--unique", ".", "copy", "--count"]),
        "4\n"
    );
    assert_eq!(
        folder.fails(1, &["find", ".", "--player", "@none"]),
        "p16: --player \"@none\": cannot read the list of names: No such file or directory\n"
    );
    std::fs::create_dir(folder.path("empty")).unwrap();
    assert!(folder.fails(1, &["find", "empty"]).contains("no .p16a"));
}

#[test]
fn a_new_archive_holds_the_text_that_find_prints() {
    let folder = Folder::new();
    folder.write("1.pgn", invented::games(0, 60).trim_end());
    folder.write("2.pgn", "\u{FEFF}[White \"Ann\"]\r\n\r\n1. e4 { never closed");
    folder.write("3.pgn", crate::common::sample_text());
    folder.ok(&["pack", "--block-per-input", "1.pgn", "2.pgn", "3.pgn", "-o", "all.p16a"]);
    let find = ["find", "all.p16a", "--plies", "..120"];
    let count = folder.text(&[&find[..], &["--count"]].concat());
    for level in LEVELS {
        folder.ok(&[&find[..], &["-f", "-o", "cut.p16a"], level].concat());
        assert!(folder.ok(&["unpack", "-c", "cut.p16a"]) == folder.ok(&find));
        assert_eq!(folder.text(&["find", "cut.p16a", "--count"]), count);
    }
    folder.ok(&["find", "all.p16a", "--limit", "0", "-o", "none.p16a"]);
    assert_eq!(folder.json(&["info", "--json", "none.p16a"])[0]["games"], 0);
    assert!(
        folder.fails(1, &["find", ".", "-f", "-o", "all.p16a"]).contains("overwrite the input")
    );
}

#[test]
fn get_finds_a_game_by_its_id_or_address() {
    let folder = packed();
    let get = |id| folder.json(&["get", "a.p16a", "--json", "--id", id])[0]["game"].clone();
    assert_eq!(
        [get("abcdEF12"), get("https://lichess.org/abcdEF12/black#3"), get("zzzz9999")],
        [1, 1, 2]
    );
    assert!(
        folder
            .fails(1, &["get", "a.p16a", "--id", "abcdef12"])
            .contains("no game with the id abcdef12")
    );
    assert!(folder.fails(2, &["get", "a.p16a", "--id", "abc"]).contains("not the id"));
}

#[test]
fn explore_follows_transpositions() {
    let folder = packed();
    let explore = ["explore", "a.p16a", "--moves", "1.d4 d5 2.Nf3"];
    let answer = &folder.json(&[&explore[..], &["--json"]].concat())[0];
    let knight = json!({ "uci": "g8f6", "san": "Nf6", "games": 2, "white": 1, "draws": 0, "black": 1, "average_elo": 1550 });
    assert_eq!((&answer["games"], &answer["moves"]), (&json!(3), &json!([knight])));
    let table = folder.text(&explore);
    assert!(table.contains("3 . . . . . N . .") && table.contains("1 game ended here"), "{table}");
    assert!(table.lines().any(|line| line.starts_with("Nf6") && line.contains("█░")), "{table}");
    assert_eq!(folder.json(&["explore", "a.p16a", "--json", "--player", "bob"])[0]["games"], 1);
    assert_eq!(
        folder.json(&["explore", "a.p16a", "--json", "--moves", "d4", "--limit", "1"])[0]["black"],
        1
    );
}

#[test]
fn problem_games_that_were_searched_in_part_are_mentioned() {
    let folder = packed();
    let said = |arguments: &[&str]| folder.fails(0, arguments);
    for flags in [["--material", "Kk"], ["--moves", "d4"], ["--plies", "50.."]] {
        assert!(
            said(&[&["find", "a.p16a"], &flags[..]].concat())
                .contains("1 problem game searched only in part")
        );
    }
    assert!(said(&["explore", "a.p16a", "--sample", "9"]).contains(" 1 problem game "));
    assert_eq!(said(&["find", "a.p16a", "--material", "Kk", "--white", "ann"]), "");
    assert_eq!(said(&["find", "a.p16a", "--white", "di"]), "");
}

#[test]
fn a_bad_filter_is_wrong_usage_and_the_message_points_at_it() {
    let folder = packed();
    for (flag, value, cause) in [
        ("--fen", "rnbqkbnr/pppppppp/8/8 w", "needs 8 ranks"),
        ("--fen", "4k3/8/8/8/9/8/8/4K3 w", "rank 4"),
        ("--fen", "4k3/8/8/8/8/8/7/4K3", "rank 2, \"7\", has 7 squares"),
        ("--fen", "4k3/8/8/8/8/8/8/4K3 x", "\"x\" is not a side to move"),
        ("--fen", "4k3/8/8/8/8/8/8/4K3 w K", "castling rights"),
        ("--fen", "4k3/8/8/8/8/8/8/4K3 w - e9", "\"e9\""),
        ("--fen", "4k3/8/8/8/8/8/8/4K3 w - - a b", "counters"),
        ("--fen", "8/8/8/8/8/8/8/8 w - - 0 1", "empty board"),
        ("--fen", "", "empty"),
        ("--moves", "1. e4 e5 2. Ke3", "2. Ke3 is illegal"),
        ("--moves", "1. e4 zz", "1... zz is not a move"),
        ("--moves", "d4 d5 Nf3 Nf6 Nd2", "3. Nd2 is ambiguous"),
        ("--pieces", "8/8/8/3X4/8/8/8/8", "'X'"),
        ("--material", "KXk", "'X'"),
        ("--elo", "2000..1000", "backward: 2000 comes after 1000"),
        ("--elo", "1000-2000", "A..B"),
        ("--plies", "9..1", "backward"),
        ("--date", "2024-03..2024-02", "backward"),
        ("--date", "2023-02-29", "not a date"),
        ("--eco", "C00..B99", "backward"),
        ("--eco", "F00", "not an ECO code"),
        ("--speed", "blitz,fast", "\"fast\""),
        ("--variant", "shogi", "Crazyhouse"),
        ("--result", "2-0", "1/2-1/2"),
        ("--has", "arrows", "variations or marks"),
        ("--tag", "Event", "NAME=VALUE"),
    ] {
        for command in ["find", "explore"] {
            let message = folder.fails(2, &[command, "a.p16a", flag, value]);
            assert!(
                message.contains(flag) && message.contains(cause) && message.lines().count() == 1,
                "{message}"
            );
        }
    }
}

#[test]
fn a_valid_filter_that_is_likely_a_slip_gets_a_hint() {
    let folder = packed();
    let said = |flag, value| folder.fails(0, &["find", "a.p16a", "--white", "ann", flag, value]);
    assert!(said("--material", "KRPKR").contains("2 white and 0 black kings"));
    assert!(said("--time-control", "60+0,3+2").contains("write 180+2"));
    assert!(said("--time-control", "15+10").contains("write 900+10"));
    assert_eq!(said("--material", "KRPvKR"), "");
    assert!(!said("--time-control", "0+1,15+0,30,180+2,-").contains("minutes"));
}

#[test]
fn damage_is_reported_and_never_taken_for_no_match() {
    let folder = packed();
    folder.ok(&["pack", "a.pgn", "-f", "--level", "store"]);
    let mut bytes = folder.read("a.p16a");
    let name = bytes.windows(3).position(|it| it == b"Ann").unwrap();
    bytes[name] = b'X';
    folder.write("a.p16a", bytes);
    assert!(
        folder.fails(3, &["find", "a.p16a", "--player", "ann", "--count"]).contains("games 1-4")
    );
}

#[test]
#[cfg(feature = "parquet")]
fn export_writes_a_row_group_for_each_archive_on_any_number_of_threads() {
    use parquet::file::reader::{FileReader, SerializedFileReader};
    let folder = packed();
    folder.write("copy", folder.read("a.p16a"));
    let export = ["export", ".", "copy", "--moves", "d4", "--columns", "white,plies"];
    assert_eq!(
        folder.json(&[&export[..], &["--json", "-T3", "-o", "a.parquet"]].concat())[0]["games"],
        6
    );
    assert!(folder.ok(&[&export[..], &["-T1", "-o", "-"]].concat()) == folder.read("a.parquet"));
    let file = SerializedFileReader::try_from(&*folder.path("a.parquet")).unwrap();
    let first = file.get_row_iter(None).unwrap().next().unwrap().unwrap();
    assert_eq!((file.num_row_groups(), &*first.to_string()), (2, "{white: \"Bob\", plies: 4}"));

    let message = folder.fails(2, &["export", ".", "--columns", "elo", "-o", "b.parquet"]);
    assert!(message.contains("no column \"elo\"") && message.contains("white_elo"), "{message}");
    assert!(folder.fails(1, &["export", ".", "-o", "/dev/full"]).contains("No space left"));
    assert_eq!(folder.names(), ["a.p16a", "a.parquet", "a.pgn", "copy"]);
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(folder.text(&["completions", shell]).contains("white-elo"), "{shell}");
    }
    assert!(folder.text(&["man"]).contains("p16\\-find(1)"));
    folder.ok(&["man", "--output-dir", "man1"]);
    assert!(String::from_utf8(folder.read("man1/p16-find.1")).unwrap().contains("material"));
}

#[test]
fn moves_and_the_explorers_start_follow_the_rules_of_the_variant() {
    let folder = Folder::new();
    let games = [
        ("Antichess", "e3 b5 Bxb5 Bb7 Bxd7 Bxg2", "Bxe8"),
        ("Atomic", "Nf3 a6 Ne5 a5 Nxd7", ""),
        ("Crazyhouse", "e4 d5 exd5 Qxd5 P@e4", "Qxe4+"),
        ("Horde", "e5 a6", "e4"),
        ("Racing Kings", "Kh3", "Ka3"),
        ("Three-check", "e4 f6 Qh5+", "g6"),
    ];
    let pgn =
        games.map(|(name, line, next)| format!("[Variant \"{name}\"]\n\n{line} {next} *\n\n"));
    folder.write("v.pgn", pgn.concat());
    folder.ok(&["pack", "--strict", "v.pgn"]);
    for (name, line, next) in games {
        let explore = |flags: &[&str]| {
            folder.json(&[&["explore", "v.p16a", "--json", "--variant", name], flags].concat())
        };
        assert_eq!(explore(&[])[0]["moves"][0]["san"], line.split(' ').next().unwrap(), "{name}");
        let after = &explore(&["--moves", line])[0];
        assert_eq!(after["games"], 1, "{name}");
        assert_eq!(after["moves"][0]["san"].as_str().unwrap_or_default(), next, "{name}");
        let count = |flags: &[&str]| folder.text(&[&["find", "v.p16a", "--count"], flags].concat());
        assert_eq!(count(&["--variant", name, "--moves", line]), "1\n", "{name}");
        assert_eq!(count(&["--moves", &format!("{name}: {line}")]), "1\n", "{name}");
    }
    assert!(folder.fails(2, &["find", "v.p16a", "--moves", "e5"]).contains("1. e5 is illegal"));
}
