//! Where a selection's games come from: a run of an open archive, or a file that is opened only
//! while it is read, so that a query over thousands of archives holds few of them at a time.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Batch;
use crate::archive::Archive;
use crate::error::{At, Error, ErrorKind, Result};
use crate::path::is_standard;

pub(crate) type Batches = Box<dyn Iterator<Item = Result<Batch>> + Send>;

#[derive(Clone, Debug)]
pub(super) enum Source {
    /// With games counted from 0.
    Run(Archive, Range<u64>),
    File {
        path: PathBuf,
        games: u64,
        blocks: usize,
        is_partial: bool,
    },
}

/// The blocks that hold some games.
fn blocks_of(archive: &Archive, games: &Range<u64>) -> Range<usize> {
    if games.is_empty() {
        return 0..0;
    }
    archive.block_of(games.start)..archive.block_of(games.end - 1) + 1
}

impl Source {
    /// An archive, or those of a folder. Each is opened now, so that a bad one fails at once.
    pub fn open(path: &Path) -> Result<Vec<Source>> {
        let is_folder = !is_standard(path) && path.is_dir();
        let paths = if is_folder { archives_in(path)? } else { vec![path.to_owned()] };
        let open = |path: PathBuf| {
            let archive = Archive::open(&path)?;
            let games = archive.len();
            let blocks = blocks_of(&archive, &(0..games)).len();
            // A pipe cannot be opened twice.
            Ok(match !is_standard(&path) && path.is_file() {
                true => {
                    Source::File { path, games, blocks, is_partial: archive.table().is_partial }
                }
                false => Source::Run(archive, 0..games),
            })
        };
        paths.into_iter().map(open).collect()
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Source::Run(archive, _) => archive.path(),
            Source::File { path, .. } => Some(path),
        }
    }

    pub fn is_partial(&self) -> bool {
        match self {
            Source::Run(archive, _) => archive.table().is_partial,
            Source::File { is_partial, .. } => *is_partial,
        }
    }

    pub fn blocks(&self) -> u64 {
        match self {
            Source::Run(archive, games) => blocks_of(archive, games).len() as u64,
            Source::File { blocks, .. } => *blocks as u64,
        }
    }

    fn run(self) -> Result<(Archive, Range<u64>)> {
        match self {
            Source::Run(archive, games) => Ok((archive, games)),
            Source::File { path, games, blocks, .. } => {
                let archive = Archive::open(&path)?;
                if archive.len() != games || blocks_of(&archive, &(0..games)).len() != blocks {
                    let cause = "the archive was replaced during the run";
                    return Err(Error::at(ErrorKind::BadInput, archive.name(), cause));
                }
                Ok((archive, 0..games))
            }
        }
    }

    /// A batch for each block, with serial numbers from `first`.
    pub fn batches(self, first: u64) -> Batches {
        let (archive, games) = match self.run() {
            Ok(run) => run,
            Err(error) => return Box::new(std::iter::once(Err(error))),
        };
        Box::new(blocks_of(&archive, &games).zip(first..).map(move |(number, serial)| {
            let held = archive.entries()[number].info.games();
            let place = |game: u64| (game.clamp(held.start, held.end) - held.start) as usize;
            let places = (place(games.start)..place(games.end)).collect();
            Ok(Batch::new(archive.clone(), number, serial, places))
        }))
    }
}

/// The `.p16a` files of a folder, in the order of their names. Hidden files are left out.
fn archives_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir().at(folder.display())? {
        let entry = entry.at(folder.display())?;
        let name = entry.file_name();
        if name.as_encoded_bytes().ends_with(b".p16a") && name.as_encoded_bytes()[0] != b'.' {
            paths.push(entry.path());
        }
    }
    if paths.is_empty() {
        let kind = ErrorKind::Io(std::io::ErrorKind::NotFound);
        return Err(Error::at(kind, folder.display(), "the folder has no .p16a archives"));
    }
    paths.sort();
    Ok(paths)
}
