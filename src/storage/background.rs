//! Writes on a background thread, so that the thread that orders blocks does not wait for the
//! disk. Bytes are collected in a few page-aligned buffers, as direct writes require.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use super::file_writer::PAGE;

/// How many buffers the thread may hold while another is being filled.
const BACKLOG: usize = 2;

/// Bytes that start on a page in memory.
#[derive(Default)]
struct AlignedBuffer {
    memory: Vec<u8>,
    /// The length of the padding that aligns the rest of `memory`.
    start: usize,
}

impl AlignedBuffer {
    /// Takes as much as fits in `size`, and returns how much that was.
    fn fill(&mut self, bytes: &[u8], size: usize) -> usize {
        if self.memory.capacity() == 0 {
            self.memory.reserve_exact(PAGE + size);
            self.start = self.memory.as_ptr().addr().wrapping_neg() % PAGE;
            self.memory.resize(self.start, 0);
        }
        let len = bytes.len().min(size - self.bytes().len());
        self.memory.extend_from_slice(&bytes[..len]);
        len
    }

    fn bytes(&self) -> &[u8] {
        &self.memory[self.start..]
    }
}

/// A failed write is reported by a later one, or by `flush`. Dropping it waits for the thread.
pub struct BackgroundWriter {
    buffer_bytes: usize,
    filling: AlignedBuffer,
    spare: Vec<AlignedBuffer>,
    /// `None` only while this is dropped.
    running: Option<(Sender<AlignedBuffer>, JoinHandle<()>)>,
    written: Receiver<io::Result<AlignedBuffer>>,
}

impl BackgroundWriter {
    pub fn new(
        mut out: impl Write + Send + 'static,
        buffer_bytes: usize,
    ) -> io::Result<BackgroundWriter> {
        let (sender, full) = mpsc::channel::<AlignedBuffer>();
        let (reply, written) = mpsc::channel();
        let write = move || {
            for mut buffer in full {
                if let Err(error) = out.write_all(buffer.bytes()) {
                    _ = reply.send(Err(error));
                    return;
                }
                buffer.memory.truncate(buffer.start);
                _ = reply.send(Ok(buffer));
            }
        };
        Ok(BackgroundWriter {
            buffer_bytes,
            filling: AlignedBuffer::default(),
            spare: (0..BACKLOG).map(|_| AlignedBuffer::default()).collect(),
            running: Some((sender, thread::Builder::new().spawn(write)?)),
            written,
        })
    }

    fn wait_for_buffer(&mut self) -> io::Result<AlignedBuffer> {
        self.written.recv().unwrap_or_else(|_| Err(io::Error::other("the output is closed")))
    }

    fn send(&mut self) -> io::Result<()> {
        let empty = self.spare.pop().map_or_else(|| self.wait_for_buffer(), Ok)?;
        let full = std::mem::replace(&mut self.filling, empty);
        // If the thread has ended, the next wait gives the cause.
        _ = self.running.as_ref().map(|(sender, _)| sender.send(full));
        Ok(())
    }
}

impl Write for BackgroundWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.filling.bytes().len() == self.buffer_bytes {
            self.send()?;
        }
        Ok(self.filling.fill(bytes, self.buffer_bytes))
    }

    /// Waits until all is written.
    fn flush(&mut self) -> io::Result<()> {
        self.send()?;
        while self.spare.len() < BACKLOG {
            let buffer = self.wait_for_buffer()?;
            self.spare.push(buffer);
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
    use crate::storage::file_writer::FileWriter;
    use p16_chess::rules::random::Random;

    #[test]
    fn writes_of_any_length_arrive_in_order_with_and_without_the_cache() {
        let mut random = Random::new(20);
        let text: Vec<u8> = (0..1_500_000).map(|_| random.next() as u8).collect();
        for (bypasses, flush_at) in [(false, 5), (true, 7), (true, usize::MAX)] {
            let file = tempfile::NamedTempFile::new().unwrap();
            let mut file_writer = FileWriter::new(Arc::new(file.reopen().unwrap()));
            file_writer.start_at(0).unwrap();
            if bypasses {
                file_writer.bypass_cache();
            }
            let mut writer = BackgroundWriter::new(file_writer, 16 * PAGE).unwrap();
            for (number, piece) in text.chunks(123_457).enumerate() {
                writer.write_all(piece).unwrap();
                if number == flush_at {
                    writer.flush().unwrap();
                    assert_eq!(
                        file.as_file().metadata().unwrap().len(),
                        123_457 * (number as u64 + 1)
                    );
                }
            }
            writer.flush().unwrap();
            assert!(std::fs::read(file.path()).unwrap() == text);
        }
    }

    #[test]
    fn a_failed_write_is_reported_with_its_cause_and_so_is_every_later_one() {
        let mut writer = BackgroundWriter::new(io::Cursor::new([0; 10]), PAGE).unwrap();
        writer.write_all(&[1; 11]).unwrap();
        assert_eq!(writer.flush().unwrap_err().kind(), io::ErrorKind::WriteZero);
        assert!(writer.flush().is_err());
    }
}
