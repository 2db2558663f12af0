//! The files of `crates/codec/data/best-1`, and the networks that are made from them. They are read in place,
//! so a command that does not use them never touches their pages.

use super::annotations::{self, NetCoder};
use super::coder::Coder;
use super::moves::MoveModel;
use super::net::Aligned;

static MOVES: &Aligned<[u8]> = &Aligned(*include_bytes!("../../data/best-1/moves.bin"));
static BOOK: &[u8] = include_bytes!("../../data/best-1/book.bin");
static CLOCKS: &Aligned<[u8]> = &Aligned(*include_bytes!("../../data/best-1/clocks.bin"));
static EVALS: &Aligned<[u8]> = &Aligned(*include_bytes!("../../data/best-1/evals.bin"));
static MARKS: &Aligned<[u8]> = &Aligned(*include_bytes!("../../data/best-1/marks.bin"));

pub static ECO: &[u8] = include_bytes!("../../data/best-1/eco.bin");
pub static OPENINGS: &[u8] = include_bytes!("../../data/best-1/openings.bin");
pub static SPELLING: &[u8] = include_bytes!("../../data/best-1/spelling.bin");

pub fn moves() -> MoveModel {
    MoveModel::new(&MOVES.0, BOOK)
}

pub fn clocks<C: Coder>(coder: C) -> NetCoder<C> {
    NetCoder::new(annotations::clocks::ALPHABET, &CLOCKS.0, coder)
}

pub fn evals<C: Coder>(coder: C) -> NetCoder<C> {
    NetCoder::new(annotations::evals::ALPHABET, &EVALS.0, coder)
}

pub fn marks<C: Coder>(coder: C) -> NetCoder<C> {
    NetCoder::new(annotations::marks::ALPHABET, &MARKS.0, coder)
}
