//! The summaries, warnings and JSON fields that several commands share.

use std::path::Path;

use p16::Indexed;
use serde_json::{Value, json};

use crate::console::Console;
use crate::error::CommandResult;
use crate::file_names::{is_stdout, shown, suggests_other_format};
use crate::units::{Size, count, ratio};

/// The name of an archive's level. A merged archive may have several.
pub fn level(info: &p16::Info) -> &'static str {
    info.level.map_or("mixed", p16::Level::name)
}

/// The fields that every command's JSON gives of an archive.
pub fn archive_json(archive: &Path, info: &p16::Info) -> Value {
    json!({
        "archive": shown(archive),
        "games": info.games,
        "plies": info.plies,
        "problem_games": info.problem_games,
        "source_bytes": info.source_bytes,
        "archive_bytes": info.archive_bytes,
        "level": level(info),
        "layout": info.layout.map(p16::Layout::name),
        "format_version": info.format_version,
        "partial": info.partial,
        "columns": columns_json(&info.columns),
    })
}

/// An object of each column's name and bytes.
pub fn columns_json(columns: &[(String, u64)]) -> Value {
    columns.iter().cloned().collect()
}

/// Reports on games that went to a file.
pub fn report_games(console: &Console, output: &Path, games: u64) -> CommandResult {
    if is_stdout(output) {
        return Ok(());
    }
    let line = format!("{}: {}", output.display(), count(games, "game"));
    console.summary(json!({ "output": output.to_string_lossy(), "games": games }), line)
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
