//! A plain file as a run of windows, which are memory maps if those are allowed and buffers if
//! not. Each is released when its text has been used, so memory does not grow with the file.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::slice::{Backing, Buffers, Slice, Slices};
use crate::sys::{self, GuardedMap};
use p16_read::Pool;

const MAP_BYTES: u64 = 32 << 20;
const READ_BYTES: u64 = 16 << 20;
/// This many threads copy faster than all the others can parse.
const MAX_READERS: usize = 4;

impl Backing for GuardedMap {
    fn bytes(&self) -> &[u8] {
        GuardedMap::bytes(self)
    }

    fn prefetch(&self, range: Range<usize>) {
        self.populate(range);
    }

    fn has_faulted(&self) -> bool {
        GuardedMap::has_faulted(self)
    }
}

/// The first `len` bytes of a file.
pub fn file_slices(file: Arc<File>, len: u64, pool: &Pool) -> Slices {
    if GuardedMap::is_allowed() { map_windows(file, len) } else { read_windows(file, len, pool) }
}

fn windows(len: u64, step: u64) -> impl Iterator<Item = Range<u64>> {
    (0..len).step_by(step as usize).map(move |start| start..len.min(start + step))
}

/// A window that cannot be mapped is read.
fn map_windows(file: Arc<File>, len: u64) -> Slices {
    let buffers = Buffers::default();
    Box::new(windows(len, MAP_BYTES).map(move |range| {
        match GuardedMap::new(&file, range.start, (range.end - range.start) as usize) {
            Some(map) => Ok(Slice::new(map, range)),
            None => read_window(&file, range, &buffers),
        }
    }))
}

/// Workers do the reading, so that the copy does not hold up the thread that cuts chunks.
fn read_windows(file: Arc<File>, len: u64, pool: &Pool) -> Slices {
    let buffers = Buffers::default();
    let mut ranges = windows(len, READ_BYTES);
    let mut queue = pool.queue_of(pool.threads().min(MAX_READERS));
    Box::new(std::iter::from_fn(move || {
        while !queue.is_full()
            && let Some(range) = ranges.next()
        {
            let file = Arc::clone(&file);
            let buffers = buffers.clone();
            queue.push(move || read_window(&file, range, &buffers));
        }
        queue.pop()
    }))
}

fn read_window(file: &File, range: Range<u64>, buffers: &Buffers) -> io::Result<Slice> {
    let mut buffer = buffers.take();
    sys::read_into(&mut buffer, file, range.start, (range.end - range.start) as usize)?;
    Ok(Slice::new(buffer, range))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::FileExt;

    #[test]
    fn windows_that_are_read_hold_the_file_in_order() {
        let bytes = b"a period of 23 letters ".repeat(READ_BYTES as usize / 10);
        let file = Arc::new(tempfile::tempfile().unwrap());
        file.write_all_at(&bytes, 0).unwrap();
        let mut read = Vec::new();
        for slice in read_windows(file, bytes.len() as u64, &crate::threads::pool(2).unwrap()) {
            read.extend_from_slice(&slice.unwrap());
        }
        assert!(read == bytes);
    }
}
