//! Keeps a folder of archives in step with the monthly Lichess dumps, as `docs/cron.md` describes.
//! This file goes through the months, and `update` brings one of them up to date.

mod install;
mod month;
mod record;
mod site;
mod space;
mod update;

pub use month::{Month, VARIANTS};
pub use site::parse_base_url;
pub use space::{Space, free_bytes};

use std::fs::{self, File, TryLockError};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::Job;
use crate::path::{display_name, is_address};
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_codec::Level;
use p16_read::Warnings;
use site::Site;
use update::Update;

/// The flags of `p16 mirror`.
#[expect(missing_docs, reason = "the command's help describes them")]
pub struct MirrorOptions {
    pub folder: PathBuf,
    pub variant: &'static str,
    pub months: RangeInclusive<Month>,
    pub level: Level,
    pub base_url: Option<String>,
    pub trusts_redirects: bool,
    pub verifies: bool,
    pub adopts: bool,
    pub is_dry_run: bool,
    pub indexes: bool,
    pub timeout: Duration,
    pub retries: u32,
    pub retry_wait: Duration,
}

/// Hears how a run goes. A download calls `note` from a thread of its own.
pub trait Observer: Send + Sync {
    /// What the run is doing.
    fn note(&self, message: &str);
    /// Something is wrong, though no month has failed by it.
    fn warn(&self, message: &str);
    /// A month is finished, for better or worse.
    fn month(&self, report: &MonthReport);
}

/// What became of one month.
pub struct MonthReport {
    /// The month.
    pub month: Month,
    /// Where its archive is, or would be.
    pub archive: PathBuf,
    /// Why it was to be fetched, if it was.
    pub reason: Option<&'static str>,
    /// The games of its archive, unless a dry run has left that to be fetched.
    pub games: Result<Option<u64>>,
    /// In a dry run: the length of its dump, if that is to be fetched and the site gives it.
    pub download_bytes: Option<u64>,
    /// In a dry run: what its archive and its index would add to the disk, as far as that is known.
    pub space: Space,
}

impl MirrorOptions {
    /// The folder of the records, the locks and the unfinished archives.
    fn state(&self) -> PathBuf {
        self.folder.join(".mirror-lichess")
    }

    /// The system releases the lock when the file is closed or the process ends.
    fn lock(&self) -> Result<File> {
        let state = self.state();
        fs::create_dir_all(&state).at(state.display())?;
        let path = state.join(format!("{}.lock", self.variant));
        let file =
            File::options().read(true).append(true).create(true).open(&path).at(path.display())?;
        match crate::sys::try_lock(&file) {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => {
                let cause = "another run is at work in it";
                Err(Error::at(ErrorKind::Busy, self.folder.display(), cause))
            }
            Err(TryLockError::Error(error)) => Err(Error::io(path.display(), &error)),
        }
    }
}

/// Brings each listed month of the range up to date, oldest first. A month's failure is reported
/// to the observer, and does not stop the rest unless the disk is full.
pub fn run(job: Job<'_>, options: &MirrorOptions, observer: Arc<dyn Observer>) -> Result<()> {
    if is_address(&options.folder) {
        let cause = "a mirror is kept in a folder; --base-url names the site";
        return Err(Error::at(ErrorKind::InvalidArgument, display_name(&options.folder), cause));
    }
    let is_forced = job.overwrite;
    let mut job = job.overwrite(false);
    let _lock = (!options.is_dry_run).then(|| options.lock()).transpose()?;
    let on_retry = Arc::clone(&observer);
    let site = Site::new(options, Warnings::to(move |message| on_retry.note(message)))?;
    let (months, warning) = site.months()?;
    warning.iter().for_each(|warning| observer.warn(warning));
    let checksums = site.checksums()?;
    let counts = if options.adopts { site.counts()? } else { Default::default() };
    for month in months.into_iter().filter(|month| options.months.contains(month)) {
        let dump = month.dump(options.variant);
        let (sha256, games) = (checksums.get(&dump).copied(), counts.get(&dump).copied());
        let update = Update::new(&mut job, options, &site, &*observer, month, is_forced);
        let report = update.run(sha256, games);
        if let Err(error) = &report.games
            && matches!(error.kind(), ErrorKind::Busy | ErrorKind::Cancelled)
        {
            return Err(error.clone());
        }
        observer.month(&report);
        let is_full =
            |error: &Error| error.kind() == ErrorKind::Io(std::io::ErrorKind::StorageFull);
        if report.games.as_ref().is_err_and(is_full) {
            break;
        }
    }
    // An earlier run may have been killed between an archive and the catalog.
    if options.is_dry_run { Ok(()) } else { job.refresh_catalog_in(&options.folder) }
}
