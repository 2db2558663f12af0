//! `p16 completions` prints the completion script that clap generates for a shell.

use clap_complete::Shell;

use crate::console::Console;
use crate::error::CommandResult;

/// Print a script that completes p16's commands and flags in a shell
#[derive(clap::Args)]
pub struct Completions {
    /// The shell to write it for
    shell: Shell,
}

impl Completions {
    pub fn run(self, console: &Console, mut p16: clap::Command) -> CommandResult {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut p16, "p16", &mut script);
        console.print_trusted(String::from_utf8_lossy(&script).trim_end())
    }
}
