//! Files as people write them are read as they were meant: tag names in any letter case, time
//! controls in any unit, and the questions of the corpus's `faults/reading.jsonl`.

use serde_json::{Value, json};

use crate::common::{Folder, LEVELS, real_games};
use crate::support::{round_trip, stderr};

/// The games of `x.p16a` that `find` gives with some flags.
fn find(folder: &Folder, flags: &[&str]) -> Vec<Value> {
    folder.json(&[&["find", "x.p16a", "--format", "jsonl"], flags].concat())
}

fn numbers(folder: &Folder, flags: &[&str]) -> Vec<u64> {
    find(folder, flags).iter().map(|game| game["game"].as_u64().unwrap()).collect()
}

fn game(tags: &[(&str, &str)], movetext: &str) -> String {
    let tags: String = tags.iter().map(|(name, value)| format!("[{name} \"{value}\"]\n")).collect();
    format!("{tags}\n{movetext}\n\n")
}

#[test]
fn every_filter_reads_tag_names_in_any_case() {
    let other = [("White", "Cy"), ("Date", "2020.01.01"), ("WhiteElo", "900"), ("BlackElo", "900")];
    let tags = [
        ("White", "Ann"),
        ("Black", "Bob"),
        ("Date", "1998.03.05"),
        ("WhiteElo", "2000"),
        ("BlackElo", "2101"),
        ("WhiteTitle", "BOT"),
        ("Site", "https://lichess.org/abcd1234"),
        ("ECO", "B20"),
        ("Opening", "Sicilian Defense"),
        ("TimeControl", "180+2"),
    ];
    let respelled = |spell: fn(&str) -> String| {
        let names = tags.map(|(name, _)| spell(name));
        let tags: Vec<_> = names.iter().zip(tags).map(|(name, tag)| (&**name, tag.1)).collect();
        game(&tags, "1. e4 c5 *")
    };
    // The first game gives the block a summary that the others lie outside of.
    let text =
        game(&other, "1. d4 *") + &respelled(str::to_lowercase) + &respelled(str::to_uppercase);
    let folder = Folder::new();
    for level in LEVELS {
        round_trip(&folder, &text, level);
        for filter in [
            ["--player", "ann"],
            ["--black", "Bob"],
            ["--date", "1998"],
            ["--elo", "2000.."],
            ["--id", "abcd1234"],
            ["--eco", "B2"],
            ["--opening", "sicilian"],
            ["--speed", "blitz"],
            ["--time-control", "180+2"],
            ["--tag", "WhiteElo=2000"],
            ["--tag", "Black=Bob"],
        ] {
            assert_eq!(numbers(&folder, &filter), [2, 3], "{filter:?} {level:?}");
        }
        assert_eq!(numbers(&folder, &["--no-bots"]), [1]);
        assert_eq!(numbers(&folder, &["--unique"]), [1, 2]);
        let explored = folder.json(&["explore", "x.p16a", "--moves", "e4", "--json"]);
        assert_eq!(explored[0]["average_elo"], 2051);
    }
}

#[test]
fn the_usual_spelling_wins_and_a_tag_needs_no_column() {
    let names: Vec<String> = (0..70).map(|number| format!("Tag{number}")).collect();
    let mut crowded: Vec<_> = names.iter().map(|name| (&**name, "x")).collect();
    crowded.extend([("white", "Ann"), ("date", "1998.03.05")]);
    let folder = Folder::new();
    round_trip(&folder, game(&crowded, "1. e4 *"), &[]);
    assert_eq!(numbers(&folder, &["--player", "Ann", "--date", "1998"]), [1]);

    round_trip(&folder, game(&[("white", "Ann"), ("White", "Bob")], "1. e4 *"), &[]);
    assert_eq!(numbers(&folder, &["--player", "Bob"]), [1]);
    assert_eq!(numbers(&folder, &["--player", "Ann"]), [0; 0]);
}

#[test]
fn a_time_control_is_in_minutes_where_the_first_clocks_or_its_numbers_show_it() {
    let timed = |control, clock| {
        game(&[("TimeControl", control)], &format!("1. e4 e5 {{ [%clk {clock}] }} *"))
    };
    let text = [
        timed("90+30", "1:30:56"),
        timed("90+30", "0:02:00"),
        game(&[("TimeControl", "90+30")], "1. e4 *"),
        timed("3+2", "0:03:01"),
        timed("40/120:30", "1:58:00"),
        timed("90 min + 30 sec", "1:30:00"),
    ];
    let folder = Folder::new();
    for level in LEVELS {
        round_trip(&folder, text.concat(), level);
        assert_eq!(numbers(&folder, &["--speed", "classical"]), [1, 3, 5, 6]);
        assert_eq!(numbers(&folder, &["--speed", "rapid"]), [2]);
        assert_eq!(numbers(&folder, &["--time-control", "5400+30,180+2"]), [1, 3, 4, 6]);
        assert_eq!(numbers(&folder, &["--time-control", "90+30"]), [1, 2, 3]);
    }
}

#[test]
fn results_and_rounds_tell_games_apart() {
    let played = |round, movetext| game(&[("White", "Ann"), ("Round", round)], movetext);
    let text = [
        played("1", "1-0"),
        played("2", "1-0"),
        played("2", "1-0"),
        played("3", "1. e4 1-0"),
        played("4", "1. e4 1-0"),
        played("4", "1. e4 0-1"),
    ];
    let folder = Folder::new();
    round_trip(&folder, text.concat(), &[]);
    assert_eq!(numbers(&folder, &["--unique"]), [1, 2, 4, 5, 6]);
}

#[test]
#[ignore = "needs real games"]
fn broadcast_games_are_classical() {
    let folder = Folder::new();
    let input = real_games("corpus/other/lichess-broadcast.pgn.zst");
    folder.ok(&["pack", input.to_str().unwrap(), "-o", "x.p16a"]);
    // Two of them are forfeits, which have no clocks to show the unit.
    assert_eq!(numbers(&folder, &["--speed", "classical"]).len(), 504);
    assert_eq!(numbers(&folder, &["--has", "clocks"]).len(), 502);
}

/// Packs a question's file, and compares what is read with the right answer.
fn ask(question: &Value) -> Result<(), String> {
    let folder = Folder::new();
    let input = real_games("faults").join(question["file"].as_str().unwrap());
    let packed = folder.run(&["pack", input.to_str().unwrap(), "-o", "x.p16a"]);
    if !packed.status.success() {
        let is_allowed = question["or_refused"] == true && packed.status.code() == Some(1);
        return if is_allowed { Ok(()) } else { Err(stderr(&packed)) };
    }
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let flags = list(&question["find"]);
    let games = find(&folder, &flags.iter().map(|it| it.as_str().unwrap()).collect::<Vec<_>>());
    let plies = |game: &Value| match &game["problem"] {
        Value::Null => json!(list(&game["moves"]).len()),
        problem => problem.clone(),
    };
    let evals = games.iter().flat_map(|game| list(&game["evals"]));
    let answers: [(&str, Value); 3] = [
        ("games", games.iter().map(|game| game["game"].clone()).collect()),
        ("plies", games.iter().map(plies).collect()),
        ("mates", evals.filter_map(|eval| eval.get("mate").cloned()).collect()),
    ];
    let (field, answer) =
        answers.iter().find(|(field, _)| question.get(field).is_some()).expect("a known question");
    if question[field] == *answer { Ok(()) } else { Err(format!("{field} are {answer}")) }
}

#[test]
#[ignore = "needs real games"]
fn each_question_about_a_misread_file_has_the_right_answer() {
    let read = |name| std::fs::read_to_string(real_games(name)).unwrap();
    let questions = read("faults/reading.jsonl") + &read("faults/names.jsonl");
    let failure = |line: &str| {
        ask(&serde_json::from_str(line).unwrap()).err().map(|cause| format!("{line}: {cause}"))
    };
    let failures: Vec<String> = questions.lines().filter_map(failure).collect();
    assert!(!questions.is_empty() && failures.is_empty(), "{}", failures.join("\n"));
}
