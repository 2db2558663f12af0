//! Plays the moves of a game that was parsed without a look at the board, one at a time and under
//! any rules. It accepts a move only if the renderer would write that same text.

use super::Player;
use crate::game::ParsedGame;
use crate::game::style::Notation;
use crate::rules::{San, cpu};

/// The notation of a game's moves. `None` if they fit both of the dumps' notations.
#[derive(Clone, Copy, Default)]
pub struct SeenNotation(pub Option<Notation>);

impl Player {
    /// Fills in a game's words from the texts in its trace. The player must be at its start.
    pub fn play_written(&mut self, game: &mut ParsedGame) -> Option<SeenNotation> {
        let moves = std::mem::take(&mut game.trace.sans);
        game.words.clear();
        self.defers = false;
        let seen = cpu::tuned(
            #[inline(always)]
            || self.play_each(&moves, game),
        );
        game.trace.sans = moves;
        self.finish(game);
        seen
    }

    #[inline(always)]
    fn play_each(&mut self, moves: &[San], game: &mut ParsedGame) -> Option<SeenNotation> {
        let mut notation = None;
        for &written in moves {
            let san = match self.play_plain(written, game) {
                Some(san) => san,
                None => self.play_any(&written.padded()[..written.len()], game)?.ok()?,
            };
            let long = san.with_square(game.words.last()?.from());
            let used = if written == san { Notation::San } else { Notation::SanWithSquares };
            if written != san && written != long
                || long != san && *notation.get_or_insert(used) != used
            {
                return None;
            }
        }
        Some(SeenNotation(notation))
    }
}
