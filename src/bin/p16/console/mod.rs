//! The flags that every command takes, and how commands talk: data to stdout, the rest to stderr,
//! and failures to the exit status. Every line is escaped here, so no command has to do it.

mod escape;

use std::cell::{Cell, OnceCell};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use p16::internal::{SeenFiles, lazy_pool, local_name};
use p16::{Job, Selection};
use p16_read::{LazyPool, Warnings};
use serde::Serialize;

use crate::error::{CommandError, CommandResult, usage};
use crate::file_names::is_stdout;
use crate::progress::{Meter, Unit};
use escape::EscapingJson;
pub use escape::escape;
use p16::internal::signals;

/// Success, output busy, failure, wrong usage and damaged archive. A run with several failures
/// exits with the most severe.
const STATUSES_BY_SEVERITY: [u8; 5] = [0, 75, 1, 2, 3];

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Console {
    /// Threads to use; 0 is one for each core
    #[arg(short = 'T', long, global = true, value_name = "N", default_value_t = 0)]
    pub threads: usize,
    /// Overwrite existing outputs
    #[arg(short, long, global = true)]
    force: bool,
    /// Say nothing unless something is wrong
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Print the result as JSON on stdout, a line for each archive
    #[arg(long, global = true)]
    pub json: bool,
    /// Print a line of progress this often, in place of the bar; for logs
    #[arg(long, global = true, value_name = "SECONDS", value_parser = parse_seconds)]
    progress: Option<Duration>,
    /// The exit status so far.
    #[arg(skip)]
    status: Cell<u8>,
    /// The threads that all its jobs share.
    #[arg(skip)]
    pool: OnceCell<LazyPool>,
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "expected a number of seconds".to_owned())
}

pub fn print_to_stderr(line: impl Display) {
    // A closed stderr cannot be reported anywhere, and is no reason to stop the work.
    _ = writeln!(io::stderr(), "{}", escape(line));
}

impl Console {
    fn job_without_progress(&self) -> Job<'static> {
        let mut job = Job::new();
        job.runner.pool = self.pool.get_or_init(|| lazy_pool(self.threads)).clone();
        let warn = |message: &str| print_to_stderr(format_args!("p16: warning: {message}"));
        job.runner.warnings =
            if self.quiet { Warnings::alarms_to(warn) } else { Warnings::to(warn) };
        job
    }

    /// A job that shows its progress until it is dropped.
    pub fn job(&self, label: &Path, unit: Unit) -> Job<'static> {
        let label = escape(local_name(label).file_name().unwrap_or_default().display());
        let mut meter = Meter::new(label, unit, self.progress, self.quiet);
        self.job_without_progress().overwrite(self.force).on_progress(move |progress| {
            meter.show(progress);
            if signals::is_stopping() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    }

    /// A job that writes `output`, which may be stdout. After SIGINT or SIGTERM, one that writes a
    /// file gets time to clean up.
    pub fn job_printing(&self, output: &Path, unit: Unit) -> Job<'static> {
        if !is_stdout(output) {
            signals::stop_gently();
            return self.job(output, unit);
        }
        // On a terminal, a progress bar would be drawn in the middle of the output.
        if io::stdout().is_terminal() {
            self.job_without_progress()
        } else {
            self.job(Path::new("stdout"), unit)
        }
    }

    /// Like [`Console::job_printing`], for a command where `--json` asks for a report on stdout,
    /// which must not mix with the output.
    pub fn job_writing(&self, output: &Path, unit: Unit) -> Result<Job<'static>, CommandError> {
        if self.json && is_stdout(output) {
            return usage("--json and the output cannot both go to stdout");
        }
        Ok(self.job_printing(output, unit))
    }

    /// Prints one line of text for people on stdout. A line end in it is escaped too.
    pub fn print(&self, line: impl Display) -> CommandResult {
        self.print_trusted(&escape(line))
    }

    /// Prints several lines on stdout, such as those of a table.
    pub fn print_lines(&self, lines: impl IntoIterator<Item: Display>) -> CommandResult {
        self.print_trusted(&lines.into_iter().map(escape).collect::<Vec<_>>().join("\n"))
    }

    /// Prints one line of JSON on stdout. It is written as it is made, so it may be long.
    pub fn print_json(&self, json: impl Serialize) -> CommandResult {
        let mut stdout = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let printed =
            json.serialize(&mut serde_json::Serializer::with_formatter(&mut stdout, EscapingJson));
        let ended = printed.map_err(io::Error::from).and_then(|()| stdout.write_all(b"\n"));
        ended.and_then(|()| stdout.flush()).map_err(|error| CommandError::system("stdout", &error))
    }

    /// Prints data for another program exactly, as games are printed.
    pub fn print_data(&self, mut parts: impl Iterator<Item: AsRef<[u8]>>) -> CommandResult {
        let mut stdout = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let printed = parts.try_for_each(|part| stdout.write_all(part.as_ref()));
        printed
            .and_then(|()| stdout.flush())
            .map_err(|error| CommandError::system("stdout", &error))
    }

    /// Prints text as it is. No part of it may come from a file or an argument.
    pub fn print_trusted(&self, text: &str) -> CommandResult {
        writeln!(io::stdout(), "{text}").map_err(|error| CommandError::system("stdout", &error))
    }

    /// Reports a result: as JSON on stdout with `--json`, and otherwise as a line on stderr.
    pub fn summary(&self, json: impl Serialize, line: impl Display) -> CommandResult {
        if self.json {
            return self.print_json(json);
        }
        self.note(line);
        Ok(())
    }

    /// Prints a line on stderr, unless the run is quiet.
    pub fn note(&self, line: impl Display) {
        if !self.quiet {
            print_to_stderr(line);
        }
    }

    /// Prints a warning, unless the run is quiet.
    pub fn warn(&self, message: impl Display) {
        self.note(format_args!("p16: warning: {message}"));
    }

    /// Warns that something was left out or lost, even if the run is quiet.
    pub fn warn_of_loss(&self, message: impl Display) {
        print_to_stderr(format_args!("p16: warning: {message}"));
    }

    /// Does the work for each item. A failure is reported, and does not stop the rest.
    pub fn for_each<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        mut work: impl FnMut(T) -> CommandResult,
    ) -> CommandResult {
        for item in items.into_iter().take_while(|_| !signals::is_stopping()) {
            work(item).unwrap_or_else(|failure| self.report(failure));
        }
        Ok(())
    }

    /// Like `for_each`, once for each archive at the paths. A folder stands for those in it.
    pub fn for_each_archive(
        &self,
        paths: &[PathBuf],
        mut work: impl FnMut(&Path) -> CommandResult,
    ) -> CommandResult {
        // All are listed first, since the work may put a new file in an archive's place.
        let mut seen = SeenFiles::default();
        let mut list = |path| {
            let archives = Selection::archives_at(path)?;
            Ok(Vec::from_iter(archives.into_iter().filter(|it| seen.is_new(it))))
        };
        let lists: Vec<p16::Result<_>> = paths.iter().map(&mut list).collect();
        self.for_each(lists, |archives| self.for_each(archives?, |archive| work(&archive)))
    }

    fn report(&self, failure: CommandError) {
        let Some(status) = failure.status() else { return };
        if !failure.is_reported() {
            print_to_stderr(format_args!("p16: {failure}"));
        }
        let severity = |status: &u8| STATUSES_BY_SEVERITY.iter().position(|known| known == status);
        self.status.set(std::cmp::max_by_key(self.status.get(), status, severity));
    }

    /// Reports the outcome of the command, and gives the exit status of the whole run.
    pub fn finish(self, result: CommandResult) -> ExitCode {
        result.unwrap_or_else(|failure| self.report(failure));
        signals::die_if_stopping();
        ExitCode::from(self.status.get())
    }
}
