//! The rules by which the values of some tags follow from the rest of their game. A rule and a
//! number give a text. That text is the tag's whole value, or one end of it. All of this is frozen.

use super::decimal;
use p16_chess::game::ParsedGame;
use p16_chess::pgn::write_number;
use p16_chess::rules::Variant;
use p16_chess::word::Outcome;

const START_TIME: &[u8] = b"GameStartTime";
const END_TIME: &[u8] = b"GameEndTime";
const DAY_MILLIS: u64 = 86_400_000;
/// Where the time of day is in `2022-05-25T19:16:23.766 UTC`.
const TIME_OF_DAY: usize = 11;

/// A rule comes after those whose tags it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    PlyCount,
    /// The FEN after the last move. Bit 0 of the number: it has an en passant square only where the
    /// capture is legal. Bit 1: it has no move counters.
    LastPosition,
    /// The value starts with the name of the winner for 0, and of the loser for 1.
    Termination,
    /// The value ends in moves of the game, like `5.Qe2-a6`. The number is 256 times the ply of the
    /// first, plus their count.
    OpeningAddress,
    SameAsUtcTime,
    /// The start time, but this many milliseconds later on the same day.
    EndTime,
    /// From the start time to the end time.
    Duration,
    /// The value ends in the number itself, as the addresses of chess.com's games do.
    Link,
}

/// The milliseconds of the day in a start or end time, and the end of their text.
fn time_of_day(text: &[u8]) -> Option<(u64, usize)> {
    let &[h, hh, b':', m, mm, b':', s, ss, ref rest @ ..] = text.get(TIME_OF_DAY..)? else {
        return None;
    };
    let seconds = (decimal(&[h, hh])? * 60 + decimal(&[m, mm])?) * 60 + decimal(&[s, ss])?;
    let millis = rest.strip_prefix(b".").and_then(|digits| decimal(digits.get(..3)?));
    let end = TIME_OF_DAY + if millis.is_some() { 12 } else { 8 };
    Some((u64::from(seconds * 1000 + millis.unwrap_or(0)), end))
}

fn write_time(millis: u64, out: &mut Vec<u8>) {
    let seconds = (millis % DAY_MILLIS / 1000) as u32;
    write_number(seconds / 3600, 2, out);
    for field in [seconds / 60 % 60, seconds % 60] {
        out.push(b':');
        write_number(field, 2, out);
    }
}

impl Rule {
    pub const ALL: [Rule; 8] = [
        Rule::PlyCount,
        Rule::LastPosition,
        Rule::Termination,
        Rule::OpeningAddress,
        Rule::SameAsUtcTime,
        Rule::EndTime,
        Rule::Duration,
        Rule::Link,
    ];

    pub fn of(name: &[u8]) -> Option<Rule> {
        Rule::ALL.into_iter().find(|rule| rule.tag() == name)
    }

    pub fn tag(self) -> &'static [u8] {
        match self {
            Rule::PlyCount => b"PlyCount",
            Rule::LastPosition => b"CurrentPosition",
            Rule::Termination => b"Termination",
            Rule::OpeningAddress => b"ECOUrl",
            Rule::SameAsUtcTime => b"StartTime",
            Rule::EndTime => END_TIME,
            Rule::Duration => b"GameDuration",
            Rule::Link => b"Link",
        }
    }

    pub fn reads_moves(self) -> bool {
        matches!(self, Rule::LastPosition | Rule::OpeningAddress)
    }

    pub fn reads_tags(self) -> &'static [&'static [u8]] {
        match self {
            Rule::Termination => &[b"White", b"Black"],
            Rule::SameAsUtcTime => &[b"UTCTime"],
            Rule::EndTime => &[START_TIME],
            Rule::Duration => &[START_TIME, END_TIME],
            Rule::PlyCount | Rule::LastPosition | Rule::OpeningAddress | Rule::Link => &[],
        }
    }

    /// Appends the text for a number. `None` if the game lacks what the rule reads.
    pub fn write(
        self,
        number: u64,
        game: &ParsedGame,
        plies: usize,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        match self {
            Rule::PlyCount => write_number(plies as u32, 1, out),
            Rule::LastPosition => write_last_position(number, game, out)?,
            Rule::Termination => {
                let is_black = (game.outcome == Outcome::BlackWon) != (number == 1);
                out.extend_from_slice(game.tags.find(if is_black {
                    b"Black"
                } else {
                    b"White"
                })?);
            }
            Rule::OpeningAddress => {
                let first = (number / 256) as usize;
                let end = first + number as usize % 256;
                for (ply, san) in (first..).zip(game.first_sans(end).get(first..end)?) {
                    out.extend((ply > first).then_some(b'-'));
                    if ply % 2 == 0 || ply == first {
                        write_number(ply as u32 / 2 + 1, 1, out);
                        out.extend_from_slice(if ply % 2 == 0 { b"." } else { b"..." });
                    }
                    san.without_sign().write(out);
                }
            }
            Rule::Link => out.extend_from_slice(number.to_string().as_bytes()),
            Rule::SameAsUtcTime => out.extend_from_slice(game.tags.find(b"UTCTime")?),
            Rule::EndTime => {
                let start = game.tags.find(START_TIME)?;
                let (millis, end) = time_of_day(start)?;
                let millis = millis.checked_add(number)?;
                out.extend_from_slice(&start[..TIME_OF_DAY]);
                write_time(millis, out);
                if end > TIME_OF_DAY + 8 {
                    out.push(b'.');
                    write_number((millis % 1000) as u32, 3, out);
                }
                out.extend_from_slice(&start[end..]);
            }
            Rule::Duration => {
                let time = |name| Some(time_of_day(game.tags.find(name)?)?.0 % DAY_MILLIS);
                write_time(time(END_TIME)? + DAY_MILLIS - time(START_TIME)?, out);
            }
        }
        Some(())
    }

    /// Whether the rule's text comes after the stored rest of the value, and not before it.
    pub fn is_suffix(self) -> bool {
        matches!(self, Rule::OpeningAddress | Rule::Link)
    }

    /// The number that gives a value or one end of it, and the rest of the value.
    #[inline]
    pub fn find<'a>(
        self,
        value: &'a [u8],
        game: &ParsedGame,
        scratch: &mut Vec<u8>,
    ) -> Option<(u64, &'a [u8])> {
        let numbers = match self {
            // Lichess's own values are shorter than any name with a phrase.
            Rule::Termination
                if value.len() <= "Rules infraction".len() && !value.ends_with(b"on time") =>
            {
                return None;
            }
            Rule::Termination => 0..2,
            Rule::LastPosition if value.iter().filter(|&&byte| byte == b' ').count() == 3 => 2..4,
            Rule::LastPosition => 0..2,
            Rule::OpeningAddress => moves_at_end(value).map(|number| number..number + 1)?,
            Rule::EndTime => {
                let (start, _) = time_of_day(game.tags.find(START_TIME)?)?;
                time_of_day(value)?.0.checked_sub(start).map(|number| number..number + 1)?
            }
            Rule::Link => {
                let digits = value.rsplit(|&byte| byte == b'/').next()?;
                let number: u64 = str::from_utf8(digits).ok()?.parse().ok()?;
                number..number.checked_add(1)?
            }
            Rule::PlyCount | Rule::SameAsUtcTime | Rule::Duration => 0..1,
        };
        numbers.into_iter().find_map(|number| {
            scratch.clear();
            self.write(number, game, game.words.len(), scratch).filter(|()| !scratch.is_empty())?;
            let rest = if self.is_suffix() {
                value.strip_suffix(&scratch[..])
            } else {
                value.strip_prefix(&scratch[..])
            };
            // A PlyCount of `12` is not that of a game of one ply.
            let may_have_rest = self == Rule::Termination || self.is_suffix();
            rest.filter(|rest| rest.is_empty() || may_have_rest).map(|rest| (number, rest))
        })
    }
}

fn write_last_position(number: u64, game: &ParsedGame, out: &mut Vec<u8>) -> Option<()> {
    let is_chess = matches!(game.start.variant, Variant::Standard | Variant::Chess960);
    let position = is_chess.then(|| game.last_position())??;
    let start = out.len();
    if number & 2 == 0 {
        position.write_fen(out)
    } else {
        position.write_epd(out)
    }
    let passed = position.board().passed();
    if number & 1 == 0 && passed.any() {
        let field = start + memchr::memchr_iter(b' ', &out[start..]).nth(2)? + 1;
        if out[field] == b'-' {
            out.splice(field..=field, passed.first().name());
        }
    }
    Some(())
}

/// The number of `Rule::OpeningAddress` for the moves that an address seems to end in.
fn moves_at_end(address: &[u8]) -> Option<u64> {
    let dot = 1 + address.windows(2).position(|pair| matches!(pair, [b'0'..=b'9', b'.']))?;
    let digits = address[..dot].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let number = decimal(&address[dot - digits..dot])?.checked_sub(1)?;
    let ply = 2 * u64::from(number) + u64::from(address[dot..].starts_with(b"..."));
    // Hyphens part the moves, but castling has its own.
    let hyphens = memchr::memchr_iter(b'-', &address[dot..]).count();
    let count = 1 + hyphens - address[dot..].windows(3).filter(|it| it == b"O-O").count();
    (count < 256).then_some(256 * ply + count as u64)
}
