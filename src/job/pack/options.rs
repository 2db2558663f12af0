//! The options of `pack`, and which of them exclude each other.

use super::snapshot::InputSnapshot;
use p16_chess::error::{Error, Result};
use p16_chess::word::Layout;
use p16_codec::{Level, Method};
use p16_read::ArchiveReader;

/// How [`Job::pack`](crate::Job::pack) packs.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PackOptions {
    pub(in crate::job) level: Option<Level>,
    pub(in crate::job) layout: Layout,
    pub(in crate::job) strict: bool,
    pub(in crate::job) partial: bool,
    pub(in crate::job) skip_existing: bool,
    pub(in crate::job) remove_inputs: bool,
    pub(in crate::job) append: bool,
    pub(in crate::job) index: bool,
    pub(in crate::job) block_per_input: bool,
    pub(in crate::job) sha256: Option<[u8; 32]>,
    /// Whether the archive is decoded and compared with the download by a hash, and the download's
    /// SHA-256 is reported.
    pub(in crate::job) proves_download: bool,
}

impl PackOptions {
    /// [`Level::Fast`], with every switch off.
    pub fn new() -> PackOptions {
        PackOptions::default()
    }

    /// Sets how hard to pack.
    pub fn level(mut self, level: Level) -> PackOptions {
        self.level = Some(level);
        self
    }

    /// Sets the layout of the words at [`Level::Store`]. Other levels ignore it.
    pub fn layout(mut self, layout: Layout) -> PackOptions {
        self.layout = layout;
        self
    }

    /// Fails at the first problem game.
    pub fn strict(mut self, strict: bool) -> PackOptions {
        self.strict = strict;
        self
    }

    /// Packs what can be decoded of a broken compressed input, and marks the archive as partial.
    pub fn partial(mut self, partial: bool) -> PackOptions {
        self.partial = partial;
        self
    }

    /// Does nothing if the output is a sound archive, not partial, no older than the inputs, and
    /// holds their text. Without [`Job::overwrite`](crate::Job::overwrite), any other archive is
    /// replaced only if every game in it lives on in the new one.
    pub fn skip_existing(mut self, skip_existing: bool) -> PackOptions {
        self.skip_existing = skip_existing;
        self
    }

    /// Deletes the inputs once the archive has been synced, read back and found to hold them.
    /// An input that another program may still be writing is kept, with a warning.
    pub fn remove_inputs(mut self, remove_inputs: bool) -> PackOptions {
        self.remove_inputs = remove_inputs;
        self
    }

    /// Adds what is new to the archive at the output's name, or starts one. An input whose text
    /// the archive holds is skipped, and of one that has grown only the rest is added. The archive
    /// keeps its permissions. Unless a level is set, the new games get that of its last block.
    pub fn append(mut self, append: bool) -> PackOptions {
        self.append = append;
        self
    }

    /// Runs [`Job::index`](crate::Job::index) on the archive once it has its name, or was skipped. An archive that is
    /// appended to keeps its index current without this.
    pub fn index(mut self, index: bool) -> PackOptions {
        self.index = index;
        self
    }

    /// Sets the SHA-256 that the download must have for the archive to get its name. It goes with
    /// a single input that is an address.
    pub fn sha256(mut self, sha256: [u8; 32]) -> PackOptions {
        self.sha256 = Some(sha256);
        self
    }

    /// Keeps small inputs from sharing blocks, so that a test gets many blocks from little text.
    #[doc(hidden)]
    pub fn block_per_input(mut self, block_per_input: bool) -> PackOptions {
        self.block_per_input = block_per_input;
        self
    }

    pub(in crate::job) fn hashes_download(&self) -> bool {
        self.sha256.is_some() || self.proves_download
    }

    /// How new blocks are encoded, if they follow those of `base`.
    pub(in crate::job) fn method(&self, base: Option<&ArchiveReader>) -> Method {
        match (self.level, base.and_then(|base| base.entries().last())) {
            (None, Some(last)) => last.info.method,
            (level, _) => Method::new(level.unwrap_or_default(), self.layout),
        }
    }

    pub(in crate::job) fn check(&self, inputs: &[InputSnapshot]) -> Result<()> {
        if self.sha256.is_some() && !matches!(inputs, [only] if only.downloader.is_some()) {
            return Err(Error::argument("a SHA-256 goes with a single input that is an address"));
        }
        if self.remove_inputs && self.partial {
            return Err(Error::argument(
                "inputs are never removed for an archive that may be partial",
            ));
        }
        if self.append && self.skip_existing {
            return Err(Error::argument("an archive cannot be both appended to and skipped"));
        }
        Ok(())
    }
}
