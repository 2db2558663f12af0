//! How much of the disk a month is expected to take, and whether that is free.

use std::io;
use std::path::Path;

use indicatif::DecimalBytes;

use super::Month;
use crate::sys;
use p16_chess::error::{Error, ErrorKind, Result};
use p16_codec::Level;

/// Bytes a game, from the figures in `docs/performance.md`, rounded up.
struct GameBytes {
    dump: u64,
    store: u64,
    fast: u64,
    best: u64,
}

const WITHOUT_CLOCKS: GameBytes = GameBytes { dump: 150, store: 200, fast: 78, best: 45 };
const WITH_CLOCKS: GameBytes = GameBytes { dump: 330, store: 305, fast: 125, best: 78 };
const INDEX_GAME_BYTES: u64 = 68;
/// While an index is built. At `best` the moves are kept on disk too.
const SCRATCH_GAME_BYTES: u64 = 200;
const BEST_SCRATCH_GAME_BYTES: u64 = 350;

/// The disk space that some work is expected to take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Space {
    /// For the archive and the index.
    pub kept: u64,
    /// What is needed beside that only while the work lasts.
    pub scratch: u64,
}

impl Space {
    /// For the index of an archive that is there.
    pub(super) fn of_index(games: u64, level: Level) -> Space {
        let scratch =
            if level == Level::Best { BEST_SCRATCH_GAME_BYTES } else { SCRATCH_GAME_BYTES };
        Space {
            kept: games.saturating_mul(INDEX_GAME_BYTES),
            scratch: games.saturating_mul(scratch),
        }
    }

    pub(super) fn of_dump(dump_bytes: u64, month: Month, level: Level, is_indexed: bool) -> Space {
        let each = if month < Month::FIRST_WITH_CLOCKS { WITHOUT_CLOCKS } else { WITH_CLOCKS };
        let games = dump_bytes.div_ceil(each.dump);
        let archive = games.saturating_mul(match level {
            Level::Store => each.store,
            Level::Best => each.best,
            _ => each.fast,
        });
        let index = Space::of_index(if is_indexed { games } else { 0 }, level);
        Space { kept: archive.saturating_add(index.kept), ..index }
    }

    /// The space for this work and then another.
    pub fn then(self, next: Space) -> Space {
        Space { kept: self.kept.saturating_add(next.kept), scratch: self.scratch.max(next.scratch) }
    }

    /// The most that is in use at one time.
    pub fn peak(self) -> u64 {
        self.kept.saturating_add(self.scratch)
    }

    /// Fails unless there is room for the files of `archive`, of which `written` bytes are there already.
    pub(super) fn check(self, archive: &Path, written: u64) -> Result<()> {
        let needed = self.peak().saturating_sub(written);
        let Some(free) = free_bytes(archive).filter(|&free| free < needed) else { return Ok(()) };
        let [needed, free, scratch] = [needed, free, self.scratch].map(DecimalBytes);
        let for_index = match self.scratch {
            0 => String::new(),
            _ => format!(" with its index, of which {scratch} is scratch space"),
        };
        let cause = format!(
            "will not fit on the disk: it needs about {needed}{for_index}, and {free} is free"
        );
        Err(Error::at(ErrorKind::Io(io::ErrorKind::StorageFull), archive.display(), cause))
    }
}

/// The free space on the disk of a path, which need not exist yet.
pub fn free_bytes(path: &Path) -> Option<u64> {
    sys::free_bytes(std::path::absolute(path).ok()?.ancestors().find(|it| it.exists())?)
}
