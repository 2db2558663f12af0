//! What `pack` and `repack` both report: warnings, problem games, and the JSON of the new archive.

use std::path::Path;

use p16::Packed;
use serde_json::{Value, json};

use crate::console::Console;
use crate::report::{archive_json, index_line};
use crate::units::count;

/// Prints the warnings, and returns the JSON.
pub fn report_packed(console: &Console, output: &Path, packed: &Packed, seconds: f64) -> Value {
    let Packed { info, problems, warnings, .. } = packed;
    warnings.iter().for_each(|warning| console.warn_of_loss(warning));
    problems.iter().for_each(|problem| console.warn(problem));
    if !problems.is_empty() {
        let has_more = info.problem_games > problems.len() as u64;
        let advice = if has_more { "; `p16 find --problems` shows all" } else { "" };
        let games = count(info.problem_games, "problem game");
        console.warn(format_args!("{games}, kept exactly{advice}"));
    }
    packed.index.iter().for_each(|indexed| console.note(index_line(indexed)));
    let mut json = archive_json(output, info);
    json["seconds"] = json!(seconds);
    json["problems"] = problems
        .iter()
        .map(|it| json!({ "input": it.input, "game": it.game, "line": it.line, "cause": it.cause }))
        .collect();
    json
}
