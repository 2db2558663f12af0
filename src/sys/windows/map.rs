//! No input is mapped. A mapped file whose disk is unplugged would end the process, where a read fails.

use std::fs::File;
use std::ops::Range;

/// On Windows this changes nothing: jobs always read their inputs, with the same results.
pub fn allow_memory_maps() {}

pub enum GuardedMap {}

impl GuardedMap {
    pub fn is_allowed() -> bool {
        false
    }

    pub fn new(_: &File, _offset: u64, _len: usize) -> Option<GuardedMap> {
        None
    }

    pub fn bytes(&self) -> &[u8] {
        match *self {}
    }

    pub fn has_faulted(&self) -> bool {
        match *self {}
    }

    pub fn populate(&self, _: Range<usize>) {}
}
