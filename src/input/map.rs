//! A plain file as a run of memory maps. Each is unmapped when its text has been used,
//! so neither resident pages nor page tables grow with the file.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use memmap2::{Advice, Mmap, MmapOptions};

use super::bus_error::Guard;
use super::piece::{Backing, Buffers, Piece, Pieces};

const WINDOW_BYTES: u64 = 32 << 20;

struct Window {
    // Fields are dropped in order, and the guard must go first.
    guard: Guard,
    map: Mmap,
}

impl Window {
    #[expect(unsafe_code, reason = "the memory map")]
    fn new(file: &File, offset: u64, len: usize) -> Option<Window> {
        // SAFETY: another process may change or cut the file. All reads of the text are bounds
        // checked, the guard turns missing pages into zeros, and whatever was made from a chunk
        // is thrown away unless `Chunk::read` then finds the file unchanged.
        let map = unsafe { MmapOptions::new().offset(offset).len(len).map(file) }.ok()?;
        _ = map.advise(Advice::Sequential);
        Some(Window { guard: Guard::new(&map)?, map })
    }
}

impl Backing for Window {
    fn bytes(&self) -> &[u8] {
        &self.map
    }

    /// One call costs less than a page fault for every few pages. It is only a hint.
    #[cfg(target_os = "linux")]
    fn prepare(&self, range: Range<usize>) {
        _ = self.map.advise_range(Advice::PopulateRead, range.start, range.len());
    }

    fn is_sound(&self) -> bool {
        !self.guard.has_faulted()
    }
}

/// The first `len` bytes of a file. They are read if they cannot be mapped.
pub fn map_pieces(file: Arc<File>, len: u64) -> Pieces {
    let buffers = Buffers::default();
    let piece = move |offset: u64| -> io::Result<Piece> {
        let len = WINDOW_BYTES.min(len - offset) as usize;
        if let Some(window) = Window::new(&file, offset, len) {
            return Ok(Piece::new(window));
        }
        let mut buffer = buffers.take();
        buffer.resize(len, 0);
        file.read_exact_at(&mut buffer, offset)?;
        Ok(Piece::new(buffer))
    };
    Box::new((0..len).step_by(WINDOW_BYTES as usize).map(piece))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_cut_under_its_map_reads_as_zeros_and_says_so() {
        let file = Arc::new(tempfile::tempfile().unwrap());
        file.write_all_at(&[7; 1 << 20], 0).unwrap();
        let piece = map_pieces(Arc::clone(&file), 1 << 20).next().unwrap().unwrap();
        assert_eq!((piece[0], piece.is_sound()), (7, true));
        file.set_len(10).unwrap();
        assert_eq!(std::hint::black_box(&piece)[1 << 19], 0);
        assert!(!piece.is_sound());
    }
}
