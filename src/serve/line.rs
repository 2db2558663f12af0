//! The position that a request is about: a variant, a FEN, and the moves played from it.

use super::params::Params;
use super::reply::{Reply, RequestError};
use p16_chess::game::excerpt;
use p16_chess::pgn::parse_move;
use p16_chess::rules::{MoveError, PartialFen, Rules, San, Start, Variant, VariantRules, uci};
use p16_chess::word::{Color, Role, Square, Word};
use p16_read::{Filter, Position};

const MAX_PLIES: usize = 1200;

/// Lichess's keys, in the order of `Variant::ALL`.
const VARIANT_KEYS: [&str; 9] = [
    "standard",
    "chess960",
    "crazyhouse",
    "antichess",
    "atomic",
    "horde",
    "kingOfTheHill",
    "racingKings",
    "threeCheck",
];

pub fn variant_key(variant: Variant) -> Option<&'static str> {
    VARIANT_KEYS.get(variant as usize).copied()
}

pub fn read_variant(params: &Params) -> Reply<Variant> {
    let expected = format!("a variant: {} or fromPosition", VARIANT_KEYS.join(", "));
    let read =
        |text: &str| Some(Variant::from_name(text.as_bytes())).filter(|&it| it != Variant::Unknown);
    Ok(params.value("variant", &expected, read)?.unwrap_or_default())
}

/// A FEN that stops before its castling rights, with those that its kings and rooks may still have.
fn with_likely_rights(fen: &str) -> Option<String> {
    let PartialFen { text, fields, board, .. } = PartialFen::read(fen).ok()?;
    let stands = |color, role, file| {
        (board.role(role) & board.color(color)).contains(Square::at(file, 0).seen_by(color))
    };
    let corners = [(Color::White, 7), (Color::White, 0), (Color::Black, 7), (Color::Black, 0)];
    let rights = "KQkq".chars().zip(corners).filter_map(|(letter, (color, file))| {
        (stands(color, Role::King, 4) && stands(color, Role::Rook, file)).then_some(letter)
    });
    let turn = if fields == 1 { " w" } else { "" };
    (fields < 3).then(|| format!("{text}{turn} {}", rights.collect::<String>()))
}

/// The position of a FEN, or the usual start if that is empty. The error is the cause.
pub fn read_start(variant: Variant, fen: &str) -> Result<VariantRules, String> {
    let whole = with_likely_rights(fen).unwrap_or_else(|| fen.to_owned());
    VariantRules::new(&Start { variant, fen: whole.into() }).ok_or_else(|| {
        let illegal = || format!("it is no legal position of the variant {}", variant.name());
        PartialFen::read(fen).err().unwrap_or_else(illegal)
    })
}

/// A move, and the position after it.
pub struct Ply {
    /// With castling as the king taking its rook.
    pub uci: String,
    pub san: San,
    pub after: VariantRules,
}

impl Ply {
    /// `None` if the move is illegal.
    pub fn new(before: &VariantRules, word: Word) -> Option<Ply> {
        let mut after = before.clone();
        let san = after.play(word)?;
        Some(Ply { uci: uci::text(before.board().chess960_word(word), san), san, after })
    }

    /// Reads UCI or SAN.
    pub fn read(before: &VariantRules, text: &str) -> Result<Ply, &'static str> {
        let pattern = parse_move(text.as_bytes()).ok_or("is not a move")?;
        match before.find(pattern).map(|word| Ply::new(before, word)) {
            Ok(Some(ply)) => Ok(ply),
            Err(MoveError::Ambiguous) => Err("is ambiguous"),
            _ => Err("is illegal"),
        }
    }
}

pub struct Line {
    pub variant: Variant,
    pub start: VariantRules,
    pub plies: Vec<Ply>,
}

impl Line {
    /// Reads the parameters `variant`, `fen` and `play`.
    pub fn read(params: &Params) -> Reply<Line> {
        let (line, problem) = Line::read_legal_part(params)?;
        problem.map_or(Ok(line), Err)
    }

    /// Reads a line up to its first move that cannot be played, and says what is wrong with that.
    /// If the FEN is wrong, the line is the variant's usual start.
    pub fn read_legal_part(params: &Params) -> Reply<(Line, Option<RequestError>)> {
        let variant = read_variant(params)?;
        let start_at = |fen| match read_start(variant, fen) {
            Ok(start) => Ok(Line { variant, start, plies: Vec::new() }),
            Err(cause) => Err(RequestError::parameter("fen", cause)),
        };
        let mut line = match start_at(params.text("fen")?.unwrap_or_default()) {
            Ok(line) => line,
            Err(problem) => return Ok((start_at("")?, Some(problem))),
        };
        let mut moves = params.text("play")?.into_iter().flat_map(|it| it.split(','));
        let problem = moves.try_for_each(|text| line.play(text)).err();
        Ok((line, problem.map(|cause| RequestError::parameter("play", cause))))
    }

    /// Adds a move. The error is the cause.
    fn play(&mut self, text: &str) -> Result<(), String> {
        if self.plies.len() == MAX_PLIES {
            return Err(format!("at most {MAX_PLIES} moves may be given"));
        }
        let ply = Ply::read(self.end(), text.trim()).map_err(|cause| {
            format!("move {}, {:?}, {cause}", self.plies.len() + 1, excerpt(text.as_bytes()))
        })?;
        self.plies.push(ply);
        Ok(())
    }

    /// The start, and the position after each move.
    pub fn positions(&self) -> impl DoubleEndedIterator<Item = &VariantRules> {
        std::iter::once(&self.start).chain(self.plies.iter().map(|ply| &ply.after))
    }

    pub fn end(&self) -> &VariantRules {
        self.plies.last().map_or(&self.start, |ply| &ply.after)
    }

    /// The line's last position, as queries look for it.
    pub fn position(&self) -> Reply<Position> {
        Position::from_fen(&self.end().fen()).map_err(|cause| RequestError::parameter("fen", cause))
    }

    /// The games with its rules. As on Lichess, standard chess and Chess960 are one.
    pub fn variant_filter(&self) -> Reply<Filter> {
        let names = match self.variant {
            Variant::Standard | Variant::Chess960 => "standard,chess960",
            variant => variant.name(),
        };
        Ok(Filter::new("variant", names)?)
    }
}
