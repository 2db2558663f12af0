//! The threads on which requests are worked out.
//!
//! A request starts on one thread of its own, with the help of a pool if it is the only one at work.
//! If it turns out to be a long scan, it starts again on all cores at a low priority, where only a
//! few run at once. So scans never hold up quick requests.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hyper::StatusCode;
use tokio::runtime::Handle;
use tokio::sync::mpsc::{self, Receiver};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::reply::{Part, Reply, RequestError};
use crate::sys::thread::{lower_priority, time_of_thread};
use crate::threads::lazy_pool;
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_read::{LazyPool, Progress, Runner, Warnings};

const QUICK_AT_ONCE: usize = 32;
const SCANS_AT_ONCE: usize = 2;
/// The most scans that may run or wait at one time.
const MAX_SCANS: usize = 16;
const MAX_DOWNLOADS: usize = 4;

/// After this much time at work, a request is long if it is on course to need `LONG`.
const TRIAL: Duration = Duration::from_millis(500);
const LONG: Duration = Duration::from_secs(2);
/// A download is given up if its client takes nothing for so long.
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Workers {
    threads: usize,
    /// For a request that is alone.
    pool: LazyPool,
    pub log: Warnings,
    quick: Arc<Semaphore>,
    scans: Arc<Semaphore>,
    scan_queue: Semaphore,
    downloads: Arc<Semaphore>,
}

/// A runner that stops when `should_stop` says so.
fn runner<'a>(
    pool: LazyPool,
    warnings: Warnings,
    mut should_stop: impl FnMut(Progress) -> bool + 'a,
) -> Runner<'a> {
    let on_progress = move |progress| match should_stop(progress) {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    Runner { pool, warnings, on_progress: Some(Box::new(on_progress)) }
}

/// Starts a thread that gives way to others, as do the threads that it starts.
fn spawn_in_background(work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = std::thread::Builder::new().spawn(|| {
        lower_priority();
        work();
    });
    thread.map(drop).at("cannot start a thread")
}

async fn turn(semaphore: &Arc<Semaphore>) -> OwnedSemaphorePermit {
    Arc::clone(semaphore).acquire_owned().await.expect("no semaphore is ever closed")
}

fn panicked(_: oneshot::error::RecvError) -> RequestError {
    RequestError::new(StatusCode::INTERNAL_SERVER_ERROR, "this request met a bug in p16")
}

impl Workers {
    pub fn new(threads: usize, log: Warnings) -> Result<Workers> {
        // The threads start now, so that a failure shows before the first request.
        let pool = lazy_pool(threads);
        (**pool).clone()?;
        Ok(Workers {
            threads,
            pool,
            log,
            quick: Arc::new(Semaphore::new(QUICK_AT_ONCE)),
            scans: Arc::new(Semaphore::new(SCANS_AT_ONCE)),
            scan_queue: Semaphore::new(MAX_SCANS),
            downloads: Arc::new(Semaphore::new(MAX_DOWNLOADS)),
        })
    }

    /// Runs `work`, once or twice. It is stopped when the future is dropped.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl Fn(&mut Runner<'_>) -> Reply<T> + Send + Sync + 'static,
    ) -> Reply<T> {
        let work = Arc::new(work);
        match self.try_quickly(Arc::clone(&work)).await? {
            Some(answer) => Ok(answer),
            None => self.scan(work).await,
        }
    }

    /// `None` if the work is long.
    async fn try_quickly<T: Send + 'static>(
        &self,
        work: Arc<impl Fn(&mut Runner<'_>) -> Reply<T> + Send + Sync + 'static>,
    ) -> Reply<Option<T>> {
        let permit = turn(&self.quick).await;
        let (sender, receiver) = oneshot::channel();
        let log = self.log.clone();
        let is_alone = self.quick.available_permits() == QUICK_AT_ONCE - 1;
        let pool = if is_alone { self.pool.clone() } else { lazy_pool(1) };
        tokio::task::spawn_blocking(move || {
            let started = (Instant::now(), time_of_thread());
            let is_long = Cell::new(false);
            let should_stop = |Progress { done, total, .. }| {
                let spent = match is_alone {
                    true => started.0.elapsed(),
                    false => time_of_thread().saturating_sub(started.1),
                };
                let share = done as f64 / total.unwrap_or(u64::MAX).max(1) as f64;
                is_long.set(spent > TRIAL && spent > LONG.mul_f64(share.min(1.0)));
                is_long.get() || sender.is_closed()
            };
            let answer = work(&mut runner(pool, log, should_stop));
            // Before the answer goes out, so that the client's next request is alone too.
            drop(permit);
            _ = sender.send((!is_long.get()).then_some(answer).transpose());
        });
        receiver.await.map_err(panicked)?
    }

    async fn scan<T: Send + 'static>(
        &self,
        work: Arc<impl Fn(&mut Runner<'_>) -> Reply<T> + Send + Sync + 'static>,
    ) -> Reply<T> {
        let busy = |_| RequestError::busy("too many long searches are at work");
        let _place = self.scan_queue.try_acquire().map_err(busy)?;
        let permit = turn(&self.scans).await;
        let (sender, receiver) = oneshot::channel();
        let (threads, log) = (self.threads, self.log.clone());
        spawn_in_background(move || {
            let answer = work(&mut runner(lazy_pool(threads), log, |_| sender.is_closed()));
            _ = sender.send(answer);
            drop(permit);
        })?;
        receiver.await.map_err(panicked)?
    }

    /// Runs work that writes a long body, at the pace of its client. It is stopped when the
    /// receiver is dropped.
    pub fn download(
        &self,
        work: impl FnOnce(&mut Runner<'_>, &dyn Fn(&[u8]) -> Result<()>) -> Result<()> + Send + 'static,
    ) -> Reply<Receiver<Part>> {
        let busy = |_| RequestError::busy("too many downloads are at work");
        let permit = Arc::clone(&self.downloads).try_acquire_owned().map_err(busy)?;
        let (sender, receiver) = mpsc::channel(1);
        let (threads, log, runtime) = (self.threads, self.log.clone(), Handle::current());
        spawn_in_background(move || {
            let send = |part: Part| {
                let sent = runtime.block_on(sender.send_timeout(part, DOWNLOAD_TIMEOUT));
                sent.map_err(|_| Error::new(ErrorKind::Cancelled, "the client has left"))
            };
            let mut runner =
                runner(lazy_pool(threads), Warnings::default(), |_| sender.is_closed());
            let done = work(&mut runner, &|bytes| send(Some(bytes.to_vec().into())));
            match done.and_then(|()| send(None)) {
                Err(error) if error.kind() != ErrorKind::Cancelled => log.send(error),
                _ => {}
            }
            drop(permit);
        })?;
        Ok(receiver)
    }
}
