//! The life of an index file: how it is made, kept current, checked, and not trusted.

use std::fs;
use std::process::{Command, Stdio};

use crate::common::{Folder, sample_text};
use crate::support::{assert_mode, set_mode};

const QUERIES: &[&[&str]] = &[
    &["explore", "x.p16a", "--json"],
    &["explore", "x.p16a", "--json", "--moves", "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. c3"],
    &["find", "x.p16a", "--count", "--moves", "1. d4 d5 2. c4 e6 3. Nc3 Nf6 4. h3"],
    &["find", "x.p16a", "--count", "--id", "abcd1234"],
];

fn indexed() -> Folder {
    let folder = Folder::new();
    folder.write("x.pgn", sample_text());
    folder.ok(&["pack", "x.pgn", "--index"]);
    folder
}

/// Runs every query, checks its answer against a scan's, and returns all warnings.
fn warnings(folder: &Folder) -> String {
    let mut warnings = String::new();
    for &query in QUERIES {
        let output = folder.run(query);
        assert!(output.status.success());
        assert_eq!(output.stdout, folder.ok(&[query, &["--no-index"][..]].concat()));
        let stderr = String::from_utf8(output.stderr).unwrap();
        let is_about_games =
            |line: &str| line.contains("problem game") || line.contains("left out");
        warnings.extend(stderr.lines().filter(|line| !is_about_games(line)));
    }
    warnings
}

#[test]
fn an_archive_gives_one_index_whatever_its_name_and_the_threads() {
    let folder = indexed();
    fs::create_dir(folder.path("more")).unwrap();
    for threads in ["1", "5"] {
        folder.write("more/y.p16a", folder.read("x.p16a"));
        let json = folder.json(&["index", "more", "-f", "--json", "-T", threads]);
        assert_eq!(json[0]["index"], format!("more{}y.p16i", std::path::MAIN_SEPARATOR));
        assert!(folder.read("more/y.p16i") == folder.read("x.p16i"));
    }
    assert_eq!(folder.json(&["index", "x.p16a", "--json"])[0]["skipped"], true);
    assert_eq!(warnings(&folder), "");
    let info = &folder.json(&["info", "x.p16a", "--json"])[0]["index"];
    assert_eq!(
        (&info["current"], &info["bytes"]),
        (&true.into(), &folder.read("x.p16i").len().into())
    );
}

#[test]
fn an_index_is_stale_if_one_move_of_any_block_differs() {
    let folder = Folder::new();
    let names: Vec<String> = (0..150).map(|number| format!("{number}.pgn")).collect();
    let mut pack = vec!["pack", "-f", "--level", "store", "-o", "x.p16a"];
    pack.extend(names.iter().map(String::as_str));
    names.iter().for_each(|name| _ = folder.write(name, "1. e4 e5 *\n"));
    folder.ok(&pack);
    folder.ok(&["index", "x.p16a"]);
    folder.write("1.pgn", "1. d4 e5 *\n");
    folder.ok(&pack);
    assert_eq!(warnings(&folder).matches("x.p16i: the index is stale").count(), QUERIES.len());
    assert!(folder.fails(1, &["verify", "x.p16a"]).contains("the archive itself is sound"));
    assert_eq!(folder.json(&["info", "x.p16a", "--json"])[0]["index"]["current"], false);
    folder.ok(&["index", "x.p16a"]);
    assert_eq!(warnings(&folder), "");
}

#[test]
fn verify_names_the_command_that_replaces_a_file_that_is_no_index() {
    let folder = Folder::new();
    folder.write("x.pgn", "1. e4 e5 *\n");
    folder.ok(&["pack", "x.pgn"]);
    folder.write("x.p16i", "some other file");
    assert!(folder.fails(3, &["verify", "x.p16a"]).contains("`p16 index -f` makes"));
    folder.ok(&["index", "-f", "x.p16a"]);
    folder.ok(&["verify", "x.p16a"]);
}

#[test]
fn an_archive_of_the_first_release_is_indexed_too() {
    let folder = Folder::new();
    let golden = |name| {
        fs::read(format!("{}/tests/golden/{name}.p16a", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    for name in ["1-merged", "1-best-1-odd", "1-store-san-odd", "1-blank", "1-empty", "1-fast-1"] {
        folder.write("x.p16a", golden(name));
        assert_eq!(folder.json(&["index", "x.p16a", "--json"])[0]["skipped"], false);
        folder.ok(&["verify", "x.p16a"]);
        assert_eq!(warnings(&folder), "");
    }
}

#[test]
fn damage_anywhere_fails_verify_and_changes_no_answer() {
    let folder = Folder::new();
    let text = sample_text();
    let end = memchr::memmem::find_iter(&text, b"[Event ").nth(150).unwrap();
    folder.write("x.pgn", &text[..end]);
    folder.ok(&["pack", "x.pgn", "--index", "--level", "best"]);
    assert_eq!(warnings(&folder), "");
    let sound = folder.read("x.p16i");
    let mut warned = 0;
    for at in
        (0..sound.len()).step_by(sound.len() / 25).chain([9, sound.len() - 20, sound.len() - 200])
    {
        let mut bytes = sound.clone();
        match at % 5 {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, 0),
            _ => bytes[at] ^= 1 << (at % 8),
        }
        folder.write("x.p16i", bytes);
        assert!(
            folder.fails(3, &["verify", "x.p16a"]).contains("x.p16i: the index is damaged"),
            "{at}"
        );
        warned += usize::from(warnings(&folder).contains("the index is damaged"));
    }
    assert!(warned > 12);
    folder.ok(&["index", "x.p16a"]);
    assert!(folder.read("x.p16i") == sound);
}

#[test]
fn a_newer_index_is_neither_used_nor_replaced_unasked() {
    let folder = indexed();
    let mut bytes = folder.read("x.p16i");
    bytes[8] = 3;
    let checksum = crc32fast::hash(&bytes[..12]).to_le_bytes();
    bytes[12..16].copy_from_slice(&checksum);
    folder.write("x.p16i", &bytes);
    assert!(warnings(&folder).contains("format version 3, which needs a newer p16"));
    folder.fails(1, &["index", "x.p16a"]);
    assert!(folder.read("x.p16i") == bytes);
    folder.ok(&["index", "x.p16a", "-f"]);
    assert_eq!(warnings(&folder), "");
}

#[test]
fn repack_and_append_keep_an_index_current_and_start_none() {
    let folder = Folder::new();
    folder.write("x.pgn", "1. e4 e5 *\n");
    folder.write("y.pgn", "1. d4 d5 *\n");
    let changes: [&[&str]; 2] =
        [&["repack", "x.p16a", "--level", "best"], &["pack", "y.pgn", "--append", "-o", "x.p16a"]];
    folder.ok(&["pack", "x.pgn"]);
    changes.iter().for_each(|change| _ = folder.ok(change));
    assert!(!folder.path("x.p16i").exists());
    folder.ok(&["pack", "x.pgn", "-f", "--index"]);
    for change in changes {
        let old = folder.read("x.p16i");
        folder.ok(change);
        folder.ok(&["verify", "x.p16a"]);
        assert_ne!(folder.read("x.p16i"), old);
    }
    folder.ok(&["repack", "x.p16a", "-o", "z.p16a"]);
    assert_eq!(folder.json(&["info", "z.p16a", "--json"])[0]["index"]["current"], true);
}

#[test]
fn a_skipped_archive_still_gets_its_index_and_stdout_none() {
    let folder = Folder::new();
    folder.write("x.pgn", "1. e4 e5 *\n");
    folder.ok(&["pack", "x.pgn"]);
    set_mode(&folder, "x.p16a", 0o600);
    assert_eq!(
        folder.json(&["pack", "x.pgn", "--skip-existing", "--index", "--json"])[0]["skipped"],
        true
    );
    assert_mode(&folder, "x.p16i", 0o600);
    assert!(folder.fails(2, &["pack", "x.pgn", "--index", "-o", "-"]).contains("index"));
}

#[cfg(unix)]
#[test]
fn a_kill_or_a_full_disk_leaves_no_scratch_file_and_no_half_index() {
    let folder = indexed();
    let sound = folder.read("x.p16i");
    fs::remove_file(folder.path("x.p16i")).unwrap();
    let limited = format!("ulimit -f 20; exec '{}' index x.p16a", env!("CARGO_BIN_EXE_p16"));
    let output =
        Command::new("sh").args(["-c", &limited]).current_dir(folder.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("x.p16i: File too large"));
    assert_eq!(folder.names(), ["x.p16a", "x.pgn"]);

    for lines in 1..8 {
        let mut command = folder.command(&["index", "x.p16a", "-f", "--progress", "0"]);
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let progress =
            std::io::BufRead::lines(std::io::BufReader::new(child.stderr.as_mut().unwrap()));
        assert_eq!(progress.take(lines).count(), lines);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(!folder.path("x.p16i").exists() || folder.read("x.p16i") == sound);
        // The next run takes the partial file over.
        folder.ok(&["index", "x.p16a", "-f"]);
        assert_eq!(folder.names(), ["x.p16a", "x.p16i", "x.pgn"]);
        fs::remove_file(folder.path("x.p16i")).unwrap();
    }
}

#[test]
fn no_other_file_is_replaced_by_an_index_unasked() {
    let folder = indexed();
    folder.write("x.p16i", "1. e4 e5 *\n");
    assert!(folder.fails(1, &["index", "x.p16a"]).contains("is not an index"));
    assert!(folder.fails(0, &["repack", "x.p16a"]).contains("is not an index"));
    assert_eq!(folder.read("x.p16i"), b"1. e4 e5 *\n");
    folder.fails(2, &["index", if cfg!(windows) { "NUL" } else { "/dev/stdin" }]);
}

#[cfg(unix)]
#[test]
fn an_index_follows_its_archive_through_a_link_and_pack_says_when_it_goes_stale() {
    let folder = indexed();
    folder.write("y.pgn", "1. d4 d5 *\n");
    std::os::unix::fs::symlink("x.p16a", folder.path("link.p16a")).unwrap();
    folder.ok(&["pack", "y.pgn", "--append", "-o", "link.p16a"]);
    folder.ok(&["verify", "x.p16a"]);
    assert!(
        folder
            .fails(0, &["pack", "y.pgn", "-f", "-o", "x.p16a"])
            .contains("x.p16i: the index is stale")
    );
}

#[test]
fn verify_notices_blocks_of_another_archive_under_a_table_that_fits_them() {
    let folder = Folder::new();
    let [mut spliced, other] = ["1-0", "0-1"].map(|result| {
        folder.write("x.pgn", format!("1. e4 {result}\n\n"));
        folder.ok(&["pack", "-f", "x.pgn", "--level", "store"]);
        folder.read("x.p16a")
    });
    // The trailer starts with the offset of the table.
    let table = u64::from_le_bytes(*other[other.len() - 20..].first_chunk().unwrap()) as usize;
    spliced[table..].copy_from_slice(&other[table..]);
    folder.write("x.p16a", spliced);
    assert!(
        folder.fails(3, &["verify", "x.p16a"]).contains("not those that the block table is of")
    );
}

#[test]
fn an_index_that_takes_its_moves_from_the_packer_is_that_of_p16_index() {
    let folder = Folder::new();
    let text = crate::common::sample_text();
    let border =
        |from: usize| from + text[from..].windows(7).position(|it| it == b"[Event ").unwrap();
    folder.write("a.pgn", [&text[..border(300_000)], b"1. e4! e5 2. Ke3 *\n\n"].concat());
    folder.write("b.pgn", &text[border(300_000)..border(500_000)]);
    for level in ["store", "fast", "best"] {
        for command in [
            &["pack", "a.pgn", "--index", "--level", level, "-fo", "x.p16a"][..],
            &["pack", "b.pgn", "--append", "-o", "x.p16a"],
            &["remove", "x.p16a", "--result", "0-1"],
            &["repack", "x.p16a"],
        ] {
            folder.ok(command);
            let fed = folder.read("x.p16i");
            folder.ok(&["index", "-f", "x.p16a"]);
            assert!(fed == folder.read("x.p16i"), "{command:?} at {level}");
        }
    }
}
