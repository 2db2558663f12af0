//! The second pass, a game at a time and under any rules. It finds each move from its text, and
//! accepts it only if the renderer would write that same text.

use crate::game::ParsedGame;
use crate::game::style::Notation;
use crate::pgn::play::{play_any, play_plain};
use crate::pgn::predict;
use crate::rules::{AnyPosition, San};

/// The notation of a game's moves. `None` if they fit both of the dumps' notations.
#[derive(Clone, Copy, Default)]
pub struct SeenNotation(pub Option<Notation>);

/// Fills in the words of a game whose moves are numbered from White's first.
pub fn play(
    mut position: AnyPosition,
    moves: &[San],
    game: &mut ParsedGame,
) -> Option<SeenNotation> {
    let numbering = predict::Numbering::new(&position);
    let mut notation = None;
    if !moves.is_empty() && (numbering.number(0), numbering.number(1)) != (1, 1) {
        return None;
    }
    for &written in moves {
        let plain = match &mut position {
            AnyPosition::Standard(position) => play_plain(position, written, game),
            AnyPosition::Variant(_) => None,
        };
        let text = &written.padded()[..written.len()];
        let san = plain.or_else(|| play_any(&mut position, text, game)?.ok())?;
        let long = san.with_square(game.words.last()?.from());
        let used = if written == san { Notation::San } else { Notation::SanWithSquares };
        if written != san && written != long || long != san && *notation.get_or_insert(used) != used
        {
            return None;
        }
    }
    Some(SeenNotation(notation))
}
