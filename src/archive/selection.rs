//! The games that a user has selected: a query, and the files that it reads.

use std::ops::{Bound, Range, RangeBounds};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::catalog::Content;
use super::file::Archive;
use super::folder;
use super::index_file::{index_file, index_obstacle};
use crate::path::{is_address, is_standard};
use crate::storage::{TemporaryFolder, remote};
use p16_chess::error::{Error, ErrorKind, Result};
use p16_read::aggregate::Games;
use p16_read::archive::GameNumber;
use p16_read::index::IndexFile;
use p16_read::plan::{ArchiveSource, Order, Pass, Query, Sameness, SelectedArchive, SortKey, Step};
use p16_read::{ArchiveReader, Filter, Game, Pool, Warnings};

/// Some games of some archives, in order. Nothing is read until they are asked for.
///
/// Each method narrows what the calls before it have left. Selections are joined with `collect`.
///
/// ```
/// use p16::{Filter, Outcome, Selection};
///
/// let draws = Selection::open("tests/golden/1-fast-1.p16a")?.filter(Filter::new("result", "draw")?);
/// for game in draws.limit(3).games() {
///     assert_eq!(game?.result(), Outcome::Draw);
/// }
/// # Ok::<(), p16::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Selection {
    #[doc(hidden)]
    pub query: Query,
    /// The files that are read.
    #[doc(hidden)]
    pub paths: Vec<PathBuf>,
}

/// An archive that is opened again when a query comes to it.
#[derive(Debug)]
struct ClosedArchive {
    path: PathBuf,
    /// How many games and blocks the archive had when it was selected.
    size: (u64, usize),
}

impl ArchiveSource for ClosedArchive {
    fn archive(&self) -> Result<ArchiveReader> {
        let archive = Archive::open(&self.path)?;
        if (archive.len(), archive.entries().len()) != self.size {
            let cause = "the archive was replaced during the run";
            return Err(Error::at(ErrorKind::BadInput, archive.name(), cause));
        }
        Ok(archive.reader)
    }

    fn index(&self) -> Option<IndexFile> {
        index_file(&self.path)
    }

    fn index_obstacle(&self) -> Option<&'static str> {
        index_obstacle(&self.path)
    }

    fn waiting_threads(&self) -> Pool {
        if is_address(&self.path) { remote::waiting_threads() } else { Pool::CALLER }
    }
}

impl Archive {
    /// The game with a number, from 1.
    pub fn game(&self, number: u64) -> Result<Game> {
        self.select(number..=number)?.games().next().ok_or_else(|| self.no_such_game(number))?
    }

    /// The games with these numbers, from 1. It fails if the range names one that is not there.
    pub fn select(&self, numbers: impl RangeBounds<u64>) -> Result<Selection> {
        let Range { start, end } = self.numbers(numbers)?;
        let archive = SelectedArchive::new(self.clone(), self, start - 1..end - 1);
        Ok(Selection { query: Query::Archive(archive), paths: Vec::from_iter(self.path.clone()) })
    }

    /// The same numbers with both bounds given. It fails if one of them is not there.
    pub(crate) fn numbers(&self, numbers: impl RangeBounds<u64>) -> Result<Range<u64>> {
        let first = match numbers.start_bound() {
            Bound::Unbounded => None,
            Bound::Included(&first) => Some(first),
            Bound::Excluded(&before) => Some(before.saturating_add(1)),
        };
        let last = match numbers.end_bound() {
            Bound::Unbounded => self.len(),
            Bound::Included(&last) => last,
            Bound::Excluded(&after) => after.saturating_sub(1),
        };
        let missing = first
            .filter(|first| !(1..=self.len()).contains(first))
            .or((last > self.len()).then_some(last));
        match missing {
            Some(number) => Err(self.no_such_game(number)),
            None => Ok(first.unwrap_or(1)..last + 1),
        }
    }

    fn no_such_game(&self, number: u64) -> Error {
        let cause = match self.len() {
            0 => format!("there is no game {number}: the archive has no games"),
            games => format!("there is no game {number}: the archive has games 1 to {games}"),
        };
        Error::at(ErrorKind::NoSuchGame, self.name(), cause)
    }
}

impl Default for Selection {
    /// No games.
    fn default() -> Selection {
        Selection::from_iter([])
    }
}

impl FromIterator<Selection> for Selection {
    /// The games of each selection in turn.
    fn from_iter<I: IntoIterator<Item = Selection>>(selections: I) -> Selection {
        let parts = selections.into_iter().map(|selection| (selection.query, selection.paths));
        let (queries, paths): (_, Vec<_>) = parts.unzip();
        Selection { query: Query::Chain(queries), paths: paths.concat() }
    }
}

impl Selection {
    /// All games of an archive, or of a folder's `.p16a` files in the order of their names.
    /// An archive may be at an address. A prefix of S3 is a folder, and so is an HTTP address that
    /// ends in `/` and has a [catalog](crate::Job::catalog).
    pub fn open(path: impl AsRef<Path>) -> Result<Selection> {
        Selection::open_all(&[path])
    }

    /// All games of several archives or folders, in order. An archive counts once, however often
    /// and by whatever paths it is named.
    pub fn open_all(paths: &[impl AsRef<Path>]) -> Result<Selection> {
        let paths = folder::paths_at_all(paths)?;
        let is_alone = paths.len() == 1;
        // Each archive is opened now, so that a bad one fails at once. One that a catalog describes
        // may never have to be opened.
        let open = move |path: PathBuf| {
            if let Some(entry) = Content::carried_by(&path) {
                let archive = SelectedArchive {
                    source: Arc::new(ClosedArchive {
                        path: path.clone(),
                        size: (entry.games, entry.blocks()),
                    }),
                    games: GameNumber::FIRST..GameNumber::from_zero_based(entry.games),
                    blocks: 0..entry.blocks(),
                    outline: entry.outline(),
                };
                return Ok(Selection { query: Query::Archive(archive), paths: vec![path] });
            }
            let archive = Archive::open(&path)?;
            // A pipe cannot be opened twice, and opening an address again takes round trips.
            let closes =
                if is_address(&path) { !is_alone } else { !is_standard(&path) && path.is_file() };
            if !closes {
                return archive.select(..);
            }
            let closed = ClosedArchive {
                path: path.clone(),
                size: (archive.len(), archive.entries().len()),
            };
            let query = Query::Archive(SelectedArchive::new(closed, &archive, 0..archive.len()));
            Ok(Selection { query, paths: vec![path] })
        };
        let has_remote =
            !is_alone && paths.iter().any(|it| is_address(it) && Content::carried_by(it).is_none());
        let pool = if has_remote { remote::waiting_threads() } else { Pool::CALLER };
        pool.map(paths.into_iter(), open).collect()
    }

    /// The archives that [`Selection::open`] would read: `path` itself, or those of a folder.
    pub fn archives_at(path: impl AsRef<Path>) -> Result<Vec<PathBuf>> {
        folder::paths_at(path.as_ref())
    }

    /// The games that pass a filter. Filters in a row are tested cheapest first.
    /// The `skip` and `limit` of a `scout` filter count the games that are left after it.
    #[must_use]
    pub fn filter(self, filter: Filter) -> Selection {
        Selection { query: self.query.filter(filter), ..self }
    }

    /// The first of any games that have the same players, date, variant, start, moves and result.
    /// Two games that both have an id, a start time or a round, and differ in it, are different.
    #[must_use]
    pub fn unique(self) -> Selection {
        self.then(Step::Unique(Sameness::Game))
    }

    /// The first of any games that have the same start and moves, whatever their tags.
    /// Games with no moves are all kept.
    #[must_use]
    pub fn unique_moves(self) -> Selection {
        self.then(Step::Unique(Sameness::Moves))
    }

    /// A uniform sample of `size` games, or all if there are fewer, in their order.
    /// The same games and seed give the same sample.
    #[must_use]
    pub fn sample(self, size: u64, seed: u64) -> Selection {
        self.then(Step::Sample { size, seed })
    }

    /// The games with the highest value of a key first, or if `reverse` the lowest. Games whose
    /// value is unknown come last, and ties keep their order.
    ///
    /// With a [`limit`](Selection::limit) right after it, only that many games are decoded. Games
    /// that do not fit in 64 MiB are sorted in the system's folder for temporary files.
    #[must_use]
    pub fn sort(self, key: SortKey, reverse: bool) -> Selection {
        self.then(Step::Sort(Order { key, is_reversed: reverse }, Arc::new(TemporaryFolder)))
    }

    /// The first `count` games.
    #[must_use]
    pub fn limit(self, count: u64) -> Selection {
        self.then(Step::Limit(count))
    }

    /// The same games, found without the index of any archive.
    #[must_use]
    pub fn without_index(self) -> Selection {
        self.then(Step::IgnoreIndex)
    }

    fn then(self, step: Step) -> Selection {
        Selection { query: self.query.then(step), ..self }
    }

    /// Whether any of its archives is marked as partial, so that games may be missing.
    pub fn is_partial(&self) -> bool {
        self.query.archives().iter().any(|archive| archive.outline.is_partial)
    }

    /// The games, found and read on the calling thread.
    pub fn games(&self) -> Games {
        Games::new(&Pass::new(&self.query, Pool::CALLER, Warnings::default()), &self.query)
    }
}
