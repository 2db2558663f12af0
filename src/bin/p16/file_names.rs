//! What the names of files say: the default name of an output, and whether a given one fits.

use std::path::{Path, PathBuf};

use crate::console::Console;
use crate::failure::{Outcome, usage};

const COMPRESSED: &[&str] = &["zst", "zstd", "bz2", "gz", "xz", "zip"];

pub fn is_stdout(output: &Path) -> bool {
    output == Path::new("-") || output == Path::new("/dev/stdout")
}

/// Whether a name ends in one of these, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|it| found.eq_ignore_ascii_case(it)))
}

fn without_extension(path: &Path, extensions: &[&str]) -> PathBuf {
    if has_extension(path, extensions) { path.with_extension("") } else { path.to_owned() }
}

/// Whether it is named like `x.pgn`, `x.pgn.zst` or `x.zip`.
pub fn is_named_pgn(path: &Path) -> bool {
    let inner = without_extension(path, COMPRESSED);
    has_extension(&inner, &["pgn"]) || inner != path && !has_extension(&inner, &["p16a", "p16"])
}

/// The input's name with `extension` in place of the known ones: `x.pgn.zst` gives `x.p16a`.
/// What comes from stdin goes to stdout.
pub fn default_output(input: &Path, extension: &str) -> PathBuf {
    if input == Path::new("-") {
        return input.to_owned();
    }
    without_extension(&without_extension(input, COMPRESSED), &["pgn", "p16a"])
        .with_added_extension(extension)
}

/// Refuses a name that stands for another kind of file than games, printed plainly.
/// `own` is an extension that the command does write.
pub fn check_output(output: &Path, own: Option<&str>, inputs: &[impl AsRef<Path>]) -> Outcome {
    let extension = output.extension().unwrap_or_default();
    // An input's own name gets the graver message, from the library.
    if own.is_some_and(|own| extension == own) || inputs.iter().any(|it| it.as_ref() == output) {
        return Ok(());
    }
    let others = [
        (&["p16a"][..], "`p16 pack` and `p16 find -o` make archives"),
        (&["parquet", "csv"], "`p16 export` writes Parquet, and takes the filters of `find`"),
        (COMPRESSED, "only an output of `p16 unpack` named .zst is compressed"),
    ];
    match others.iter().find(|(extensions, _)| has_extension(output, extensions)) {
        Some((_, advice)) => usage(format_args!("cannot write .{}: {advice}", extension.display())),
        None => Ok(()),
    }
}

/// Warns that an archive or a table was written under the name of another kind of file.
pub fn warn_of_name(console: &Console, output: &Path, own: &str) {
    const OTHERS: &[&str] = &["pgn", "p16", "p16a", "parquet", "csv", "jsonl"];
    if !has_extension(output, &[own])
        && (has_extension(output, COMPRESSED) || has_extension(output, OTHERS))
    {
        console.warn(format_args!("{}: it is a .{own} file, whatever its name", output.display()));
    }
}
