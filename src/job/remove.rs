//! Takes games out of an archive. Only the blocks that lose a game are encoded again.

use std::io::ErrorKind::AlreadyExists;
use std::ops::{Bound, RangeBounds};
use std::path::Path;

use super::in_place::{Revision, is_in_place};
use super::rewrite::OldBlock;
use super::{Indexed, Job, Packed};
use crate::archive::{Archive, Selection};
use p16_chess::error::{Error, ErrorKind, Result};
use p16_read::aggregate::for_each;
use p16_read::archive::Info;
use p16_read::plan::Wanted;
use p16_read::{Batch, Filter};

/// Which games [`Job::remove`] takes out: those that have one of the numbers, pass all the filters
/// and are duplicates, as far as each of these is set. At least one must be.
///
/// ```
/// use p16::{Filter, RemoveOptions};
///
/// let options = RemoveOptions::new().filter(Filter::new("player", "Carlsen*")?).dry_run(true);
/// # Ok::<(), p16::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RemoveOptions {
    numbers: Vec<(Bound<u64>, Bound<u64>)>,
    filters: Vec<Filter>,
    duplicates: bool,
    is_dry_run: bool,
}

impl RemoveOptions {
    /// Options that name no game yet.
    pub fn new() -> RemoveOptions {
        RemoveOptions::default()
    }

    /// Adds games by their numbers, from 1. The same numbers mean other games afterward, so in
    /// place they need [`Job::overwrite`].
    pub fn games(mut self, numbers: impl RangeBounds<u64>) -> RemoveOptions {
        self.numbers.push((numbers.start_bound().cloned(), numbers.end_bound().cloned()));
        self
    }

    /// Adds a filter that the games must pass. One with an empty value is refused.
    pub fn filter(mut self, filter: Filter) -> RemoveOptions {
        self.filters.push(filter);
        self
    }

    /// Takes out only the games that [`Selection::unique`] would drop, so that one copy stays.
    pub fn duplicates(mut self, duplicates: bool) -> RemoveOptions {
        self.duplicates = duplicates;
        self
    }

    /// Only counts the games, and writes nothing.
    pub fn dry_run(mut self, is_dry_run: bool) -> RemoveOptions {
        self.is_dry_run = is_dry_run;
        self
    }

    /// Whether a second run would take out other games than the first.
    fn goes_by_position(&self) -> bool {
        !self.numbers.is_empty() || self.filters.iter().any(Filter::has_paging)
    }

    /// The games that have the numbers and pass the filters, each once and in order.
    fn select(&self, archive: &Archive) -> Result<Selection> {
        let mut ranges = Vec::new();
        for &range in &self.numbers {
            ranges.push(archive.numbers(range)?);
        }
        ranges.sort_by_key(|range| range.start);
        let mut next = 1;
        let parts = ranges.into_iter().filter_map(|range| {
            let rest = range.start.max(next)..range.end;
            next = next.max(range.end);
            (!rest.is_empty()).then(|| archive.select(rest))
        });
        let games = if self.numbers.is_empty() { archive.select(..) } else { parts.collect() }?;
        Ok(self.filters.iter().cloned().fold(games, Selection::filter))
    }
}

/// What [`Job::remove`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Removed {
    /// How many games were taken out, or would be after a dry run.
    pub removed: u64,
    /// The totals of the new archive. After a dry run they are those of the old one.
    pub info: Info,
    /// What may not be as intended, such as an index that could not be built.
    pub warnings: Vec<String>,
    /// The index, if the archive has one.
    pub index: Option<Indexed>,
}

impl Job<'_> {
    /// Writes an archive without some of its games to `output`, which may be the archive itself.
    /// All other games keep their exact text, and an index is kept current. The archive still
    /// knows its inputs, so appending one of them again does not bring the games back.
    pub fn remove(
        &mut self,
        archive: impl AsRef<Path>,
        output: impl AsRef<Path>,
        options: RemoveOptions,
    ) -> Result<Removed> {
        let (path, output) = (archive.as_ref(), output.as_ref());
        if options.numbers.is_empty() && options.filters.is_empty() && !options.duplicates {
            return Err(Error::argument("nothing to remove: name games, a filter or duplicates"));
        }
        options.filters.iter().try_for_each(Filter::check_has_value)?;
        if options.is_dry_run {
            let archive = Archive::open(path)?;
            let (_, removed) = self.mark_games(&archive, &options)?;
            return Ok(Removed {
                removed,
                info: archive.info(),
                warnings: Vec::new(),
                index: None,
            });
        }
        if options.goes_by_position() && is_in_place(path, output) && !self.overwrite {
            let cause =
                "not changed, since the same numbers would remove other games a second time";
            return Err(Error::at(ErrorKind::Io(AlreadyExists), path.display(), cause));
        }
        let mut revision = self.open_revision(path, output)?;
        let (blocks, removed) = self.mark_games(&revision.old, &options)?;
        let skipped = removed == 0 && revision.is_in_place();
        let Revision { old, output, .. } = &mut revision;
        let mut packed = Packed { skipped, ..Packed::of(old.info()) };
        if !skipped {
            let new = self.rewrite(old.name(), blocks, output, old.table().is_partial)?;
            if output.is_file() {
                self.read_back_rewritten(output, &new)?;
            }
            packed.info = new.info;
        }
        self.publish_revision(revision, &mut packed)?;
        Ok(Removed { removed, info: packed.info, warnings: packed.warnings, index: packed.index })
    }

    /// The blocks of an archive with the games to remove from each, and the number of those games.
    fn mark_games(
        &mut self,
        archive: &Archive,
        options: &RemoveOptions,
    ) -> Result<(Vec<OldBlock>, u64)> {
        let mut blocks = OldBlock::all_of(archive);
        let selected = options.select(archive)?;
        let games_of = |batch: &mut Batch| Ok((batch.block, batch.games.clone()));
        for_each(
            &mut self.runner,
            &selected.query,
            Wanted::default(),
            games_of,
            |(block, games)| {
                blocks[block].edit.removed.extend(games.iter().map(|&game| game as u16));
                Ok(())
            },
        )?;
        if options.duplicates {
            let spare = |(block, first_copies): (usize, Vec<usize>)| {
                let is_repeat =
                    |game: &u16| first_copies.binary_search(&usize::from(*game)).is_err();
                blocks[block].edit.removed.retain(is_repeat);
                Ok(())
            };
            let unique = selected.unique().query;
            self.runner
                .without_warnings(|it| for_each(it, &unique, Wanted::default(), games_of, spare))?;
        }
        let removed = blocks.iter().map(|block| block.edit.removed.len() as u64).sum();
        Ok((blocks, removed))
    }
}
