//! Brings one month up to date. Its dump is packed and proved in a work folder, and only then does
//! the archive get its name and its record.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::record::Record;
use super::site::Site;
use super::{MirrorOptions, Month, MonthReport, Observer};
use crate::archive::{Archive, Info};
use crate::error::{At, Error, ErrorKind, Result};
use crate::job::index::has_index;
use crate::job::pack::check_sha256;
use crate::job::snapshot::InputSnapshot;
use crate::job::{Job, PackOptions, Packed};
use crate::storage::{remote, sync_folder_of};

/// A dump is tens of gigabytes, so one that keeps coming out wrong is not fetched over and over.
const MAX_WHOLE_DOWNLOADS: usize = 2;

pub struct Update<'a, 'b> {
    job: &'a mut Job<'b>,
    options: &'a MirrorOptions,
    site: &'a Site,
    observer: &'a dyn Observer,
    month: Month,
    archive: PathBuf,
    record: PathBuf,
    work: PathBuf,
    /// The new archive, in the work folder.
    staged: PathBuf,
}

enum State {
    UpToDate(Info),
    /// With the reason.
    ToFetch(&'static str),
}

fn unless_missing(removed: io::Result<()>, path: &Path) -> Result<()> {
    match removed {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.at(path.display()),
    }
}

/// Whether an error speaks against an archive, and not only against this reading of it.
fn is_unsound(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Damaged | ErrorKind::NotArchive | ErrorKind::Mismatch)
}

impl<'a, 'b> Update<'a, 'b> {
    pub fn new(
        job: &'a mut Job<'b>,
        options: &'a MirrorOptions,
        site: &'a Site,
        observer: &'a dyn Observer,
        month: Month,
    ) -> Update<'a, 'b> {
        let stem = month.stem(options.variant);
        let work = options.state().join(format!("{stem}.work"));
        Update {
            job,
            options,
            site,
            observer,
            month,
            archive: options.folder.join(format!("{stem}.p16a")),
            record: options.state().join(format!("{stem}.json")),
            staged: work.join(format!("{stem}.{}.p16a", options.level.name())),
            work,
        }
    }

    /// `sha256` is what the site gives for the month's dump.
    pub fn run(mut self, sha256: Option<[u8; 32]>) -> MonthReport {
        let state = self.inspect(sha256);
        let reason = if let Ok(State::ToFetch(reason)) = state { Some(reason) } else { None };
        let games = state.and_then(|state| self.act(state, sha256));
        MonthReport { month: self.month, archive: self.archive, reason, games }
    }

    fn note(&self, message: impl std::fmt::Display) {
        self.observer.note(&format!("{}: {message}", self.archive.display()));
    }

    fn save(&self, record: &Record) -> Result<()> {
        if self.options.is_dry_run { Ok(()) } else { record.save(&self.record) }
    }

    fn inspect(&mut self, sha256: Option<[u8; 32]>) -> Result<State> {
        if !self.archive.try_exists().at(self.archive.display())? {
            return Ok(State::ToFetch("missing"));
        }
        let record = Record::load(&self.record)?;
        let is_touched = match &record {
            Some(record) if record.is_pending() => return Ok(State::ToFetch("unfinished")),
            Some(record) if sha256.is_some() && sha256 != record.sha256() => {
                return Ok(State::ToFetch("published again"));
            }
            Some(record) => !record.has_stamp_of(&self.archive)?,
            None if self.options.adopts && sha256.is_some() => true,
            None => return Ok(State::ToFetch("of unknown origin")),
        };
        let info = match self.examine(record.as_ref(), is_touched || self.options.verifies) {
            Err(error) if is_unsound(&error) => {
                self.observer.warn(&error.to_string());
                // Only a full reading may have shown it, and the next run must not forget.
                self.save(&Record::pending())?;
                return Ok(State::ToFetch("damaged"));
            }
            info => info?,
        };
        if let Some(sha256) = sha256.or(record.and_then(|it| it.sha256())).filter(|_| is_touched) {
            self.save(&Record::done(sha256, &self.archive, &info)?)?;
        }
        Ok(State::UpToDate(info))
    }

    /// The totals of the archive, if it is sound, whole, and as its record says.
    fn examine(&mut self, record: Option<&Record>, in_full: bool) -> Result<Info> {
        let info = match in_full {
            true => self.job.verify_games(&self.archive)?,
            false => Archive::open(&self.archive)?.info(),
        };
        let cause = if info.partial {
            "marked as partial"
        } else if record.is_some_and(|record| !record.has_totals_of(&info)) {
            "no longer holds the games of its dump"
        } else {
            return Ok(info);
        };
        Err(Error::at(ErrorKind::Mismatch, self.archive.display(), cause))
    }

    fn act(&mut self, state: State, sha256: Option<[u8; 32]>) -> Result<Option<u64>> {
        let is_fetched = matches!(state, State::ToFetch(_));
        let info = match (state, sha256) {
            (State::UpToDate(info), _) if self.options.is_dry_run => return Ok(Some(info.games)),
            (State::UpToDate(info), _) => info,
            (State::ToFetch(_), None) => {
                let cause = "not fetched, since it has no checksum";
                return Err(Error::at(
                    ErrorKind::BadInput,
                    self.site.dump(self.month).display(),
                    cause,
                ));
            }
            (State::ToFetch(_), _) if self.options.is_dry_run => return Ok(None),
            (State::ToFetch(reason), Some(sha256)) => {
                self.note(format_args!("{reason}; fetching it"));
                // An empty folder goes, and one with a checkpoint stays.
                self.fetch(sha256).inspect_err(|_| _ = fs::remove_dir(&self.work))?
            }
        };
        if sha256.is_some() {
            unless_missing(fs::remove_dir_all(&self.work), &self.work)?;
        }
        if self.options.indexes || is_fetched && has_index(&self.archive) {
            self.index()?;
        }
        Ok(Some(info.games))
    }

    /// Any old archive stays until the new one is proved, and for good if it holds the same text.
    fn fetch(&mut self, listed: [u8; 32]) -> Result<Info> {
        self.clear_work_folder()?;
        let (mut info, sha256) = self.download(listed)?;
        match self.equal_old_archive() {
            Ok(old) => info = old,
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(_) => {
                self.save(&Record::pending())?;
                fs::rename(&self.staged, &self.archive).at(self.archive.display())?;
            }
        }
        let synced = fs::File::open(&self.archive).and_then(|archive| archive.sync_all());
        synced.and_then(|()| sync_folder_of(&self.archive)).at(self.archive.display())?;
        self.save(&Record::done(sha256, &self.archive, &info)?)?;
        self.note(format_args!("verified, {} games", info.games));
        Ok(info)
    }

    /// Leaves only what `pack` can go on from: not another level's work, nor a stored dump.
    fn clear_work_folder(&self) -> Result<()> {
        fs::create_dir_all(&self.work).at(self.work.display())?;
        let unfinished = self.staged.with_added_extension("p16-");
        for entry in self.work.read_dir().at(self.work.display())? {
            let path = entry.at(self.work.display())?.path();
            let [name, start] = [&path, &unfinished].map(|it| it.as_os_str().as_encoded_bytes());
            if !name.starts_with(start) {
                fs::remove_file(&path).at(path.display())?;
            }
        }
        Ok(())
    }

    /// Makes the staged archive. Returns its totals, and the SHA-256 of its dump.
    fn download(&mut self, mut listed: [u8; 32]) -> Result<(Info, [u8; 32])> {
        let address = self.site.dump(self.month);
        let input = InputSnapshot::of_download(&address, self.site.downloader(self.month)?);
        let options = PackOptions { proves_download: true, ..PackOptions::new() };
        let options = options.level(self.options.level);
        let mut downloads = 0;
        loop {
            downloads += 1;
            let packed = self.job.pack_without_index(vec![input.clone()], &self.staged, &options);
            let error = match packed.and_then(|packed| self.check_dump(packed, &mut listed)) {
                Ok(info) => return Ok((info, listed)),
                Err(error) => error,
            };
            unless_missing(fs::remove_file(&self.staged), &self.staged)?;
            // Bytes that were spoilt on the way mostly fail long before their checksum is known.
            let may_be_spoilt = remote::has_changed(&error)
                || matches!(
                    error.kind(),
                    ErrorKind::Mismatch | ErrorKind::BrokenStream | ErrorKind::BadInput
                );
            if !may_be_spoilt || downloads == MAX_WHOLE_DOWNLOADS {
                return Err(error);
            }
            self.observer.note(&format!("{error}; fetching it again"));
        }
    }

    fn check_dump(&self, packed: Packed, listed: &mut [u8; 32]) -> Result<Info> {
        let found = packed.sha256.expect("a download that is proved is hashed");
        // A long run's checksums may be older than the file.
        if found != *listed
            && let Ok(checksums) = self.site.checksums()
        {
            *listed = *checksums.get(&self.month.dump(self.options.variant)).unwrap_or(listed);
        }
        check_sha256(&self.site.dump(self.month), found, *listed)?;
        match packed.warnings.first() {
            Some(loss) => Err(Error::new(ErrorKind::BadInput, loss)),
            None => Ok(packed.info),
        }
    }

    /// The totals of the archive that is there already, unless it differs from the staged one.
    fn equal_old_archive(&mut self) -> Result<Info> {
        self.examine(None, false)?;
        let (old, new) = (Archive::open(&self.archive)?, Archive::open(&self.staged)?);
        self.job.check_same_text(&old, &new, &self.job.runner.pool()?)?;
        self.job.each_sealed(&old, |_| Ok(())).map(|()| old.info())
    }

    /// Only `--verify` reads all of an index that seems current.
    fn index(&mut self) -> Result<()> {
        let is_current = Archive::open(&self.archive)?.index_info()?.is_some_and(|it| it.current);
        if (!is_current || self.options.verifies) && !self.job.index(&self.archive)?.skipped {
            self.note("indexed");
        }
        Ok(())
    }
}
