//! A failed read is never taken for damage, whichever read it is.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::Archive;
use p16_chess::error::ErrorKind;
use p16_read::{ByteOffset, Storage};

const TIMED_OUT: ErrorKind = ErrorKind::Io(io::ErrorKind::TimedOut);

/// Bytes whose reads time out when `fails`, which is given the range, says so.
struct Failing<F> {
    bytes: Vec<u8>,
    fails: F,
}

impl<F: Fn(Range<ByteOffset>) -> bool + Send + Sync> Storage for Failing<F> {
    fn len(&self) -> u64 {
        Storage::len(&self.bytes)
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: ByteOffset) -> io::Result<()> {
        if (self.fails)(offset..offset + buffer.len() as u64) {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "no answer"));
        }
        self.bytes.read_exact_at(buffer, offset)
    }
}

/// Three blocks of one game each, in which the later ones refer to the names of the first.
fn archive() -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let inputs = ["a", "b", "c"].map(|name| folder.path().join(name));
    for input in &inputs {
        std::fs::write(input, "[White \"Ann\"]\n[Black \"Bob\"]\n\n1. e4 *\n\n").unwrap();
    }
    Job::new()
        .pack(&inputs, folder.path().join("x"), crate::PackOptions::new().block_per_input(true))
        .unwrap();
    std::fs::read(folder.path().join("x")).unwrap()
}

/// Calls `check` with storages that fail at their first read, at their second, and so on, until
/// it reads too little to meet the failure. `check` returns the error that it met.
fn fail_each_read(bytes: &[u8], check: impl Fn(Box<dyn Storage>) -> Option<Error>) {
    for failing in 0.. {
        let reads = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&reads);
        let fails = move |_| counter.fetch_add(1, Relaxed) == failing;
        let error = check(Box::new(Failing { bytes: bytes.to_vec(), fails }));
        if reads.load(Relaxed) <= failing {
            return assert!(error.is_none() && failing > 10, "{error:?}");
        }
        let error = error.unwrap_or_else(|| panic!("read {failing} failed unnoticed"));
        assert_eq!(error.kind(), TIMED_OUT, "read {failing}: {error}");
        assert!(error.to_string().ends_with("no answer"), "{error}");
    }
}

#[test]
fn a_failed_read_keeps_its_cause_and_is_not_remembered() {
    fail_each_read(&archive(), |storage| {
        match ArchiveReader::new("x", storage).map(|reader| Archive { reader, path: None }) {
            Ok(archive) => archive.game(3).err().inspect(|_| {
                assert_eq!(archive.game(3).unwrap().tag("White").unwrap(), "Ann");
            }),
            Err(error) => Some(error),
        }
    });
}

#[test]
fn a_failed_read_stops_a_check() {
    fail_each_read(&archive(), |storage| {
        let check = |archive: &ArchiveReader, block| archive.block_text(block, &mut Vec::new());
        let recovered = Recovered::new("x", storage, OnFailedRead::Stop);
        recovered.and_then(|recovered| Job::new().threads(1).examine(&recovered, check, Ok)).err()
    });
}

#[test]
fn salvage_goes_past_what_it_cannot_read_and_says_so() {
    let bytes = archive();
    let folder = tempfile::tempdir().unwrap();
    let salvage = |unreadable: Range<ByteOffset>| {
        let fails = move |read: Range<ByteOffset>| {
            read.start < unreadable.end && unreadable.start < read.end
        };
        let storage = Box::new(Failing { bytes: bytes.clone(), fails });
        let recovered = Recovered::new("x", storage, OnFailedRead::Skip)?;
        Job::new().overwrite(true).salvage_from(&recovered, &[], &folder.path().join("y"))
    };
    let blocks = Archive::from_bytes(bytes.clone()).unwrap().entries().to_vec();
    let salvaged = salvage(blocks[2].bytes.clone()).unwrap();
    assert_eq!((salvaged.info.games, salvaged.info.partial), (2, true));
    assert_eq!(salvaged.lost, [3..=3]);
    assert_eq!(salvaged.failed_read.unwrap().kind(), TIMED_OUT);
    for everything in [0..u64::MAX, blocks[0].bytes.start..blocks[2].bytes.end] {
        assert_eq!(salvage(everything).unwrap_err().kind(), TIMED_OUT);
    }
}
