//! What a text says about a move: its mark, the mover's clock and an evaluation.
//! Each type has a "none" value of its own, which is its default, to keep lists compact.

use std::time::Duration;

/// A judgement such as `?!`, and how the text spells it.
/// Bits 0 to 2 are its NAG number, and bits 3 and 4 its `MarkSpelling`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark(u8);

/// How a mark appears in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkSpelling {
    /// `e4?!`
    Glyph = 0,
    /// `e4 $6`
    Nag = 1,
    /// Somewhere in the move's note, which is stored as text.
    InNote = 2,
}

impl Mark {
    pub const NONE: Mark = Mark(0);
    const NAG_BITS: u8 = 0b111;
    const SPELLING_SHIFT: u8 = 3;
    /// By NAG number.
    const GLYPHS: [&'static str; 8] = ["", "!", "?", "!!", "??", "!?", "?!", ""];

    /// `None` unless the NAG is one of the six that judge a move.
    pub fn new(nag: u8, spelling: MarkSpelling) -> Option<Mark> {
        (1..=6).contains(&nag).then_some(Mark(nag | (spelling as u8) << Mark::SPELLING_SHIFT))
    }

    pub fn from_glyph(glyph: &[u8], spelling: MarkSpelling) -> Option<Mark> {
        let nag = Mark::GLYPHS.iter().position(|known| known.as_bytes() == glyph)?;
        Mark::new(nag as u8, spelling)
    }

    /// The stored form: the NAG number, plus eight times the spelling. It is below 24.
    pub fn byte(self) -> u8 {
        self.0
    }

    pub fn from_byte(byte: u8) -> Mark {
        Mark(byte)
    }

    pub fn glyph(self) -> &'static str {
        Mark::GLYPHS[usize::from(self.0 & Mark::NAG_BITS)]
    }

    /// What follows the move directly in the text.
    #[inline]
    pub fn text(self) -> &'static str {
        match self.0 >> Mark::SPELLING_SHIFT {
            0 => self.glyph(),
            1 => ["", " $1", " $2", " $3", " $4", " $5", " $6", ""]
                [usize::from(self.0 & Mark::NAG_BITS)],
            _ => "",
        }
    }
}

/// The time left to the mover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock(u32);

impl Clock {
    pub const NONE: Clock = Clock(u32::MAX);

    /// `NONE` past 49 days.
    #[inline]
    pub fn from_millis(millis: u64) -> Clock {
        Clock(u32::try_from(millis).unwrap_or(u32::MAX))
    }

    #[inline]
    pub fn millis(self) -> Option<u32> {
        (self != Clock::NONE).then_some(self.0)
    }

    /// Rounded to a millisecond.
    pub fn from_seconds(seconds: f64) -> Clock {
        Clock::from_millis((seconds * 1000.0).round() as u64)
    }

    pub fn duration(self) -> Option<Duration> {
        self.millis().map(|millis| Duration::from_millis(millis.into()))
    }
}

impl Default for Clock {
    fn default() -> Clock {
        Clock::NONE
    }
}

/// An engine's verdict after a move, from White's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Score {
    /// Hundredths of a pawn.
    Centipawns(i32),
    /// Moves until mate; negative if Black gives it.
    Mate(i32),
}

impl Score {
    pub fn centipawns(self) -> Option<i32> {
        if let Score::Centipawns(number) = self { Some(number) } else { None }
    }

    pub fn moves_to_mate(self) -> Option<i32> {
        if let Score::Mate(moves) = self { Some(moves) } else { None }
    }
}

/// A `Score` or none, in four bytes: twice the number, plus one for a mate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackedEval(i32);

impl PackedEval {
    pub const NONE: PackedEval = PackedEval(i32::MIN);
    /// The largest number of either kind, with or without a minus.
    pub const LIMIT: i32 = 99_999_999;

    /// `NONE` past `LIMIT`.
    #[inline]
    pub fn new(eval: Score) -> PackedEval {
        let (number, mate) = match eval {
            Score::Centipawns(number) => (number, 0),
            Score::Mate(number) => (number, 1),
        };
        if number.unsigned_abs() > PackedEval::LIMIT as u32 {
            return PackedEval::NONE;
        }
        PackedEval(number * 2 + mate)
    }

    /// What the writer meant. ChessBase writes a mate as 32,767 centipawns less the moves until it.
    #[inline]
    pub fn meaning(self) -> Option<Score> {
        const MATE: i32 = 32_767;
        const LONGEST_MATE: i32 = 500;
        Some(match self.get()? {
            Score::Centipawns(number) if (MATE - LONGEST_MATE..=MATE).contains(&number.abs()) => {
                Score::Mate(number.signum() * (MATE - number.abs()))
            }
            eval => eval,
        })
    }

    /// The number as the text has it, which is what codecs store.
    #[inline]
    pub fn get(self) -> Option<Score> {
        let kind = if self.0 & 1 == 0 { Score::Centipawns } else { Score::Mate };
        (self != PackedEval::NONE).then(|| kind(self.0 >> 1))
    }
}

impl Default for PackedEval {
    fn default() -> PackedEval {
        PackedEval::NONE
    }
}
