//! Paths as jobs take them: `-` stands for stdin or stdout.
//! These helpers name, open and measure an input, whichever it is.

use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::path::Path;

use crate::error::{At, Error, ErrorKind, Result};

/// Whether a path is `-`.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// An input's name in messages.
pub fn display_name(path: &Path) -> String {
    if is_standard(path) { "stdin".to_owned() } else { path.display().to_string() }
}

/// The path to ask the operating system about: `/dev/stdin` for `-`.
pub fn system_path(path: &Path) -> &Path {
    if is_standard(path) { Path::new("/dev/stdin") } else { path }
}

/// Opens an input for reading, and refuses a folder.
pub fn open_file(path: &Path) -> Result<File> {
    let name = display_name(path);
    let file = if is_standard(path) {
        io::stdin().as_fd().try_clone_to_owned().map(File::from)
    } else {
        File::open(path)
    };
    let file = file.at(&name)?;
    if file.metadata().at(&name)?.is_dir() {
        return Err(Error::at(
            ErrorKind::Io(io::ErrorKind::IsADirectory),
            name,
            "is a folder, not a file",
        ));
    }
    Ok(file)
}

/// The metadata of the file at an output's name, unless that is a stream, missing or empty.
pub fn nonempty_file(output: &Path) -> Option<Metadata> {
    output.metadata().ok().filter(|file| file.is_file() && file.len() > 0 && !is_standard(output))
}

/// The length of all inputs, unless one is a pipe.
pub fn total_len(inputs: &[impl AsRef<Path>]) -> Option<u64> {
    let len = |path: &Path| {
        system_path(path).metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    };
    inputs.iter().map(|path| len(path.as_ref())).sum()
}

/// Copies a stream to a temporary file, for formats that are read from their end.
pub fn spool(mut stream: impl io::Read) -> io::Result<File> {
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut stream, &mut copy).map(|_| copy)
}
