//! Bare .p16 games: `encode` and `decode`.

use crate::common::Folder;
use crate::support::{games, refused, round_trip};

const FOOLS_MATE: &str = "1. f3? e5! 2. g4 Qh4# 0-1";
const KNIGHTS: &str = "1. d4 d5 2. Nf3 Nf6 3. Nfd2 Nbd7 1/2-1/2";

fn bytes(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn encode(folder: &Folder, text: &str, layout: &str) -> Vec<u8> {
    folder.write("x.pgn", text);
    folder.ok(&["encode", "-f", "x.pgn", "-o", "x.p16", "--layout", layout]);
    folder.read("x.p16")
}

fn shuffle(plies: usize) -> String {
    ["Nf3 ", "Nf6 ", "Ng1 ", "Ng8 "].into_iter().cycle().take(plies).collect()
}

#[test]
fn the_worked_games_have_their_words_and_come_back() {
    let folder = Folder::new();
    for (text, layout, words) in [
        (FOOLS_MATE, "squares", &[0x4004, 0x4AA9, 0x8926, 0x0CF1, 0x0EDF][..]),
        (FOOLS_MATE, "san", &[0x4004, 0x42A0, 0x8241, 0x0330, 0x23B9]),
        (KNIGHTS, "squares", &[0xC006, 0x06D9, 0x071E, 0x0AB0, 0x0B77, 0x066A, 0x078F]),
        (KNIGHTS, "san", &[0xC006, 0x01B0, 0x01C1, 0x02A2, 0x02D3, 0x0592, 0x01E3]),
    ] {
        assert_eq!(encode(&folder, text, layout), bytes(words));
        assert!(folder.text(&["decode", "x.p16", "--layout", layout]).contains(text));
        let explained = folder.text(&["decode", "x.p16", "--layout", layout, "--format", "words"]);
        assert!(words.iter().all(|word| explained.contains(&format!("{word:04X}"))), "{explained}");
    }
}

#[test]
fn bare_games_have_the_moves_that_an_archive_has() {
    let folder = Folder::new();
    round_trip(&folder, games(0..300), &[]);
    let moves = folder.text(&["get", "x.p16a", "1-", "--format", "uci"]);
    for layout in ["squares", "san"] {
        let words = encode(&folder, games(0..300), layout);
        assert!(
            folder.ok(&["get", "x.p16a", "1-", "--format", "p16", "--layout", layout]) == words
        );
        assert_eq!(folder.text(&["decode", "x.p16", "--layout", layout, "--format", "uci"]), moves);
    }
}

#[test]
fn level_store_holds_the_bare_games_as_they_are() {
    let folder = Folder::new();
    for layout in ["squares", "san"] {
        let words = encode(&folder, &format!("{FOOLS_MATE}\n\n{KNIGHTS}\n"), layout);
        folder.ok(&["pack", "-f", "x.pgn", "--level", "store", "--layout", layout]);
        assert!(folder.read("x.p16a").windows(words.len()).any(|window| window == words));
    }
}

#[test]
fn nags_count_as_marks_and_encode_says_what_it_dropped() {
    let folder = Folder::new();
    let text = "[Result \"0-1\"] [A \"b\"] 1. f3 $2 e5 $1 2. g4?? {oh} Qh4# *";
    assert_eq!(encode(&folder, text, "squares"), encode(&folder, FOOLS_MATE, "squares"));
    folder.write("y.pgn", text);
    let dropped = &folder.json(&["encode", "y.pgn", "--json"])[0]["dropped"];
    assert_eq!(*dropped, serde_json::json!({ "tags": 2, "notes": 1, "marks": 1 }));
}

#[test]
fn a_game_that_a_bare_file_cannot_hold_is_refused_by_name() {
    let folder = Folder::new();
    assert_eq!(encode(&folder, &shuffle(16_383), "san").len(), 2 * 16_384);
    for game in [
        &shuffle(16_384),
        "1. e4 --",
        "1. e4 e4",
        "[Variant \"Atomic\"] 1. e4",
        "[FEN \"k7/8/8/8/8/8/8/K7 w - - 0 1\"] 1. Ka2",
    ] {
        folder.write("y.pgn", format!("{KNIGHTS}\n[Event \"a\"] {game}"));
        refused(&folder, 1, &["encode", "y.pgn"], "y.pgn: game 2, line 2: ");
    }
}

#[test]
fn an_archive_holds_a_game_past_the_length_of_a_bare_one() {
    let folder = Folder::new();
    for level in crate::common::LEVELS {
        let report = round_trip(&folder, shuffle(17_000), level);
        assert_eq!([&report["plies"], &report["problem_games"]], [17_000, 0]);
    }
}

#[test]
fn a_word_that_the_position_contradicts_is_an_error() {
    let folder = Folder::new();
    // An illegal move, the wrong colour, a check that is none, and a missing word.
    for (layout, words, cause) in [
        ("squares", [1, 0x0926], "game 1, ply 1, byte 2: word 0926"),
        ("san", [1, 0x02A1], "game 1, ply 1, byte 2: word 02A1"),
        ("san", [1, 0x12A0], "game 1, ply 1, byte 2: word 12A0"),
        ("san", [2, 0x02A0], "cut short"),
    ] {
        folder.write("x.p16", bytes(&words));
        refused(&folder, 1, &["decode", "x.p16", "--layout", layout, "-o", "x.pgn"], cause);
    }
}
