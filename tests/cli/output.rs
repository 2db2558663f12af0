//! An output's name holds the old file or the whole new one, whatever goes wrong.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::common::Folder;
use crate::support::{SAMPLE, games, pack_blocks, refused, round_trip, stderr, write_parts};
#[cfg(unix)]
use crate::system::{limit_file_size, terminal};

/// Each command that writes, and its input. They need `-o`.
const WRITERS: [&[&str]; 8] = [
    &["pack", "x.pgn"],
    &["unpack", "x.p16a"],
    &["get", "x.p16a", "1-"],
    &["encode", "x.pgn"],
    &["decode", "x.p16"],
    &["merge", "x.p16a"],
    &["salvage", "x.p16a"],
    &["repack", "x.p16a"],
];

fn folder_with_inputs() -> Folder {
    let folder = Folder::new();
    round_trip(&folder, games(0..20), &[]);
    folder.ok(&["encode", "x.pgn"]);
    folder
}

/// A `pack` into `y` that holds its output, and waits for the rest of its stdin.
fn waiting_pack(folder: &Folder, flags: &[&str]) -> Child {
    let mut command = folder.command(&[&["pack", "-", "-o", "y"], flags].concat());
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // No pipe takes this much before it is read from.
    child.stdin.as_mut().unwrap().write_all(games(0..1500).as_bytes()).unwrap();
    child
}

#[test]
fn an_existing_output_is_replaced_only_by_force() {
    let folder = folder_with_inputs();
    for command in WRITERS {
        folder.write("y", "old");
        refused(&folder, 1, &[command, &["-o", "y"]].concat(), "y: already exists");
        assert_eq!(folder.read("y"), b"old");
        folder.ok(&[command, &["-fo", "y"]].concat());
        assert!(folder.read("y") == folder.ok(&[command, &["-o", "-"]].concat()));
        assert_eq!(folder.names(), ["x.p16", "x.p16a", "x.pgn", "y"]);
    }
}

#[test]
fn an_output_that_is_an_input_is_refused_under_any_name() {
    for command in WRITERS.into_iter().filter(|command| command[0] != "repack") {
        let folder = folder_with_inputs();
        #[cfg(unix)]
        std::os::unix::fs::symlink(command[1], folder.path("soft")).unwrap();
        std::fs::hard_link(folder.path(command[1]), folder.path("hard")).unwrap();
        for output in [command[1], "hard"].into_iter().chain(cfg!(unix).then_some("soft")) {
            refused(&folder, 1, &[command, &["-fo", output]].concat(), "overwrite the input");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_at_any_byte_keeps_the_old_file() {
    let folder = folder_with_inputs();
    folder.write("y", "old");
    for command in WRITERS {
        let len = folder.ok(&[command, &["-o", "-"]].concat()).len();
        // In an archive: the header, a block's head, its columns, the index and the trailer.
        for limit in [0, 10, 30, len / 2, len - 30, len - 1] {
            let mut run = folder.command(&[command, &["-fo", "y"]].concat());
            limit_file_size(&mut run, limit);
            let output = run.output().unwrap();
            assert_eq!(
                (output.status.code(), &stderr(&output)[..]),
                (Some(1), "p16: y: File too large\n")
            );
            assert_eq!(folder.read("y"), b"old");
            assert_eq!(folder.names(), ["x.p16", "x.p16a", "x.pgn", "y"]);
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_named_as_the_cause() {
    let folder = folder_with_inputs();
    for command in WRITERS {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let output =
            folder.command(&[command, &["-o", "-"]].concat()).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_eq!(stderr(&output), "p16: stdout: No space left on device\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_text_that_is_large_enough_for_the_background_writer_comes_back_exactly() {
    let folder = Folder::new();
    round_trip(&folder, &*SAMPLE, &[]);
    let copies = (257 << 20) / SAMPLE.len() + 1;
    let names: Vec<String> = (0..copies).map(|copy| copy.to_string()).collect();
    names.iter().for_each(|name| _ = folder.write(name, folder.read("x.p16a")));
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    folder.ok(&[&["merge", "-o", "large"], &names[..]].concat());
    folder.ok(&["unpack", "large", "-o", "y"]);
    let text = folder.read("y");
    assert_eq!(text.len(), copies * SAMPLE.len());
    assert!(text.chunks(SAMPLE.len()).all(|copy| copy == SAMPLE.as_bytes()));
}

#[test]
fn a_checkpoint_that_cannot_be_written_fails_the_run() {
    let folder = Folder::new();
    let inputs = write_parts(&folder, 40, 1);
    std::fs::create_dir(folder.path("y.p16-resume")).unwrap();
    refused(&folder, 1, &pack_blocks(&["-o", "y"], &inputs), "y.p16-resume: ");
}

#[test]
fn a_name_that_is_taken_during_the_run_fails_the_rename() {
    let is_folder = if cfg!(windows) { "y: Access" } else { "y: Is a directory" };
    for (flags, cause) in [(&[][..], "y: already exists"), (&["-f"], is_folder)] {
        let folder = Folder::new();
        let child = waiting_pack(&folder, flags);
        std::fs::create_dir(folder.path("y")).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.code() == Some(1) && stderr(&output).contains(cause), "{output:?}");
        assert_eq!(folder.names(), ["y"]);
    }
}

#[test]
fn a_second_run_exits_75_and_does_the_first_no_harm() {
    let folder = folder_with_inputs();
    let first = waiting_pack(&folder, &[]);
    for command in WRITERS {
        refused(&folder, 75, &[command, &["-fo", "y"]].concat(), "y: another run");
    }
    assert!(first.wait_with_output().unwrap().status.success());
    assert!(folder.text(&["unpack", "-c", "y"]) == games(0..1500));
}

#[test]
fn a_dead_run_leaves_no_lock_and_stdin_starts_afresh() {
    let folder = Folder::new();
    let mut first = waiting_pack(&folder, &[]);
    first.kill().unwrap();
    first.wait().unwrap();
    assert_eq!(folder.names(), ["y.p16-partial"]);
    crate::support::run_with_stdin(&folder, &["pack", "-", "-o", "y"], games(9..10).as_bytes());
    assert_eq!(folder.text(&["unpack", "-c", "y"]), games(9..10));
    assert_eq!(folder.names(), ["y"]);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = folder_with_inputs();
    let commands = WRITERS.map(|command| [command, &["-o", "-"]].concat());
    for command in commands.into_iter().chain([vec!["info", "x.p16a"]]) {
        let output = folder.command(&command).stdout(closed_pipe()).output().unwrap();
        assert_eq!((output.status.code(), &stderr(&output)[..]), (Some(0), ""), "{command:?}");
    }
}

#[test]
fn a_closed_pipe_hides_no_damage() {
    let folder = folder_with_inputs();
    folder.write("y", &folder.read("x.p16a")[..99]);
    let output = folder.command(&["verify", "--json", "y"]).stdout(closed_pipe()).output().unwrap();
    assert_eq!(output.status.code(), Some(3));
}

fn closed_pipe() -> std::io::PipeWriter {
    let (_, mut writer) = std::io::pipe().unwrap();
    // A process that another test is starting may hold the other end for a moment.
    while writer.write(b" ").is_ok() {}
    writer
}

#[cfg(unix)]
#[test]
fn binary_data_is_never_written_to_a_terminal() {
    let folder = folder_with_inputs();
    let others = [&["get", "x.p16a", "1", "--format", "p16"][..]];
    for command in [0, 3, 5, 6, 7].map(|place| WRITERS[place]).into_iter().chain(others) {
        let (_screen, device) = terminal();
        let output =
            folder.command(&[command, &["-o", "-"]].concat()).stdout(device).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{command:?}");
        assert!(stderr(&output).contains("is a terminal"));
    }
}

#[cfg(unix)]
#[test]
fn long_work_shows_a_bar_on_a_terminal_alone() {
    let slow_pack = |stderr: Stdio| {
        let folder = Folder::new();
        let mut command = folder.command(&["pack", "-", "-o", "y"]);
        command.env("TERM", "xterm").stdin(Stdio::piped()).stderr(stderr);
        let mut child = command.spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(SAMPLE.as_bytes()).unwrap();
        std::thread::sleep(Duration::from_millis(300));
        child.wait_with_output().unwrap()
    };
    let log = stderr(&slow_pack(Stdio::piped()));
    assert!(log.starts_with("y: 3,000 games") && !log.contains(['\x1B', '\r']), "{log:?}");
    let (screen, device) = terminal();
    let mut shown = Vec::new();
    assert!(slow_pack(device.try_clone().unwrap().into()).status.success());
    BufReader::new(screen).read_until(b'>', &mut shown).unwrap();
    assert!(shown.contains(&0x1B), "{}", shown.escape_ascii());
}
