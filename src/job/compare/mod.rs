//! Packs one text in every way, unpacks it again, and reports what each way took.
//! Every figure is from a real run on one thread, and every run is checked.

mod chart;
mod general;
mod moves_only;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::unpack::block_texts;
use super::{Job, PackOptions};
use crate::archive::Archive;
use crate::codec::Level;
use crate::error::{At, Error, ErrorKind, Result};
use crate::input::{CHUNK_BYTES, Chunks, Input};
use crate::path::display_name;
use crate::pgn::Encoding;
use crate::storage::Content;
use crate::threads::Pool;
use crate::word::Layout;
use general::Compressor;
use moves_only::LeftOut;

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
    /// Their text.
    pub source_bytes: u64,
    /// Whether they are only the start of the input.
    pub sampled: bool,
    /// Those of them that a bare file cannot hold. The rows that are not lossless leave them out.
    pub unfit_games: u64,
    /// One for each way of keeping them.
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

/// Takes a text and keeps only its checksum.
type Digest = flate2::CrcWriter<io::Sink>;

fn fingerprint(digest: &flate2::CrcWriter<impl Write>) -> (u32, u32) {
    (digest.crc().sum(), digest.crc().amount())
}

/// The files of a comparison, and its rows so far.
struct Bench<'a, 'b> {
    job: &'a mut Job<'b>,
    name: String,
    text: &'a Path,
    packed: &'a Path,
    rows: Vec<Trial>,
}

const ROWS: u64 = 15;

impl Bench<'_, '_> {
    /// Runs `pack`, which writes `self.packed`, and `unpack`, which must then give `expected`.
    /// With nothing expected, returns what it gave.
    fn run(
        &mut self,
        name: &str,
        (expected, lossless): (Option<(u32, u32)>, bool),
        pack: impl FnOnce(&Path, &Path) -> Result<()>,
        unpack: impl FnOnce(&Path, &mut Digest) -> Result<()>,
    ) -> Result<(u32, u32)> {
        self.job.runner.report(self.rows.len() as u64, Some(ROWS))?;
        let (started, mut digest) = (Instant::now(), Digest::new(io::sink()));
        // A fault is in the input, whatever its copy is called.
        let copy = self.text.display().to_string();
        pack(self.text, self.packed).map_err(|error| {
            Error::new(error.kind(), error.to_string().replace(&copy, &self.name))
        })?;
        let (pack_seconds, started) = (started.elapsed().as_secs_f64(), Instant::now());
        unpack(self.packed, &mut digest)?;
        let unpack_seconds = started.elapsed().as_secs_f64();
        if expected.is_some_and(|expected| expected != fingerprint(&digest)) {
            return Err(Error::at(
                ErrorKind::Mismatch,
                &self.name,
                format_args!("{name} did not give the games back"),
            ));
        }
        let bytes = self.packed.metadata().at(self.packed.display())?.len();
        self.rows.push(Trial {
            name: name.to_owned(),
            bytes,
            // These two are known only when all rows have run.
            games: 0,
            source_bytes: 0,
            lossless,
            pack_seconds,
            unpack_seconds,
            columns: Vec::new(),
        });
        Ok(fingerprint(&digest))
    }

    /// Returns the number of games.
    fn archive(&mut self, level: Level, whole: (u32, u32)) -> Result<u64> {
        let options = PackOptions::new().level(level);
        let pack = |text: &Path, packed: &Path| {
            Job::new().threads(1).overwrite(true).pack(&[text], packed, options).map(drop)
        };
        let unpack = |packed: &Path, digest: &mut Digest| {
            block_texts(&Archive::open(packed)?, &Pool::CALLER, |text| text)
                .try_for_each(|text| digest.write_all(&text?).at(packed.display()))
        };
        self.run(&format!("p16 {}", level.name()), (Some(whole), true), pack, unpack)?;
        let info = Archive::open(self.packed)?.info();
        self.rows.last_mut().into_iter().for_each(|row| row.columns.clone_from(&info.columns));
        Ok(info.games)
    }
}

/// Writes whole games until `limit` is reached. Returns their checksum, and whether more follow.
fn copy_start(input: &Path, limit: u64, copy: &Path, pool: &Pool) -> Result<((u32, u32), bool)> {
    let (mut out, mut len) = (flate2::CrcWriter::new(File::create(copy).at(copy.display())?), 0);
    let copied = Input::open(input)?.each_text(pool, |text| {
        for chunk in Chunks::new(text, (limit / 16).clamp(1, CHUNK_BYTES as u64) as usize) {
            if len >= limit {
                return Err(Error::new(ErrorKind::Cancelled, "the sample is complete"));
            }
            let chunk = chunk?;
            let source = |text: &[u8]| {
                if chunk.encoding == Encoding::Bytes {
                    Some(text.to_vec())
                } else {
                    chunk.encoding.to_utf16(text)
                }
            };
            let source = chunk.read(source)?.unwrap_or_default();
            out.write_all(&source).at(copy.display())?;
            len += source.len() as u64;
        }
        Ok(())
    });
    let is_cut = copied.map(|_| false).or_else(|error| {
        if error.kind() == ErrorKind::Cancelled { Ok(true) } else { Err(error) }
    })?;
    Ok((fingerprint(&out), is_cut))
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
            .map(|svg| self.runner.output(&svg, Content::Text, &[&input]))
            .transpose()?;
        let comparison = self.measure(input.as_ref(), options.sample_bytes)?;
        if let Some(mut svg) = svg {
            let name = input.as_ref().file_name().map_or(Path::new("-"), Path::new);
            svg.put(chart::draw(&display_name(name), &comparison).as_bytes())?;
            svg.commit()?;
        }
        Ok(comparison)
    }

    fn measure(&mut self, input: &Path, sample: Option<u64>) -> Result<Comparison> {
        let folder = tempfile::tempdir().at(std::env::temp_dir().display())?;
        let (text, packed) = (&folder.path().join("text"), &folder.path().join("packed"));
        let (whole, sampled) =
            copy_start(input, sample.unwrap_or(u64::MAX).max(1), text, &self.runner.pool()?)?;
        let mut bench =
            Bench { job: self, name: display_name(input), text, packed, rows: Vec::new() };
        for compressor in Compressor::ALL {
            let (pack, unpack) = (
                |text: &Path, packed: &Path| compressor.pack(text, packed),
                |packed: &Path, out: &mut Digest| compressor.unpack(packed, out),
            );
            bench.run(compressor.name(), (Some(whole), true), pack, unpack)?;
        }
        let mut moves = None;
        let mut left_out = LeftOut::default();
        for (name, layout) in [
            ("moves-only PGN", None),
            (".p16 squares", Some(Layout::Squares)),
            (".p16 san", Some(Layout::San)),
        ] {
            for (suffix, compressor) in
                [("", Compressor::None), (" + zstd -3", Compressor::Zstd(3))]
            {
                let pack = |text: &Path, packed: &Path| {
                    moves_only::pack(text, packed, layout, compressor).map(|found| left_out = found)
                };
                let unpack = |packed: &Path, out: &mut Digest| {
                    moves_only::unpack(packed, layout, compressor, out)
                };
                moves =
                    Some(bench.run(&format!("{name}{suffix}"), (moves, false), pack, unpack)?);
            }
        }
        let mut games = 0;
        for level in [Level::Store, Level::Fast, Level::Best] {
            games = bench.archive(level, whole)?;
        }
        let source_bytes = bench.rows[0].bytes;
        for row in &mut bench.rows {
            let missing = if row.lossless { LeftOut::default() } else { left_out };
            row.games = games.saturating_sub(missing.games);
            row.source_bytes = source_bytes.saturating_sub(missing.source_bytes);
        }
        Ok(Comparison {
            games,
            source_bytes,
            sampled,
            unfit_games: left_out.games,
            rows: bench.rows,
        })
    }
}
