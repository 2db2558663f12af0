//! The word that opens a game: its number of plies and its result.

/// How a game ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// Unfinished, or not recorded: `*`.
    #[default]
    Unknown = 0,
    /// `0-1`.
    BlackWon = 1,
    /// `1-0`.
    WhiteWon = 2,
    /// `1/2-1/2`.
    Draw = 3,
}

impl Outcome {
    #[doc(hidden)]
    pub const ALL: [Outcome; 4] =
        [Outcome::Unknown, Outcome::BlackWon, Outcome::WhiteWon, Outcome::Draw];

    /// The result as standard PGN writes it.
    pub fn as_str(self) -> &'static str {
        ["*", "0-1", "1-0", "1/2-1/2"][self as usize]
    }

    #[doc(hidden)]
    pub fn from_bits(bits: u8) -> Outcome {
        Outcome::ALL[usize::from(bits & 3)]
    }
}

/// The fields of a header word: the plies in bits 0 to 13, and the outcome in 14 and 15.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub plies: usize,
    pub outcome: Outcome,
}

impl Header {
    pub const MAX_PLIES: usize = (1 << 14) - 1;

    /// The word. A longer game than the field can tell reads as `MAX_PLIES`.
    pub fn bits(self) -> u16 {
        self.plies.min(Header::MAX_PLIES) as u16 | (self.outcome as u16) << 14
    }

    pub fn from_bits(bits: u16) -> Header {
        Header {
            plies: usize::from(bits) & Header::MAX_PLIES,
            outcome: Outcome::from_bits((bits >> 14) as u8),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_header_word_round_trips() {
        for bits in 0..=u16::MAX {
            assert_eq!(Header::from_bits(bits).bits(), bits);
        }
        assert_eq!(Header::from_bits(0x4004), Header { plies: 4, outcome: Outcome::BlackWon });
    }
}
