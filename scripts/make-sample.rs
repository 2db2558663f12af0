//! Writes the synthetic sample. It comes out the same every time.

use std::path::PathBuf;

use clap::Parser;

/// Writes made-up games in the form of a Lichess dump
#[derive(Parser)]
struct Arguments {
    /// Where to write them
    #[arg(default_value = "data/sample.pgn.zst")]
    output: PathBuf,
}

fn main() -> std::io::Result<()> {
    std::fs::write(Arguments::parse().output, p16::dev::sample::compressed()?)
}
