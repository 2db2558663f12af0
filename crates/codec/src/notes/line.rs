//! The text of a line of moves, such as `23... Ne5 24. Kg1` or `e2e4 e7e5`. Reading accepts exactly
//! what writing gives.

use super::cursor::Cursor;
use crate::moves::ranks;
use crate::moves::targets::RANKS;
use p16_chess::game::style::{Notation, Signs, StyleChoices};
use p16_chess::pgn::swar::{ShortText, below, equal, first_index, load};
use p16_chess::pgn::{parse_move, write_move};
use p16_chess::rules::{RankKey, San, cpu};
use p16_chess::word::Word;

/// `Nxf3+`, `Nxf3`, `g1f3`, `Ng1-f3`, and the last without its hyphens and equals signs.
const NOTATIONS: [(Notation, Signs); 5] = [
    (Notation::San, Signs::Both),
    (Notation::San, Signs::None),
    (Notation::Uci, Signs::None),
    (Notation::Long, Signs::Both),
    (Notation::Long, Signs::Both),
];
const SQUEEZED: u8 = 4;
/// No numbers; `1. e4`; `1.e4`; and those two with no number before a first move of Black's.
const NUMBERINGS: u8 = 5;

/// How a line is written: its notation, plus 8 times its numbering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineForm(u8);

/// The letters that start at `at` and may be a move.
pub fn move_text(text: &[u8], at: usize) -> &[u8] {
    let rest = text.get(at..).unwrap_or_default();
    let is_in_move = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+#=-@".contains(byte);
    &rest[..rest.iter().take(12).take_while(is_in_move).count()]
}

/// A quick test that rules out most words of prose.
pub fn may_be_move(text: &[u8]) -> bool {
    text.starts_with(b"O") || text.windows(2).any(|it| matches!(it, [b'a'..=b'h', b'1'..=b'8']))
}

impl LineForm {
    pub fn all() -> impl Iterator<Item = LineForm> {
        (0..8 * NUMBERINGS).filter_map(LineForm::from_byte)
    }

    pub fn from_byte(byte: u8) -> Option<LineForm> {
        (usize::from(byte % 8) < NOTATIONS.len() && byte / 8 < NUMBERINGS).then_some(LineForm(byte))
    }

    pub fn byte(self) -> u8 {
        self.0
    }

    fn is_san(self) -> bool {
        self.0.is_multiple_of(8)
    }

    /// The move number before a ply, and what follows that number. Numbers end at 9,999.
    #[inline(always)]
    fn number(self, ply: u64, is_first: bool) -> Option<[ShortText; 2]> {
        let (numbering, is_black) = (self.0 / 8, ply % 2 == 1);
        if numbering == 0 || is_black && (!is_first || numbering > 2) {
            return None;
        }
        let dots = match (is_black, numbering % 2 == 1) {
            (false, true) => const { ShortText::new(b". ") },
            (false, false) => const { ShortText::new(b".") },
            (true, true) => const { ShortText::new(b"... ") },
            (true, false) => const { ShortText::new(b"...") },
        };
        Some([ShortText::number((ply / 2 + 1).min(9999) as u32, 1), dots])
    }

    #[inline(never)]
    fn write_move(self, word: Word, san: San, out: &mut Vec<u8>) {
        let (notation, signs) = NOTATIONS[usize::from(self.0 % 8)];
        let start = out.len();
        write_move(&StyleChoices { notation, signs, ..StyleChoices::default() }, word, san, out);
        if self.0 % 8 == SQUEEZED {
            out.extract_if(start.., |byte| b"-=".contains(byte)).for_each(drop);
        }
    }

    /// Plays the move at `at` if it is legal and written in this form, and gives its length too.
    #[inline(never)]
    fn read_move(
        self,
        text: &[u8],
        at: usize,
        cursor: &mut Cursor,
        scratch: &mut Vec<u8>,
    ) -> Option<(Word, RankKey, usize)> {
        let written = Some(move_text(text, at)).filter(|it| may_be_move(it))?;
        let (word, san, key) = cursor.make(parse_move(written)?)?;
        scratch.clear();
        self.write_move(word, san, scratch);
        (scratch == written).then_some((word, key, written.len()))
    }

    /// Reads as many moves as there are from `at` on, and returns where the last one ends. It
    /// appends each move to `words`, and its byte at level `fast` to `bytes`.
    pub fn read(
        self,
        (text, mut at): (&[u8], usize),
        mut cursor: Cursor,
        words: &mut Vec<Word>,
        bytes: &mut Vec<u8>,
        scratch: &mut Vec<u8>,
    ) -> usize {
        let (first, first_ply) = (words.len(), cursor.ply);
        let table = &*RANKS;
        // Where the move before the last one ends.
        let mut earlier_end = at;
        cpu::tuned(
            #[inline(always)]
            || loop {
                let mut start = at;
                if words.len() > first {
                    if text.get(at) != Some(&b' ') {
                        return;
                    }
                    start += 1;
                }
                if let Some([number, dots]) = self.number(cursor.ply, words.len() == first) {
                    let number = number.join(dots);
                    if !number.starts(load(text, start)) {
                        return;
                    }
                    start += number.len;
                }
                let context = cursor.context();
                let letters = load(text, start);
                let ends = below(letters, b'#') | equal(letters, b',') | equal(letters, b')');
                let written = San::cut(letters, first_index(ends) % 8);
                let quick = if self.is_san() { cursor.play_written(written) } else { None };
                let read = match quick {
                    Some((word, san, key)) => {
                        let is_same = san == written || cursor.last_text(san) == written;
                        is_same.then_some((word, key, san.len()))
                    }
                    None => self.read_move(text, start, &mut cursor, scratch),
                };
                let Some((word, key, len)) = read else { return };
                words.push(word);
                bytes.push(ranks::byte_of(table.of_move(context, key), key));
                (earlier_end, at) = (at, start + len);
            },
        );
        // A last move with `+` was not tested for mate. If the cursor has played on, it was none.
        if words.len() > first
            && text[at - 1] == b'+'
            && cursor.ply == first_ply + (words.len() - first) as u64
            && cursor.is_mated()
        {
            words.pop();
            bytes.pop();
            return earlier_end;
        }
        at
    }

    /// Appends the text of a line of `len` moves. They are `words[first..]`, and where those end,
    /// the rest is decoded from `bytes` and added to them.
    pub fn write(
        self,
        mut cursor: Cursor,
        (words, first): (&mut Vec<Word>, usize),
        len: usize,
        bytes: &mut &[u8],
        out: &mut Vec<u8>,
    ) -> Option<()> {
        cpu::tuned(
            #[inline(always)]
            || {
                for at in first..first + len {
                    let board = cursor.board();
                    let (word, view) = match words.get(at) {
                        Some(&word) => (word, board.view(board.turn(), word.to())),
                        None => ranks::take_word(bytes, cursor.context(), board)
                            .inspect(|it| words.push(it.0))?,
                    };
                    if let Some([number, dots]) = self.number(cursor.ply, at == first) {
                        number.join(dots).write(out);
                    }
                    let mut san = cursor.play(word, view)?;
                    if at + 1 == first + len {
                        san = cursor.last_text(san);
                    }
                    if self.is_san() {
                        let letters = san.bits() | u64::from(b' ') << (8 * san.len());
                        ShortText { letters, len: san.len() + 1 }.write(out);
                    } else {
                        self.write_move(word, san, out);
                        out.push(b' ');
                    }
                }
                out.pop();
                Some(())
            },
        )
    }
}
