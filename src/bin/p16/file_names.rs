//! What the names of files say: the default name of an output, and whether a given one fits.

use std::path::{Path, PathBuf};

pub use p16::internal::is_stdout;
use p16::internal::{display_name, is_address, local_name};

use crate::error::{CommandResult, usage};

const COMPRESSED: &[&str] =
    &["zst", "zstd", "bz2", "gz", "xz", "zip", "tar", "tgz", "tbz2", "txz", "tzst"];

/// An input as messages and JSON give it: as it was typed, but for the secrets of an address.
pub fn shown(path: &Path) -> String {
    if is_address(path) { display_name(path) } else { path.display().to_string() }
}

/// Whether a name ends in one of these, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn without_extension(path: &Path, extensions: &[&str]) -> PathBuf {
    if has_extension(path, extensions) { path.with_extension("") } else { path.to_owned() }
}

/// Whether it is named like `x.pgn`, `x.pgn.zst` or `x.zip`.
pub fn is_named_pgn(path: &Path) -> bool {
    let path = &local_name(path);
    let inner = without_extension(path, COMPRESSED);
    has_extension(&inner, &["pgn"]) || inner != *path && !has_extension(&inner, &["p16a", "p16"])
}

/// The input's name with `extension` in place of the known ones: `x.pgn.zst` gives `x.p16a`.
/// What comes from stdin goes to stdout, and what comes from an address to the current folder.
pub fn default_output(input: &Path, extension: &str) -> PathBuf {
    if input == Path::new("-") {
        return input.to_owned();
    }
    let inner = without_extension(&without_extension(&local_name(input), COMPRESSED), &["tar"]);
    without_extension(&inner, &["pgn", "p16a"]).with_added_extension(extension)
}

/// For commands that write plain games: refuses an output that is named as an archive, a table or a
/// compressed file, and says which command makes one. `allowed` is such an extension that this
/// command does write.
pub fn check_output(
    output: &Path,
    allowed: Option<&str>,
    inputs: &[impl AsRef<Path>],
) -> CommandResult {
    let extension = output.extension().unwrap_or_default();
    // The library refuses to overwrite an input, and that is the more useful message.
    if allowed.is_some_and(|allowed| extension == allowed)
        || inputs.iter().any(|input| input.as_ref() == output)
    {
        return Ok(());
    }
    let others = [
        (&["p16a"][..], "`p16 pack` and `p16 find -o` make archives"),
        (
            &["parquet", "csv"],
            "`p16 export` writes Parquet and CSV, and takes the filters of `find`",
        ),
        (COMPRESSED, "only an output of `p16 unpack` named .zst is compressed"),
    ];
    match others.iter().find(|(extensions, _)| has_extension(output, extensions)) {
        Some((_, advice)) => usage(format_args!("cannot write .{}: {advice}", extension.display())),
        None => Ok(()),
    }
}

/// Whether a name suggests another format than the one that was written, whose usual extension is
/// `written`.
///
/// Formats are too many to list, so any short extension counts as one unless it is known not to.
pub fn suggests_other_format(output: &Path, written: &str) -> bool {
    const LONGEST_SHORT_EXTENSION: usize = 4;
    const LONG_FORMATS: &str = "arrow binpack brotli bzip2 duckdb feather jsonl \
        msgpack ndjson parquet pickle polyglot safetensors sqlite sqlite3 tfrecord words";
    const NOT_FORMATS: &str = "all bak copy dat data new old orig out part temp test tmp";

    let Some(extension) = output.extension().and_then(|extension| extension.to_str()) else {
        return false;
    };
    let extension = extension.to_ascii_lowercase();
    let is_among = |list: &str| list.split(' ').any(|known| known == extension);
    let other_fitting_extensions = match written {
        "fen" | "epd" => "fen fens epd txt text log",
        "pgn" | "uci" | "san" | "words" | "csv" => "txt text log",
        "jsonl" => "json ndjson txt text log",
        "parquet" => "parq pq pqt",
        "svg" => "xml",
        _ => written,
    };
    if extension == written || is_among(other_fitting_extensions) || is_among(NOT_FORMATS) {
        return false;
    }
    // As in `games.2024` and `games.v2`.
    let is_number = extension.trim_start_matches('v').bytes().all(|byte| byte.is_ascii_digit());
    let is_short = extension.len() <= LONGEST_SHORT_EXTENSION
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_short && !is_number || is_among(LONG_FORMATS)
}
