//! The invariants of the splitter and the readers, as checks that hold for any text.
//! Tests and fuzzers share them. Each panics if its invariant is broken.

use super::play::Player;
use super::reader::finish_tokenized;
use super::split::{self, Splitter};
use super::{Reader, general, quick};
use crate::game::style::StyleChoices;
use crate::game::{ParsedGame, Trace};
use crate::pgn::{GameSpan, Renderer};
use crate::rules::{RankKey, Rules, VariantRules};
use crate::word::{Bitboard, Color};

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
    let tags = game.tags.tags().map(|(name, value)| (name.to_vec(), value.to_vec()));
    let ply = |ply| (game.words[ply], game.mark(ply).glyph(), game.clock(ply), game.eval(ply));
    let plies: Vec<_> = (0..game.words.len()).map(ply).collect();
    (tags.collect::<Vec<_>>(), game.start.clone(), plies, game.outcome, game.problem.clone())
}

/// Reads a game that the tokenizer takes, and returns its length.
pub fn read_tokenized(
    tokenizer: &mut quick::Tokenizer,
    text: &[u8],
    game: &mut ParsedGame,
) -> Option<usize> {
    let read = tokenizer.tokenize(text, game)?;
    let seen = Player::new(game.start.variant, read.start).play_written(game)?;
    finish_tokenized(&mut StyleChoices::default(), seen, read.black_numbers, game);
    Some(read.len)
}

/// The last position, with the square that a pawn has just passed over.
pub fn last_fen(game: &ParsedGame) -> Option<(Vec<u8>, Bitboard)> {
    let position = game.last_position()?;
    let mut fen = Vec::new();
    position.write_fen(&mut fen);
    Some((fen, position.board().passed()))
}

/// The game gives its text, with its trace and without, and its trace is that of a plain replay.
fn comes_back(game: &ParsedGame, original: &[u8]) {
    let shown = || original.escape_ascii();
    for game in [game, &ParsedGame { trace: Trace::default(), ..game.clone() }] {
        let mut back = Vec::new();
        assert_eq!(Renderer::default().render(game, &mut back), Ok(()), "{}", shown());
        assert!(back == original, "{} came back as {}", shown(), back.escape_ascii());
    }
    let mut rules = VariantRules::new(&game.start);
    let mut board = game.start.board();
    let mut sans = Vec::new();
    let mut rank_keys = Vec::new();
    for &word in &game.words {
        sans.extend(rules.as_mut().and_then(|rules| rules.play(word)));
        rank_keys.push(RankKey::play(&mut board, word));
    }
    assert_eq!(game.sans(), sans, "{}", shown());
    assert_eq!(sans.len(), game.words.len(), "{}", shown());
    assert_eq!(
        last_fen(game),
        last_fen(&ParsedGame { trace: Trace::default(), ..game.clone() }),
        "{}",
        shown()
    );
    if let Some(pieces) = game.trace.last_pieces {
        assert_eq!(game.trace.rank_keys, rank_keys, "{}", shown());
        assert_eq!(pieces, [Color::White, Color::Black].map(|side| board.color(side).count()));
    }
}

/// Each game comes back exactly and has only moves that shakmaty allows, and every way to read it
/// agrees with the splitter and the plainest way. Returns how many games the tokenizer took.
pub fn readers_agree(text: &[u8]) -> usize {
    let mut tokenizer = quick::Tokenizer::default();
    let mut general = general::GeneralReader::default();
    let mut plain = general::GeneralReader::plain();
    let mut reader = Reader::new(text);
    let mut expected = ParsedGame::default();
    let mut game = ParsedGame::default();
    let mut start = 0;
    let mut taken = 0;
    for end in game_ends(text) {
        let original = &text[start..end];
        let shown = || original.escape_ascii();
        let problem_line = plain.read(original, &mut expected);
        let problem_line = problem_line.unwrap_or_else(|| panic!("inexact: {}", shown()));
        assert_eq!(general.read(original, &mut game), Some(problem_line), "{}", shown());
        assert_eq!(game, expected, "{}", shown());
        let agrees = |game: &ParsedGame| {
            assert_eq!(meaning(game), meaning(&expected), "{}", shown());
            comes_back(game, original);
        };
        agrees(&game);
        let span = GameSpan { start, end, problem_line };
        assert_eq!(reader.read(&mut game), Ok(Some(span)), "{}", text.escape_ascii());
        agrees(&game);
        if let Some(len) = read_tokenized(&mut tokenizer, &text[start..], &mut game) {
            assert_eq!(len, original.len(), "{}", shown());
            agrees(&game);
            taken += 1;
        }
        start = end;
    }
    assert_eq!(reader.read(&mut game), Ok(None));
    taken
}
