//! The synthetic sample: made-up players and games, written as a Lichess dump of today.
//! It has a writer of its own, so that it tests the scanner and the renderer from outside.

mod openings;
mod play;
mod players;

use std::fmt::Write;
use std::io;
use std::path::PathBuf;

use clap::Parser;
use p16::internal::frame_header;
use p16_chess::rules::random::Random;
use p16_chess::word::Outcome;
use play::{PlayedGame, SampleControl};
use players::Player;

const GAMES: usize = 3000;
const DAYS: [&str; 4] = ["2025.02.27", "2025.02.28", "2025.03.01", "2025.03.02"];
/// Small frames, so that even the sample has several, with borders inside games.
const FRAME_TEXT: usize = 2 << 20;

/// Each with its speed, and its share of the games.
const CONTROLS: [(Option<SampleControl>, &str, usize); 8] = [
    (Some(SampleControl { base: 60, increment: 0 }), "Bullet", 36),
    (Some(SampleControl { base: 120, increment: 1 }), "Bullet", 8),
    (Some(SampleControl { base: 180, increment: 0 }), "Blitz", 20),
    (Some(SampleControl { base: 180, increment: 2 }), "Blitz", 8),
    (Some(SampleControl { base: 300, increment: 3 }), "Blitz", 6),
    (Some(SampleControl { base: 600, increment: 0 }), "Rapid", 10),
    (Some(SampleControl { base: 1800, increment: 20 }), "Classical", 2),
    (None, "Correspondence", 10),
];

/// The sample, framed as pzstd frames it.
fn compressed() -> io::Result<Vec<u8>> {
    let mut zstd = zstd::bulk::Compressor::new(19)?;
    zstd.include_checksum(true)?;
    zstd.include_contentsize(false)?;
    let mut file = Vec::new();
    for text in text().as_bytes().chunks(FRAME_TEXT) {
        let frame = zstd.compress(text)?;
        file.extend(frame_header(frame.len() as u32));
        file.extend(frame);
    }
    Ok(file)
}

fn text() -> String {
    let mut random = Random::new(16);
    let mut players = players::all(&mut random);
    let mut text = String::new();
    for day in DAYS {
        let mut second = 0;
        for _ in 0..GAMES / DAYS.len() {
            second += random.below(200);
            write_game(&mut random, &mut players, (day, second), &mut text)
                .expect("a string takes any text");
        }
    }
    text
}

/// One of some items, each as likely as its share.
fn weighted<'a, T>(random: &mut Random, items: &'a [T], share: fn(&T) -> usize) -> &'a T {
    let lot = random.below(items.iter().map(share).sum());
    let mut sum = 0;
    let reaches = |item: &&T| {
        sum += share(item);
        sum > lot
    };
    items.iter().find(reaches).expect("the lot is below the sum of all shares")
}

fn id(random: &mut Random) -> String {
    let letters: Vec<char> = ('0'..='9').chain('A'..='Z').chain('a'..='z').collect();
    (0..8).map(|_| letters[random.below(letters.len())]).collect()
}

fn write_game(
    random: &mut Random,
    players: &mut [Player],
    (day, second): (&str, usize),
    out: &mut String,
) -> std::fmt::Result {
    let lower = random.below(players.len() - 4);
    let mut pair = [lower, lower + 1 + random.below(4)];
    pair.rotate_left(random.below(2));
    let [white, black] = pair.map(|place| &players[place]);
    let &(control, speed, _) = weighted(random, &CONTROLS, |control| control.2);
    let opening = weighted(random, openings::ALL, |opening| opening.share);
    let game = play::game(random, opening.moves, [white.rating, black.rating], control);
    let lead = (white.rating - black.rating).clamp(-200, 200) / 60;
    let gain = match game.outcome {
        Outcome::WhiteWon => 6 - lead,
        Outcome::BlackWon => -6 - lead,
        _ => -lead,
    };

    let event = match speed {
        "Blitz" if second < 9000 => "tournament https://lichess.org/tournament/Sample00",
        _ => "game",
    };
    let mut tag = |name: &str, value: &str| writeln!(out, "[{name} \"{value}\"]");
    tag("Event", &format!("Rated {speed} {event}"))?;
    tag("Site", &format!("https://lichess.org/{}", id(random)))?;
    tag("Date", day)?;
    tag("Round", "-")?;
    tag("White", &white.name)?;
    tag("Black", &black.name)?;
    tag("Result", game.outcome.as_str())?;
    tag("UTCDate", day)?;
    tag("UTCTime", &format!("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60))?;
    tag("WhiteElo", &white.rating.to_string())?;
    tag("BlackElo", &black.rating.to_string())?;
    tag("WhiteRatingDiff", &format!("{gain:+}"))?;
    tag("BlackRatingDiff", &format!("{:+}", -gain))?;
    white.title.map_or(Ok(()), |title| tag("WhiteTitle", title))?;
    black.title.map_or(Ok(()), |title| tag("BlackTitle", title))?;
    tag("ECO", opening.eco)?;
    tag("Opening", opening.name)?;
    let seconds = control.map(|control| format!("{}+{}", control.base, control.increment));
    tag("TimeControl", seconds.as_deref().unwrap_or("-"))?;
    tag("Termination", if game.is_forfeit { "Time forfeit" } else { "Normal" })?;
    players[pair[0]].rating += gain;
    players[pair[1]].rating -= gain;
    write_movetext(&game, random.one_in(16), out)
}

fn write_movetext(game: &PlayedGame, is_analysed: bool, out: &mut String) -> std::fmt::Result {
    out.push('\n');
    let mut eval_before = 0;
    let mut has_comment = false;
    for (index, ply) in game.plies.iter().enumerate() {
        let is_white = index % 2 == 0;
        if is_white || has_comment {
            write!(out, "{}{} ", index / 2 + 1, if is_white { "." } else { "..." })?;
        }
        out.extend(ply.san.padded()[..ply.san.len()].iter().copied().map(char::from));
        let mut commands = Vec::new();
        if is_analysed && let Some(eval) = ply.eval {
            out.push_str(match (eval_before - eval) * if is_white { 1 } else { -1 } {
                300.. => "??",
                150.. => "?",
                70.. => "?!",
                _ => "",
            });
            commands.push(match game.plies.get(index + 1) {
                Some(next) if next.eval.is_none() => {
                    format!("[%eval #{}]", if is_white { -1 } else { 1 })
                }
                _ => format!("[%eval {:?}]", f64::from(eval) / 100.0),
            });
            eval_before = eval;
        }
        if let Some(left) = ply.clock {
            commands.push(format!("[%clk {}:{:02}:{:02}]", left / 3600, left / 60 % 60, left % 60));
        }
        has_comment = !commands.is_empty();
        if has_comment {
            write!(out, " {{ {} }}", commands.join(" "))?;
        }
        out.push(' ');
    }
    write!(out, "{}\n\n", game.outcome.as_str())
}

/// Writes made-up games in the form of a Lichess dump
#[derive(Parser)]
struct Arguments {
    /// Where to write them
    #[arg(default_value = "data/sample.pgn.zst")]
    output: PathBuf,
}

fn main() -> std::io::Result<()> {
    std::fs::write(Arguments::parse().output, compressed()?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_sample_in_data_is_what_this_writes() {
        let stored = zstd::decode_all(&include_bytes!("../../data/sample.pgn.zst")[..]).unwrap();
        assert!(super::text().as_bytes() == stored);
    }
}
