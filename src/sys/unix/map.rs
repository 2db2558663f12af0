//! A memory map that survives its file being cut short.

use std::fs::File;
use std::ops::Range;

use memmap2::{Advice, Mmap, MmapOptions};

use super::bus_error::{self, Guard};

pub struct GuardedMap {
    // Fields are dropped in order, and the guard must go first.
    guard: Guard,
    map: Mmap,
}

impl GuardedMap {
    /// Whether `allow_memory_maps` was called.
    pub fn is_allowed() -> bool {
        bus_error::is_installed()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// Whether some pages were missing, and were read as zeros.
    pub fn has_faulted(&self) -> bool {
        self.guard.has_faulted()
    }

    /// Loads a range in one call, which costs less than a page fault for every few pages.
    pub fn populate(&self, range: Range<usize>) {
        #[cfg(target_os = "linux")]
        let _ = self.map.advise_range(Advice::PopulateRead, range.start, range.len());
        let _ = range;
    }

    #[expect(unsafe_code, reason = "the memory map")]
    pub fn new(file: &File, offset: u64, len: usize) -> Option<GuardedMap> {
        // SAFETY: another process may change or cut the file. All reads of the text are bounds
        // checked, the guard turns missing pages into zeros, and whatever was made from a chunk
        // is thrown away unless `Chunk::read` then finds the file unchanged.
        let map = unsafe { MmapOptions::new().offset(offset).len(len).map(file) }.ok()?;
        _ = map.advise(Advice::Sequential);
        Some(GuardedMap { guard: Guard::new(&map)?, map })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::FileExt;

    #[test]
    fn a_file_that_is_cut_under_its_map_is_noticed_even_after_a_foreign_signal() {
        bus_error::allow_memory_maps();
        for _ in 0..3 {
            let file = tempfile::tempfile().unwrap();
            file.write_all_at(&[7; 1 << 20], 0).unwrap();
            let GuardedMap { guard, map } = &GuardedMap::new(&file, 0, 1 << 20).unwrap();
            assert!(map[0] == 7 && !guard.has_faulted());
            file.set_len(10).unwrap();
            assert_eq!(std::hint::black_box(map)[1 << 19], 0);
            assert!(guard.has_faulted());
            signal_hook::low_level::raise(libc::SIGBUS).unwrap();
        }
    }
}
