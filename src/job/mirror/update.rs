//! Brings one month up to date. Its dump is packed and proved in a work folder, and only then does
//! the archive get its name and its record.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::install::{Fate, Succession, is_unsound};
use super::record::{Holding, Record, Refused, Totals, stamp_of};
use super::site::Site;
use super::space::Space;
use super::{MirrorOptions, Month, MonthReport, Observer};
use crate::archive::Archive;
use crate::job::index::has_index;
use crate::job::pack::snapshot::InputSnapshot;
use crate::job::pack::text_hash::check_sha256;
use crate::job::publish::ReplacedFile;
use crate::job::{Job, PackOptions, Packed};
use crate::storage::{Content, Output, PARTIAL_EXTENSION, remote};
use crate::sys::{sync_file_at, sync_folder_of};
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_codec::Level;
use p16_read::archive::Info;

/// A dump is tens of gigabytes, so one that keeps coming out wrong is not fetched over and over.
const MAX_WHOLE_DOWNLOADS: usize = 2;

pub struct Update<'a, 'b> {
    job: &'a mut Job<'b>,
    options: &'a MirrorOptions,
    site: &'a Site,
    observer: &'a dyn Observer,
    month: Month,
    /// Whether an archive is replaced even if games are lost with it.
    is_forced: bool,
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

impl<'a, 'b> Update<'a, 'b> {
    pub fn new(
        job: &'a mut Job<'b>,
        options: &'a MirrorOptions,
        site: &'a Site,
        observer: &'a dyn Observer,
        month: Month,
        is_forced: bool,
    ) -> Update<'a, 'b> {
        let stem = month.stem(options.variant);
        let work = options.state().join(format!("{stem}.work"));
        Update {
            job,
            options,
            site,
            observer,
            month,
            is_forced,
            archive: options.folder.join(format!("{stem}.p16a")),
            record: options.state().join(format!("{stem}.json")),
            staged: work.join(format!("{stem}.{}.p16a", options.level.name())),
            work,
        }
    }

    /// `sha256` and `games` are what the site gives for the month's dump.
    pub fn run(mut self, sha256: Option<[u8; 32]>, games: Option<u64>) -> MonthReport {
        let state = self.inspect(sha256, games);
        let reason = if let Ok(State::ToFetch(reason)) = state { Some(reason) } else { None };
        let games = state.and_then(|state| self.act(state, sha256));
        let (download_bytes, space) = match games {
            Ok(None) => {
                let bytes = self.site.dump_bytes(self.month);
                (bytes, bytes.map(self.space_of_dump()).unwrap_or_default())
            }
            Ok(Some(_)) if self.options.is_dry_run && self.options.indexes => {
                (None, self.space_of_missing_index().ok().flatten().unwrap_or_default())
            }
            _ => (None, Space::default()),
        };
        MonthReport {
            month: self.month,
            archive: self.archive,
            reason,
            games,
            download_bytes,
            space,
        }
    }

    /// Whether the month gets an index once it is fetched.
    fn gets_index(&self) -> bool {
        self.options.indexes || has_index(&self.archive)
    }

    /// The space that the month takes, by the length of its dump.
    fn space_of_dump(&self) -> impl Fn(u64) -> Space + Send + Sync + use<> {
        let (month, level, gets_index) = (self.month, self.options.level, self.gets_index());
        move |bytes| Space::of_dump(bytes, month, level, gets_index)
    }

    /// `None` if the archive has a current index.
    fn space_of_missing_index(&self) -> Result<Option<Space>> {
        let archive = Archive::open(&self.archive)?;
        let is_current = archive.index_info()?.is_some_and(|index| index.current);
        let level = archive.info().level.unwrap_or(Level::Best);
        Ok((!is_current).then(|| Space::of_index(archive.len(), level)))
    }

    fn note(&self, message: impl std::fmt::Display) {
        self.observer.note(&format!("{}: {message}", self.archive.display()));
    }

    fn save(&self, record: &Record) -> Result<()> {
        if self.options.is_dry_run { Ok(()) } else { record.save(&self.record) }
    }

    fn inspect(&mut self, sha256: Option<[u8; 32]>, games: Option<u64>) -> Result<State> {
        if !self.archive.try_exists().at(self.archive.display())? {
            return Ok(State::ToFetch("missing"));
        }
        let record = Record::load(&self.record)?;
        let examined = match (record.sha256(), sha256) {
            _ if record.pending => return Ok(State::ToFetch("unfinished")),
            (Some(old), Some(listed)) if old != listed => Ok(State::ToFetch("published again")),
            (Some(_), _) => self.examine(&record),
            (None, Some(listed)) if self.options.adopts => self.adopt(listed, games),
            (None, _) => Ok(State::ToFetch("of unknown origin")),
        };
        match examined {
            Err(error) if is_unsound(&error) => {
                self.observer.warn(&error.to_string());
                // Only a full reading may have shown it, and the next run must not forget.
                self.save(&Record { pending: true, ..record })?;
                Ok(State::ToFetch("damaged"))
            }
            state => state,
        }
    }

    /// Opens the archive, and fails unless it is sound and whole.
    fn open_sound(&mut self, in_full: bool) -> Result<Archive> {
        if in_full {
            self.job.verify_games(&self.archive)?;
        }
        let archive = Archive::open(&self.archive)?;
        if archive.table().is_partial {
            return Err(Error::at(
                ErrorKind::Mismatch,
                self.archive.display(),
                "marked as partial",
            ));
        }
        Ok(archive)
    }

    /// Checks that the archive still holds the dump of its record.
    fn examine(&mut self, record: &Record) -> Result<State> {
        let stamp = Some(stamp_of(&self.archive)?);
        let is_touched = record.stamp != stamp;
        let archive = self.open_sound(is_touched || self.options.verifies)?;
        if !is_touched && (record.changed || record.totals == Some(Totals::of(&archive))) {
            return Ok(State::UpToDate(archive.info()));
        }
        let holding = record.holding(&archive)?;
        if holding == Holding::Other {
            let cause = "no longer holds the games of its dump";
            return Err(Error::at(ErrorKind::Mismatch, self.archive.display(), cause));
        }
        let changed = holding == Holding::Changed;
        if changed {
            self.note("games were appended to it or removed from it; it is kept");
        }
        self.save(&Record { stamp, changed, ..record.clone() })?;
        Ok(State::UpToDate(archive.info()))
    }

    /// Takes a sound archive for that of the dump, unless the site counts other games.
    fn adopt(&mut self, sha256: [u8; 32], games: Option<u64>) -> Result<State> {
        let stamp = Some(stamp_of(&self.archive)?);
        let archive = self.open_sound(true)?;
        if let Some(games) = games.filter(|&games| games != archive.len()) {
            let (name, found) = (self.archive.display(), archive.len());
            self.observer.warn(&format!(
                "{name}: not adopted: it has {found} games, and the site counts {games}"
            ));
            return Ok(State::ToFetch("of unknown origin"));
        }
        self.save(&Record { stamp, adopted: true, ..Record::of_dump(sha256, &archive)? })?;
        Ok(State::UpToDate(archive.info()))
    }

    /// Fails if an earlier run has fetched this dump, and this archive was in its way.
    fn check_not_refused(&self, sha256: [u8; 32]) -> Result<()> {
        match Record::load(&self.record)?.refused.filter(|_| !self.is_forced) {
            Some(Refused { sha256: refused, stamp, error })
                if refused == hex::encode(sha256)
                    && stamp_of(&self.archive).ok() == Some(stamp) =>
            {
                Err(Error::new(ErrorKind::Io(io::ErrorKind::AlreadyExists), error))
            }
            _ => Ok(()),
        }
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
            (State::ToFetch(reason), Some(sha256)) => {
                self.check_not_refused(sha256)?;
                if self.options.is_dry_run {
                    return Ok(None);
                }
                self.note(format_args!("{reason}; fetching it"));
                // An empty folder goes, and one with a checkpoint stays.
                self.fetch(sha256).inspect_err(|_| _ = fs::remove_dir(&self.work))?
            }
        };
        if sha256.is_some() {
            unless_missing(fs::remove_dir_all(&self.work), &self.work)?;
        }
        if self.options.indexes || is_fetched && has_index(&self.archive) {
            self.index(is_fetched)?;
        }
        Ok(Some(info.games))
    }

    /// Any old archive stays until the new one is proved, and for good if it holds the same text.
    fn fetch(&mut self, listed: [u8; 32]) -> Result<Info> {
        self.clear_work_folder()?;
        let sha256 = self.download(listed)?;
        let mut record = Record::of_dump(sha256, &Archive::open(&self.staged)?)?;
        // The lock keeps an append from slipping in between the look at the archive and the rename.
        let _lock = Output::open(&self.archive, Content::Binary, &[] as &[&Path], true)?;
        let (old, old_record) = (ReplacedFile::at(&self.archive)?, Record::load(&self.record)?);
        let succession = Succession {
            old: (&self.archive, &old_record),
            new: (&self.staged, &record),
            is_forced: self.is_forced,
        };
        match succession.fate(self.job)? {
            Fate::Kept(holding) => record.changed = holding == Holding::Changed,
            Fate::InTheWay(error) => {
                fs::remove_file(&self.staged).at(self.staged.display())?;
                let message = format!("{error}; move it away, or replace it with -f");
                let (sha256, stamp) = (hex::encode(sha256), stamp_of(&self.archive)?);
                let refused = Some(Refused { sha256, stamp, error: message.clone() });
                self.save(&Record { refused, ..old_record })?;
                return Err(Error::new(error.kind(), message));
            }
            fate => {
                self.save(&Record { pending: true, ..old_record.clone() })?;
                old.check_unchanged()?;
                if let Some(aside) = succession.install(matches!(fate, Fate::SetAside))? {
                    let (name, aside) = (self.archive.display(), aside.display());
                    self.observer.warn(&format!(
                        "{name}: the old archive may hold other games, and is kept as {aside}"
                    ));
                }
            }
        }
        let synced = sync_file_at(&self.archive);
        synced.and_then(|()| sync_folder_of(&self.archive)).at(self.archive.display())?;
        self.save(&Record { stamp: Some(stamp_of(&self.archive)?), ..record })?;
        let info = Archive::open(&self.archive)?.info();
        self.note(format_args!("verified, {} games", info.games));
        self.job.refresh_catalog(&self.archive).map(|()| info)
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

    /// Makes the staged archive. Returns the SHA-256 of its dump.
    fn download(&mut self, mut listed: [u8; 32]) -> Result<[u8; 32]> {
        let address = self.site.dump(self.month);
        // The first answer of the site gives the length, so the check takes no request of its own.
        let (space, archive) = (self.space_of_dump(), self.archive.clone());
        let partial = self.staged.with_added_extension(PARTIAL_EXTENSION);
        let check =
            move |bytes| space(bytes).check(&archive, partial.metadata().map_or(0, |it| it.len()));
        let downloader = self.site.downloader(self.month)?.checking_length(check);
        let input = InputSnapshot::of_download(&address, Arc::new(downloader));
        let options =
            PackOptions { proves_download: true, index: self.gets_index(), ..PackOptions::new() };
        let options = options.level(self.options.level);
        let mut downloads = 0;
        loop {
            downloads += 1;
            let packed = self.job.pack_without_index(vec![input.clone()], &self.staged, &options);
            let error = match packed.and_then(|packed| self.check_dump(packed, &mut listed)) {
                Ok(()) => return Ok(listed),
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

    fn check_dump(&self, packed: Packed, listed: &mut [u8; 32]) -> Result<()> {
        let found = packed.sha256.expect("a download that is proved is hashed");
        // A long run's checksums may be older than the file.
        if found != *listed
            && let Ok(checksums) = self.site.checksums()
        {
            *listed = *checksums.get(&self.month.dump(self.options.variant)).unwrap_or(listed);
        }
        check_sha256(&self.site.dump(self.month), found, *listed)?;
        packed.omission.map_or(Ok(()), |loss| Err(Error::new(ErrorKind::BadInput, loss)))
    }

    /// Only `--verify` reads all of an index that seems current.
    fn index(&mut self, is_fetched: bool) -> Result<()> {
        let space = self.space_of_missing_index()?;
        // A month that was just packed was checked as a whole, and part of its scratch is in use.
        space.iter().filter(|_| !is_fetched).try_for_each(|space| space.check(&self.archive, 0))?;
        if (space.is_some() || self.options.verifies) && !self.job.index(&self.archive)?.skipped {
            self.note("indexed");
        }
        Ok(())
    }
}
