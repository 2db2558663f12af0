//! The promises of `pack` and the commands around it, checked from outside.

#[path = "../common/mod.rs"]
mod common;

mod batch;
mod best;
mod changing_inputs;
mod compressed;
mod damage;
mod golden;
mod merge;
mod output;
mod pack;
mod real_games;
mod refusals;
mod resume;
mod support;
mod system;
mod words;
