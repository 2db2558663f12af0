//! What all remote files of a process share: connections, the threads that wait on them, and the
//! cache. A forked child gets its own, since it has none of its parent's threads.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::cache::Cache;
use super::client::{Client, ClientSettings};
use p16_read::Task;

/// The most requests that are in flight ahead of their readers.
const BACKGROUND_THREADS: usize = 128;

pub struct Session {
    process: u32,
    pub client: Client,
    cache: Mutex<Cache>,
    /// `None` if no threads can be started. Readers then fetch all that they need themselves.
    background: OnceLock<Option<rayon::ThreadPool>>,
    /// The session of a process that was forked from this one.
    forked: OnceLock<Box<Session>>,
}

impl Session {
    /// It takes no lock, which another thread might have held at the moment of a fork.
    pub fn current() -> &'static Session {
        static FIRST: OnceLock<Box<Session>> = OnceLock::new();
        let process = std::process::id();
        let new = || {
            Box::new(Session {
                process,
                client: Client::new(ClientSettings::for_ranges()),
                cache: Mutex::default(),
                background: OnceLock::new(),
                forked: OnceLock::new(),
            })
        };
        let mut session = FIRST.get_or_init(new);
        while session.process != process {
            session = session.forked.get_or_init(new);
        }
        session
    }

    pub fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tasks start in the order in which they were given.
    pub fn spawn(&self, task: Task) {
        let build = || rayon::ThreadPoolBuilder::new().num_threads(BACKGROUND_THREADS).build().ok();
        if let Some(threads) = self.background.get_or_init(build) {
            threads.spawn_fifo(task);
        }
    }
}
