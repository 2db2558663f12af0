//! The main job, from its options to its report: what is checked first, skipped, kept and removed.

use std::fmt;
use std::path::Path;

use super::Job;
use super::packer::Packer;
use super::removal::Removal;
use super::resume::Notes;
use crate::archive::{Archive, Info};
use crate::codec::Level;
use crate::error::{At, Error, ErrorKind, Result};
use crate::path::is_standard;
use crate::storage::{Content, Output};
use crate::word::Layout;

/// How [`Job::pack`] packs.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PackOptions {
    pub(super) level: Level,
    pub(super) layout: Layout,
    pub(super) strict: bool,
    pub(super) partial: bool,
    pub(super) skip_existing: bool,
    pub(super) remove_inputs: bool,
}

impl PackOptions {
    /// [`Level::Fast`], with every switch off.
    pub fn new() -> PackOptions {
        PackOptions::default()
    }

    /// Sets how hard to pack.
    pub fn level(mut self, level: Level) -> PackOptions {
        self.level = level;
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

    /// Does nothing if the output is a whole archive, not partial, and no older than the inputs.
    /// Any other archive, or file named `.p16a`, is replaced.
    pub fn skip_existing(mut self, skip_existing: bool) -> PackOptions {
        self.skip_existing = skip_existing;
        self
    }

    /// Deletes the inputs once the archive has been synced, read back and found equal to them.
    pub fn remove_inputs(mut self, remove_inputs: bool) -> PackOptions {
        self.remove_inputs = remove_inputs;
        self
    }
}

/// A game whose main line cannot be replayed to its end. It is packed all the same.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Problem {
    /// The name of the input.
    pub input: String,
    /// Its number in the archive, from 1.
    pub game: u64,
    /// The line of the problem in the input, from 1.
    pub line: u64,
    /// What is wrong there.
    pub cause: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: game {}, line {}: {}", self.input, self.game, self.line, self.cause)
    }
}

/// What [`Job::pack`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Packed {
    /// The totals of the archive.
    pub info: Info,
    /// The first few problem games. `info` counts all of them.
    pub problems: Vec<Problem>,
    /// What was not packed: the rest of a broken input, and members of a zip that are not PGN.
    pub warnings: Vec<String>,
    /// Whether `skip_existing` left the archive as it was.
    pub skipped: bool,
    /// The bytes of text that an earlier, interrupted run had packed already.
    pub resumed_bytes: u64,
}

/// Whether a file is no archive by its name or by its content. It may well hold someone's games.
fn is_other_file(path: &Path) -> bool {
    path.extension().is_none_or(|extension| extension != "p16a")
        && !is_standard(path)
        && path.is_file()
        && Archive::open(path).is_err_and(|error| error.kind() == ErrorKind::NotArchive)
}

impl Job<'_> {
    /// Packs PGN files, plain or compressed, into one archive, in order.
    /// If an earlier call with the same arguments was killed or cancelled, it goes on from there.
    pub fn pack(
        &mut self,
        inputs: &[impl AsRef<Path>],
        output: impl AsRef<Path>,
        options: PackOptions,
    ) -> Result<Packed> {
        let (inputs, path): (Vec<&Path>, _) =
            (inputs.iter().map(AsRef::as_ref).collect(), output.as_ref());
        // A missing input is found before hours are spent on the others.
        for input in inputs.iter().filter(|input| !is_standard(input)) {
            input.metadata().at(input.display())?;
        }
        let removal =
            options.remove_inputs.then(|| Removal::plan(&inputs, options.clone())).transpose()?;
        if options.skip_existing
            && let Some(info) = self.up_to_date(&inputs, path)?
        {
            return Ok(Packed {
                info,
                problems: Vec::new(),
                warnings: Vec::new(),
                skipped: true,
                resumed_bytes: 0,
            });
        }
        let overwrite = self.runner.overwrite || options.skip_existing && !is_other_file(path);
        let mut output = Output::open(path, Content::Binary, &inputs, overwrite)?;
        let partial_file =
            output.leftovers().map(|[partial, _]| partial).filter(|_| options.remove_inputs);
        if options.remove_inputs && partial_file.is_none() {
            return Err(Error::argument("inputs are removed only when the output is a file"));
        }
        let (mut notes, checkpoint, index) = Notes::open(&mut output, &inputs, &options)?;
        let packed = Packer::new(self, &mut output, options, &mut notes, checkpoint, index)
            .and_then(|packer| packer.run(&inputs))
            .and_then(|packed| {
                let Some(partial_file) = partial_file else { return Ok(packed) };
                output.sync()?;
                output.drop_from_cache();
                self.compare_with_inputs(&Archive::open(partial_file)?, &inputs).map(|()| packed)
            });
        let mut packed = match packed {
            Err(error)
                if error.kind() == ErrorKind::Cancelled
                    && notes.is_some_and(|notes| notes.has_checkpoint()) =>
            {
                output.abandon();
                return Err(error);
            }
            packed => packed?,
        };
        output.commit()?;
        match removal {
            Some(removal) if packed.warnings.is_empty() => removal.carry_out()?,
            Some(_) => {
                packed.warnings.push("no input was removed, since not all was packed".into())
            }
            None => {}
        }
        Ok(packed)
    }

    /// The totals of an archive that need not be made again. Its checksums are all checked,
    /// for on this answer people delete their originals.
    fn up_to_date(&mut self, inputs: &[&Path], output: &Path) -> Result<Option<Info>> {
        let modified = |path: &Path| {
            let metadata =
                path.metadata().ok().filter(|metadata| metadata.is_file() && !is_standard(path))?;
            metadata.modified().ok()
        };
        let is_newer =
            |made| inputs.iter().all(|input| modified(input).is_some_and(|time| time <= made));
        if !modified(output).is_some_and(is_newer) {
            return Ok(None);
        }
        match Archive::open(output)
            .and_then(|archive| self.each_sealed(&archive, |_| Ok(())).map(|()| archive.info()))
        {
            Ok(info) => Ok(Some(info).filter(|info| !info.partial)),
            Err(error) if matches!(error.kind(), ErrorKind::Damaged | ErrorKind::NotArchive) => {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}
