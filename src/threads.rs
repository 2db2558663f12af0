//! Starts rayon's threads for the pools on which jobs and queries run.

use std::sync::{Arc, LazyLock};

use p16_chess::error::{Error, ErrorKind, Result};
use p16_read::{LazyPool, Pool, Task, Threads};

const MAX_THREADS: usize = 256;

struct RayonThreads(rayon::ThreadPool);

impl Threads for RayonThreads {
    fn count(&self) -> usize {
        self.0.current_num_threads()
    }

    fn cores(&self) -> usize {
        self.count().min(cores())
    }

    fn spawn(&self, task: Task) {
        self.0.spawn_fifo(task);
    }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// A pool of this many threads, or for 0 of one on each core. A single thread is the caller's own.
pub fn pool(threads: usize) -> Result<Pool> {
    // Once glibc has freed a buffer this large, it keeps smaller ones for reuse. Otherwise each
    // block's columns would be mapped afresh, at a page fault for every 4 KiB, which makes a
    // search a fifth slower.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(8 << 20)));
    let threads = if threads == 0 { cores() } else { threads };
    if threads == 1 { Ok(Pool::CALLER) } else { spawn(threads) }
}

/// Like `pool`, but the threads start only when work first needs them.
pub fn lazy_pool(threads: usize) -> LazyPool {
    Arc::new(LazyLock::new(Box::new(move || pool(threads))))
}

/// Unlike `pool`, starts a thread even if only one is asked for. That one runs its tasks in order.
pub fn spawn(threads: usize) -> Result<Pool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(MAX_THREADS)).build();
    let kind = ErrorKind::Io(std::io::ErrorKind::OutOfMemory);
    let pool = pool.map_err(|cause| Error::at(kind, "cannot start threads", cause))?;
    Ok(Pool(Some(Arc::new(RayonThreads(pool)))))
}
