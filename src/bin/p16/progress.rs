//! Shows how far a job is: a bar on a terminal, or a plain line at intervals for a log.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use p16::Progress;

use crate::units::Size;

/// A job that ends sooner shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(250);

/// What a job counts its progress in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Steps,
    /// A measure of work that means nothing but its share of the total.
    Share,
}

/// The progress display of one job. A bar is cleared when this is dropped.
pub struct Meter {
    label: String,
    unit: Unit,
    /// When the current pass began, and how far it has come.
    started: Instant,
    done: u64,
    /// How often to print a plain line, if `--progress` asks for them.
    line_interval: Option<Duration>,
    last_line_at: Instant,
    wants_bar: bool,
    bar: Option<ProgressBar>,
}

impl Meter {
    /// The label is shown as it is, so it must be escaped already.
    pub fn new(label: String, unit: Unit, interval: Option<Duration>, quiet: bool) -> Meter {
        let started = Instant::now();
        Meter {
            label,
            unit,
            started,
            done: 0,
            line_interval: interval,
            last_line_at: started,
            wants_bar: !quiet && interval.is_none() && io::stderr().is_terminal(),
            bar: None,
        }
    }

    pub fn show(&mut self, Progress { done, total, .. }: Progress) {
        // A new pass has its own pace.
        if done < std::mem::replace(&mut self.done, done) {
            self.started = Instant::now();
            self.bar.iter().for_each(ProgressBar::reset_eta);
        }
        if self.line_interval.is_some_and(|interval| self.last_line_at.elapsed() >= interval) {
            self.last_line_at = Instant::now();
            _ = writeln!(io::stderr(), "{}", self.line(done, total));
        }
        if self.wants_bar && self.bar.is_none() && self.started.elapsed() > BAR_DELAY {
            self.bar = Some(self.new_bar(done, total));
        }
        if let Some(bar) = &self.bar {
            if let Some(total) = total {
                bar.set_length(total);
            }
            bar.set_position(done);
        }
    }

    fn new_bar(&self, done: u64, total: Option<u64>) -> ProgressBar {
        let template = match (self.unit, total) {
            (Unit::Steps, _) => "{msg} {wide_bar} {percent}%, {pos} of {len}, {eta} left",
            (Unit::Share, _) => "{msg} {wide_bar} {percent}%, {eta} left",
            (Unit::Bytes, None) => "{msg} {spinner} {decimal_bytes}, {decimal_bytes_per_sec}",
            (Unit::Bytes, Some(_)) => {
                "{msg} {wide_bar} {percent}%, {decimal_bytes_per_sec}, {eta} left"
            }
        };
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::no_length()
            .with_style(style)
            .with_message(self.label.clone())
            .with_position(done);
        bar.reset_eta();
        bar.with_finish(ProgressFinish::AndClear)
    }

    fn line(&self, done: u64, total: Option<u64>) -> String {
        let seconds = self.started.elapsed().as_secs_f64();
        let mut line = match self.unit {
            Unit::Bytes => format!(
                "{}: {} at {}/s",
                self.label,
                Size(done),
                Size((done as f64 / seconds) as u64)
            ),
            Unit::Share => format!("{}: running", self.label),
            Unit::Steps => format!("{}: step {done}", self.label),
        };
        if let Some(total) = total.filter(|&total| (1..=total).contains(&done)) {
            let left = Duration::try_from_secs_f64(seconds * (total - done) as f64 / done as f64)
                .unwrap_or_default();
            line += &format!(", {}%, {} left", done * 100 / total, HumanDuration(left));
        }
        line
    }
}
