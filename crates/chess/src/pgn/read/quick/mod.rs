//! The fast path for games as Lichess and chess.com write them. `tokenize` finds the tags, moves
//! and notes, and leaves the moves to be played later.

mod bare_pairs;
mod tags;
mod tokenize;

pub use tags::TagScanner;
pub use tokenize::Tokenizer;
