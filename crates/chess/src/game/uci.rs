//! A game's main line in UCI notation. A word does not say whether it is a promotion, so that is
//! taken from the move's SAN where the trace has it, and from a replay otherwise.

use super::ParsedGame;
use crate::rules::uci::write;
use crate::word::{Bitboard, Word};

/// Passes each move of a game to `each`, with whether it promotes.
#[inline(always)]
pub fn for_each(game: &ParsedGame, mut each: impl FnMut(Word, bool)) {
    if game.trace.sans.len() == game.words.len() {
        for (&word, san) in game.words.iter().zip(&game.trace.sans) {
            let is_pawn = san.padded()[0].is_ascii_lowercase();
            each(word, is_pawn & Bitboard::BACK_RANKS.contains(word.to()));
        }
    } else {
        let mut board = game.start.board();
        for &word in &game.words {
            each(word, board.promotes(word));
            board.play(word);
        }
    }
}

/// Appends each move of a game, and calls `then` after it.
#[inline]
pub fn write_all(game: &ParsedGame, out: &mut Vec<u8>, mut then: impl FnMut(&mut Vec<u8>)) {
    for_each(game, |word, promotes| {
        write(word, promotes, out);
        then(out);
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::random::Random;
    use crate::rules::{Rules, Variant};

    #[test]
    fn the_texts_of_the_moves_tell_promotions_as_the_board_does() {
        let mut random = Random::new(21);
        let mut promotions = 0;
        for round in 0..90 {
            let start = random.start(Variant::ALL[round % 9]);
            let mut position = start.position().unwrap();
            let mut game =
                ParsedGame { words: random.words(&start, 300), start, ..ParsedGame::default() };
            let mut by_board = Vec::new();
            let mut by_texts = Vec::new();
            write_all(&game, &mut by_board, |out| out.push(b' '));
            game.trace.sans.extend(game.words.iter().map(|&word| position.play(word).unwrap()));
            write_all(&game, &mut by_texts, |out| out.push(b' '));
            assert_eq!(by_texts, by_board);
            promotions += by_board.split(|&byte| byte == b' ').filter(|it| it.len() == 5).count();
        }
        assert!(promotions > 50);
    }
}
