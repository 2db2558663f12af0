//! Files that were written once and are never written again. Every later p16 must read them.
//! `tests/golden/README.md` says what each holds. No digest here may ever change.

use std::io::Write;
use std::path::Path;

use twox_hash::XxHash3_128;

use crate::common::{Folder, text_of};
use crate::support::{games, utf16};

const METHODS: [&str; 4] = ["1-store-squares", "1-store-san", "1-fast-1", "1-best-1"];

fn golden(name: &str) -> String {
    format!("{}/tests/golden/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn digest(bytes: &[u8]) -> u128 {
    XxHash3_128::oneshot(bytes)
}

#[test]
fn archives_of_every_level_layout_and_model_give_their_text_and_games() {
    let folder = Folder::new();
    let [text, games] =
        ["games.pgn.zst", "games.jsonl.zst"].map(|name| text_of(golden(name).as_ref()));
    let games: Vec<serde_json::Value> =
        serde_json::Deserializer::from_slice(&games).into_iter().map(Result::unwrap).collect();
    for name in METHODS {
        let archive = &golden(&format!("{name}.p16a"));
        assert!(folder.ok(&["unpack", "-c", archive]) == text, "{name}");
        let read = folder.json(&["get", archive, "1-", "--format", "jsonl"]);
        assert_eq!(read.len(), games.len(), "{name}");
        for (read, expected) in read.iter().zip(&games) {
            // A later version may add fields.
            expected
                .as_object()
                .unwrap()
                .iter()
                .for_each(|(field, value)| assert_eq!(&read[field], value, "{name}"));
        }
    }
}

#[test]
fn odd_games_give_their_text_and_the_same_games_at_every_level() {
    let folder = Folder::new();
    let games = METHODS.map(|name| {
        let archive = &golden(&format!("{name}-odd.p16a"));
        let text = folder.ok(&["unpack", "-c", archive]);
        assert_eq!(digest(&text), 0x8cfd7191c32af44c63ccc4e74110ef53, "{name}");
        folder.json(&["get", archive, "1-", "--format", "jsonl"])
    });
    assert!(games.iter().all(|read| read.len() == 255 && *read == games[0]));
}

/// The same games: with their comments as data at both levels, and as text.
const WITH_NOTES: [&str; 3] =
    ["1-fast-1-notes.p16a", "1-best-1-notes.p16a", "1-fast-1-comments.p16a"];

#[test]
fn annotated_games_give_their_text_and_the_same_values_however_they_are_stored() {
    let folder = Folder::new();
    let answers = WITH_NOTES.map(|name| {
        let archive = &golden(name);
        assert_eq!(
            digest(&folder.ok(&["unpack", "-c", archive])),
            0x63d297bd341df8f1eef79e146826c15d,
            "{name}"
        );
        let count = |filter| folder.text(&["find", archive, "--count", filter]);
        let by_tag = |key| folder.text(&["stats", archive, "--format", "csv", "--by", key]);
        (
            folder.ok(&["get", archive, "1-", "--format", "jsonl"]),
            ["--has=evals", "--has=clocks", "--tag=PlyCount=20"].map(count),
            ["termination", "tag:CurrentPosition", "tag:GameDuration", "tag:ECOUrl"].map(by_tag),
        )
    });
    assert!(answers.iter().all(|it| *it == answers[0]));
    assert!(answers[0].1.iter().all(|count| count != "0\n"));

    folder.ok(&["repack", &golden(WITH_NOTES[2]), "-o", "x.p16a"]);
    assert!(2 * folder.read("x.p16a").len() < std::fs::read(golden(WITH_NOTES[2])).unwrap().len());
}

/// The values of `P16_CPU` that this processor has. The others are reported as skipped.
fn tiers() -> &'static [&'static str] {
    const ALL: &[&str] = if cfg!(target_arch = "aarch64") {
        &["plain", "neon"]
    } else {
        &["plain", "avx2", "avx512"]
    };
    let highest = p16::cpu_tier().unwrap();
    let (available, skipped) =
        ALL.split_at(1 + ALL.iter().position(|&tier| tier == highest).unwrap());
    for tier in skipped {
        // The test harness captures `eprintln`, but not this.
        let line = format!("golden archives: skipped at {tier}, which is not available\n");
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
    available
}

#[test]
fn every_tier_reads_the_archives_alike_and_packs_their_text_alike() {
    let folder = Folder::new();
    let run = |tier: &str, arguments: &[&str]| {
        let output = folder.command(arguments).env("P16_CPU", tier).output().unwrap();
        assert!(output.status.success(), "{tier} {arguments:?}: {}", output.stderr.escape_ascii());
        output.stdout
    };
    let archives =
        METHODS.iter().flat_map(|name| [format!("{name}.p16a"), format!("{name}-odd.p16a")]);
    let others = WITH_NOTES.into_iter().chain(["1-best-1-many.p16a"]).map(String::from);
    let archives: Vec<String> = archives.chain(others).collect();
    folder.write("x.pgn", folder.ok(&["unpack", "-c", &golden("1-fast-1-odd.p16a")]));
    let results = |tier: &str| {
        let mut digests = Vec::new();
        for name in &archives {
            // `unpack` checks the text against the checksum in the archive.
            digests.push((name.as_str(), digest(&run(tier, &["unpack", "-c", &golden(name)]))));
            digests.push((
                name,
                digest(&run(tier, &["get", &golden(name), "1-", "--format", "jsonl"])),
            ));
        }
        for level in ["store", "fast", "best"] {
            run(tier, &["pack", "-f", "x.pgn", "--level", level]);
            digests.push((level, digest(&folder.read("x.p16a"))));
        }
        digests
    };
    let plain = results("plain");
    for tier in &tiers()[1..] {
        assert_eq!(results(tier), plain, "{tier}");
    }
}

#[test]
fn a_bad_tier_is_refused() {
    let folder = Folder::new();
    let output =
        folder.command(&["info", &golden("1-empty.p16a")]).env("P16_CPU", "sse").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(message.contains("P16_CPU is \"sse\", but must be plain, avx2 or avx512"), "{message}");
}

/// A search goes by summaries and final material, which no text depends on.
#[test]
fn searches_find_the_same_odd_games() {
    let folder = Folder::new();
    for (filter, count) in [
        ("--problems", "3"),
        ("--variant=horde", "7"),
        ("--has=evals", "17"),
        ("--material=Kk", "8"),
        ("--date=2025-03-02", "30"),
        ("--white-elo=1500..1530", "23"),
        ("--player=Comet99", "12"),
        ("--plies=200..", "1"),
    ] {
        for name in METHODS {
            let archive = &golden(&format!("{name}-odd.p16a"));
            let found = folder.text(&["find", archive, "--count", filter]);
            assert_eq!(found.trim(), count, "{name} {filter}");
        }
    }
}

#[test]
fn large_merged_partial_and_empty_archives_give_their_text() {
    let folder = Folder::new();
    for (name, games, text) in [
        ("1-best-1-many.p16a", 2950, 0xb0ab183f0f398a390fc9b7644301c931),
        ("1-merged.p16a", 17, 0xfdeec7233d0a989e021c1cca405551d0),
        ("1-digest.p16a", 4200, 0x0874622d343357532f127b68a8918b07),
        ("1-partial.p16a", 10, 0x6f3485bc9866fa7c12a7baf8a2418787),
        ("1-blank.p16a", 0, digest(b"\n \r\n\t\n")),
        ("1-empty.p16a", 0, digest(b"")),
    ] {
        let archive = &golden(name);
        assert_eq!(digest(&folder.ok(&["unpack", "-c", archive])), text, "{name}");
        let info = folder.json(&["info", "--json", archive]).remove(0);
        assert_eq!(info["games"], games, "{name}");
        assert_eq!(info["partial"], name.contains("partial"), "{name}");
    }
}

/// Its inputs are parts of the sample, and games 32, 36 and 39 of those were removed.
#[test]
fn an_archive_with_records_of_its_inputs_still_knows_them() {
    let folder = Folder::new();
    folder.write("x.p16a", std::fs::read(golden("1-segments.p16a")).unwrap());
    let text = [games(0..31), games(32..35), games(36..38)].concat();
    assert!(folder.text(&["unpack", "-c", "x.p16a"]) == text);
    let cut = &games(36..38)[..games(36..38).len() - 40];
    let inputs = [games(0..30), games(30..33), games(33..36), games(36..38), cut];
    for input in
        inputs.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16(games(38..39))])
    {
        folder.write("input", input);
        let report = folder.json(&["pack", "input", "--append", "--json", "-o", "x.p16a"]);
        assert_eq!(report[0]["skipped"], true);
    }
}

#[test]
fn bare_games_give_their_moves_and_marks_in_both_layouts() {
    let folder = Folder::new();
    for (layout, marked) in
        [("squares", "1. e4! a6? 2. e5!! d5 "), ("san", "1. e4! a6? 2. e5 d5?! ")]
    {
        let file = &golden(&format!("{layout}.p16"));
        let decode =
            |format| folder.text(&["decode", file, "--layout", layout, "--format", format]);
        assert_eq!(
            digest(decode("uci").as_bytes()),
            0x86154d63fa539d45293f61d9f0bc10be,
            "{layout}"
        );
        assert!(decode("pgn").contains(marked), "{layout}");
    }
}

/// The archives above use only some entries of each table, and other archives use the rest.
#[test]
fn no_byte_of_a_released_table_changes() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/codec/data");
    for (table, expected) in [
        ("best-1/book.bin", 0x533eabcd12312b3be7b7a3bf5e387e7e),
        ("best-1/clocks.bin", 0xeb940907655dd907c54e6bd72b2d7cd1),
        ("best-1/eco.bin", 0xb74f10a3f754a8c0c38937f3ccec7ace),
        ("best-1/evals.bin", 0x01bbef3f74cb4d7b189bc5aa5f599a9c),
        ("best-1/marks.bin", 0x67123c0ee6528961b16dd03214bd7608),
        ("best-1/moves.bin", 0x4507b1a9147bf6ed19d917510d163825),
        ("best-1/openings.bin", 0x406f68303f92b2d00286b001fdcec5ba),
        ("best-1/spelling.bin", 0x630c3ad631d191acaaab892c1b8074d5),
        ("fast-1/targets.bin", 0x7fb1891cebb91f5f783c72ca3a6d7a56),
        ("fast-1/vocabulary.txt", 0x73ce61b27674ae6429f77e64f2ce79c5),
    ] {
        let bytes = std::fs::read(data.join(table)).unwrap();
        assert_eq!(digest(&bytes), expected, "{table} has changed: a new model needs a new id");
    }
}

/// A folder with `x.p16a` and its golden index.
fn with_index(name: &str) -> Folder {
    let folder = Folder::new();
    folder.write("x.p16a", std::fs::read(golden(&format!("{name}.p16a"))).unwrap());
    folder.write("x.p16i", std::fs::read(golden(&format!("indexes/2/{name}.p16i"))).unwrap());
    folder
}

const INDEXED: [&str; 4] = ["1-fast-1-odd", "1-best-1-odd", "1-merged", "1-digest"];

#[test]
fn indexes_stay_current_and_answer_as_a_scan_does() {
    for name in INDEXED {
        let folder = with_index(name);
        assert_eq!(folder.json(&["info", "--json", "x.p16a"])[0]["index"]["current"], true);
        folder.ok(&["verify", "x.p16a"]);
        let games = folder.json(&["get", "x.p16a", "1-", "--json"]);
        let values = |tag| games.iter().filter_map(move |game| game["tags"][tag].as_str());
        let player = values("White").find(|name| name.len() > 3).unwrap();
        let site = values("Site").find(|site| site.starts_with("https://lichess.org/")).unwrap();
        for query in [
            &["explore"][..],
            &["explore", "--moves", "1. e4", "--depth", "2"],
            &["explore", "--speed", "blitz", "--average-elo", "1400..1799"],
            &["find", "--moves", "1. e4", "--speed", "blitz"],
            &["find", "--player", player],
            &["find", "--id", site],
        ] {
            let indexed = folder.run(&[query, &["x.p16a", "--json"]].concat());
            let scanned = folder.run(&[query, &["x.p16a", "--json", "--no-index"]].concat());
            assert!(indexed.status.success() && !indexed.stdout.is_empty(), "{name} {query:?}");
            // A flaw in the index would show as a warning.
            assert!(indexed == scanned, "{name} {query:?}: {}", indexed.stderr.escape_ascii());
        }
    }
}

#[test]
fn indexes_find_a_game_by_its_position_at_any_ply() -> p16::Result<()> {
    for name in INDEXED {
        let folder = with_index(name);
        let games = p16::Selection::open(folder.path("x.p16a"))?;
        let job = p16::Job::new().threads(1).on_warning(move |warning| panic!("{name}: {warning}"));
        let rows = folder.json(&["positions", "x.p16a", "--json", "--variant", "standard"]);
        assert!(rows.len() > 1000, "{name}");
        for row in rows.iter().step_by(rows.len() / 20) {
            let reaching = p16::Filter::new("fen", row["fen"].as_str().unwrap())?;
            let mut found = job.games(&games.clone().filter(reaching))?;
            assert!(found.any(|game| row["game"] == game.unwrap().number()), "{name}: {row}");
        }
    }
    Ok(())
}
