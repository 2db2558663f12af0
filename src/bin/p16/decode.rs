//! `p16 decode` prints the games of a bare `.p16` file, in any format of `get`.

use std::path::PathBuf;

use p16::DecodeOptions;

use crate::console::Console;
use crate::error::CommandResult;
use crate::file_names::check_output;
use crate::printing::Printing;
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
    pub fn run(self, console: &Console) -> CommandResult {
        let format = self.printing.format(console)?;
        let output = &self.printing.output;
        check_output(output, None, &[&self.input])?;
        let options = DecodeOptions::new().layout(self.printing.layout()).format(format);
        let decoded =
            console.job_printing(output, Unit::Bytes).decode(&self.input, output, options)?;
        self.printing.report(console, decoded.games)
    }
}
