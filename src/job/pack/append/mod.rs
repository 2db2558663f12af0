//! What appending adds to `pack`. The sieve lets only new text through, and `pack` makes an
//! archive of that text as of any other. Then the old archive and the new one are joined.

mod held;
mod sieve;

pub use sieve::{Coverage, Part, Sieve};

use std::collections::BTreeMap;
use std::path::Path;

use super::packed::Packed;
use super::snapshot::InputSnapshot;
use crate::archive::Archive;
use crate::input::Input;
use crate::job::Job;
use crate::job::edit::Growth;
use crate::job::problems::NAMED_PROBLEMS;
use crate::job::rewrite::OldBlock;
use crate::path::{nonempty_file, total_len};
use crate::storage::Output;
use held::Place;
use p16_chess::error::{Error, ErrorKind, Result};
use p16_read::ArchiveReader;

/// Gives each growth to the block that has its segment. `blocks` are those of the old archive,
/// `first_added` of them, and then those that this run has added.
fn place_growths(
    growths: BTreeMap<Place, Growth>,
    blocks: &mut [OldBlock],
    first_added: usize,
) -> Result<()> {
    let mut by_end = BTreeMap::new();
    if growths.keys().any(|place| matches!(place, Place::Added { .. })) {
        let mut end = 0;
        for (block, OldBlock { archive, number, .. }) in blocks.iter().enumerate().skip(first_added)
        {
            let records = archive.segments(*number).map_err(|it| archive.explain(*number, it))?;
            for (segment, record) in records.iter().enumerate() {
                end += record.len as u64;
                by_end.insert(end, (block, segment));
            }
        }
    }
    for (place, growth) in growths {
        let (block, segment) = match place {
            Place::Stored { block, segment } => (block, segment),
            Place::Added { end } => *by_end.get(&end).expect("a segment ends where a chunk does"),
        };
        blocks[block].edit.growths.insert(segment, growth);
    }
    Ok(())
}

impl Job<'_> {
    /// Opens and checks the archive that is appended to. `None` if there is none yet. The output
    /// must be locked first, or another run's games could be missed.
    pub(super) fn open_base(
        &mut self,
        path: &Path,
        output: &Output,
    ) -> Result<Option<ArchiveReader>> {
        if !output.is_file() {
            return Err(Error::argument("only a file can be appended to"));
        }
        let base =
            nonempty_file(path).map(|_| Archive::open(path)).transpose()?.map(|it| it.reader);
        base.iter().try_for_each(|base| self.each_sealed(base, |_| Ok(())))?;
        Ok(base)
    }

    /// Writes the blocks of `base` and then those of `added` to `output`, with each game that has
    /// grown made whole. Brings `packed` up to date, and returns the archive as the disk has it.
    pub(super) fn join(
        &mut self,
        (base, added): (Option<&ArchiveReader>, &ArchiveReader),
        growths: BTreeMap<Place, Growth>,
        output: &mut Output,
        packed: &mut Packed,
        is_strict: bool,
    ) -> Result<ArchiveReader> {
        let mut blocks = base.map(OldBlock::all_of).unwrap_or_default();
        let first_added = blocks.len();
        blocks.extend(OldBlock::all_of(added));
        if let Some(first) = blocks.get_mut(first_added) {
            first.may_join = true;
        }
        place_growths(growths, &mut blocks, first_added)?;
        let name = output.name().to_owned();
        let is_partial = base.into_iter().chain([added]).any(|it| it.table().is_partial);
        let joined = self.rewrite(&name, blocks, output, is_partial)?;
        if let Some(problem) = joined.problems.first().filter(|_| is_strict) {
            let place =
                format_args!("{name}: game {}, which an input goes on with", problem.game + 1);
            return Err(Error::at(ErrorKind::BadInput, place, &problem.cause));
        }
        let archive = self.read_back_rewritten(output, &joined)?;
        // A game that was cut in its first tag may have passed for the end of the one before it.
        let games_before = base.map_or(0, ArchiveReader::len) + added.len();
        for problem in &mut packed.problems {
            problem.game = (problem.game + archive.len()).saturating_sub(games_before);
        }
        packed.problems.extend(joined.problems.into_iter().map(|it| it.into_problem(&name, 0, 0)));
        packed.problems.truncate(NAMED_PROBLEMS);
        packed.info = joined.info;
        Ok(archive)
    }

    /// Reads the inputs again, and finds by decoding how much of each the archive holds.
    pub(super) fn find_inputs_in(
        &mut self,
        archive: &ArchiveReader,
        inputs: &[InputSnapshot],
    ) -> Result<Vec<Coverage>> {
        let pool = self.runner.pool()?;
        let mut sieve = Sieve::for_proof(archive, &pool)?;
        let total = total_len(&inputs.iter().map(|input| input.path).collect::<Vec<_>>());
        let mut done = 0;
        for input in inputs {
            sieve.start_input(false);
            let mut report = |part| match part {
                Part::Held { position, .. } => self.runner.report(done + position, total),
                Part::New(chunk) => chunk.map(drop),
            };
            Input::open(input.path)?.each_text(&pool, |text| sieve.sift(text, &mut report))?;
            done += total_len(&[input.path]).unwrap_or(0);
        }
        Ok(sieve.coverage)
    }
}
