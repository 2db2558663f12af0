//! Tests of reading as a whole: from a text to its games, and back.

mod dumps;
mod leniency;
mod losses;
mod mutations;
mod oddities;
mod styles;

use super::{Reader, check};
use crate::game::ParsedGame;
use crate::rules::Rules;

/// The games of a text, once it has passed the checks that any text must pass.
fn games(text: impl AsRef<[u8]>) -> Vec<ParsedGame> {
    let text = text.as_ref();
    check::borders_hold(text);
    check::readers_agree(text);
    let mut reader = Reader::new(text);
    let mut game = ParsedGame::default();
    std::iter::from_fn(|| reader.read(&mut game).unwrap().map(|_| game.clone())).collect()
}

/// The main line in standard notation, and then any problem after a `!`.
fn moves_and_problem(game: &ParsedGame) -> String {
    let mut position = game.start.position();
    let san = |&word| {
        let san = position.as_mut().unwrap().play(word).unwrap();
        String::from_utf8(san.padded()[..san.len()].to_vec()).unwrap()
    };
    let problem = game.problem.iter().map(|cause| format!("! {cause}"));
    game.words.iter().map(san).chain(problem).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn reads(text: impl AsRef<[u8]>, expected: &[&str]) {
    let stories: Vec<String> = games(&text).iter().map(moves_and_problem).collect();
    assert_eq!(stories, expected, "{}", text.as_ref().escape_ascii());
}
