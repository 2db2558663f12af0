//! A plain file as a run of windows, which are memory maps if those are allowed and buffers if
//! not. Each is released when its text has been used, so memory does not grow with the file.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use memmap2::{Advice, Mmap, MmapOptions};

use super::bus_error::{self, Guard};
use super::slice::{Backing, Buffers, Slice, Slices};
use crate::threads::Pool;

const MAP_BYTES: u64 = 32 << 20;
const READ_BYTES: u64 = 16 << 20;
/// This many threads copy faster than all the others can parse.
const MAX_READERS: usize = 4;

struct GuardedMap {
    // Fields are dropped in order, and the guard must go first.
    guard: Guard,
    map: Mmap,
}

impl GuardedMap {
    #[expect(unsafe_code, reason = "the memory map")]
    fn new(file: &File, offset: u64, len: usize) -> Option<GuardedMap> {
        // SAFETY: another process may change or cut the file. All reads of the text are bounds
        // checked, the guard turns missing pages into zeros, and whatever was made from a chunk
        // is thrown away unless `Chunk::read` then finds the file unchanged.
        let map = unsafe { MmapOptions::new().offset(offset).len(len).map(file) }.ok()?;
        _ = map.advise(Advice::Sequential);
        Some(GuardedMap { guard: Guard::new(&map)?, map })
    }
}

impl Backing for GuardedMap {
    fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// One call costs less than a page fault for every few pages. It is only a hint.
    #[cfg(target_os = "linux")]
    fn prefetch(&self, range: Range<usize>) {
        _ = self.map.advise_range(Advice::PopulateRead, range.start, range.len());
    }

    fn has_faulted(&self) -> bool {
        self.guard.has_faulted()
    }
}

/// The first `len` bytes of a file.
pub fn file_slices(file: Arc<File>, len: u64, pool: &Pool) -> Slices {
    if bus_error::is_installed() { map_windows(file, len) } else { read_windows(file, len, pool) }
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
    let len = (range.end - range.start) as usize;
    let mut buffer = buffers.take();
    buffer.reserve_exact(len);
    while buffer.len() < len {
        let offset = range.start + buffer.len() as u64;
        // Unlike `read_exact_at`, this needs no buffer that is filled with zeros first.
        match rustix::io::pread(file, rustix::buffer::spare_capacity(&mut buffer), offset) {
            Ok(0) => return Err(io::Error::from_raw_os_error(libc::EIO)),
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
    buffer.truncate(len);
    Ok(Slice::new(buffer, range))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::FileExt;

    use super::*;

    #[test]
    fn a_file_that_is_cut_under_its_map_gives_an_error_even_after_a_foreign_signal() {
        bus_error::allow_memory_maps();
        for _ in 0..3 {
            let file = Arc::new(tempfile::tempfile().unwrap());
            file.write_all_at(&[7; 1 << 20], 0).unwrap();
            let slice = map_windows(Arc::clone(&file), 1 << 20).next().unwrap().unwrap();
            assert!(slice[0] == 7 && slice.check_read().is_ok());
            file.set_len(10).unwrap();
            assert_eq!(std::hint::black_box(&slice)[1 << 19], 0);
            assert!(slice.check_read().is_err());
            signal_hook::low_level::raise(libc::SIGBUS).unwrap();
        }
    }

    #[test]
    fn windows_that_are_read_hold_the_file_in_order() {
        let bytes = b"a period of 23 letters ".repeat(READ_BYTES as usize / 10);
        let file = Arc::new(tempfile::tempfile().unwrap());
        file.write_all_at(&bytes, 0).unwrap();
        let mut read = Vec::new();
        for slice in read_windows(file, bytes.len() as u64, &Pool::new(2).unwrap()) {
            read.extend_from_slice(&slice.unwrap());
        }
        assert!(read == bytes);
    }
}
