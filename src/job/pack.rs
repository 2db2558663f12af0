//! The main job: text is cut into chunks, workers encode them, and the blocks are written in order.

use std::fmt;
use std::io::ErrorKind::AlreadyExists;
use std::path::Path;
use std::sync::Arc;

use super::resume::{Checkpoint, Notes};
use super::take_apart::{NAMED_PROBLEMS, Remark, TakenApart, take_apart};
use super::{Assembler, Content, Job, Output};
use crate::archive::{Archive, Index, Info};
use crate::column::{Level, Method};
use crate::error::{At, Error, ErrorKind, Result};
use crate::input::{CHUNK_BYTES, Chunk, Chunks, Source, Stamp};
use crate::path::{display_name, is_standard, total_len};
use crate::threads::Queue;
use crate::word::Layout;

/// How to pack. Start from the default, and set the fields that you want.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PackOptions {
    /// How hard to pack.
    pub level: Level,
    /// The layout of the words at [`Level::Store`]. Other levels ignore it.
    pub layout: Layout,
    /// Fail at the first problem game.
    pub strict: bool,
    /// Pack what can be decoded of a broken compressed input, and mark the archive as partial.
    pub partial: bool,
    /// Do nothing if the output is a whole archive, not partial, and no older than the inputs.
    /// Any other file of that name is replaced.
    pub skip_existing: bool,
    /// Delete the inputs once the archive has been synced, read back and found equal to them.
    pub remove_inputs: bool,
}

/// A game whose main line cannot be replayed to its end. It is packed all the same.
#[derive(Clone, Debug, PartialEq, Eq)]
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
        let stamps = check_inputs(&inputs, options)?;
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
        let mut output =
            Output::open(path, Content::Binary, &inputs, self.overwrite || options.skip_existing)?;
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
                output.advise_done(0, 0);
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
        if options.remove_inputs {
            remove(&inputs, &stamps, &mut packed.warnings)?;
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
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                Err(Error::new(ErrorKind::Io(AlreadyExists), error))
            }
            Err(error) => Err(error),
        }
    }
}

/// Finds a missing input before hours are spent on the others, and notes how each one is.
fn check_inputs(inputs: &[&Path], options: PackOptions) -> Result<Vec<Stamp>> {
    if options.remove_inputs && options.partial {
        return Err(Error::argument("inputs are never removed for an archive that may be partial"));
    }
    let mut stamps = Vec::new();
    for &input in inputs {
        let metadata =
            (!is_standard(input)).then(|| input.metadata().at(input.display())).transpose()?;
        if options.remove_inputs
            && !metadata.as_ref().is_some_and(|metadata| metadata.is_file() || metadata.is_dir())
        {
            return Err(Error::argument(format_args!(
                "{}: is not a file, and cannot be removed",
                display_name(input)
            )));
        }
        stamps.extend(metadata.as_ref().map(Stamp::of));
    }
    Ok(stamps)
}

fn remove(inputs: &[&Path], stamps: &[Stamp], warnings: &mut Vec<String>) -> Result<()> {
    if !warnings.is_empty() {
        warnings.push("no input was removed, since not everything was packed".to_owned());
        return Ok(());
    }
    for (place, (input, stamp)) in inputs.iter().zip(stamps).enumerate() {
        if inputs[..place].contains(input) {
            continue;
        }
        if let Some(change) = stamp.change(Stamp::of(&input.metadata().at(input.display())?)) {
            return Err(Error::at(
                ErrorKind::BadInput,
                input.display(),
                format_args!("not removed: {change} during the run"),
            ));
        }
        std::fs::remove_file(input).at(format_args!("{}: cannot remove it", input.display()))?;
    }
    Ok(())
}

/// What a worker made of a chunk, and where the chunk was.
struct Done {
    name: String,
    starts_text: bool,
    /// How far into all inputs it ends.
    position: u64,
    taken: Result<Result<TakenApart, Remark>>,
}

struct Packer<'a, 'b> {
    job: &'a mut Job<'b>,
    options: PackOptions,
    assembler: Assembler<'a>,
    notes: &'a mut Option<Notes>,
    state: Checkpoint,
    total: Option<u64>,
}

impl<'a, 'b> Packer<'a, 'b> {
    fn new(
        job: &'a mut Job<'b>,
        output: &'a mut Output,
        options: PackOptions,
        notes: &'a mut Option<Notes>,
        state: Checkpoint,
        index: Index,
    ) -> Result<Packer<'a, 'b>> {
        Ok(Packer {
            job,
            options,
            assembler: Assembler::new(output, index)?,
            notes,
            state,
            total: None,
        })
    }

    fn run(mut self, inputs: &[&Path]) -> Result<Packed> {
        let pool = self.job.pool()?;
        let (mut queue, mut warnings) = (pool.queue(), Vec::new());
        let (mut to_skip, mut before, mut is_partial) = (self.state.chunks, 0, false);
        let resumed_bytes = self
            .assembler
            .index()
            .entries
            .iter()
            .map(|entry| entry.info.extent.source_bytes as u64)
            .sum();
        self.total = total_len(inputs);
        for input in inputs {
            let left_out = Source::open(input)?.each_text(&pool, |text| {
                for chunk in Chunks::new(text, CHUNK_BYTES) {
                    match chunk {
                        Ok(chunk) if to_skip > 0 => {
                            to_skip -= 1;
                            self.job.report(before + chunk.position(), self.total)?;
                        }
                        Ok(chunk) => self.start(chunk, before, &mut queue)?,
                        Err(error) if error.kind() != ErrorKind::BrokenStream => {
                            // An earlier chunk's error is the one that knows its game and line.
                            std::iter::from_fn(|| queue.pop())
                                .try_for_each(|done| self.finish(done))?;
                            return Err(error);
                        }
                        Err(error) if self.options.partial => {
                            is_partial = true;
                            warnings.push(format!("{error}; the archive is marked as partial"));
                        }
                        Err(error) => {
                            return Err(Error::new(
                                error.kind(),
                                format_args!("{error}; --partial packs what is there"),
                            ));
                        }
                    }
                }
                Ok(())
            })?;
            warnings.extend(
                left_out
                    .into_iter()
                    .map(|name| format!("{name}: left out, as it is not named .pgn")),
            );
            before += total_len(&[input]).unwrap_or(0);
        }
        std::iter::from_fn(|| queue.pop()).try_for_each(|done| self.finish(done))?;
        let info = self.assembler.finish(is_partial)?;
        Ok(Packed { info, problems: self.state.problems, warnings, skipped: false, resumed_bytes })
    }

    fn start(&mut self, chunk: Chunk, before: u64, queue: &mut Queue<Done>) -> Result<()> {
        let method = Method::new(self.options.level, self.options.layout);
        let (origin, position) = (Arc::clone(&chunk.origin), before + chunk.position());
        queue.push(move || Done {
            name: origin.name.clone(),
            starts_text: chunk.place.start == 0,
            position,
            taken: chunk.read(|text| take_apart(text, method, chunk.encoding)),
        });
        queue.make_room().map_or(Ok(()), |done| self.finish(done))
    }

    fn finish(&mut self, Done { name, starts_text, position, taken }: Done) -> Result<()> {
        let (games, lines) =
            (self.assembler.index().games(), if starts_text { 0 } else { self.state.lines });
        let taken = taken?.map_err(|refusal| refusal.error(&name, games, lines))?;
        if let Some(problem) = taken.problems.first().filter(|_| self.options.strict) {
            return Err(problem.error(&name, games, lines));
        }
        let problems = taken
            .problems
            .into_iter()
            .take(NAMED_PROBLEMS - self.state.problems.len().min(NAMED_PROBLEMS));
        self.state.problems.extend(problems.map(|Remark { game, line, cause }| Problem {
            input: name.clone(),
            game: games + game + 1,
            line: lines + line + 1,
            cause,
        }));
        (self.state.chunks, self.state.lines) = (self.state.chunks + 1, lines + taken.lines);
        if self.assembler.add(taken.blocks)?
            && let Some(notes) = self.notes
        {
            notes.add(&self.state, self.assembler.index().end())?;
        }
        self.job.report(position, self.total)
    }
}
