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
use p16_read::{Pool, Task, Threads};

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
    background: LazyLock<Pool>,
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
                opening: LazyLock::new(|| WaitingThreads::pool(OPENING_THREADS)),
                background: LazyLock::new(|| WaitingThreads::pool(MOST_IN_FLIGHT)),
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

    /// Tasks start in the order in which they were given. If there are no threads, readers fetch all
    /// that they need themselves.
    pub fn spawn(&self, task: Task) {
        if let Some(threads) = &self.background.0 {
            threads.spawn(task);
        }
    }
}

/// Threads that spend their time waiting for a server. They start when they are needed, and sleep
/// when they are not. Hundreds of rayon's threads would keep the cores busy with looking for work.
struct WaitingThreads {
    runtime: tokio::runtime::Runtime,
    count: usize,
}

impl WaitingThreads {
    fn pool(count: usize) -> Pool {
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.max_blocking_threads(count).build();
        runtime
            .map_or(Pool::CALLER, |runtime| Pool(Some(Arc::new(WaitingThreads { runtime, count }))))
    }
}

impl Threads for WaitingThreads {
    fn count(&self) -> usize {
        self.count
    }

    fn cores(&self) -> usize {
        self.count.min(crate::threads::cores())
    }

    fn spawn(&self, task: Task) {
        self.runtime.spawn_blocking(task);
    }
}
