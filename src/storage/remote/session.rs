//! What all remote files of a process share: connections, the threads that wait on them, and the
//! cache. A forked child gets its own, since it has none of its parent's threads.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use super::address::Address;
use super::cache::Cache;
use super::client::{Client, ClientSettings};
use super::credentials::Leases;
use super::throttle::{MOST_IN_FLIGHT, Throttle};
use p16_chess::error::Result;
use p16_read::{Pool, Task};

/// Enough for all months of Lichess to wait at once. The throttle limits their requests.
const OPENING_THREADS: usize = 192;

/// All of a short file, or `None` if it is longer than `limit`.
pub fn read_short(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    Session::current().client.read_short(path, limit)
}

/// Threads on which many archives can be opened at once.
pub fn waiting_threads() -> Pool {
    Session::current().opening.clone()
}

pub struct Session {
    process: u32,
    pub client: Client,
    pub leases: Leases,
    cache: Mutex<Cache>,
    /// By server.
    throttles: Mutex<HashMap<String, Arc<Throttle>>>,
    opening: LazyLock<Pool>,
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
                leases: Leases::default(),
                cache: Mutex::default(),
                throttles: Mutex::default(),
                opening: LazyLock::new(|| {
                    crate::threads::spawn(OPENING_THREADS).unwrap_or(Pool::CALLER)
                }),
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

    pub fn throttle(&self, address: &Address) -> Arc<Throttle> {
        let mut throttles = self.throttles.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(throttles.entry(address.server()).or_default())
    }

    /// Tasks start in the order in which they were given.
    pub fn spawn(&self, task: Task) {
        let build = || rayon::ThreadPoolBuilder::new().num_threads(MOST_IN_FLIGHT).build().ok();
        if let Some(threads) = self.background.get_or_init(build) {
            threads.spawn_fifo(task);
        }
    }
}
