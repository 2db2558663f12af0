//! Which site wrote a game. Each has its own rules for clocks.

use super::{TagSection, facts};

/// Only Lichess writes this tag, and only for games that were played there. So it tells where a
/// game is from even if its Site was removed, and without any value being decoded.
pub const RATING_CHANGE_TAG: &[u8] = b"WhiteRatingDiff";

/// The other tags that only games played on Lichess have.
const LICHESS_TAGS: [&[u8]; 4] = [b"LichessId", b"LichessURL", b"WhiteBerserk", b"BlackBerserk"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    /// A game that was played on Lichess. Its studies and broadcasts are `Other`.
    Lichess,
    ChessCom,
    Other,
}

impl Writer {
    /// It reads the values of Site and Link, and of other tags only whether they are there.
    pub fn of(tags: &TagSection) -> Writer {
        let find = |name: &[u8]| tags.find_in_any_case(name);
        if find(b"Site").and_then(facts::lichess_id).is_some() {
            Writer::Lichess
        } else if [&b"Site"[..], b"Link"].into_iter().filter_map(find).any(is_chess_com) {
            Writer::ChessCom
        } else if [RATING_CHANGE_TAG].iter().chain(&LICHESS_TAGS).any(|it| find(it).is_some()) {
            Writer::Lichess
        } else {
            Writer::Other
        }
    }
}

/// Whether a value is the site's name or an address there. TWIC's `chess.com INT` is not, since
/// TWIC writes those games itself.
fn is_chess_com(value: &[u8]) -> bool {
    let host = facts::without_scheme(value).split(|&byte| byte == b'/').next();
    host.is_some_and(|host| host.eq_ignore_ascii_case(b"chess.com"))
}
