//! Writes distinct, human-like games to stdout, in the layout of a real dump:
//! `cargo bench --features dev --bench generate -- DUMP.pgn GAMES`.

use std::fs::File;
use std::io::{self, Read};

/// How much of the dump lends its tags and clocks.
const DONOR_BYTES: u64 = 32 << 20;

fn main() -> io::Result<()> {
    // Cargo adds flags of its own, and a bare `cargo bench` names no file.
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let [path, games] = &arguments[..] else {
        eprintln!("usage: cargo bench --features dev --bench generate -- DUMP.pgn GAMES");
        return Ok(());
    };
    let mut donors = Vec::new();
    File::open(path)?.take(DONOR_BYTES).read_to_end(&mut donors)?;
    let games = games.parse().map_err(io::Error::other)?;
    p16::dev::generate::write(&donors, games, &mut File::create("/dev/stdout")?)
}
