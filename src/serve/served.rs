//! The archives that are served. Each request looks at their folders and files again, so one that
//! is added or replaced counts from then on, and a request at work keeps those that it began with.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use crate::archive::{Archive, Selection, index_path};
use crate::path::{SeenFiles, display_name, is_address, is_standard};
use crate::sys::{FileInfo, Stamp};
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_read::archive::Info;
use p16_read::{Query, Warnings};

/// An open archive holds its block table and some names, up to 20 MB for a month. The others are
/// opened by each request that reads them.
const MOST_OPEN: usize = 12;
/// Looking at a server takes round trips, so it is done only this often.
const REMOTE_INTERVAL: Duration = Duration::from_secs(30);

/// One version of one archive.
pub struct Entry {
    pub path: PathBuf,
    pub fingerprint: u128,
    pub info: Info,
    games: Query,
    open: Option<Archive>,
    /// `None` at an address.
    stamp: Option<Stamp>,
    /// At an address: the length of its index, once that was asked for.
    remote_index: OnceLock<Option<u64>>,
}

impl Entry {
    fn open(path: PathBuf, stamp: Option<Stamp>, stays_open: bool) -> Result<Entry> {
        let archive = Archive::open(&path)?;
        Ok(Entry {
            fingerprint: archive.fingerprint()?,
            info: archive.info(),
            games: if stays_open { archive.select(..) } else { Selection::open(&path) }?.query,
            open: stays_open.then_some(archive),
            path,
            stamp,
            remote_index: OnceLock::new(),
        })
    }

    pub fn archive(&self) -> Result<Archive> {
        let archive = self.open.clone().map_or_else(|| Archive::open(&self.path), Ok)?;
        if archive.fingerprint()? != self.fingerprint {
            let cause = "the archive was replaced during the request";
            return Err(Error::at(ErrorKind::BadInput, archive.name(), cause));
        }
        Ok(archive)
    }

    /// The length of its index, if it has a current one.
    pub fn index_bytes(&self) -> Result<Option<u64>> {
        Ok(self.archive()?.index_info()?.filter(|index| index.current).map(|index| index.bytes))
    }

    /// Something that changes when the index does. It is quick enough for every request.
    fn index_version(&self) -> Option<(u64, i64)> {
        if self.stamp.is_none() {
            return Some((
                self.remote_index.get_or_init(|| self.index_bytes().ok()?).as_ref().copied()?,
                0,
            ));
        }
        let stamp = FileInfo::at(index_path(&self.path)).ok()?.stamp;
        Some((stamp.len, stamp.modified))
    }
}

/// The archives at one moment.
#[derive(Default)]
pub struct Snapshot {
    pub entries: Vec<Arc<Entry>>,
    /// Why each new file of a folder that is left out cannot be opened. It may still be being copied.
    left_out: Vec<String>,
}

impl Snapshot {
    pub fn games(&self) -> Query {
        Query::Chain(self.entries.iter().map(|entry| entry.games.clone()).collect())
    }

    pub fn with_fingerprint(&self, fingerprint: u128) -> &Entry {
        let entry = self.entries.iter().find(|entry| entry.fingerprint == fingerprint);
        entry.expect("a query gives only games of its own archives")
    }

    /// A text that changes whenever an archive or an index does, so that the page can follow.
    pub fn version(&self) -> String {
        let mut hasher = DefaultHasher::new();
        for entry in &self.entries {
            (&entry.path, entry.fingerprint, entry.index_version()).hash(&mut hasher);
        }
        self.left_out.hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    /// What makes answers slow or incomplete, and how to mend it.
    pub fn advice(&self) -> Result<Vec<String>> {
        let mut advice = self.left_out.clone();
        if self.entries.is_empty() {
            advice.push("there are no archives yet; `p16 pack` and `p16 mirror` make them".into());
        }
        let mut unindexed = Vec::new();
        for entry in &self.entries {
            let name = display_name(&entry.path);
            if entry.info.partial {
                advice.push(format!("{name} is partial, so games may be missing"));
            }
            if entry.index_bytes()?.is_none() {
                unindexed.push(name);
            }
        }
        let effect = "no current index, so each position takes a scan";
        advice.extend(match &unindexed[..] {
            [] => None,
            [name] => Some(format!("{name} has {effect}; `p16 index {name}` makes one")),
            [name, others @ ..] => Some(format!(
                "{name} and {} more have {effect}; `p16 index` takes archives or their folder",
                others.len()
            )),
        });
        Ok(advice)
    }
}

pub struct Served {
    /// Archives, or folders of them.
    paths: Vec<PathBuf>,
    log: Warnings,
    /// The last snapshot, and until when it serves without another look.
    latest: Mutex<(Arc<Snapshot>, Instant)>,
}

impl Served {
    /// Fails if any archive cannot be opened.
    pub fn open(paths: Vec<PathBuf>, log: Warnings) -> Result<Served> {
        let snapshot = look(&paths, &Snapshot::default(), Err)?;
        Ok(Served { paths, log, latest: Mutex::new((Arc::new(snapshot), Instant::now())) })
    }

    fn latest(&self) -> MutexGuard<'_, (Arc<Snapshot>, Instant)> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn current(&self) -> Result<Arc<Snapshot>> {
        let (snapshot, expiry) = &mut *self.latest();
        if Instant::now() >= *expiry {
            let leave_out =
                |error| Ok(format!("a file is left out, which may still be being copied: {error}"));
            *snapshot = Arc::new(look(&self.paths, snapshot, leave_out)?);
            snapshot.left_out.iter().for_each(|warning| self.log.send(warning));
            if self.paths.iter().any(|path| is_address(path)) {
                *expiry = Instant::now() + REMOTE_INTERVAL;
            }
        }
        Ok(Arc::clone(snapshot))
    }

    /// After a failure, which may mean that an archive on a server was replaced.
    pub fn expire(&self) {
        self.latest().1 = Instant::now();
    }
}

fn stamp_of(path: &Path) -> Result<Option<Stamp>> {
    if is_address(path) {
        return Ok(None);
    }
    let metadata =
        (!is_standard(path)).then(|| FileInfo::at(path)).transpose().at(path.display())?;
    let Some(metadata) = metadata.filter(|metadata| metadata.is_file) else {
        return Err(Error::at(ErrorKind::BadInput, display_name(path), "is not a regular file"));
    };
    Ok(Some(metadata.stamp))
}

/// `leave_out` is asked about each new file of a local folder that cannot be opened. If the file
/// was served before, an answer without it would pass for a whole one, so that is an error.
fn look(
    paths: &[PathBuf],
    before: &Snapshot,
    leave_out: impl Fn(Error) -> Result<String>,
) -> Result<Snapshot> {
    let known: HashMap<&Path, &Arc<Entry>> =
        before.entries.iter().map(|entry| (&*entry.path, entry)).collect();
    let mut snapshot = Snapshot::default();
    let mut seen = SeenFiles::default();
    for given in paths {
        let is_local_folder = !is_address(given) && given.is_dir();
        let archives = match Selection::archives_at(given) {
            // A mirror starts empty.
            Err(error) if is_local_folder && error.kind() == ErrorKind::Io(NotFound) => continue,
            archives => archives?,
        };
        for path in archives.into_iter().filter(|path| seen.is_new(path)) {
            let stays_open = snapshot.entries.len() < MOST_OPEN;
            let (was_served, checked) = (known.contains_key(&*path), path.clone());
            let entry = stamp_of(&path).and_then(|stamp| match known.get(&*path) {
                Some(&entry)
                    if stamp.is_some()
                        && entry.stamp == stamp
                        && entry.open.is_some() == stays_open =>
                {
                    Ok(Arc::clone(entry))
                }
                _ => Entry::open(path, stamp, stays_open).map(Arc::new),
            });
            match entry {
                Ok(entry) => snapshot.entries.push(entry),
                // It was deleted since the folder was listed.
                Err(_) if is_local_folder && FileInfo::of_link(&checked).is_err() => {}
                Err(error) if is_local_folder && !was_served => {
                    snapshot.left_out.push(leave_out(error)?)
                }
                Err(error) => return Err(error),
            }
        }
    }
    Ok(snapshot)
}
