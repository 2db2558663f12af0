//! The first moves of a game from the standard position, as a user types them.

use crate::column::{Block, Fault};
use crate::game::{Board, MoveFault, Rules, Start, VariantRules};
use crate::pgn::parse_move;
use crate::word::{Color, Outcome, Role, Square, Word};

#[derive(Debug)]
pub(super) struct Line {
    /// Each move, and its word in Chess960, where castling names the rook.
    words: Vec<[Word; 2]>,
}

/// A token without its move number and its marks.
fn bare(token: &str) -> &str {
    let after_number = token.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered =
        after_number.starts_with(['.', '…']) || after_number.is_empty() && token != "0000";
    let text = if is_numbered { after_number.trim_start_matches(['.', '…']) } else { token };
    text.trim_end_matches(['!', '?'])
}

impl Line {
    /// Reads SAN or UCI, with or without numbers. It also gives the position at the end.
    pub fn read(text: &str) -> Result<(Line, VariantRules), String> {
        let mut rules = VariantRules::new(&Start::default()).expect("the usual start is legal");
        let mut tokens: Vec<&str> = text.split([' ', ',', '\t', '\r', '\n']).map(bare).collect();
        tokens.retain(|token| !token.is_empty());
        tokens.pop_if(|last| Outcome::ALL.iter().any(|outcome| outcome.as_str() == *last));
        let mut words = Vec::new();
        for (ply, token) in tokens.into_iter().enumerate() {
            let fault = |cause| format!("{}{} {token} {cause}", ply / 2 + 1, [".", "..."][ply % 2]);
            let pattern = parse_move(token.as_bytes()).ok_or_else(|| fault("is not a move"))?;
            let word = rules.find(pattern).map_err(|cause| match cause {
                MoveFault::Illegal => fault("is illegal"),
                MoveFault::Ambiguous => fault("is ambiguous"),
            })?;
            let (from, to) = (word.from(), word.to());
            let rook = Square::at(if to > from { 7 } else { 0 }, from.rank());
            let castles = word != Word::NULL && rules.board().is_castling(from, to);
            words.push([word, if castles { Word::new(from, rook) } else { word }]);
            rules.play(word);
        }
        Ok((Line { words }, rules))
    }

    pub fn begins(&self, block: &mut Block, game: usize) -> Result<bool, Fault> {
        if block.plies(game) < self.words.len() || !has_standard_placement(block.start(game)) {
            return Ok(false);
        }
        let mut left = &self.words[..];
        if !left.is_empty() {
            block.replay(game, |word, _| {
                let is_next = left[0].contains(&word);
                left = &left[usize::from(is_next)..];
                is_next && !left.is_empty()
            })?;
        }
        Ok(left.is_empty())
    }
}

fn has_standard_placement(start: &Start) -> bool {
    let is_standard = |board: Board| {
        board.turn() == Color::White
            && board.us() == Board::START.us()
            && Role::ALL.into_iter().all(|role| board.role(role) == Board::START.role(role))
    };
    start.is_usual() || VariantRules::new(start).is_some_and(|rules| is_standard(rules.board()))
}
