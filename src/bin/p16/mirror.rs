//! `p16 mirror`: its flags, its log, and its JSON.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use p16::ErrorKind;
use p16::internal::mirror::{self, MirrorOptions, Month, MonthReport, Observer, Space, VARIANTS};
use serde::Serialize;

use crate::arguments::Level;
use crate::console::{Console, print_to_stderr};
use crate::error::{CommandError, CommandResult};
use crate::progress::Unit;
use crate::units::{Size, count};

const LARGEST_NUMBER: u32 = 1_000_000;

/// Keep a folder of archives in step with the monthly Lichess dumps
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Mirror {
    /// Where the archives go
    folder: PathBuf,
    /// Which games to keep
    #[arg(long, value_name = "NAME", default_value = "standard", ignore_case = true,
        value_parser = PossibleValuesParser::new(VARIANTS).map(as_lichess_spells_it))]
    variant: &'static str,
    /// 2024-03, 2024, 2023-11..2024-02, 2024.. or ..2015 [default: all]
    #[arg(long, value_name = "RANGE", default_value = "..", hide_default_value = true,
        value_parser = Month::parse_range)]
    months: RangeInclusive<Month>,
    /// How hard to pack new archives
    #[arg(long, value_enum, default_value_t)]
    level: Level,
    /// Also keep an index of each archive
    #[arg(long)]
    index: bool,
    /// Send every request here [default: https://database.lichess.org]
    #[arg(long, value_name = "URL", value_parser = mirror::parse_base_url)]
    base_url: Option<String>,
    /// Follow redirects away from --base-url
    #[arg(long)]
    trust_redirects: bool,
    /// Read every archive in full, to find damage
    #[arg(long)]
    verify: bool,
    /// Take sound archives that were packed by hand as up to date
    #[arg(long)]
    adopt: bool,
    /// Print what is to fetch and the space that it takes, and write nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// How long a transfer may stall
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds_from(0.01))]
    timeout: Duration,
    /// Retries in a row that get no further
    #[arg(long, value_name = "N", default_value_t = 6,
        value_parser = clap::value_parser!(u32).range(..=i64::from(LARGEST_NUMBER)))]
    retries: u32,
    /// The wait before the first retry, which then doubles
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = seconds_from(0.0))]
    retry_wait: Duration,
}

fn as_lichess_spells_it(name: String) -> &'static str {
    VARIANTS.into_iter().find(|known| known.eq_ignore_ascii_case(&name)).unwrap_or_default()
}

fn seconds_from(least: f64) -> impl Fn(&str) -> Result<Duration, String> + Clone {
    move |text| match text.parse() {
        Ok(seconds) if (least..=LARGEST_NUMBER.into()).contains(&seconds) => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err(format!("expected a number from {least} to {LARGEST_NUMBER}")),
    }
}

#[derive(Serialize)]
struct MonthJson {
    month: String,
    dump: String,
    archive: String,
    status: &'static str,
    reason: Option<String>,
    games: Option<u64>,
    error: Option<String>,
    #[serde(flatten)]
    sizes: Option<MonthSizes>,
}

/// What a dry run adds for a month. Both are null for a dump whose length the site does not give.
#[derive(Serialize)]
struct MonthSizes {
    download_bytes: Option<u64>,
    disk_bytes: Option<u64>,
    #[serde(skip)]
    space: Space,
}

/// What a dry run adds for all months.
#[derive(Serialize)]
struct Sizes {
    download_bytes: u64,
    disk_bytes: u64,
    scratch_bytes: u64,
    free_bytes: Option<u64>,
    #[serde(skip)]
    unknown_months: usize,
}

impl Sizes {
    fn of(months: &[MonthJson], folder: &Path) -> Sizes {
        let sizes = months.iter().filter_map(|month| month.sizes.as_ref());
        let space = sizes.clone().map(|it| it.space).fold(Space::default(), Space::then);
        Sizes {
            download_bytes: sizes
                .clone()
                .filter_map(|it| it.download_bytes)
                .fold(0, u64::saturating_add),
            disk_bytes: space.kept,
            scratch_bytes: space.scratch,
            free_bytes: mirror::free_bytes(folder),
            unknown_months: sizes.filter(|it| it.download_bytes.is_none()).count(),
        }
    }

    fn line(&self) -> String {
        let mut line = format!(
            "{} to download; about {} on disk",
            Size(self.download_bytes),
            Size(self.disk_bytes)
        );
        if self.scratch_bytes > 0 {
            line += &format!(", and {} more while an index is built", Size(self.scratch_bytes));
        }
        if let Some(free) = self.free_bytes {
            let is_short = free < self.disk_bytes.saturating_add(self.scratch_bytes);
            line += &format!(
                "; {} is free{}",
                Size(free),
                if is_short { ", which is too little" } else { "" }
            );
        }
        if self.unknown_months > 0 {
            line += &format!(
                "; the site gives no size for {}",
                count(self.unknown_months as u64, "month")
            );
        }
        line
    }
}

#[derive(Serialize)]
struct MirrorJson<'a> {
    folder: String,
    variant: &'a str,
    ok: bool,
    fetched: usize,
    to_fetch: usize,
    up_to_date: usize,
    failed: usize,
    months: &'a [MonthJson],
    error: Option<String>,
    #[serde(flatten)]
    sizes: Option<&'a Sizes>,
}

/// Prints each event as it happens, and keeps the JSON of each month.
struct Log {
    is_quiet: bool,
    is_dry_run: bool,
    variant: &'static str,
    months: Mutex<Vec<MonthJson>>,
}

impl Observer for Log {
    fn note(&self, message: &str) {
        if !self.is_quiet {
            self.warn(message);
        }
    }

    fn warn(&self, message: &str) {
        print_to_stderr(format_args!("p16: {message}"));
    }

    fn month(&self, report: &MonthReport) {
        let &MonthReport { month, ref archive, reason, ref games, download_bytes, space } = report;
        let error = games.as_ref().err().map(ToString::to_string);
        error.iter().for_each(|error| self.warn(error));
        let status = match (games, reason) {
            (Err(_), _) => "failed",
            (_, None) => "up_to_date",
            _ if self.is_dry_run => "to_fetch",
            _ => "fetched",
        };
        let download_bytes = download_bytes.or((status != "to_fetch").then_some(0));
        let disk_bytes = download_bytes.map(|_| space.kept);
        self.months.lock().unwrap_or_else(PoisonError::into_inner).push(MonthJson {
            month: month.to_string(),
            dump: month.dump(self.variant),
            archive: archive.display().to_string(),
            status,
            reason: reason.as_ref().map(ToString::to_string),
            games: games.as_ref().ok().copied().flatten(),
            error,
            sizes: self.is_dry_run.then_some(MonthSizes { download_bytes, disk_bytes, space }),
        });
    }
}

impl Mirror {
    pub fn run(self, console: &Console) -> CommandResult {
        let log = Arc::new(Log {
            is_quiet: console.quiet,
            is_dry_run: self.dry_run,
            variant: self.variant,
            months: Mutex::default(),
        });
        let options = self.into_options();
        let job = console.job_printing(&Path::new(".").join(options.variant), Unit::Bytes);
        let ended = mirror::run(job, &options, Arc::clone(&log) as _);
        let error = ended.as_ref().err().filter(|error| error.kind() != ErrorKind::Cancelled);
        error.iter().for_each(|error| log.warn(&error.to_string()));

        let months = log.months.lock().unwrap_or_else(PoisonError::into_inner);
        let with_status = |status| months.iter().filter(move |month| month.status == status);
        let [fetched, to_fetch, current, failed] =
            ["fetched", "to_fetch", "up_to_date", "failed"].map(|it| with_status(it).count());
        let sizes = options.is_dry_run.then(|| Sizes::of(&months, &options.folder));
        // A closed pipe must not hide a failure from the exit status.
        if console.json {
            _ = console.print_json(MirrorJson {
                folder: options.folder.display().to_string(),
                variant: options.variant,
                ok: ended.is_ok() && failed == 0,
                fetched,
                to_fetch,
                up_to_date: current,
                failed,
                months: &months,
                error: ended.as_ref().err().map(ToString::to_string),
                sizes: sizes.as_ref(),
            });
        } else {
            for MonthJson { dump, reason, .. } in with_status("to_fetch") {
                _ = console
                    .print(format_args!("{dump}: {}", reason.as_deref().unwrap_or_default()));
            }
        }
        if let Err(error) = ended {
            return Err(CommandError::reported(error.kind()));
        }
        sizes.iter().for_each(|sizes| log.note(&sizes.line()));
        let verb = if options.is_dry_run { "to fetch" } else { "fetched" };
        log.note(&format!("{} {verb}, {current} up to date, {failed} failed", fetched + to_fetch));
        if failed > 0 { Err(CommandError::reported(ErrorKind::BadInput)) } else { Ok(()) }
    }

    fn into_options(self) -> MirrorOptions {
        MirrorOptions {
            folder: self.folder,
            variant: self.variant,
            months: self.months,
            level: self.level.into(),
            base_url: self.base_url,
            trusts_redirects: self.trust_redirects,
            verifies: self.verify,
            adopts: self.adopt,
            is_dry_run: self.dry_run,
            indexes: self.index,
            timeout: self.timeout,
            retries: self.retries,
            retry_wait: self.retry_wait,
        }
    }
}
