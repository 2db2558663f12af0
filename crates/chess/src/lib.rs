//! Chess for p16: moves as 16-bit words, the rules, parsed games, and PGN. It does no I/O.
//!
//! PGN text becomes a `ParsedGame`: tags, legal moves, and the style in which they were written.
//! Rendering that game gives the same text again, byte for byte.
//!
//! This crate is a part of `p16`, and only the API of that crate is promised.

// Each module uses only those above it.
pub mod error;

pub mod word;

pub mod rules;

pub mod game;

pub mod pgn;
