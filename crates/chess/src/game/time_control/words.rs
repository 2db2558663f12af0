//! Reads the time controls that organisers write with units or abbreviations, such as
//! `15 min. + 10 s.`, `3 days per move`, or the US Chess Federation's `40/90, SD/30 d5`.

use super::{DAY, EXPECTED_MOVES, HOUR, MINUTE, Period, decimal, is_decimal_character, move_count};

/// In `40/2, SD/1` the times are hours: nobody plays a period of many moves in fewer minutes than this.
const LEAST_MINUTES_FOR_MOVES: f64 = 5.0;

/// A word before a number that says what the number is.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    /// `G/90` is a game in 90 minutes, and `SD/30` is 30 minutes of sudden death.
    RestOfGame,
    Delay,
    Increment,
}

/// A number, with the words around it.
struct Quantity<'a> {
    label: Option<Label>,
    number: f64,
    /// The word or sign right after the number, which may be its unit.
    word: &'a str,
    /// What follows that word, up to the next number's label.
    rest: &'a str,
}

/// The first time is the base. A later one in seconds is the increment or the delay, and one in a
/// greater unit is a further period.
pub(super) fn read(text: &str) -> Option<Vec<Period>> {
    let text = text.to_lowercase();
    // Such a control has a time for each side.
    if text.contains(" vs") {
        return None;
    }
    let quantities = quantities(&text)?;
    // Where one period is labelled, the others are in the same notation and need no unit.
    let mut bare_unit =
        quantities.iter().any(|it| it.label == Some(Label::RestOfGame)).then_some(MINUTE);
    let mut bases: Vec<f64> = Vec::new();
    let mut move_counts = Vec::new();
    let (mut increment, mut delay) = (None, None);
    // The unit of the time just before, if nothing but spaces followed it: `1h 30m` is one time.
    let mut open_unit = 0.0;
    let mut follows_plus = false;
    let mut follows_move_count = false;
    let mut follows_word_move = false;
    let mut first_move_with_increment = 1;
    for Quantity { label, number, word, rest } in quantities {
        let is_per_move = rest.replace(' ', "").replace("per", "/").contains("/move");
        let is_move_count = word.starts_with("move") || word.is_empty() && rest == "/";
        let is_delay = label == Some(Label::Delay) || word == "delay" || rest.starts_with("delay");
        let is_added = is_delay || label == Some(Label::Increment) || follows_plus;
        if follows_move_count && bases.is_empty() && number < LEAST_MINUTES_FOR_MOVES {
            bare_unit = bare_unit.and(Some(HOUR));
        }
        let unit = seconds_in(word).or(match label {
            _ if is_move_count => None,
            Some(Label::RestOfGame) if number >= LEAST_MINUTES_FOR_MOVES => Some(MINUTE),
            Some(Label::RestOfGame) => bare_unit,
            _ if word.is_empty() && open_unit == HOUR && label.is_none() => Some(MINUTE),
            _ if is_added && !bases.is_empty() => Some(1.0),
            _ if word.is_empty() && is_per_move => Some(1.0),
            _ if word.is_empty() && follows_move_count => bare_unit,
            _ => None,
        });
        // `1 min 30 sec` is one time, but in `90 min 30 sec` the seconds are an increment.
        let may_add_seconds = number >= 15.0 && bases.last().is_some_and(|&it| it <= 2.0 * MINUTE);
        match unit {
            Some(unit)
                if unit < open_unit
                    && label.is_none()
                    && !is_delay
                    && (unit > 1.0 || may_add_seconds) =>
            {
                *bases.last_mut()? += number * unit;
            }
            Some(1.0) if !bases.is_empty() && is_delay => _ = delay.get_or_insert(number),
            Some(1.0) if !bases.is_empty() => _ = increment.get_or_insert(number),
            Some(unit) if !bases.is_empty() && is_per_move => {
                _ = increment.get_or_insert(number * unit)
            }
            Some(unit) => {
                let is_daily = unit == DAY && rest.is_empty() && move_counts.is_empty();
                if bases.is_empty() && (is_per_move || is_daily) {
                    move_counts.push(1);
                }
                bases.push(number * unit);
            }
            None if is_move_count => move_counts.extend(move_count(number)),
            None if follows_word_move && !bases.is_empty() => {
                first_move_with_increment = move_count(number)?
            }
            None => return None,
        }
        let is_open = rest.is_empty() && increment.is_none() && !word.is_empty();
        open_unit = unit.filter(|_| is_open).unwrap_or(0.0);
        follows_plus = rest.ends_with('+');
        follows_move_count = is_move_count;
        follows_word_move = rest.ends_with("move");
    }
    match bases.len() {
        0 => return None,
        1 => {}
        2 if move_counts.is_empty() => move_counts.push(EXPECTED_MOVES),
        periods if move_counts.len() >= periods - 1 => move_counts.truncate(periods - 1),
        _ => return None,
    }
    let (increment, delay) = (increment.unwrap_or(0.0), delay.unwrap_or(0.0));
    let mut move_counts = move_counts.into_iter();
    let (mut periods, mut first_move) = (Vec::new(), 1u32);
    for base in bases {
        let moves = move_counts.next();
        let end = moves.map_or(u32::MAX, |moves| first_move.saturating_add(moves));
        // An increment that starts inside a period has no place in one.
        if (first_move.saturating_add(1)..end).contains(&first_move_with_increment) {
            return None;
        }
        let increment = if first_move < first_move_with_increment { 0.0 } else { increment };
        periods.push(Period { moves, base, increment, delay });
        first_move = end;
    }
    Some(periods)
}

/// Each number of a text. They are cut off from its end, because the unit of a number decides
/// whether the word before it is a label: `d` is one in `90 d5`, and is days in `1d 12h`.
fn quantities(mut text: &str) -> Option<Vec<Quantity<'_>>> {
    let mut found = Vec::new();
    while let Some(last_digit) = text.rfind(|it: char| it.is_ascii_digit()) {
        let (through_number, suffix) = text.split_at(last_digit + 1);
        // A full stop in front of the digits ends the word before, as in `min.30`.
        let digits = &through_number[through_number.trim_end_matches(is_decimal_character).len()..];
        let digits = digits.trim_start_matches('.');
        let (word, rest) = split_unit(suffix.trim_start_matches('.').trim());
        let before = &through_number[..through_number.len() - digits.len()];
        let may_be_seconds = word.is_empty() || seconds_in(word) == Some(1.0);
        let labelled =
            split_label(before).filter(|&(_, label)| label == Label::RestOfGame || may_be_seconds);
        found.push(Quantity {
            label: labelled.map(|it| it.1),
            number: decimal(digits)?,
            word,
            rest,
        });
        text = labelled.map_or(before, |it| it.0);
    }
    found.reverse();
    Some(found)
}

/// If the text before a number ends in a label: the text before that, and the label.
fn split_label(text: &str) -> Option<(&str, Label)> {
    let text = text.trim_end_matches([' ', '/', ':', '=', '.']);
    let text = text.strip_suffix(" in").filter(|it| it.ends_with("game")).unwrap_or(text);
    let before = text.trim_end_matches(char::is_alphabetic);
    let label = match &text[before.len()..] {
        "g" | "sd" | "game" => Label::RestOfGame,
        "d" | "delay" => Label::Delay,
        "i" | "inc" | "increment" => Label::Increment,
        _ => return None,
    };
    Some((before, label))
}

/// Splits the text after a number into the word or sign that may be its unit, and the rest.
fn split_unit(suffix: &str) -> (&str, &str) {
    let is_in_unit = |it: char| it.is_alphabetic() || "'\"\\".contains(it);
    let (word, rest) = suffix.split_at(suffix.find(|it| !is_in_unit(it)).unwrap_or(suffix.len()));
    (word, rest.trim_start_matches('.').trim())
}

fn seconds_in(unit: &str) -> Option<f64> {
    match unit {
        "d" | "day" | "days" => Some(DAY),
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(HOUR),
        "'" | "m" | "mn" | "min" | "mins" | "minute" | "minutes" => Some(MINUTE),
        "''" | "\"" | "\\\"" | "s" | "sec" | "secs" | "second" | "seconds" => Some(1.0),
        _ => None,
    }
}
