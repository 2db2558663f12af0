//! What a response says of the file behind it: which version that is, and which part was sent.

use std::io;
use std::ops::Range;

use reqwest::StatusCode;
use reqwest::header::{CONTENT_LENGTH, CONTENT_RANGE, ETAG, LAST_MODIFIED};

use super::client::Response;
use super::error::TransferError;
use crate::storage::Version;
use p16_chess::error::{Error, ErrorKind};

const CHANGED: io::ErrorKind = io::ErrorKind::StaleNetworkFileHandle;

/// Whether a read failed because the server now has another file at the address.
pub fn has_changed(error: &Error) -> bool {
    error.kind() == ErrorKind::Io(CHANGED)
}

impl TransferError {
    pub fn changed() -> TransferError {
        TransferError::permanent(CHANGED, "the file changed on the server while it was being read")
    }
}

impl Response {
    pub fn version(&self) -> Version {
        let len = match self.status() {
            StatusCode::OK => self.header(&CONTENT_LENGTH),
            _ => self.header(&CONTENT_RANGE).and_then(|range| Some(range.split_once('/')?.1)),
        };
        Version {
            len: len.and_then(|len| len.parse().ok()),
            etag: self.header(&ETAG).map(str::to_owned),
            modified: self.header(&LAST_MODIFIED).map(str::to_owned),
        }
    }

    /// The part of the file that it claims to hold, if its status is 206.
    pub fn range(&self) -> Option<Range<u64>> {
        let header = self.header(&CONTENT_RANGE)?;
        let (first, last) = header.strip_prefix("bytes ")?.split_once('/')?.0.split_once('-')?;
        let range = first.parse().ok()?..last.parse::<u64>().ok()?.checked_add(1)?;
        (self.status() == StatusCode::PARTIAL_CONTENT && !range.is_empty()).then_some(range)
    }
}
