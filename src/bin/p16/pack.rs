//! `p16 pack`: its flags, the name of each input's archive, and its report.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use p16::internal::{FileId, group_by_file};
use p16::{ErrorKind, PackOptions, Packed};
use serde::Serialize;

use crate::arguments::{Layout, Level, packing};
use crate::console::Console;
use crate::error::{CommandError, CommandResult, usage};
use crate::file_names::{default_output, has_extension, is_stdout, shown};
use crate::packed::report_packed;
use crate::progress::Unit;
use crate::report::warn_of_name;
use crate::units::{Size, count, ratio};

/// Pack PGN into an archive
#[derive(clap::Args)]
pub struct Pack {
    /// PGN files, plain or compressed with zstd, bzip2, gzip or xz, or in a zip or tar; an address is packed while it downloads
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Put all inputs into this one archive [default: x.p16a beside each x.pgn.zst]
    #[arg(short, long, value_name = "ARCHIVE")]
    output: Option<PathBuf>,
    /// Put an archive for each input into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    output_dir: Option<PathBuf>,
    /// Add what is new to the archive that -o names, or start it; all or nothing
    #[arg(long, requires = "output", conflicts_with_all = ["skip_existing", "output_dir"])]
    append: bool,
    /// How hard to pack [default: fast, or with --append the archive's level]
    #[arg(long, value_enum)]
    level: Option<Level>,
    /// The layout of the words at level store [default: squares]
    #[arg(long, value_name = "L")]
    layout: Option<Layout>,
    /// Fail, and write no archive, if any game is a problem game
    #[arg(long)]
    strict: bool,
    /// Pack what there is of a cut or corrupt download, and mark the archive as partial
    #[arg(long)]
    partial: bool,
    /// Skip an input whose archive is sound, not partial, no older than it and holds its text; replace another archive only if all its games live on
    #[arg(long)]
    skip_existing: bool,
    /// Also build the index, x.p16i
    #[arg(long)]
    index: bool,
    /// Delete each input once its archive is synced, read back and found to hold it, unless a program still writes to it
    #[arg(long, conflicts_with = "partial")]
    rm: bool,
    /// The SHA-256 that a download must have for its archive to get its name
    #[arg(long, value_name = "HEX", value_parser = parse_sha256)]
    sha256: Option<[u8; 32]>,
    /// For tests: keep small inputs from sharing blocks
    #[arg(long, hide = true)]
    block_per_input: bool,
}

fn parse_sha256(text: &str) -> Result<[u8; 32], &'static str> {
    hex::FromHex::from_hex(text.trim()).or(Err("expected 64 hexadecimal digits"))
}

/// A path's name in its resolved folder. The file need not exist.
fn resolved_name(path: &Path) -> FileId {
    let folder = path.parent().and_then(|folder| Path::new(".").join(folder).canonicalize().ok());
    FileId::Path(folder.unwrap_or_default().join(path.file_name().unwrap_or_default()))
}

fn existing_file(path: &Path) -> Option<FileId> {
    Some(FileId::of(path)).filter(|id| matches!(id, FileId::File(_)))
}

#[derive(Serialize)]
struct PackJson {
    skipped: bool,
    resumed_bytes: u64,
    inputs_added: u64,
    inputs_skipped: u64,
    inputs_grown: u64,
}

impl Pack {
    pub fn run(self, console: &Console) -> CommandResult {
        let (level, layout) = packing(self.level.unwrap_or_default(), self.layout)?;
        let mut options = PackOptions::new()
            .append(self.append)
            .index(self.index)
            .block_per_input(self.block_per_input)
            .layout(layout)
            .strict(self.strict)
            .partial(self.partial)
            .skip_existing(self.skip_existing)
            .remove_inputs(self.rm);
        if self.level.is_some() {
            options = options.level(level);
        }
        if let Some(sha256) = self.sha256 {
            if self.inputs.len() > 1 {
                return usage("--sha256 goes with a single input");
            }
            options = options.sha256(sha256);
        }
        if let Some(output) = &self.output {
            return self.pack(console, &self.inputs, output, options);
        }
        if let [_, .., last] = &self.inputs[..]
            && has_extension(last, &["p16a"])
            && !last.exists()
        {
            return usage(format_args!("{}: no such input; an output goes after -o", shown(last)));
        }
        self.pack_each(console, &options)
    }

    /// Makes an archive of each input. None may overwrite another input or another input's archive.
    fn pack_each(&self, console: &Console, options: &PackOptions) -> CommandResult {
        let inputs = self.inputs.iter().filter_map(|it| Some((existing_file(it)?, it.as_path())));
        let inputs: HashMap<FileId, &Path> = inputs.collect();
        // Each archive so far, and the input that it belongs to.
        let mut archives: HashMap<FileId, &Path> = HashMap::new();
        // All names of one file go together, so that it is packed once and --rm deletes them all.
        console.for_each(group_by_file(&self.inputs), |names| {
            let input = names[0];
            let output = self.output_for(input)?;
            let refuse = |relation: &str, other: &Path| {
                let [input, output, other] = [input, &output, other].map(shown);
                let message = format!(
                    "{input}: not packed, since its archive {output} is {relation} {other}"
                );
                Err(CommandError::new(ErrorKind::BadInput, message))
            };
            let existing = existing_file(&output);
            let same_name = archives.insert(resolved_name(&output), input);
            if let Some(other) = same_name.or_else(|| archives.get(existing.as_ref()?).copied()) {
                return refuse("that of", other);
            }
            // `p16 pack *` may list an earlier run's archive among the inputs, which is no loss.
            if let Some(other) = existing.and_then(|existing| inputs.get(&existing))
                && p16::Archive::open(other).is_err()
            {
                return refuse("the input", other);
            }
            let result = self.pack(console, &names, &output, options.clone());
            archives.extend(existing_file(&output).map(|archive| (archive, input)));
            result
        })
    }

    fn output_for(&self, input: &Path) -> Result<PathBuf, CommandError> {
        let beside = default_output(input, "p16a");
        let Some(folder) = &self.output_dir else { return Ok(beside) };
        if input == Path::new("-") {
            return usage("stdin has no name to give to an archive: use -o");
        }
        if p16::internal::is_address(folder) {
            return usage("--output-dir must be a folder: an address can only be read");
        }
        std::fs::create_dir_all(folder)
            .map_err(|error| CommandError::system(folder.display(), &error))?;
        Ok(folder.join(beside.file_name().unwrap_or_default()))
    }

    fn pack(
        &self,
        console: &Console,
        inputs: &[impl AsRef<Path>],
        output: &Path,
        options: PackOptions,
    ) -> CommandResult {
        let started = Instant::now();
        let packed = console
            .job_writing(output, Unit::Bytes)?
            .pack(inputs, output, options)
            .inspect_err(|error| {
                let is_kept = |input: &Path| input.is_file() || p16::internal::is_address(input);
                if error.kind() == ErrorKind::Cancelled
                    && !is_stdout(output)
                    && inputs.iter().map(AsRef::as_ref).all(is_kept)
                {
                    console.note("p16: interrupted; the same command resumes");
                }
            })
            .map_err(|error| CommandError::of_packing(error, self.rm || self.skip_existing))?;
        warn_of_name(console, output, "p16a");
        self.report(console, output, &packed, started.elapsed().as_secs_f64())
    }

    fn report(
        &self,
        console: &Console,
        output: &Path,
        packed: &Packed,
        seconds: f64,
    ) -> CommandResult {
        let &Packed {
            ref info,
            skipped,
            resumed_bytes,
            inputs_added,
            inputs_skipped,
            inputs_grown,
            ..
        } = packed;
        let more = PackJson { skipped, resumed_bytes, inputs_added, inputs_skipped, inputs_grown };
        let json = report_packed(console, output, packed, seconds, more);
        if skipped && !self.append {
            return console.summary(
                json,
                format_args!(
                    "{}: up to date, skipped{}",
                    output.display(),
                    if self.rm { "; no input was removed" } else { "" }
                ),
            );
        }
        let resumed = if resumed_bytes > 0 {
            format!(", resumed after {}", Size(resumed_bytes))
        } else {
            String::new()
        };
        if self.append {
            let games = count(info.games, "game");
            let line = format!(
                "{}: now {games}, {}; {} added, {inputs_grown} grown, {inputs_skipped} skipped{resumed}",
                output.display(),
                Size(info.archive_bytes),
                count(inputs_added, "input"),
            );
            return console.summary(json, line);
        }
        let line = format!(
            "{}: {}, {} -> {} (ratio {:.1}, {:.1} bytes a game), {}/s{resumed}",
            output.display(),
            count(info.games, "game"),
            Size(info.source_bytes),
            Size(info.archive_bytes),
            ratio(info.source_bytes, info.archive_bytes),
            ratio(info.archive_bytes, info.games),
            Size(((info.source_bytes - resumed_bytes) as f64 / seconds) as u64),
        );
        console.summary(json, line)
    }
}
