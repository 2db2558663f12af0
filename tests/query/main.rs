//! Queries and exports: their answers against a naive replay, and their command lines.

mod book;
mod clocks;
mod command_line;
#[path = "../common/mod.rs"]
mod common;
mod everyday;
mod extract;
mod facts;
mod index;
mod invented;
mod matches;
mod naive;
mod narrowing;
mod notes;
mod oracle;
mod order;
mod questions;
mod standard;
mod variants;

/// The flags of `pack` for each way of storing moves.
const LEVELS: &[&[&str]] = &[
    &["--level", "fast"],
    &["--level", "store"],
    &["--level", "store", "--layout", "san"],
    &["--level", "best"],
];
