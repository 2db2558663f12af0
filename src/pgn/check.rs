//! The invariants of the splitter and the readers, as checks that hold for any text.
//! Tests and fuzzers share them. Each panics if its invariant is broken.

use super::split::{self, Splitter};
use super::{Renderer, general, lichess};
use crate::game::ParsedGame;
use crate::rules::{Rules, VariantRules};

/// Where each game ends.
pub fn game_ends(text: &[u8]) -> Vec<usize> {
    let mut splitter = Splitter::new(text);
    let mut ends = Vec::new();
    let mut at = 0;
    let len = if split::is_blank(text) { 0 } else { text.len() };
    while at < len {
        let end = splitter.game_end(at);
        assert!(at < end && end <= text.len(), "a game from {at} to {end}");
        ends.push(end);
        at = end;
    }
    ends
}

/// Every certain border is a border, and a cut at any border changes no other.
pub fn borders_hold(text: &[u8]) {
    let ends = game_ends(text);
    let mut from = ends.first().copied().unwrap_or(text.len());
    while let Some(border) = split::certain_border(text, from) {
        assert!(ends.contains(&border), "{border} is passed over in {}", text.escape_ascii());
        from = border + 1;
    }
    for &cut in ends.iter().take(16) {
        let after = game_ends(&text[cut..]).into_iter().map(|end| cut + end);
        let both: Vec<usize> = game_ends(&text[..cut]).into_iter().chain(after).collect();
        assert_eq!(both, ends, "after a cut at {cut} of {}", text.escape_ascii());
    }
}

/// All that a game says, apart from how it was written.
pub fn meaning(game: &ParsedGame) -> impl PartialEq + std::fmt::Debug + use<> {
    let tags = game.head.tags().map(|(name, value)| (name.to_vec(), value.to_vec()));
    let ply = |ply| (game.words[ply], game.mark(ply).glyph(), game.clock(ply), game.eval(ply));
    let plies: Vec<_> = (0..game.words.len()).map(ply).collect();
    (tags.collect::<Vec<_>>(), game.start.clone(), plies, game.outcome, game.problem.clone())
}

/// Each game comes back exactly and has only moves that shakmaty allows. If the Lichess reader
/// takes it, that agrees with the splitter and the general reader. Returns how many it took.
pub fn readers_agree(text: &[u8]) -> usize {
    let mut lichess = lichess::LichessReader::default();
    let mut general = general::GeneralReader::default();
    let mut plain = general::GeneralReader::plain();
    let mut plainly_read = ParsedGame::default();
    let mut scanned = ParsedGame::default();
    let mut read = ParsedGame::default();
    let mut reader = super::Reader::new(text);
    let mut game = ParsedGame::default();
    let ends = std::iter::from_fn(|| reader.read(&mut game).unwrap().map(|place| place.end));
    assert_eq!(ends.collect::<Vec<_>>(), game_ends(text), "{}", text.escape_ascii());
    let mut renderer = Renderer::default();
    let mut start = 0;
    let mut taken = 0;
    for end in game_ends(text) {
        let original = &text[start..end];
        let shown = || original.escape_ascii();
        let problem_line = general.read(original, &mut read);
        assert!(problem_line.is_some(), "inexact: {}", shown());
        assert_eq!(plain.read(original, &mut plainly_read), problem_line, "{}", shown());
        assert_eq!(plainly_read, read, "{}", shown());
        assert_eq!(plainly_read.trace.rank_keys, read.trace.rank_keys, "{}", shown());
        assert_eq!(plainly_read.trace.sans, read.trace.sans, "{}", shown());
        let mut rules = VariantRules::new(&read.start);
        for &word in &read.words {
            assert!(rules.as_mut().and_then(|rules| rules.play(word)).is_some(), "{}", shown());
        }
        if let Some(len) = lichess.read(&text[start..], &mut scanned) {
            assert_eq!(len, original.len(), "{}", shown());
            assert_eq!(meaning(&scanned), meaning(&read), "{}", shown());
            assert_eq!(scanned.trace.rank_keys, read.trace.rank_keys, "{}", shown());
            let mut back = Vec::new();
            assert_eq!(renderer.render(&scanned, &mut back), Ok(()));
            assert!(back == original, "{} came back as {}", shown(), back.escape_ascii());
            taken += 1;
        }
        start = end;
    }
    taken
}
