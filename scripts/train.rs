//! Rebuilds built-in tables from PGN files. The same files always give the same tables.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Clone, ValueEnum)]
enum Tables {
    Fast,
    Best,
}

/// Rebuilds built-in tables from PGN files, plain or compressed
#[derive(Parser)]
struct Arguments {
    /// Which level's tables to build
    tables: Tables,
    /// Where to write them
    folder: PathBuf,
    /// How often the network of moves goes through the games; 0 keeps the one in the folder
    #[arg(long, default_value_t = 6)]
    passes: usize,
    /// The games to learn from
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Arguments { tables, folder, passes, inputs } = Arguments::parse();
    match tables {
        Tables::Fast => p16::dev::train::fast(&inputs, &folder)?,
        Tables::Best => {
            p16::dev::train::best(&inputs, &folder, passes, &mut |line| eprintln!("{line}"))?
        }
    }
    Ok(())
}
