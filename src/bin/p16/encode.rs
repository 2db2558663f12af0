//! `p16 encode` writes the moves of PGN as a bare `.p16` file, and says what was dropped.

use std::path::PathBuf;

use crate::report::output_json;
use p16::EncodeOptions;
use serde::Serialize;

use crate::arguments::Layout;
use crate::console::Console;
use crate::error::CommandResult;
use crate::file_names::{check_output, default_output};
use crate::progress::Unit;
use crate::report::warn_of_name;
use crate::units::{Size, count};

/// Write bare .p16 games: moves and results, and nothing else
#[derive(clap::Args)]
pub struct Encode {
    /// A PGN file, plain or compressed
    input: PathBuf,
    /// Write to this file [default: x.p16 beside x.pgn]
    #[arg(short, long, value_name = "FILE.p16")]
    output: Option<PathBuf>,
    /// The layout of the words
    #[arg(long, value_name = "L", value_enum, default_value_t)]
    layout: Layout,
}

#[derive(Serialize)]
struct EncodeJson {
    plies: u64,
    bytes: u64,
    dropped: Dropped,
}

#[derive(Serialize)]
struct Dropped {
    tags: u64,
    notes: u64,
    marks: u64,
}

impl Encode {
    pub fn run(self, console: &Console) -> CommandResult {
        let output = self.output.unwrap_or_else(|| default_output(&self.input, "p16"));
        check_output(&output, None, &[&self.input])?;
        let encoded = console.job_writing(&output, Unit::Bytes)?.encode(
            &self.input,
            &output,
            EncodeOptions::new().layout(self.layout.into()),
        )?;
        warn_of_name(console, &output, "p16");
        encoded.warnings.iter().for_each(|warning| console.warn_of_loss(warning));
        // A 16-bit word for each game's header and for each ply.
        let bytes = 2 * (encoded.games + encoded.plies);
        let dropped = Dropped {
            tags: encoded.dropped_tags,
            notes: encoded.dropped_notes,
            marks: encoded.dropped_marks,
        };
        let json = output_json(
            &output,
            encoded.games,
            EncodeJson { plies: encoded.plies, bytes, dropped },
        );
        let line = format!(
            "{}: {}, {}; dropped {}, the comments or side lines of {}, and {} that the layout lacks",
            output.display(),
            count(encoded.games, "game"),
            Size(bytes),
            count(encoded.dropped_tags, "tag"),
            count(encoded.dropped_notes, "move"),
            count(encoded.dropped_marks, "mark"),
        );
        console.summary(json, line)
    }
}
