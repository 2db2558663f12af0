//! A run that is killed goes on from its last checkpoint, and ends with the same bytes.

use std::io::{BufRead, BufReader};
use std::ops::ControlFlow;
use std::time::Duration;

use p16::{ErrorKind, Job, PackOptions};

use crate::common::{Folder, LEVELS};
use crate::support::{Dice, games, pack_blocks, write_parts};
use crate::system::{GENTLE, KILL, prepare_for, send, was_ended_by};

/// A checkpoint follows this many blocks.
const GROUP: usize = 32;
const BLOCKS: usize = 3 * GROUP + 4;

struct Run {
    folder: Folder,
    inputs: Vec<String>,
    /// It is long, so that a few lines of progress fill a pipe, and the run waits for its reader.
    output: String,
    /// Whether the run starts out ignoring the signal that it is sent.
    ignores: bool,
}

impl Run {
    /// Some inputs are compressed, and the first has a problem game.
    fn new() -> Run {
        let folder = Folder::new();
        let inputs = write_parts(&folder, BLOCKS, 1);
        folder.write(&inputs[0], "1. e4 e4 *\n");
        for name in inputs.iter().step_by(7) {
            folder.write(name, zstd::encode_all(&folder.read(name)[..], 1).unwrap());
        }
        Run { folder, inputs, output: "y".repeat(230), ignores: false }
    }

    fn command<'a>(&'a self, flags: &[&'a str]) -> Vec<&'a str> {
        pack_blocks(&[&["-T", "2", "-fo", &self.output], flags].concat(), &self.inputs)
    }

    /// Sends a signal a little after some blocks are done. Returns whether it ended the run.
    fn stop(&self, flags: &[&str], blocks: usize, delay: Duration, signal: i32) -> bool {
        let (reader, writer) = std::io::pipe().unwrap();
        #[cfg(target_os = "linux")]
        rustix::pipe::fcntl_setpipe_size(&reader, 4096).unwrap();
        let arguments = self.command(&[flags, &["--progress", "0"]].concat());
        let mut command = self.folder.command(&arguments);
        prepare_for(&mut command, signal, self.ignores);
        let mut child = command.stderr(writer).spawn().unwrap();
        // It holds the pipe's other end.
        drop(command);
        let mut lines = BufReader::with_capacity(256, reader).lines();
        assert_eq!(lines.by_ref().take(blocks).count(), blocks);
        std::thread::sleep(delay);
        send(&mut child, signal);
        lines.for_each(drop);
        was_ended_by(child.wait().unwrap(), signal)
    }

    /// Runs to the end, checks the archive, and returns the bytes that were not packed again.
    #[track_caller]
    fn finish(&self, flags: &[&str], expected: &[u8]) -> u64 {
        let report = self.folder.json(&self.command(&[flags, &["--json"]].concat())).remove(0);
        assert!(self.folder.read(&self.output) == expected);
        assert_eq!(self.folder.names().len(), BLOCKS + 1, "there are leftovers");
        assert_eq!(report["problems"][0]["cause"], "illegal move 1... e4");
        report["resumed_bytes"].as_u64().unwrap()
    }

    fn unbroken(&self, flags: &[&str]) -> Vec<u8> {
        self.folder.ok(&pack_blocks(&[&["-o", "-"], flags].concat(), &self.inputs))
    }

    fn kill_after_a_checkpoint(&self) {
        assert!(self.stop(&[], GROUP + 1, Duration::ZERO, KILL));
    }
}

#[test]
fn after_200_kills_each_rerun_gives_the_same_bytes() {
    let run = Run::new();
    let mut dice = Dice(0x16C);
    let mut resumed = 0;
    let archives: Vec<_> = LEVELS.iter().map(|level| run.unbroken(level)).collect();
    for round in 0..200 {
        let level = LEVELS[round % LEVELS.len()];
        let archive = &archives[round % LEVELS.len()];
        run.folder.write(&run.output, "old");
        // Now and then the run that goes on is killed too.
        for _ in 0..1 + usize::from(round % 5 == 0) {
            let signal = GENTLE.get(dice.below(4)).copied().unwrap_or(KILL);
            let delay = Duration::from_micros(dice.below(1000) as u64);
            run.stop(level, dice.below(BLOCKS + 1), delay, signal);
            let left = run.folder.read(&run.output);
            assert!(left == b"old" || left == *archive, "round {round}");
        }
        resumed += usize::from(run.finish(level, archive) > 0);
    }
    assert!(resumed >= 50, "only {resumed} runs were resumed");
}

#[test]
fn each_signal_ends_the_run_and_keeps_its_checkpoint() {
    let run = Run::new();
    let archive = run.unbroken(&[]);
    for signal in GENTLE.into_iter().chain([KILL]) {
        assert!(run.stop(&[], GROUP + 1, Duration::ZERO, signal));
        let leftovers = ["partial", "resume"].map(|what| format!("{}.p16-{what}", run.output));
        assert!(run.folder.names().ends_with(&leftovers));
        assert!(run.finish(&[], &archive) >= games(1..GROUP).len() as u64);
    }
}

#[test]
fn a_run_starts_afresh_if_an_option_or_an_input_has_changed() {
    let run = Run::new();
    run.kill_after_a_checkpoint();
    assert_eq!(run.finish(LEVELS[0], &run.unbroken(LEVELS[0])), 0);

    run.kill_after_a_checkpoint();
    let file = std::fs::File::options().write(true).open(run.folder.path("1.pgn")).unwrap();
    let modified = file.metadata().unwrap().modified().unwrap();
    run.folder.write("1.pgn", games(1..2).replace("Rated", "Rapid"));
    file.set_modified(modified).unwrap();
    assert_eq!(run.finish(&[], &run.unbroken(&[])), 0);
}

#[test]
fn another_program_resumes_the_run() {
    let run = Run::new();
    run.kill_after_a_checkpoint();
    // This test program has the same library, and is another executable.
    let inputs: Vec<_> = run.inputs.iter().map(|name| run.folder.path(name)).collect();
    let packed = Job::new().pack(
        &inputs,
        run.folder.path(&run.output),
        PackOptions::new().block_per_input(true),
    );
    assert!(packed.unwrap().resumed_bytes > 0);
    assert!(run.folder.read(&run.output) == run.unbroken(&[]));
}

#[test]
fn sound_blocks_of_other_text_are_not_kept() {
    let run = Run::new();
    // At this level a change of one letter moves no block, so the checkpoints still fit.
    let level = LEVELS[0];
    run.folder.write("1.pgn", games(1..2).replacen("Rated", "Rapid", 1));
    let other = run.unbroken(level);
    run.folder.write("1.pgn", games(1..2));
    let archive = run.unbroken(level);
    assert!(other != archive && other.len() == archive.len());
    assert!(run.stop(level, GROUP + 1, Duration::ZERO, KILL));
    run.folder.write(&format!("{}.p16-partial", run.output), other);
    assert_eq!(run.finish(level, &archive), 0);
}

#[cfg(unix)]
#[test]
fn an_ignored_signal_stays_ignored() {
    let run = Run { ignores: true, ..Run::new() };
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        assert!(!run.stop(&[], GROUP + 1, Duration::ZERO, signal));
        assert!(run.folder.read(&run.output) == run.unbroken(&[]));
    }
}

#[test]
fn leftovers_that_are_damaged_are_not_trusted() {
    let run = Run::new();
    let archive = run.unbroken(&[]);
    let damages: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes[3] ^= 1, |bytes| bytes[999] ^= 1, |bytes| bytes.truncate(999)];
    for leftover in ["partial", "resume"].map(|what| format!("{}.p16-{what}", run.output)) {
        for damage in damages {
            run.kill_after_a_checkpoint();
            let mut bytes = run.folder.read(&leftover);
            damage(&mut bytes);
            run.folder.write(&leftover, bytes);
            assert_eq!(run.finish(&[], &archive), 0);
        }
    }
}

#[test]
fn a_checkpoint_may_fall_inside_an_input() {
    let folder = Folder::new();
    let names = write_parts(&folder, GROUP - 1, 1);
    let mut inputs: Vec<_> = names.iter().map(|name| folder.path(name)).collect();
    let text = format!("{}1. e4 e4 *\n", games(0..3000));
    for bytes in [text.as_bytes(), &zstd::encode_all(text.as_bytes(), 1).unwrap()] {
        inputs.resize(GROUP, folder.write("long", bytes));
        let pack = |job: Job, name| {
            job.overwrite(true).pack(
                &inputs,
                folder.path(name),
                PackOptions::new().block_per_input(true),
            )
        };
        let mut blocks = 0..GROUP - 1;
        let stop = |_| blocks.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
        assert_eq!(
            pack(Job::new().on_progress(stop), "y").unwrap_err().kind(),
            ErrorKind::Cancelled
        );
        let resumed = pack(Job::new(), "y").unwrap();
        let unbroken = pack(Job::new(), "z").unwrap();
        assert!((4 << 20..resumed.info.source_bytes).contains(&resumed.resumed_bytes));
        assert_eq!((resumed.problems.len(), &resumed.problems), (1, &unbroken.problems));
        assert!(folder.read("y") == folder.read("z"));
    }
}
