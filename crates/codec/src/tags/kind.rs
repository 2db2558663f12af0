//! Which tag values are kept as numbers, and how. A value becomes a number only if writing
//! that number gives the very same text. Any other value is kept as text.

use crate::part::{unzigzag, zigzag};

use p16_chess::pgn::write_number;
use p16_chess::word::Outcome;

/// How a tag is stored, which follows from its name. The names in `Kind::of` are part of the
/// format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A number only in an `OpeningTag`: its place in `BlockCodec::guess_opening`.
    Text,
    /// Always a number: a place in the block's players.
    Player,
    /// `1500`.
    Count,
    /// `+5` or `-8`, in zigzag.
    Difference,
    /// `23:01:03`, in seconds.
    Time,
    /// The address of a Lichess game, as `id_number` of its id.
    Site,
    /// 0: the id in the Site tag before it.
    SiteId,
    /// 0: the game's outcome.
    Result,
    /// 0: the game's first position.
    Fen,
}

/// A tag whose value a codec may guess from the moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpeningTag {
    Eco,
    Opening,
}

impl OpeningTag {
    pub fn of(name: &[u8]) -> Option<OpeningTag> {
        match name {
            b"ECO" => Some(OpeningTag::Eco),
            b"Opening" => Some(OpeningTag::Opening),
            _ => None,
        }
    }
}

/// What is stored elsewhere for a game, so that a tag which repeats it needs no value of its own.
pub struct GameValues<'a> {
    pub outcome: Outcome,
    pub fen: &'a [u8],
    pub site_id: Option<[u8; 8]>,
}

const SITE: &[u8] = b"https://lichess.org/";
const DIGITS: &[u8; 62] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/// Old ids are in base 36 and take the numbers below this. The others follow in base 62.
pub const OLD_IDS: u64 = 36u64.pow(8);
pub const NEW_IDS: u64 = 62u64.pow(8);

/// The number of an eight-letter Lichess id.
#[inline]
pub fn id_number(id: [u8; 8]) -> Option<u64> {
    static VALUES: [u8; 256] = {
        let mut values = [u8::MAX; 256];
        let mut value = 0;
        while value < DIGITS.len() {
            values[DIGITS[value] as usize] = value as u8;
            value += 1;
        }
        values
    };
    let values = id.map(|digit| VALUES[usize::from(digit)]);
    let in_base =
        |base: u64| values.iter().fold(0, |number, &value| number * base + u64::from(value));
    match values.into_iter().fold(0, u8::max) {
        0..36 => Some(in_base(36)),
        36..62 => Some(OLD_IDS + in_base(62)),
        _ => None,
    }
}

#[inline]
fn id_text(number: u64) -> [u8; 8] {
    fn in_base<const BASE: u64>(mut number: u64) -> [u8; 8] {
        let mut id = [0; 8];
        for digit in id.iter_mut().rev() {
            *digit = DIGITS[(number % BASE) as usize];
            number /= BASE;
        }
        id
    }
    number.checked_sub(OLD_IDS).map_or_else(|| in_base::<36>(number), in_base::<62>)
}

/// One to nine digits. The format depends on this, so it must not follow `facts::number`, which
/// may become more lenient.
#[inline]
pub fn decimal(text: &[u8]) -> Option<u32> {
    let is_number = (1..=9).contains(&text.len()) && text.iter().all(u8::is_ascii_digit);
    is_number.then(|| text.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))
}

/// A number with no needless zero in front.
#[inline]
fn plain(text: &[u8]) -> Option<u64> {
    decimal(text).filter(|_| text[0] != b'0' || text.len() == 1).map(u64::from)
}

impl Kind {
    pub fn of(name: &[u8]) -> Kind {
        match name {
            b"White" | b"Black" => Kind::Player,
            b"WhiteElo" | b"BlackElo" | b"PlyCount" => Kind::Count,
            b"WhiteRatingDiff" | b"BlackRatingDiff" => Kind::Difference,
            b"UTCTime" | b"Time" | b"StartTime" | b"EndTime" => Kind::Time,
            b"Site" => Kind::Site,
            b"GameId" | b"LichessId" => Kind::SiteId,
            b"Result" => Kind::Result,
            b"FEN" => Kind::Fen,
            _ => Kind::Text,
        }
    }

    /// The number for a value, if it has one. Players are numbered elsewhere.
    #[inline]
    pub(super) fn number(self, value: &[u8], repeatable: &mut GameValues<'_>) -> Option<u64> {
        match (self, value) {
            (Kind::Count, _) => plain(value),
            (Kind::Difference, [sign @ (b'+' | b'-'), digits @ ..]) if value != b"-0" => {
                Some(zigzag(plain(digits)? as i64 * if *sign == b'+' { 1 } else { -1 }))
            }
            (Kind::Time, &[h, hh, b':', m @ b'0'..=b'5', mm, b':', s @ b'0'..=b'5', ss]) => {
                let pair = |tens, units| decimal(&[tens, units]).map(u64::from);
                Some(pair(h, hh)? * 3600 + pair(m, mm)? * 60 + pair(s, ss)?)
            }
            (Kind::Site, _) => {
                let id = value.strip_prefix(SITE)?.try_into().ok()?;
                id_number(id).inspect(|_| repeatable.site_id = Some(id))
            }
            (Kind::SiteId, _) => (repeatable.site_id? == value).then_some(0),
            (Kind::Result, _) => (repeatable.outcome.as_str().as_bytes() == value).then_some(0),
            (Kind::Fen, _) => (repeatable.fen == value).then_some(0),
            _ => None,
        }
    }

    /// Appends the value for a number.
    #[inline]
    pub(super) fn write(self, number: u64, repeatable: &mut GameValues<'_>, out: &mut Vec<u8>) {
        match self {
            Kind::Text | Kind::Player => {}
            Kind::Count => write_number(number as u32, 1, out),
            Kind::Difference => {
                out.push(if unzigzag(number) < 0 { b'-' } else { b'+' });
                write_number(unzigzag(number).unsigned_abs() as u32, 1, out);
            }
            Kind::Time => {
                let digit = |unit: u64, base: u64| b'0' + (number / unit % base) as u8;
                out.extend([
                    digit(36_000, 10),
                    digit(3600, 10),
                    b':',
                    digit(600, 6),
                    digit(60, 10),
                    b':',
                    digit(10, 6),
                    digit(1, 10),
                ]);
            }
            Kind::Site => {
                out.extend_from_slice(SITE);
                out.extend_from_slice(repeatable.site_id.insert(id_text(number)));
            }
            Kind::SiteId => out.extend(repeatable.site_id.into_iter().flatten()),
            Kind::Result => out.extend_from_slice(repeatable.outcome.as_str().as_bytes()),
            Kind::Fen => out.extend_from_slice(repeatable.fen),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::rules::random::Random;

    #[test]
    fn a_value_that_becomes_a_number_comes_back() {
        let mut random = Random::new(7);
        let mut repeatable = GameValues { outcome: Outcome::Draw, fen: b"", site_id: None };
        for (kind, model) in [
            (Kind::Count, "1500"),
            (Kind::Difference, "+1"),
            (Kind::Difference, "-12"),
            (Kind::Time, "23:01:59"),
            (Kind::Site, "https://lichess.org/abcd1234"),
        ] {
            let mut numbered = 0;
            for _ in 0..3000 {
                let mut value = model.as_bytes().to_vec();
                let at = random.below(value.len());
                value[at] = *random.pick(b"0069+-:azZ/ ").unwrap();
                if let Some(number) = kind.number(&value, &mut repeatable) {
                    let mut out = Vec::new();
                    kind.write(number, &mut repeatable, &mut out);
                    assert_eq!(out, value);
                    numbered += 1;
                }
            }
            assert!(numbered > 100, "{kind:?}");
        }
    }
}
