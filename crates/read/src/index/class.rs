//! The classes that tallies are split into: a game's variant, speed and rating band.

use std::ops::RangeInclusive;

use p16_chess::game::facts::Speed;
use p16_chess::rules::{Start, Variant};

/// Where Lichess's bands of mean ratings start.
const BAND_STARTS: [u32; 9] = [0, 1000, 1200, 1400, 1600, 1800, 2000, 2200, 2500];
/// The bands, and one more for games that lack a rating.
const BANDS: u8 = BAND_STARTS.len() as u8 + 1;

/// A speed and a rating band: `speed * BANDS + band`. The last of each means unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Class(u8);

impl Class {
    pub const COUNT: u64 = (Speed::ALL.len() as u64 + 1) * BANDS as u64;

    pub fn new(speed: Option<Speed>, ratings: [Option<u32>; 2]) -> Class {
        let band = match ratings {
            [Some(white), Some(black)] => {
                BAND_STARTS.partition_point(|&start| start <= white.midpoint(black)) - 1
            }
            _ => BAND_STARTS.len(),
        };
        Class(speed_number(speed) * BANDS + band as u8)
    }

    /// The number must be below `COUNT`.
    pub fn from_number(number: u64) -> Class {
        Class(number as u8)
    }

    pub fn number(self) -> u64 {
        self.0.into()
    }

    pub fn speed(self) -> Option<Speed> {
        Speed::ALL.get(usize::from(self.0 / BANDS)).copied()
    }

    /// The least mean rating of its band, if both ratings are known.
    pub fn band_start(self) -> Option<u32> {
        BAND_STARTS.get(usize::from(self.0 % BANDS)).copied()
    }

    /// How many mean ratings its band spans, unless it is the highest band or there is none.
    pub fn band_width(self) -> Option<u32> {
        Some(BAND_STARTS.get(usize::from(self.0 % BANDS) + 1)? - self.band_start()?)
    }

    /// Whether these ratings, taken together, have one in every band.
    pub fn cover_all_bands(ratings: &[u32]) -> bool {
        BAND_STARTS
            .iter()
            .all(|start| ratings.iter().any(|&it| Class::band_of(it).start() == start))
    }

    /// The band that holds a mean rating.
    pub fn band_of(rating: u32) -> RangeInclusive<u32> {
        let next = BAND_STARTS.partition_point(|&start| start <= rating);
        BAND_STARTS[next - 1]..=BAND_STARTS.get(next).map_or(u32::MAX, |start| start - 1)
    }

    /// Whether a range of mean ratings is made of whole bands.
    pub fn are_whole_bands(range: &RangeInclusive<u32>) -> bool {
        BAND_STARTS.contains(range.start())
            && range.end().checked_add(1).is_none_or(|next| BAND_STARTS.contains(&next))
    }
}

/// A speed's place in `Speed::ALL`, or one past the last for none.
pub fn speed_number(speed: Option<Speed>) -> u8 {
    Speed::ALL.iter().take_while(|&&other| Some(other) != speed).count() as u8
}

/// A variant as the filter of that name sees it: its number, or `FROM_POSITION`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariantClass(pub u8);

impl VariantClass {
    /// Standard chess from a position of its own.
    const FROM_POSITION: VariantClass = VariantClass(15);
    pub const BITS: u32 = 4;

    pub fn of(start: &Start) -> VariantClass {
        match start.variant {
            Variant::Standard if !start.is_usual() => VariantClass::FROM_POSITION,
            variant => VariantClass(variant as u8),
        }
    }

    pub fn is_from_position(self) -> bool {
        self == VariantClass::FROM_POSITION
    }

    pub fn variant(self) -> Variant {
        match self {
            VariantClass::FROM_POSITION => Variant::Standard,
            _ => Variant::ALL.get(usize::from(self.0)).copied().unwrap_or(Variant::Unknown),
        }
    }
}
