//! Distinct, human-like games in any number, for benchmarks of the index. The moves are drawn
//! from the model of level `best`. Each game borrows its length, result, clocks and most tags
//! from a real one, and gets its own id, time, players and ratings.
//! Run it with `cargo bench --bench generate -- DUMP.pgn GAMES`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::Arc;

use p16_chess::game::{ParsedGame, facts};
use p16_chess::pgn::{Reader, Renderer};
use p16_chess::rules::Standard;
use p16_chess::rules::random::Random;
use p16_chess::word::Word;
use p16_codec::best1::coder::Coder;
use p16_codec::best1::moves::{MoveModel, book};
use p16_codec::best1::tables;

/// The games of one task. Each task has its own seed, so the thread count changes nothing.
const TASK_GAMES: u64 = 1000;
/// As in a month of Lichess: two million players for 90 million games.
const GAMES_PER_PLAYER: u64 = 45;
const GAMES_PER_SECOND: u64 = 35;
/// How many players are playing at any time.
const ONLINE: usize = 60_000;
const LETTERS: &[u8; 62] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// A decoder whose stream is random numbers, so each move comes with its modelled probability.
struct Sampler(Random);

impl Coder for Sampler {
    const DECODES: bool = true;

    fn narrow<T>(&mut self, total: u64, find: impl FnOnce(Option<u64>) -> (T, u64, u64)) -> T {
        find(Some(self.0.below(total as usize) as u64)).0
    }

    /// The model's only flags are for null moves.
    fn bit(&mut self, _: u16, _: bool) -> bool {
        false
    }
}

/// Writes `games` games as PGN. `donors` is the text of some real games.
fn write(donors: &[u8], games: u64, out: &mut impl Write) -> io::Result<()> {
    let donors = Arc::new(read_donors(donors));
    if donors.is_empty() {
        return Err(io::Error::other("there is no plain game of standard chess to borrow from"));
    }
    let task = move |first: u64| generate(&donors, first..games.min(first + TASK_GAMES));
    let pool = (**p16::internal::lazy_pool(0)).clone().map_err(io::Error::other)?;
    pool.map((0..games).step_by(TASK_GAMES as usize), task)
        .try_for_each(|text| out.write_all(&text))
}

fn read_donors(text: &[u8]) -> Vec<ParsedGame> {
    let mut reader = Reader::new(text);
    let mut donors = Vec::new();
    let mut game = ParsedGame::default();
    while let Ok(Some(_)) = reader.read(&mut game) {
        if game.start.is_usual() && game.problem.is_none() && game.edits.len() == 0 {
            game.trace.clear();
            donors.push(game.clone());
        }
    }
    donors
}

fn generate(donors: &[ParsedGame], numbers: std::ops::Range<u64>) -> Vec<u8> {
    let mut sampler = Sampler(Random::new(Random::new(numbers.start).next()));
    let mut model = tables::moves();
    let mut renderer = Renderer::default();
    let mut text = Vec::new();
    for number in numbers {
        let donor = &donors[sampler.0.below(donors.len())];
        let mut game = donor.clone();
        game.words = std::iter::repeat_with(|| sample_moves(&mut model, &mut sampler, donor))
            .find(|words| has_legal_opening(words))
            .unwrap_or_default();
        game.pad_notes();
        game.tags.clear_values();
        for (name, value) in donor.tags.tags() {
            let own = made_up_tag(name, value, number, &mut sampler.0);
            game.tags.push_value(own.as_ref().map_or(value, String::as_bytes));
        }
        renderer.render(&game, &mut text).expect("the model plays legal moves");
    }
    text
}

/// As many moves as the donor has, or fewer if they end in mate or stalemate.
fn sample_moves(model: &mut MoveModel, sampler: &mut Sampler, donor: &ParsedGame) -> Vec<Word> {
    let mut words = donor.words.clone();
    let mut played = Vec::new();
    model.restart();
    model.code(sampler, &donor.start, donor.outcome, &mut words, &mut played);
    words.truncate(played.len());
    words
}

/// The model's book knows no castling or en passant rights, so it may offer an illegal move.
fn has_legal_opening(words: &[Word]) -> bool {
    let mut position = Standard::START;
    words.iter().take(book::DEPTH).all(|&word| {
        let (from, to) = (word.from(), word.to());
        let is_legal =
            position.origins(from.bit(), to).any() || position.castling(to < from) == Some(word);
        position.advance(word);
        is_legal
    })
}

fn made_up_tag(name: &[u8], value: &[u8], number: u64, random: &mut Random) -> Option<String> {
    let second = number / GAMES_PER_SECOND;
    Some(match name {
        b"Site" => format!("https://lichess.org/{}", letters(random, 8)),
        b"Date" | b"UTCDate" => format!("2026.06.{:02}", second / 86_400 % 30 + 1),
        b"UTCTime" => {
            format!("{:02}:{:02}:{:02}", second / 3600 % 24, second / 60 % 60, second % 60)
        }
        b"White" | b"Black" => {
            // Few play a lot and many play little: the product of two draws leans towards 0.
            let most = 1 + random.below(ONLINE);
            let player = number / GAMES_PER_PLAYER + random.below(most) as u64;
            letters(&mut Random::new(Random::new(!player).next()), 6 + player as usize % 10)
        }
        b"WhiteElo" | b"BlackElo" => {
            (facts::rating(value)?.max(100) + random.below(101) as u32 - 50).to_string()
        }
        _ => return None,
    })
}

fn letters(random: &mut Random, len: usize) -> String {
    (0..len).map(|_| char::from(LETTERS[random.below(LETTERS.len())])).collect()
}

/// How much of the dump lends its tags and clocks.
const DONOR_BYTES: u64 = 32 << 20;

fn main() -> io::Result<()> {
    // Cargo adds flags of its own, and a bare `cargo bench` names no file.
    let arguments: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let [path, games] = &arguments[..] else {
        eprintln!("usage: cargo bench --bench generate -- DUMP.pgn GAMES");
        return Ok(());
    };
    let mut donors = Vec::new();
    File::open(path)?.take(DONOR_BYTES).read_to_end(&mut donors)?;
    let games = games.parse().map_err(io::Error::other)?;
    write(&donors, games, &mut File::create("/dev/stdout")?)
}
