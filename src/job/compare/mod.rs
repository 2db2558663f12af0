//! Packs one text in every way, unpacks it again, and reports what each way took.
//! Every figure is from a real run on one thread, and every run is checked.

mod chart;
mod general;
mod measure;
mod moves_only;
mod svg;

use std::path::{Path, PathBuf};

use super::Job;
use crate::archive::check_empty_input;
use crate::path::{display_name, local_name};
use crate::storage::Content;
use p16_chess::error::Result;

/// What [`Job::compare`] measures and draws.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CompareOptions {
    sample_bytes: Option<u64>,
    svg: Option<PathBuf>,
}

impl CompareOptions {
    /// All of the text, and no chart.
    pub fn new() -> CompareOptions {
        CompareOptions::default()
    }

    /// Measures only about this much of the start of the text.
    pub fn sample_bytes(mut self, bytes: u64) -> CompareOptions {
        self.sample_bytes = Some(bytes);
        self
    }

    /// Draws a chart of the sizes into this file.
    pub fn svg(mut self, output: impl AsRef<Path>) -> CompareOptions {
        self.svg = Some(output.as_ref().to_owned());
        self
    }
}

/// What [`Job::compare`] measured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The games that were measured.
    pub games: u64,
    /// The length of those games' text.
    pub source_bytes: u64,
    /// Whether they are only the start of the input.
    pub sampled: bool,
    /// The games that a bare file cannot hold. The rows that are not lossless leave them out.
    pub unfit_games: u64,
    /// A row for each way of keeping the games.
    pub rows: Vec<Trial>,
}

/// One way of keeping some games.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// A name for people.
    pub name: String,
    /// The size of the result.
    pub bytes: u64,
    /// The games that it holds. A row that is not lossless lacks [`Comparison::unfit_games`].
    pub games: u64,
    /// The original text of those games.
    pub source_bytes: u64,
    /// Whether it gave back the text byte for byte. If not, it gave back the moves and results.
    pub lossless: bool,
    /// The time to make it from the PGN.
    pub pack_seconds: f64,
    /// The time to make text of it again.
    pub unpack_seconds: f64,
    /// For an archive, [`Info::columns`](crate::Info::columns). Otherwise empty.
    pub columns: Vec<(String, u64)>,
}

impl Job<'_> {
    /// Measures p16 against general compressors on a PGN file.
    /// It needs room in the temporary folder for two copies of the text that it measures.
    pub fn compare(
        &mut self,
        input: impl AsRef<Path>,
        options: CompareOptions,
    ) -> Result<Comparison> {
        let svg = options
            .svg
            .as_ref()
            .map(|svg| self.output(svg, Content::Text, &[&input]))
            .transpose()?;
        let comparison = measure::measure(self, input.as_ref(), options.sample_bytes)?;
        if let Some((mut svg, path)) = svg.zip(options.svg) {
            if comparison.games == 0 && svg.is_file() {
                check_empty_input(input.as_ref(), &path)?;
            }
            let name = local_name(input.as_ref());
            let name = name.file_name().map_or(Path::new("-"), Path::new);
            svg.put(chart::draw(&display_name(name), &comparison).as_bytes())?;
            svg.commit()?;
        }
        Ok(comparison)
    }
}
