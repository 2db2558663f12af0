//! Safe output. A file is written beside its final name under a lock, synced, and renamed,
//! so that name holds the old file or the whole new one, whenever the process dies.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::background::BackgroundWriter;
use super::sink::Sink;
use crate::error::{At, Error, ErrorKind, Result};
use crate::path::{is_standard, system_path};

const PARTIAL_SUFFIX: &str = ".p16-partial";
const RESUME_SUFFIX: &str = ".p16-resume";
/// From this length on, an output is worth writing past the page cache.
const LARGE: u64 = 32 << 20;
/// The disk gets one such write at a time, so they are long.
const DIRECT_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Text,
    /// Never written to a terminal.
    Binary,
}

pub struct Output {
    name: String,
    /// It is dropped first, so that nothing is written once the lock is gone.
    behind: Option<BackgroundWriter>,
    /// `None` for a pipe or a device. It is dropped before `sink`, and so under the lock.
    staging: Option<Staging>,
    sink: Sink,
}

struct Staging {
    target: PathBuf,
    overwrite: bool,
    /// Whether the leftovers stay when this is dropped.
    keep: bool,
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    a.is_file() && (a.dev(), a.ino()) == (b.dev(), b.ino())
}

impl Staging {
    fn check_is_free(&self, name: &str) -> Result<()> {
        if self.overwrite || self.target.symlink_metadata().is_err() {
            return Ok(());
        }
        Err(Error::at(ErrorKind::Io(io::ErrorKind::AlreadyExists), name, "already exists"))
    }

    /// Opens the partial file as it is, and locks it. The system drops the lock with the process.
    fn lock(&self, name: &str) -> Result<File> {
        let partial = with_suffix(&self.target, PARTIAL_SUFFIX);
        loop {
            let mut options = File::options();
            options.read(true).write(true).create(true).custom_flags(libc::O_NOFOLLOW);
            let file = options.open(&partial).at(name)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => {
                    return Err(Error::at(ErrorKind::Busy, name, "another run is writing it"));
                }
                Err(TryLockError::Error(error)) => {
                    return Err(Error::io(format_args!("{name}: cannot lock it"), &error));
                }
            }
            let locked = file.metadata().at(name)?;
            if !locked.is_file() {
                return Err(Error::argument(format_args!("{}: is in the way", partial.display())));
            }
            // The last holder may have renamed or removed the file before it let go.
            if partial.metadata().is_ok_and(|now| is_same_file(&now, &locked)) {
                return Ok(file);
            }
        }
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if !self.keep {
            for suffix in [RESUME_SUFFIX, PARTIAL_SUFFIX] {
                _ = fs::remove_file(with_suffix(&self.target, suffix));
            }
        }
    }
}

impl Output {
    /// Takes hold of an output, and leaves what an earlier run wrote until `start_at`.
    pub fn open(
        path: &Path,
        content: Content,
        inputs: &[impl AsRef<Path>],
        overwrite: bool,
    ) -> Result<Output> {
        let is_stdout = is_standard(path) || path == Path::new("/dev/stdout");
        let name = if is_stdout { "stdout".to_owned() } else { path.display().to_string() };
        let existing = if is_stdout { Path::new("/dev/stdout") } else { path }.metadata().ok();
        // A link is followed, as a shell would follow it.
        let target = if path.is_symlink() { fs::canonicalize(path).ok() } else { None }
            .unwrap_or_else(|| path.to_owned());
        let leftovers = [PARTIAL_SUFFIX, RESUME_SUFFIX]
            .map(|suffix| with_suffix(&target, suffix).metadata().ok());
        for input in inputs {
            let Ok(metadata) = system_path(input.as_ref()).metadata() else { continue };
            if leftovers
                .iter()
                .chain([&existing])
                .flatten()
                .any(|written| is_same_file(written, &metadata))
            {
                let input = input.as_ref().display();
                return Err(Error::at(
                    ErrorKind::BadInput,
                    name,
                    format_args!("writing it would overwrite the input {input}"),
                ));
            }
        }
        let (file, staging) = if is_stdout {
            (io::stdout().as_fd().try_clone_to_owned().at(&name)?.into(), None)
        } else if existing.is_some_and(|existing| !existing.is_file()) {
            (File::options().write(true).open(path).at(&name)?, None)
        } else {
            let mut staging = Staging { target, overwrite, keep: true };
            staging.check_is_free(&name)?;
            let file = staging.lock(&name)?;
            staging.keep = false;
            (file, Some(staging))
        };
        if content == Content::Binary && file.is_terminal() {
            return Err(Error::argument(format_args!(
                "{name}: is a terminal, and the output is binary"
            )));
        }
        Ok(Output { name, behind: None, staging, sink: Sink::new(Arc::new(file)) })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where the unfinished file and the notes for resuming it are, if the output is a file.
    pub fn leftovers(&self) -> Option<[PathBuf; 2]> {
        let target = &self.staging.as_ref()?.target;
        Some([PARTIAL_SUFFIX, RESUME_SUFFIX].map(|suffix| with_suffix(target, suffix)))
    }

    /// Keeps that much of what an earlier run wrote.
    pub fn start_at(&mut self, len: u64) -> Result<()> {
        let Some([_, notes]) = self.leftovers() else { return Ok(()) };
        if len == 0 {
            _ = fs::remove_file(notes);
        }
        self.sink.start_at(len).at(&self.name)
    }

    /// Hands all further writes to another thread, so many bytes at a time. `flush` waits for it.
    pub fn write_behind(&mut self, step: usize) -> Result<()> {
        self.behind = Some(BackgroundWriter::new(self.sink.clone(), step).at(&self.name)?);
        Ok(())
    }

    /// Readies an empty output for about this many bytes.
    pub fn size_hint(&mut self, len: u64) -> Result<()> {
        if len < LARGE || self.staging.is_none() {
            return Ok(());
        }
        self.sink.bypass_cache();
        self.write_behind(DIRECT_BYTES)
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).at(&self.name)
    }

    /// Gives up, and leaves the leftovers for a later run.
    pub fn abandon(mut self) {
        self.staging.iter_mut().for_each(|staging| staging.keep = true);
    }

    /// Waits until all is on the disk.
    pub fn sync(&mut self) -> Result<()> {
        self.flush().at(&self.name)?;
        self.staging.as_ref().map_or(Ok(()), |_| self.sink.sync().at(&self.name))
    }

    /// Makes the next reader of a synced file go to the disk for it.
    pub fn drop_from_cache(&self) {
        self.sink.advise_done(0, 0);
    }

    /// Gives the file its final name.
    pub fn commit(mut self) -> Result<()> {
        self.sync()?;
        let (Some([partial, notes]), Some(staging)) = (self.leftovers(), &mut self.staging) else {
            return Ok(());
        };
        staging.check_is_free(&self.name)?;
        _ = fs::remove_file(notes);
        fs::rename(partial, &staging.target).at(&self.name)?;
        // From here on, a file of the partial name is another run's.
        staging.keep = true;
        let folder = staging.target.parent().filter(|folder| *folder != Path::new(""));
        match File::open(folder.unwrap_or(Path::new("."))).and_then(|folder| folder.sync_all()) {
            // Some file systems cannot sync a folder, and a write-only folder cannot be opened.
            Err(error) if matches!(error.raw_os_error(), Some(libc::EINVAL | libc::EACCES)) => {
                Ok(())
            }
            synced => synced.at(&self.name),
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.behind {
            Some(behind) => behind.write(bytes),
            None => self.sink.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.behind.as_mut().map_or(Ok(()), BackgroundWriter::flush)
    }
}
