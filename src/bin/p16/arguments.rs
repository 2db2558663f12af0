//! Reading the command line, and the values of `--level` and `--layout`, which several commands take.

use std::ffi::OsString;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use clap::error::{ContextKind, ContextValue};
use clap::{Parser, ValueEnum};

use crate::console::escape;
use crate::error::{CommandError, usage};
use crate::file_names::shown;

/// Like [`Parser::parse`], but an error quotes its argument escaped. A shell pattern such as `*`
/// turns any file's name into an argument.
pub fn parse<P: Parser>() -> P {
    let arguments = with_patterns_expanded::<P>(std::env::args_os().collect());
    try_parse(&arguments).unwrap_or_else(|error| error.exit())
}

/// The shells of Windows pass `*.pgn` on as it is. It is expanded where it stands for paths, and not
/// in a value such as that of `--player "Carlsen*"`. A pattern that matches nothing stays.
fn with_patterns_expanded<P: Parser>(arguments: Vec<OsString>) -> Vec<OsString> {
    let mut expanded = Vec::new();
    for (at, argument) in arguments.iter().enumerate() {
        let files = p16::internal::expand_pattern(argument);
        if files.is_empty() || !is_path::<P>(&arguments, at) {
            expanded.push(argument.clone());
            continue;
        }
        // A file's name must not pass for a flag.
        let is_like_flag = |file: &Path| file.as_os_str().as_encoded_bytes().starts_with(b"-");
        let safe =
            |file: PathBuf| if is_like_flag(&file) { Path::new(".").join(file) } else { file };
        for (number, file) in files.into_iter().enumerate() {
            // This flag takes one file at a time.
            let flag = Some(&arguments[at - 1]).filter(|&flag| number > 0 && flag == "--against");
            expanded.extend(flag.cloned().into_iter().chain([safe(file).into_os_string()]));
        }
    }
    expanded
}

/// Whether the parser takes an argument for the path of an input. It is tried with a mark in its place.
fn is_path<P: Parser>(arguments: &[OsString], at: usize) -> bool {
    const MARK: &str = "<pattern>";
    let mut marked = arguments.to_vec();
    marked[at] = MARK.into();
    let matches = P::command().ignore_errors(true).try_get_matches_from(marked);
    let Some((_, matches)) = matches.ok().and_then(|mut it| it.remove_subcommand()) else {
        return false;
    };
    matches
        .ids()
        .map(|id| id.as_str())
        .filter(|id| !["output", "output_dir", "svg"].contains(id))
        .any(|id| {
            let paths = matches.try_get_many::<PathBuf>(id).ok().flatten();
            paths.is_some_and(|mut paths| paths.any(|path| path == Path::new(MARK)))
        })
}

fn try_parse<P: Parser>(arguments: &[OsString]) -> Result<P, clap::Error> {
    P::try_parse_from(arguments).map_err(|mut error| {
        // clap mixes its own colour codes into the message, so that cannot be escaped afterwards.
        // Its error on bad UTF-8 would not recur, and quotes nothing.
        if error.kind() == clap::error::ErrorKind::InvalidUtf8 {
            return error;
        }
        let escaped = arguments.iter().map(|argument| escape(shown(argument.as_ref())));
        P::try_parse_from(escaped).err().unwrap_or_else(|| {
            // The fault was in a part of a value that is not shown.
            if let Some(ContextValue::String(value)) = error.get(ContextKind::InvalidValue) {
                let value = escape(shown(value.as_ref()));
                error.insert(ContextKind::InvalidValue, ContextValue::String(value));
            }
            error
        })
    })
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Level {
    /// Plain 16-bit words and no compression, for programs that map the file
    Store,
    /// Faster than zstd, and far smaller
    #[default]
    Fast,
    /// The smallest, under models of human play; for keeping and sending
    Best,
}

impl From<Level> for p16::Level {
    fn from(level: Level) -> p16::Level {
        match level {
            Level::Store => p16::Level::Store,
            Level::Fast => p16::Level::Fast,
            Level::Best => p16::Level::Best,
        }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Layout {
    /// From square, to square, promotion and mark
    #[default]
    Squares,
    /// Colour, piece, to square, promotion, check and mark
    San,
}

impl From<Layout> for p16::Layout {
    fn from(layout: Layout) -> p16::Layout {
        match layout {
            Layout::Squares => p16::Layout::Squares,
            Layout::San => p16::Layout::San,
        }
    }
}

/// The level and layout of a new archive, unless the two flags contradict each other.
pub fn packing(
    level: Level,
    layout: Option<Layout>,
) -> Result<(p16::Level, p16::Layout), CommandError> {
    if layout.is_some() && level != Level::Store {
        return usage("--layout goes with --level store alone");
    }
    Ok((level.into(), layout.unwrap_or_default().into()))
}

/// Games by their numbers, from 1.
pub type GameRange = (Bound<u64>, Bound<u64>);

pub fn parse_range(text: &str) -> Result<GameRange, &'static str> {
    let number = |text: &str| {
        text.parse::<u64>().or(Err("expected N, A-B or A-; a Lichess id goes after --id"))
    };
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let first = number(first)?;
    if last.is_empty() {
        return Ok((Bound::Included(first), Bound::Unbounded));
    }
    let last = number(last)?;
    if last < first {
        return Err("the range runs backward");
    }
    Ok((Bound::Included(first), Bound::Included(last)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_argument_is_quoted_escaped() {
        let name = "a\x1B[2J\n\u{202E}b";
        let flag = format!("--{name}");
        for arguments in [
            &["p16", name][..],
            &["p16", "unpack", "x", name],
            &["p16", "pack", &flag],
            &["p16", "get", "x", name],
            &["p16", "pack", "x", "--level", name],
        ] {
            let arguments: Vec<_> = arguments.iter().map(OsString::from).collect();
            let error = try_parse::<crate::Cli>(&arguments).err().unwrap();
            let shown = error.render().ansi().to_string();
            assert!(shown.contains(r"a\u001b[2J\u000a\u202eb"), "{shown:?}");
            assert!(!shown.contains("\x1B[2J") && !shown.contains('\u{202E}'), "{shown:?}");
        }
    }
}
