//! Packs chess games into small, exact, searchable archives.
//!
//! A [`Job`] packs PGN into a `.p16a` archive and gets the same bytes back. An [`Archive`] hands
//! out any [`Game`] without unpacking the rest. The library never prints and never exits.
//!
//! ```
//! use p16::{Archive, Job, PackOptions};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (pgn, packed) = (folder.path().join("games.pgn"), folder.path().join("games.p16a"));
//! std::fs::write(&pgn, "[White \"Ann\"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n")?;
//! Job::new().pack(&[&pgn], &packed, PackOptions::new())?;
//!
//! let game = Archive::open(&packed)?.game(1)?;
//! assert_eq!(game.tag("White").as_deref(), Some("Ann"));
//! assert_eq!(game.uci(), ["f2f3", "e7e5", "g2g4", "d8h4"]);
//! assert_eq!(game.pgn()?, std::fs::read(&pgn)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

// Each module uses only those above it.
mod sys;

mod path;

mod threads;

mod storage;

mod archive;

mod input;

mod index_builder;

mod job;

mod export;

#[cfg(feature = "serve")]
mod serve;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

/// What only the `p16` command, the Python package, the fuzzers and p16's scripts use. It is not a stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::archive::{catalog::Catalog, index_path, paths_at_all};
    pub use crate::export::report;
    pub use crate::input::{Input, frame_header};
    pub use crate::job::encode_text;
    #[cfg(feature = "remote")]
    pub use crate::job::mirror;
    pub use crate::path::{
        FileId, SeenFiles, display_name, group_by_file, is_address, is_stdout, local_name,
    };
    #[cfg(feature = "serve")]
    pub use crate::serve::{ServeOptions, Server};
    pub use crate::sys::{expand_pattern, run_main, signals};
    pub use crate::threads::lazy_pool;
}

pub use archive::{Archive, IndexInfo, Selection};
pub use export::{
    BookOptions, BookTotals, DecodeOptions, Decoded, ExtractOptions, Format, PositionFormat,
    PositionOptions, PositionTotals, Split, SplitFile, SplitOptions,
};
#[cfg(feature = "parquet")]
pub use export::{ExportOptions, TableFormat};
pub use job::{
    Cataloged, CompareOptions, Comparison, CrossChecked, EncodeOptions, Encoded, Indexed, Job,
    PackOptions, Packed, Problem, RemoveOptions, Removed, RepackOptions, Salvaged, Trial,
};
pub use p16_chess::error::{Error, ErrorKind, Result};
pub use p16_chess::pgn::Strip;
pub use p16_chess::rules::cpu::cpu_tier;
pub use p16_chess::word::{Layout, Outcome};
pub use p16_codec::Level;
pub use p16_read::aggregate::{Continuation, Explored, Found, Games, Key, Stats, StatsRow};
pub use p16_read::archive::Info;
pub use p16_read::plan::SortKey;
pub use p16_read::{Eval, Filter, Game, Line, Move, Position, Progress, Tally};
pub use sys::allow_memory_maps;
