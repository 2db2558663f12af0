//! The bars and cells of the tables that `explore` and `stats` draw.

use p16::Tally;
use unicode_width::UnicodeWidthChar;

use crate::console::escape;
use crate::units::ratio;

/// A bar in three shades and the percentages, of three counts of games.
pub fn results_bar([first, draws, last]: [u64; 3], width: usize) -> String {
    let all = first + draws + last;
    if all == 0 {
        return "no results".to_owned();
    }
    let [first_end, draws_end] =
        [first, first + draws].map(|part| (ratio(part, all) * width as f64).round() as usize);
    let bar =
        "█".repeat(first_end) + &"▒".repeat(draws_end - first_end) + &"░".repeat(width - draws_end);
    let [first, draws, last] = [first, draws, last].map(|part| 100.0 * ratio(part, all));
    format!("{bar} {first:>3.0}% {draws:>3.0}% {last:>3.0}%")
}

/// A bar of `part / whole` of the width, in eighths of a cell, with spaces after it.
pub fn size_bar(part: u64, whole: u64, width: usize) -> String {
    let eighths = (ratio(part, whole) * 8.0 * width as f64).ceil() as usize;
    let end = "▏▎▍▌▋▊▉".chars().nth((eighths % 8).wrapping_sub(1));
    format!("{:width$}", "█".repeat(eighths / 8) + &String::from_iter(end))
}

/// The mean rating, or a dash.
pub fn elo(tally: &Tally) -> String {
    tally.average_elo().map_or("-".to_owned(), |elo| elo.to_string())
}

/// The columns that a text takes on a terminal, once it is escaped.
pub fn width_of(text: &str) -> usize {
    escape(text).chars().filter_map(UnicodeWidthChar::width).sum()
}

/// A user's text in exactly so many columns.
pub fn cell(text: &str, width: usize) -> String {
    let is_cut = width_of(text) > width;
    let mut room = width - usize::from(is_cut);
    let fits = |letter: &char| {
        room.checked_sub(letter.width().unwrap_or(0)).inspect(|&left| room = left).is_some()
    };
    let shown: String = escape(text).chars().take_while(fits).collect();
    format!("{shown}{}{}", if is_cut { "…" } else { "" }, " ".repeat(room))
}
