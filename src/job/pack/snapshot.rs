//! The state of the inputs of `pack` when the run began. It shows whether any of them changes
//! before the archive gets its name.

use std::io;
use std::path::Path;
use std::sync::Arc;

use twox_hash::XxHash3_128;

use crate::path::{display_name, group_by_file, is_address, is_standard, split_query};
use crate::storage::remote::Downloader;
use crate::sys::{FileInfo, Stamp, names_descriptor};
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_read::Warnings;

#[derive(Clone)]
pub struct InputSnapshot<'a> {
    pub path: &'a Path,
    /// The other paths by which the same file was given.
    aliases: Vec<&'a Path>,
    /// `None` for a stream, which can be read only once, and for an address.
    pub metadata: Option<FileInfo>,
    /// Set for an address. A download notices by itself if its file changes.
    pub downloader: Option<Arc<Downloader>>,
}

/// A value that differs for any other file, and for the same file after any change.
#[derive(serde::Serialize)]
pub enum InputIdentity {
    File {
        stamp: Stamp,
        change_time: i64,
    },
    /// The version of the file there is kept apart. The query is hashed, since it may choose the
    /// file and may be a secret.
    Address {
        name: String,
        query: u128,
    },
}

/// What became of an input, short of a change that is certain.
#[derive(PartialEq, Eq)]
pub enum InputState {
    Unchanged,
    /// Only its change time differs: after a `chmod`, or a write whose time was set back.
    Touched,
    Gone,
}

impl<'a> InputSnapshot<'a> {
    /// Takes a snapshot of each file, however often and by whatever paths it is given.
    /// The retries of a download are reported to `warnings`.
    pub fn of_each_file(
        paths: &'a [impl AsRef<Path>],
        warnings: &Warnings,
    ) -> Result<Vec<InputSnapshot<'a>>> {
        let take = |names: Vec<&'a Path>| {
            Ok(InputSnapshot {
                aliases: names[1..].to_vec(),
                ..InputSnapshot::take(names[0], warnings)?
            })
        };
        group_by_file(paths).into_iter().map(take).collect()
    }

    /// All paths by which the file was given.
    pub fn names(&self) -> impl Iterator<Item = &'a Path> {
        self.aliases.iter().copied().chain([self.path])
    }

    fn take(path: &'a Path, warnings: &Warnings) -> Result<InputSnapshot<'a>> {
        if is_address(path) {
            return Ok(InputSnapshot::of_download(path, Downloader::new(path, warnings.clone())?));
        }
        let metadata =
            if is_standard(path) { None } else { Some(FileInfo::at(path).at(path.display())?) };
        // A folder counts as a file here, so that the reader refuses it with the right message.
        let metadata =
            metadata.filter(|it| (it.is_file || it.is_folder) && !names_descriptor(path));
        Ok(InputSnapshot { path, aliases: Vec::new(), metadata, downloader: None })
    }

    pub fn of_download(path: &'a Path, downloader: Arc<Downloader>) -> InputSnapshot<'a> {
        InputSnapshot { path, aliases: Vec::new(), metadata: None, downloader: Some(downloader) }
    }

    /// `None` for a stream.
    pub fn identity(&self) -> Option<InputIdentity> {
        if self.downloader.is_some() {
            let address = self.path.to_string_lossy();
            let query = XxHash3_128::oneshot(split_query(&address).1.as_bytes());
            return Some(InputIdentity::Address { name: display_name(self.path), query });
        }
        let &FileInfo { stamp, change_time, .. } = self.metadata.as_ref()?;
        Some(InputIdentity::File { stamp, change_time })
    }

    /// Fails if the path now leads to another file, or the file has another length or time.
    pub fn check(&self) -> Result<InputState> {
        let Some(before) = &self.metadata else { return Ok(InputState::Unchanged) };
        let now = match FileInfo::at(self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(InputState::Gone),
            now => now.at(self.path.display())?,
        };
        match before.stamp.change(now.stamp) {
            Some(change) => Err(self.changed(&change)),
            None if before.change_time != now.change_time => Ok(InputState::Touched),
            None => Ok(InputState::Unchanged),
        }
    }

    pub fn changed(&self, how: &str) -> Error {
        let cause = format!("changed during the run: {how}");
        Error::at(ErrorKind::BadInput, self.path.display(), cause)
    }

    /// Like `check`, but it takes a touched file as it is now. Its text must be compared next.
    pub fn refresh(&mut self) -> Result<InputState> {
        let now = FileInfo::at(self.path);
        let state = self.check()?;
        if state == InputState::Touched {
            self.metadata = Some(now.at(self.path.display())?);
        }
        Ok(state)
    }

    pub fn check_removable(&self) -> Result<()> {
        let is_stream = |path: &&Path| self.metadata.is_none() || names_descriptor(path);
        let Some(path) = self.names().find(is_stream) else { return Ok(()) };
        let cause = "is not a file, and cannot be removed";
        Err(Error::at(ErrorKind::InvalidArgument, display_name(path), cause))
    }
}

/// Fails if any input has changed in any way, or has been touched.
pub fn check_untouched(inputs: &[InputSnapshot]) -> Result<()> {
    inputs.iter().try_for_each(|input| match input.check()? {
        InputState::Touched => Err(input.changed("it was written to, or its attributes were")),
        InputState::Unchanged | InputState::Gone => Ok(()),
    })
}
