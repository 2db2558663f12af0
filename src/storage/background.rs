//! Writes on a background thread, so that the thread that orders blocks does not wait for the
//! disk.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

/// How many buffers the thread may hold while another is being filled.
const BACKLOG: usize = 2;

/// A failed write is reported by a later one, or by `flush`. Dropping it waits for the thread.
pub struct BackgroundWriter {
    buffer_bytes: usize,
    filling: Vec<u8>,
    spare: Vec<Vec<u8>>,
    /// `None` only while this is dropped.
    running: Option<(Sender<Vec<u8>>, JoinHandle<()>)>,
    written: Receiver<io::Result<Vec<u8>>>,
}

impl BackgroundWriter {
    pub fn new(
        mut out: impl Write + Send + 'static,
        buffer_bytes: usize,
    ) -> io::Result<BackgroundWriter> {
        let (sender, full) = mpsc::channel::<Vec<u8>>();
        let (reply, written) = mpsc::channel();
        let write = move || {
            for mut buffer in full {
                if let Err(error) = out.write_all(&buffer) {
                    _ = reply.send(Err(error));
                    return;
                }
                buffer.clear();
                _ = reply.send(Ok(buffer));
            }
        };
        Ok(BackgroundWriter {
            buffer_bytes,
            filling: Vec::new(),
            spare: vec![Vec::new(); BACKLOG],
            running: Some((sender, thread::Builder::new().spawn(write)?)),
            written,
        })
    }

    fn wait_for_buffer(&mut self) -> io::Result<Vec<u8>> {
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
        if self.filling.len() == self.buffer_bytes {
            self.send()?;
        }
        self.filling.write(&bytes[..bytes.len().min(self.buffer_bytes - self.filling.len())])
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
    use super::*;

    #[test]
    fn writes_of_any_length_arrive_in_order_and_a_flush_waits_for_them() {
        let text = b"a period of 23 letters ".repeat(50_000);
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut writer = BackgroundWriter::new(file.reopen().unwrap(), 1 << 16).unwrap();
        for part in text.chunks(500_000) {
            part.chunks(123_457).for_each(|bytes| writer.write_all(bytes).unwrap());
            writer.flush().unwrap();
            assert!(std::fs::read(file.path()).unwrap().ends_with(part));
        }
        assert!(std::fs::read(file.path()).unwrap() == text);
    }

    #[test]
    fn a_failed_write_is_reported_with_its_cause_and_so_is_every_later_one() {
        let mut writer = BackgroundWriter::new(io::Cursor::new([0; 10]), 4096).unwrap();
        writer.write_all(&[1; 11]).unwrap();
        assert_eq!(writer.flush().unwrap_err().kind(), io::ErrorKind::WriteZero);
        assert!(writer.flush().is_err());
    }
}
