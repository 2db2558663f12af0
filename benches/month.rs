//! Writes a made-up month to stdout, far faster than p16 reads it:
//! `cargo bench --bench month -- DUMP.pgn GAMES`.
//!
//! The games of the dump's start come round again and again, each time with a new id, time and
//! players. It is seeded, and serves runs at scale. It says nothing true about size.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};

const MOST_TEXT: u64 = 256 << 20;
const PLAYERS: u64 = 2_000_000;
/// How many of them are playing at any time.
const ONLINE: u64 = 60_000;
const SECONDS: u64 = 30 * 86_400;
const LETTERS: &[u8; 62] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

#[derive(Clone, Copy)]
enum Value {
    Site,
    Date,
    Time,
    Player,
    /// The game ends here.
    End,
}

/// The text before each value that is to be made up.
fn cut(text: &[u8]) -> Vec<(&[u8], Value)> {
    let (mut pieces, mut copied, mut at) = (Vec::new(), 0, 0);
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let name = line.split(|&byte| byte == b' ').next().unwrap_or_default();
        let value = match name {
            b"[Event" if at > 0 => Some(Value::End),
            b"[Site" => Some(Value::Site),
            b"[Date" | b"[UTCDate" => Some(Value::Date),
            b"[UTCTime" => Some(Value::Time),
            b"[White" | b"[Black" => Some(Value::Player),
            _ => None,
        };
        if let Some(value) = value.filter(|_| line.ends_with(b"\"]\n")) {
            let (start, end) = match value {
                Value::End => (at, at),
                _ => (at + name.len() + 2, at + line.len() - 3),
            };
            pieces.push((&text[copied..start], value));
            copied = end;
        }
        at += line.len();
    }
    let ends = pieces.iter().rposition(|piece| matches!(piece.1, Value::End));
    pieces.truncate(ends.map_or(0, |last| last + 1));
    pieces
}

fn scramble(number: u64) -> u64 {
    twox_hash::XxHash3_128::oneshot(&number.to_le_bytes()) as u64
}

fn write_letters(out: &mut impl Write, seed: u64, len: usize) -> io::Result<()> {
    let bytes = twox_hash::XxHash3_128::oneshot(&seed.to_le_bytes()).to_le_bytes();
    out.write_all(&bytes.map(|byte| LETTERS[usize::from(byte) % LETTERS.len()])[..len])
}

fn main() -> io::Result<()> {
    // Cargo adds flags of its own, and a bare `cargo bench` names no file.
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let [path, games] = &arguments[..] else {
        eprintln!("usage: cargo bench --bench month -- DUMP.pgn GAMES");
        return Ok(());
    };
    let (games, mut text): (u64, _) = (games.parse().map_err(io::Error::other)?, Vec::new());
    File::open(path)?.take(MOST_TEXT).read_to_end(&mut text)?;
    let pieces = cut(&text);
    if pieces.is_empty() {
        return Err(io::Error::other(format!("{path}: it has no whole game of a dump")));
    }
    let mut out = BufWriter::with_capacity(256 << 10, File::create("/dev/stdout")?);
    let mut game = 0;
    for (draw, &(before, value)) in (0..).zip(pieces.iter().cycle()) {
        if game == games {
            break;
        }
        out.write_all(before)?;
        let second = game * SECONDS / games;
        match value {
            Value::Site => {
                out.write_all(b"https://lichess.org/")?;
                write_letters(&mut out, PLAYERS + game, 8)?
            }
            Value::Date => write!(out, "2026.06.{:02}", second / 86_400 + 1)?,
            Value::Time => {
                write!(out, "{:02}:{:02}:{:02}", second / 3600 % 24, second / 60 % 60, second % 60)?
            }
            Value::Player => {
                let player = (game * PLAYERS / games + scramble(draw) % ONLINE) % PLAYERS;
                write_letters(&mut out, player, 6 + player as usize % 10)?
            }
            Value::End => game += 1,
        }
    }
    out.flush()
}
