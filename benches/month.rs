//! Writes a synthetic month to stdout, far faster than p16 reads it:
//! `cargo bench --bench month -- DUMP.pgn GAMES`.
//!
//! The games of the dump's start are repeated, each time with a new id, time and
//! players. The output is deterministic. It measures speed and memory, and not size.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};

/// How much of the dump is repeated.
const MAX_TEXT_BYTES: u64 = 256 << 20;
const PLAYERS: u64 = 2_000_000;
/// How many of them are playing at any time.
const ONLINE: u64 = 60_000;
const MONTH_SECONDS: u64 = 30 * 86_400;
const LETTERS: &[u8; 62] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// A tag value that is generated anew for each game.
#[derive(Clone, Copy)]
enum Value {
    Site,
    Date,
    Time,
    Player,
    /// The game ends here.
    End,
}

/// Splits whole games into the values to generate, each with the fixed text before it.
fn template(text: &[u8]) -> Vec<(&[u8], Value)> {
    let mut pieces = Vec::new();
    let mut piece_start = 0;
    let mut line_start = 0;
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let name = line.split(|&byte| byte == b' ').next().unwrap_or_default();
        let value = match name {
            b"[Event" if line_start > 0 => Some(Value::End),
            b"[Site" => Some(Value::Site),
            b"[Date" | b"[UTCDate" => Some(Value::Date),
            b"[UTCTime" => Some(Value::Time),
            b"[White" | b"[Black" => Some(Value::Player),
            _ => None,
        };
        if let Some(value) = value.filter(|_| line.ends_with(b"\"]\n")) {
            let (start, end) = match value {
                Value::End => (line_start, line_start),
                // Between `[Name "` and `"]\n`.
                _ => (line_start + name.len() + 2, line_start + line.len() - 3),
            };
            pieces.push((&text[piece_start..start], value));
            piece_start = end;
        }
        line_start += line.len();
    }
    let last_end = pieces.iter().rposition(|piece| matches!(piece.1, Value::End));
    pieces.truncate(last_end.map_or(0, |last| last + 1));
    pieces
}

fn hash(number: u64) -> u64 {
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
    let games: u64 = games.parse().map_err(io::Error::other)?;
    let mut text = Vec::new();
    File::open(path)?.take(MAX_TEXT_BYTES).read_to_end(&mut text)?;
    let pieces = template(&text);
    if pieces.is_empty() {
        return Err(io::Error::other(format!("{path}: it has no whole game of a dump")));
    }
    let mut out = BufWriter::with_capacity(256 << 10, File::create("/dev/stdout")?);
    let mut game = 0;
    for (piece_number, &(before, value)) in (0..).zip(pieces.iter().cycle()) {
        if game == games {
            break;
        }
        out.write_all(before)?;
        let second = game * MONTH_SECONDS / games;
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
                let player = (game * PLAYERS / games + hash(piece_number) % ONLINE) % PLAYERS;
                write_letters(&mut out, player, 6 + player as usize % 10)?
            }
            Value::End => game += 1,
        }
    }
    out.flush()
}
