//! The rules of Lichess's clock, as scalachess defines them in Clock.scala and Game.scala.

use shakmaty::Position as _;

use super::time_control::Period;
use super::{Clock, ParsedGame};
use crate::rules::{AnyPosition, Ending, FullPosition, Variant};
use crate::word::Outcome;

pub const BERSERK_TAGS: [&[u8]; 2] = [b"WhiteBerserk", b"BlackBerserk"];

/// A game with no base starts with its increment on the clock, and at least these seconds.
const LEAST_START: f64 = 3.0;
/// Berserk halves the base only if the base is worth at least so many increments.
const INCREMENTS_FOR_HALVING: f64 = 40.0;
/// A player who gets an increment gains time on at least one of so many moves, as in the opening.
const MOVES_THAT_SHOW_INCREMENT: usize = 8;
/// The Event of an arena game has one of these words: the first in dumps, the others in exports.
const ARENA_WORDS: [&[u8]; 4] = [b"tournament", b"arena", b"marathon", b"battle"];

/// How one player's clock was set.
pub struct Setting {
    /// The time before the first move.
    pub start: Clock,
    /// `None` where the game does not show whether the player went berserk, and so had none.
    pub increment: Option<f64>,
}

/// The seconds that a player starts with. Lichess rounds what it writes, so half of 15 is 8.
fn start(period: Period, is_berserk: bool) -> f64 {
    match period.base {
        0.0 => period.increment.max(LEAST_START),
        base if is_berserk && base >= INCREMENTS_FOR_HALVING * period.increment => {
            (base / 2.0).round()
        }
        base => base,
    }
}

/// Where Black moves first, Lichess writes each clock one ply late and leaves out the last. The
/// first move then has no clock, and the second has the time that its opponent started with.
pub fn are_clocks_late(clocks: &[Clock], period: Period) -> bool {
    let starts = [false, true].map(|is_berserk| Clock::from_seconds(start(period, is_berserk)));
    matches!(clocks, [Clock::NONE, second, ..] if starts.contains(second))
}

/// `own_clocks` are those after each of this player's moves.
pub fn setting(game: &ParsedGame, is_white: bool, period: Period, own_clocks: &[u32]) -> Setting {
    let Period { base, increment, .. } = period;
    if base == 0.0 {
        let start = Clock::from_seconds(start(period, false));
        return Setting { start, increment: Some(increment) };
    }
    let event = game.tags.find_in_any_case(b"Event").unwrap_or_default().to_ascii_lowercase();
    let is_event = |kind: &[u8]| event.split(|&byte| byte == b' ').any(|word| word == kind);
    let first = own_clocks.first().map(|&millis| f64::from(millis) / 1000.0);
    // The host of a simul can give either side more time, and no tag says how much.
    if is_event(b"simul") && first != Some(base) {
        return Setting { start: Clock::NONE, increment: Some(increment) };
    }
    let berserk_start = start(period, true);
    let tags = BERSERK_TAGS.map(|name| game.tags.find_in_any_case(name));
    let has_gained = own_clocks.windows(2).any(|pair| pair[1] > pair[0]);
    // Only arenas have berserk. Dumps and older exports have no tag for it.
    let is_berserk = if tags != [None; 2] {
        Some(tags[usize::from(!is_white)].is_some_and(|it| it.eq_ignore_ascii_case(b"true")))
    } else if first != Some(berserk_start) || is_event(b"swiss") || is_event(b"simul") {
        Some(false)
    } else if berserk_start < base {
        Some(true)
    } else if has_gained || !ARENA_WORDS.into_iter().any(is_event) {
        Some(false)
    } else {
        (own_clocks.len() > MOVES_THAT_SHOW_INCREMENT).then_some(true)
    };
    Setting {
        start: Clock::from_seconds(start(period, is_berserk == Some(true))),
        increment: is_berserk.map(|is_berserk| if is_berserk { 0.0 } else { increment }),
    }
}

/// Whether the last move ended the game at once, and so earned no increment. A threefold
/// repetition does not, since a player claims it after the move.
pub fn is_ended_by_last_move(game: &ParsedGame) -> bool {
    const FIFTY_MOVES: u32 = 100;
    let Some(mut position) = FullPosition::new(&game.start) else { return false };
    let is_draw = game.outcome == Outcome::Draw;
    // In a draw, the last positions. An earlier one is over fifty moves away, and cannot repeat.
    let mut positions: Vec<Vec<u8>> = Vec::new();
    let first_kept = game.words.len().saturating_sub(FIFTY_MOVES as usize);
    for (ply, &word) in game.words.iter().enumerate() {
        position.play(word);
        if is_draw && ply >= first_kept {
            let mut epd = Vec::new();
            position.write_epd(&mut epd);
            positions.push(epd);
        }
    }
    let is_fivefold = positions.iter().filter(|&it| Some(it) == positions.last()).count() >= 5;
    let has_fifty_moves =
        position.halfmove_clock() >= FIFTY_MOVES && game.start.variant != Variant::Crazyhouse;
    let is_over = match position.position() {
        AnyPosition::Variant(rules) => rules.position().is_game_over(),
        standard => [Ending::Checkmate, Ending::Stalemate, Ending::Insufficient]
            .into_iter()
            .any(|ending| standard.has_ending(ending)),
    };
    is_over || is_draw && (is_fivefold || has_fifty_moves)
}
