//! The open file or the download behind an input. The threads that work on its text share it.

use std::fs::File;
use std::sync::Arc;

use p16_chess::error::Result;

use super::download::Transfer;
use crate::sys::{FileInfo, Stamp};

pub(super) enum InputSource {
    File {
        file: Arc<File>,
        /// For a regular file: how it was when it was opened.
        stamp: Option<Stamp>,
        is_stdin: bool,
    },
    Download(Transfer),
}

impl InputSource {
    pub fn transfer(&self) -> Option<&Transfer> {
        if let InputSource::Download(transfer) = self { Some(transfer) } else { None }
    }

    /// How the file has changed since it was opened, if it has.
    pub fn change(&self) -> std::io::Result<Option<String>> {
        let InputSource::File { file, stamp: Some(stamp), .. } = self else { return Ok(None) };
        Ok(stamp.change(FileInfo::of(file)?.stamp))
    }

    /// Fails if a download has. What came of it is then no broken file, but part of a sound one.
    pub fn check_download(&self) -> Result<()> {
        self.transfer().map_or(Ok(()), |transfer| transfer.outcome().map(drop))
    }
}
