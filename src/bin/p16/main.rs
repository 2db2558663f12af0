//! The `p16` command: a file for each subcommand, over the library.

mod arguments;
mod console;
mod decode;
mod encode;
mod explore;
mod filters;
mod find;
mod get;
mod info;
mod merge;
mod pack;
mod progress;
mod salvage;
mod signals;
mod units;
mod unpack;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use console::Console;

/// Packs chess games into small, exact, searchable archives
#[derive(Parser)]
#[command(
    name = "p16",
    version,
    after_help = "Exit status: 0 done, 1 failed, 2 wrong usage, \
    3 damaged archive, 75 another run holds the output.\nThe path - is stdin or stdout."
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
    Unpack(unpack::Unpack),
    Get(get::Get),
    Find(find::Find),
    Explore(explore::Explore),
    Info(info::Info),
    Verify(verify::Verify),
    Encode(encode::Encode),
    Decode(decode::Decode),
    Merge(merge::Merge),
    Salvage(salvage::Salvage),
}

fn main() -> ExitCode {
    let Cli { command, console } = Cli::parse();
    signals::survive_size_limit();
    let result = match command {
        Command::Pack(command) => command.run(&console),
        Command::Unpack(command) => command.run(&console),
        Command::Get(command) => command.run(&console),
        Command::Find(command) => command.run(&console),
        Command::Explore(command) => command.run(&console),
        Command::Info(command) => command.run(&console),
        Command::Verify(command) => command.run(&console),
        Command::Encode(command) => command.run(&console),
        Command::Decode(command) => command.run(&console),
        Command::Merge(command) => command.run(&console),
        Command::Salvage(command) => command.run(&console),
    };
    console.finish(result)
}
