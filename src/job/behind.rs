//! Writes on a thread of its own, so that the one thread that orders blocks does not also have to
//! wait for the system to take them.

use std::io::{self, Write};
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

/// How many writes may be waiting.
const BACKLOG: usize = 8;

/// A failed write is reported by a later one, or by `finish`. Dropping it waits for all of them.
pub struct Behind(Option<Running>);

type Running = (SyncSender<Vec<u8>>, JoinHandle<io::Result<()>>);

impl Behind {
    pub fn new(mut out: impl Write + Send + 'static) -> io::Result<Behind> {
        let (sender, receiver) = mpsc::sync_channel::<Vec<u8>>(BACKLOG);
        let write = move || receiver.into_iter().try_for_each(|bytes| out.write_all(&bytes));
        Ok(Behind(Some((sender, thread::Builder::new().spawn(write)?))))
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match &self.0 {
            Some((sender, _)) if sender.send(bytes.to_vec()).is_ok() => Ok(()),
            _ => self.finish().and(Err(io::Error::other("the output is closed"))),
        }
    }

    pub fn finish(&mut self) -> io::Result<()> {
        let Some((sender, writer)) = self.0.take() else { return Ok(()) };
        drop(sender);
        writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Behind {
    fn drop(&mut self) {
        _ = self.finish();
    }
}
