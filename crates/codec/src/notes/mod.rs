//! Comments and side lines as data. This is the second form of the texts of a block's edits; the
//! first is the column `comments`, which holds them as text.
//!
//! Each text is a *template*, with *fields* where its numbers and its lines of moves were:
//!
//! ```text
//! text      {d=31, mt=34958, tl=1768042, pv=Nf3 Bg4 Be2, wv=1.19}
//! template  {d=N,  mt=N,     tl=N,       pv=L,           wv=N   }
//! ```
//!
//! The templates are learned from the block, so no writer's format is known here. Each field
//! belongs to a *list*, which is chosen by the text before it. A list of numbers stores how far
//! each number is from a prediction, such as the last `tl` less this `mt`. A line of moves is
//! replayed, and stored as the moves that no recent line had.
//!
//! `learn` and `choose` only help the encoder, and may change. What the other files decode is
//! frozen, and `docs/internals/notes-format.md` specifies it.

mod branches;
pub mod check;
mod choose;
mod cursor;
mod decode;
mod encode;
mod learn;
mod line;
mod list;
mod number;
mod predict;
mod template;
#[cfg(test)]
mod tests;

pub use cursor::Cursor;
pub(crate) use decode::NoteDecoder;
pub(crate) use encode::NoteEncoder;

use p16_chess::word::Word;

/// One end of the stream of one game's lines, for a codec that has a model of play.
pub trait LineCoder {
    /// Codes the moves of a line from `words[known]` on. A decoder writes them into `words`.
    /// `None` if they cannot be those of a line.
    fn code(&mut self, start: Cursor, words: &mut [Word], known: usize) -> Option<()>;

    /// What an encoder has written.
    fn finish(self: Box<Self>) -> Vec<u8>;
}
