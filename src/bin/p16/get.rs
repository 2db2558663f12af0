//! `p16 get`

use std::ops::Bound;
use std::path::PathBuf;

use p16::{Archive, Selection};

use crate::arguments::Printing;
use crate::console::{Console, Outcome};
use crate::progress::Unit;

/// Print chosen games, without unpacking the rest
#[derive(clap::Args)]
pub struct Get {
    /// The archive to read
    archive: PathBuf,
    /// Games by number, from 1: N, A-B, or A- for all from A on
    #[arg(required = true, value_name = "GAMES", value_parser = numbers)]
    numbers: Vec<Numbers>,
    #[command(flatten)]
    printing: Printing,
}

type Numbers = (Bound<u64>, Bound<u64>);

fn numbers(text: &str) -> Result<Numbers, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let number = |text: &str| text.parse::<u64>().or(Err("expected N, A-B or A-"));
    match (number(first)?, (!last.is_empty()).then(|| number(last)).transpose()?) {
        (first, Some(last)) if last < first => Err("the range runs backward".to_owned()),
        (first, last) => {
            Ok((Bound::Included(first), last.map_or(Bound::Unbounded, Bound::Included)))
        }
    }
}

impl Get {
    pub fn run(self, console: &Console) -> Outcome {
        let (format, archive) = (self.printing.format(console)?, Archive::open(&self.archive)?);
        let games: Selection = self
            .numbers
            .into_iter()
            .map(|numbers| archive.select(numbers))
            .collect::<Result<_, _>>()?;
        let printed = console.job_printing(&self.printing.output, Unit::Blocks).print(
            &games,
            format,
            &self.printing.output,
        )?;
        self.printing.summary(console, printed)
    }
}
