//! An input that changes while it is read gives an error, and no archive.

use std::fs::File;
use std::ops::ControlFlow;

use crate::system::FileExt;
use p16::{ErrorKind, Job, PackOptions};

use crate::common::Folder;
use crate::support::{SAMPLE, games};

/// Packs `bytes`, and changes the file at one report of progress, counted from 0.
#[track_caller]
fn fails(bytes: &[u8], options: &PackOptions, report: usize, change: impl Fn(&File), cause: &str) {
    let folder = Folder::new();
    let input = folder.write("x", bytes);
    let file = File::options().write(true).open(&input).unwrap();
    let mut reports = 0..;
    let mut job = Job::new().threads(1).on_progress(|_| {
        if reports.next() == Some(report) {
            change(&file);
        }
        ControlFlow::Continue(())
    });
    let error = job.pack(&[&input], folder.path("y"), options.clone()).unwrap_err();
    assert!(error.kind() == ErrorKind::BadInput && error.to_string().contains(cause), "{error}");
    assert_eq!(folder.names(), ["x"]);
}

#[test]
fn an_input_that_shrinks_grows_or_is_rewritten_is_an_error() {
    let text = SAMPLE.repeat(8).into_bytes();
    // Not even this makes a changed input pass for a cut one.
    let options = &PackOptions::new().partial(true);
    for bytes in [&text, &zstd::encode_all(&text[..], -5).unwrap()] {
        let len = bytes.len() as u64;
        fails(bytes, options, 0, |file| file.set_len(100).unwrap(), "it shrank");
        fails(bytes, options, 0, |file| file.write_all_at(b"*", len).unwrap(), "it grew");
        let rewrite = |file: &File| {
            file.write_all_at(b"*", len - 9).unwrap();
            file.set_modified(std::time::UNIX_EPOCH).unwrap();
        };
        fails(bytes, options, 0, rewrite, "it was written to");
    }
}

#[test]
fn an_input_that_changes_while_it_is_compared_is_not_removed() {
    let text = games(0..3).as_bytes();
    let options = &PackOptions::new().remove_inputs(true);
    let grow = |file: &File| file.write_all_at(b"1. e4 *", text.len() as u64).unwrap();
    fails(text, options, 1, grow, "it grew");
}

#[cfg(unix)]
#[test]
#[expect(unsafe_code, reason = "a signal's handler has no safe interface")]
fn the_library_installs_no_signal_handler_unasked() {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
    let handler = || unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        assert_eq!(libc::sigaction(libc::SIGBUS, std::ptr::null(), &mut action), 0);
        (action.sa_sigaction, action.sa_flags & libc::SA_RESTART)
    };
    let before = handler();
    let folder = Folder::new();
    let input = folder.write("x.pgn", games(0..3));
    Job::new().pack(&[&input], folder.path("y"), PackOptions::new()).unwrap();
    // The flag would show a handler that another test's job had installed earlier.
    assert_eq!(handler(), (before.0, 0));
}
