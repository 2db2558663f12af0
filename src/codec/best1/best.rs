//! The networks of level `best`, from `data/best-1`. They are read in place, so a command that
//! does not use them never touches their pages.

use super::coder::Coder;
use super::moves::MoveModel;
use super::net::Aligned;
use super::notes::{self, Coding};

/// The id of those tables.
pub const MODEL: u8 = 1;

static MOVES: &Aligned<[u8]> = &Aligned(*include_bytes!("../../../data/best-1/moves.bin"));
static BOOK: &[u8] = include_bytes!("../../../data/best-1/book.bin");
static CLOCKS: &Aligned<[u8]> = &Aligned(*include_bytes!("../../../data/best-1/clocks.bin"));
static EVALS: &Aligned<[u8]> = &Aligned(*include_bytes!("../../../data/best-1/evals.bin"));
static MARKS: &Aligned<[u8]> = &Aligned(*include_bytes!("../../../data/best-1/marks.bin"));

pub fn moves() -> MoveModel {
    MoveModel::new(&MOVES.0, BOOK)
}

pub fn clocks<C: Coder>(coder: C) -> Coding<C> {
    Coding::new(notes::clocks::ALPHABET, &CLOCKS.0, coder)
}

pub fn evals<C: Coder>(coder: C) -> Coding<C> {
    Coding::new(notes::evals::ALPHABET, &EVALS.0, coder)
}

pub fn marks<C: Coder>(coder: C) -> Coding<C> {
    Coding::new(notes::marks::ALPHABET, &MARKS.0, coder)
}
