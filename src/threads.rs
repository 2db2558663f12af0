//! Work that runs on rayon's threads and comes back in the order in which it was given.
//! Only a few tasks run ahead of the taker, which is what bounds memory.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, mpsc};
use std::thread;

use crate::error::{Error, ErrorKind, Result};

const MOST_THREADS: usize = 256;

/// Once glibc has freed a buffer this large, it keeps smaller ones for reuse. Otherwise each
/// block's columns would be mapped afresh, at a page fault for every 4 KiB.
fn keep_large_buffers() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(8 << 20)));
}

/// The threads of one job. With one thread there are none, and the caller does the work.
#[derive(Clone)]
pub struct Pool(Option<Arc<rayon::ThreadPool>>);

impl Pool {
    pub const CALLER: Pool = Pool(None);

    /// 0 asks for a thread on each core.
    pub fn new(threads: usize) -> Result<Pool> {
        keep_large_buffers();
        let threads = match threads {
            0 => thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        if threads == 1 { Ok(Pool::CALLER) } else { Pool::spawn(threads) }
    }

    /// Starts threads, if only one. One thread runs its tasks in order.
    pub fn spawn(threads: usize) -> Result<Pool> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(MOST_THREADS)).build();
        let kind = ErrorKind::Io(std::io::ErrorKind::OutOfMemory);
        let pool = pool.map_err(|cause| Error::at(kind, "cannot start threads", cause))?;
        Ok(Pool(Some(Arc::new(pool))))
    }

    pub fn threads(&self) -> usize {
        self.0.as_ref().map_or(1, |pool| pool.current_num_threads())
    }

    /// A queue deep enough that no thread waits while the taker deals with a result.
    pub fn queue<T>(&self) -> Queue<T> {
        self.queue_of((3 * self.threads() - 2).min(self.threads() + 8))
    }

    pub fn queue_of<T>(&self, depth: usize) -> Queue<T> {
        Queue { pool: self.clone(), pending: VecDeque::new(), depth }
    }

    /// Like `items.map(work)`, on all threads.
    pub fn map<I, T, W>(&self, mut items: I, work: W) -> impl Iterator<Item = T> + use<I, T, W>
    where
        I: Iterator<Item: Send + 'static>,
        T: Send + 'static,
        W: Fn(I::Item) -> T + Send + Sync + 'static,
    {
        let (mut queue, work) = (self.queue(), Arc::new(work));
        std::iter::from_fn(move || {
            while !queue.is_full()
                && let Some(item) = items.next()
            {
                let work = Arc::clone(&work);
                queue.push(move || work(item));
            }
            queue.pop()
        })
    }
}

/// Tasks that were started and whose results were not yet taken.
pub struct Queue<T> {
    pool: Pool,
    pending: VecDeque<mpsc::Receiver<thread::Result<T>>>,
    depth: usize,
}

impl<T: Send + 'static> Queue<T> {
    pub fn push(&mut self, task: impl FnOnce() -> T + Send + 'static) {
        let (sender, receiver) = mpsc::sync_channel(1);
        // Nobody waits for the result if the job has failed in the meantime.
        let run = move || _ = sender.send(catch_unwind(AssertUnwindSafe(task)));
        match &self.pool.0 {
            Some(pool) => pool.spawn_fifo(run),
            None => run(),
        }
        self.pending.push_back(receiver);
    }

    pub fn is_full(&self) -> bool {
        self.pending.len() >= self.depth
    }

    /// Waits for the oldest task.
    pub fn pop(&mut self) -> Option<T> {
        let result = self.pending.pop_front()?.recv().expect("a task always sends its result");
        Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// Waits for the oldest task if there is no room for another.
    pub fn make_room(&mut self) -> Option<T> {
        if self.is_full() { self.pop() } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_on_any_number_of_threads() {
        for threads in [1, 2, 7] {
            let slow_at_times = |number: u64| {
                thread::sleep(std::time::Duration::from_micros(number * 37 % 5 * 50));
                number
            };
            let results = Pool::new(threads).unwrap().map(0..200, slow_at_times);
            assert!(results.eq(0..200));
        }
    }
}
