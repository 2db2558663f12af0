//! What `pack` and `repack` both report: warnings, problem games, and the JSON of the new archive.

use std::path::Path;

use p16::{Packed, Problem};
use serde::Serialize;

use crate::console::Console;
use crate::report::{ArchiveJson, archive_json, index_line};
use crate::units::count;

#[derive(Serialize)]
pub struct PackedJson<'a, More> {
    seconds: f64,
    problems: &'a [Problem],
    #[serde(flatten)]
    more: More,
}

/// Prints the warnings, and returns the JSON.
pub fn report_packed<'a, More>(
    console: &Console,
    output: &Path,
    packed: &'a Packed,
    seconds: f64,
    more: More,
) -> ArchiveJson<PackedJson<'a, More>> {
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
    archive_json(output, info, PackedJson { seconds, problems, more })
}
