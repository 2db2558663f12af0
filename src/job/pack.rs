//! The main job, from its inputs to its report. It orders the steps: inspect what is there, lock,
//! write, read back, publish, and only then delete.

use std::fmt;
use std::path::Path;

use super::append::{AppendJournal, open_base, repeats_end};
use super::existing::{Existing, Outdated};
use super::index::{can_be_indexed, has_index};
use super::packer::Written;
use super::publish::ReplacedFile;
use super::resume::CheckpointLog;
use super::snapshot::{InputSnapshot, InputState, check_untouched, remove_inputs};
use super::text_match::{Relation, TextMatcher};
use super::{Indexed, Job, PackOptions};
use crate::archive::{Archive, Info, check_empty_input};
use crate::error::{Error, ErrorKind, Result};
use crate::path::display_name;
use crate::storage::{Content, Output, remote};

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

/// What [`Job::pack`] or [`Job::repack`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Packed {
    /// The totals of the archive.
    pub info: Info,
    /// The first few problem games. `info` counts all of them.
    pub problems: Vec<Problem>,
    /// What was not packed, such as the rest of a broken input, and whatever else may not be as
    /// intended, such as an empty pipe or a skipped archive at another level.
    pub warnings: Vec<String>,
    /// Whether `skip_existing` left the archive as it was.
    pub skipped: bool,
    /// The bytes of text that an earlier, interrupted run had packed already.
    pub resumed_bytes: u64,
    /// The index, if one was asked for or kept current.
    pub index: Option<Indexed>,
    /// Of the download, if it was hashed.
    pub(super) sha256: Option<[u8; 32]>,
}

impl Packed {
    pub(super) fn of(info: Info) -> Packed {
        Packed {
            info,
            problems: Vec::new(),
            warnings: Vec::new(),
            skipped: false,
            resumed_bytes: 0,
            index: None,
            sha256: None,
        }
    }
}

/// A locked output, and what it is to replace or extend.
struct Destination<'a> {
    path: &'a Path,
    output: Output,
    /// Set if the file at `path` was inspected or read.
    replaced: Option<ReplacedFile<'a>>,
    /// The file that `skip_existing` found outdated.
    outdated: Option<Outdated>,
    /// The archive that is appended to.
    base: Option<Archive>,
    /// Set when appending.
    journal: Option<AppendJournal>,
}

impl Destination<'_> {
    /// Whether an earlier run appended this input, and died before it could remove it.
    fn holds(&self, input: &InputSnapshot) -> bool {
        let stamp = self.replaced.as_ref().and_then(|replaced| replaced.stamp);
        self.journal.as_ref().zip(stamp).is_some_and(|(journal, stamp)| journal.holds(stamp, input))
    }
}

pub(super) fn check_sha256(input: &Path, found: [u8; 32], expected: [u8; 32]) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    let cause = format!("its SHA-256 is {}, not {}", hex::encode(found), hex::encode(expected));
    Err(Error::at(ErrorKind::Mismatch, display_name(input), cause))
}

impl Job<'_> {
    /// Packs PGN files, plain or compressed, into one archive, in order. An input at an address
    /// is packed while it is downloaded.
    /// If an earlier call with the same arguments was killed or cancelled, it goes on from there.
    pub fn pack(
        &mut self,
        inputs: &[impl AsRef<Path>],
        output: impl AsRef<Path>,
        options: PackOptions,
    ) -> Result<Packed> {
        let path = output.as_ref();
        if options.index && !can_be_indexed(path) {
            return Err(Error::argument("only an archive that is a file can have an index"));
        }
        // A missing input is found before hours are spent on the others.
        let snapshot = |input| InputSnapshot::take(input, &self.runner.warnings);
        let snapshots = inputs.iter().map(AsRef::as_ref).map(snapshot).collect::<Result<_>>()?;
        let mut packed = self.pack_without_index(snapshots, path, &options)?;
        if options.index {
            let explain = |error: Error| {
                Error::new(error.kind(), format_args!("{error}; the archive itself is complete"))
            };
            packed.index = Some(self.index(path).map_err(explain)?);
        } else if options.append && has_index(path) {
            self.renew_index(path, &mut packed)?;
        } else if can_be_indexed(path) && has_index(path) && !packed.skipped {
            self.warn_of_stale_index(path);
        }
        Ok(packed)
    }

    pub(super) fn pack_without_index(
        &mut self,
        snapshots: Vec<InputSnapshot>,
        path: &Path,
        options: &PackOptions,
    ) -> Result<Packed> {
        options.check(&snapshots)?;
        if options.remove_inputs {
            snapshots.iter().try_for_each(InputSnapshot::check_removable)?;
        }
        let mut overwrite = self.runner.overwrite;
        let mut replaced = None;
        let mut outdated = None;
        if options.skip_existing {
            replaced = Some(ReplacedFile::at(path)?);
            match self.inspect_existing(&snapshots, path, options)? {
                Existing::Skip(packed) => return Ok(*packed),
                Existing::Replace(old) => {
                    outdated = old.filter(|_| !overwrite);
                    overwrite = true;
                }
                Existing::OtherFile => {}
            }
        }
        // A dangling link may stand for an archive on a disk that is not mounted.
        overwrite |= options.append && (path.exists() || !path.is_symlink());
        let inputs: Vec<&Path> = snapshots.iter().map(|input| input.path).collect();
        let output = Output::open(path, Content::Binary, &inputs, overwrite)?;
        if options.remove_inputs && !output.is_file() {
            return Err(Error::argument("inputs are removed only when the output is a file"));
        }
        let mut destination =
            Destination { path, output, replaced, outdated, base: None, journal: None };
        if options.append {
            destination.journal = Some(AppendJournal::open(&destination.output)?);
            destination.replaced = Some(ReplacedFile::at(path)?);
            destination.base = open_base(path, &mut destination.output)?;
        }
        self.pack_to(destination, snapshots, options)
    }

    fn pack_to(
        &mut self,
        mut destination: Destination,
        inputs: Vec<InputSnapshot>,
        options: &PackOptions,
    ) -> Result<Packed> {
        let (held, mut inputs): (Vec<_>, Vec<_>) =
            inputs.into_iter().partition(|input| destination.holds(input));
        let replaced = destination.replaced.as_ref();
        let base_stamp = replaced.and_then(|replaced| replaced.stamp).filter(|_| options.append);
        let mut log = CheckpointLog::new(&destination.output, &inputs, options, base_stamp);
        let (mut packed, is_complete) =
            match self.write_and_check(&mut destination, &mut inputs, &mut log, options) {
                Err(error) if error.kind() == ErrorKind::Cancelled && log.has_checkpoint() => {
                    destination.output.suspend();
                    return Err(error);
                }
                // A failed server or a full disk must not cost the hours of a download.
                Err(error)
                    if matches!(error.kind(), ErrorKind::Io(_))
                        && !remote::has_changed(&error)
                        && inputs.iter().any(|input| input.downloader.is_some())
                        && log.has_checkpoint() =>
                {
                    destination.output.suspend();
                    let message = format_args!("{error}; the next run goes on from its checkpoint");
                    return Err(Error::new(error.kind(), message));
                }
                result => result?,
            };
        if options.append && options.remove_inputs && !is_complete {
            // The inputs would stay, and the same command would then append them again.
            let cause = format!(
                "nothing was appended, since the inputs could not be removed: {}",
                packed.warnings.join("; ")
            );
            return Err(Error::at(ErrorKind::BadInput, destination.path.display(), cause));
        }
        for input in &held {
            let name = input.path.display();
            packed.warnings.push(format!("{name}: an interrupted run had appended it already"));
        }
        inputs.extend(held);
        let removes = options.remove_inputs && is_complete;
        let Destination { mut output, replaced, journal, .. } = destination;
        // The sync may take long, so it comes before the last look at the inputs.
        output.sync()?;
        check_untouched(&inputs)?;
        if let Some(journal) = journal.as_ref().filter(|_| removes) {
            journal.record(&output, &inputs)?;
        }
        self.publish(output, replaced.as_ref())?;
        if removes {
            remove_inputs(&inputs)?;
        } else if options.remove_inputs {
            packed.warnings.push("no input was removed, since not all was packed".to_owned());
        }
        if let Some(journal) = journal {
            journal.remove();
        }
        Ok(packed)
    }

    /// Writes the archive, and checks that it may get its name. Also returns whether it holds
    /// everything that the inputs do.
    fn write_and_check(
        &mut self,
        destination: &mut Destination,
        inputs: &mut [InputSnapshot],
        log: &mut CheckpointLog,
        options: &PackOptions,
    ) -> Result<(Packed, bool)> {
        let Destination { path, output, base, outdated, .. } = destination;
        let paths: Vec<&Path> = inputs.iter().map(|input| input.path).collect();
        let Written { mut packed, games_by_input, text_hash } =
            self.write_archive(base.as_ref(), inputs, output, log, options)?;
        if let Some((found, expected)) = packed.sha256.zip(options.sha256) {
            check_sha256(paths[0], found, expected)?;
        }
        if options.proves_download && self.hash_text(&Archive::read_back(output)?)? != text_hash {
            let cause = "does not decode to the text that was downloaded";
            return Err(Error::at(ErrorKind::Mismatch, output.name(), cause));
        }
        let is_complete = packed.warnings.is_empty();

        // A download that fails leaves an empty pipe, and no other sign.
        for (input, games) in inputs.iter().zip(games_by_input) {
            if input.metadata.is_none() && games == 0 && packed.resumed_bytes == 0 {
                let name = display_name(input.path);
                if output.is_file() && !options.append {
                    check_empty_input(input.path, path)?;
                }
                packed.warnings.push(format!("{name}: is empty: it has no games"));
            }
        }
        if let Some(outdated) = outdated {
            packed.warnings.extend(self.check_replacement(path, outdated, output, &packed.info)?);
        }

        let mut touched = None;
        for input in inputs.iter_mut() {
            match input.refresh()? {
                InputState::Unchanged => {}
                InputState::Touched => touched = Some(input.clone()),
                // The archive may now be the only copy, so this is no reason to discard it.
                InputState::Gone => {
                    let name = input.path.display();
                    packed.warnings.push(format!("{name}: was moved or deleted during the run"));
                }
            }
        }
        // A touched file is harmless if its text is the same, which only a second reading shows.
        let can_compare =
            output.is_file() && is_complete && inputs.iter().all(|input| input.metadata.is_some());
        let compares = options.remove_inputs || touched.is_some() && can_compare;
        if let Some(input) = touched.as_ref().filter(|_| !compares) {
            return Err(input.changed("it was written to, or its attributes were"));
        }
        if !compares && base.is_none() {
            return Ok((packed, is_complete));
        }

        let archive = Archive::read_back(output)?;
        if let Some(base) = base {
            // The copy is about to replace the original blocks.
            self.each_sealed(&archive, |_| Ok(()))?;
            if repeats_end(base, &archive)? {
                let name = path.display();
                packed
                    .warnings
                    .push(format!("{name}: ended with this text already, and now has it twice"));
            }
        }
        if compares {
            let pool = self.runner.pool()?;
            let new_blocks =
                base.as_ref().map_or(0, |base| base.entries().len())..archive.entries().len();
            let matcher = TextMatcher::decoding(&archive, new_blocks, &pool);
            if self.match_inputs(matcher, &paths, &pool, None)? != Relation::Equal {
                check_untouched(inputs)?;
                return Err(match touched {
                    Some(input) => input.changed("it was written to"),
                    None => Error::at(
                        ErrorKind::Mismatch,
                        archive.name(),
                        "does not hold the text of the inputs",
                    ),
                });
            }
        }
        Ok((packed, is_complete))
    }
}
