//! The one place where `pack` deletes inputs. It takes a proof that the archive holds them, and
//! keeps any input that someone may still be writing.

use std::time::Duration;
use std::{fs, io};

use super::append::Coverage;
use super::snapshot::{InputSnapshot, check_untouched};
use crate::sys::{Writers, writers_of};
use p16_chess::error::{At, Error, Result};

/// Where the system cannot tell whether a file is open, it must have been at rest for this long.
const REST: Duration = Duration::from_secs(10 * 60);

const IS_OPEN: &str = "another program has it open for writing";

/// Takes the files that are open for writing out of a run. Returns a warning for each.
pub fn without_open_files(inputs: &mut Vec<InputSnapshot>) -> Vec<String> {
    let is_open = |input: &mut InputSnapshot| writers_of(input.path) == Writers::Some;
    let warn = |input: InputSnapshot| {
        format!("{}: left for the next run, since {IS_OPEN}", input.path.display())
    };
    inputs.extract_if(.., is_open).map(warn).collect()
}

/// `rested` is the time since the file was last written to.
fn reason_to_keep(coverage: Coverage, writers: Writers, rested: Duration) -> Option<&'static str> {
    match writers {
        _ if coverage.has_removed_games => Some("some of its games were removed from the archive"),
        Writers::Some => Some(IS_OPEN),
        Writers::Unknown if rested < REST => Some(
            "it changed in the last ten minutes, and the system cannot tell whether it is still \
             being written",
        ),
        Writers::None | Writers::Unknown => None,
    }
}

/// Deletes each input under all the names that it was given by. For a symbolic link that is the
/// link, and not its target. Returns a warning for each input that is kept.
pub fn delete_inputs(inputs: &[InputSnapshot], proof: &[Coverage]) -> Result<Vec<String>> {
    let not_removed = |error: Error| Error::new(error.kind(), format_args!("{error}; not removed"));
    check_untouched(inputs).map_err(not_removed)?;
    let mut warnings = Vec::new();
    for (input, &coverage) in inputs.iter().zip(proof) {
        let modified = input.metadata.as_ref().map(|file| file.stamp.modified_time());
        let rested = modified.and_then(|time| time.elapsed().ok()).unwrap_or_default();
        if let Some(reason) = reason_to_keep(coverage, writers_of(input.path), rested) {
            warnings.push(format!("{}: not removed, since {reason}", input.path.display()));
            continue;
        }
        // A writer may have come and gone while the earlier inputs were deleted.
        input.check().map_err(not_removed)?;
        for path in input.names() {
            match fs::remove_file(path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                removed => removed.at(format_args!("{}: cannot remove it", path.display()))?,
            }
        }
    }
    Ok(warnings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_whose_writers_are_unknown_is_kept_for_ten_minutes() {
        let reason = |writers, seconds| {
            reason_to_keep(Coverage::default(), writers, Duration::from_secs(seconds))
        };
        assert!(reason(Writers::Unknown, 599).is_some_and(|it| it.contains("ten minutes")));
        assert_eq!(reason(Writers::Unknown, 600), None);
        assert_eq!(reason(Writers::None, 0), None);
        assert_eq!(reason(Writers::Some, 6000), Some(IS_OPEN));
    }
}
