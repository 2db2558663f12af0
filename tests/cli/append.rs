//! `pack --append` adds each text once, whatever happened to the archive meanwhile, and keeps the
//! archive as small as one `pack` would.

use std::fs;

use serde_json::Value;

use crate::common::{Folder, real_games, text_of};
use crate::support::{
    Dice, SAMPLE, games, pack_blocks, pack_command, run_with_stdin, stderr, utf16, write_parts,
};

fn append(folder: &Folder, arguments: &[&str]) -> Value {
    folder.json(&[&["pack", "--append", "--json", "-o", "x.p16a"], arguments].concat()).remove(0)
}

/// The inputs that were added, grown and skipped.
fn counts(report: &Value) -> [u64; 3] {
    ["inputs_added", "inputs_grown", "inputs_skipped"].map(|name| report[name].as_u64().unwrap())
}

#[track_caller]
fn holds(folder: &Folder, text: impl AsRef<[u8]>) {
    let found = folder.ok(&["unpack", "-c", "x.p16a"]);
    assert!(found == text.as_ref(), "{} bytes, not {}", found.len(), text.as_ref().len());
}

#[test]
fn a_rerun_adds_only_the_new_file_and_otherwise_leaves_the_archive_alone() {
    for level in ["fast", "best"] {
        let folder = Folder::new();
        write_parts(&folder, 3, 30);
        assert_eq!(counts(&append(&folder, &["0.pgn", "--level", level])), [1, 0, 0]);
        assert_eq!(counts(&append(&folder, &["0.pgn", "1.pgn"])), [1, 0, 1]);
        let before = fs::metadata(folder.path("x.p16a")).unwrap().modified().unwrap();
        let report = append(&folder, &["1.pgn", "0.pgn"]);
        assert!(counts(&report) == [0, 0, 2] && report["skipped"] == true, "{report}");
        assert_eq!(fs::metadata(folder.path("x.p16a")).unwrap().modified().unwrap(), before);
        holds(&folder, games(0..60));
        assert_eq!(folder.names(), ["0.pgn", "1.pgn", "2.pgn", "x.p16a"]);
    }
}

#[test]
fn a_text_is_known_by_its_content_in_any_wrapping() {
    let folder = Folder::new();
    write_parts(&folder, 2, 5);
    append(&folder, &["0.pgn", "1.pgn"]);
    folder.write("again.pgn.zst", zstd::encode_all(games(0..5).as_bytes(), 1).unwrap());
    folder.write("both.pgn", games(0..10));
    folder.write("shorter.pgn", &games(5..10)[..games(5..8).len() + 100]);
    assert_eq!(counts(&append(&folder, &["again.pgn.zst", "both.pgn", "shorter.pgn"])), [0, 0, 3]);
    let piped = run_with_stdin(
        &folder,
        &["pack", "-", "--append", "-qo", "x.p16a"],
        games(5..10).as_bytes(),
    );
    assert!(piped.status.success() && piped.stderr.is_empty(), "{}", stderr(&piped));
    holds(&folder, games(0..10));
}

#[test]
fn a_text_that_only_starts_alike_is_added_whole() {
    let folder = Folder::new();
    folder.write("a.pgn", games(0..5));
    let other = [games(0..2), games(7..9)].concat();
    folder.write("b.pgn", &other);
    // It has the length of the first, and one other digit.
    let twin = games(0..5).replacen("Elo \"1", "Elo \"2", 1);
    folder.write("c.pgn", &twin);
    append(&folder, &["a.pgn"]);
    assert_eq!(counts(&append(&folder, &["b.pgn", "c.pgn"])), [2, 0, 0]);
    holds(&folder, [games(0..5), &other, &twin].concat());
}

#[test]
fn a_file_that_was_cut_anywhere_ends_up_with_whole_games() {
    let mut dice = Dice(24);
    let whole = games(0..6);
    let border = games(0..3).len();
    let near_border = (border - 3..border + 30).step_by(4).chain([border - 1, border]);
    let cuts: Vec<usize> =
        near_border.chain((0..8).map(|_| 40 + dice.below(whole.len() - 40))).collect();
    for (round, cut) in cuts.into_iter().enumerate() {
        let folder = Folder::new();
        let (text, cut) =
            if round % 3 == 2 { (utf16(whole), 2 * cut + round % 2) } else { (whole.into(), cut) };
        folder.write("a.pgn", &text[..cut]);
        folder.write("b.pgn", games(10..12));
        append(&folder, &["a.pgn", "b.pgn"]);
        folder.write("a.pgn", &text);
        let report = append(&folder, &["a.pgn", "b.pgn", "--rm", "--strict"]);
        assert!(counts(&report) == [0, 1, 1] && report["games"] == 8, "{cut}: {report}");
        assert_eq!(report["problem_games"], 0, "{cut}");
        assert_eq!(folder.names(), ["x.p16a"], "{cut}");
        let printed = folder.text(&["find", "x.p16a"]);
        for game in (0..6).chain(10..12) {
            assert_eq!(printed.matches(games(game..game + 1).trim()).count(), 1, "{cut}: {game}");
        }
    }
}

#[test]
fn copies_of_a_growing_file_count_once_in_any_order_and_on_a_rerun() {
    let whole = games(0..9);
    for order in [["0", "1", "2", "2b"], ["2", "1", "2b", "0"], ["1", "0", "2b", "2"]] {
        let folder = Folder::new();
        folder.write("0", &whole[..games(0..3).len() - 200]);
        folder.write("1", games(0..6).trim_end());
        folder.write("2", whole);
        folder.write("2b", whole);
        append(&folder, &order);
        holds(&folder, whole);
        folder.ok(&["remove", "x.p16a", "2", "-f"]);
        assert_eq!(append(&folder, &["2", "2b"])["skipped"], true, "{order:?}");
        holds(&folder, [games(0..1), games(2..9)].concat());
    }
}

#[test]
fn a_file_of_several_blocks_gets_only_its_new_end() {
    let folder = Folder::new();
    let text = SAMPLE.repeat(2);
    folder.write("a.pgn", &text[..text.len() - 500_000]);
    folder.ok(&["pack", "a.pgn", "-o", "x.p16a", "--level", "store"]);
    folder.write("a.pgn", format!("{text}[Event \"?\"]\n\n1. e4 Ke3 *\n"));
    let report = append(&folder, &["a.pgn"]);
    assert_eq!(counts(&report), [0, 1, 0]);
    let problem = &report["problems"][0];
    assert!(problem["game"] == 6001 && problem["line"] == text.lines().count() + 3, "{problem}");
    holds(&folder, folder.read("a.pgn"));
}

#[test]
fn the_inputs_are_still_known_after_a_repack_and_a_merge() {
    let folder = Folder::new();
    write_parts(&folder, 4, 4);
    append(&folder, &["0.pgn", "1.pgn"]);
    folder.ok(&["pack", "2.pgn"]);
    folder.ok(&["merge", "2.p16a", "x.p16a", "-o", "y.p16a"]);
    folder.ok(&["repack", "y.p16a", "--level", "best", "-fo", "x.p16a"]);
    assert_eq!(counts(&append(&folder, &["0.pgn", "1.pgn", "2.pgn", "3.pgn", "--rm"])), [1, 0, 3]);
    holds(&folder, [games(8..12), games(0..8), games(12..16)].concat());
    assert_eq!(folder.names(), ["2.p16a", "x.p16a", "y.p16a"]);
}

#[test]
fn an_archive_without_records_knows_its_text_by_its_blocks() {
    let folder = Folder::new();
    let golden = format!("{}/tests/golden/1-fast-1.p16a", env!("CARGO_MANIFEST_DIR"));
    fs::copy(golden, folder.path("x.p16a")).unwrap();
    let text = folder.ok(&["unpack", "-c", "x.p16a"]);
    folder.write("same.pgn", &text);
    folder.write("shorter.pgn", &text[..text.len() / 3]);
    assert_eq!(counts(&append(&folder, &["same.pgn", "shorter.pgn"])), [0, 0, 2]);
    let longer = [&text, "\n\n".as_bytes(), games(2000..2002).as_bytes()].concat();
    folder.write("longer.pgn", &longer);
    assert_eq!(counts(&append(&folder, &["longer.pgn"])), [0, 1, 0]);
    holds(&folder, longer);
}

#[test]
fn removed_games_stay_out_and_their_input_is_kept() {
    let folder = Folder::new();
    folder.write("a.pgn", games(0..4).trim_end());
    folder.write("b.pgn", games(10..11));
    folder.write("c.pgn", games(11..12));
    append(&folder, &["a.pgn", "b.pgn", "c.pgn"]);
    folder.ok(&["remove", "x.p16a", "2", "4-5", "-f"]);
    folder.ok(&["repack", "x.p16a"]);
    folder.write("a.pgn", games(0..6));
    for _ in 0..2 {
        let inputs: Vec<_> = folder.names().into_iter().filter(|it| it.ends_with("pgn")).collect();
        let run = folder.run(&pack_command(&["--append", "--rm", "-qo", "x.p16a"], &inputs));
        let said = stderr(&run);
        assert!(run.status.success() && said.matches("were removed").count() == 2, "{said}");
        assert_eq!(folder.names(), ["a.pgn", "b.pgn", "x.p16a"]);
        holds(&folder, [games(0..1), games(2..3), games(11..12), games(4..6)].concat());
    }
}

#[test]
fn a_game_that_was_removed_while_it_was_cut_stays_out() {
    let folder = Folder::new();
    folder.write("a.pgn", &games(0..2)[..games(0..2).len() - 60]);
    append(&folder, &["a.pgn"]);
    folder.ok(&["remove", "x.p16a", "2", "-f"]);
    folder.write("a.pgn", games(0..4));
    let said = folder.fails(0, &["pack", "a.pgn", "--append", "--rm", "-qo", "x.p16a"]);
    assert!(said.contains("stays out") && folder.path("a.pgn").exists(), "{said}");
    holds(&folder, [games(0..1), games(2..4)].concat());
}

#[test]
fn files_that_are_joined_with_other_white_space_add_no_game() {
    let folder = Folder::new();
    let inputs = write_parts(&folder, 3, 1);
    folder.write("0.pgn", games(0..1).trim_end());
    folder.ok(&pack_command(&["--append", "--rm", "-o", "x.p16a"], &inputs));
    let joined = [games(0..1), "\n", games(1..2), "\n", games(2..4)].concat();
    for flag in ["-q", "-q", "--rm"] {
        folder.write("all.pgn", &joined);
        append(&folder, &["all.pgn", flag]);
        holds(&folder, &joined);
    }
    assert_eq!(folder.names(), ["x.p16a"]);
}

#[test]
fn a_longer_text_from_elsewhere_does_not_hide_that_an_input_is_held() {
    let folder = Folder::new();
    for end in [2, 6] {
        folder.write("a.pgn", games(0..end));
        append(&folder, &["a.pgn"]);
    }
    folder.write("b.pgn", games(0..4));
    folder.ok(&["pack", "b.pgn"]);
    folder.ok(&["merge", "x.p16a", "b.p16a", "-o", "y.p16a"]);
    fs::rename(folder.path("y.p16a"), folder.path("x.p16a")).unwrap();
    assert_eq!(append(&folder, &["a.pgn", "--rm"])["skipped"], true);
}

#[test]
fn versions_of_a_file_in_one_container_count_once() {
    let folder = Folder::new();
    let mut tar = tar::Builder::new(Vec::new());
    for (name, text) in [("a.pgn", games(0..2)), ("b.pgn", games(0..5)), ("c.pgn", games(0..4))] {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        tar.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    folder.write("x.tar", tar.into_inner().unwrap());
    for flag in ["-q", "--rm"] {
        append(&folder, &["x.tar", flag]);
        holds(&folder, games(0..5));
    }
}

#[test]
fn a_cut_that_two_inputs_go_on_from_doubles_no_game() {
    let folder = Folder::new();
    folder.write("a.pgn", [games(0..3), "[Event \""].concat());
    folder.write("b.pgn", [games(0..3), games(10..12)].concat());
    append(&folder, &["a.pgn", "b.pgn"]);
    folder.write("a.pgn", games(0..6));
    for flag in ["-q", "--rm"] {
        append(&folder, &["a.pgn", "b.pgn", flag]);
        holds(&folder, [games(0..3), games(10..12), games(3..6)].concat());
    }
}

#[test]
fn a_shorter_copy_is_known_after_a_removal_but_a_corrected_one_is_added() {
    let folder = Folder::new();
    folder.write("a.pgn", games(0..20));
    append(&folder, &["a.pgn"]);
    folder.ok(&["remove", "x.p16a", "3", "-f"]);
    for shorter in [games(0..3), games(0..20).trim_end(), &games(0..10)[..games(0..9).len() + 50]] {
        folder.write("b.pgn", shorter);
        assert_eq!(append(&folder, &["b.pgn", "--rm"])["skipped"], true);
        assert!(folder.path("b.pgn").exists());
    }
    folder.write("b.pgn", [games(0..2), "[Event \"right\"]\n\n1. e4 *\n\n", games(3..5)].concat());
    assert_eq!(append(&folder, &["b.pgn"])["games"], 24);
}

#[test]
fn what_a_removal_has_left_is_held_too() {
    let folder = Folder::new();
    write_parts(&folder, 3, 4);
    append(&folder, &["0.pgn", "1.pgn"]);
    folder.ok(&["remove", "x.p16a", "2", "8", "-f"]);
    let longer = [&folder.text(&["unpack", "-c", "x.p16a"]), games(8..12)].concat();
    folder.write("all.pgn", &longer);
    assert_eq!(counts(&append(&folder, &["all.pgn", "--rm"])), [0, 1, 0]);
    assert!(!folder.path("all.pgn").exists());
    holds(&folder, longer);
}

#[test]
#[cfg(any(target_os = "linux", windows))]
fn a_file_that_is_open_for_writing_is_left_for_the_next_run() {
    use std::io::Write;

    let folder = Folder::new();
    folder.write("done.pgn", games(0..2));
    let mut writer = fs::File::create(folder.path("open.pgn")).unwrap();
    let (first, rest) = games(2..6).split_at(3000);
    writer.write_all(first.as_bytes()).unwrap();
    for command in [&["done.pgn", "--append", "-o", "x.p16a"][..], &[]] {
        let run = folder.run(&[&["pack", "open.pgn", "--rm", "-q"], command].concat());
        assert!(
            run.status.success() && stderr(&run).contains("open for writing"),
            "{}",
            stderr(&run)
        );
        assert!(folder.path("open.pgn").exists() && !folder.path("done.pgn").exists());
    }
    holds(&folder, games(0..2));
    writer.write_all(rest.as_bytes()).unwrap();
    drop(writer);
    append(&folder, &["open.pgn", "--rm"]);
    holds(&folder, games(0..6));
    assert!(!folder.path("open.pgn").exists());
}

/// The bytes of `x.p16a` over those of one `pack` of `text`, without the records of its inputs.
fn size_ratio(folder: &Folder, text: &str) -> f64 {
    folder.write("joined.pgn", text);
    let joined = folder.json(&["pack", "-f", "--json", "joined.pgn"]).remove(0);
    let info = folder.json(&["info", "--json", "x.p16a"]).remove(0);
    let bytes = |value: &Value| value.as_f64().unwrap();
    (bytes(&info["archive_bytes"]) - bytes(&info["columns"]["segments"]))
        / bytes(&joined["archive_bytes"])
}

#[test]
fn one_game_files_and_nightly_appends_take_little_more_room_than_one_file() {
    let folder = Folder::new();
    let inputs = write_parts(&folder, 300, 1);
    folder.ok(&pack_command(&["-o", "x.p16a"], &inputs));
    assert!(size_ratio(&folder, games(0..300)) < 1.05);

    fs::remove_file(folder.path("x.p16a")).unwrap();
    let inputs = write_parts(&folder, 20, 10);
    inputs.iter().for_each(|input| drop(append(&folder, &[input])));
    assert!(size_ratio(&folder, games(0..200)) < 1.05);

    folder.ok(&pack_blocks(&["-fo", "x.p16a"], &inputs));
    assert!(size_ratio(&folder, games(0..200)) > 1.3);
    folder.ok(&["repack", "x.p16a"]);
    assert!(size_ratio(&folder, games(0..200)) < 1.05);
}

#[test]
fn inputs_that_share_a_block_keep_their_borders() {
    let folder = Folder::new();
    // Joined, these would be one game.
    let texts = ["1. e4 e5 {open", "1. d4 d5", "\n", "1. c4"];
    let inputs: Vec<String> = (0..texts.len()).map(|number| format!("{number}.pgn")).collect();
    inputs.iter().zip(texts).for_each(|(name, text)| drop(folder.write(name, text)));
    assert_eq!(folder.json(&pack_command(&["--json", "-o", "x.p16a"], &inputs))[0]["games"], 3);
    assert_eq!(folder.json(&["repack", "--json", "x.p16a"])[0]["games"], 3);
    assert_eq!(folder.json(&["salvage", "--json", "x.p16a", "-o", "y.p16a"])[0]["games"], 3);
    holds(&folder, texts.concat());
}

#[test]
#[ignore = "needs real games"]
fn a_real_month_is_packed_deleted_and_appended_to() {
    let folder = Folder::new();
    let month = text_of(&real_games("corpus/test/dump-2013-01.pgn.zst"));
    folder.write("month.pgn", &month[..month.len() - 1_000_000]);
    folder.ok(&["pack", "month.pgn", "--rm", "-o", "x.p16a"]);
    folder.write("month.pgn", &month);
    let report = append(&folder, &["month.pgn", "--rm"]);
    assert!(report["games"] == 121_332 && counts(&report) == [0, 1, 0], "{report}");
    holds(&folder, month);
    assert_eq!(folder.names(), ["x.p16a"]);
}
