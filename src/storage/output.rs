//! Safe output. A file is written beside its final name under a lock, synced, and renamed,
//! so that name holds the old file or the whole new one, whenever the process dies.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::FileStorage;
use super::background::BackgroundWriter;
use super::file_writer::FileWriter;
use super::staging::{
    PARTIAL_EXTENSION, RESUME_EXTENSION, SUCCESSOR_EXTENSION, Staging, side_path,
};
use crate::path::{display_name, folder_error, input_info, is_address, is_stdout};
use crate::sys::{self, AccessLimit, FileInfo};
use p16_chess::error::{At, Error, ErrorKind, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Text,
    /// Never written to a terminal.
    Binary,
}

/// A file that appears at `commit`, or a stream: stdout, a pipe or a device.
pub struct Output {
    name: String,
    /// Declared first, so that its thread has ended before the partial file is removed.
    background: Option<BackgroundWriter>,
    /// `None` for a stream.
    staging: Option<Staging>,
    writer: FileWriter,
    /// The file whose permissions the output gets at `commit`.
    permissions_from: Option<FileInfo>,
}

impl Output {
    /// Opens and locks an output. What an earlier run wrote stays until `start_at`.
    /// The file is no more readable than `inputs` are, or than the file that it replaces.
    pub fn open(
        path: &Path,
        content: Content,
        inputs: &[impl AsRef<Path>],
        overwrite: bool,
    ) -> Result<Output> {
        if is_address(path) {
            let cause = "an address can only be read; write a file, and upload that";
            return Err(Error::at(ErrorKind::InvalidArgument, display_name(path), cause));
        }
        let is_stdout = is_stdout(path);
        let name = if is_stdout { "stdout".to_owned() } else { path.display().to_string() };
        let existing = match is_stdout {
            true => sys::stdout().and_then(|stdout| FileInfo::of(&stdout)).ok(),
            false => FileInfo::at(path).ok(),
        };
        if existing.as_ref().is_some_and(|existing| existing.is_folder) {
            return Err(folder_error(name));
        }
        // A link is followed, as a shell would follow it.
        let resolved = if path.is_symlink() { fs::canonicalize(path).ok() } else { None };
        let target = resolved.unwrap_or_else(|| path.to_owned());
        let leftovers = [PARTIAL_EXTENSION, RESUME_EXTENSION, SUCCESSOR_EXTENSION]
            .map(|extension| FileInfo::at(side_path(&target, extension)).ok());
        let mut sources = Vec::new();
        for input in inputs.iter().map(AsRef::as_ref) {
            let Ok(source) = input_info(input) else { continue };
            let mut written = leftovers.iter().chain([&existing]).flatten();
            if written.any(|written| written.is_same_file(&source)) {
                let cause = format!("writing it would overwrite the input {}", input.display());
                return Err(Error::at(ErrorKind::BadInput, name, cause));
            }
            sources.push(source);
        }
        let (file, staging) = if is_stdout {
            (Arc::new(sys::stdout().at(&name)?), None)
        } else if existing.as_ref().is_some_and(|existing| !existing.is_file) {
            (Arc::new(File::options().write(true).open(path).at(&name)?), None)
        } else {
            let access = AccessLimit::of(sources.iter().chain(&existing));
            let staging = Staging::open(&name, target, overwrite, access)?;
            (Arc::clone(&staging.file), Some(staging))
        };
        if content == Content::Binary && file.is_terminal() {
            let message = format!("{name}: is a terminal, and the output is binary");
            return Err(Error::argument(message));
        }
        let writer = FileWriter::new(file, staging.is_none());
        Ok(Output { name, background: None, staging, writer, permissions_from: None })
    }

    /// Like `open`, for an output that starts empty.
    pub fn create(
        path: &Path,
        content: Content,
        inputs: &[impl AsRef<Path>],
        overwrite: bool,
    ) -> Result<Output> {
        let mut output = Output::open(path, content, inputs, overwrite)?;
        output.start_at(0).map(|()| output)
    }

    /// An empty output that is to get this one's final name in its stead. This one holds the lock,
    /// so it must stay open until the other is committed.
    pub fn successor(&self) -> Result<Output> {
        let staging = self.staging()?.successor()?;
        let (name, writer) = (self.name.clone(), FileWriter::new(Arc::clone(&staging.file), false));
        Ok(Output {
            name,
            background: None,
            staging: Some(staging),
            writer,
            permissions_from: None,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a file, and not a stream.
    pub fn is_file(&self) -> bool {
        self.staging.is_some()
    }

    pub fn is_terminal(&self) -> bool {
        self.writer.is_terminal()
    }

    /// Where scratch files belong: beside the file, or for a stream in the temporary folder.
    pub fn scratch_folder(&self) -> PathBuf {
        let folder = self.staging.as_ref().and_then(|staging| staging.target.parent());
        folder.map_or_else(std::env::temp_dir, |folder| Path::new(".").join(folder))
    }

    /// Where checkpoints belong. That file is removed with the partial file, or at `commit`.
    pub fn checkpoint_path(&self) -> Option<PathBuf> {
        Some(side_path(&self.staging.as_ref()?.target, RESUME_EXTENSION))
    }

    fn staging(&self) -> Result<&Staging> {
        let not_a_file = || Error::at(ErrorKind::InvalidArgument, &self.name, "is not a file");
        self.staging.as_ref().ok_or_else(not_a_file)
    }

    pub fn partial_file(&self) -> Result<&Arc<File>> {
        Ok(&self.staging()?.file)
    }

    /// What the partial file holds now, read through the locked descriptor.
    pub fn contents(&self) -> Result<FileStorage> {
        FileStorage::new(Arc::clone(self.partial_file()?)).at(&self.name)
    }

    /// Keeps the first `len` bytes of what an earlier run wrote, and continues after them.
    pub fn start_at(&mut self, len: u64) -> Result<()> {
        let Some(checkpoints) = self.checkpoint_path() else { return Ok(()) };
        self.background = None;
        if len == 0 {
            _ = fs::remove_file(checkpoints);
        }
        self.writer.start_at(len).at(&self.name)
    }

    /// Gives the file the mode and owner of `original` at `commit`, within its inputs' limit.
    pub fn keep_permissions_of(&mut self, original: FileInfo) {
        self.permissions_from = Some(original).filter(|it| it.is_file);
    }

    /// Moves all further writes to another thread, `buffer_bytes` at a time. `flush` waits for it.
    pub fn write_in_background(&mut self, buffer_bytes: usize) -> Result<()> {
        let background = BackgroundWriter::new(self.writer.clone(), buffer_bytes);
        self.background = Some(background.at(&self.name)?);
        Ok(())
    }

    /// `write_all`, with the output's name in the error.
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).at(&self.name)
    }

    /// Closes the output, and leaves the partial file and its checkpoints for a later run.
    pub fn suspend(mut self) {
        if let Some(staging) = &mut self.staging {
            staging.keep = true;
        }
    }

    /// Waits until all is on the disk.
    pub fn sync(&mut self) -> Result<()> {
        self.flush().at(&self.name)?;
        if self.is_file() { self.writer.sync().at(&self.name) } else { Ok(()) }
    }

    /// Makes the next reader of a synced file go to the disk for it.
    pub fn drop_from_cache(&self) {
        self.writer.drop_from_cache();
    }

    /// Gives the file its final name.
    pub fn commit(mut self) -> Result<()> {
        if let (Some(staging), Some(original)) = (&self.staging, &self.permissions_from) {
            staging.access.copy_permissions(original, &staging.file);
        }
        self.sync()?;
        self.staging.take().map_or(Ok(()), Staging::commit)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.background {
            Some(background) => background.write(bytes),
            None => self.writer.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.background.as_mut().map_or(Ok(()), BackgroundWriter::flush)
    }
}
