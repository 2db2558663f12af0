//! Reads p16's archives and indexes, and answers queries on them. It uses no paths, no network and
//! no calls of the operating system: bytes come through `Storage`, and threads through `Threads`.
//!
//! A query goes one way:
//!
//! 1. A `Query` names some archives, and the `Filter`s and other steps that narrow their games.
//! 2. For each archive there is a `Plan`: the tallies that its index has stored, and a `Partition`
//!    for each block that must be read.
//! 3. Any thread can read a partition. That gives a `Batch`: the games of one block that passed.
//! 4. A `Collector` sums the batches up, or a `Table` turns them into rows.
//!
//! This crate is a part of `p16`, and only the API of that crate is promised.

// Each module uses only those above it.
mod warnings;

mod pool;

mod runner;

mod storage;

pub mod opening;

pub mod archive;

pub mod index;

mod tree;

mod game;

mod tally;

pub mod search;

mod batch;

pub mod filter;

pub mod plan;

pub mod aggregate;

pub mod table;

pub use archive::ArchiveReader;
pub use batch::{Batch, Origin};
pub use filter::Filter;
pub use game::{Eval, Game};
pub use plan::Query;
pub use pool::{Items, LazyPool, Pool, Queue, Task, Threads, Weight};
pub use runner::{Progress, Runner};
pub use search::Position;
pub use storage::{ByteOffset, ReadError, Scratch, ScratchFile, Storage};
pub use tally::Tally;
pub use tree::{Line, Move};
pub use warnings::Warnings;

#[cfg(test)]
mod tests;
