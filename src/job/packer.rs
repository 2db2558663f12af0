//! The pipeline of `pack`: text is cut into chunks, workers encode them, and the blocks are
//! written in order, with a checkpoint after each group.

use std::path::Path;
use std::sync::Arc;

use super::resume::{Checkpoint, Notes};
use super::take_apart::{NAMED_PROBLEMS, Remark, TakenApart, take_apart};
use super::{Job, PackOptions, Packed, Problem};
use crate::archive::Assembler;
use crate::archive::BlockTable;
use crate::codec::Method;
use crate::error::{ErrorKind, Result};
use crate::input::{CHUNK_BYTES, Chunk, Chunks, Input};
use crate::path::total_len;
use crate::storage::Output;
use crate::threads::Queue;

/// What a worker made of a chunk, and where the chunk was.
struct Done {
    name: String,
    starts_text: bool,
    /// How far into all inputs it ends.
    position: u64,
    taken: Result<Result<TakenApart, Remark>>,
}

pub struct Packer<'a, 'b> {
    job: &'a mut Job<'b>,
    options: PackOptions,
    assembler: Assembler<'a>,
    notes: &'a mut Option<Notes>,
    state: Checkpoint,
    total: Option<u64>,
    resumed_bytes: u64,
}

impl<'a, 'b> Packer<'a, 'b> {
    pub fn new(
        job: &'a mut Job<'b>,
        output: &'a mut Output,
        options: PackOptions,
        notes: &'a mut Option<Notes>,
        state: Checkpoint,
        index: BlockTable,
    ) -> Result<Packer<'a, 'b>> {
        Ok(Packer {
            job,
            options,
            resumed_bytes: index.entries.iter().map(|it| it.info.extent.source_bytes as u64).sum(),
            assembler: Assembler::new(output, index)?,
            notes,
            state,
            total: None,
        })
    }

    pub fn run(mut self, inputs: &[&Path]) -> Result<Packed> {
        let pool = self.job.runner.pool()?;
        self.assembler.keep_up_with(&pool)?;
        let (mut queue, mut breaks, mut left_out) = (pool.queue(), Vec::new(), Vec::new());
        let (mut to_skip, mut before, is_lenient) = (self.state.chunks, 0, self.options.partial);
        self.total = total_len(inputs);
        for input in inputs {
            let read = Input::open(input)?.each_text(&pool, |text| {
                Chunks::new(text, CHUNK_BYTES).try_for_each(|chunk| match chunk {
                    Ok(chunk) if to_skip > 0 => {
                        to_skip -= 1;
                        self.job.runner.report(before + chunk.position(), self.total)
                    }
                    Ok(chunk) => self.start(chunk, before, &mut queue),
                    Err(error) if error.kind() == ErrorKind::BrokenStream => {
                        if !is_lenient {
                            return Err(error);
                        }
                        breaks.push(error);
                        Ok(())
                    }
                    // An earlier chunk's error is the one that knows its game and line.
                    Err(error) => self.finish_all(&mut queue).and(Err(error)),
                })
            });
            match read {
                Ok(names) => left_out.extend(names),
                // A zip may be broken outside its texts.
                Err(error) if is_lenient && error.kind() == ErrorKind::BrokenStream => {
                    breaks.push(error)
                }
                Err(error) => return Err(error),
            }
            before += total_len(&[input]).unwrap_or(0);
        }
        self.finish_all(&mut queue)?;
        let info = self.assembler.finish(!breaks.is_empty())?;
        let breaks =
            breaks.iter().map(|error| format!("{error}; the archive is marked as partial"));
        let warnings = breaks.chain(left_out).collect();
        let (problems, resumed_bytes) = (self.state.problems, self.resumed_bytes);
        Ok(Packed { info, problems, warnings, skipped: false, resumed_bytes })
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

    fn finish_all(&mut self, queue: &mut Queue<Done>) -> Result<()> {
        std::iter::from_fn(|| queue.pop()).try_for_each(|done| self.finish(done))
    }

    fn finish(&mut self, Done { name, starts_text, position, taken }: Done) -> Result<()> {
        let (games, lines) =
            (self.assembler.games(), if starts_text { 0 } else { self.state.lines });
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
            notes.add(&self.state, self.assembler.written()?)?;
        }
        self.job.runner.report(position, self.total)
    }
}
