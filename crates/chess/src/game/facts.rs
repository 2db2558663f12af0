//! What the values of well-known tags mean: ratings, times, Lichess ids, computers and speeds.
//! `archive::facts` applies these to the games of a block.

use std::borrow::Cow;

pub use super::date::*;
pub use super::time_control::TimeControl;
use super::{TagSection, decode_text};

/// The tags that may hold a game's id, in the order in which they count.
pub const ID_TAGS: [&[u8]; 3] = [b"Site", b"LichessId", b"GameId"];

impl TagSection {
    /// The Lichess id in Site, else LichessId, else GameId.
    pub fn game_id(&self) -> Option<Cow<'_, str>> {
        let [site, others @ ..] = ID_TAGS;
        let find = |name| self.find_in_any_case(name);
        if let Some(id) = find(site).and_then(lichess_id) {
            return Some(decode_text(&id).into_owned().into());
        }
        others
            .into_iter()
            .filter_map(find)
            .find(|value| !is_unknown(value))
            .map(TagSection::unescape)
    }
}

/// Whether a tag's value says that it is not known.
pub fn is_unknown(value: &[u8]) -> bool {
    matches!(value, b"" | b"?")
}

/// Like `is_unknown`, for the tags in which `-` also means nothing, such as Round and ECO.
pub fn is_absent(value: &[u8]) -> bool {
    value.iter().all(|byte| b"?-.: ".contains(byte))
}

/// A plain decimal number of at most nine digits.
#[inline]
pub fn number(text: &[u8]) -> Option<u32> {
    let is_valid = (1..=9).contains(&text.len()) && text.iter().all(u8::is_ascii_digit);
    is_valid.then(|| text.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))
}

/// A rating. Some writers put 0 for none.
pub fn rating(value: &[u8]) -> Option<u32> {
    number(value.trim_ascii()).filter(|&rating| rating > 0)
}

/// An address from its host on, without `www.`.
pub fn without_scheme(address: &[u8]) -> &[u8] {
    let prefixes = [&b"https://"[..], b"http://", b"www."];
    prefixes.iter().fold(address, |rest, it| rest.strip_prefix(*it).unwrap_or(rest))
}

/// The number of a game in an address such as `chess.com/game/live/1234`. The site has moved
/// its games from one address to another, and their numbers have stayed.
pub fn chess_com_id(address: &[u8]) -> Option<&[u8]> {
    let path = without_scheme(address).strip_prefix(b"chess.com/")?;
    let is_number = |part: &&[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_digit);
    path.split(|byte| b"/?=&#".contains(byte)).find(is_number)
}

/// The eight letters that name a game in a Lichess address, such as `lichess.org/abcd1234/black`.
pub fn lichess_id(address: &[u8]) -> Option<[u8; 8]> {
    let host = without_scheme(address);
    let page = host.strip_prefix(b"lichess.org/")?.split(|byte| b"/#?".contains(byte)).next()?;
    // These pages have names as long as an id, and put their address into the Site of an export.
    bare_id(page).filter(|id| !matches!(id, b"analysis" | b"training" | b"practice"))
}

/// An id that stands alone. The four more letters of a player's own link are dropped.
pub fn bare_id(id: &[u8]) -> Option<[u8; 8]> {
    let is_id = matches!(id.len(), 8 | 12) && id[..8].iter().all(u8::is_ascii_alphanumeric);
    id.first_chunk().copied().filter(|_| is_id)
}

/// A time of day like `23:01:03`, in seconds.
pub fn time(value: &[u8]) -> Option<u32> {
    let &[h, hh, b':', m, mm, b':', s, ss] = value else { return None };
    let field = |digits: [u8; 2], limit| number(&digits).filter(|&field| field < limit);
    Some(field([h, hh], 24)? * 3600 + field([m, mm], 60)? * 60 + field([s, ss], 60)?)
}

/// Whether a player's name is that of Lichess's own computer, which has no title.
#[inline]
pub fn is_lichess_ai(name: &[u8]) -> bool {
    const START: &[u8] = b"lichess AI level ";
    name.get(..START.len()).is_some_and(|start| start.eq_ignore_ascii_case(START))
}

/// Lichess's classes of time controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Speed {
    UltraBullet,
    Bullet,
    Blitz,
    Rapid,
    Classical,
    Correspondence,
}

impl Speed {
    /// From the fastest to the slowest.
    pub const ALL: [Speed; 6] = [
        Speed::UltraBullet,
        Speed::Bullet,
        Speed::Blitz,
        Speed::Rapid,
        Speed::Classical,
        Speed::Correspondence,
    ];

    /// The name in filters and exports.
    pub fn name(self) -> &'static str {
        match self {
            Speed::UltraBullet => "ultrabullet",
            Speed::Bullet => "bullet",
            Speed::Blitz => "blitz",
            Speed::Rapid => "rapid",
            Speed::Classical => "classical",
            Speed::Correspondence => "correspondence",
        }
    }

    /// Reads a name in any letter case.
    pub fn from_name(name: &str) -> Option<Speed> {
        Speed::ALL.into_iter().find(|speed| speed.name().eq_ignore_ascii_case(name))
    }

    /// The class of a game in which each player can expect to have so many seconds.
    pub(super) fn of_expected_seconds(seconds: f64) -> Speed {
        match seconds {
            ..30.0 => Speed::UltraBullet,
            ..180.0 => Speed::Bullet,
            ..480.0 => Speed::Blitz,
            ..1500.0 => Speed::Rapid,
            ..21600.0 => Speed::Classical,
            _ => Speed::Correspondence,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_of_day_is_counted_in_seconds() {
        assert_eq!(
            [time(b"23:01:03"), time(b"24:00:00"), time(b"1:00")],
            [Some(82863), None, None]
        );
    }

    #[test]
    fn an_id_is_found_in_any_form_of_address() {
        for address in [
            "https://lichess.org/abcD1234",
            "lichess.org/abcD1234/black#7",
            "http://lichess.org/abcD1234wxyz",
        ] {
            assert_eq!(lichess_id(address.as_bytes()), Some(*b"abcD1234"));
        }
        assert_eq!(lichess_id(b"https://lichess.org/broadcast/abcd1234"), None);
        assert_eq!(lichess_id(b"https://lichess.org/analysis"), None);
        assert_eq!(lichess_id(b"Budapest"), None);
    }
}
