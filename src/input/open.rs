//! One input, opened: a file, a pipe or stdin.
//! It chooses how the bytes are fetched, and notices when a file changes while it is read.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use super::format::InputFormat;
use super::layers::Walker;
use super::origin::Text;
use super::piece::{STORED_PIECE_BYTES, TEXT_PIECE_BYTES, read_pieces};
use super::stream::Stream;
use super::zip::ZipFile;
use super::{Stamp, map};
use crate::error::{At, Result};
use crate::path::{display_name, is_standard, open_file};
use crate::threads::Pool;

pub struct Input {
    name: String,
    file: Arc<File>,
    /// For a regular file: how it was when it was opened.
    stamp: Option<Stamp>,
    is_stdin: bool,
}

impl Input {
    pub fn open(path: &Path) -> Result<Arc<Input>> {
        let name = display_name(path);
        let file = open_file(path)?;
        let metadata = file.metadata().at(&name)?;
        // A larger pipe buffer lets the writer go on while we are busy. Failure is harmless.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
        let stamp = metadata.is_file().then(|| Stamp::of(&metadata));
        Ok(Arc::new(Input { name, file: Arc::new(file), stamp, is_stdin: is_standard(path) }))
    }

    /// Passes each text to `each`. Returns a warning for everything that was left out.
    ///
    /// A container that is broken outside its members gives a text that holds only the error,
    /// so `each` decides for every break whether reading goes on.
    pub fn each_text(
        self: &Arc<Input>,
        pool: &Pool,
        mut each: impl FnMut(Text) -> Result<()>,
    ) -> Result<Vec<String>> {
        let mut start = Vec::new();
        (&*self.file)
            .take(InputFormat::SIGNATURE_LEN as u64)
            .read_to_end(&mut start)
            .at(&self.name)?;
        // Stdin may have been read from before, and files in /proc report a length of 0.
        let seekable_len = self.stamp.map(Stamp::len).filter(|&len| len > 0 && !self.is_stdin);
        let file = Arc::clone(&self.file);
        let mut walker = Walker::new(self, pool, &mut each);
        match (InputFormat::detect(&start), seekable_len) {
            (InputFormat::Plain, Some(len)) => {
                walker.pass_text(&self.name, map::file_pieces(file, len, pool))?
            }
            (InputFormat::Zip, Some(len)) => {
                walker.read_zip(&self.name, &ZipFile { file, len, span: 0..len }, 1)?
            }
            (format, _) => {
                let piece_bytes = if format == InputFormat::Plain {
                    TEXT_PIECE_BYTES
                } else {
                    STORED_PIECE_BYTES
                };
                let reader = Cursor::new(start).chain(file);
                let pieces = read_pieces(reader, piece_bytes, |_, bytes_read| bytes_read);
                walker.read_input(&self.name, Stream::new(pieces))?
            }
        }
        walker.finish(&self.name)
    }

    /// How the file has changed since it was opened, if it has.
    pub(super) fn change(&self) -> Result<Option<String>> {
        let Some(stamp) = self.stamp else { return Ok(None) };
        Ok(stamp.change(Stamp::of(&self.file.metadata().at(&self.name)?)))
    }
}
