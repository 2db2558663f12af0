//! An input that changes while it is read gives an error, and no archive.

use std::fs::File;
use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;

use p16::{ErrorKind, Job, PackOptions};

use crate::common::Folder;
use crate::support::{SAMPLE, games};

/// Packs `bytes`, and changes the file at one report of progress, counted from 0.
#[track_caller]
fn fails(bytes: &[u8], options: &PackOptions, report: usize, change: impl Fn(&File), cause: &str) {
    let folder = Folder::new();
    let input = folder.write("x", bytes);
    let (file, mut reports) = (File::options().write(true).open(&input).unwrap(), 0..);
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
    let (text, options) = (games(0..3).as_bytes(), &PackOptions::new().remove_inputs(true));
    let grow = |file: &File| file.write_all_at(b"1. e4 *", text.len() as u64).unwrap();
    fails(text, options, 1, grow, "it grew");
}
