//! The pipeline of `pack`: text is cut into chunks, workers encode them, and the blocks are
//! written in order, with a checkpoint after each group.

use super::append::{Part, Sieve};
use super::bundle::{Bundle, ChunkPlace, EncodedBundle};
use super::options::PackOptions;
use super::packed::Packed;
use super::resume::{Checkpoint, CheckpointLog};
use super::snapshot::InputSnapshot;
use super::text_hash::TextHash;
use crate::archive::Assembler;
use crate::input::{CHUNK_BYTES, Chunk, Chunks, DownloadOptions, Input, Remarks, Text};
use crate::job::Job;
use crate::job::block_builder::BlockBuilder;
use crate::job::problems::NAMED_PROBLEMS;
use crate::job::text_match::{Relation, TextMatcher};
use crate::path::total_len;
use crate::storage::{Output, Version, remote};
use p16_chess::error::{Error, ErrorKind, Result};
use p16_codec::Method;
use p16_read::archive::{ArchiveReader, BlockTable};
use p16_read::{Pool, Queue};

/// A finished archive of the inputs' new text, which does not have its name yet.
pub struct Written {
    /// The report, whose warnings are yet to be filled in.
    pub packed: Packed,
    /// A broken stream that `partial` let pass is among what was left out.
    pub remarks: Remarks,
    /// The games that this run encoded from each input.
    pub games_by_input: Vec<u64>,
    /// The hash of the text of the inputs, if the options ask for a proof.
    pub text_hash: TextHash,
    /// Set if the only input is a download whose versions can be told apart.
    pub version: Option<Version>,
    /// For an append: what the archive held of the inputs.
    pub sieve: Option<Sieve>,
}

/// The chunks that an earlier run has packed, and that this run only compares with its blocks.
struct SkippedText {
    chunks_left: u64,
    matcher: TextMatcher<'static>,
}

impl SkippedText {
    /// Returns whether the text so far is that of the blocks.
    fn skip(&mut self, chunk: &Chunk) -> Result<bool> {
        let matches = chunk.read_source(|text| self.matcher.feed(text))??.is_none();
        self.chunks_left -= 1;
        Ok(matches && (self.chunks_left > 0 || self.matcher.finish() == Relation::Equal))
    }
}

/// How far the reading has come.
#[derive(Default)]
struct Reading {
    input: usize,
    /// The length of the inputs before that one.
    input_start: u64,
    /// Whether no chunk of the present text was taken yet.
    is_first: bool,
    /// The lines that an append has passed over since the last chunk.
    held_lines: u64,
    /// Whether it has passed over any text. A download then has to start at its first byte again.
    has_held_text: bool,
}

struct Packer<'a, 'b> {
    job: &'a mut Job<'b>,
    options: &'a PackOptions,
    method: Method,
    /// The games of the archive that is appended to.
    games_before: u64,
    assembler: Assembler<'a>,
    log: &'a mut CheckpointLog,
    reading: Reading,
    bundle: Bundle,
    queue: Queue<Result<EncodedBundle>>,
    state: Checkpoint,
    /// This is `None` once all of that text has matched.
    skipped: Option<SkippedText>,
    /// Set if the blocks of the earlier run turn out to hold other text.
    is_stale: bool,
    /// The length of all inputs, and how much of that was reported as done.
    total: Option<u64>,
    reported: u64,
    games_by_input: Vec<u64>,
    version: Option<Version>,
    sha256: Option<[u8; 32]>,
    /// The errors of broken streams that `partial` let pass.
    breaks: Vec<Error>,
}

impl Job<'_> {
    /// Writes an archive of the inputs. For an append, it has only the text that `base` lacks.
    /// It continues from a checkpoint if there is a valid one.
    pub(super) fn write_archive(
        &mut self,
        base: Option<&ArchiveReader>,
        inputs: &[InputSnapshot],
        output: &mut Output,
        log: &mut CheckpointLog,
        options: &PackOptions,
    ) -> Result<Written> {
        let pool = self.runner.pool()?;
        let mut resumed = log.resume(output)?;
        // This runs a second time only if a checkpoint proves stale.
        loop {
            let (mut state, table) = resumed.take().unwrap_or_default();
            let resumed_bytes =
                table.entries.iter().map(|it| it.info.extent.source_bytes as u64).sum();
            let is_resumed = state.chunks > 0;
            state.restart.take_if(|(point, _)| !point.is_usable(options.hashes_download()));
            let skipped = if is_resumed && state.restart.is_none() {
                let matcher = TextMatcher::by_checksums(&output.unfinished(table.clone())?)?;
                Some(SkippedText { chunks_left: state.chunks, matcher })
            } else {
                None
            };
            let table = if is_resumed {
                table
            } else {
                log.start_afresh(output).map(|()| BlockTable::default())?
            };
            let mut sieve = options.append.then(|| Sieve::new(base, &pool)).transpose()?;
            let mut assembler = Assembler::new(output, table)?;
            assembler.keep_up_with(&pool)?;
            let mut packer = Packer {
                job: self,
                options,
                method: options.method(base),
                games_before: base.map_or(0, ArchiveReader::len),
                assembler,
                log,
                reading: Reading::default(),
                bundle: Bundle::default(),
                queue: pool.queue(),
                state,
                skipped,
                is_stale: false,
                total: total_len(&inputs.iter().map(|input| input.path).collect::<Vec<_>>()),
                reported: 0,
                games_by_input: vec![0; inputs.len()],
                version: None,
                sha256: None,
                breaks: Vec::new(),
            };
            let read = packer.read_all(inputs, sieve.as_mut(), &pool);
            if packer.is_stale || read.is_ok() && packer.skipped.is_some() {
                continue;
            }
            let mut remarks = read?;
            let Packer { assembler, state, games_by_input, version, sha256, breaks, .. } = packer;
            let info = assembler.finish(!breaks.is_empty())?;
            let breaks = breaks.iter().map(|it| format!("{it}; the archive is marked as partial"));
            remarks.left_out.splice(0..0, breaks);
            let Checkpoint { problems, text_hash, .. } = state;
            let packed = Packed { problems, resumed_bytes, sha256, ..Packed::of(info) };
            return Ok(Written { packed, remarks, games_by_input, text_hash, version, sieve });
        }
    }
}

impl Packer<'_, '_> {
    fn open(&mut self, input: &InputSnapshot, is_alone: bool) -> Result<Input> {
        let Some(downloader) = input.downloader.clone() else { return Input::open(input.path) };
        let restart = self.state.restart.take();
        let is_restart = restart.is_some();
        let hashes = self.options.hashes_download();
        let opened =
            Input::download(input.path, DownloadOptions { downloader, hashes, restart })
                .inspect_err(|error| self.is_stale = is_restart && remote::has_changed(error))?;
        if let Some(version) = opened.version().filter(|_| is_alone) {
            self.total = version.len;
            self.version = version.is_distinct().then(|| version.clone());
        }
        Ok(opened)
    }

    fn read_all(
        &mut self,
        inputs: &[InputSnapshot],
        mut sieve: Option<&mut Sieve>,
        pool: &Pool,
    ) -> Result<Remarks> {
        let mut remarks = Remarks::default();
        for (input, snapshot) in inputs.iter().enumerate() {
            self.reading.input = input;
            if let Some(sieve) = &mut sieve {
                sieve.start_input(input + 1 == inputs.len());
            }
            let opened = self.open(snapshot, inputs.len() == 1)?;
            match opened.each_text(pool, |text| self.read_text(text, sieve.as_deref_mut())) {
                Ok(more) => remarks.extend(more),
                // A container may be broken outside its members.
                Err(error) if self.options.partial && error.kind() == ErrorKind::BrokenStream => {
                    self.breaks.push(error)
                }
                Err(error) => return Err(error),
            }
            if self.options.hashes_download() {
                self.sha256 = opened.sha256()?;
            }
            let len = opened.version().map_or_else(|| total_len(&[snapshot.path]), |it| it.len);
            self.reading.input_start += len.unwrap_or(0);
        }
        self.drain().map(|()| remarks)
    }

    fn read_text(&mut self, text: Text, sieve: Option<&mut Sieve>) -> Result<()> {
        self.reading.is_first = text.packed_bytes == 0;
        self.reading.held_lines = 0;
        match sieve {
            Some(sieve) => sieve.sift(text, |part| self.take(part)),
            None => {
                Chunks::new(text, CHUNK_BYTES).try_for_each(|chunk| self.take(Part::New(chunk)))
            }
        }
    }

    fn take(&mut self, part: Part) -> Result<()> {
        match part {
            Part::Held { lines, position } => {
                self.reading.held_lines += lines;
                self.reading.has_held_text = true;
                self.report(self.reading.input_start + position)
            }
            Part::New(Ok(chunk)) => self.take_chunk(chunk),
            Part::New(Err(error)) if error.kind() == ErrorKind::BrokenStream => {
                if !self.options.partial {
                    return Err(error);
                }
                self.breaks.push(error);
                Ok(())
            }
            // An earlier chunk's error is preferred, since it names a game and a line.
            Part::New(Err(error)) => self.drain().and(Err(error)),
        }
    }

    /// Held text is reported while earlier chunks still wait, and progress must not go back.
    fn report(&mut self, position: u64) -> Result<()> {
        self.reported = self.reported.max(position);
        self.job.runner.report(self.reported, self.total)
    }

    /// Skips a chunk, or puts it into the bundle for the next worker.
    fn take_chunk(&mut self, chunk: Chunk) -> Result<()> {
        let reading = &mut self.reading;
        let place = ChunkPlace {
            input: reading.input,
            text_name: chunk.origin.name.clone(),
            is_first: std::mem::take(&mut reading.is_first),
            held_lines: std::mem::take(&mut reading.held_lines),
            position: reading.input_start + chunk.position(),
            restart: chunk.restart_point().filter(|_| !reading.has_held_text),
        };
        if let Some(skipped) = &mut self.skipped {
            if !skipped.skip(&chunk)? {
                self.is_stale = true;
                return Err(Error::new(ErrorKind::Mismatch, "the checkpoint is of other text"));
            }
            self.skipped.take_if(|skipped| skipped.chunks_left == 0);
            return self.report(place.position);
        }
        if !self.bundle.has_room_for(&chunk) {
            self.send_bundle()?;
        }
        self.bundle.push(place, chunk)?;
        if self.bundle.is_full() || self.options.block_per_input {
            self.send_bundle()
        } else {
            Ok(())
        }
    }

    fn send_bundle(&mut self) -> Result<()> {
        let bundle = std::mem::take(&mut self.bundle);
        if bundle.is_empty() {
            return Ok(());
        }
        while let Some(result) = self.queue.make_room_for(bundle.weight()) {
            self.write(result?)?;
        }
        let (method, proves) = (self.method, self.options.proves_download);
        let known_lines = self.job.known_lines.clone();
        self.queue.push_weighted(bundle.weight(), move || {
            bundle.encode(BlockBuilder::new(method).with_known_lines(known_lines), proves)
        });
        self.queue.make_room().map_or(Ok(()), |result| self.write(result?))
    }

    /// Encodes and writes all chunks that were taken.
    fn drain(&mut self) -> Result<()> {
        self.send_bundle()?;
        while let Some(result) = self.queue.pop() {
            self.write(result?)?;
        }
        Ok(())
    }

    fn write(&mut self, bundle: EncodedBundle) -> Result<()> {
        let mut games = self.games_before + self.assembler.games();
        let mut positions = Vec::new();
        for (place, found) in bundle.chunks {
            let name = &place.text_name;
            let lines = place.held_lines + if place.is_first { 0 } else { self.state.lines };
            let found = found.map_err(|refusal| refusal.error(name, games, lines))?;
            if let Some(problem) = found.problems.first().filter(|_| self.options.strict) {
                return Err(problem.error(name, games, lines));
            }
            let problems = found.problems.into_iter().map(|it| it.into_problem(name, games, lines));
            self.state.problems.extend(problems);
            self.state.problems.truncate(NAMED_PROBLEMS);
            self.state.chunks += 1;
            self.state.lines = lines + found.lines;
            self.state.restart = place.restart.zip(self.version.clone());
            self.games_by_input[place.input] += found.games;
            games += found.games;
            positions.push(place.position);
        }
        self.state.text_hash = bundle.hashes.into_iter().fold(self.state.text_hash, TextHash::then);
        let ends_group = self.assembler.add(bundle.blocks)?;
        if ends_group && self.log.is_active() {
            self.log.add(&self.state, self.assembler.flush()?)?;
        }
        positions.into_iter().try_for_each(|position| self.report(position))
    }
}
