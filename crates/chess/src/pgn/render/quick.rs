//! The fast renderer for games as Lichess and chess.com write them. It stores eight bytes at a
//! time, and then advances by the number of them that belong to the text.

use super::values::write_eval;
use crate::game::style::{BlackNumbers, Notation, Numbers, StyleChoices};
use crate::game::{Clock, PackedEval, ParsedGame};
use crate::pgn::swar::{ShortText, clock_text};
use crate::rules::{San, cpu};

/// The fast path takes games up to move 999.
pub const MAX_PLIES: usize = 2 * 999;

/// By ply, the number before the move: `1. `, ` 1... `, ` 2. `, ` 2... ` and so on.
pub static MOVE_NUMBERS: [ShortText; MAX_PLIES] = {
    let mut leads = [ShortText::EMPTY; MAX_PLIES];
    let mut ply = 0;
    while ply < MAX_PLIES {
        let mut lead = ShortText::new(if ply == 0 { b"" } else { b" " });
        let mut unit = 100;
        while unit > 0 {
            if ply / 2 + 1 >= unit {
                lead = lead.then(&[b'0' + ((ply / 2 + 1) / unit % 10) as u8]);
            }
            unit /= 10;
        }
        leads[ply] = lead.then(if ply % 2 == 0 { b". " } else { b"... " });
        ply += 1;
    }
    leads
};

pub const SPACE: ShortText = ShortText::new(b" ");
pub const OPEN_CLOCK: ShortText = ShortText::new(b" { [%clk");
pub const OPEN_EVAL: &[u8] = b" { [%eval ";
pub const THEN_CLOCK: ShortText = ShortText::new(b"] [%clk");
pub const CLOSE: ShortText = ShortText::new(b"] }");

/// chess.com writes a clock with no spaces in its braces, and with its tenths if it has any.
pub const TIGHT_NOTE: &[u8] = b" {[%clk \x01\0]}";
pub const OPEN_TIGHT: ShortText = ShortText::new(b" {[%clk");
pub const CLOSE_TIGHT: ShortText = ShortText::new(b"]}");
/// By the tenths of a second, the text after the seconds.
pub static TIGHT_ENDS: [ShortText; 10] = {
    let mut ends = [CLOSE_TIGHT; 10];
    let mut tenths = 1;
    while tenths < 10 {
        ends[tenths] = ShortText::new(&[b'.', b'0' + tenths as u8, b']', b'}']);
        tenths += 1;
    }
    ends
};

/// More than any one ply's text, and the eight bytes of its last store.
const PLY_ROOM: usize = 96;

#[derive(Default)]
pub struct QuickWriter {
    /// Only ever grows, so that it is not zeroed for each game.
    buffer: Vec<u8>,
    /// The moves of a game that gives a whole square in place of a rank.
    with_squares: Vec<San>,
    eval: Vec<u8>,
}

/// Writes one ply's text into its part of the buffer.
struct PlyWriter<'a> {
    room: &'a mut [u8],
    len: usize,
}

impl PlyWriter<'_> {
    #[inline(always)]
    fn new(buffer: &mut [u8], at: usize) -> PlyWriter<'_> {
        PlyWriter { room: &mut buffer[at..at + PLY_ROOM], len: 0 }
    }

    #[inline(always)]
    fn put(&mut self, text: ShortText) {
        self.room[self.len..self.len + 8].copy_from_slice(&text.letters.to_le_bytes());
        // The mask changes nothing, but lets the compiler drop later bounds checks.
        self.len += text.len & 15;
    }

    #[inline(always)]
    fn put_move(&mut self, lead: ShortText, san: San) {
        self.put(lead);
        self.put(ShortText { letters: u64::from_le_bytes(san.padded()), len: san.len() });
    }

    #[inline(always)]
    fn put_clock(&mut self, opening: ShortText, millis: u32) {
        self.put(opening);
        self.put(clock_text(millis / 1000));
        self.put(CLOSE);
    }

    #[inline(always)]
    fn put_tight_clock(&mut self, millis: u32) {
        self.put(OPEN_TIGHT);
        self.put(clock_text(millis / 1000));
        self.put(TIGHT_ENDS[(millis / 100 % 10) as usize]);
    }

    #[inline(always)]
    fn put_all(&mut self, text: &[u8]) {
        self.room[self.len..self.len + text.len()].copy_from_slice(text);
        self.len += text.len();
    }
}

/// Writes moves that have no notes, a pair at a time, and returns their length.
#[inline(always)]
fn write_bare(sans: &[San], numbers: Numbers, buffer: &mut [u8]) -> usize {
    let lead = |number: ShortText| ShortText {
        len: number.len - usize::from(numbers == Numbers::Tight),
        ..number
    };
    let (pairs, last) = sans.as_chunks::<2>();
    let mut at = 0;
    for (&[white, black], &[number, _]) in pairs.iter().zip(MOVE_NUMBERS.as_chunks().0) {
        let mut writer = PlyWriter::new(buffer, at);
        writer.put_move(lead(number), white);
        writer.put(SPACE.join(ShortText { letters: black.bits(), len: black.len() }));
        at += writer.len;
    }
    if let &[white] = last {
        let mut writer = PlyWriter::new(buffer, at);
        writer.put_move(lead(MOVE_NUMBERS[sans.len() - 1]), white);
        at += writer.len;
    }
    at
}

impl QuickWriter {
    /// Appends the moves with their numbers and notes, if the game is in one of those forms.
    /// It must start with White's move 1.
    pub fn write_plies(&mut self, game: &ParsedGame, sans: &[San], out: &mut Vec<u8>) -> bool {
        let StyleChoices { line_end, wrap, numbers, black_numbers, notation, .. } =
            game.style.choices;
        let [clock_note, other_notes @ ..] = &game.style.notes;
        let is_known = game.style.choices
            == StyleChoices {
                line_end,
                wrap,
                numbers,
                black_numbers,
                notation,
                ..StyleChoices::default()
            }
            && black_numbers != BlackNumbers::Always
            && (numbers == Numbers::Spaced
                || numbers == Numbers::Tight
                    && game.clocks.is_empty()
                    && game.evals.is_empty()
                    && game.marks.is_empty())
            && notation <= Notation::SanWithSquares
            && (clock_note.is_empty() || clock_note == TIGHT_NOTE)
            && other_notes.iter().all(Vec::is_empty)
            && game.edits.len() == 0
            && game.words.len() <= MAX_PLIES;
        is_known
            && cpu::tuned(
                #[inline(always)]
                || self.write(game, sans, out),
            )
    }

    #[inline(always)]
    fn write(&mut self, game: &ParsedGame, sans: &[San], out: &mut Vec<u8>) -> bool {
        let is_tight = !game.style.notes[0].is_empty();
        // A clock is plain under ten hours, and a missing one takes the slower loop.
        let mut are_plain = true;
        let mut are_all = true;
        for clock in &game.clocks {
            let millis = clock.millis().unwrap_or(0);
            are_plain &=
                ((millis % 1000 == 0) | is_tight & (millis % 100 == 0)) & (millis < 36_000_000);
            are_all &= *clock != Clock::NONE;
        }
        if !are_plain {
            return false;
        }
        self.buffer.resize(self.buffer.len().max(sans.len() * PLY_ROOM), 0);
        let buffer = &mut self.buffer[..];
        let choices = game.style.choices;
        let mut at = 0;
        let numbers_black = choices.black_numbers == BlackNumbers::AfterComment;
        let mut sans = sans;
        // With no early exit, the loop is vectorised.
        if choices.notation != Notation::San
            && sans.iter().fold(false, |any, san| any | san.has_rank_alone())
        {
            self.with_squares.clear();
            let moves = sans.iter().zip(&game.words);
            self.with_squares.extend(moves.map(|(san, word)| san.with_square(word.from())));
            sans = &self.with_squares;
        }
        let plies = sans.iter().copied().zip(MOVE_NUMBERS.iter().copied());
        if game.marks.is_empty() && game.evals.is_empty() && game.clocks.is_empty() {
            at = write_bare(sans, choices.numbers, buffer);
        } else if game.marks.is_empty() && game.evals.is_empty() && are_all && numbers_black {
            for ((san, number), clock) in plies.zip(&game.clocks) {
                let mut writer = PlyWriter::new(buffer, at);
                writer.put_move(number, san);
                let millis = clock.millis().unwrap_or(u32::MAX);
                if is_tight {
                    writer.put_tight_clock(millis)
                } else {
                    writer.put_clock(OPEN_CLOCK, millis)
                }
                at += writer.len;
            }
        } else if is_tight {
            return false;
        } else {
            let mut has_comment = false;
            for (ply, (san, number)) in plies.enumerate() {
                let mut writer = PlyWriter::new(buffer, at);
                writer.put_move(
                    if (ply % 2 == 0) | has_comment & numbers_black { number } else { SPACE },
                    san,
                );
                writer.put(ShortText::new(game.mark(ply).text().as_bytes()));
                let clock = game.clock(ply);
                let eval = game.eval(ply);
                if eval != PackedEval::NONE {
                    self.eval.clear();
                    write_eval(eval, 0, &mut self.eval);
                    writer.put_all(OPEN_EVAL);
                    writer.put_all(&self.eval);
                }
                match (clock.millis(), eval.get()) {
                    (Some(millis), None) => writer.put_clock(OPEN_CLOCK, millis),
                    (Some(millis), Some(_)) => writer.put_clock(THEN_CLOCK, millis),
                    (None, Some(_)) => writer.put(CLOSE),
                    (None, None) => {}
                }
                has_comment = (clock != Clock::NONE) | (eval != PackedEval::NONE);
                at += writer.len;
            }
        }
        out.extend_from_slice(&buffer[..at]);
        true
    }
}
