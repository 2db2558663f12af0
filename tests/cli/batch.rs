//! The habits of a job that runs with nobody watching.

use std::fs::File;
use std::ops::ControlFlow;

use crate::system::FileExt;
use p16::{ErrorKind, Job, PackOptions};

use crate::common::Folder;
use crate::support::{games, pack_command, refused, round_trip, set_age, stderr, write_parts};

#[test]
fn quiet_runs_say_nothing() {
    let folder = Folder::new();
    folder.write("x.pgn", games(0..3));
    for command in [
        &["pack", "x.pgn"][..],
        &["pack", "x.pgn", "--skip-existing"],
        &["verify", "x.p16a"],
        &["unpack", "x.p16a", "-o", "a"],
        &["merge", "x.p16a", "-o", "b"],
        &["salvage", "x.p16a", "-o", "c"],
        &["encode", "x.pgn"],
    ] {
        let output = folder.run(&[command, &["-q"]].concat());
        assert!(output.status.success() && output.stdout.is_empty(), "{command:?}");
        assert_eq!(stderr(&output), "");
    }
}

#[test]
fn progress_can_be_logged_in_plain_lines() {
    let folder = Folder::new();
    let inputs = write_parts(&folder, 3, 1);
    let log = stderr(&folder.run(&pack_command(&["-qo", "y", "--progress", "0"], &inputs)));
    assert_eq!(log.lines().filter(|line| line.starts_with("y: ")).count(), 3, "{log}");
    assert!(log.contains("100%") && !log.contains(['\x1B', '\r']), "{log}");
}

#[test]
fn one_failure_does_not_stop_the_rest() {
    let folder = Folder::new();
    write_parts(&folder, 2, 1);
    folder.write("junk", "junk");
    let message =
        folder.fails(1, &["pack", "-q", "--output-dir", "to", "none", "0.pgn", "junk", "1.pgn"]);
    assert_eq!(message.lines().count(), 2, "{message}");
    folder.write("cut", &folder.read("to/0.p16a")[..99]);
    let output = folder.run(&["verify", "--json", "to/0.p16a", "cut", "none", "to/1.p16a"]);
    let lines =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let verdicts: Vec<_> = lines.map(|line| line.unwrap()["ok"].clone()).collect();
    assert_eq!(verdicts, [true, false, false, true]);
    assert_eq!(output.status.code(), Some(3));
}

#[test]
fn two_inputs_never_share_an_archive_by_accident() {
    let folder = Folder::new();
    folder.write("x.pgn", games(0..1));
    folder.write("x", games(1..2));
    assert!(folder.fails(1, &["pack", "-f", "--rm", "x.pgn", "./x"]).contains("not packed"));
    assert_eq!(folder.names(), ["x", "x.p16a"]);
    assert_eq!(folder.text(&["unpack", "-c", "x.p16a"]), games(0..1));
}

#[test]
fn skip_existing_keeps_a_sound_archive_if_its_older_input_is_no_longer_pgn() {
    let folder = Folder::new();
    round_trip(&folder, games(0..3), &[]);
    folder.write("x.pgn", "not PGN at all");
    set_age(&folder, "x.pgn", 100);
    let report = &folder.json(&["pack", "x.pgn", "--skip-existing", "--rm", "--json"])[0];
    assert!(report["skipped"] == true && report["games"] == 3);
    // What was not compared is not removed.
    assert_eq!(folder.names(), ["x.p16a", "x.pgn"]);
}

#[test]
fn skip_existing_replaces_what_is_old_damaged_or_partial() {
    let folder = Folder::new();
    round_trip(&folder, games(0..3), &[]);
    set_age(&folder, "x.pgn", 100);
    let sound = folder.read("x.p16a");
    let frame = zstd::encode_all(games(0..3).as_bytes(), 1).unwrap();
    folder.write("cut", [&frame, &frame[..9]].concat());
    let partial = folder.ok(&["pack", "--partial", "cut", "-o", "-"]);
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for (bytes, age) in
        [(&sound[..], 200), (&sound[..99], 0), (&flipped, 0), (&partial, 0), (b"", 0)]
    {
        folder.write("x.p16a", bytes);
        set_age(&folder, "x.p16a", age);
        assert_eq!(
            folder.json(&["pack", "x.pgn", "--skip-existing", "--json"])[0]["skipped"],
            false
        );
        assert!(folder.read("x.p16a") == sound);
    }
}

#[test]
fn skip_existing_replaces_no_file_that_is_not_meant_as_an_archive() {
    let folder = Folder::new();
    folder.write("x.pgn", games(0..3));
    folder.write("y.pgn", games(3..6));
    refused(&folder, 1, &["pack", "x.pgn", "-o", "y.pgn", "--skip-existing"], "already exists");
    assert!(folder.read("y.pgn") == games(3..6).as_bytes());
}

#[test]
fn an_output_that_lacks_its_flag_or_has_a_misleading_name_is_pointed_out() {
    let folder = Folder::new();
    folder.write("x.pgn", games(0..3));
    refused(&folder, 2, &["pack", "x.pgn", "y.p16a"], "an output goes after -o");
    assert!(stderr(&folder.run(&["pack", "x.pgn", "-o", "y.pgn.zst"])).contains("is a .p16a file"));
    assert!(!stderr(&folder.run(&["pack", "x.pgn", "-o", "y.p16a"])).contains("warning"));
    folder.ok(&["get", "y.p16a", "1", "-o", "y.json"]);
    assert!(folder.read("y.json").starts_with(b"{\"game\":1,"));
}

#[test]
fn rm_deletes_inputs_only_when_all_has_gone_well() {
    let folder = Folder::new();
    write_parts(&folder, 2, 3);
    folder.write("bad", "1. e4 e4");
    refused(&folder, 1, &["pack", "--rm", "--strict", "0.pgn", "bad", "-o", "y"], "illegal move");
    refused(&folder, 2, &["pack", "--rm", "0.pgn", "-o", "-"], "only when the output is a file");
    refused(&folder, 2, &["pack", "--rm", "-", "-o", "y"], "stdin: is not a file");
    #[cfg(unix)]
    {
        let mut command = folder.command(&["pack", "--rm", "0.pgn"]);
        crate::system::limit_file_size(&mut command, 100);
        assert_eq!(command.output().unwrap().status.code(), Some(1));
    }
    folder.ok(&["pack", "--rm", "0.pgn", "1.pgn", "-o", "y"]);
    assert_eq!(folder.names(), ["bad", "y"]);
    assert_eq!(folder.text(&["unpack", "-c", "y"]), games(0..6));
}

#[test]
fn rm_reads_the_archive_back() {
    let folder = Folder::new();
    let input = folder.write("x.pgn", games(0..20));
    let options = PackOptions::new().remove_inputs(true);
    // On one thread a block is in the file by the time that it is reported.
    let mut job = Job::new().threads(1).on_progress(|_| {
        let written = File::options().write(true).open(folder.path("y.p16-partial")).unwrap();
        written.write_all_at(b"a bad sector", 900).unwrap();
        ControlFlow::Continue(())
    });
    let error = job.pack(&[input], folder.path("y"), options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Damaged);
    assert_eq!(folder.names(), ["x.pgn"]);
}

#[test]
fn verify_against_finds_any_difference() {
    let folder = Folder::new();
    let text = games(0..3);
    round_trip(&folder, text, &[]);
    for (other, cause) in [
        (text.replacen("Event", "Evens", 1), "differs from y at byte 6"),
        (format!("{text}\n"), "y goes on after"),
        (text.trim_end().to_owned(), "y ends after"),
    ] {
        folder.write("y", other);
        refused(&folder, 1, &["verify", "x.p16a", "--against", "y"], cause);
    }
}
