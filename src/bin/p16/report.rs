//! The summaries, warnings and JSON fields that several commands share.

use std::path::Path;

use p16::Indexed;
pub use p16::internal::report::level;
use p16::internal::report::{InfoJson, info_json};
use serde::Serialize;

use crate::console::Console;
use crate::error::CommandResult;
use crate::file_names::{is_stdout, shown, suggests_other_format};
use crate::units::{Size, count, ratio};

/// The fields that every command's JSON gives of an archive, and then those of the command.
#[derive(Serialize)]
pub struct ArchiveJson<More> {
    archive: String,
    #[serde(flatten)]
    info: InfoJson,
    #[serde(flatten)]
    more: More,
}

pub fn archive_json<More>(archive: &Path, info: &p16::Info, more: More) -> ArchiveJson<More> {
    ArchiveJson { archive: shown(archive), info: info_json(info), more }
}

/// The fields of every command that writes games to a file, and then those of the command.
#[derive(Serialize)]
pub struct OutputJson<More> {
    output: String,
    games: u64,
    #[serde(flatten)]
    more: More,
}

pub fn output_json<More>(output: &Path, games: u64, more: More) -> OutputJson<More> {
    OutputJson { output: output.display().to_string(), games, more }
}

/// Reports on games that went to a file.
pub fn report_games(console: &Console, output: &Path, games: u64) -> CommandResult {
    if is_stdout(output) {
        return Ok(());
    }
    let line = format!("{}: {}", output.display(), count(games, "game"));
    console.summary(output_json(output, games, ()), line)
}

/// Warns if a file was written under the name of another format. `written` is the usual extension
/// of the format that it has.
pub fn warn_of_name(console: &Console, output: &Path, written: &str) {
    if suggests_other_format(output, written) {
        let name = output.display();
        console.warn(format_args!("{name}: it is a .{written} file, whatever its name"));
    }
}

/// Warns that a search met problem games, whose moves are known only up to the problem.
pub fn warn_of_problems(console: &Console, searched_in_part: u64) {
    if searched_in_part > 0 {
        console.warn(format_args!(
            "{} searched only in part, up to the problem; `p16 find --problems` shows such games",
            count(searched_in_part, "problem game")
        ));
    }
}

/// Warns that the standard format has left out the ends of problem games.
pub fn warn_of_cut_games(console: &Console, printed_in_part: u64) {
    if printed_in_part > 0 {
        let games = count(printed_in_part, "problem game");
        console.warn_of_loss(format_args!(
            "{games} printed only in part; --format pgn keeps all text"
        ));
    }
}

/// What `index` and `pack --index` say of an index.
pub fn index_line(Indexed { index, games, skipped, .. }: &Indexed) -> String {
    let name = index.path.display();
    if *skipped {
        return format!("{name}: up to date, skipped");
    }
    let each = ratio(index.bytes, *games);
    format!("{name}: {}, {} ({each:.1} bytes a game)", count(*games, "game"), Size(index.bytes))
}
