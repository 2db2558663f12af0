//! Rebuilds built-in tables from PGN files. The same files always give the same tables.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Clone, ValueEnum)]
enum Tables {
    Fast,
}

/// Rebuilds built-in tables from PGN files, plain or compressed
#[derive(Parser)]
struct Arguments {
    /// Which level's tables to build
    tables: Tables,
    /// Where to write them
    folder: PathBuf,
    /// The games to learn from
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Arguments { tables, folder, inputs } = Arguments::parse();
    match tables {
        Tables::Fast => p16::dev::train_fast(&inputs, &folder)?,
    }
    Ok(())
}
