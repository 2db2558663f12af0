//! The archives that a selection reads. A file is open only while it is read, so that a query
//! over thousands of archives holds few of them at a time.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::batch::{Batch, Batches};
use super::lookup::{Request, Route};
use crate::archive::{Archive, GameNumber};
use crate::path::{SeenFiles, display_name, is_address, is_standard};
use crate::storage::remote;
use crate::threads::Pool;
use p16_chess::error::{At, Error, ErrorKind, Result};

#[derive(Clone, Debug)]
pub(super) enum SelectedArchive {
    /// A range of the games of an open archive.
    Open(Archive, Range<GameNumber>),
    /// All games of a file, with what it held when it was selected.
    Closed { path: PathBuf, games: u64, blocks: usize, is_partial: bool, variants: u16 },
}

/// The blocks that hold some games.
fn blocks_of(archive: &Archive, games: &Range<GameNumber>) -> Range<usize> {
    if games.is_empty() {
        return 0..0;
    }
    let last = GameNumber::from_zero_based(games.end.zero_based() - 1);
    archive.block_of(games.start)..archive.block_of(last) + 1
}

fn all_games(archive: &Archive) -> Range<GameNumber> {
    GameNumber::FIRST..GameNumber::from_zero_based(archive.len())
}

impl SelectedArchive {
    /// Each archive is opened now, so that a bad one fails at once.
    pub fn open(paths: Vec<PathBuf>) -> Result<Vec<SelectedArchive>> {
        const REMOTE_AT_ONCE: usize = 16;
        let has_remote = paths.iter().any(|path| is_address(path));
        let is_alone = paths.len() == 1;
        let open = move |path: PathBuf| {
            let archive = Archive::open(&path)?;
            let games = archive.len();
            let blocks = blocks_of(&archive, &all_games(&archive)).len();
            // A pipe cannot be opened twice, and opening an address again takes round trips.
            let closes =
                if is_address(&path) { !is_alone } else { !is_standard(&path) && path.is_file() };
            Ok(match closes {
                true => SelectedArchive::Closed {
                    path,
                    games,
                    blocks,
                    is_partial: archive.table().is_partial,
                    variants: archive.variant_bits(),
                },
                false => SelectedArchive::Open(archive.clone(), all_games(&archive)),
            })
        };
        let pool =
            if has_remote && !is_alone { Pool::spawn(REMOTE_AT_ONCE)? } else { Pool::CALLER };
        pool.map(paths.into_iter(), open).collect()
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            SelectedArchive::Open(archive, _) => archive.path(),
            SelectedArchive::Closed { path, .. } => Some(path),
        }
    }

    pub fn is_partial(&self) -> bool {
        match self {
            SelectedArchive::Open(archive, _) => archive.table().is_partial,
            SelectedArchive::Closed { is_partial, .. } => *is_partial,
        }
    }

    pub fn blocks(&self) -> u64 {
        match self {
            SelectedArchive::Open(archive, games) => blocks_of(archive, games).len() as u64,
            SelectedArchive::Closed { blocks, .. } => *blocks as u64,
        }
    }

    fn reopen(self) -> Result<(Archive, Range<GameNumber>)> {
        match self {
            SelectedArchive::Open(archive, games) => Ok((archive, games)),
            SelectedArchive::Closed { path, games, blocks, .. } => {
                let archive = Archive::open(&path)?;
                if archive.len() != games
                    || blocks_of(&archive, &all_games(&archive)).len() != blocks
                {
                    let cause = "the archive was replaced during the run";
                    return Err(Error::at(ErrorKind::BadInput, archive.name(), cause));
                }
                let games = all_games(&archive);
                Ok((archive, games))
            }
        }
    }

    /// A batch for each block that may have wanted games. The first block's sequence number is `first`.
    pub fn batches(self, first: u64, request: &Request) -> Result<Batches> {
        let (archive, games) = self.reopen()?;
        let (route, index) = request.route(&archive, games == all_games(&archive), first)?;
        let (by_tags, mut by_moves, has_counted_problems) = match route {
            Route::Scan => (None, None, false),
            Route::Tallied(to_read) => {
                return Ok(Box::new(to_read.into_iter().map(move |(block, runs)| {
                    let count = archive.entries()[block].info.extent.games;
                    let mut games: Vec<_> = runs.into_iter().flatten().collect();
                    games.retain(|&game| game < count);
                    games.sort_unstable();
                    games.dedup();
                    let mut batch = Batch::new(archive.clone(), block, first + block as u64, games);
                    batch.is_tallied = true;
                    batch.searched_in_part = Some(0);
                    batch.index = index.clone();
                    Ok(batch)
                })));
            }
            Route::Narrowed { by_tags, by_moves, has_counted_problems } => {
                (by_tags, by_moves, has_counted_problems)
            }
        };
        let blocks = blocks_of(&archive, &games).zip(first..);
        let batch = move |(block, sequence): (usize, u64)| {
            if by_tags.as_ref().is_some_and(|blocks| !blocks.contains_key(&block)) {
                return None;
            }
            let info = &archive.entries()[block].info;
            let selected = info.games_before(games.start)..info.games_before(games.end);
            let mut batch = match by_moves
                .as_mut()
                .map(|runs| runs.remove(&block).unwrap_or_default())
            {
                Some(runs) if info.problems == 0 || has_counted_problems => {
                    let games: Vec<_> =
                        runs.into_iter().flatten().filter(|game| selected.contains(game)).collect();
                    if games.is_empty() {
                        return None;
                    }
                    Batch::new(archive.clone(), block, sequence, games)
                }
                // A search counts the problem games that it meets, with an index too.
                candidates => {
                    let mut batch =
                        Batch::new(archive.clone(), block, sequence, selected.collect());
                    batch.candidates = candidates;
                    batch
                }
            };
            batch.searched_in_part = has_counted_problems.then_some(0);
            batch.index = index.clone();
            Some(Ok(batch))
        };
        Ok(Box::new(blocks.filter_map(batch)))
    }
}

/// The archives that several paths stand for, each once.
pub fn paths_at_all(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut seen = SeenFiles::default();
    let mut archives = Vec::new();
    for path in paths {
        archives.extend(paths_at(path.as_ref())?.into_iter().filter(|it| seen.is_new(it)));
    }
    Ok(archives)
}

/// An archive's own path, or the paths of a folder's `.p16a` files in the order of their names.
/// Hidden files are left out, and so is a link to another of them, such as `latest.p16a`.
pub(super) fn paths_at(path: &Path) -> Result<Vec<PathBuf>> {
    let Some(mut paths) = files_in(path)? else { return Ok(vec![path.to_owned()]) };
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        name.ends_with(b".p16a") && name[0] != b'.'
    });
    if paths.is_empty() {
        let kind = ErrorKind::Io(std::io::ErrorKind::NotFound);
        return Err(Error::at(kind, display_name(path), "the folder has no .p16a archives"));
    }
    paths.sort_by_cached_key(|path| (path.is_symlink(), path.clone()));
    let mut seen = SeenFiles::default();
    paths.retain(|path| seen.is_new(path));
    paths.sort();
    Ok(paths)
}

/// `None` unless the path is a folder.
fn files_in(path: &Path) -> Result<Option<Vec<PathBuf>>> {
    if is_address(path) {
        return remote::list_folder(path);
    }
    if is_standard(path) || !path.is_dir() {
        return Ok(None);
    }
    let paths = path.read_dir().and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    paths.map(Some).at(path.display())
}
