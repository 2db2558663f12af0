//! The bytes of an archive, in a file or in memory. A file is read and not mapped,
//! so a disk fault or a file that shrinks is an error like any other.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::column::Fault;
use crate::error::{At, Result};
use crate::path::{display_name, open_file, spool};

pub const CUT_SHORT: Fault = Fault::Corrupt("the file is cut short");

pub enum Storage {
    /// With its length when it was opened.
    File(File, u64),
    Memory(Vec<u8>),
}

impl Storage {
    pub fn open(path: &Path) -> Result<Storage> {
        let file = open_file(path)?;
        let seekable = file
            .metadata()
            .and_then(|metadata| if metadata.is_file() { Ok(file) } else { spool(file) });
        seekable.and_then(Storage::of_file).at(display_name(path))
    }

    pub fn of_file(file: File) -> io::Result<Storage> {
        let len = file.metadata()?.len();
        Ok(Storage::File(file, len))
    }

    pub fn len(&self) -> u64 {
        match self {
            Storage::File(_, len) => *len,
            Storage::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// It allocates nothing unless the bytes are there.
    pub fn read(&self, offset: u64, len: u64) -> Result<Vec<u8>, Fault> {
        let end = offset.checked_add(len).filter(|&end| end <= self.len()).ok_or(CUT_SHORT)?;
        match self {
            Storage::Memory(bytes) => Ok(bytes[offset as usize..end as usize].to_vec()),
            Storage::File(file, _) => {
                let mut bytes = vec![0; len as usize];
                match file.read_exact_at(&mut bytes, offset) {
                    Ok(()) => Ok(bytes),
                    Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(CUT_SHORT),
                    Err(error) => Err(Fault::Io(error.to_string())),
                }
            }
        }
    }
}
