//! `p16 decode`

use std::path::PathBuf;

use crate::arguments::{Printing, report_games};
use crate::console::{Console, Outcome};
use crate::progress::Unit;

/// Check and print bare .p16 games
#[derive(clap::Args)]
pub struct Decode {
    /// A file of bare games. It does not say which layout it has: give --layout
    #[arg(value_name = "FILE.p16")]
    input: PathBuf,
    #[command(flatten)]
    printing: Printing,
}

impl Decode {
    pub fn run(self, console: &Console) -> Outcome {
        let (format, Printing { output, layout, .. }) =
            (self.printing.format(console)?, &self.printing);
        let printed = console.job_printing(output, Unit::Bytes).decode(
            &self.input,
            (*layout).into(),
            format,
            output,
        )?;
        report_games(console, &self.printing.output, printed)
    }
}
