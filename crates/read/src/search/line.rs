//! The first moves of a game from its usual position, as a user types them. `*` is any move.

use super::matcher::{MAX_STEPS, MatchBuffers, Matcher, MoveRule, QueryStep};
use p16_chess::pgn::parse_move;
use p16_chess::rules::{Board, MoveError, Rules, Start, Variant, VariantRules};
use p16_chess::word::{Color, Outcome, Role, Word};
use p16_codec::{Block, DecodeResult};

#[derive(Debug)]
pub struct Line {
    start_board: Board,
    /// Each move before the first `*`, and its word in Chess960, where castling names the rook.
    words: Vec<[Word; 2]>,
    /// The moves from the first `*` on. No position is known in which to read them as words.
    rest: Option<Box<Matcher>>,
}

/// A token without its move number and its marks.
fn strip_number_and_marks(token: &str) -> &str {
    let after_number = token.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered =
        after_number.starts_with(['.', '…']) || after_number.is_empty() && token != "0000";
    let text = if is_numbered { after_number.trim_start_matches(['.', '…']) } else { token };
    text.trim_end_matches(['!', '?'])
}

impl Line {
    /// Reads SAN or UCI, with or without numbers, after a variant's name and a colon if the rules
    /// are not standard. It also gives the position at the end, or before the first `*`.
    pub fn read(text: &str) -> Result<(Line, VariantRules), String> {
        let (variant, moves) = Line::split_variant(text);
        Line::read_under(variant.unwrap_or_default(), moves)
    }

    /// The variant that a text names in front, and its moves. Of several names the last counts.
    pub fn split_variant(mut text: &str) -> (Option<Variant>, &str) {
        let mut variant = None;
        while let Some((name, rest)) = text.split_once(':')
            && let named = Variant::from_name(name.trim().as_bytes())
            && named != Variant::Unknown
        {
            variant = Some(named);
            text = rest;
        }
        (variant, text)
    }

    /// Like `read`, for moves alone. The variant must be a known one.
    pub fn read_under(variant: Variant, text: &str) -> Result<(Line, VariantRules), String> {
        let start = Start { variant, fen: Vec::new() };
        let mut rules = VariantRules::new(&start).expect("a variant's usual start is legal");
        let mut tokens: Vec<&str> =
            text.split([' ', ',', '\t', '\r', '\n']).map(strip_number_and_marks).collect();
        tokens.retain(|token| !token.is_empty());
        tokens.pop_if(|last| Outcome::ALL.iter().any(|outcome| outcome.as_str() == *last));
        let mut words = Vec::new();
        let mut steps = Vec::new();
        for (ply, token) in tokens.into_iter().enumerate() {
            let error = |cause| format!("{}{} {token} {cause}", ply / 2 + 1, [".", "..."][ply % 2]);
            let any_move = QueryStep {
                is_consecutive: !steps.is_empty(),
                needs_move: true,
                ..QueryStep::default()
            };
            if token == "*" {
                steps.push(any_move);
                continue;
            }
            let pattern = parse_move(token.as_bytes()).ok_or_else(|| error("is not a move"))?;
            if !steps.is_empty() {
                let side = [Color::White, Color::Black][ply % 2];
                let moves = vec![MoveRule { side, pattern, must_capture: false }];
                steps.push(QueryStep { moves, ..any_move });
                continue;
            }
            let word = rules.find(pattern).map_err(|cause| match cause {
                MoveError::Illegal => error("is illegal"),
                MoveError::Ambiguous => error("is ambiguous"),
            })?;
            words.push([word, rules.board().chess960_word(word)]);
            rules.play(word);
        }
        if steps.len() > MAX_STEPS {
            return Err(format!("at most {MAX_STEPS} plies may be given from the first * on"));
        }
        let rest =
            (!steps.is_empty()).then(|| Box::new(Matcher::new(steps).anchored_at(words.len())));
        Ok((Line { start_board: start.board(), words, rest }, rules))
    }

    pub fn has_wildcard(&self) -> bool {
        self.rest.is_some()
    }

    /// The boards that a game may have after the moves before any `*`. Games of any variant may begin with
    /// them, and in Atomic captures explode.
    pub fn final_boards(&self) -> [Board; 2] {
        [false, true].map(|explosive| {
            let mut board = self.start_board.with_explosions(explosive);
            self.words.iter().for_each(|&[word, _]| _ = board.play(word));
            board
        })
    }

    /// Whether a game starts with this line. If so, the ply of each move was appended to `plies`.
    pub fn find(
        &self,
        block: &mut Block,
        game: usize,
        scratch: &mut MatchBuffers,
        plies: &mut Vec<usize>,
    ) -> DecodeResult<bool> {
        if !self.begins(block, game)? {
            return Ok(false);
        }
        plies.extend(0..self.words.len());
        self.rest.as_ref().map_or(Ok(true), |rest| rest.find(block, game, scratch, plies))
    }

    /// Whether a game starts from the same placement with the moves before any `*`.
    fn begins(&self, block: &mut Block, game: usize) -> DecodeResult<bool> {
        if block.plies(game) < self.words.len() || !self.has_same_start(block.start(game)) {
            return Ok(false);
        }
        let mut remaining = &self.words[..];
        if !remaining.is_empty() {
            block.replay(game, |word, _| {
                let is_next = remaining[0].contains(&word);
                remaining = &remaining[usize::from(is_next)..];
                is_next && !remaining.is_empty()
            })?;
        }
        Ok(remaining.is_empty())
    }

    fn has_same_start(&self, start: &Start) -> bool {
        start.valid_board().is_some_and(|board| {
            (board.turn(), board.us()) == (self.start_board.turn(), self.start_board.us())
                && Role::ALL.into_iter().all(|role| board.role(role) == self.start_board.role(role))
        })
    }
}
