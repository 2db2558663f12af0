//! Deletes the inputs of `pack`, if they are still the files that were packed.

use std::path::Path;

use super::PackOptions;
use crate::error::{At, Error, ErrorKind, Result};
use crate::input::Stamp;
use crate::path::{display_name, is_standard};

/// Each input, and how it was before it was read.
pub struct Removal<'a>(Vec<(&'a Path, Stamp)>);

impl<'a> Removal<'a> {
    pub fn plan(inputs: &[&'a Path], options: PackOptions) -> Result<Removal<'a>> {
        if options.partial {
            return Err(Error::argument(
                "inputs are never removed for an archive that may be partial",
            ));
        }
        let mut files = Vec::new();
        for &input in inputs {
            // A folder is left for the reader to refuse, as it does without removal.
            let metadata = input.metadata().ok().filter(|it| it.is_file() || it.is_dir());
            let Some(metadata) = metadata.filter(|_| !is_standard(input)) else {
                let cause = "is not a file, and cannot be removed";
                return Err(Error::at(ErrorKind::InvalidArgument, display_name(input), cause));
            };
            if files.iter().all(|&(other, _)| other != input) {
                files.push((input, Stamp::of(&metadata)));
            }
        }
        Ok(Removal(files))
    }

    pub fn carry_out(self) -> Result<()> {
        for (input, stamp) in self.0 {
            let name = input.display();
            if let Some(change) = stamp.change(Stamp::of(&input.metadata().at(&name)?)) {
                let cause = format_args!("not removed: {change} during the run");
                return Err(Error::at(ErrorKind::BadInput, name, cause));
            }
            std::fs::remove_file(input).at(format_args!("{name}: cannot remove it"))?;
        }
        Ok(())
    }
}
