//! Builds an index in bounded memory. A pass over a sample of the games for each rung finds its
//! crowded keys. A last pass over all games collects the entries, which are then sorted, on disk
//! if need be, and written as tables.

mod block_entries;
mod crowded;
mod known_lines;
mod main_lines;
mod record;
#[cfg(test)]
mod tests;
mod visits;

pub use known_lines::{KnownLines, write_line};

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use crate::storage::Sorter;
use block_entries::{BlockEntries, keys_to_count};
use crowded::KeySet;
use main_lines::MainLines;
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_chess::game::facts;
use p16_read::archive::GameNumber;
use p16_read::index::footer::{self, Footer, TAG_READING};
use p16_read::index::keys::{PLACEMENT, RUNGS};
use p16_read::index::pages::{PageTable, PageWriter};
use p16_read::index::popular::Bounds;
use p16_read::index::postings::{MAX_TARGETS, Postings};
use p16_read::index::problems::{self, ProblemCounts};
use p16_read::index::records::RecordWriter;
use p16_read::index::rows;
use p16_read::index::runs::Runs;
use p16_read::{ArchiveReader, Pool, Runner};
use record::{CoverageLimits, RecordBuilder};
use visits::{VISIT_NUMBERS, Visit};

const MAX_GAMES: u64 = 1 << 30;
/// The index of fewer games than this takes so few bytes a game that it can afford sharper keys.
const SMALL_BELOW: u64 = 2_000_000;
/// In an archive of more games than this, one in `SAMPLING` is counted to find crowded keys.
const SAMPLED_FROM: u64 = 100_000;
const SAMPLING: u64 = 4;
/// More threads than this would only hold more blocks in memory.
const MAX_THREADS: usize = 24;
const PILE_BYTES: usize = 64 << 20;
const CROWDED_KEYS_PER_PAGE: u64 = 256;
const POPULAR_KEYS_PER_PAGE: u64 = 8;

/// The trade between size and speed, which depends on how fast the archive's games decode.
#[derive(Clone, Copy)]
struct Tuning {
    /// A key is crowded if more games than about this share it.
    crowd: u64,
    games_per_run: usize,
    /// The runs that a lookup of a position gives in vain, on average.
    false_runs: f64,
    /// A popular placement lists its runs if they are at most one in so many.
    listed_share: u64,
    has_rows: bool,
    /// The work of the first pass, on a scale where the last pass takes `FILING_WORK`.
    first_pass_work: u64,
}

const QUICK_DECODING: Tuning = Tuning {
    crowd: 64,
    games_per_run: 512,
    false_runs: 1.0,
    listed_share: 8,
    has_rows: false,
    first_pass_work: 1,
};
/// A run is a stream of level `best`, which is decoded as a whole.
const SLOW_DECODING: Tuning = Tuning {
    crowd: 64,
    games_per_run: 64,
    false_runs: 12.0,
    listed_share: 8,
    has_rows: true,
    first_pass_work: 150,
};
const SMALL_AND_SLOW: Tuning = Tuning { crowd: 32, false_runs: 6.0, ..SLOW_DECODING };
/// The blocks that a lookup of a player or an id gives in vain, on average.
const FALSE_BLOCKS: f64 = 0.25;
const FILING_WORK: u64 = 8;
const WRITING_WORK: u64 = 4;

/// Writes the index of an archive, and returns its length. Scratch files go into `folder`.
pub fn build(
    runner: &mut Runner<'_>,
    archive: &ArchiveReader,
    known: Option<Arc<KnownLines>>,
    folder: &Path,
    name: &str,
    out: impl Write,
) -> Result<u64> {
    let is_slow = archive.entries().iter().any(|entry| entry.info.method.is_slow_to_decode());
    let tuning = match is_slow {
        true if archive.len() < SMALL_BELOW => SMALL_AND_SLOW,
        true => SLOW_DECODING,
        false => QUICK_DECODING,
    };
    let runs = Runs::new(archive, tuning.games_per_run);
    if archive.len() > MAX_GAMES || runs.len().max(archive.entries().len() as u64) > MAX_TARGETS {
        let cause = "too large to index: the limits are 2^30 games and 2^26 runs of them";
        return Err(Error::at(ErrorKind::BadInput, archive.name(), cause));
    }
    let fingerprint = archive.fingerprint()?;
    // With the moves at hand, the first pass is as quick as the others.
    let tuning = if known.is_some() { Tuning { first_pass_work: 1, ..tuning } } else { tuning };
    let known = known.map_or_else(|| KnownLines::new(folder).map(Arc::new), Ok).at(name)?;
    let builder = Builder {
        pool: match runner.pool()? {
            pool if pool.threads() > MAX_THREADS => crate::threads::pool(MAX_THREADS)?,
            pool => pool,
        },
        progress: Meter {
            runner,
            done: 0,
            total: tuning.first_pass_work + PLACEMENT as u64 + FILING_WORK + WRITING_WORK,
        },
        lines: Arc::new(MainLines::new(archive, known, name)),
        runs: Arc::new(runs),
        tuning,
        folder,
        name,
    };
    builder.run(PageWriter::new(out, fingerprint), fingerprint)
}

/// Reports all passes on one scale.
struct Meter<'a, 'b> {
    runner: &'a mut Runner<'b>,
    /// The work of the passes that have ended, and of all.
    done: u64,
    total: u64,
}

impl Meter<'_, '_> {
    /// Says that a pass that takes `work` has done `step` of its `steps`.
    fn report(&mut self, work: u64, step: u64, steps: u64) -> Result<()> {
        const SCALE: u64 = 1000;
        let done = SCALE * self.done + SCALE * work * step / steps.max(1);
        self.runner.report(done, Some(SCALE * self.total))
    }
}

/// The entries of all blocks, yet to be sorted.
struct Sorters {
    positions: Sorter<1>,
    players: Sorter<1>,
    ids: Sorter<1>,
    visits: Sorter<VISIT_NUMBERS>,
}

struct Builder<'a, 'b> {
    pool: Pool,
    progress: Meter<'a, 'b>,
    lines: Arc<MainLines>,
    runs: Arc<Runs>,
    tuning: Tuning,
    folder: &'a Path,
    name: &'a str,
}

impl Builder<'_, '_> {
    fn run(mut self, mut out: PageWriter<impl Write>, fingerprint: u128) -> Result<u64> {
        let mut crowded = Arc::new(Vec::new());
        for _ in 0..RUNGS {
            let set = self.find_crowded(&crowded)?;
            Arc::make_mut(&mut crowded).push(set);
        }
        let games_per_run = self.tuning.games_per_run;
        let mut footer =
            Footer { fingerprint, tag_reading: TAG_READING, games_per_run, ..Footer::default() };
        out.raw(&footer::header()).at(self.name)?;
        let sorters = self.file_games(&crowded, &mut out, &mut footer)?;
        footer.crowded = write_crowded(&crowded[..PLACEMENT], &mut out).at(self.name)?;
        footer.popular = self.write_popular(&crowded[PLACEMENT], sorters.visits, &mut out)?;
        let blocks = self.blocks() as u64;
        footer.positions = self.write_postings(
            sorters.positions,
            self.runs.len(),
            self.tuning.false_runs,
            WRITING_WORK / 2,
            &mut out,
        )?;
        footer.players = self.write_postings(sorters.players, blocks, FALSE_BLOCKS, 0, &mut out)?;
        footer.ids = self.write_postings(sorters.ids, blocks, FALSE_BLOCKS, 0, &mut out)?;
        out.raw(&footer.encode()).and_then(|()| out.finish()).at(self.name)
    }

    fn blocks(&self) -> usize {
        self.lines.archive.entries().len()
    }

    fn sorter<const N: usize>(&self, pile_bytes: usize) -> Sorter<N> {
        Sorter::new(self.folder, &self.pool, pile_bytes)
    }

    /// Runs `read` on every block, and hands its results to `take` in order.
    fn pass<T: Send + 'static>(
        &mut self,
        work: u64,
        read: impl Fn(&MainLines, usize) -> Result<T> + Send + Sync + 'static,
        mut take: impl FnMut(T) -> io::Result<()>,
    ) -> Result<()> {
        let lines = Arc::clone(&self.lines);
        let results =
            self.lines
                .archive
                .map_blocks(&self.pool, 0..self.blocks(), move |_, number| read(&lines, number));
        for (result, entry) in results.zip(self.lines.archive.entries()) {
            take(result?).at(self.name)?;
            self.progress.report(work, entry.info.games().end, self.lines.archive.len())?;
        }
        self.progress.done += work;
        Ok(())
    }

    /// The crowded keys of the rung after those of `crowded`.
    fn find_crowded(&mut self, crowded: &Arc<Vec<KeySet>>) -> Result<KeySet> {
        let sampling = if self.lines.archive.len() > SAMPLED_FROM { SAMPLING } else { 1 };
        let work = if crowded.is_empty() { self.tuning.first_pass_work } else { 1 };
        let mut keys = self.sorter(PILE_BYTES);
        let crowded = Arc::clone(crowded);
        let read =
            move |lines: &MainLines, number| keys_to_count(lines, number, &crowded, sampling);
        self.pass(work, read, |found| keys.extend(&found))?;
        let crowd = self.tuning.crowd / sampling;
        let set = KeySet::of_frequent(self.sorted(keys, 0)?, crowd);
        set.map_err(|error| unwrap_error(self.name, error))
    }

    /// The last pass. It writes the rows and the problem games, and collects the rest.
    fn file_games(
        &mut self,
        crowded: &Arc<Vec<KeySet>>,
        out: &mut PageWriter<impl Write>,
        footer: &mut Footer,
    ) -> Result<Sorters> {
        let mut sorters = Sorters {
            positions: self.sorter(PILE_BYTES),
            players: self.sorter(PILE_BYTES / 8),
            ids: self.sorter(PILE_BYTES / 8),
            visits: self.sorter(PILE_BYTES),
        };
        let mut problems = ProblemCounts::new();
        let mut dates = Some((u32::MAX, 0));
        let has_rows = self.tuning.has_rows;
        let crowded = Arc::clone(crowded);
        let runs = Arc::clone(&self.runs);
        let read =
            move |lines: &MainLines, number| BlockEntries::read(lines, number, &crowded, &runs);
        self.pass(FILING_WORK, read, |entries| {
            entries.problems.iter().for_each(|&class| *problems.entry(class).or_default() += 1);
            for &date in &entries.dates {
                let widen = |((first, last), date): ((u32, u32), u32)| {
                    (first.min(date), last.max(facts::last_day(date)))
                };
                dates = dates.zip(date).map(widen);
            }
            if has_rows {
                out.page(&rows::encode(&entries.rows))?;
            }
            sorters.positions.extend(&entries.positions)?;
            sorters.players.extend(&entries.players)?;
            sorters.ids.extend(&entries.ids)?;
            sorters.visits.extend(&entries.visits)
        })?;
        footer.dates = dates;
        footer.rows = out.end_table().at(self.name)?;
        footer.problems =
            out.page(&problems::encode(&problems)).and_then(|()| out.end_table()).at(self.name)?;
        Ok(sorters)
    }

    /// A sorter's records, with progress as they are taken. A cancellation comes as an error that
    /// `unwrap_error` knows.
    fn sorted<const N: usize>(
        &mut self,
        sorter: Sorter<N>,
        work: u64,
    ) -> Result<impl Iterator<Item = io::Result<Vec<[u64; N]>>>> {
        let total = sorter.len();
        let mut done = 0;
        Ok(sorter.finish().at(self.name)?.map(move |batch| {
            let batch = batch?;
            done += batch.len() as u64;
            self.progress.report(work, done, total).map_err(io::Error::other)?;
            Ok(batch)
        }))
    }

    fn write_popular(
        &mut self,
        placements: &KeySet,
        visits: Sorter<VISIT_NUMBERS>,
        out: &mut PageWriter<impl Write>,
    ) -> Result<PageTable> {
        let name = self.name;
        let archive = self.lines.archive.clone();
        let runs = Arc::clone(&self.runs);
        let bounds = Bounds { games: archive.len(), runs: runs.len() };
        let most_runs = runs.len() / self.tuning.listed_share;
        let limits = CoverageLimits::new(archive.len(), self.tuning.crowd);
        let run_of = |game| {
            let block = archive.block_of(GameNumber::from_zero_based(game));
            runs.of(block, (game - archive.entries()[block].info.first_game) as usize)
        };
        let keys = placements.keys();
        let mut records = RecordWriter::new(out, keys.len() as u64 / POPULAR_KEYS_PER_PAGE + 1);
        let mut write = |(number, builder): (usize, RecordBuilder)| {
            records.push(keys[number], &builder.finish(most_runs, limits).encode(bounds)).at(name)
        };
        let mut current: Option<(usize, RecordBuilder)> = None;
        for batch in self.sorted(visits, WRITING_WORK / 2)? {
            for visit in batch.map_err(|error| unwrap_error(name, error))? {
                let visit = Visit::unpack(visit);
                let (number, run) = (visit.placement, run_of(visit.game.number));
                current.take_if(|(other, _)| *other != number).map_or(Ok(()), &mut write)?;
                current.get_or_insert_with(|| (number, RecordBuilder::default())).1.add(visit, run);
            }
        }
        current.map_or(Ok(()), write)?;
        self.progress.done += WRITING_WORK / 2;
        records.finish().at(name)
    }

    fn write_postings(
        &mut self,
        postings: Sorter<1>,
        targets: u64,
        false_hits: f64,
        work: u64,
        out: &mut PageWriter<impl Write>,
    ) -> Result<Postings> {
        let count = postings.len();
        let written =
            Postings::write(out, self.sorted(postings, work)?, count, targets, false_hits);
        self.progress.done += work;
        written.map_err(|error| unwrap_error(self.name, error))
    }
}

fn unwrap_error(name: &str, error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|error| Error::io(name, &error))
}

fn write_crowded(sets: &[KeySet], out: &mut PageWriter<impl Write>) -> io::Result<PageTable> {
    let mut keys: Vec<_> = sets.iter().flat_map(KeySet::keys).copied().collect();
    keys.sort_unstable();
    let mut records = RecordWriter::new(out, keys.len() as u64 / CROWDED_KEYS_PER_PAGE + 1);
    keys.into_iter().try_for_each(|key| records.push(key, &[]))?;
    records.finish()
}
