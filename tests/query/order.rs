//! `--sort`, statistics by two keys and by player, and the table of games on stdout.

use p16::{Filter, Job, Selection, SortKey};
use serde_json::json;

use crate::common::{Folder, sample};

fn game(tags: &[(&str, &str)], moves: &str) -> String {
    let tags: String = tags.iter().map(|(name, value)| format!("[{name} \"{value}\"]\n")).collect();
    format!("{tags}\n{moves}\n\n")
}

fn packed(games: &[String]) -> Folder {
    let folder = Folder::new();
    folder.write("x.pgn", games.concat());
    folder.ok(&["pack", "x.pgn"]);
    folder
}

#[test]
fn unknown_values_come_last_and_ties_keep_their_order_in_both_directions() {
    let rated = |white, black, date, time, moves| {
        game(
            &[("WhiteElo", white), ("BlackElo", black), ("UTCDate", date), ("UTCTime", time)],
            moves,
        )
    };
    let folder = packed(&[
        rated("2900", "?", "2024.01.02", "?", "1. e4 *"),
        rated("1500", "1600", "????.??.??", "09:00:00", "1. e4 e5 *"),
        rated("2000", "2000", "2024.01.02", "08:00:00", "*"),
        rated("1600", "1500", "2024.01.02", "10:00:00", "1. d4 d5 *"),
        rated("?", "?", "2023.12.31", "23:00:00", "1. c4 *"),
    ]);
    for (flags, expected) in [
        (&["elo"][..], "3 2 4 1 5"),
        (&["elo", "--reverse"], "2 4 3 1 5"),
        (&["date"], "4 3 1 5 2"),
        (&["date", "--reverse"], "5 3 4 1 2"),
        (&["plies"], "2 4 1 5 3"),
        (&["plies", "--reverse", "--limit", "2"], "3 1"),
        (&["elo", "--limit", "0"], ""),
    ] {
        let export = ["export", "x.p16a", "--format", "csv", "--columns", "game", "--sort"];
        let table = folder.text(&[&export, flags].concat());
        assert_eq!(table.lines().skip(1).collect::<Vec<_>>().join(" "), expected, "{flags:?}");
    }
    assert!(folder.fails(2, &["find", "x.p16a", "--sort", "age"]).contains("elo, date or plies"));
}

#[test]
fn sorted_games_keep_their_text_their_numbers_their_archives_and_their_matches() {
    let folder = Folder::new();
    folder.ok(&["pack", sample().to_str().unwrap(), "-o", "a.p16a"]);
    folder.ok(&["find", "a.p16a", "--limit", "200", "--level", "best", "-o", "b.p16a"]);
    let find = ["find", "a.p16a", "b.p16a", "--played", "O-O"];
    let run = |flags: &[&str]| folder.json(&[&find[..], &["--json"], flags].concat());
    let mut expected = run(&[]);
    expected.sort_by_key(|game| std::cmp::Reverse(game["moves"].as_array().unwrap().len()));
    assert!(run(&["--sort", "plies"]) == expected);
    assert!(run(&["--sort", "plies", "--limit", "100", "-T1"]) == expected[..100]);

    folder.ok(&[&find[..], &["--sort", "plies", "-o", "sorted.p16a"]].concat());
    let text = folder.ok(&[&find[..], &["--sort", "plies"]].concat());
    assert!(folder.ok(&["unpack", "sorted.p16a", "-o", "-"]) == text);
    assert_eq!(text.len(), folder.ok(&find).len());
}

#[test]
fn later_steps_see_the_sorted_games() {
    let folder = Folder::new();
    folder.ok(&["pack", sample().to_str().unwrap(), "-o", "a.p16a"]);
    let sorted = Selection::open(folder.path("a.p16a")).unwrap().sort(SortKey::Elo, false);
    Job::new().extract(&sorted, folder.path("sorted.p16a"), Default::default()).unwrap();
    let texts = |games: Selection| -> Vec<_> {
        let wins = Filter::new("result", "1-0").unwrap();
        let games = games.sample(900, 1).filter(wins).sort(SortKey::Plies, true).limit(99);
        games.games().map(|game| game.unwrap().pgn().unwrap()).collect()
    };
    let stored = texts(Selection::open(folder.path("sorted.p16a")).unwrap());
    assert!(stored.len() == 99 && texts(sorted) == stored);
}

#[test]
fn a_player_has_a_score_and_fides_performance_under_one_key_or_two() {
    let played = |white, black, opponent: (&str, &str), date, result| {
        game(&[("White", white), ("Black", black), opponent, ("Date", date)], result)
    };
    let folder = packed(&[
        played("Ann", "Bo", ("BlackElo", "2000"), "2024.01.01", "1-0"),
        played("Bo", "ann", ("WhiteElo", "2101"), "2024.01.02", "0-1"),
        played("Ann", "Cy", ("BlackElo", "2200"), "2024.02.01", "0-1"),
        played("Ann", "Di", ("BlackElo", "?"), "2024.02.02", "1/2-1/2"),
        played("Ann", "Di", ("BlackElo", "900"), "2024.02.03", "*"),
    ]);
    let rows = |by| folder.json(&["stats", "x.p16a", "--json", "--by", by])[0]["rows"].clone();
    let standing = |row: &serde_json::Value| json!([row["score"], row["performance"]]);
    // Two points of three are 67%, which adds 125 to the mean rating of 2100.
    assert_eq!(standing(&rows("player")[0]), json!([0.625, 2225]));
    assert_eq!(standing(&rows("white")[0]), json!([0.5, 2100]));
    assert_eq!(standing(&rows("black")[0]), json!([0.5, null]));
    assert_eq!(rows("month")[0].get("score"), None);

    let by_two = rows("month,player");
    assert_eq!((by_two[0].get("key"), &by_two[0]["keys"]), (None, &json!(["2024-02", "Ann"])));
    assert_eq!(standing(&by_two[1]), json!([1.0, 2851]));
    assert_eq!(
        folder.text(&["stats", "x.p16a", "--by", "white,month", "--top", "1", "--format", "csv"]),
        "key1,key2,games,white,draws,black,average_elo,score,performance\nAnn,2024-02,3,0,1,1,,0.25,1400\n"
    );
    assert!(folder.text(&["stats", "x.p16a", "--by", "white,month"]).contains("Ann / 2024-02"));
    for keys in ["white,white", "white,month,speed", "white,"] {
        folder.fails(2, &["stats", "x.p16a", "--by", keys]);
    }
    folder.fails(2, &["find", "x.p16a", "--split-by", "white,month", "--output-dir", "out"]);
}

#[test]
fn a_pipe_gets_the_same_table_as_a_file_and_pgn_comes_only_where_it_is_named() {
    let text = game(&[("White", "A\tB")], "1. e4 {a \"b\"}\r\n e5 *");
    let folder = packed(std::slice::from_ref(&text));
    for format in ["csv", "parquet"] {
        let export = ["export", "x.p16a", "--columns", "white,pgn", "--format", format, "-o"];
        folder.ok(&[&export[..], &[format]].concat());
        assert_eq!(folder.ok(&[&export[..], &["-"]].concat()), folder.read(format));
    }
    let expected = format!("white,pgn\nA\tB,\"{}\"\n", text.replace('"', "\"\""));
    assert_eq!(folder.read("csv"), expected.as_bytes());
    assert!(!folder.text(&["export", "x.p16a", "--format", "csv"]).contains("pgn"));
    folder.fails(2, &["export", "x.p16a", "--format", "csv", "-o", "x.parquet"]);
}
