//! Decodes what the rows of a batch's games are made from, and picks the plies that get a row.

use std::ops::RangeInclusive;

use crate::archive::{ColumnSet, facts};
use crate::batch::Batch;
use crate::game::Game;
use p16_chess::error::Result;
use p16_chess::game::facts::{ID_TAGS, Speed};
use p16_chess::game::{CLOCK_TAGS, MOVE_TIME_TAGS, MoveTimes, PackedEval};
use p16_chess::rules::Start;
use p16_chess::word::{Outcome, Word};
use p16_codec::Need;

/// What must be decoded or worked out for a column. A game's number, plies and result are always at hand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Requirement {
    Moves,
    /// The position before each move.
    Positions,
    /// Each move's SAN, and whether it checks or mates.
    Names,
    Id,
    Ratings,
    Speed,
    Clocks,
    Evals,
}

/// Which plies of a game get a row.
#[derive(Clone, Debug, Default)]
pub struct RowFilter {
    pub plies: Option<RangeInclusive<u32>>,
    /// In milliseconds.
    pub min_clock: Option<u128>,
    pub only_matches: bool,
}

/// A game and the plies of its rows. What no column needs is left empty.
pub struct GameRows {
    pub number: u64,
    pub id: Option<String>,
    pub start: Start,
    pub outcome: Outcome,
    pub ratings: [Option<u32>; 2],
    pub speed: Option<Speed>,
    pub words: Vec<Word>,
    pub times: MoveTimes,
    pub evals: Vec<PackedEval>,
    /// In rising order. The last may be that of the last position, which has no move.
    pub plies: Vec<u32>,
}

impl GameRows {
    /// The columns that `read` may use.
    pub fn columns(requirements: &[Requirement], filter: &RowFilter) -> ColumnSet {
        let has = |requirement| requirements.contains(&requirement);
        let clocks = has(Requirement::Clocks) || filter.min_clock.is_some();
        let tags: [(bool, &[&[u8]]); 4] = [
            (has(Requirement::Id), &ID_TAGS),
            (has(Requirement::Ratings), &[b"WhiteElo", b"BlackElo"]),
            (clocks || has(Requirement::Speed), &CLOCK_TAGS),
            (clocks, &MOVE_TIME_TAGS),
        ];
        let tags: Vec<_> =
            tags.into_iter().filter(|it| it.0).flat_map(|it| it.1).copied().collect();
        let (moves, evals) = (has(Requirement::Moves), has(Requirement::Evals));
        Need { moves, clocks, evals, tags: &tags, ..Need::default() }.into()
    }

    /// The games of a batch that have any row.
    pub fn read(
        batch: &mut Batch,
        requirements: &[Requirement],
        filter: &RowFilter,
    ) -> Result<Vec<GameRows>> {
        batch.prefetch(&GameRows::columns(requirements, filter));
        batch.start_on_moves()?;
        let has = |requirement| requirements.contains(&requirement);
        let clocks = (has(Requirement::Clocks) || filter.min_clock.is_some())
            && batch.info().summary.has_clocks;
        let mut names: Vec<&[u8]> = Vec::new();
        names.extend(ID_TAGS.iter().filter(|_| has(Requirement::Id)));
        names.extend(CLOCK_TAGS.iter().chain(&MOVE_TIME_TAGS).filter(|_| clocks));
        let tags = batch.read(|block, _| facts::tags_to_fill(block, &names))?;
        let tags: Vec<&[u8]> = tags.iter().map(Vec::as_slice).collect();
        let moves = has(Requirement::Moves);
        let need =
            Need { moves, clocks, evals: has(Requirement::Evals), tags: &tags, ..Need::default() };

        let mut ratings = Vec::new();
        if has(Requirement::Ratings) {
            ratings = batch.read(facts::ratings)?;
        }
        let mut speeds = Vec::new();
        if has(Requirement::Speed) {
            speeds = batch.read(facts::speeds)?;
        }

        let mut games = Vec::with_capacity(batch.games.len());
        for at in 0..batch.games.len() {
            let mut game = Game::blank();
            batch.fill(at, need, &mut game)?;
            let mut plies: Vec<u32> = match filter.only_matches {
                true => batch.matches(at)?.into_iter().map(|ply| ply as u32).collect(),
                false => {
                    (0..batch.read(|block, games| Ok(block.plies(games[at])))? as u32).collect()
                }
            };
            if let Some(range) = &filter.plies {
                plies.retain(|ply| range.contains(ply));
            }
            let times = MoveTimes::of(&game.parsed);
            if let Some(least) = filter.min_clock {
                plies.retain(|&ply| times.before(ply as usize).is_none_or(|it| least <= it.into()));
            }
            games.extend((!plies.is_empty()).then(|| GameRows {
                number: game.number(),
                id: game.parsed.tags.game_id().map(String::from),
                start: game.parsed.start,
                outcome: game.parsed.outcome,
                ratings: ratings.get(at).copied().unwrap_or_default(),
                speed: speeds.get(at).copied().flatten(),
                words: game.parsed.words,
                times,
                evals: game.parsed.evals,
                plies,
            }));
        }
        Ok(games)
    }
}
