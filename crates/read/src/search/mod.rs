//! Searches of a game's main line or side lines for positions and moves, and the plies at which they match.

mod bound;
pub mod line;
pub mod matcher;
pub mod material;
mod pawn_origins;
pub mod played;
mod position;
pub mod scout;
mod side_lines;
mod target;
pub mod wildcard;

pub use position::Position;
pub use side_lines::WithSideLines;
pub use target::{MoveHistory, SearchTarget};

use serde::Serialize;

use crate::archive::ColumnSet;
use line::Line;
use matcher::{MatchBuffers, Matcher};
use p16_codec::{Block, DecodeResult, Need};
use played::{SanPattern, Verdicts};
use side_lines::SideLineBuffers;

#[derive(Debug)]
pub enum Search {
    Line(Line),
    Reaches(Box<SearchTarget>),
    /// A target with the colours as they are or swapped, and the matcher that finds both.
    EitherSide(Box<SearchTarget>, Box<Matcher>),
    Steps(Box<Matcher>),
    Played(SanPattern),
    WithSideLines(WithSideLines),
}

/// The buffers of one search, which serve one game after another.
#[derive(Default)]
pub struct SearchBuffers {
    scratch: MatchBuffers,
    verdicts: Verdicts,
    side_lines: SideLineBuffers,
    /// The plies at which the last game matched.
    pub plies: Vec<usize>,
    /// Whether `plies` must be complete. A filter needs only the first move that fits a pattern.
    pub wants_all_plies: bool,
}

/// The moves that a game's matches are about, for showing them. A position is shown by the move
/// that led to it.
#[derive(Debug, Default, Serialize)]
pub struct MatchedMoves {
    /// The moves of the main line, counted from 1. 0 is the start.
    pub main: Vec<usize>,
    /// The moves of all side lines, counted from 1 in the order of the text.
    pub side: Vec<usize>,
}

impl Search {
    /// Adds the moves by which a game matches.
    pub fn add_matched_moves(
        &self,
        block: &mut Block,
        game: usize,
        moves: &mut MatchedMoves,
    ) -> DecodeResult<()> {
        let mut buffers = SearchBuffers { wants_all_plies: true, ..SearchBuffers::default() };
        self.find(block, game, &mut buffers)?;
        if let Search::WithSideLines(search) = self {
            moves.side.append(&mut buffers.side_lines.matched);
            return search.main.add_matched_moves(block, game, moves);
        }
        let is_about_move = |step| match self {
            Search::Line(_) | Search::Played(_) => true,
            Search::Steps(matcher) => matcher.is_about_move(step),
            _ => false,
        };
        let plies = buffers.plies.iter().enumerate();
        moves.main.extend(plies.map(|(step, ply)| ply + usize::from(is_about_move(step))));
        Ok(())
    }

    /// The columns that `find` reads.
    pub fn columns(&self) -> ColumnSet {
        match self {
            Search::Played(pattern) => pattern.need().into(),
            Search::WithSideLines(_) => Need::NOTES.into(),
            _ => ColumnSet::moves(),
        }
    }

    /// Whether a game matches.
    #[inline(always)]
    pub fn find(
        &self,
        block: &mut Block,
        game: usize,
        buffers: &mut SearchBuffers,
    ) -> DecodeResult<bool> {
        let SearchBuffers { scratch, verdicts, plies, wants_all_plies, .. } = buffers;
        plies.clear();
        match self {
            Search::Line(line) => return line.find(block, game, scratch, plies),
            Search::Steps(matcher) | Search::EitherSide(_, matcher) => {
                return matcher.find(block, game, scratch, plies);
            }
            Search::WithSideLines(search) => return search.find(block, game, buffers),
            Search::Reaches(target) => {
                let history = &mut scratch.history;
                plies.extend(target.is_reached(block, game, history)?.then(|| history.plies()));
            }
            Search::Played(pattern) => {
                let most = if *wants_all_plies { usize::MAX } else { 1 };
                pattern.find(block, game, verdicts, most, plies)?;
            }
        }
        Ok(!plies.is_empty())
    }
}
