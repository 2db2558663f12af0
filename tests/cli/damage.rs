//! Damage is always noticed, never gives wrong text, and costs no more than it must.

use std::sync::atomic::Ordering::Relaxed;

use p16::{Archive, ErrorKind, Job};
use serde_json::json;

use crate::common::{Folder, LEVELS};
use crate::support::{Dice, games, pack_blocks, refused, stderr, write_parts};
use crate::system::LARGEST_ALLOCATION;

/// An archive of the sample's first games, in so many blocks.
fn archive(folder: &Folder, level: &[&str], blocks: usize, games_each: usize) -> Vec<u8> {
    let inputs = write_parts(folder, blocks, games_each);
    folder.ok(&pack_blocks(&[&["-o", "-"], level].concat(), &inputs))
}

/// Where each block starts, and then the block table.
fn borders(archive: &[u8]) -> Vec<usize> {
    let is_marker = |&at: &usize| matches!(&archive[at..at + 4], b"p16B" | b"p16I");
    (0..archive.len() - 4).filter(is_marker).collect()
}

fn damaged(sound: &[u8], dice: &mut Dice) -> Vec<u8> {
    let (mut bytes, at) = (sound.to_vec(), dice.below(sound.len()));
    let run = at..sound.len().min(at + (1 << dice.below(9)));
    match dice.below(10) {
        0 => bytes.truncate(at),
        1 => bytes[run].fill([0, 0xFF][dice.below(2)]),
        2 => bytes[run].fill_with(|| dice.below(256) as u8),
        3 => _ = bytes.drain(run),
        4 => {
            let place = dice.below(sound.len() + 1);
            bytes.splice(place..place, sound[run].iter().copied());
        }
        _ => bytes[at] ^= 1 << dice.below(8),
    }
    if bytes == sound { damaged(sound, dice) } else { bytes }
}

#[test]
fn ten_thousand_damages_are_noticed_and_give_no_wrong_text() {
    const GAMES: u64 = 6;
    let (folder, mut dice) = (Folder::new(), Dice(0x16D));
    let archives: Vec<_> = LEVELS.iter().map(|level| archive(&folder, level, 3, 2)).collect();
    let text_of = |number: u64| games(number as usize - 1..number as usize).as_bytes();
    let mut job = Job::new().threads(1).overwrite(true);
    for round in 0..10_000 {
        let bytes = damaged(&archives[round % archives.len()], &mut dice);
        let path = folder.write("x", &bytes);
        assert_eq!(job.verify(&path).unwrap_err().kind(), ErrorKind::Damaged, "round {round}");
        if let Ok(archive) = Archive::from_bytes(bytes) {
            assert_eq!(archive.len(), GAMES);
            let number = 1 + dice.below(GAMES as usize) as u64;
            match archive.game(number).and_then(|game| game.pgn()) {
                Ok(text) => assert!(text == text_of(number), "round {round}"),
                Err(error) => assert_eq!(error.kind(), ErrorKind::Damaged, "round {round}"),
            }
        }
        if round % 11 == 0 {
            let salvaged = job.salvage(&path, folder.path("y")).unwrap();
            let is_kept = |number: &u64| {
                *number < salvaged.lost_from.unwrap_or(u64::MAX)
                    && !salvaged.lost.iter().any(|lost| lost.contains(number))
            };
            let kept: Vec<_> = (1..=GAMES).filter(is_kept).map(text_of).collect();
            job.verify_against(folder.path("y"), &[folder.write("z", kept.concat())]).unwrap();
            assert!(salvaged.info.partial || kept.len() as u64 == GAMES, "round {round}");
        }
    }
    assert!(LARGEST_ALLOCATION.load(Relaxed) < 256 << 20);
}

#[test]
fn every_byte_is_under_a_checksum_and_every_cut_is_noticed() {
    let folder = Folder::new();
    let sound = archive(&folder, &[], 2, 1);
    for at in 0..sound.len() {
        let mut flipped = sound.clone();
        flipped[at] ^= 1 << (at % 8);
        for bytes in [&flipped, &sound[..at]] {
            let error = Job::new().threads(1).verify(folder.write("x", bytes)).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Damaged, "byte {at}");
        }
    }
}

#[test]
fn the_games_affected_are_named_and_never_printed() {
    let folder = Folder::new();
    for level in LEVELS {
        let mut bytes = archive(&folder, level, 3, 10);
        let borders = borders(&bytes);
        bytes[(borders[2] + borders[3]) / 2] ^= 1;
        folder.write("x", bytes);
        refused(&folder, 3, &["verify", "x"], "games affected: 21-30");
        refused(&folder, 3, &["unpack", "x"], "x: games 21-30: damaged");
        for command in [&["unpack", "-c", "x"][..], &["get", "x", "1-"]] {
            let output = folder.run(command);
            assert_eq!(output.status.code(), Some(3));
            assert!(games(0..20).as_bytes().starts_with(&output.stdout));
        }
        assert_eq!(folder.text(&["get", "x", "20"]), games(19..20));
        let output = folder.run(&["salvage", "-qf", "x", "-o", "y"]);
        assert!(output.status.success() && stderr(&output).contains("games 21-30 are lost"));
        assert_eq!(folder.text(&["unpack", "-c", "y"]), games(0..20));
    }
}

#[test]
fn a_cut_file_keeps_every_whole_block() {
    let folder = Folder::new();
    for level in LEVELS {
        let bytes = archive(&folder, level, 3, 10);
        for (block, end) in borders(&bytes).into_iter().enumerate().skip(1) {
            for (len, kept) in [(end - 1, 10 * block - 10), (end, 10 * block)] {
                folder.write("x", &bytes[..len]);
                let report = &folder.json(&["salvage", "-f", "--json", "x", "-o", "y"])[0];
                assert!(report["partial"] == true && report["lost_from"].is_u64(), "{report}");
                assert_eq!(folder.text(&["unpack", "-c", "y"]), games(0..kept));
            }
        }
    }
}

#[test]
fn damage_to_moves_costs_one_block_and_any_damage_at_most_its_group() {
    let folder = Folder::new();
    let sound = archive(&folder, LEVELS[0], 40, 5);
    let lost_by = |at: usize| {
        let mut bytes = sound.clone();
        bytes[at] ^= 1;
        folder.write("x", bytes);
        folder.json(&["salvage", "-f", "--json", "x", "-o", "y"])[0]["lost"].clone()
    };
    let words = folder.ok(&["encode", "1.pgn", "-o", "-"]);
    let moves = sound.windows(16).position(|window| *window == words[..16]).unwrap();
    assert_eq!(lost_by(moves), json!([[6, 10]]));
    let lost = lost_by(borders(&sound)[0]);
    assert!(
        lost.as_array().unwrap().iter().all(|games| games[1].as_u64() <= Some(32 * 5)),
        "{lost}"
    );
    assert!(folder.text(&["unpack", "-c", "y"]).ends_with(games(32 * 5..40 * 5)));
}

#[test]
fn a_damaged_block_table_is_rebuilt_with_its_mark_of_a_partial_archive() {
    let folder = Folder::new();
    let frame = zstd::encode_all(games(0..2).as_bytes(), 1).unwrap();
    for input in [frame.clone(), [&frame, &frame[..9]].concat()] {
        folder.write("in", input);
        let sound = folder.ok(&["pack", "--partial", "in", "-o", "-"]);
        for at in (0..16).chain(borders(&sound)[1]..sound.len()) {
            let mut bytes = sound.clone();
            bytes[at] ^= 1;
            let mut job = Job::new().threads(1).overwrite(true);
            job.salvage(folder.write("x", bytes), folder.path("y")).unwrap();
            assert!(folder.read("y") == sound, "byte {at}");
        }
    }
}

/// Archives of two blocks of three games each: games 1-6, 7-12 and 13-18 of the sample.
fn three_archives(folder: &Folder) -> Vec<Vec<u8>> {
    let inputs = write_parts(folder, 6, 3);
    let pack = |(inputs, level): (&[String], &&[&str])| {
        folder.ok(&pack_blocks(&[&["-o", "-"], *level].concat(), inputs))
    };
    inputs.chunks(2).zip(LEVELS).map(pack).collect()
}

#[test]
fn salvage_keeps_all_of_archives_that_were_joined() {
    let folder = Folder::new();
    let archives = three_archives(&folder);
    folder.write("empty.pgn", "");
    let empty = folder.ok(&["pack", "empty.pgn", "-o", "-"]);
    for (joined, text) in [
        (archives.concat(), games(0..18).to_owned()),
        (archives[0].repeat(2), games(0..6).repeat(2)),
        ([&empty[..], &archives[0], &empty, &archives[1]].concat(), games(0..12).to_owned()),
    ] {
        folder.write("x", joined);
        for command in ["verify", "info"] {
            refused(&folder, 3, &[command, "x"], "joined end to end");
            refused(&folder, 3, &[command, "x"], "salvage");
        }
        let output = folder.run(&["salvage", "-f", "x", "-o", "y.p16a"]);
        assert!(stderr(&output).contains("none lost"), "{}", stderr(&output));
        assert!(folder.text(&["unpack", "-c", "y.p16a"]) == text);
        assert_eq!(folder.json(&["info", "--json", "y.p16a"])[0]["partial"], false);
    }
}

#[test]
fn salvage_tells_what_a_damaged_archive_among_joined_ones_has_lost() {
    let (folder, mut dice) = (Folder::new(), Dice(0xCA7));
    let archives = three_archives(&folder);
    let mut job = Job::new().threads(1).overwrite(true);
    for round in 0..900 {
        let victim = round % archives.len();
        let mut joined = archives.clone();
        joined[victim] = damaged(&archives[victim], &mut dice);
        // An archive that is cut to nothing leaves no trace.
        if joined[victim].is_empty() {
            continue;
        }
        let salvaged = job.salvage(folder.write("x", joined.concat()), folder.path("y")).unwrap();
        job.unpack(&Archive::open(folder.path("y")).unwrap(), folder.path("z")).unwrap();
        let text = String::from_utf8(folder.read("z")).unwrap();
        let kept: Vec<usize> = (0..18).filter(|&it| text.contains(games(it..it + 1))).collect();
        let expected: String = kept.iter().map(|&game| games(game..game + 1)).collect();
        assert!(text == expected, "round {round}");
        assert!((0..18).all(|game| game / 6 == victim || kept.contains(&game)), "round {round}");

        let named: usize = salvaged.lost.iter().map(|lost| lost.clone().count()).sum();
        let is_open = salvaged.lost_from.is_some() || !salvaged.lost_after.is_empty();
        assert!(is_open || kept.len() + named == 18, "round {round}: {salvaged:?}");
        assert!(salvaged.info.partial || kept.len() == 18, "round {round}");
    }
}

#[test]
fn the_end_of_another_archive_of_the_same_shape_is_a_loss() {
    let folder = Folder::new();
    let [first, second] = ["a", "b"].map(|event| {
        folder.write("in", format!("[Event \"{event}\"]\n\n1. e4 e5 2. Nf3 1-0\n\n"));
        folder.ok(&["pack", "in", "-o", "-"])
    });
    let is_partial = |other: &[u8], len: usize| {
        let joined = folder.write("x", [&first[..], &other[other.len() - len..]].concat());
        let mut job = Job::new().threads(1).overwrite(true);
        job.salvage(joined, folder.path("y")).unwrap().info.partial
    };
    for len in 8..second.len() - 16 {
        assert!(is_partial(&second, len), "the last {len} bytes");
    }
    assert!(!is_partial(&first, 60));
}
