//! Finds the times and evaluations in one comment, in the forms of these writers:
//!
//! | writer | comment |
//! | --- | --- |
//! | cutechess, fastchess | `+0.31/18 1.2s`, `-M2/127 0.11s, tl=5.138s` |
//! | TCEC, chess.com's CCC | `d=31, mt=34958, tl=1768042, wv=1.19`, or with `mt=00:00:24` |
//! | Arena | `(e7e6 Nb1c3) +0.06/19 16` |
//! | ChessBase, chess.com, others | `[%evp 0,2,18,27,22]`, `[%emt 0:00:04]`, `[%timestamp 14]` |

use std::ops::Range;

use crate::game::{Clock, Score, facts};
use crate::pgn::read::command::{Commands, clock, scaled};

/// From which side a score is given, and what its mates count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScoreForm {
    /// The mover's side, and plies.
    Cutechess,
    /// White's side, and plies.
    Tcec,
    /// Either side, as the user has set it up, and moves.
    Arena,
    /// Neither is known.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrittenScore {
    pub form: ScoreForm,
    pub is_mate: bool,
    /// Centipawns, or the length of the mate, with its sign.
    pub number: i32,
}

/// A value is `None` if it cannot be read, or if it is read elsewhere, as those of `[%clk]` are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    Left(Option<Clock>),
    Spent(Option<Clock>),
    /// chess.com's time used, in tenths of a second.
    Timestamp(Option<u32>),
    Score(Option<WrittenScore>),
    Depth(Option<u32>),
    /// An `[%eval]`, with its depth.
    EvalCommand(Option<Score>, Option<u32>),
    /// The argument of `[%evp]`.
    Profile(&'a [u8]),
    OtherCommand,
}

/// The text of a comment's token, without its braces or its semicolon.
pub fn inside(token: &[u8]) -> &[u8] {
    match token {
        [b'{', inner @ .., b'}'] | [b'{' | b';', inner @ ..] | inner => inner,
    }
}

/// `+0.31`, `-M4` or `M3`.
fn score(text: &[u8], form: ScoreForm) -> Option<WrittenScore> {
    let (sign, text) = match text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let (is_mate, size) = match text {
        [b'M', plies @ ..] => (true, facts::number(plies).filter(|&it| it > 0)?.into()),
        [.., b'.', _, _] | [.., b'.', _] => (false, scaled(text, 2)?),
        _ => return None,
    };
    Some(WrittenScore { form, is_mate, number: sign * i32::try_from(size).ok()? })
}

fn seconds(text: &[u8]) -> Option<Clock> {
    scaled(text, 3).map(Clock::from_millis)
}

/// `1.313s`, `00:04:11`, or milliseconds.
fn engine_time(text: &[u8]) -> Option<Clock> {
    match text.strip_suffix(b"s") {
        Some(text) => seconds(text),
        None => clock(text).or_else(|| Some(Clock::from_millis(facts::number(text)?.into()))),
    }
}

/// The next word from `at` on. Its place takes in a comma after it. In `1,5` the comma ends no word.
fn word_at(text: &[u8], at: usize) -> (&[u8], Range<usize>) {
    let start = text.len() - text[at..].trim_ascii_start().len();
    let ends_word = |&at: &usize| match text[at..] {
        [b',', b'0'..=b'9', ..] => false,
        _ => text[at].is_ascii_whitespace() || matches!(text[at], b',' | b'['),
    };
    let end = (start..text.len()).find(ends_word).unwrap_or(text.len());
    (&text[start..end], start..end + usize::from(text.get(end) == Some(&b',')))
}

/// Whether the word at a place ends an item of a list, as a word of a sentence does not.
fn ends_item(text: &[u8], place: &Range<usize>) -> bool {
    text[place.clone()].ends_with(b",")
        || matches!(text[place.end..].trim_ascii_start(), [] | [b'[', ..])
}

/// The name and the argument of the command that starts at `at`, and its end.
fn command_at(text: &[u8], at: usize) -> Option<(&[u8], &[u8], usize)> {
    let rest = text[at..].strip_prefix(b"[%")?;
    let len = memchr::memchr2(b']', b'[', rest).filter(|&len| rest[len] == b']')?;
    let name_len = rest[..len].iter().position(u8::is_ascii_whitespace).unwrap_or(len);
    Some((&rest[..name_len], rest[name_len..len].trim_ascii(), at + len + 3))
}

/// Reads the score, depth and time that a comment may start with, and returns where they end.
fn read_start(
    text: &[u8],
    mut at: usize,
    each: &mut impl FnMut(Range<usize>, Value<'_>),
) -> Option<usize> {
    let is_arena = text[at..].starts_with(b"(");
    if is_arena {
        at += memchr::memchr(b')', &text[at..])? + 1;
    }
    let (word, place) = word_at(text, at);
    let in_seconds = |word: &[u8]| seconds(word.strip_suffix(b"s")?);
    let Some(slash) = memchr::memchr(b'/', word) else {
        // An engine that reports no depth has only its time, and perhaps a remark after a comma.
        let is_decade = matches!(word, [b'1' | b'2', b'0'..=b'9', b'0'..=b'9', b'0', b's']);
        let spent =
            in_seconds(word).filter(|_| ends_item(text, &place) && !is_arena && !is_decade)?;
        each(place.clone(), Value::Spent(Some(spent)));
        return Some(place.end);
    };
    let (next, next_place) = word_at(text, place.end);
    // Arena may add why the game ended. A word in lower case could be a unit.
    let has_remark =
        is_arena && !word_at(text, next_place.end).0.first().is_some_and(u8::is_ascii_lowercase);
    let bare_seconds = seconds(next).filter(|_| has_remark || ends_item(text, &next_place));
    let (form, spent) = match (is_arena, in_seconds(next)) {
        (false, Some(spent)) => (ScoreForm::Cutechess, Some(spent)),
        // With one decimal, such as `6.5/7`, these are the points of a tournament.
        _ if matches!(word[..slash], [.., b'.', _]) => return None,
        (true, spent) => (ScoreForm::Arena, spent.or(bare_seconds)),
        (false, None) => (ScoreForm::Unknown, bare_seconds),
    };
    let (score, depth) = score(&word[..slash], form).zip(facts::number(&word[slash + 1..]))?;
    each(place.clone(), Value::Score(Some(score)));
    each(place.clone(), Value::Depth(Some(depth)));
    let Some(spent) = spent else { return Some(place.end) };
    each(next_place.clone(), Value::Spent(Some(spent)));
    Some(next_place.end)
}

/// Passes on each value of a comment with its place, in the order of the text.
pub fn for_each_value(text: &str, mut each: impl FnMut(Range<usize>, Value<'_>)) {
    // Text from a web page has no-break spaces. Two spaces take the room of one, so places hold.
    let respaced = text.contains('\u{A0}').then(|| text.replace('\u{A0}', "  "));
    let text = respaced.as_deref().unwrap_or(text).as_bytes();
    // One equals sign may be prose, such as a promotion.
    let has_keys = memchr::memchr_iter(b'=', text).nth(1).is_some();
    let (mut at, mut is_at_start, mut is_an_engines) = (0, true, false);
    while at < text.len() {
        at = text.len() - text[at..].trim_ascii_start().len();
        if let Some((name, argument, end)) = command_at(text, at) {
            let place = std::mem::replace(&mut at, end)..end;
            // The reader has taken the others.
            let unread =
                respaced.as_ref().map(|_| Commands::find(&text[place.clone()])).unwrap_or_default();
            let value = match name {
                b"clk" => Value::Left(unread.clock.map(|it| it.0)),
                b"eval" => {
                    let depth = argument.split(|&byte| byte == b',').nth(1);
                    Value::EvalCommand(
                        unread.eval.and_then(|it| it.0.meaning()),
                        depth.and_then(|it| facts::number(it.trim_ascii())).filter(|&it| it > 0),
                    )
                }
                b"emt" => Value::Spent(clock(argument).or_else(|| seconds(argument))),
                b"timestamp" => Value::Timestamp(facts::number(argument)),
                b"evp" => Value::Profile(argument),
                _ => Value::OtherCommand,
            };
            each(place, value);
        } else if std::mem::take(&mut is_at_start)
            && let Some(end) = read_start(text, at, &mut each)
        {
            (at, is_an_engines) = (end, true);
        } else {
            let (word, place) = word_at(text, at);
            let value = match word {
                _ if !(is_an_engines || has_keys && ends_item(text, &place)) => None,
                [b'w', b'v', b'=', value @ ..] => Some(Value::Score(score(value, ScoreForm::Tcec))),
                // Some seasons give this from the mover's side, and some from White's.
                [b'e', b'v', b'=', ..] => Some(Value::Score(None)),
                [b's', b'd', b'=', ..] => Some(Value::Depth(None)),
                [b'd', b'=', value @ ..] => Some(Value::Depth(facts::number(value))),
                [b'm', b't', b'=', value @ ..] => Some(Value::Spent(engine_time(value))),
                [b't', b'l', b'=', value @ ..] => Some(Value::Left(engine_time(value))),
                _ => None,
            };
            at = place.end.max(at + 1);
            value.into_iter().for_each(|value| each(place.clone(), value));
        }
    }
}
