//! The promises of `pack` and the commands around it, checked from outside.

#![cfg_attr(windows, allow(unused_imports, reason = "some tests run on Unix alone"))]

#[path = "../common/mod.rs"]
mod common;

mod append;
mod batch;
mod best;
mod changing_inputs;
mod compressed;
mod containers;
mod cross_check;
mod damage;
mod golden;
mod index;
mod keeping;
mod merge;
mod once;
mod output;
mod pack;
mod reading;
mod real_games;
mod refusals;
mod remove;
mod replacing;
mod resume;
mod support;
mod system;
mod terminal;
#[cfg(feature = "remote")]
mod upkeep;
#[cfg(windows)]
mod windows;
mod words;
