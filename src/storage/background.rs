//! Writes on a thread of its own, so that the one thread that orders blocks does not also have to
//! wait for the system to take them. It gathers the bytes into a few aligned trays.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use super::sink::PAGE;

/// How many trays may be with the thread, while another is filled.
const BACKLOG: usize = 2;

/// Bytes that start on a page in memory.
#[derive(Default)]
struct AlignedBuffer {
    room: Vec<u8>,
    start: usize,
}

impl AlignedBuffer {
    /// Takes as much as fits in `size`, and returns how much that was.
    fn fill(&mut self, bytes: &[u8], size: usize) -> usize {
        if self.room.capacity() == 0 {
            self.room.reserve_exact(PAGE + size);
            self.start = self.room.as_ptr().addr().wrapping_neg() % PAGE;
            self.room.resize(self.start, 0);
        }
        let len = bytes.len().min(size - self.bytes().len());
        self.room.extend_from_slice(&bytes[..len]);
        len
    }

    fn bytes(&self) -> &[u8] {
        &self.room[self.start..]
    }
}

/// A failed write is reported by a later one, or by `flush`. Dropping it waits for the thread.
pub struct BackgroundWriter {
    tray_bytes: usize,
    filling: AlignedBuffer,
    spare: Vec<AlignedBuffer>,
    /// `None` only while this is dropped.
    running: Option<(Sender<AlignedBuffer>, JoinHandle<()>)>,
    written: Receiver<io::Result<AlignedBuffer>>,
}

impl BackgroundWriter {
    pub fn new(
        mut out: impl Write + Send + 'static,
        tray_bytes: usize,
    ) -> io::Result<BackgroundWriter> {
        let ((sender, full), (reply, written)) =
            (mpsc::channel::<AlignedBuffer>(), mpsc::channel());
        let write = move || {
            for mut tray in full {
                if let Err(error) = out.write_all(tray.bytes()) {
                    _ = reply.send(Err(error));
                    return;
                }
                tray.room.truncate(tray.start);
                _ = reply.send(Ok(tray));
            }
        };
        Ok(BackgroundWriter {
            tray_bytes,
            filling: AlignedBuffer::default(),
            spare: (0..BACKLOG).map(|_| AlignedBuffer::default()).collect(),
            running: Some((sender, thread::Builder::new().spawn(write)?)),
            written,
        })
    }

    fn wait_for_tray(&mut self) -> io::Result<AlignedBuffer> {
        self.written.recv().unwrap_or_else(|_| Err(io::Error::other("the output is closed")))
    }

    fn send(&mut self) -> io::Result<()> {
        let empty = self.spare.pop().map_or_else(|| self.wait_for_tray(), Ok)?;
        let full = std::mem::replace(&mut self.filling, empty);
        // If the thread has ended, the next wait gives the cause.
        _ = self.running.as_ref().map(|(sender, _)| sender.send(full));
        Ok(())
    }
}

impl Write for BackgroundWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.filling.bytes().len() == self.tray_bytes {
            self.send()?;
        }
        Ok(self.filling.fill(bytes, self.tray_bytes))
    }

    /// Waits until all is written.
    fn flush(&mut self) -> io::Result<()> {
        self.send()?;
        while self.spare.len() < BACKLOG {
            let tray = self.wait_for_tray()?;
            self.spare.push(tray);
        }
        Ok(())
    }
}

impl Drop for BackgroundWriter {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.running.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::rules::random::Random;
    use crate::storage::sink::Sink;

    #[test]
    fn writes_of_any_length_arrive_in_order_with_and_without_the_cache() {
        let mut random = Random::new(20);
        let text: Vec<u8> = (0..1_500_000).map(|_| random.next() as u8).collect();
        for (bypasses, flush_at) in [(false, 5), (true, 7), (true, usize::MAX)] {
            let file = tempfile::NamedTempFile::new().unwrap();
            let mut sink = Sink::new(Arc::new(file.reopen().unwrap()));
            sink.start_at(0).unwrap();
            if bypasses {
                sink.bypass_cache();
            }
            let mut behind = BackgroundWriter::new(sink, 16 * PAGE).unwrap();
            for (number, piece) in text.chunks(123_457).enumerate() {
                behind.write_all(piece).unwrap();
                if number == flush_at {
                    behind.flush().unwrap();
                    assert_eq!(
                        file.as_file().metadata().unwrap().len(),
                        123_457 * (number as u64 + 1)
                    );
                }
            }
            behind.flush().unwrap();
            assert!(std::fs::read(file.path()).unwrap() == text);
        }
    }

    #[test]
    fn a_failed_write_is_reported_with_its_cause_and_for_good() {
        let mut behind = BackgroundWriter::new(io::Cursor::new([0; 10]), PAGE).unwrap();
        behind.write_all(&[1; 11]).unwrap();
        assert_eq!(behind.flush().unwrap_err().kind(), io::ErrorKind::WriteZero);
        assert!(behind.flush().is_err());
    }
}
