//! The main job, from its inputs to its report. It orders the steps: inspect what is there, lock,
//! write, read back, publish, and only then delete.

use std::path::Path;

use super::append::Coverage;
use super::delete::{delete_inputs, without_open_files};
use super::existing::Existing;
use super::options::PackOptions;
use super::origin_mark::OriginMark;
use super::packed::Packed;
use super::packer::Written;
use super::replace::Outdated;
use super::resume::CheckpointLog;
use super::snapshot::{InputSnapshot, InputState, check_untouched};
use super::text_hash::check_sha256;
use crate::archive::check_empty_input;
use crate::job::Job;
use crate::job::index::{can_be_indexed, has_index};
use crate::job::publish::ReplacedFile;
use crate::job::text_match::{Relation, TextMatcher};
use crate::path::{display_name, nonempty_file};
use crate::storage::{Content, Output, remote};
use crate::sys::sync_folder_of;
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_read::ArchiveReader;

/// A locked output, and what it is to replace or extend.
struct Destination<'a> {
    path: &'a Path,
    /// The archive of the inputs' text. For an append, it has only the text that is new.
    output: Output,
    /// For an append: the old archive and `output` as one.
    joined: Option<Output>,
    /// Set if the file at `path` was inspected or read.
    replaced: Option<ReplacedFile<'a>>,
    /// The archive that `skip_existing` found outdated, and whose games must all live on.
    outdated: Option<Outdated>,
    /// The archive that is appended to.
    base: Option<ArchiveReader>,
}

/// An archive that may get its name.
struct Checked {
    packed: Packed,
    /// If the inputs were found in it by decoding: how much of each it holds.
    proof: Option<Vec<Coverage>>,
}

impl Job<'_> {
    /// Packs PGN files, plain or compressed, into one archive, in order. A file that is named
    /// twice is taken once. An input at an address is packed while it is downloaded.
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
        let snapshots = InputSnapshot::of_each_file(inputs, &self.runner.warnings)?;
        let mut packed = self.pack_without_index(snapshots, path, &options)?;
        self.refresh_catalog(path)?;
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

    pub(in crate::job) fn pack_without_index(
        &mut self,
        mut snapshots: Vec<InputSnapshot>,
        path: &Path,
        options: &PackOptions,
    ) -> Result<Packed> {
        options.check(&snapshots)?;
        if options.remove_inputs {
            snapshots.iter().try_for_each(InputSnapshot::check_removable)?;
        }
        let mut overwrite = self.overwrite;
        let mut replaced = None;
        let mut outdated = None;
        if options.skip_existing {
            replaced = Some(ReplacedFile::at(path)?);
            match self.inspect_existing(&snapshots, path, options)? {
                Existing::Skip(packed) => return Ok(*packed),
                Existing::Replace(old) => (outdated, overwrite) = (old, true),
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
        if options.index || options.append && has_index(path) {
            self.prepare_index(&output);
        }
        let mut destination =
            Destination { path, output, joined: None, replaced, outdated, base: None };
        let mut left_alone = Vec::new();
        if options.append {
            destination.replaced = Some(ReplacedFile::at(path)?);
            destination.base = self.open_base(path, &destination.output)?;
            if options.remove_inputs {
                left_alone = without_open_files(&mut snapshots);
            }
        }
        let mut packed = self.pack_to(destination, snapshots, options)?;
        packed.warnings.extend(left_alone);
        Ok(packed)
    }

    fn pack_to(
        &mut self,
        mut destination: Destination,
        mut inputs: Vec<InputSnapshot>,
        options: &PackOptions,
    ) -> Result<Packed> {
        let replaced = destination.replaced.as_ref();
        let base_stamp = replaced.and_then(|replaced| replaced.stamp).filter(|_| options.append);
        let mut log = CheckpointLog::new(&destination.output, &inputs, options, base_stamp);
        let Checked { mut packed, proof } = match self.write_and_check(
            &mut destination,
            &mut inputs,
            &mut log,
            options,
        ) {
            Err(error) if error.kind() == ErrorKind::Cancelled && log.has_checkpoint() => {
                destination.output.suspend();
                return Err(error);
            }
            // A failed server or a full disk must not cost the hours of a download.
            Err(error)
                if matches!(error.kind(), ErrorKind::Io(kind) if kind != std::io::ErrorKind::AlreadyExists)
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
        // The lock is on `output`, so that is kept until the end even if another file is published.
        let Destination { path, output, joined, replaced, .. } = destination;
        let (mut result, _lock) = match joined {
            Some(joined) => (joined, Some(output)),
            None => (output, None),
        };
        if packed.skipped {
            check_untouched(&inputs)?;
            // The run that added these inputs may have died before the new name was on the disk.
            sync_folder_of(path).at(path.display())?;
            replaced.iter().try_for_each(ReplacedFile::check_unchanged)?;
        } else {
            // The sync may take long, so it comes before the last look at the inputs.
            result.sync()?;
            check_untouched(&inputs)?;
            self.publish(result, replaced.as_ref())?;
        }
        if options.remove_inputs {
            match proof {
                Some(proof) => packed.warnings.extend(delete_inputs(&inputs, &proof)?),
                None => {
                    packed.warnings.push("no input was removed, since not all was packed".into())
                }
            }
        }
        Ok(packed)
    }

    /// Writes the archive, and checks that it may get its name.
    fn write_and_check(
        &mut self,
        destination: &mut Destination,
        inputs: &mut [InputSnapshot],
        log: &mut CheckpointLog,
        options: &PackOptions,
    ) -> Result<Checked> {
        let Destination { path, output, joined, base, outdated, .. } = destination;
        let Written { mut packed, remarks, games_by_input, text_hash, version, sieve } =
            self.write_archive(base.as_ref(), inputs, output, log, options)?;
        if let Some((found, expected)) = packed.sha256.zip(options.sha256) {
            check_sha256(inputs[0].path, found, expected)?;
        }
        if options.proves_download && self.hash_text(&output.read_back()?)? != text_hash {
            let cause = "does not decode to the text that was downloaded";
            return Err(Error::at(ErrorKind::Mismatch, output.name(), cause));
        }
        packed.omission = remarks.left_out.first().cloned();
        if options.append && options.remove_inputs && packed.omission.is_some() {
            let cause = format!(
                "nothing was appended, since an input may be deleted only if all of it is packed: {}",
                remarks.left_out.join("; ")
            );
            return Err(Error::at(ErrorKind::BadInput, path.display(), cause));
        }
        packed.warnings = remarks.into_warnings();
        let (coverage, growths) = sieve.map(|it| (it.coverage, it.growths)).unwrap_or_default();
        packed.count_inputs(inputs.len(), &coverage);

        for (number, (input, games)) in inputs.iter().zip(games_by_input).enumerate() {
            let Coverage { has_held_text: was_held, ends_removed_game, .. } =
                coverage.get(number).copied().unwrap_or_default();
            if ends_removed_game {
                let name = display_name(input.path);
                packed.warnings.push(format!("{name}: a game that was removed while it was cut short is now whole in this input, and stays out of the archive"));
            }
            // A download that fails leaves an empty pipe, and no other sign.
            if input.metadata.is_none() && games == 0 && !was_held && packed.resumed_bytes == 0 {
                let name = display_name(input.path);
                if output.is_file() && !options.append {
                    check_empty_input(input.path, path)?;
                }
                packed.warnings.push(format!("{name}: is empty: it has no games"));
            }
        }

        // The archive that will be at `path`, if it has been read from the disk already.
        let mut archive = None;
        let is_partial = packed.info.partial;
        let adds_nothing = packed.info.source_bytes == 0 && growths.is_empty();
        if let Some(base) =
            base.as_ref().filter(|it| adds_nothing && (it.table().is_partial || !is_partial))
        {
            (packed.info, packed.skipped) = (base.info(), true);
            archive = Some(base.clone());
        } else if base.is_some() || !growths.is_empty() {
            let added = output.just_written()?;
            let whole = joined.insert(output.successor()?);
            nonempty_file(path).into_iter().for_each(|old| whole.keep_permissions_of(old));
            let parts = (base.as_ref(), &added);
            archive = Some(self.join(parts, growths, whole, &mut packed, options.strict)?);
        } else if let Some(old) = outdated {
            self.check_replacement(path, old, output)?;
        }

        let touched = refresh_all(inputs, &mut packed.warnings)?;
        // A touched file is harmless if its text is the same, which only a second reading shows.
        let can_compare = output.is_file()
            && packed.omission.is_none()
            && inputs.iter().all(|input| input.metadata.is_some());
        if let Some(input) = touched.as_ref().filter(|_| !can_compare) {
            return Err(input.changed("it was written to, or its attributes were"));
        }
        let mut proof = None;
        if can_compare && (options.remove_inputs || touched.is_some()) {
            let archive = archive.map_or_else(|| output.read_back(), Ok)?;
            proof = Some(self.prove(&archive, inputs, touched, options)?);
        }
        if !options.append && packed.omission.is_none() {
            OriginMark::leave_on_output(output, inputs, version.as_ref(), &packed)?;
        }
        Ok(Checked { packed, proof })
    }

    /// Reads the inputs again, and fails unless decoding the archive shows their text.
    fn prove(
        &mut self,
        archive: &ArchiveReader,
        inputs: &[InputSnapshot],
        touched: Option<InputSnapshot>,
        options: &PackOptions,
    ) -> Result<Vec<Coverage>> {
        let coverage = if options.append {
            Some(self.find_inputs_in(archive, inputs)?)
                .filter(|coverage| !coverage.iter().any(|input| input.has_new_text))
        } else {
            let pool = self.runner.pool()?;
            let mut matcher = TextMatcher::decoding(archive, &pool);
            let paths: Vec<&Path> = inputs.iter().map(|input| input.path).collect();
            let relation = self.compare_inputs(&mut matcher, &paths, &pool)?.relation;
            (relation == Relation::Equal).then(|| vec![Coverage::default(); inputs.len()])
        };
        if let Some(coverage) = coverage {
            return Ok(coverage);
        }
        check_untouched(inputs)?;
        let cause = "does not hold the text of the inputs";
        Err(match touched {
            Some(input) => input.changed("it was written to"),
            None => Error::at(ErrorKind::Mismatch, archive.name(), cause),
        })
    }
}

/// Fails if an input has changed, and returns one that was only touched, if there is any.
fn refresh_all<'a>(
    inputs: &mut [InputSnapshot<'a>],
    warnings: &mut Vec<String>,
) -> Result<Option<InputSnapshot<'a>>> {
    let mut touched = None;
    for input in inputs {
        match input.refresh()? {
            InputState::Unchanged => {}
            InputState::Touched => touched = Some(input.clone()),
            // The archive may now be the only copy, so this is no reason to discard it.
            InputState::Gone => {
                let name = input.path.display();
                warnings.push(format!("{name}: was moved or deleted during the run"));
            }
        }
    }
    Ok(touched)
}
