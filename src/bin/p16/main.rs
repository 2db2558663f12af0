//! The `p16` command: a file for each subcommand, over the library.

// What the commands share. Each module uses only those above it.
mod units;

mod progress;

mod error;

mod file_names;

mod not_archive;

mod console;

mod bars;

mod report;

mod packed;

mod arguments;

mod printing;

mod filters;

// The commands. None uses another.
mod book;
mod catalog;
mod compare;
mod completions;
mod decode;
mod encode;
mod explore;
#[cfg(feature = "parquet")]
mod export;
mod find;
mod get;
mod index;
mod info;
mod man;
mod merge;
#[cfg(feature = "remote")]
mod mirror;
mod pack;
mod positions;
mod remove;
mod repack;
mod salvage;
#[cfg(feature = "serve")]
mod serve;
mod stats;
mod unpack;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use console::Console;
use p16::internal::signals;

/// Packs chess games into small, exact, searchable archives
#[derive(Parser)]
#[command(
    name = "p16",
    version,
    after_help = "Exit status: 0 done, 1 failed, 2 wrong usage, \
    3 damaged archive, 75 another run holds the output.\nThe path - is stdin or stdout. \
    What is only read may be at an http://, https:// or s3:// address."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    console: Console,
}

#[derive(Subcommand)]
enum Command {
    Pack(pack::Pack),
    Repack(repack::Repack),
    Remove(remove::Remove),
    #[cfg(feature = "remote")]
    Mirror(mirror::Mirror),
    Unpack(unpack::Unpack),
    Get(get::Get),
    Find(find::Find),
    Explore(explore::Explore),
    #[cfg(feature = "serve")]
    Serve(serve::Serve),
    Stats(stats::Stats),
    Book(book::Book),
    Positions(positions::Positions),
    #[cfg(feature = "parquet")]
    Export(export::Export),
    Index(index::Index),
    Catalog(catalog::Catalog),
    Info(info::Info),
    Verify(verify::Verify),
    Encode(encode::Encode),
    Decode(decode::Decode),
    Compare(compare::Compare),
    Merge(merge::Merge),
    Salvage(salvage::Salvage),
    Completions(completions::Completions),
    Man(man::Man),
}

fn main() -> ExitCode {
    p16::internal::run_main(run)
}

fn run() -> ExitCode {
    let Cli { command, console } = arguments::parse::<Cli>();
    if let Err(error) = p16::cpu_tier() {
        return console.finish(Err(error.into()));
    }
    signals::survive_size_limit();
    p16::allow_memory_maps();
    let result = match command {
        Command::Pack(command) => command.run(&console),
        Command::Repack(command) => command.run(&console),
        Command::Remove(command) => command.run(&console),
        #[cfg(feature = "remote")]
        Command::Mirror(command) => command.run(&console),
        Command::Unpack(command) => command.run(&console),
        Command::Get(command) => command.run(&console),
        Command::Find(command) => command.run(&console),
        Command::Explore(command) => command.run(&console),
        #[cfg(feature = "serve")]
        Command::Serve(command) => command.run(&console),
        Command::Stats(command) => command.run(&console),
        Command::Book(command) => command.run(&console),
        Command::Positions(command) => command.run(&console),
        #[cfg(feature = "parquet")]
        Command::Export(command) => command.run(&console),
        Command::Index(command) => command.run(&console),
        Command::Catalog(command) => command.run(&console),
        Command::Info(command) => command.run(&console),
        Command::Verify(command) => command.run(&console),
        Command::Encode(command) => command.run(&console),
        Command::Decode(command) => command.run(&console),
        Command::Compare(command) => command.run(&console),
        Command::Merge(command) => command.run(&console),
        Command::Salvage(command) => command.run(&console),
        Command::Completions(command) => command.run(&console, Cli::command()),
        Command::Man(command) => command.run(&console, Cli::command()),
    };
    console.finish(result)
}
