//! What tells two games apart that have the same players, date, moves and result: an id, a start
//! time or a round. A copy of a game may lack any of them.

use twox_hash::XxHash3_128;

use crate::archive::facts;
use p16_chess::game::facts::{is_absent, number};
use p16_codec::{Block, DecodeResult};

/// The tags that `Identity::of_games` reads.
pub const TAGS: [&str; 12] = [
    "Site",
    "LichessId",
    "GameId",
    "LichessURL",
    "Link",
    "GameURL",
    "FICSGamesDBGameNo",
    "UTCTime",
    "StartTime",
    "Time",
    "GameStartTime",
    "Round",
];

/// Numbers for a game's id, its start time and its round. 0 stands for one that it lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity(pub [u64; 3]);

fn hash(text: &[u8]) -> u64 {
    XxHash3_128::oneshot(text) as u64
}

/// Rounds `03` and `3` are one, and so are `3.?` and `3`.
fn round(value: &[u8]) -> Option<u64> {
    let parts = value.trim_ascii().split(|&byte| byte == b'.').filter(|part| !is_absent(part));
    let part_hash = |part: &[u8]| number(part).map_or_else(|| hash(part), u64::from);
    parts.map(part_hash).reduce(|all, part| hash([all, part].map(u64::to_le_bytes).as_flattened()))
}

impl Identity {
    pub fn of_games(block: &mut Block, games: &[usize]) -> DecodeResult<Vec<Identity>> {
        let ids = facts::any_ids(block, games, hash)?;
        let times = facts::start_times(block, games, hash)?;
        let rounds = facts::texts(block, games, b"Round", round)?;
        let identity = |((id, time), round)| {
            Identity([id, time, round].map(|it: Option<u64>| it.map_or(0, |it| it.wrapping_add(1))))
        };
        Ok(ids.into_iter().zip(times).zip(rounds).map(identity).collect())
    }

    /// Whether the two differ in nothing that both have.
    pub fn agrees_with(self, other: Identity) -> bool {
        self.0.into_iter().zip(other.0).all(|(a, b)| a == b || a == 0 || b == 0)
    }

    /// All that either of two identities that agree has.
    pub fn joined_with(self, other: Identity) -> Identity {
        Identity([0, 1, 2].map(|at| self.0[at].max(other.0[at])))
    }

    /// A bit for each of the three that it has.
    pub fn parts(self) -> u8 {
        self.0.iter().enumerate().map(|(at, &it)| u8::from(it != 0) << at).sum()
    }

    /// Only the values that have a bit in `parts`.
    pub fn with_only(self, parts: u8) -> Identity {
        Identity([0, 1, 2].map(|at| if parts >> at & 1 == 1 { self.0[at] } else { 0 }))
    }
}
