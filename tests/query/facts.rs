//! What the tags of games from many writers mean to filters, keys and columns.

use std::path::Path;

use crate::common::Folder;

/// `tags` is like `White=Ann|Round=3`.
fn game(tags: &str, moves: &str) -> String {
    let tags = tags.split('|').filter_map(|tag| tag.split_once('='));
    let tags: String = tags.map(|(name, value)| format!("[{name} \"{value}\"]\n")).collect();
    format!("[Event \"Test\"]\n{tags}\n{moves} *\n\n")
}

/// Packs the games into `x.p16a`. Each gets a block of its own, which its summary may rule out.
fn packed(games: &[String]) -> Folder {
    let folder = Folder::new();
    let names: Vec<String> = (0..games.len()).map(|number| format!("{number}.pgn")).collect();
    names.iter().zip(games).for_each(|(name, text)| _ = folder.write(name, text));
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    folder.ok(&[&["pack", "--block-per-input", "-o", "x.p16a"], &names[..]].concat());
    folder
}

fn with_tags(tags: &[&str]) -> Folder {
    packed(&tags.iter().map(|tags| game(tags, "1. e4")).collect::<Vec<_>>())
}

fn numbers(folder: &Folder, filters: &[&str]) -> Vec<u64> {
    let games = folder.json(&[&["find", "x.p16a", "--format", "jsonl"], filters].concat());
    games.iter().map(|game| game["game"].as_u64().unwrap()).collect()
}

/// The lines of a table of games, without its header.
fn table(folder: &Folder, columns: &str) -> Vec<String> {
    folder.ok(&["export", "x.p16a", "-f", "--columns", columns, "-o", "x.csv"]);
    String::from_utf8(folder.read("x.csv")).unwrap().lines().skip(1).map(String::from).collect()
}

/// Each value of a key and its games, as `value=games`.
fn groups(folder: &Folder, key: &str) -> Vec<String> {
    let stats = &folder.json(&["stats", "x.p16a", "--by", key, "--json"])[0];
    let rows = stats["rows"].as_array().unwrap().iter();
    rows.map(|row| format!("{}={}", row["key"].as_str().unwrap_or("none"), row["games"])).collect()
}

fn left_out(folder: &Folder, arguments: &[&str]) -> Vec<String> {
    let output = folder.run(arguments);
    assert!(output.status.success());
    let said = String::from_utf8(output.stderr).unwrap();
    let warnings = said.lines().filter(|line| line.contains(": left out"));
    warnings.map(|line| line.trim_start_matches("p16: warning: ").to_owned()).collect()
}

#[test]
fn a_game_is_dated_by_the_day_it_was_played() {
    let folder = with_tags(&[
        "Date=1987.05.03|UTCDate=2022.10.02|UTCTime=20:11:09",
        "Date=2022.10.01|UTCDate=2022.10.02|UTCTime=01:00:00",
        "Date=24.11.2022",
        "Date=Tue Aug 16 2022",
        "Date=03/04/2022",
    ]);
    assert_eq!(numbers(&folder, &["--date", "1987"]), [1]);
    assert_eq!(numbers(&folder, &["--date", "2022"]), [2, 3, 4, 5]);
    assert_eq!(numbers(&folder, &["--date", "2022-03..2022-11-24"]), [2, 3, 4]);
    assert_eq!(groups(&folder, "year"), ["2022=4", "1987=1"]);
    let rows = table(&folder, "date,timestamp");
    assert!(rows[1].starts_with("2022-10-02,2022-10-02T01:00:00"), "{rows:?}");
    assert_eq!(
        [&rows[0], &rows[2], &rows[3], &rows[4]],
        ["1987-05-03,", "2022-11-24,", "2022-08-16,", ","]
    );
}

/// The archive is from a release whose summaries left out these dates and knew of no computers.
#[test]
fn the_summaries_of_an_older_archive_hide_no_game() {
    let folder = Folder::new();
    let archive = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/query/older_summaries.p16a");
    std::fs::copy(archive, folder.path("x.p16a")).unwrap();
    for _ in ["without an index", "with one"] {
        assert_eq!(numbers(&folder, &["--date", "2022"]), [2]);
        assert_eq!(numbers(&folder, &["--date", "2023-08-15"]), [3]);
        assert_eq!(numbers(&folder, &["--date", "2022", "--player", "Bob"]), [2]);
        assert_eq!(numbers(&folder, &["--no-bots"]), [1, 2]);
        assert_eq!(groups(&folder, "year"), ["2020=1", "2022=1", "2023=1"]);
        folder.ok(&["index", "x.p16a"]);
    }
}

#[test]
fn time_controls_of_each_side_and_with_delays_are_read() {
    let folder = with_tags(&[
        "TimeControl=G/90 d5",
        "WhiteTimeControl=1800+3|BlackTimeControl=1800+3",
        "WhiteTimeControl=1800+18|BlackTimeControl=1800+3",
        "TimeControl=1800+3|BlackTimeControl=54+0.15",
        "TimeControl=*180",
        "TimeControl=90+30|Site=https://lichess.org/abcd1234",
        "TimeControl=90+30|WhiteRatingDiff=+4",
    ]);
    assert_eq!(numbers(&folder, &["--time-control", "1800+3"]), [2]);
    assert_eq!(numbers(&folder, &["--time-control", "5400d5,*180"]), [1, 5]);
    assert_eq!(numbers(&folder, &["--speed", "classical"]), [1, 2, 3]);
    assert_eq!(
        table(&folder, "speed,time_base,time_increment"),
        [
            "classical,5400,0",
            "classical,1800,3",
            "classical,,",
            ",,",
            "blitz,180,0",
            "rapid,90,30",
            "rapid,90,30"
        ]
    );
}

#[test]
fn no_bots_leaves_out_every_program_that_a_game_declares() {
    let folder = with_tags(&[
        "White=Ann|WhiteTitle=GM|BlackType=human",
        "White=Ann|BlackTitle=BOT",
        "White=lichess AI level 6|Black=Ann",
        "White=Ann|BlackType=program",
        "WhiteIsComp=Yes",
        "White=lichess|BlackIsComp=No",
    ]);
    assert_eq!(numbers(&folder, &["--no-bots"]), [1, 6]);
}

#[test]
fn the_spellings_of_a_name_share_a_row_and_a_file() {
    let folder = with_tags(&[
        "White=RETI,Richard|Black=Ann",
        "White=Réti, Richard|Black=ann",
        "White=Réti, Richard|Black=reti, richard",
        "White=Ann|Black=Bob",
    ]);
    assert_eq!(groups(&folder, "white"), ["Réti, Richard=3", "Ann=1"]);
    assert_eq!(groups(&folder, "player"), ["Ann=3", "Réti, Richard=3", "Bob=1"]);
    assert_eq!(groups(&folder, "tag:White").len(), 3);
    let split = ["find", "x.p16a", "--split-by", "player", "--output-dir", "by", "--json"];
    let files = folder.json(&split)[0]["files"].as_array().unwrap().clone();
    let files: Vec<_> = files.iter().map(|it| format!("{}={}", it["key"], it["games"])).collect();
    assert_eq!(files, ["\"Réti, Richard\"=3", "\"Ann\"=3", "\"Bob\"=1"]);
}

#[test]
fn games_that_differ_in_an_id_a_time_or_a_round_are_not_repeats() {
    let (a, b) = ("Site=https://lichess.org/aaaaaaaa", "Site=https://lichess.org/bbbbbbbb");
    let study = "Date=1987.05.03|UTCDate=2022.10.02|UTCTime=";
    let (early, late) = (format!("{study}10:00:00"), format!("{study}11:00:00"));
    let links = ["live/game/12", "game/live/12", "game/live/13"]
        .map(|path| format!("Link=https://www.chess.com/{path}"));
    for (tags, kept) in [
        (&[a, b, a, "GameId=bbbbbbbb"][..], &[1, 2][..]),
        (&["", a, b, ""], &[1, 3]),
        (&["Round=?", "Round=1", "Round=-", "Round=2", "Round=02"], &[1, 4]),
        (&["UTCTime=10:00:00", "UTCTime=10:00:01", "StartTime=10:00:00", "Time=??:??:??"], &[1, 2]),
        (&[a, "Round=1", "Round=2"], &[1, 3]),
        (&[&early, &late], &[1]),
        (&["Time=10:00:00 AM", "Time=10:00:00 PM", "Time=22:00:00"], &[1, 2]),
        (
            &[
                "Date=05.03.2024",
                "Date=06.07.2024",
                "Date=05/03/2024",
                "Date=2024",
                "Date=2024.??.??",
            ],
            &[1, 2, 4],
        ),
        (&["Site=https://example.org/1", "Site=https://example.org/2", "Site=Oslo"], &[1, 2]),
        (&[&links[0], &links[1], &links[2]], &[1, 3]),
    ] {
        assert_eq!(numbers(&with_tags(tags), &["--unique"]), kept, "{tags:?}");
    }
}

#[test]
fn games_with_no_moves_have_no_moves_in_common() {
    let folder =
        packed(&[game("White=Ann", ""), game("White=Bob", ""), game("", "e4"), game("", "e4")]);
    assert_eq!(numbers(&folder, &["--unique-moves"]), [1, 2, 3]);
    let lessons = ["{one}", "{two}", "{one}"].map(|comment| game("", comment));
    assert_eq!(numbers(&packed(&lessons), &["--unique"]), [1, 2]);
}

#[test]
fn a_chess_game_that_names_no_opening_is_classified_by_its_moves() {
    let evans = "1. e4 e5 2. Bc4 Bc5 3. Nf3 Nc6 4. b4 h6";
    let folder = packed(&[
        game("", evans),
        game("ECO=?|Opening=?", evans),
        game("ECO=A00", evans),
        game("Opening=Italian|Variation=Pianissimo", evans),
        game("Variant=Atomic", "1. e4"),
    ]);
    assert_eq!(numbers(&folder, &["--eco", "C51"]), [1, 2, 4]);
    assert_eq!(numbers(&folder, &["--opening", "evans"]), [1, 2, 3]);
    assert_eq!(numbers(&folder, &["--opening", "piani"]), [4]);
    assert_eq!(groups(&folder, "eco"), ["C51=3", "A00=1", "none=1"]);
    assert_eq!(groups(&folder, "opening"), ["Italian Game: Evans Gambit=3", "Italian=1", "none=1"]);
    let named = "Italian Game: Evans Gambit";
    let rows = [format!("C51,{named}"), format!("C51,{named}"), format!("A00,{named}")];
    assert_eq!(
        table(&folder, "eco,opening"),
        [&rows[..], &["C51,Italian".into(), ",".into()]].concat()
    );
}

#[test]
fn a_filter_counts_the_games_that_fail_only_for_lack_of_its_tag() {
    let rated = "WhiteElo=2000|BlackElo=2000|Date=2020.01.01|TimeControl=300";
    let folder = packed(&[
        game(rated, "1. e4"),
        game("White=Ann", "1. e4"),
        game("White=Bob|Date=2020.??.??", "1. d4"),
        game("WhiteElo=1000|Date=1999.??.??", "1. e4"),
        game("WhiteElo=2000", "1. e4 Ke3"),
    ]);
    let find =
        |filters: &[&str]| left_out(&folder, &[&["find", "x.p16a", "--count"], filters].concat());
    let no_rating = |games| [format!("elo \"1500..\": left out {games} no rating for a player")];
    assert_eq!(find(&["--elo", "1500.."]), no_rating("3 games that have"));
    assert_eq!(find(&["--elo", "1500..", "--moves", "d4"]), no_rating("1 game that has"));
    assert!(find(&["--date", "2020-01"])[0].contains("left out 3 games that have no date"));
    assert!(find(&["--date", "2020"])[0].contains("left out 2 games"));
    assert!(
        find(&["--tag", "TimeControl=60"])[0].ends_with("4 games that have no TimeControl tag")
    );
    assert_eq!(find(&["--speed", "blitz", "--average-elo", "2000"]).len(), 2);
    for quiet in [&["--elo", "1500..", "-q"][..], &["--tag", "WhiteTitle=GM"], &["--opening", "e"]]
    {
        assert_eq!(find(quiet), [""; 0]);
    }
    // A game that is only counted is not searched, and so is not said to be searched in part.
    let searched = folder.run(&["find", "x.p16a", "--elo", "1500..", "--played", "e4", "--count"]);
    assert_eq!(searched.stdout, b"1\n");
    assert!(!String::from_utf8(searched.stderr).unwrap().contains("problem"));
}

#[test]
fn the_explorer_counts_the_same_games_as_left_out_with_an_index() {
    let some = [game("TimeControl=300", "1. e4 e5"), game("", "1. e4 c5"), game("", "1. d4")];
    let folder = packed(&[some.concat().repeat(300)]);
    for _ in ["without an index", "with one"] {
        for more in [&[][..], &["--depth", "12", "--min-games", "2"]] {
            let explore =
                [&["explore", "x.p16a", "--moves", "e4", "--speed", "blitz"], more].concat();
            assert_eq!(
                left_out(&folder, &explore),
                [
                    "speed \"blitz\": left out 300 games that have no time control that gives a speed"
                ]
            );
        }
        folder.ok(&["index", "x.p16a"]);
    }
}
