//! Runs tasks on threads and returns their results in the order of the tasks.
//! Memory is bounded by two limits on what is in flight: the number of tasks, and their weight.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, LazyLock, mpsc};
use std::thread;

use p16_chess::error::Result;

/// The most weight that a queue has in flight. A heavier task runs alone.
const MAX_WEIGHT: Weight = Weight(256 << 20);

/// The memory that a task needs, as the length of ordinary text that would need as much.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight(usize);

impl Weight {
    /// The weight of a chunk or a block with this much text.
    ///
    /// Text is cut at the first border between games after 4 MiB, so a much longer chunk holds a
    /// giant game. A game is parsed whole, which takes up to 40 times its length.
    pub fn of_text(bytes: usize) -> Weight {
        const LONGEST_ORDINARY: usize = (4 << 20) + (128 << 10);
        const GIANT_FACTOR: usize = 8;
        Weight(if bytes <= LONGEST_ORDINARY { bytes } else { bytes.saturating_mul(GIANT_FACTOR) })
    }

    /// The weight of the block table and the partitions of an archive.
    pub fn of_plan(blocks: usize) -> Weight {
        const BYTES_PER_BLOCK: usize = 400;
        Weight(blocks.saturating_mul(BYTES_PER_BLOCK))
    }
}

/// Results that come one by one, perhaps from other threads.
pub type Items<T> = Box<dyn Iterator<Item = Result<T>> + Send>;

pub type Task = Box<dyn FnOnce() + Send>;

/// Threads that run tasks, in the order in which they get them.
pub trait Threads: Send + Sync {
    fn count(&self) -> usize;

    /// How many of them the machine can run at once.
    fn cores(&self) -> usize;

    fn spawn(&self, task: Task);
}

/// The threads of one job. If there are none, the caller does the work.
#[derive(Clone)]
pub struct Pool(pub Option<Arc<dyn Threads>>);

impl Pool {
    pub const CALLER: Pool = Pool(None);

    pub fn threads(&self) -> usize {
        self.0.as_ref().map_or(1, |threads| threads.count())
    }

    /// A queue deep enough that no thread waits while the caller handles a result.
    pub fn queue<T>(&self) -> Queue<T> {
        self.queue_of((3 * self.threads() - 2).min(self.threads() + 8))
    }

    pub fn queue_of<T>(&self, depth: usize) -> Queue<T> {
        Queue { pool: self.clone(), pending: VecDeque::new(), depth, weight: 0 }
    }

    /// Like `items.map(work)`, on all threads, for tasks that need little memory.
    pub fn map<I, T, W>(&self, items: I, work: W) -> impl Iterator<Item = T> + use<I, T, W>
    where
        I: Iterator<Item: Send + 'static>,
        T: Send + 'static,
        W: Fn(I::Item) -> T + Send + Sync + 'static,
    {
        self.map_weighted(items.map(|item| (Weight::default(), item)), work)
    }

    /// Like `map`, for items that come with their weights.
    pub fn map_weighted<I, U, T, W>(
        &self,
        items: I,
        work: W,
    ) -> impl Iterator<Item = T> + use<I, U, T, W>
    where
        I: Iterator<Item = (Weight, U)>,
        U: Send + 'static,
        T: Send + 'static,
        W: Fn(U) -> T + Send + Sync + 'static,
    {
        let mut items = items.peekable();
        let mut queue = self.queue();
        let work = Arc::new(work);
        std::iter::from_fn(move || {
            while !queue.is_full()
                && let Some((weight, item)) = items.next_if(|item| queue.has_room_for(item.0))
            {
                let work = Arc::clone(&work);
                queue.push_weighted(weight, move || work(item));
            }
            queue.pop()
        })
    }
}

/// A pool that is started when it is first needed, since that takes longer than a small archive
/// does. All jobs that have a clone of it share its threads.
pub type LazyPool = Arc<LazyLock<Result<Pool>, Box<dyn FnOnce() -> Result<Pool> + Send>>>;

/// Tasks that were started and whose results were not yet taken.
pub struct Queue<T> {
    pool: Pool,
    pending: VecDeque<(Weight, mpsc::Receiver<thread::Result<T>>)>,
    /// The most tasks that may be pending.
    depth: usize,
    /// The sum of the weights in `pending`.
    weight: usize,
}

impl<T: Send + 'static> Queue<T> {
    /// Starts a task that needs little memory.
    pub fn push(&mut self, task: impl FnOnce() -> T + Send + 'static) {
        self.push_weighted(Weight::default(), task);
    }

    /// Starts a task. First call `make_room_for` until it returns `None`.
    pub fn push_weighted(&mut self, weight: Weight, task: impl FnOnce() -> T + Send + 'static) {
        let (sender, receiver) = mpsc::sync_channel(1);
        // Nobody waits for the result if the job has failed in the meantime.
        let run = move || _ = sender.send(catch_unwind(AssertUnwindSafe(task)));
        match &self.pool.0 {
            Some(threads) => threads.spawn(Box::new(run)),
            None => run(),
        }
        self.pending.push_back((weight, receiver));
        self.weight += weight.0;
    }

    pub fn is_full(&self) -> bool {
        self.pending.len() >= self.depth
    }

    fn has_room_for(&self, weight: Weight) -> bool {
        self.pending.is_empty() || !self.is_full() && Weight(self.weight + weight.0) <= MAX_WEIGHT
    }

    /// Waits for the oldest task.
    pub fn pop(&mut self) -> Option<T> {
        let (weight, receiver) = self.pending.pop_front()?;
        self.weight -= weight.0;
        let result = receiver.recv().expect("a task always sends its result");
        Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// The result of the oldest task, if that has ended or there is no room for another.
    pub fn pop_early(&mut self) -> Option<T> {
        let Ok(result) = self.pending.front()?.1.try_recv() else { return self.make_room() };
        self.weight -= self.pending.pop_front()?.0.0;
        Some(result.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    /// Waits for the oldest task if there is no room for another.
    pub fn make_room(&mut self) -> Option<T> {
        if self.is_full() { self.pop() } else { None }
    }

    /// Waits for the oldest task if there is no room for one of this weight.
    pub fn make_room_for(&mut self, weight: Weight) -> Option<T> {
        if self.has_room_for(weight) { None } else { self.pop() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Starts a thread for each task, and claims to have this many.
    struct Spawner(usize);

    impl Threads for Spawner {
        fn count(&self) -> usize {
            self.0
        }

        fn cores(&self) -> usize {
            self.0
        }

        fn spawn(&self, task: Task) {
            thread::spawn(task);
        }
    }

    #[test]
    fn results_come_in_order_on_any_number_of_threads() {
        for threads in [1, 2, 7] {
            let slow_at_times = |number: u64| {
                thread::sleep(std::time::Duration::from_micros(number * 37 % 5 * 50));
                number
            };
            let results = Pool(Some(Arc::new(Spawner(threads)))).map(0..200, slow_at_times);
            assert!(results.eq(0..200));
        }
    }

    #[test]
    fn the_tasks_in_flight_are_limited_by_their_weight_whatever_the_threads() {
        let pool = Pool(Some(Arc::new(Spawner(100))));
        for (mebibytes, expected) in [(4, 64), (8, 4), (32, 1), (80, 1)] {
            let weight = Weight::of_text(mebibytes << 20);
            let mut queue = pool.queue();
            while queue.make_room_for(weight).is_none() {
                queue.push_weighted(weight, || ());
            }
            assert_eq!(queue.pending.len() + 1, expected);

            let mut drawn = 0;
            let items = std::iter::repeat((weight, ())).inspect(|_| drawn += 1);
            pool.map_weighted(items, |()| ()).next();
            // One more item is drawn than started, to learn its weight.
            assert_eq!(drawn, expected + 1);
        }
    }
}
