//! Reads the values of `[%clk ...]` and `[%eval ...]` in comments.

use std::ops::Range;

use crate::game::{Clock, PackedEval, Score, facts};
use crate::pgn::swar::{self, ShortText, clock_seconds, equal, first_index, load};

/// What a comment says of its move, and where each value is. The first command of a name counts.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Commands {
    pub clock: Option<(Clock, Range<usize>)>,
    pub eval: Option<(PackedEval, Range<usize>)>,
}

impl Commands {
    /// If `text` starts with a comment that holds a plain clock, perhaps after a plain evaluation,
    /// and nothing else: what `find` says of that comment, and its length.
    #[inline(always)]
    pub fn of_plain_comment(text: &[u8]) -> Option<(Commands, usize)> {
        let mut at = 1 + usize::from(text.get(1) == Some(&b' '));
        let mut eval = None;
        if ShortText::new(b"[%eval ").starts(load(text, at)) {
            let (value, len) = plain_eval(&text[at + 7..]).filter(|it| it.0 != PackedEval::NONE)?;
            let end = at + 7 + len;
            eval = Some((value, at + 7..end));
            at = ShortText::new(b"] ").starts(load(text, end)).then_some(end + 2)?;
        }
        if text.len() < at + 14 || !ShortText::new(b"[%clk").starts(load(text, at)) {
            return None;
        }
        let (clock, place) = plain_clock(text, at + 5)?;
        let close = place.end + 1 + usize::from(text.get(place.end + 1) == Some(&b' '));
        (text.get(close) == Some(&b'}'))
            .then_some((Commands { clock: Some((clock, place)), eval }, close + 1))
    }

    #[inline(always)]
    pub fn find(comment: &[u8]) -> Commands {
        let mut found = Commands::default();
        let mut has_clock = false;
        let mut has_eval = false;
        let mut at = 0;
        while at < comment.len() {
            let len = first_index(equal(swar::first(&comment[at..]), b'%'));
            at += (len + 1).min(8);
            if len == 8 || !comment[..at].ends_with(b"[%") {
                continue;
            }
            if !has_clock && comment[at..].starts_with(b"clk") {
                if let Some((clock, place)) = plain_clock(comment, at + 3) {
                    at = place.end;
                    has_clock = true;
                    found.clock = Some((clock, place));
                } else if let Some((place, _)) = argument(comment, at + 3) {
                    has_clock = true;
                    found.clock = clock(&comment[place.clone()]).zip(Some(place));
                }
            } else if !has_eval
                && comment[at..].starts_with(b"eval")
                && let Some((place, next)) = argument(comment, at + 4)
            {
                at = place.end;
                has_eval = true;
                found.eval = eval(&comment[place.clone()], next).zip(Some(place));
            }
        }
        found
    }
}

/// The value that follows a command's name, which ends at `at`, and the byte after that value.
#[inline]
fn argument(comment: &[u8], at: usize) -> Option<(Range<usize>, u8)> {
    let value = comment[at..].trim_ascii_start();
    let start = comment.len() - value.len();
    let is_in_value = |byte: &&u8| matches!(byte, b'0'..=b':' | b'.' | b'#' | b'M' | b'+' | b'-');
    let len = value.iter().take_while(is_in_value).count();
    let next =
        *value.get(len).filter(|next| next.is_ascii_whitespace() || matches!(next, b']' | b','))?;
    (start > at).then_some((start..start + len, next))
}

/// `argument` and `clock` at once, for ` 0:03:00]` and ` 0:03:00.5]`.
#[inline(always)]
fn plain_clock(comment: &[u8], at: usize) -> Option<(Clock, Range<usize>)> {
    let seconds = clock_seconds(load(comment, at))?;
    let (millis, len) = match comment[at + 8..] {
        [b']', ..] => (0, 8),
        [b'.', tenths @ b'0'..=b'9', b']', ..] => (u64::from(tenths - b'0') * 100, 10),
        _ => return None,
    };
    Some((Clock::from_millis(seconds * 1000 + millis), at + 1..at + len))
}

/// Scans `0.0`, `-0.4`, `12.35` or `#-4`, with no needless zero or minus, and gives its length.
#[inline(always)]
pub fn plain_eval(text: &[u8]) -> Option<(PackedEval, usize)> {
    let digit = |at: usize| {
        text.get(at).map(|byte| i32::from(byte.wrapping_sub(b'0'))).filter(|&digit| digit < 10)
    };
    let is_mate = text.first() == Some(&b'#');
    let is_negative = text.get(usize::from(is_mate)) == Some(&b'-');
    let mut at = usize::from(is_mate) + usize::from(is_negative);
    let mut number = digit(at)?;
    at += 1;
    while (1..10_000).contains(&number)
        && let Some(next) = digit(at)
    {
        number = number * 10 + next;
        at += 1;
    }
    if !is_mate {
        let tenths = digit(at + 1).filter(|_| text[at] == b'.')?;
        let hundredths = digit(at + 2).unwrap_or(0);
        number = number * 100 + tenths * 10 + hundredths;
        at = at + 2 + usize::from(hundredths > 0);
    }
    let signed = if is_negative { -number } else { number };
    let eval = if is_mate { Score::Mate(signed) } else { Score::Centipawns(signed) };
    (!is_negative || number > 0).then_some((PackedEval::new(eval), at))
}

fn whole(digits: &[u8]) -> Option<u64> {
    facts::number(digits).map(u64::from)
}

/// A decimal number times ten to the power of `places`, rounded.
pub fn scaled(text: &[u8], places: usize) -> Option<u64> {
    let point = text.iter().position(|&byte| byte == b'.').unwrap_or(text.len());
    let fraction = text.get(point + 1..).unwrap_or_default();
    let digit = |place: usize| fraction.get(place).map_or(0, |digit| u64::from(digit - b'0'));
    let units = whole(&text[..point]).filter(|_| fraction.iter().all(u8::is_ascii_digit))?;
    Some(
        (0..places).fold(units, |number, place| number * 10 + digit(place))
            + u64::from(digit(places) >= 5),
    )
}

/// `1:02:03.5` or `2:03`.
pub fn clock(text: &[u8]) -> Option<Clock> {
    let mut fields = text.rsplitn(3, |&byte| byte == b':');
    let millis = scaled(fields.next()?, 3)?;
    let minutes = whole(fields.next()?)?;
    let hours = fields.next().map_or(Some(0), whole)?;
    let clock = Clock::from_millis((hours * 60 + minutes) * 60_000 + millis);
    (clock != Clock::NONE).then_some(clock)
}

/// `next` is the byte after the text.
#[inline]
fn eval(text: &[u8], next: u8) -> Option<PackedEval> {
    // A mate is `#-3`, `-#3`, `M-3` or `-M3`.
    let (mate, sign, digits) = match text {
        [b'#' | b'M', b'-', digits @ ..] | [b'-', b'#' | b'M', digits @ ..] => (true, -1, digits),
        [b'#' | b'M', b'+', digits @ ..]
        | [b'+', b'#' | b'M', digits @ ..]
        | [b'#' | b'M', digits @ ..] => (true, 1, digits),
        [b'-', digits @ ..] => (false, -1, digits),
        [b'+', digits @ ..] | digits => (false, 1, digits),
    };
    // ChessBase writes centipawns and a depth, as in `25,18`. Others write pawns.
    let is_whole = mate || next == b',' && !digits.contains(&b'.');
    let number =
        sign * i32::try_from(if is_whole { whole(digits)? } else { scaled(digits, 2)? }).ok()?;
    let eval = PackedEval::new(if mate { Score::Mate(number) } else { Score::Centipawns(number) });
    (eval != PackedEval::NONE).then_some(eval)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pgn::render::values::{write_clock, write_eval};

    #[test]
    fn clocks_of_all_writers_are_read_and_have_a_form() {
        for (text, millis, form) in [
            ("0:03:00", 180_000, 0),
            ("0:24:59.2", 1_499_200, 0),
            ("0:00:09.0", 9_000, 1),
            ("01:30:00", 5_400_000, 4),
            ("100:00:00.125", 360_000_125, 0),
        ] {
            let (clock, _) = Commands::find(format!("{{[%clk {text}]}}").as_bytes()).clock.unwrap();
            assert_eq!(clock.millis(), Some(millis));
            let mut out = Vec::new();
            write_clock(clock, form, &mut out);
            assert_eq!(out, text.as_bytes());
        }
        assert_eq!(Commands::find(b"{[%clk 0:0x:00] [%clkx 0:00:01] %clk 0:00:02]}").clock, None);
    }

    #[test]
    fn the_quick_way_reads_a_clock_as_the_general_way_does() {
        let mut random = crate::rules::random::Random::new(19);
        let mut taken = 0;
        for round in 0..20_000 {
            let mut text = [&b" 1:23:45]]]"[..], b" 1:23:45.6]"][round % 2].to_vec();
            text[random.below(11)] = *random.pick(b"0569:. ]x").unwrap();
            if let Some((quick, place)) = plain_clock(&text, 0) {
                assert_eq!(argument(&text, 0), Some((place.clone(), b']')));
                assert_eq!(clock(&text[place]), Some(quick));
                taken += 1;
            }
        }
        assert!(taken > 5000);
    }

    #[test]
    fn evaluations_of_all_writers_are_read_and_have_a_form() {
        for (text, depth, expected, form) in [
            ("0.0", "", Score::Centipawns(0), 0),
            ("-0.4", "", Score::Centipawns(-40), 0),
            ("12.35", ",20", Score::Centipawns(1235), 0),
            ("+0.20", "", Score::Centipawns(20), 3),
            ("-25", ",18", Score::Centipawns(-25), 4),
            ("#-4", "", Score::Mate(-4), 0),
        ] {
            let (eval, _) =
                Commands::find(format!("{{[%eval {text}{depth}]}}").as_bytes()).eval.unwrap();
            assert_eq!(eval.get(), Some(expected));
            let mut out = Vec::new();
            write_eval(eval, form, &mut out);
            assert_eq!(out, text.as_bytes());
        }
    }
}
