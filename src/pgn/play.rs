//! Plays the move that a word of text stands for, and adds it to the game being read.
//! Both readers use this, except for games that the vector lanes play.

use super::parse_move;
use crate::game::ParsedGame;
use crate::rules::{AnyPosition, MoveFault, RankKey, Rules, San, Standard};

/// Adds a move to the game's words and trace, and returns its standard text.
/// `None` if the text does not have the shape of a move.
pub fn play_any(
    position: &mut AnyPosition,
    text: &[u8],
    game: &mut ParsedGame,
) -> Option<Result<San, MoveFault>> {
    let pattern = parse_move(text)?;
    let board =
        if let AnyPosition::Standard(rules) = position { Some(*rules.board()) } else { None };
    Some(position.make(pattern).map(|(word, san)| {
        game.words.push(word);
        game.trace.rank_keys.extend(board.map(|mut board| RankKey::play(&mut board, word)));
        san
    }))
}

/// The fast path for a move in plain SAN, as `Standard::play_written` takes it.
/// For any other text it returns `None` and changes nothing.
#[inline(always)]
pub fn play_plain(position: &mut Standard, written: San, game: &mut ParsedGame) -> Option<San> {
    let (word, san, rank_key) = position.play_written(written)?;
    game.words.push(word);
    game.trace.rank_keys.push(rank_key);
    Some(san)
}
