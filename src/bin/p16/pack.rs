//! `p16 pack`

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use p16::{ErrorKind, PackOptions, Packed};
use serde_json::json;

use crate::arguments::{Layout, Level, packing};
use crate::console::Console;
use crate::failure::{Failure, Outcome, usage};
use crate::file_names::{default_output, has_extension, warn_of_name};
use crate::progress::Unit;
use crate::report::archive_json;
use crate::units::{Size, count, ratio};

/// Pack PGN into an archive
#[derive(clap::Args)]
pub struct Pack {
    /// PGN files, plain or compressed with zstd, bzip2, gzip, xz or zip
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Put all inputs into this one archive [default: x.p16a beside each x.pgn.zst]
    #[arg(short, long, value_name = "ARCHIVE")]
    output: Option<PathBuf>,
    /// Put an archive for each input into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    output_dir: Option<PathBuf>,
    /// How hard to pack
    #[arg(long, value_enum, default_value_t)]
    level: Level,
    /// The layout of the words at level store [default: squares]
    #[arg(long, value_name = "L")]
    layout: Option<Layout>,
    /// Fail, and write no archive, if any game is a problem game
    #[arg(long)]
    strict: bool,
    /// Pack what there is of a cut or corrupt download, and mark the archive as partial
    #[arg(long)]
    partial: bool,
    /// Skip an input whose archive is whole, not partial and no older than it; replace any other archive
    #[arg(long)]
    skip_existing: bool,
    /// Delete each input once its archive is synced, read back and found equal
    #[arg(long, conflicts_with = "partial")]
    rm: bool,
}

impl Pack {
    pub fn run(self, console: &Console) -> Outcome {
        let (level, layout) = packing(self.level, self.layout)?;
        let options = PackOptions::new()
            .level(level)
            .layout(layout)
            .strict(self.strict)
            .partial(self.partial)
            .skip_existing(self.skip_existing)
            .remove_inputs(self.rm);
        if let Some(output) = &self.output {
            return self.pack(console, &self.inputs, output, options);
        }
        if let [_, .., last] = &self.inputs[..]
            && has_extension(last, &["p16a"])
            && !last.exists()
        {
            return usage(format_args!(
                "{}: no such input; an output goes after -o",
                last.display()
            ));
        }
        // The same archive under two inputs would lose the first one's games, with --rm for good.
        let mut taken: HashMap<PathBuf, &Path> = HashMap::new();
        console.for_each(&self.inputs, |input| {
            let output = self.output_for(input)?;
            let folder =
                output.parent().and_then(|folder| Path::new(".").join(folder).canonicalize().ok());
            let place = folder.unwrap_or_default().join(output.file_name().unwrap_or_default());
            if let Some(other) = taken.insert(place, input) {
                let [input, output, other] = [input, &output, other].map(Path::display);
                let message =
                    format!("{input}: not packed, since its archive {output} is that of {other}");
                return Err(Failure::new(ErrorKind::BadInput, message));
            }
            self.pack(console, std::slice::from_ref(input), &output, options.clone())
        })
    }

    fn output_for(&self, input: &Path) -> Result<PathBuf, Failure> {
        let beside = default_output(input, "p16a");
        let Some(folder) = &self.output_dir else { return Ok(beside) };
        if input == Path::new("-") {
            return usage("stdin has no name to give to an archive: use -o");
        }
        std::fs::create_dir_all(folder)
            .map_err(|error| Failure::system(folder.display(), &error))?;
        Ok(folder.join(beside.file_name().unwrap_or_default()))
    }

    fn pack(
        &self,
        console: &Console,
        inputs: &[PathBuf],
        output: &Path,
        options: PackOptions,
    ) -> Outcome {
        let started = Instant::now();
        let packed = console
            .job_writing(output, Unit::Bytes)?
            .pack(inputs, output, options)
            .map_err(Failure::of_packing)?;
        warn_of_name(console, output, "p16a");
        self.report(console, output, &packed, started.elapsed().as_secs_f64())
    }

    fn report(&self, console: &Console, output: &Path, packed: &Packed, seconds: f64) -> Outcome {
        let Packed { info, problems, warnings, skipped, resumed_bytes, .. } = packed;
        warnings.iter().for_each(|warning| console.warn_of_loss(warning));
        problems.iter().for_each(|problem| console.warn(problem));
        if !problems.is_empty() {
            let unnamed = if info.problem_games > problems.len() as u64 {
                "; `p16 find --problems` shows all"
            } else {
                ""
            };
            console.warn(format_args!(
                "{}, kept exactly{unnamed}",
                count(info.problem_games, "problem game")
            ));
        }
        let mut json = archive_json(output, info);
        json["skipped"] = json!(skipped);
        json["resumed_bytes"] = json!(resumed_bytes);
        json["seconds"] = json!(seconds);
        let problems = problems.iter().map(
            |it| json!({ "input": it.input, "game": it.game, "line": it.line, "cause": it.cause }),
        );
        json["problems"] = problems.collect();
        if *skipped {
            return console.summary(
                json,
                format_args!(
                    "{}: up to date, skipped{}",
                    output.display(),
                    if self.rm { "; no input was removed" } else { "" }
                ),
            );
        }
        let resumed = if *resumed_bytes > 0 {
            format!(", resumed after {}", Size(*resumed_bytes))
        } else {
            String::new()
        };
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
