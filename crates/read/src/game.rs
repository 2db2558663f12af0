//! One game as the library's users see it.

use std::borrow::Cow;
use std::time::Duration;

use crate::archive::GameNumber;
use crate::tree::Line;
use p16_chess::error::{Error, ErrorKind, Result};
use p16_chess::game::{ParsedGame, Score, TagSection, decode_text};
use p16_chess::pgn::{RenderError, Renderer};
use p16_chess::word::Outcome;
use p16_codec::DecodeError;

/// An engine's verdict after a move, from White's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Eval {
    /// Hundredths of a pawn.
    Centipawns(i32),
    /// Moves until mate; negative if Black gives it.
    Mate(i32),
}

/// A game of an archive. Text that is not UTF-8 is read as Windows-1252, except by [`Game::pgn`].
#[derive(Clone, Debug)]
pub struct Game {
    #[doc(hidden)]
    pub number: GameNumber,
    #[doc(hidden)]
    pub parsed: ParsedGame,
    #[doc(hidden)]
    pub matches: Vec<usize>,
}

impl Game {
    /// The game's number in its archive, from 1.
    pub fn number(&self) -> u64 {
        self.number.one_based()
    }

    /// Each tag's name and value, in the order of the text, with `\"` and `\\` unescaped.
    pub fn tags(&self) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, str>)> {
        self.parsed
            .tags
            .tags()
            .map(|(name, value)| (decode_text(name), TagSection::unescape(value)))
    }

    /// The value of the first tag of that name, or else of the first whose name differs from it
    /// only in letter case.
    pub fn tag(&self, name: &str) -> Option<Cow<'_, str>> {
        let exact = self.tags().find(|(other, _)| other == name);
        let found =
            exact.or_else(|| self.tags().find(|(other, _)| other.eq_ignore_ascii_case(name)));
        found.map(|(_, value)| value)
    }

    /// The Result tag, or else the token that ends the moves.
    pub fn result(&self) -> Outcome {
        self.parsed.outcome
    }

    /// Why the main line cannot be replayed to its end. The moves stop just before that point.
    pub fn problem(&self) -> Option<&str> {
        self.parsed.problem.as_deref()
    }

    /// The main line as .p16 words in the `squares` layout, without marks.
    pub fn words(&self) -> impl ExactSizeIterator<Item = u16> {
        self.parsed.words.iter().map(|word| word.bits())
    }

    /// The main line in UCI. Castling is `e1g1`, or in Chess960 king takes rook; a null move is `0000`.
    pub fn uci(&self) -> Vec<String> {
        let mut moves = Vec::with_capacity(self.parsed.words.len());
        self.each_uci(|text| moves.push(decode_text(text).into_owned()));
        moves
    }

    /// The main line in standard algebraic notation, however the text wrote it.
    pub fn san(&self) -> Vec<String> {
        let mut moves = Vec::with_capacity(self.parsed.words.len());
        self.each_san(|text| moves.push(decode_text(text).into_owned()));
        moves
    }

    /// For each ply, the time left to its mover.
    pub fn clocks(&self) -> impl ExactSizeIterator<Item = Option<Duration>> {
        let clocks = self.parsed.clocks_left();
        (0..self.parsed.words.len()).map(move |ply| clocks.get(ply)?.duration())
    }

    /// For each ply, the evaluation after it.
    pub fn evals(&self) -> impl ExactSizeIterator<Item = Option<Eval>> {
        (0..self.parsed.words.len()).map(|ply| match self.parsed.score(ply)? {
            Score::Centipawns(number) => Some(Eval::Centipawns(number)),
            Score::Mate(moves) => Some(Eval::Mate(moves)),
        })
    }

    /// The plies at which the selection's filters of positions and moves matched, in rising
    /// order. Ply 0 is the start, and a move has the ply of the position before it.
    pub fn matches(&self) -> &[usize] {
        &self.matches
    }

    /// The original text, with all that follows it up to the next game. UTF-16 comes as UTF-8.
    pub fn pgn(&self) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        Renderer::default().render(&self.parsed, &mut text).map_err(|cause| self.damaged(cause))?;
        Ok(text)
    }

    /// The main line with its comments, marks and side lines. A problem game has it up to its
    /// problem. From its first move that is not legal, a side line is kept as a comment.
    pub fn tree(&self) -> Result<Line> {
        Line::of(&self.parsed).map_err(|cause| self.damaged(cause))
    }

    fn damaged(&self, cause: RenderError) -> Error {
        Error::at(
            ErrorKind::Damaged,
            format_args!("game {}", self.number),
            DecodeError::from(cause),
        )
    }
}

/// These methods serve p16 itself, and are not part of its API.
#[doc(hidden)]
impl Game {
    /// An empty game, as a buffer to decode into.
    pub fn blank() -> Game {
        Game { number: GameNumber::FIRST, parsed: ParsedGame::default(), matches: Vec::new() }
    }

    pub fn each_uci(&self, mut each: impl FnMut(&[u8])) {
        p16_chess::game::uci::write_all(&self.parsed, &mut Vec::new(), |text| {
            each(text);
            text.clear();
        });
    }

    pub fn each_san(&self, mut each: impl FnMut(&[u8])) {
        self.parsed.sans().iter().for_each(|san| each(&san.padded()[..san.len()]));
    }
}
