//! Lets an iterator go on in the child of a fork, as PyTorch's data loaders need. The child has
//! none of the threads that the iterator waits for, so it starts the work afresh and skips ahead.

use p16_chess::error::Result;
use p16_read::Items;

pub struct ForkSafe<T: 'static> {
    start: Box<dyn Fn() -> Result<Items<T>> + Send>,
    /// Whether an item holds anything. Empty ones only show progress, and a new run may differ in them.
    counts: fn(&T) -> bool,
    items: Items<T>,
    /// The process whose threads serve `items`.
    process: u32,
    taken: usize,
}

impl<T: 'static> ForkSafe<T> {
    pub fn new(
        start: impl Fn() -> Result<Items<T>> + Send + 'static,
        counts: fn(&T) -> bool,
    ) -> Result<ForkSafe<T>> {
        let items = start()?;
        Ok(ForkSafe {
            start: Box::new(start),
            counts,
            items,
            process: std::process::id(),
            taken: 0,
        })
    }

    fn restart(&mut self) -> Result<()> {
        let mut items = (self.start)()?;
        let counted = items.by_ref().filter(|item| item.as_ref().map_or(true, self.counts));
        counted.take(self.taken).try_for_each(|item| item.map(drop))?;
        // Dropping them would take locks that a thread of the parent may have held at the fork.
        std::mem::forget(std::mem::replace(&mut self.items, items));
        self.process = std::process::id();
        Ok(())
    }
}

impl<T: 'static> Iterator for ForkSafe<T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        if self.process != std::process::id()
            && let Err(error) = self.restart()
        {
            return Some(Err(error));
        }
        let item = self.items.next()?;
        self.taken += usize::from(item.as_ref().is_ok_and(self.counts));
        Some(item)
    }
}

impl<T: 'static> Drop for ForkSafe<T> {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(std::mem::replace(&mut self.items, Box::new(std::iter::empty())));
        }
    }
}
