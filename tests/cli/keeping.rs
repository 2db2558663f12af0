//! Nothing is deleted or replaced unless its games live on: `--rm`, `--skip-existing`, `--append`,
//! `repack`, empty pipes, links, and files that change during a run.

use std::fs::{self, File};
use std::io::Write;
use std::ops::ControlFlow;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, symlink};

use crate::system::FileExt;
use p16::{ErrorKind, Job, Level, PackOptions, Packed, RepackOptions};

use crate::common::{Folder, LEVELS};
use crate::support::{
    assert_mode, games, pack_blocks, pack_command, refused, run_with_stdin, set_age, set_mode,
    stderr, write_parts,
};

/// The arguments of a command line that has no quotes.
fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn text(folder: &Folder, archive: &str) -> String {
    folder.text(&["unpack", "-c", archive])
}

fn flip_a_bit(folder: &Folder, name: &str) {
    let mut bytes = folder.read(name);
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    folder.write(name, bytes);
}

/// A folder with `0.pgn` to `3.pgn`, of three games each.
fn folder_of_parts() -> Folder {
    let folder = Folder::new();
    write_parts(&folder, 4, 3);
    folder
}

/// A job on one thread that calls `event` at one report of progress, counted from 0.
fn job_with_event<'a>(report: usize, mut event: impl FnMut() + 'a) -> Job<'a> {
    let mut reports = 0..;
    Job::new().threads(1).on_progress(move |_| {
        if reports.next() == Some(report) {
            event();
        }
        ControlFlow::Continue(())
    })
}

/// Packs `0.pgn` and `1.pgn` into `y`. Reports 0 and 1 follow their blocks.
fn pack_with_event(
    folder: &Folder,
    options: PackOptions,
    report: usize,
    event: impl FnMut(),
) -> p16::Result<Packed> {
    let inputs = [folder.path("0.pgn"), folder.path("1.pgn")];
    job_with_event(report, event).pack(&inputs, folder.path("y"), options)
}

#[test]
fn rm_replaces_an_archive_only_if_its_text_is_the_start_of_the_new_one() {
    let folder = folder_of_parts();
    folder.ok(&words("pack 0.pgn -o y.p16a --skip-existing --rm"));
    let again = words("pack 1.pgn -o y.p16a --skip-existing --rm");
    refused(&folder, 1, &again, "--append");
    set_age(&folder, "1.pgn", 100);
    refused(&folder, 1, &again, "--append");
    refused(&folder, 1, &words("pack 1.pgn -o y.p16a --rm"), "--append");
    assert_eq!(text(&folder, "y.p16a"), games(0..3));

    folder.write("grown.pgn", games(0..5));
    folder.ok(&words("pack grown.pgn -o y.p16a --skip-existing --rm"));
    assert_eq!(text(&folder, "y.p16a"), games(0..5));
    flip_a_bit(&folder, "y.p16a");
    refused(&folder, 1, &again, "salvage");
    folder.ok(&[&again[..], &["-f"]].concat());
    assert_eq!(folder.names(), ["2.pgn", "3.pgn", "y.p16a"]);
}

#[test]
fn skip_existing_notices_other_inputs_however_old() {
    let folder = folder_of_parts();
    (0..4).for_each(|part| set_age(&folder, &format!("{part}.pgn"), 100));
    for (inputs, is_skipped, expected) in [
        ("1.pgn", false, games(3..6)),
        ("1.pgn 2.pgn", false, games(3..9)),
        ("1.pgn 2.pgn", true, games(3..9)),
        ("0.pgn 1.pgn 2.pgn", false, games(0..9)),
        ("0.pgn", true, games(0..9)),
    ] {
        let report = folder.json(&words(&format!("pack {inputs} -o y --skip-existing --json")));
        assert_eq!(report[0]["skipped"], is_skipped, "{inputs}");
        assert_eq!(text(&folder, "y"), expected, "{inputs}");
    }
    folder.write("empty.pgn", "");
    for input in ["3.pgn", "empty.pgn"] {
        refused(&folder, 1, &["pack", input, "-o", "y", "--skip-existing"], "would be lost");
    }
}

#[test]
fn skip_existing_warns_of_another_level_and_never_replaces_a_newer_format() {
    let folder = folder_of_parts();
    folder.ok(&words("pack 0.pgn"));
    let message = folder.fails(0, &words("pack 0.pgn --skip-existing --level best"));
    assert!(message.contains("level fast, not best") && message.contains("repack"), "{message}");

    let mut newer = folder.read("0.p16a");
    newer[8] = 2;
    let checksum = crc32fast::hash(&newer[..12]);
    newer[12..16].copy_from_slice(&checksum.to_le_bytes());
    folder.write("0.p16a", &newer);
    set_age(&folder, "0.p16a", 100);
    for line in ["pack 0.pgn --skip-existing", "pack 0.pgn --append -o 0.p16a", "repack 0.p16a"] {
        refused(&folder, 1, &words(line), "a newer one is needed");
    }
    assert!(folder.read("0.p16a") == newer);
}

#[test]
fn an_empty_pipe_replaces_no_games_and_warns_elsewhere() {
    let folder = folder_of_parts();
    folder.ok(&words("pack 0.pgn -o y"));
    let compressed = zstd::encode_all(&b""[..], 1).unwrap();
    for empty in [&b""[..], b" \r\n", &compressed] {
        for inputs in ["-", "/dev/stdin", "1.pgn -"] {
            let run = |flags| {
                run_with_stdin(&folder, &words(&format!("pack -q {inputs} {flags}")), empty)
            };
            for flags in ["-fo y", "--skip-existing -o y"] {
                let output = run(flags);
                assert_eq!(output.status.code(), Some(1), "{output:?}");
                assert_eq!(text(&folder, "y"), games(0..3));
            }
            let output = run("-o z");
            assert!(output.status.success() && stderr(&output).contains("warning"), "{output:?}");
            fs::remove_file(folder.path("z")).unwrap();
        }
    }
}

#[test]
fn append_starts_an_archive_and_keeps_its_level_and_mode() {
    let folder = folder_of_parts();
    folder.ok(&words("pack 0.pgn --append -o y --level best"));
    set_mode(&folder, "y", 0o440);
    let report = folder.json(&words("pack 1.pgn 2.pgn --append --rm -o y --json")).remove(0);
    assert!(report["games"] == 9 && report["level"] == "best", "{report}");
    let output = run_with_stdin(
        &folder,
        &words("pack - --append -o y --level store"),
        games(9..12).as_bytes(),
    );
    assert!(output.status.success(), "{output:?}");
    assert_eq!(text(&folder, "y"), games(0..12));
    assert_eq!(folder.text(&words("get y 10")), games(9..10));
    assert_mode(&folder, "y", 0o440);
    assert_eq!(folder.names(), ["0.pgn", "3.pgn", "y"]);
}

#[test]
fn append_is_all_or_nothing() {
    let folder = folder_of_parts();
    folder.ok(&words("pack 0.pgn -o y"));
    folder.write("bad", "1. e4 e4");
    let before = folder.read("y");
    refused(&folder, 1, &words("pack 1.pgn bad --strict --append --rm -o y"), "bad: game 7");
    refused(&folder, 1, &words("pack 1.pgn --append -fo 2.pgn"), "not a p16 archive");
    refused(&folder, 2, &words("pack 1.pgn --append -o -"), "only a file");
    assert!(folder.read("y") == before);

    let append = PackOptions::new().append(true);
    let second_run = || refused(&folder, 75, &words("pack 2.pgn --append -o y"), "another run");
    pack_with_event(&folder, append.clone(), 1, second_run).unwrap();
    let replace = || {
        fs::rename(folder.path("y"), folder.path("old")).unwrap();
        folder.write("y", &before);
    };
    assert_eq!(pack_with_event(&folder, append, 1, replace).unwrap_err().kind(), ErrorKind::Busy);
    assert!(folder.read("y") == before);
    flip_a_bit(&folder, "y");
    refused(&folder, 3, &words("pack 1.pgn --append -o y"), "salvage");
}

#[test]
fn an_interrupted_append_resumes() {
    let folder = Folder::new();
    let names = write_parts(&folder, 40, 1);
    let command = pack_blocks(&["--append", "--json", "-o", "y"], &names[2..]);
    folder.ok(&pack_command(&["-o", "y"], &names[..2]));
    let inputs: Vec<_> = names[2..].iter().map(|name| folder.path(name)).collect();
    let mut reports = 0..36;
    let stop = |_| reports.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
    let stopped = Job::new().on_progress(stop).pack(
        &inputs,
        folder.path("y"),
        PackOptions::new().append(true).block_per_input(true),
    );
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!(text(&folder, "y"), games(0..2));
    assert_eq!(folder.json(&command)[0]["resumed_bytes"], games(2..34).len());
    assert_eq!(text(&folder, "y"), games(0..40));
}

#[test]
#[cfg(target_os = "linux")]
fn an_append_that_ended_before_it_removed_its_inputs_does_not_add_them_again() {
    let folder = folder_of_parts();
    folder.ok(&words("pack 0.pgn -o y"));
    // A read-only folder ends the run between the rename and the removal, as a kill might.
    let locked = folder.path("locked");
    fs::create_dir(&locked).unwrap();
    fs::rename(folder.path("1.pgn"), locked.join("1.pgn")).unwrap();
    set_mode(&folder, "locked", 0o555);
    let mut first = folder.command(&words("pack locked/1.pgn --append --rm -o y"));
    crate::system::drop_privileges(&mut first);
    let output = first.output().unwrap();
    assert!(stderr(&output).contains("cannot remove it"), "{output:?}");
    assert_eq!(text(&folder, "y"), games(0..6));

    set_mode(&folder, "locked", 0o755);
    folder.ok(&words("pack locked/1.pgn 2.pgn --append --rm -o y"));
    assert_eq!(text(&folder, "y"), games(0..9));
    fs::remove_dir(locked).unwrap();
    assert_eq!(folder.names(), ["0.pgn", "3.pgn", "y"]);
}

#[cfg(unix)]
#[test]
fn repack_gives_what_pack_gives_and_keeps_borders_encodings_and_mode() {
    let folder = Folder::new();
    let utf16: Vec<u8> =
        "\u{FEFF}[A \"é\"] 1. c4 *".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [b"[A \"1\"] 1. e4 {open", games(0..9).as_bytes(), &utf16, b" \n", b"1. d4"];
    let names = ["a", "b", "c", "d", "e"].map(str::to_owned);
    names.iter().zip(texts).for_each(|(name, text)| _ = folder.write(name, text));
    folder.ok(&pack_command(&["-o", "y"], &names));
    set_mode(&folder, "y", 0o640);
    symlink("y", folder.path("link")).unwrap();
    for level in LEVELS.iter().rev() {
        let expected = folder.ok(&pack_command(&[&["-o", "-"], *level].concat(), &names));
        folder.ok(&[&["repack", "link"], *level].concat());
        assert!(folder.read("y") == expected, "{level:?}");
        folder.ok(&words("repack y -fo z"));
        assert!(folder.read("z") == expected, "{level:?}");
        folder.ok(&words("repack y --level fast"));
        ["y", "z"].into_iter().for_each(|name| assert_mode(&folder, name, 0o640));
    }
    refused(&folder, 1, &words("repack y -o z"), "already exists");
    refused(&folder, 2, &words("repack y --layout san"), "store");
    refused(&folder, 2, &words("repack y z -o w"), "one archive");
}

#[test]
fn a_partial_archive_stays_partial() {
    let folder = folder_of_parts();
    let frame = zstd::encode_all(games(0..3).as_bytes(), 1).unwrap();
    folder.write("cut", [&frame, &frame[..9]].concat());
    folder.ok(&words("pack --partial cut -o y"));
    for line in ["repack y --level store --json", "pack 1.pgn --append -o y --json"] {
        assert_eq!(folder.json(&words(line))[0]["partial"], true);
    }
}

#[test]
fn repack_replaces_nothing_unless_both_archives_are_sound() {
    let folder = Folder::new();
    folder.write("x.pgn", games(0..20));
    folder.ok(&words("pack x.pgn -o y"));
    let before = folder.read("y");
    let damage = || {
        let written = File::options().write(true).open(folder.path("y.p16-partial")).unwrap();
        written.write_all_at(b"a bad sector", 900).unwrap();
    };
    let options = RepackOptions::new().level(Level::Store);
    let error = job_with_event(0, damage).repack(folder.path("y"), folder.path("y"), options);
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Damaged);
    assert!(folder.read("y") == before);
    flip_a_bit(&folder, "y");
    refused(&folder, 3, &words("repack y"), "salvage");
}

#[cfg(unix)]
#[test]
fn no_archive_overwrites_another_or_an_input_through_a_link() {
    for target in ["0.p16a", "2.pgn"] {
        let folder = folder_of_parts();
        symlink(target, folder.path("1.p16a")).unwrap();
        assert!(folder.fails(1, &words("pack -f --rm 0.pgn 1.pgn 2.pgn")).contains("not packed"));
        assert_eq!([text(&folder, "0.p16a"), text(&folder, "2.p16a")], [games(0..3), games(6..9)]);
        assert!(folder.read("1.pgn") == games(3..6).as_bytes());
    }
}

#[cfg(unix)]
#[test]
fn rm_removes_each_name_that_was_given_and_no_other() {
    let folder = folder_of_parts();
    symlink("0.pgn", folder.path("soft")).unwrap();
    symlink("1.pgn", folder.path("only-link")).unwrap();
    fs::hard_link(folder.path("0.pgn"), folder.path("hard")).unwrap();
    folder.ok(&words("pack --rm 0.pgn ./0.pgn soft hard only-link -o y"));
    assert_eq!(folder.names(), ["1.pgn", "2.pgn", "3.pgn", "y"]);
    assert_eq!(text(&folder, "y"), games(0..6));
}

#[cfg(unix)]
#[test]
fn an_earlier_input_that_changes_fails_the_run() {
    let changes: [fn(&Folder); 3] = [
        |folder| {
            let mut file = File::options().append(true).open(folder.path("0.pgn")).unwrap();
            file.write_all(b"1. e4 *").unwrap();
        },
        |folder| fs::rename(folder.path("2.pgn"), folder.path("0.pgn")).unwrap(),
        |folder| {
            let before = folder.path("0.pgn").metadata().unwrap();
            let file = File::options().write(true).open(folder.path("0.pgn")).unwrap();
            file.write_all_at(b"X", 1).unwrap();
            // The clock of a file system may stand still for some milliseconds.
            while {
                file.set_modified(before.modified().unwrap()).unwrap();
                file.metadata().unwrap().ctime_nsec() == before.ctime_nsec()
            } {}
        },
    ];
    for change in changes {
        // With removal, report 3 comes while the second input is compared.
        for (removes, report) in [(false, 1), (true, 1), (true, 3)] {
            let folder = folder_of_parts();
            let options = PackOptions::new().remove_inputs(removes);
            let error = pack_with_event(&folder, options, report, || change(&folder)).unwrap_err();
            assert!(error.to_string().contains("0.pgn: changed during the run"), "{error}");
            assert!(folder.names().starts_with(&["0.pgn", "1.pgn"].map(str::to_owned)));
            assert!(!folder.path("y").exists());
        }
    }
}

#[test]
fn an_input_that_is_only_touched_or_is_deleted_costs_no_archive() {
    let folder = folder_of_parts();
    pack_with_event(&folder, PackOptions::new(), 1, || set_mode(&folder, "0.pgn", 0o664)).unwrap();
    fs::remove_file(folder.path("y")).unwrap();
    let delete = || fs::remove_file(folder.path("0.pgn")).unwrap();
    let packed = pack_with_event(&folder, PackOptions::new(), 1, delete).unwrap();
    assert!(packed.warnings[0].contains("0.pgn: was moved or deleted"));
    assert_eq!(text(&folder, "y"), games(0..6));
}

#[test]
fn a_run_neither_commits_nor_removes_another_runs_partial_file() {
    let folder = folder_of_parts();
    let elsewhere = Folder::new();
    let take_over = || {
        fs::rename(folder.path("y.p16-partial"), elsewhere.path("taken")).unwrap();
        folder.write("y.p16-partial", "another run's");
    };
    let error = pack_with_event(&folder, PackOptions::new().remove_inputs(true), 1, take_over);
    assert!(error.unwrap_err().to_string().contains("removed or replaced"));
    assert_eq!(folder.names(), ["0.pgn", "1.pgn", "2.pgn", "3.pgn", "y.p16-partial"]);
    assert_eq!(folder.read("y.p16-partial"), b"another run's");
}

#[cfg(unix)]
#[test]
fn an_output_is_never_more_readable_than_an_input() {
    let folder = folder_of_parts();
    set_mode(&folder, "1.pgn", 0o600);
    folder.write("y.p16-partial", "readable by all");
    set_mode(&folder, "y.p16-partial", 0o644);
    let look = || assert_mode(&folder, "y.p16-partial", 0o600);
    pack_with_event(&folder, PackOptions::new(), 0, look).unwrap();
    assert_mode(&folder, "y", 0o600);
    folder.ok(&words("pack 0.pgn -o appended"));
    for line in ["unpack y -o text", "merge y -o merged", "pack 1.pgn --append -o appended"] {
        folder.ok(&words(line));
        assert_mode(&folder, words(line).last().unwrap(), 0o600);
    }
    set_mode(&folder, "2.pgn", 0o640);
    folder.ok(&words("pack 2.pgn"));
    assert_mode(&folder, "2.p16a", 0o640);
}

#[test]
#[cfg(target_os = "linux")]
fn the_locked_file_is_read_back_through_its_one_descriptor() {
    let folder = folder_of_parts();
    let mut descriptors = 0;
    let count = || descriptors = crate::system::descriptors_of(&folder.path("y.p16-partial"));
    pack_with_event(&folder, PackOptions::new().remove_inputs(true), 2, count).unwrap();
    assert_eq!(descriptors, 1);
}

#[test]
fn an_empty_pipe_replaces_no_games_in_any_command() {
    let folder = folder_of_parts();
    folder.ok(&words("pack 0.pgn"));
    folder.ok(&words("encode 0.pgn"));
    for command in ["pack", "repack", "salvage", "merge", "unpack", "find", "encode", "decode"] {
        for output in ["0.p16a", "0.p16", "0.pgn"] {
            let before = folder.read(output);
            let run = run_with_stdin(&folder, &[command, "-", "-qfo", output], b"");
            assert!(!run.status.success() && folder.read(output) == before, "{command} {output}");
        }
    }
    run_with_stdin(&folder, &words("compare - -f --svg 0.pgn"), b"");
    assert_eq!(folder.read("0.pgn"), games(0..3).as_bytes());
}

#[test]
fn repack_finds_the_games_that_were_stored_as_utf16() {
    let folder = Folder::new();
    // The first release packed one game in UTF-16 and two plain ones as a single game.
    folder.write("y", include_bytes!("plain_after_utf16.p16a"));
    let before = folder.ok(&words("unpack -c y"));
    assert!(folder.fails(0, &words("repack -q y")).contains("was 1 and is now 3"));
    assert_eq!(folder.ok(&words("unpack -c y")), before);
}

#[test]
fn repack_takes_folders_and_warns_if_it_joins_games() {
    let folder = Folder::new();
    folder.write("1.pgn", "[White \"Ann\"]\n[Result \"1-0\"]\n");
    folder.write("2.pgn", "1. d4 d5 0-1\n");
    folder.ok(&words("pack 1.pgn 2.pgn -o x.p16a"));
    folder.ok(&words("find x.p16a -o y.p16a"));
    let message = folder.fails(0, &words("repack -q . --level store"));
    assert!(message.contains("y.p16a: the number of games was 2 and is now 1"), "{message}");
    assert_eq!(message.lines().count(), 1);
    assert_eq!(folder.json(&words("info --json x.p16a"))[0]["level"], "store");
    refused(&folder, 2, &words("repack . -o z"), "one archive");
}
