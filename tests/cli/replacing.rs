//! Without `-f`, an archive is replaced only if every game in it lives on.

use crate::common::Folder;
use crate::support::{games, refused, set_age};

const PACK: &[&str] = &["pack", "club.pgn", "--skip-existing"];

/// `club.p16a` holds ten games, and is older than any file that is written later.
fn club() -> Folder {
    let folder = Folder::new();
    folder.write("club.pgn", games(0..10));
    folder.ok(PACK);
    set_age(&folder, "club.p16a", 100);
    folder
}

#[track_caller]
fn is_kept(folder: &Folder, cause: &str) {
    set_age(folder, "club.p16a", 100);
    let before = folder.read("club.p16a");
    refused(folder, 1, PACK, cause);
    refused(folder, 1, PACK, "--append with -o adds to it, and -f overwrites it");
    assert!(folder.read("club.p16a") == before);
    folder.ok(&[PACK, &["-f"]].concat());
    assert!(folder.ok(&["unpack", "-c", "club.p16a"]) == folder.read("club.pgn"));
}

#[test]
fn appended_games_are_not_lost_when_the_input_is_touched() {
    let folder = club();
    folder.write("b.pgn", games(10..12));
    folder.ok(&["pack", "b.pgn", "--append", "--rm", "-o", "club.p16a"]);
    assert_eq!(folder.json(&[PACK, &["--json"]].concat())[0]["skipped"], true);
    is_kept(&folder, "its game 11 would be lost");
}

#[test]
fn a_shorter_or_different_input_replaces_nothing() {
    let cut = &games(0..10)[..games(0..10).len() - 50];
    for (text, game) in [(games(0..9), 10), (cut, 10), (games(1..30), 1), ("", 1)] {
        let folder = club();
        folder.write("club.pgn", text);
        is_kept(&folder, &format!("its game {game} would be lost"));
    }
}

#[test]
fn removed_games_do_not_come_back() {
    let folder = club();
    folder.ok(&["remove", "club.p16a", "3", "-f"]);
    assert_eq!(folder.json(&[PACK, &["--json"]].concat())[0]["skipped"], true);
    is_kept(&folder, "would come back");
}

#[test]
fn an_input_that_has_all_the_games_replaces_the_archive_in_any_order() {
    for text in
        [games(0..12).to_owned(), [games(10..12), games(5..10), games(0..5).trim_end()].concat()]
    {
        let folder = club();
        folder.write("club.pgn", &text);
        let run = folder.run(&[PACK, &["-q"]].concat());
        assert!(run.status.success() && run.stderr.is_empty(), "{run:?}");
        assert!(folder.text(&["unpack", "-c", "club.p16a"]) == text);
    }
}

#[test]
fn a_damaged_archive_is_replaced_only_if_its_text_is_known_to_be_the_inputs() {
    let flip = |folder: &Folder| {
        let mut bytes = folder.read("club.p16a");
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        folder.write("club.p16a", bytes);
    };
    let folder = club();
    flip(&folder);
    folder.ok(PACK);
    folder.ok(&["verify", "club.p16a"]);

    folder.write("b.pgn", games(10..12));
    folder.ok(&["pack", "b.pgn", "--append", "-o", "club.p16a"]);
    flip(&folder);
    is_kept(&folder, "is damaged");
    folder.ok(&["pack", "b.pgn", "--append", "-o", "club.p16a"]);
    folder.write("club.p16a", &folder.read("club.p16a")[..500]);
    is_kept(&folder, "is damaged");
}
