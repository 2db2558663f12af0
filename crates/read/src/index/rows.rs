//! A row for each game, with its ratings and speed. At level `best` a block's tags take longer to
//! decode than the games that a lookup leaves, so queries read these instead.

use super::IndexError;
use super::bits::{BitReader, BitWriter};
use super::class::speed_number;
use p16_chess::game::facts::Speed;
use p16_codec::part::{unzigzag, zigzag};

/// What queries most often need of a game's tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameRow {
    pub ratings: [Option<u32>; 2],
    pub speed: Option<Speed>,
}

const SPEEDS: u64 = Speed::ALL.len() as u64 + 1;
/// The orders of the Exp-Golomb codes. Opponents mostly have like ratings.
const WHITE_ORDER: u32 = 9;
const GAP_ORDER: u32 = 7;
const TYPICAL_RATING: i64 = 1600;

/// The page of one block.
pub fn encode(rows: &[GameRow]) -> Vec<u8> {
    let mut bits = BitWriter::default();
    for row in rows {
        let [white, black] = row.ratings.map(|rating| i64::from(rating.unwrap_or(0)));
        bits.below(speed_number(row.speed).into(), SPEEDS);
        bits.golomb(zigzag(white - TYPICAL_RATING), WHITE_ORDER);
        bits.golomb(zigzag(black - white), GAP_ORDER);
    }
    bits.finish()
}

pub fn decode(page: &[u8], games: usize) -> Result<Vec<GameRow>, IndexError> {
    let mut bits = BitReader::new(page);
    let row = |_| {
        let speed = Speed::ALL.get(bits.below(SPEEDS)? as usize).copied();
        let white = TYPICAL_RATING + unzigzag(bits.golomb(WHITE_ORDER)?);
        let black = white.checked_add(unzigzag(bits.golomb(GAP_ORDER)?))?;
        let ratings = [u32::try_from(white).ok()?, u32::try_from(black).ok()?];
        Some(GameRow { ratings: ratings.map(|rating| (rating > 0).then_some(rating)), speed })
    };
    (0..games).map(row).collect::<Option<_>>().ok_or(IndexError::DAMAGED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratings_of_any_size_come_back() {
        let ratings = [None, Some(1), Some(1600), Some(999_999_999)];
        let row = |at: usize| GameRow {
            ratings: [ratings[at % 4], ratings[at / 4]],
            speed: Speed::ALL.get(at % 7).copied(),
        };
        let rows: Vec<GameRow> = (0..16).map(row).collect();
        assert_eq!(decode(&encode(&rows), 16).unwrap(), rows);
    }
}
