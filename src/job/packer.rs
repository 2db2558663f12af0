//! The pipeline of `pack`: text is cut into chunks, workers encode them, and the blocks are
//! written in order, with a checkpoint after each group.

use std::sync::Arc;

use super::encode_chunk::{EncodedChunk, GameFault, NAMED_PROBLEMS, encode_chunk};
use super::resume::{Checkpoint, CheckpointLog};
use super::snapshot::InputSnapshot;
use super::text_hash::TextHash;
use super::text_match::{Relation, TextMatcher};
use super::{Job, PackOptions, Packed};
use crate::archive::{Archive, Assembler, BlockTable};
use crate::codec::Method;
use crate::error::{Error, ErrorKind, Result};
use crate::input::{CHUNK_BYTES, Chunk, Chunks, DownloadOptions, Input, RestartPoint};
use crate::path::total_len;
use crate::pgn::Encoding;
use crate::storage::{Output, Version, remote};
use crate::threads::{Pool, Queue, Weight};

/// A finished archive that does not have its name yet.
pub struct Written {
    pub packed: Packed,
    /// The games that this run encoded from each input.
    pub games_by_input: Vec<u64>,
    /// Of the text of the inputs, if the options ask for a proof.
    pub text_hash: TextHash,
}

/// What a worker made of a chunk, and where the chunk was.
struct ChunkResult {
    /// The position of its input in the list of inputs.
    input: usize,
    text_name: String,
    starts_text: bool,
    /// How far into all inputs it ends.
    position: u64,
    restart: Option<RestartPoint>,
    /// The outer error is the input's, and the inner one is about a game. The hashes are those of
    /// the blocks' texts, if the options ask for a proof.
    encoded: Result<Result<(EncodedChunk, Vec<TextHash>), GameFault>>,
}

/// The chunks that an earlier run has packed, and that this run only compares with its blocks.
struct SkippedText {
    chunks_left: u64,
    matcher: TextMatcher<'static>,
}

impl SkippedText {
    /// Returns whether the text so far is that of the blocks.
    fn skip(&mut self, chunk: &Chunk) -> Result<bool> {
        let matches = chunk
            .read(|text| match chunk.encoding {
                Encoding::Bytes => self.matcher.feed(text),
                utf16 => self.matcher.feed(&utf16.to_utf16(text).unwrap_or_default()),
            })??
            .is_none();
        self.chunks_left -= 1;
        Ok(matches && (self.chunks_left > 0 || self.matcher.finish() == Relation::Equal))
    }
}

struct Packer<'a, 'b> {
    job: &'a mut Job<'b>,
    options: &'a PackOptions,
    method: Method,
    assembler: Assembler<'a>,
    log: &'a mut CheckpointLog,
    queue: Queue<ChunkResult>,
    state: Checkpoint,
    /// It is `None` once all of that text has matched.
    skipped: Option<SkippedText>,
    /// Set if the blocks of the earlier run turn out to hold other text.
    is_stale: bool,
    /// The length of all inputs, for progress.
    total: Option<u64>,
    games_by_input: Vec<u64>,
    /// Set if the only input is a download that a later run could go on with.
    version: Option<Version>,
    sha256: Option<[u8; 32]>,
}

impl Job<'_> {
    /// Writes the blocks of `base`, then those of `inputs`, then the block table.
    /// It continues from a checkpoint if there is a valid one.
    pub(super) fn write_archive(
        &mut self,
        base: Option<&Archive>,
        inputs: &[InputSnapshot],
        output: &mut Output,
        log: &mut CheckpointLog,
        options: &PackOptions,
    ) -> Result<Written> {
        let pool = self.runner.pool()?;
        let method = options.method(base);
        let base_blocks = base.map_or(0, |base| base.entries().len());
        let base_is_partial = base.is_some_and(|base| base.table().is_partial);
        let mut resumed = log.resume(output)?;
        // This runs a second time only if a checkpoint proves stale.
        loop {
            let (mut state, table) = resumed.take().unwrap_or_default();
            let own_blocks = base_blocks.min(table.entries.len())..table.entries.len();
            let resumed_bytes = text_bytes(&table, own_blocks.start);
            let is_resumed = state.chunks > 0;
            state.restart.take_if(|(point, _)| !point.is_usable(options.hashes_download()));
            let skipped = if is_resumed && state.restart.is_none() {
                let earlier = Archive::in_output(output, table.clone())?;
                let matcher = TextMatcher::by_checksums(&earlier, own_blocks);
                Some(SkippedText { chunks_left: state.chunks, matcher })
            } else {
                None
            };
            let table = if is_resumed {
                table
            } else {
                log.start_afresh(output).map(|()| BlockTable::default())?
            };
            let mut assembler = Assembler::new(output, table)?;
            assembler.keep_up_with(&pool)?;
            if let Some(base) = base.filter(|_| !is_resumed) {
                self.each_sealed(base, |block| assembler.copy(block))?;
            }
            let mut packer = Packer {
                job: self,
                options,
                method,
                assembler,
                log,
                queue: pool.queue(),
                state,
                skipped,
                is_stale: false,
                total: total_len(&inputs.iter().map(|input| input.path).collect::<Vec<_>>()),
                games_by_input: vec![0; inputs.len()],
                version: None,
                sha256: None,
            };
            let read = packer.read_all(inputs, &pool);
            if packer.is_stale || read.is_ok() && packer.skipped.is_some() {
                continue;
            }
            let Omissions { breaks, left_out } = read?;
            let info = packer.assembler.finish(base_is_partial || !breaks.is_empty())?;
            let breaks =
                breaks.iter().map(|error| format!("{error}; the archive is marked as partial"));
            let warnings = breaks.chain(left_out).collect();
            let Packer { state, games_by_input, sha256, .. } = packer;
            let Checkpoint { problems, text_hash, .. } = state;
            let packed = Packed { problems, warnings, resumed_bytes, sha256, ..Packed::of(info) };
            return Ok(Written { packed, games_by_input, text_hash });
        }
    }
}

fn text_bytes(table: &BlockTable, first_block: usize) -> u64 {
    table.entries[first_block..].iter().map(|entry| entry.info.extent.source_bytes as u64).sum()
}

/// What the inputs held and the archive does not.
#[derive(Default)]
struct Omissions {
    /// The errors of broken streams that `partial` let pass.
    breaks: Vec<Error>,
    /// A warning for each member of a container that was not packed.
    left_out: Vec<String>,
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
            let is_known = version.len.is_some() && version.validator().is_some();
            self.version = is_known.then(|| version.clone());
        }
        Ok(opened)
    }

    fn read_all(&mut self, inputs: &[InputSnapshot], pool: &Pool) -> Result<Omissions> {
        let mut losses = Omissions::default();
        let allows_breaks = self.options.partial;
        let mut input_start = 0;
        for (input, snapshot) in inputs.iter().enumerate() {
            let opened = self.open(snapshot, inputs.len() == 1)?;
            let read = opened.each_text(pool, |text| {
                Chunks::new(text, CHUNK_BYTES).try_for_each(|chunk| match chunk {
                    Ok(chunk) => self.take_chunk(chunk, input, input_start),
                    Err(error) if error.kind() == ErrorKind::BrokenStream => {
                        if !allows_breaks {
                            return Err(error);
                        }
                        losses.breaks.push(error);
                        Ok(())
                    }
                    // An earlier chunk's error is preferred, since it names a game and a line.
                    Err(error) => self.drain().and(Err(error)),
                })
            });
            match read {
                Ok(left_out) => losses.left_out.extend(left_out),
                // A container may be broken outside its members.
                Err(error) if allows_breaks && error.kind() == ErrorKind::BrokenStream => {
                    losses.breaks.push(error)
                }
                Err(error) => return Err(error),
            }
            if self.options.hashes_download() {
                self.sha256 = opened.sha256()?;
            }
            let len = opened.version().map_or_else(|| total_len(&[snapshot.path]), |it| it.len);
            input_start += len.unwrap_or(0);
        }
        self.drain().map(|()| losses)
    }

    /// Skips a chunk, or hands it to a worker.
    fn take_chunk(&mut self, chunk: Chunk, input: usize, input_start: u64) -> Result<()> {
        let position = input_start + chunk.position();
        if let Some(skipped) = &mut self.skipped {
            if !skipped.skip(&chunk)? {
                self.is_stale = true;
                return Err(Error::new(ErrorKind::Mismatch, "the checkpoint is of other text"));
            }
            self.skipped.take_if(|skipped| skipped.chunks_left == 0);
            return self.job.runner.report(position, self.total);
        }
        let weight = Weight::of_text((chunk.place.end - chunk.place.start) as usize);
        while let Some(result) = self.queue.make_room_for(weight) {
            self.write(result)?;
        }
        let method = self.method;
        let origin = Arc::clone(&chunk.origin);
        let proves = self.options.proves_download;
        let encode = move |text: &[u8], encoding| {
            let encoded = encode_chunk(text, method, encoding)?;
            let hashes = proves.then(|| TextHash::of_chunk(text, encoding, &encoded.blocks));
            Ok((encoded, hashes.unwrap_or_default()))
        };
        self.queue.push_weighted(weight, move || ChunkResult {
            input,
            text_name: origin.name.clone(),
            starts_text: chunk.place.start == 0,
            position,
            restart: chunk.restart_point(),
            encoded: chunk.read(|text| encode(text, chunk.encoding)),
        });
        self.queue.make_room().map_or(Ok(()), |result| self.write(result))
    }

    /// Writes the results of all workers.
    fn drain(&mut self) -> Result<()> {
        while let Some(result) = self.queue.pop() {
            self.write(result)?;
        }
        Ok(())
    }

    fn write(&mut self, result: ChunkResult) -> Result<()> {
        let name = &result.text_name;
        let games = self.assembler.games();
        let lines = if result.starts_text { 0 } else { self.state.lines };
        let (encoded, hashes) =
            result.encoded?.map_err(|refusal| refusal.error(name, games, lines))?;
        if let Some(problem) = encoded.problems.first().filter(|_| self.options.strict) {
            return Err(problem.error(name, games, lines));
        }
        let problems = encoded.problems.into_iter().map(|it| it.into_problem(name, games, lines));
        self.state.problems.extend(problems);
        self.state.problems.truncate(NAMED_PROBLEMS);
        self.state.chunks += 1;
        self.state.lines = lines + encoded.lines;
        self.state.text_hash = hashes.into_iter().fold(self.state.text_hash, TextHash::then);
        self.state.restart = result.restart.zip(self.version.clone());
        let ends_group = self.assembler.add(encoded.blocks)?;
        self.games_by_input[result.input] += self.assembler.games() - games;
        if ends_group && self.log.is_active() {
            self.log.add(&self.state, self.assembler.flush()?)?;
        }
        self.job.runner.report(result.position, self.total)
    }
}
