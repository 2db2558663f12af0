//! Writes a file for each value of a key, in one pass. Text is gathered in memory and appended
//! to its files from time to time, so any number of values needs only one open file.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::extract::Extractor;
use super::print::{Order, PrintedBatch};
use super::{ExtractOptions, Format, file_names};
use crate::archive::Selection;
use crate::input::Buffers;
use crate::job::Job;
use crate::storage::{Content, Output, StagedFolder};
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_chess::game::ParsedGame;
use p16_chess::pgn::Reader;
use p16_read::aggregate::{Found, Key, KeyValues, ValueGroups, for_each};
use p16_read::plan::Pass;
use p16_read::{Batch, Pool};

const GATHERED_BYTES: usize = 32 << 20;
const MAX_FILES: usize = 1_000_000;

/// What kind of files [`Job::split`] writes.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SplitOptions {
    format: Format,
    archives: Option<ExtractOptions>,
}

impl SplitOptions {
    /// [`Format::Pgn`].
    pub fn new() -> SplitOptions {
        SplitOptions::default()
    }

    /// Prints the games in a format.
    pub fn format(self, format: Format) -> SplitOptions {
        SplitOptions { format, archives: None }
    }

    /// Makes archives, each of which unpacks to the text that [`Format::Pgn`] would give.
    pub fn archives(self, options: ExtractOptions) -> SplitOptions {
        SplitOptions { format: Format::Pgn, archives: Some(options) }
    }
}

/// What [`Job::split`] wrote.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Split {
    /// The totals of all selected games.
    pub found: Found,
    /// In the order of their first games.
    pub files: Vec<SplitFile>,
}

/// The file of one value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SplitFile {
    /// `None` for the games that have no value.
    pub key: Option<String>,
    /// Where it is.
    pub path: PathBuf,
    /// The games in it.
    pub games: u64,
}

/// The files so far, by their numbers in the staged folder.
struct Splitter {
    folder: StagedFolder,
    /// For an archive, each game's length goes before its text, and what is appended is compressed.
    is_for_archives: bool,
    numbers: ValueGroups,
    games: Vec<u64>,
    /// The batches that are not written yet.
    gathered: Vec<PrintedBatch>,
    /// For each of their games: its file, its batch in `gathered`, and its text there.
    games_by_file: Vec<(usize, usize, Range<usize>)>,
    gathered_bytes: usize,
}

impl Splitter {
    fn file_of(&mut self, value: Option<&String>) -> Result<usize> {
        let number = self.numbers.add(value.cloned(), 0);
        if number == MAX_FILES {
            let cause =
                format!("the key has more than {MAX_FILES} values, which are too many files");
            return Err(Error::new(ErrorKind::BadInput, cause));
        }
        self.games.resize(self.games.len().max(number + 1), 0);
        Ok(number)
    }

    fn add(&mut self, printed: PrintedBatch, keys: KeyValues, has_two: bool) -> Result<()> {
        // By the place of a value, with a last one for none.
        let mut files = vec![None; keys.values.len() + 1];
        let mut spelled = vec![0; keys.values.len()];
        for (text, places) in printed.games().zip(keys.of_games) {
            let mut last = None;
            for place in &places[..1 + usize::from(has_two)] {
                let place = place.map_or(keys.values.len(), |place| place as usize);
                let file = files[place].map_or_else(|| self.file_of(keys.values.get(place)), Ok)?;
                files[place] = Some(file);
                if last.replace(file) != Some(file) {
                    self.games[file] += 1;
                    spelled.get_mut(place).into_iter().for_each(|games| *games += 1);
                    self.games_by_file.push((file, self.gathered.len(), text.clone()));
                }
            }
        }
        for (value, games) in keys.values.into_iter().zip(spelled).filter(|it| it.1 > 0) {
            self.numbers.add(Some(value), games);
        }
        self.gathered_bytes += printed.text.capacity();
        self.gathered.push(printed);
        if self.gathered_bytes < GATHERED_BYTES { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<()> {
        self.games_by_file.sort_by_key(|(file, ..)| *file);
        let mut bytes = Vec::new();
        for games_by_file in self.games_by_file.chunk_by(|a, b| a.0 == b.0) {
            bytes.clear();
            for (_, batch, text) in games_by_file {
                if self.is_for_archives {
                    bytes.extend((text.len() as u32).to_le_bytes());
                }
                bytes.extend_from_slice(&self.gathered[*batch].text[text.clone()]);
            }
            if self.is_for_archives {
                bytes = zstd::bulk::compress(&bytes, 1).at("compressing")?;
            }
            self.folder.append(games_by_file[0].0, &bytes)?;
        }
        self.games_by_file.clear();
        self.gathered.clear();
        self.gathered_bytes = 0;
        Ok(())
    }
}

impl Job<'_> {
    /// Writes a file for each value of a key, such as `B20.pgn`, into a folder that is created if
    /// it is missing. Every value gets a safe name of its own. The files appear together at the end.
    pub fn split(
        &mut self,
        games: &Selection,
        key: &Key,
        folder: impl AsRef<Path>,
        options: SplitOptions,
    ) -> Result<Split> {
        if key.is_pair() {
            return Err(Error::argument("games are split by one key, and not by two"));
        }
        let mut splitter = Splitter {
            folder: StagedFolder::open(folder.as_ref(), &games.paths, self.overwrite)?,
            is_for_archives: options.archives.is_some(),
            numbers: ValueGroups::new(key),
            games: Vec::new(),
            gathered: Vec::new(),
            games_by_file: Vec::new(),
            gathered_bytes: 0,
        };
        let (format, shared_key, buffers) = (options.format, key.clone(), Buffers::default());
        let print = move |batch: &mut Batch| {
            Ok((
                PrintedBatch::new(batch, format, Order::Scattered, &buffers)?,
                shared_key.values(batch)?,
            ))
        };
        let pool = Pass::on(&self.runner, &games.query)?.pool;
        let mut printed_in_part = 0;
        let warnings = self.runner.warnings.clone();
        let read = key.add_columns(format.need().into());
        let mut found =
            for_each(&mut self.runner, &games.query, read, print, |(printed, keys)| {
                printed.warn_of_problems(&warnings, &mut printed_in_part);
                splitter.add(printed, keys, key.is_player())
            })?;
        splitter.flush()?;

        let Splitter { folder, numbers, games: counts, .. } = splitter;
        if let Some(options) = &options.archives {
            let is_partial = games.is_partial();
            for number in 0..counts.len() {
                let progress = || self.runner.report(number as u64, Some(counts.len() as u64));
                pack_staged(&folder.path(number), options, is_partial, &pool, progress)?;
            }
        }
        let keys = numbers.into_values();
        let extension = if options.archives.is_some() { "p16a" } else { format.extension() };
        let values: Vec<_> = keys.iter().map(Option::as_deref).collect();
        let paths = folder.commit(&file_names::for_values(&values, extension))?;
        paths.first().into_iter().try_for_each(|path| self.refresh_catalog(path))?;
        let files = (keys.into_iter().zip(paths).zip(counts))
            .map(|((key, path), games)| SplitFile { key, path, games })
            .collect();
        found.printed_in_part = printed_in_part;
        Ok(Split { found, files })
    }
}

/// Replaces a staged file by the archive of its games. Each is parsed by itself, so that none
/// can join its neighbour.
fn pack_staged(
    path: &Path,
    options: &ExtractOptions,
    is_partial: bool,
    pool: &Pool,
    mut progress: impl FnMut() -> Result<()>,
) -> Result<()> {
    progress()?;
    let name = path.display();
    let mut staged = BufReader::new(File::open(path).and_then(zstd::Decoder::new).at(&name)?);
    let mut output = Output::create(path, Content::Binary, &[] as &[&Path], true)?;
    let mut extractor = Extractor::new(&mut output, options, pool)?;
    let mut text = Vec::new();
    while !staged.fill_buf().at(&name)?.is_empty() {
        let mut len = [0; 4];
        staged.read_exact(&mut len).at(&name)?;
        text.resize(u32::from_le_bytes(len) as usize, 0);
        staged.read_exact(&mut text).at(&name)?;
        let mut reader = Reader::new(&text);
        let mut game = ParsedGame::default();
        let refused = |_| Error::at(ErrorKind::BadInput, &name, "a game cannot be packed again");
        while let Some(span) = reader.read(&mut game).map_err(refused)? {
            if extractor.push(std::mem::take(&mut game), &text[span.start..span.end])? {
                progress()?;
            }
        }
    }
    extractor.finish(is_partial)?;
    output.commit()
}
