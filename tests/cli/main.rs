//! The promises of `pack` and the commands around it, checked from outside.

#[path = "../common/mod.rs"]
mod common;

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
mod output;
mod pack;
mod reading;
mod real_games;
mod refusals;
mod resume;
mod support;
mod system;
mod terminal;
mod words;
