//! The main job: what goes in comes back, is understood, and always gives the same archive.

use serde_json::json;

use crate::common::{Folder, LEVELS, sample};
use crate::support::{
    Dice, SAMPLE, SAMPLE_GAMES, games, refused, round_trip, run_with_stdin, stderr,
};

const ODD_GAMES: &[u8] = include_bytes!("../fuzz/seeds.pgn");

#[test]
fn the_sample_comes_back_from_every_level() {
    let folder = Folder::new();
    for level in LEVELS {
        let report = round_trip(&folder, &*SAMPLE, level);
        assert_eq!([&report["games"], &report["problem_games"]], [SAMPLE_GAMES, 0]);
        assert_eq!(report["source_bytes"], SAMPLE.len());
        assert_eq!(report["archive_bytes"], folder.read("x.p16a").len());
        assert_eq!(report["level"], level[1]);
        assert!(["moves", "clocks"].iter().all(|name| report["columns"][name].as_u64() > Some(0)));
        let info = folder.json(&["info", "--json", "x.p16a"]).remove(0);
        assert!(info.as_object().unwrap().iter().all(|(field, value)| report[field] == *value));
        let chosen = folder.text(&["get", "x.p16a", "2999-", "7", "1500-1502"]);
        assert_eq!(chosen, [games(2998..3000), games(6..7), games(1499..1502)].concat());
    }
}

#[test]
fn odd_games_read_alike_at_every_level() {
    let folder = Folder::new();
    let read = |level| {
        round_trip(&folder, ODD_GAMES, level);
        folder.json(&["get", "x.p16a", "1-", "--format", "jsonl"])
    };
    let first = read(LEVELS[0]);
    assert_eq!(first[11]["moves"], json!(["e8c8", "h1h2", "a2a1q"]));
    LEVELS[1..].iter().for_each(|level| assert_eq!(read(level), first));
}

#[test]
fn any_bytes_that_are_accepted_come_back() {
    let folder = Folder::new();
    let mut dice = Dice(0x16A);
    let input = folder.path("x.pgn");
    let output = folder.path("x.p16a");
    for round in 0..300 {
        let mut text = [ODD_GAMES, games(round..round + 2).as_bytes()].concat();
        for _ in 0..1 << dice.below(10) {
            let (at, other) = (dice.below(text.len()), dice.below(text.len()));
            match dice.below(3) {
                0 => text[at] = dice.below(256) as u8,
                1 => text.insert(at, text[other]),
                _ => _ = text.remove(at),
            }
        }
        let text = [b"[A \"b\"]\n", &text[..]].concat();
        if round % 10 == 0 {
            round_trip(&folder, text, LEVELS[round / 10 % LEVELS.len()]);
            continue;
        }
        folder.write("x.pgn", text);
        let mut job = p16::Job::new().threads(1).overwrite(true);
        job.pack(&[&input], &output, p16::PackOptions::default()).unwrap();
        job.verify_against(&output, &[&input]).unwrap();
    }
}

#[test]
fn the_archive_depends_on_the_text_alone() {
    let folder = Folder::new();
    folder.write("x.pgn", &*SAMPLE);
    folder.write("x.zst", std::fs::read(sample()).unwrap());
    for level in LEVELS {
        let command =
            |input, threads| [&["pack", input, "-o", "-", "-T", threads], *level].concat();
        let archive = folder.ok(&command("x.pgn", "1"));
        assert!(folder.ok(&command("x.zst", "7")) == archive);
        assert!(run_with_stdin(&folder, &command("-", "2"), SAMPLE.as_bytes()).stdout == archive);
    }
}

#[test]
fn outputs_are_named_after_inputs_and_pack_ends_with_one_line() {
    let folder = Folder::new();
    folder.write("a.b.pgn.zst", zstd::encode_all(games(0..3).as_bytes(), 1).unwrap());
    let output = folder.run(&["pack", "a.b.pgn.zst"]);
    let line = stderr(&output);
    assert!(line.starts_with("a.b.p16a: 3 games, ") && line.contains("ratio"), "{line}");
    assert!(line.ends_with("B/s\n") && line.lines().count() == 1 && output.stdout.is_empty());
    folder.ok(&["unpack", "a.b.p16a"]);
    folder.ok(&["unpack", "a.b.p16a", "-o", "c.zst"]);
    assert_eq!(folder.names(), ["a.b.p16a", "a.b.pgn", "a.b.pgn.zst", "c.zst"]);
    assert_eq!(folder.read("a.b.pgn"), games(0..3).as_bytes());
    assert_eq!(zstd::decode_all(&folder.read("c.zst")[..]).unwrap(), games(0..3).as_bytes());
}

#[test]
fn an_empty_or_blank_input_gives_an_archive_of_no_games() {
    let folder = Folder::new();
    for level in LEVELS {
        for text in ["", " \r\n\n", "\u{FEFF}"] {
            assert_eq!(round_trip(&folder, text, level)["games"], 0);
            folder.ok(&["verify", "x.p16a", "--against", "x.pgn"]);
        }
    }
}

#[test]
fn a_problem_game_is_named_and_costs_no_other_game_anything() {
    let folder = Folder::new();
    let text = format!("{}[Event \"bad\"]\n\n1. e4 e5\n2. Ke3 *\n\n{}", *SAMPLE, games(0..1));
    let line = SAMPLE.lines().count() + 4;
    let place = format!("x.pgn: game 3001, line {line}: illegal move 2. Ke3");
    assert_eq!(round_trip(&folder, text, &[])["problem_games"], 1);
    assert!(stderr(&folder.run(&["pack", "-f", "x.pgn"])).contains(&place));
    let read = folder.json(&["get", "x.p16a", "3001-", "1", "--format", "jsonl"]);
    assert_eq!(read[0]["moves"], json!(["e2e4", "e7e5"]));
    assert_eq!([&read[0]["tags"]["Event"], &read[0]["problem"]], ["bad", "illegal move 2. Ke3"]);
    assert_eq!(read[1]["moves"], read[2]["moves"]);
    refused(&folder, 1, &["pack", "--strict", "x.pgn", "-o", "y.p16a"], &place);
}

#[test]
fn the_end_of_a_file_always_ends_a_game() {
    let folder = Folder::new();
    let texts = ["[A \"1\"] 1. e4 {open", "[A \"2\"]", "[B \"3\"] 1. d4", "", "c4 }"];
    let names = ["a", "b", "c", "d", "e"];
    names.iter().zip(texts).for_each(|(name, text)| _ = folder.write(name, text));
    folder.ok(&[&["pack", "-o", "x.p16a"], &names[..]].concat());
    assert_eq!(folder.text(&["unpack", "-c", "x.p16a"]), texts.concat());
    assert_eq!(folder.text(&["get", "x.p16a", "1-", "--format", "san"]), "e4\n\nd4\nc4\n");
}

#[test]
fn any_encoding_comes_back_and_is_read_as_unicode() {
    let folder = Folder::new();
    let text = "[White \"Žofie\"]\r\n\r\n1. e4 ½-½\r\n\r\n";
    let wide = |mark: &str, unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{mark}{text}").encode_utf16().flat_map(unit).collect()
    };
    for bytes in [
        format!("\u{FEFF}{text}").into_bytes(),
        b"[White \"\x8Eofie\"]\n\n1. e4 \xBD-\xBD\n".to_vec(),
        wide("\u{FEFF}", u16::to_le_bytes),
        wide("\u{FEFF}", u16::to_be_bytes),
        wide("", u16::to_le_bytes),
        [wide("", u16::to_be_bytes), vec![0xD8]].concat(),
    ] {
        round_trip(&folder, bytes, &[]);
        let [game] = &folder.json(&["get", "x.p16a", "1-", "--json"])[..] else { panic!() };
        assert_eq!([&game["tags"]["White"], &game["result"]], ["Žofie", "1/2-1/2"]);
        assert_eq!((&game["moves"], &game["problem"]), (&json!(["e2e4"]), &json!(null)));
    }
}

/// Checks that other line ends, or lines of 80 columns, cost at most 5%.
pub fn check_cost_of_layout(dump: &str) {
    let mut wrapped = String::new();
    for mut line in dump.lines() {
        while line.len() > 80 && !line.ends_with(']') {
            let space = line[..=80].rfind(' ').unwrap();
            wrapped.extend([&line[..space], "\n"]);
            line = &line[space + 1..];
        }
        wrapped.extend([line, "\n"]);
    }
    let folder = Folder::new();
    let size =
        |text: &str| round_trip(&folder, text, &["--strict"])["archive_bytes"].as_u64().unwrap();
    let plain = size(dump);
    let others = [size(&dump.replace('\n', "\r\n")), size(&wrapped)];
    assert!(others.iter().all(|other| other * 100 <= plain * 105), "{plain} became {others:?}");
}

#[test]
fn games_cost_about_the_same_however_they_were_saved() {
    check_cost_of_layout(games(0..500));
}

#[test]
fn more_games_than_a_block_holds_are_all_there() {
    let folder = Folder::new();
    let text = "1. e4 *\n".repeat(70_000) + "1. d4 *\n";
    assert_eq!(round_trip(&folder, text, &[])["games"], 70_001);
    assert_eq!(folder.text(&["get", "x.p16a", "70000-", "--format", "san"]), "e4\nd4\n");
}

#[test]
fn tags_of_any_number_and_length_come_back() {
    let folder = Folder::new();
    let many: String = (0..20_000).map(|tag| format!("[T{tag} \"{tag}\"]\n")).collect();
    let long = "x".repeat(1 << 21);
    for level in LEVELS {
        let text = format!("{many}\n*\n\n[White \"{long}\"]\n[{long} \"b\"]\n\n1. e4 *\n\n");
        assert_eq!(round_trip(&folder, text, level)["games"], 2);
    }
}

#[test]
fn a_note_from_move_one_that_is_not_opened_makes_a_problem_game() {
    let folder = Folder::new();
    for (text, games, problems) in [
        ("1. e4 e5 2. Nf3 1. d4) Nc6 *", 1, 1),
        ("1. e4 e5 2. Nf3\n1. d4} Nc6 *", 1, 1),
        ("1. e4 e5 1. d4) Nc6 *", 1, 1),
        ("1. e4 e5 2. Nf3 1. d4 Nc6 (d5) *", 2, 0),
        ("1. e4 e5 2. Nf3\n\n1. d4) Nc6 *", 2, 0),
    ] {
        let report = round_trip(&folder, text, &[]);
        assert!(report["games"] == games && report["problem_games"] == problems, "{text}");
    }
}
