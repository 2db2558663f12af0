//! Paths as jobs take them: `-` stands for stdin or stdout, and an input may be an address.
//! These helpers name, open and measure an input, whichever it is.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::sys::{self, FileInfo, FileNumber};
use p16_chess::error::{At, Error, ErrorKind, Result};

/// In the address of an archive that a catalog lists, its entry follows this.
pub const ENTRY_MARK: &str = "#p16-entry=";

/// Whether a path is `-`.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether an output goes to stdout.
pub fn is_stdout(output: &Path) -> bool {
    is_standard(output) || output == Path::new("/dev/stdout")
}

/// Whether a path is an `http://`, `https://` or `s3://` address.
pub fn is_address(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    let starts = |scheme: &[u8]| {
        bytes.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
    };
    starts(b"http://") || starts(b"https://") || starts(b"s3://")
}

/// Splits an address before its query or fragment. A key of S3 has neither.
pub fn split_query(address: &str) -> (&str, &str) {
    let start = address.find(['?', '#']).filter(|_| !address.starts_with(['s', 'S']));
    address.split_at(start.unwrap_or(address.len()))
}

/// An input's name in messages. That of an address lacks its user, password and query, any of
/// which may be a secret.
pub fn display_name(path: &Path) -> String {
    let name = path.to_string_lossy();
    let Some((scheme, rest)) = name.split_once("://").filter(|_| is_address(path)) else {
        return if is_standard(path) { "stdin".to_owned() } else { name.into_owned() };
    };
    let authority = &rest[..rest.find(['/', '?', '#']).unwrap_or(rest.len())];
    // A password with an unescaped `/` in it ends the authority early, and leaves a bad port.
    let port = authority.rsplit(['@', ']']).next().and_then(|host| host.split_once(':'));
    let has_bad_port = port.is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let host = if has_bad_port { rest } else { authority }.rfind('@').map_or(0, |at| at + 1);
    split_query(&format!("{scheme}://{}", &rest[host..])).0.to_owned()
}

/// The path after which outputs are named: for an address its last part, and else itself.
pub fn local_name(path: &Path) -> PathBuf {
    if !is_address(path) {
        return path.to_owned();
    }
    let address = display_name(path);
    let written = Path::new(&address).file_name().and_then(|it| it.to_str()).unwrap_or("download");
    // A key of S3 has no escapes. An escape must not lead out of the folder, or make a hidden file.
    let decoded = percent_decode_str(written).decode_utf8().ok().filter(|name| {
        let is_unsafe = |letter: char| letter.is_control() || "/\\".contains(letter);
        !address.starts_with(['s', 'S'])
            && !name.contains(is_unsafe)
            && !name.starts_with(['.', '-'])
    });
    match decoded.as_deref().unwrap_or(written) {
        name if sys::is_ordinary_name(name) => name.into(),
        name => format!("_{}", name.replace(['<', '>', ':', '"', '|', '?', '*'], "_")).into(),
    }
}

/// What the system says of an input, which is stdin for `-`.
pub fn input_info(path: &Path) -> io::Result<FileInfo> {
    if is_standard(path) { FileInfo::of(&sys::stdin()?) } else { FileInfo::at(path) }
}

/// What a path leads to. All names of one file, through any links, have the same.
#[derive(PartialEq, Eq, Hash)]
pub enum FileId {
    /// For a regular file.
    File(FileNumber),
    /// For an address, a stream, and a path that leads nowhere.
    Path(PathBuf),
}

impl FileId {
    /// Looks the path up.
    pub fn of(path: &Path) -> FileId {
        let is_local = !is_standard(path) && !is_address(path);
        let number = is_local.then(|| FileInfo::at(path).ok()?.number()).flatten();
        let address =
            path.to_str().and_then(|text| Some(Path::new(text.rsplit_once(ENTRY_MARK)?.0)));
        number.map_or_else(|| FileId::Path(address.unwrap_or(path).to_owned()), FileId::File)
    }
}

/// For each file in turn, all of the paths that lead to it.
pub fn group_by_file(paths: &[impl AsRef<Path>]) -> Vec<Vec<&Path>> {
    let (mut files, mut places) = (Vec::<Vec<&Path>>::new(), HashMap::new());
    for path in paths.iter().map(AsRef::as_ref) {
        let place = *places.entry(FileId::of(path)).or_insert(files.len());
        files.resize(files.len().max(place + 1), Vec::new());
        files[place].push(path);
    }
    files
}

/// The files that a command has taken. It takes each once, by whatever paths it is named.
#[derive(Default)]
pub struct SeenFiles(HashSet<FileId>);

impl SeenFiles {
    /// Whether a path is the first that leads to its file.
    pub fn is_new(&mut self, path: &Path) -> bool {
        self.0.insert(FileId::of(path))
    }
}

/// The error for a folder where a file is needed. Windows itself would only deny access.
pub fn folder_error(name: String) -> Error {
    Error::at(ErrorKind::Io(io::ErrorKind::IsADirectory), name, "is a folder, not a file")
}

/// Opens an input for reading, and refuses a folder.
pub fn open_file(path: &Path) -> Result<File> {
    let name = display_name(path);
    if input_info(path).is_ok_and(|input| input.is_folder) {
        return Err(folder_error(name));
    }
    if is_standard(path) { sys::stdin() } else { File::open(path) }.at(&name)
}

/// The file at an output's name, unless that is a stream, missing or empty.
pub fn nonempty_file(output: &Path) -> Option<FileInfo> {
    FileInfo::at(output).ok().filter(|file| file.is_file && file.len() > 0 && !is_standard(output))
}

/// The length of all inputs, unless one is a pipe.
pub fn total_len(inputs: &[impl AsRef<Path>]) -> Option<u64> {
    let len =
        |path: &Path| input_info(path).ok().filter(|file| file.is_file).map(|file| file.len());
    inputs.iter().map(|path| len(path.as_ref())).sum()
}

/// Copies a stream to a temporary file, for formats that are read from their end.
pub fn spool(mut stream: impl io::Read) -> io::Result<File> {
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut stream, &mut copy).map(|_| copy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_of_an_address_holds_no_secret() {
        for (address, name, local) in [
            (
                "https://ann:secret@host:8/a/x.p16a?key=secret#b",
                "https://host:8/a/x.p16a",
                "x.p16a",
            ),
            ("HTTP://ann:se@cret@[::1]:8/x", "HTTP://[::1]:8/x", "x"),
            ("http://ann:se/cr?et@host/x", "http://host/x", "x"),
            ("http://host/@ann/..", "http://host/@ann/..", "download"),
            ("s3://bucket/why#.p16a", "s3://bucket/why#.p16a", "why#.p16a"),
            ("http://host/My%20Games.pgn", "http://host/My%20Games.pgn", "My Games.pgn"),
            ("http://host/..%2Fx.pgn", "http://host/..%2Fx.pgn", "..%2Fx.pgn"),
            ("s3://bucket/a%20b.pgn", "s3://bucket/a%20b.pgn", "a%20b.pgn"),
            ("ann:b@c/x?y", "ann:b@c/x?y", "ann:b@c/x?y"),
        ] {
            assert_eq!(display_name(Path::new(address)), name);
            assert_eq!(local_name(Path::new(address)), Path::new(local));
        }
    }
}
