//! Stands in for `remote` in a build without that feature: every address is refused.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Version;
use crate::path::display_name;
use p16_chess::error::{Error, ErrorKind, Result};
use p16_read::{Pool, Storage, Warnings};

fn refuse<T>(path: &Path) -> Result<T> {
    let cause = "this p16 was built without the feature `remote`, and reads no addresses";
    Err(Error::at(ErrorKind::Unsupported, display_name(path), cause))
}

pub fn open(path: &Path) -> Result<Box<dyn Storage>> {
    refuse(path)
}

pub fn list_folder(path: &Path) -> Result<Option<Vec<PathBuf>>> {
    refuse(path)
}

pub fn read_short(path: &Path, _: u64) -> Result<Option<Vec<u8>>> {
    refuse(path)
}

pub fn waiting_threads() -> Pool {
    Pool::CALLER
}

pub fn has_changed(_: &Error) -> bool {
    false
}

pub enum Downloader {}

impl Downloader {
    pub fn new(path: &Path, _: Warnings) -> Result<Arc<Downloader>> {
        refuse(path)
    }

    pub fn start(&self, _: Option<(u64, &Version)>, _: bool) -> Result<Download> {
        match *self {}
    }
}

pub enum Download {}

impl Download {
    pub fn version(&self) -> &Version {
        match *self {}
    }
}

impl io::Read for Download {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        match *self {}
    }
}
