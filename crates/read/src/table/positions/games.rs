//! Decodes what the rows of a batch's games are made from, and picks the plies that get a row.

use std::ops::RangeInclusive;
use std::sync::Arc;

use twox_hash::XxHash3_128;

use crate::archive::{ColumnSet, facts};
use crate::batch::Batch;
use crate::game::Game;
use p16_chess::error::Result;
use p16_chess::game::facts::{ID_TAGS, Speed, is_unknown};
use p16_chess::game::{CLOCK_TAGS, MOVE_TIME_TAGS, Mark, MoveTimes, Score, TagSection};
use p16_chess::pgn::notes::{Omit, Walker};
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
    /// Evaluations and their depths.
    Evals,
    Players,
    Marks,
    Comments,
}

/// Which plies of a game get a row.
#[derive(Clone, Debug, Default)]
pub struct RowFilter {
    pub plies: Option<RangeInclusive<u32>>,
    /// In milliseconds.
    pub min_clock: Option<u128>,
    pub only_matches: bool,
    /// The range of the position's evaluation, in centipawns.
    pub centipawns: Option<RangeInclusive<i32>>,
    /// Whether only the first row of each position is kept.
    pub is_distinct: bool,
}

/// A game and the plies of its rows. What no column needs is left empty.
pub struct GameRows {
    pub archive: Arc<str>,
    pub number: u64,
    pub id: Option<String>,
    pub start: Start,
    pub outcome: Outcome,
    pub ratings: [Option<u32>; 2],
    pub speed: Option<Speed>,
    pub words: Vec<Word>,
    pub times: MoveTimes,
    /// The evaluation of each position, from the start on.
    pub scores: Vec<Option<Score>>,
    pub depths: Vec<Option<u32>>,
    pub players: [Option<String>; 2],
    pub marks: Vec<Mark>,
    /// The first is the comment before any move.
    pub comments: Vec<Option<String>>,
    /// If rows must be distinct: by ply, a hash of the position of each row.
    pub keys: Vec<u128>,
    /// In rising order. The last may be that of the last position, which has no move.
    pub plies: Vec<u32>,
}

impl Requirement {
    /// Whether a column or the filter has this requirement.
    fn is_in(self, requirements: &[Requirement], filter: &RowFilter) -> bool {
        requirements.contains(&self)
            || match self {
                Requirement::Clocks => filter.min_clock.is_some(),
                Requirement::Evals => filter.centipawns.is_some(),
                Requirement::Moves => filter.is_distinct,
                _ => false,
            }
    }
}

impl GameRows {
    /// The columns that `read` may use.
    pub fn columns(requirements: &[Requirement], filter: &RowFilter) -> ColumnSet {
        let has = |it: Requirement| it.is_in(requirements, filter);
        let (clocks, evals) = (has(Requirement::Clocks), has(Requirement::Evals));
        let tags: [(bool, &[&[u8]]); 5] = [
            (has(Requirement::Id), &ID_TAGS),
            (has(Requirement::Ratings), &[b"WhiteElo", b"BlackElo"]),
            (has(Requirement::Players), &[b"White", b"Black"]),
            (clocks || has(Requirement::Speed), &CLOCK_TAGS),
            (clocks, &MOVE_TIME_TAGS),
        ];
        let tags: Vec<_> =
            tags.into_iter().filter(|it| it.0).flat_map(|it| it.1).copied().collect();
        let [moves, marks, layout] =
            [Requirement::Moves, Requirement::Marks, Requirement::Comments].map(has);
        Need { moves, marks, clocks, evals, layout, tags: &tags, ..Need::default() }.into()
    }

    /// The games of a batch that have any row.
    pub fn read(
        batch: &mut Batch,
        requirements: &[Requirement],
        filter: &RowFilter,
    ) -> Result<Vec<GameRows>> {
        batch.prefetch(&GameRows::columns(requirements, filter));
        batch.start_on_moves()?;
        let has = |it: Requirement| it.is_in(requirements, filter);
        let summary = batch.info().summary;
        let clocks = has(Requirement::Clocks) && (summary.has_clocks || !summary.lacks_notes);
        let mut names: Vec<&[u8]> = Vec::new();
        names.extend(ID_TAGS.iter().filter(|_| has(Requirement::Id)));
        names.extend(CLOCK_TAGS.iter().chain(&MOVE_TIME_TAGS).filter(|_| clocks));
        names.extend(Need::NOTES.tags.iter().filter(|_| has(Requirement::Comments)));
        let tags = batch.read(|block, _| facts::tags_to_fill(block, &names))?;
        let tags: Vec<&[u8]> = tags.iter().map(Vec::as_slice).collect();
        let [moves, marks, evals] =
            [Requirement::Moves, Requirement::Marks, Requirement::Evals].map(has);
        let need = Need { moves, marks, clocks, evals, tags: &tags, ..Need::default() };

        let (mut ratings, mut speeds, mut players) = (Vec::new(), Vec::new(), Vec::new());
        if has(Requirement::Ratings) {
            ratings = batch.read(facts::ratings)?;
        }
        if has(Requirement::Speed) {
            speeds = batch.read(facts::speeds)?;
        }
        if has(Requirement::Players) {
            let name =
                |name: &[u8]| (!is_unknown(name)).then(|| TagSection::unescape(name).into_owned());
            players = batch.read(|block, games| facts::players(block, games, name))?;
        }

        let (mut archive, mut walker) = (Arc::<str>::from(""), Walker::default());
        let mut games = Vec::with_capacity(batch.games.len());
        for at in 0..batch.games.len() {
            let layout = has(Requirement::Comments)
                && batch.read(|block, games| block.has_notes(games[at]))?;
            let mut game = Game::blank();
            batch.fill(at, Need { layout, marks: marks || layout, ..need }, &mut game)?;
            let plies = match filter.only_matches {
                true => batch.matches(at)?.into_iter().map(|ply| ply as u32).collect(),
                false => {
                    (0..batch.read(|block, games| Ok(block.plies(games[at])))? as u32).collect()
                }
            };
            let (number, parsed) = (game.number(), game.parsed);
            let omit = Omit { commands: true, ..Omit::default() };
            let comments =
                if layout { walker.main_comments(&parsed, omit) } else { Ok(Vec::new()) };
            let has_scores = parsed.scores().len() > 0 || parsed.stated.first_score.is_some();
            let first_score = has_scores.then_some(parsed.stated.first_score);
            if *archive != *batch.archive_name(at) {
                archive = batch.archive_name(at).into();
            }
            let mut rows = GameRows {
                archive: Arc::clone(&archive),
                number,
                id: parsed.tags.game_id().map(String::from),
                outcome: parsed.outcome,
                ratings: ratings.get(at).copied().unwrap_or_default(),
                speed: speeds.get(at).copied().flatten(),
                players: players.get_mut(at).map(std::mem::take).unwrap_or_default(),
                times: MoveTimes::of(&parsed),
                scores: first_score.into_iter().chain(parsed.scores()).collect(),
                comments: comments.map_err(|error| batch.explain(error.into()))?,
                depths: parsed.stated.depths,
                marks: parsed.marks,
                start: parsed.start,
                words: parsed.words,
                keys: Vec::new(),
                plies: Vec::new(),
            };
            rows.choose(plies, filter);
            games.extend((!rows.plies.is_empty()).then_some(rows));
        }
        Ok(games)
    }

    /// Gives a row to those of the plies that pass the filter.
    fn choose(&mut self, mut plies: Vec<u32>, filter: &RowFilter) {
        if let Some(range) = &filter.plies {
            plies.retain(|ply| range.contains(ply));
        }
        if let Some(least) = filter.min_clock {
            plies
                .retain(|&ply| self.times.before(ply as usize).is_none_or(|it| least <= it.into()));
        }
        if let Some(range) = &filter.centipawns {
            let centipawns = |ply: u32| self.score(ply as usize)?.centipawns();
            plies.retain(|&ply| centipawns(ply).is_some_and(|it| range.contains(&it)));
        }
        if filter.is_distinct {
            let (mut keys, mut text) =
                (vec![0; plies.last().map_or(0, |&it| it as usize + 1)], Vec::new());
            self.for_each_row(&plies, &[Requirement::Positions], |row| {
                text.clear();
                text.push(self.start.variant as u8);
                row.position.write_epd(&mut text);
                keys[row.ply] = XxHash3_128::oneshot(&text);
            });
            self.keys = keys;
        }
        self.plies = plies;
    }

    /// The evaluation of the position at a ply.
    pub fn score(&self, ply: usize) -> Option<Score> {
        *self.scores.get(ply)?
    }
}
