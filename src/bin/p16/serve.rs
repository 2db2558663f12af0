//! `p16 serve` prints its address, and answers requests until it is stopped.

use std::path::PathBuf;

use p16::internal::{ServeOptions, Server};
use serde::Serialize;

use crate::console::{Console, print_to_stderr};
use crate::error::CommandResult;
use crate::not_archive::Reading;

/// Serve an opening explorer with Lichess's API, and a page to browse the games
#[derive(clap::Args)]
pub struct Serve {
    /// Archives, or folders of them; new and replaced ones are picked up
    #[arg(required = true, value_name = "ARCHIVE")]
    archives: Vec<PathBuf>,
    /// Where to listen; port 0 takes any that is free
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:1616")]
    listen: String,
    /// Let the pages of this origin read the answers, like https://example.org, or * for all; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
}

#[derive(Serialize)]
struct Listening {
    address: String,
}

impl Serve {
    pub fn run(self, console: &Console) -> CommandResult {
        let options = ServeOptions {
            archives: self.archives.clone(),
            listen: self.listen,
            origins: self.allow_origin,
            threads: console.threads,
        };
        let log = |message: &str| print_to_stderr(format_args!("p16: warning: {message}"));
        let server = Server::bind(options, log).reading(&self.archives)?;
        server.advice()?.iter().for_each(|advice| console.warn(advice));
        let address = format!("http://{}", server.address());
        match console.json {
            true => console.print_json(Listening { address })?,
            false => console.print(address)?,
        }
        console.note("Open that address in a browser. Ctrl-C stops the server.");
        Ok(server.run()?)
    }
}
