//! Extends a search for a position or a move to the side lines of a game.

use std::sync::Arc;

use super::{Search, SearchBuffers};
use p16_chess::game::{Mark, MarkSpelling, ParsedGame};
use p16_chess::pgn::notes::{Event, Walker};
use p16_codec::{Block, DecodeResult, Need};

#[derive(Debug)]
pub struct WithSideLines {
    /// A search that has a `SearchTarget` or a `SanPattern`.
    pub main: Arc<Search>,
}

#[derive(Default)]
pub struct SideLineBuffers {
    game: ParsedGame,
    walker: Walker,
    /// The last game's matches, as `MatchedMoves::side` counts them.
    pub(super) matched: Vec<usize>,
}

impl WithSideLines {
    /// Finds the matches in the main line, and adds for each match in a side line the ply at which
    /// it leaves the main line.
    pub fn find(
        &self,
        block: &mut Block,
        game: usize,
        buffers: &mut SearchBuffers,
    ) -> DecodeResult<bool> {
        buffers.side_lines.matched.clear();
        let is_in_main_line = self.main.find(block, game, buffers)?;
        if is_in_main_line && !buffers.wants_all_plies || !block.has_notes(game)? {
            return Ok(is_in_main_line);
        }
        let SearchBuffers { plies, side_lines, .. } = buffers;
        let SideLineBuffers { game: parsed, walker, matched } = side_lines;
        block.fill(game, Need::NOTES, parsed)?;
        let (mut main_plies, mut side_moves) = (0, 0);
        // For each open side line: the mark that its last move still needs in order to match.
        let mut awaited: Vec<Option<&str>> = Vec::new();
        walker.walk(parsed, true, |event| {
            side_moves += usize::from(matches!(event, Event::Move { after: Some(_), .. }));
            let is_match = match event {
                Event::Move { after: None, .. } => return main_plies += 1,
                Event::OpenSideLine => return awaited.push(None),
                Event::CloseSideLine => return awaited.truncate(awaited.len() - 1),
                Event::Comment(_) | Event::Unplayed(_) => false,
                Event::Move { san, after: Some(position), .. } => match &*self.main {
                    Search::Played(pattern) => {
                        let fits = pattern.fits(san);
                        awaited
                            .last_mut()
                            .into_iter()
                            .for_each(|it| *it = pattern.glyph.filter(|_| fits));
                        fits && pattern.glyph.is_none()
                    }
                    Search::Reaches(target) => target.is_at(position, parsed.start.variant),
                    Search::EitherSide(target, _) => target.is_on_either_side(&position.board()),
                    _ => false,
                },
                // A move's first mark counts, as in the main line.
                Event::Nag(nag) => Mark::new(nag, MarkSpelling::Nag).is_some_and(|mark| {
                    awaited.last_mut().and_then(Option::take) == Some(mark.glyph())
                }),
            };
            matched.extend(is_match.then_some(side_moves));
            if is_match && plies.last() != Some(&(main_plies - 1)) {
                plies.push(main_plies - 1);
            }
        })?;
        Ok(!plies.is_empty())
    }
}
