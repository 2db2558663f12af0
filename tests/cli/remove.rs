//! `p16 remove` takes out the games that were named, and changes nothing else.

use crate::common::{Folder, LEVELS};
use crate::support::{SAMPLE, assert_mode, games, refused, round_trip, set_mode};

fn remove(folder: &Folder, arguments: &[&str]) -> u64 {
    let report = folder.json(&[&["remove", "--json", "x.p16a"], arguments].concat());
    report[0]["removed"].as_u64().unwrap()
}

fn text(folder: &Folder) -> String {
    folder.text(&["unpack", "-c", "x.p16a"])
}

#[test]
fn games_leave_by_number_at_every_level_and_the_rest_keep_their_text() {
    for level in LEVELS {
        let folder = Folder::new();
        round_trip(&folder, games(0..20), level);
        assert_eq!(remove(&folder, &["18-", "3", "2-5", "-f"]), 7);
        assert!(text(&folder) == [games(0..1), games(5..17)].concat());
        folder.ok(&["verify", "x.p16a"]);
        assert_eq!(remove(&folder, &["1-", "-f"]), 13);
        assert_eq!(text(&folder), "");
        folder.ok(&["verify", "x.p16a"]);
        assert_eq!(folder.text(&["find", "x.p16a", "--count"]), "0\n");
    }
}

#[test]
fn a_player_leaves_every_block_and_the_index_stays_current() {
    let folder = Folder::new();
    round_trip(&folder, SAMPLE.repeat(2), &["--index", "--level", "store"]);
    set_mode(&folder, "x.p16a", 0o600);
    let first = folder.json(&["get", "x.p16a", "1", "--json"]).remove(0);
    let player = first["tags"]["White"].as_str().unwrap();
    let others = folder.text(&["find", "x.p16a", "--not-player", player]);
    let before = folder.read("x.p16a");
    let counted = remove(&folder, &["--player", player, "-n"]);
    assert!(counted >= 2 && folder.read("x.p16a") == before);

    assert_eq!(remove(&folder, &["--player", player]), counted);
    assert!(text(&folder) == others);
    assert_eq!(folder.json(&["info", "--json", "x.p16a"])[0]["index"]["current"], true);
    assert_mode(&folder, "x.p16a", 0o600);
    folder.ok(&["verify", "x.p16a"]);
    assert_eq!(remove(&folder, &["--player", player]), 0);
}

#[test]
fn later_blocks_keep_the_names_that_an_emptied_block_had_brought() {
    let folder = Folder::new();
    round_trip(&folder, SAMPLE.repeat(2), &["--level", "store"]);
    assert_eq!(remove(&folder, &["1-4500", "-f"]), 4500);
    assert!(text(&folder) == games(1500..3000));
    folder.ok(&["index", "x.p16a"]);
    assert_eq!(folder.text(&["get", "x.p16a", "1"]), games(1500..1501));
    assert_eq!(
        folder.json(&["explore", "--json", "x.p16a"]),
        folder.json(&["explore", "--json", "x.p16a", "--no-index"])
    );
}

#[test]
fn duplicates_leave_and_their_first_copies_stay() {
    let folder = Folder::new();
    round_trip(&folder, [games(0..6), games(2..8), games(0..1)].concat(), &[]);
    assert_eq!(remove(&folder, &["7-", "--duplicates", "-n"]), 0);
    assert_eq!(remove(&folder, &["--duplicates", "-o", "y.p16a"]), 5);
    assert!(folder.text(&["unpack", "-c", "y.p16a"]) == games(0..8));
    assert_eq!(folder.json(&["info", "--json", "x.p16a"])[0]["games"], 13);
}

#[test]
fn games_that_become_neighbours_stay_two_games() {
    let folder = Folder::new();
    round_trip(&folder, "1. e4 e5\n\n[Event \"b\"]\n\n1. c4 *\n\n1. d4 d5 *\n", &[]);
    assert_eq!(remove(&folder, &["2", "-f"]), 1);
    folder.ok(&["repack", "x.p16a"]);
    assert_eq!(folder.text(&["find", "x.p16a", "--format", "uci"]).lines().count(), 2);
}

#[test]
fn a_removal_that_is_unclear_is_refused() {
    let folder = Folder::new();
    round_trip(&folder, games(0..5), &[]);
    let before = folder.read("x.p16a");
    refused(&folder, 2, &["remove", "x.p16a"], "nothing to remove");
    refused(&folder, 2, &["remove", "x.p16a", "--unique"], "--duplicates");
    refused(&folder, 2, &["remove", "x.p16a", "--speed", "blitz", "--limit", "1"], "--limit");
    for (flag, value) in [("--event", ""), ("--not-player", " "), ("--date", "..")] {
        refused(&folder, 2, &["remove", "x.p16a", flag, value], "has an empty value");
    }
    refused(&folder, 1, &["remove", "x.p16a", "2"], "-f");
    refused(&folder, 1, &["remove", "x.p16a", "2", "-o", "./x.p16a"], "-f");
    refused(&folder, 1, &["remove", "x.p16a", "--scout", r#"{"limit": 1, "stm": "white"}"#], "-f");
    refused(&folder, 1, &["remove", "x.p16a", "2", "6", "-f"], "there is no game 6");
    assert!(folder.read("x.p16a") == before);
}
