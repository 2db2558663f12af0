//! `p16 man` makes man pages from the commands' help.

use std::path::PathBuf;

use crate::console::Console;
use crate::error::{CommandError, CommandResult};

/// Print the man page, or write one for each command
#[derive(clap::Args)]
pub struct Man {
    /// Write p16.1, p16-pack.1 and the rest into this folder, and replace older ones
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
}

impl Man {
    pub fn run(self, console: &Console, p16: clap::Command) -> CommandResult {
        if let Some(folder) = self.output_dir {
            return std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(p16, &folder))
                .map_err(|error| CommandError::system(folder.display(), &error));
        }
        let mut page = Vec::new();
        clap_mangen::Man::new(p16.disable_help_subcommand(true))
            .render(&mut page)
            .expect("a Vec takes any text");
        console.print_trusted(String::from_utf8_lossy(&page).trim_end())
    }
}
