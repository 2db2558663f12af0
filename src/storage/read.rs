//! Opens a file or an address for reading at any offset. A file is read and not mapped, so a disk
//! fault or a file that shrinks is an error like any other.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::remote;
use crate::path::{display_name, is_address, open_file, spool};
use crate::sys::{FileExt, FileInfo};
use p16_chess::error::{At, Result};
use p16_read::{ByteOffset, Storage};

/// Opens a file or an address. A pipe is first copied to a temporary file.
pub fn open(path: &Path) -> Result<Box<dyn Storage>> {
    if is_address(path) {
        return remote::open(path);
    }
    let name = display_name(path);
    let mut file = open_file(path)?;
    if !FileInfo::of(&file).at(&name)?.is_file {
        file = spool(file).at(&name)?;
    }
    Ok(Box::new(FileStorage::new(Arc::new(file)).at(&name)?))
}

/// A regular file.
pub struct FileStorage {
    file: Arc<File>,
    len: u64,
}

impl FileStorage {
    pub fn new(file: Arc<File>) -> io::Result<FileStorage> {
        Ok(FileStorage { len: file.metadata()?.len(), file })
    }
}

impl Storage for FileStorage {
    fn len(&self) -> u64 {
        self.len
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: ByteOffset) -> io::Result<()> {
        self.file.read_exact_at(buffer, offset).map_err(|error| match error.kind() {
            kind @ io::ErrorKind::UnexpectedEof => {
                io::Error::new(kind, "it shrank while it was read")
            }
            _ => error,
        })
    }
}
