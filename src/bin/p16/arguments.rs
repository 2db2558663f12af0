//! The values of `--level` and `--layout`, with their help.

use clap::ValueEnum;

use crate::failure::{Failure, usage};

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Level {
    /// Plain 16-bit words and no compression, for programs that map the file
    Store,
    /// Faster than zstd, and far smaller
    #[default]
    Fast,
    /// The smallest, under models of human play; for keeping and sending
    Best,
}

impl From<Level> for p16::Level {
    fn from(level: Level) -> p16::Level {
        match level {
            Level::Store => p16::Level::Store,
            Level::Fast => p16::Level::Fast,
            Level::Best => p16::Level::Best,
        }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Layout {
    /// From square, to square, promotion and mark
    #[default]
    Squares,
    /// Colour, piece, to square, promotion, check and mark
    San,
}

impl From<Layout> for p16::Layout {
    fn from(layout: Layout) -> p16::Layout {
        match layout {
            Layout::Squares => p16::Layout::Squares,
            Layout::San => p16::Layout::San,
        }
    }
}

/// The level and layout of a new archive.
pub fn packing(level: Level, layout: Option<Layout>) -> Result<(p16::Level, p16::Layout), Failure> {
    if layout.is_some() && level != Level::Store {
        return usage("--layout goes with --level store alone");
    }
    Ok((level.into(), layout.unwrap_or_default().into()))
}
