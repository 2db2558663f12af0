//! What an archive holds and where its bytes go, from the block table alone.

use super::frame::FORMAT_VERSION;
use super::{BlockInfo, BlockTable};
use p16_chess::word::Layout;
use p16_codec::{ColumnId, Level};

/// The totals of an archive.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Info {
    /// The number of games, problem games among them.
    pub games: u64,
    /// The half-moves of all main lines.
    pub plies: u64,
    /// The games whose main line cannot be replayed to its end.
    pub problem_games: u64,
    /// The length of the text that unpacking gives.
    pub source_bytes: u64,
    /// The length of the archive.
    pub archive_bytes: u64,
    /// `None` if the blocks have different levels. An archive of no text counts as `Fast`.
    pub level: Option<Level>,
    /// The layout of the words, if all blocks are at `Level::Store` and share one.
    pub layout: Option<Layout>,
    /// The version of the archive format.
    pub format_version: u32,
    /// Whether it was made from a broken download or a damaged archive, and so lacks games.
    pub partial: bool,
    /// Each column's name and stored bytes, largest first. `moves` and `clocks` are always there.
    /// Other names may differ between versions. The rest of the archive is heads and the
    /// block table.
    pub columns: Vec<(String, u64)>,
}

impl Info {
    pub(super) fn new(table: &BlockTable, archive_bytes: u64) -> Info {
        let blocks = || table.entries.iter().map(|entry| &entry.info);
        let sum = |field: fn(&BlockInfo) -> usize| blocks().map(|info| field(info) as u64).sum();
        let first = blocks().next().map(|info| info.method).unwrap_or_default();
        let mut columns: Vec<_> =
            table.totals.iter().map(|(id, bytes)| (id.name(), *bytes)).collect();
        for always in [ColumnId::Moves, ColumnId::Clocks] {
            if table.totals.iter().all(|(id, _)| *id != always) {
                columns.push((always.name(), 0));
            }
        }
        columns.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
        Info {
            games: table.games(),
            plies: sum(|info| info.extent.plies),
            problem_games: sum(|info| info.problems),
            source_bytes: sum(|info| info.extent.source_bytes),
            archive_bytes,
            level: blocks().all(|info| info.method.level == first.level).then_some(first.level),
            layout: (first.level == Level::Store && blocks().all(|info| info.method == first))
                .then_some(first.layout),
            format_version: FORMAT_VERSION,
            partial: table.is_partial,
            columns,
        }
    }
}
