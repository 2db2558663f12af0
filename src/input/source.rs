//! One input, opened: a file, a pipe or stdin, and the text or texts inside it.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::decompress::{Wrapping, is_broken_stream};
use super::piece::Pieces;
use super::{Stamp, map, zip};
use crate::error::{At, Error, ErrorKind, Result};
use crate::path::{display_name, is_standard, open_file, spool};
use crate::threads::Pool;

pub struct Input {
    name: String,
    file: Arc<File>,
    /// For a regular file: how it was when it was opened.
    stamp: Option<Stamp>,
    is_stdin: bool,
}

/// What is known of a text besides its bytes. Threads that work on its chunks share it.
pub struct Origin {
    pub name: String,
    wrapping: Wrapping,
    source: Arc<Input>,
    /// How many bytes of the input have been taken.
    position: Arc<AtomicU64>,
}

/// A file's text, or a zip member's, as it is once decompressed.
pub struct Text {
    pub origin: Arc<Origin>,
    pub pieces: Pieces,
}

impl Input {
    pub fn open(path: &Path) -> Result<Arc<Input>> {
        let (name, is_stdin) = (display_name(path), is_standard(path));
        let file = open_file(path)?;
        let metadata = file.metadata().at(&name)?;
        // A wider pipe lets its writer run on while a block is dealt with. It is only a wish.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
        let stamp = metadata.is_file().then(|| Stamp::of(&metadata));
        Ok(Arc::new(Input { name, file: Arc::new(file), stamp, is_stdin }))
    }

    /// Passes each text to `each`. Returns a warning for each zip member that was left out.
    pub fn each_text(
        self: &Arc<Input>,
        pool: &Pool,
        mut each: impl FnMut(Text) -> Result<()>,
    ) -> Result<Vec<String>> {
        let mut sign = Vec::new();
        (&*self.file).take(Wrapping::SIGN_LEN).read_to_end(&mut sign).at(&self.name)?;
        let (wrapping, position) = (Wrapping::detect(&sign), Arc::<AtomicU64>::default());
        let origin = |name| {
            Arc::new(Origin {
                name,
                wrapping,
                source: Arc::clone(self),
                position: Arc::clone(&position),
            })
        };
        let whole = origin(self.name.clone());
        let stream = Cursor::new(sign).chain(Arc::clone(&self.file));
        // Stdin may have been read from before, and the system's own files give no length.
        let whole_file = self.stamp.map(Stamp::len).filter(|&len| len > 0 && !self.is_stdin);
        let pieces = match (wrapping, whole_file) {
            (Wrapping::Plain, Some(len)) => map::map_pieces(Arc::clone(&self.file), len),
            (Wrapping::Zip, _) => {
                let file = match whole_file {
                    Some(_) => Arc::clone(&self.file),
                    None => Arc::new(spool(stream).at(&self.name)?),
                };
                let (members, failure) = match zip::members(&file) {
                    Ok(members) => (members, None),
                    Err(error) => (zip::remaining_members(&file), Some(whole.explain(&error))),
                };
                let is_named = members.iter().any(zip::Member::is_named_pgn);
                let (wanted, others): (Vec<_>, Vec<_>) =
                    members.into_iter().partition(|member| !is_named || member.is_named_pgn());
                for member in wanted {
                    let origin = origin(format!("{}: {}", self.name, member.name));
                    if let Some(cause) = member.obstacle() {
                        return Err(Error::at(ErrorKind::BadInput, &origin.name, cause));
                    }
                    let pieces = member
                        .pieces(Arc::clone(&file), |stored| Counted(stored, Arc::clone(&position)));
                    each(Text { pieces: pieces.at(&origin.name)?, origin })?;
                }
                let warn = |member: zip::Member| {
                    format!("{}: {}: left out, as it is not named .pgn", self.name, member.name)
                };
                return failure.map_or(Ok(others.into_iter().map(warn).collect()), Err);
            }
            _ => wrapping.decode(Counted(stream, Arc::clone(&position)), pool),
        };
        each(Text { origin: whole, pieces }).map(|()| Vec::new())
    }
}

impl Origin {
    /// Fails if the input is no longer as it was when it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        let Some(stamp) = self.source.stamp else { return Ok(()) };
        let now = Stamp::of(&self.source.file.metadata().at(&self.name)?);
        stamp.change(now).map_or(Ok(()), |change| {
            Err(Error::at(
                ErrorKind::BadInput,
                &self.name,
                format_args!("changed while it was being read: {change}"),
            ))
        })
    }

    /// How far into the input a reader is who has had `text_bytes` of this text.
    pub fn position(&self, text_bytes: u64) -> u64 {
        if self.wrapping == Wrapping::Plain { text_bytes } else { self.position.load(Relaxed) }
    }

    /// Names the cause of an error that came instead of a piece.
    pub fn explain(&self, error: &io::Error) -> Error {
        if let Err(changed) = self.check_unchanged() {
            return changed;
        }
        if self.wrapping == Wrapping::Plain || !is_broken_stream(error) {
            return Error::io(&self.name, error);
        }
        let (format, position) = (self.wrapping.name(), self.position.load(Relaxed));
        let cause = match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                format!("the {format} data is cut short after {position} bytes")
            }
            _ if position == 0 => format!("the {format} data is cut short or corrupt ({error})"),
            _ => format!("the {format} data is corrupt before byte {position} ({error})"),
        };
        Error::at(ErrorKind::BrokenStream, &self.name, cause)
    }
}

/// Counts the bytes that are read through it.
struct Counted<R>(R, Arc<AtomicU64>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&len| _ = self.1.fetch_add(len as u64, Relaxed))
    }
}
