//! A value that takes a pass over all games, and so is kept until the archives change.

use std::sync::{Arc, Mutex, PoisonError};

use crate::serve::reply::Reply;
use crate::serve::served::Snapshot;

/// The last value, and the fingerprints of the archives that it is of.
pub struct Kept<T>(Mutex<Option<(Vec<u128>, Arc<T>)>>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Kept(Mutex::new(None))
    }
}

impl<T> Kept<T> {
    pub fn get(&self, snapshot: &Snapshot, make: impl FnOnce() -> Reply<T>) -> Reply<Arc<T>> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let archives: Vec<u128> = snapshot.entries.iter().map(|entry| entry.fingerprint).collect();
        // An outdated value is freed before the next one is made.
        kept().take_if(|(known, _)| *known != archives);
        if let Some((_, value)) = kept().as_ref().filter(|(known, _)| *known == archives) {
            return Ok(Arc::clone(value));
        }
        let value = Arc::new(make()?);
        *kept() = Some((archives, Arc::clone(&value)));
        Ok(value)
    }
}
