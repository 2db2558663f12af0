//! Runs the trials of a comparison. The text is copied to a temporary folder, and each trial packs
//! that copy, unpacks the result, and checks it against a checksum.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use super::general::Compressor;
use super::moves_only::{self, LeftOut};
use super::{Comparison, Trial};
use crate::archive::Archive;
use crate::input::{CHUNK_BYTES, Chunks, Input};
use crate::job::unpack::block_texts;
use crate::job::{Job, PackOptions};
use crate::path::display_name;
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_chess::word::Layout;
use p16_codec::Level;
use p16_read::Pool;

const MOVES_ONLY_FORMS: [(&str, Option<Layout>); 3] = [
    ("moves-only PGN", None),
    (".p16 squares", Some(Layout::Squares)),
    (".p16 san", Some(Layout::San)),
];
/// Each with what it adds to the name of the row.
const MOVES_ONLY_COMPRESSORS: [(&str, Compressor); 2] =
    [("", Compressor::None), (" + zstd -3", Compressor::Zstd(3))];
const LEVELS: [Level; 3] = [Level::Store, Level::Fast, Level::Best];
const TRIALS: usize =
    Compressor::ALL.len() + MOVES_ONLY_FORMS.len() * MOVES_ONLY_COMPRESSORS.len() + LEVELS.len();

/// Discards a text, and keeps its checksum.
type ChecksumSink = flate2::CrcWriter<io::Sink>;

#[derive(Clone, Copy, PartialEq)]
struct Checksum {
    crc: u32,
    /// Modulo 2^32.
    len: u32,
}

impl Checksum {
    fn of(writer: &flate2::CrcWriter<impl Write>) -> Checksum {
        Checksum { crc: writer.crc().sum(), len: writer.crc().amount() }
    }
}

/// The files of a comparison, and its rows so far.
struct Trials<'a, 'b> {
    job: &'a mut Job<'b>,
    input_name: String,
    /// The copy of the text.
    text: &'a Path,
    /// The result of the latest trial.
    packed: &'a Path,
    text_checksum: Checksum,
    /// What the first moves-only trial unpacked to. The others must agree with it.
    moves_checksum: Option<Checksum>,
    rows: Vec<Trial>,
}

impl Trials<'_, '_> {
    /// Times `pack(text, packed)` and `unpack(packed, sink)`, checks the result, and adds a row.
    fn run(
        &mut self,
        name: &str,
        lossless: bool,
        pack: impl FnOnce(&Path, &Path) -> Result<()>,
        unpack: impl FnOnce(&Path, &mut ChecksumSink) -> Result<()>,
    ) -> Result<()> {
        self.job.runner.report(self.rows.len() as u64, Some(TRIALS as u64))?;

        let started = Instant::now();
        pack(self.text, self.packed).map_err(|error| {
            // The message must name the user's file, and not the temporary copy.
            let copy_name = self.text.display().to_string();
            Error::new(error.kind(), error.to_string().replace(&copy_name, &self.input_name))
        })?;
        let pack_seconds = started.elapsed().as_secs_f64();

        let mut sink = ChecksumSink::new(io::sink());
        let started = Instant::now();
        unpack(self.packed, &mut sink)?;
        let unpack_seconds = started.elapsed().as_secs_f64();

        let found = Checksum::of(&sink);
        let expected =
            if lossless { self.text_checksum } else { *self.moves_checksum.get_or_insert(found) };
        if found != expected {
            let cause = format_args!("{name} did not give the games back");
            return Err(Error::at(ErrorKind::Mismatch, &self.input_name, cause));
        }
        self.rows.push(Trial {
            name: name.to_owned(),
            bytes: self.packed.metadata().at(self.packed.display())?.len(),
            // These two are known only when all trials have run.
            games: 0,
            source_bytes: 0,
            lossless,
            pack_seconds,
            unpack_seconds,
            columns: Vec::new(),
        });
        Ok(())
    }

    fn run_compressors(&mut self) -> Result<()> {
        Compressor::ALL.into_iter().try_for_each(|compressor| {
            let pack = |text: &Path, packed: &Path| compressor.pack(text, packed);
            self.run(compressor.name(), true, pack, |packed, sink| compressor.unpack(packed, sink))
        })
    }

    /// Returns what each of these trials leaves out.
    fn run_moves_only(&mut self) -> Result<LeftOut> {
        let mut left_out = LeftOut::default();
        for (name, layout) in MOVES_ONLY_FORMS {
            for (suffix, compressor) in MOVES_ONLY_COMPRESSORS {
                let pack = |text: &Path, packed: &Path| {
                    left_out = moves_only::pack(text, packed, layout, compressor)?;
                    Ok(())
                };
                let unpack = |packed: &Path, sink: &mut ChecksumSink| {
                    moves_only::unpack(packed, layout, compressor, sink)
                };
                self.run(&format!("{name}{suffix}"), false, pack, unpack)?;
            }
        }
        Ok(left_out)
    }

    /// Returns the number of games.
    fn run_archives(&mut self) -> Result<u64> {
        let mut games = 0;
        for level in LEVELS {
            let options = PackOptions::new().level(level);
            let pack = |text: &Path, packed: &Path| {
                Job::new().threads(1).overwrite(true).pack(&[text], packed, options).map(drop)
            };
            let unpack = |packed: &Path, sink: &mut ChecksumSink| {
                block_texts(&Archive::open(packed)?.reader, &Pool::CALLER, |text| text)
                    .try_for_each(|text| sink.write_all(&text?).at(packed.display()))
            };
            self.run(&format!("p16 {}", level.name()), true, pack, unpack)?;
            let info = Archive::open(self.packed)?.info();
            self.rows.last_mut().expect("the trial added a row").columns = info.columns;
            games = info.games;
        }
        Ok(games)
    }
}

/// The part of the input that is measured.
struct Sample {
    bytes: u64,
    checksum: Checksum,
    /// Whether the input goes on after it.
    is_partial: bool,
}

/// Copies whole games from the start of the input, until there are at least `limit` bytes.
fn copy_sample(input: &Path, limit: u64, copy: &Path, pool: &Pool) -> Result<Sample> {
    let mut out = flate2::CrcWriter::new(File::create(copy).at(copy.display())?);
    let mut bytes = 0;
    // Small chunks keep the sample close to the limit.
    let chunk_bytes = (limit / 16).clamp(1, CHUNK_BYTES as u64) as usize;
    let copied = Input::open(input)?.each_text(pool, |text| {
        for chunk in Chunks::new(text, chunk_bytes) {
            if bytes >= limit {
                return Err(Error::new(ErrorKind::Cancelled, "the sample is complete"));
            }
            let chunk = chunk?;
            let source = chunk.read_source(<[u8]>::to_vec)?;
            out.write_all(&source).at(copy.display())?;
            bytes += source.len() as u64;
        }
        Ok(())
    });
    let is_partial = match copied {
        Ok(_) => false,
        Err(error) if error.kind() == ErrorKind::Cancelled => true,
        Err(error) => return Err(error),
    };
    Ok(Sample { bytes, checksum: Checksum::of(&out), is_partial })
}

/// Runs all trials on the input, or on about `sample_bytes` of its start.
pub fn measure(job: &mut Job<'_>, input: &Path, sample_bytes: Option<u64>) -> Result<Comparison> {
    let folder = tempfile::tempdir().at(std::env::temp_dir().display())?;
    let text = &folder.path().join("text");
    let limit = sample_bytes.unwrap_or(u64::MAX).max(1);
    let sample = copy_sample(input, limit, text, &job.runner.pool()?)?;
    let mut trials = Trials {
        job,
        input_name: display_name(input),
        text,
        packed: &folder.path().join("packed"),
        text_checksum: sample.checksum,
        moves_checksum: None,
        rows: Vec::new(),
    };
    trials.run_compressors()?;
    let left_out = trials.run_moves_only()?;
    let games = trials.run_archives()?;

    let mut rows = trials.rows;
    for row in &mut rows {
        let missing = if row.lossless { LeftOut::default() } else { left_out };
        row.games = games.saturating_sub(missing.games);
        row.source_bytes = sample.bytes.saturating_sub(missing.source_bytes);
    }
    Ok(Comparison {
        games,
        source_bytes: sample.bytes,
        sampled: sample.is_partial,
        unfit_games: left_out.games,
        rows,
    })
}
