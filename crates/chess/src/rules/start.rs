//! Where a game starts: its variant and, if it is not that variant's usual one, its position.

use super::{AnyPosition, Board, Standard, VariantRules};

/// A set of rules. The numbers are part of the archive format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Variant {
    #[default]
    Standard = 0,
    Chess960 = 1,
    Crazyhouse = 2,
    Antichess = 3,
    Atomic = 4,
    Horde = 5,
    KingOfTheHill = 6,
    RacingKings = 7,
    ThreeCheck = 8,
    /// Rules that p16 does not know. Such a game has no moves, and says why.
    Unknown = 9,
}

impl Variant {
    pub const ALL: [Variant; 10] = [
        Variant::Standard,
        Variant::Chess960,
        Variant::Crazyhouse,
        Variant::Antichess,
        Variant::Atomic,
        Variant::Horde,
        Variant::KingOfTheHill,
        Variant::RacingKings,
        Variant::ThreeCheck,
        Variant::Unknown,
    ];

    /// The name that Lichess uses.
    pub fn name(self) -> &'static str {
        [
            "Standard",
            "Chess960",
            "Crazyhouse",
            "Antichess",
            "Atomic",
            "Horde",
            "King of the Hill",
            "Racing Kings",
            "Three-check",
            "unknown",
        ][self as usize]
    }

    /// Reads a name in any letter case, with or without spaces, hyphens and a final "chess".
    pub fn from_name(name: &[u8]) -> Variant {
        let plain: Vec<u8> = name
            .iter()
            .filter(|byte| !b" -_/?".contains(byte))
            .map(u8::to_ascii_lowercase)
            .collect();
        match plain.strip_suffix(b"chess").unwrap_or(&plain) {
            b"" | b"standard" | b"normal" | b"classical" | b"fromposition" | b"odds" => {
                Variant::Standard
            }
            b"chess960" | b"960" | b"fischerandom" | b"fischerrandom" | b"dfrc" | b"frc"
            | b"freestyle" | b"wildfr" => Variant::Chess960,
            b"crazyhouse" | b"zh" => Variant::Crazyhouse,
            b"anti" | b"giveaway" | b"suicide" => Variant::Antichess,
            b"atomic" => Variant::Atomic,
            b"horde" => Variant::Horde,
            b"kingofthehill" | b"koth" => Variant::KingOfTheHill,
            b"racingkings" => Variant::RacingKings,
            b"threecheck" | b"3check" => Variant::ThreeCheck,
            _ => Variant::Unknown,
        }
    }
}

/// The rules and the first position of a game.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Start {
    pub variant: Variant,
    /// The text of the FEN tag. Empty for the variant's usual position.
    pub fen: Vec<u8>,
}

const USUAL_FEN: &[u8] = b"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

impl Start {
    /// Whether this is standard chess from its usual position.
    #[inline]
    pub fn is_usual(&self) -> bool {
        self.variant == Variant::Standard && (self.fen.is_empty() || self.fen == USUAL_FEN)
    }

    /// `None` for an unknown variant or a bad FEN.
    pub fn position(&self) -> Option<AnyPosition> {
        if self.is_usual() {
            return Some(AnyPosition::Standard(Standard::START));
        }
        VariantRules::new(self).map(AnyPosition::Variant)
    }

    /// The first placement, unless the variant is unknown or the FEN is bad.
    #[inline]
    pub fn valid_board(&self) -> Option<Board> {
        if self.is_usual() {
            return Some(Board::START);
        }
        VariantRules::new(self).map(|rules| rules.board())
    }

    /// The first placement. A game with no valid start has no moves, so any board serves it.
    #[inline]
    pub fn board(&self) -> Board {
        self.valid_board().unwrap_or(Board::START)
    }
}
