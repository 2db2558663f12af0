//! What a style predicts for each piece of a ply's text: its lead, its move and its note.
//! The renderer writes these predictions, and the general reader stores where they fail.

use super::template::{LICHESS_NOTES, Prepared, Values};
use super::values::write_number;
use crate::game::ParsedGame;
use crate::game::style::{
    BlackNumbers, Castling, Dots, Notation, Numbers, Signs, Style, StyleChoices,
};
use crate::pgn::swar::ShortText;
use crate::rules::{AnyPosition, San};
use crate::word::{Action, Check, Color, Word};

/// Numbers the plies of one game.
#[derive(Clone, Copy, Debug)]
pub struct Numbering {
    /// The plies before the first, as if the game had begun with White's move 1.
    before: u64,
}

impl Numbering {
    pub fn new(start: &AnyPosition) -> Numbering {
        Numbering { before: start.plies_before() }
    }

    /// The numbering of a game that starts after this many plies.
    pub fn after(before: u64) -> Numbering {
        Numbering { before }
    }

    pub fn plies_before(self) -> u64 {
        self.before
    }

    pub fn number(self, ply: usize) -> u32 {
        ((self.before + ply as u64) / 2 + 1) as u32
    }

    pub fn mover(self, ply: usize) -> Color {
        if (self.before + ply as u64).is_multiple_of(2) { Color::White } else { Color::Black }
    }

    /// What follows the number before a move, if there is a number. `note` is the previous ply's.
    #[inline(always)]
    fn dots(self, choices: &StyleChoices, ply: usize, note: &[u8]) -> Option<ShortText> {
        Some(match (choices.numbers, self.mover(ply)) {
            (Numbers::None, _) => return None,
            (Numbers::Spaced, Color::White) => const { ShortText::new(b". ") },
            (Numbers::Tight, Color::White) => const { ShortText::new(b".") },
            (_, Color::Black) => match (choices.black_numbers, choices.dots) {
                (BlackNumbers::Never, _) if ply > 0 => return None,
                (BlackNumbers::AfterComment, _) if ply > 0 && !ends_in_comment(note) => {
                    return None;
                }
                (_, Dots::Spaced) => const { ShortText::new(b"... ") },
                (_, Dots::Tight) => const { ShortText::new(b"...") },
                (_, Dots::Apart) => const { ShortText::new(b". ... ") },
            },
        })
    }

    /// What `write_lead` appends, if that is short, as nearly all are.
    #[inline(always)]
    pub fn lead(self, choices: &StyleChoices, ply: usize, note: &[u8]) -> Option<ShortText> {
        let space = if ply > 0 { const { ShortText::new(b" ") } } else { ShortText::EMPTY };
        let Some(dots) = self.dots(choices, ply, note) else { return Some(space) };
        let number = ShortText::small_number(self.number(ply).into())?;
        (number.len + dots.len < 8).then(|| space.join(number).join(dots))
    }

    /// Appends the space and number before a move.
    #[inline(never)]
    pub fn write_lead(self, choices: &StyleChoices, ply: usize, note: &[u8], out: &mut Vec<u8>) {
        if ply > 0 {
            out.push(b' ');
        }
        if let Some(dots) = self.dots(choices, ply, note) {
            write_number(self.number(ply), 1, out);
            dots.write(out);
        }
    }
}

/// Whether a note ends in a comment or in a side line.
pub fn ends_in_comment(note: &[u8]) -> bool {
    matches!(note.last(), Some(b'}' | b')'))
}

/// Appends a move, whose standard text is `san`, as a style writes it.
#[inline(always)]
pub fn write_move(choices: &StyleChoices, word: Word, san: San, out: &mut Vec<u8>) {
    let san = if choices.notation == Notation::SanWithSquares {
        san.with_square(word.from())
    } else {
        san
    };
    if choices.notation <= Notation::SanWithSquares
        && (choices.signs, choices.castling) == (Signs::Both, Castling::Letter)
    {
        san.write(out)
    } else {
        write_other_notation(choices, word, san, out)
    }
}

fn write_other_notation(choices: &StyleChoices, word: Word, san: San, out: &mut Vec<u8>) {
    let letters = san.padded();
    let bare = &letters[..san.len() - usize::from(san.check() != Check::None)];
    let promotion = if let [.., b'=', letter] = bare { Some(*letter) } else { None };
    match (choices.notation, word.action()) {
        (Notation::Uci | Notation::UciWithCapitals, Action::Null) => out.extend_from_slice(b"0000"),
        (Notation::Uci | Notation::UciWithCapitals, Action::Move { from, to, .. }) => {
            out.extend_from_slice([from.name(), to.name()].as_flattened());
            let small = choices.notation == Notation::Uci;
            out.extend(
                promotion.map(|letter| if small { letter.to_ascii_lowercase() } else { letter }),
            );
        }
        _ if bare.starts_with(b"O") && choices.castling == Castling::Zero => {
            out.extend(bare.iter().map(|&letter| if letter == b'O' { b'0' } else { letter }));
        }
        (Notation::Long | Notation::Joined, Action::Move { from, to, .. })
            if !bare.starts_with(b"O") =>
        {
            out.extend(bare.first().filter(|letter| letter.is_ascii_uppercase()));
            out.extend_from_slice(&from.name());
            if choices.notation == Notation::Long {
                out.push(if bare.contains(&b'x') { b'x' } else { b'-' });
            }
            out.extend_from_slice(&to.name());
            out.extend(promotion.into_iter().flat_map(|letter| [b'=', letter]));
        }
        _ => out.extend_from_slice(bare),
    }
    match (san.check(), choices.signs) {
        (Check::None, _) | (_, Signs::None) => {}
        (Check::Mate, Signs::Both) => out.push(b'#'),
        _ => out.push(b'+'),
    }
}

#[inline(always)]
pub fn values(game: &ParsedGame, ply: usize) -> Values {
    Values { clock: game.clock(ply), eval: game.eval(ply), outcome: game.outcome }
}

/// The notes that a style expects, for each kind of values.
#[derive(Default)]
pub struct UsualNotes([Prepared; 3]);

impl UsualNotes {
    pub fn set(&mut self, style: &Style) {
        for ((prepared, own), usual) in self.0.iter_mut().zip(&style.notes).zip(LICHESS_NOTES) {
            prepared.set(if own.is_empty() { usual } else { own });
        }
    }

    /// The length of a kind of note, less its values.
    #[inline(always)]
    pub fn text_len(&self, kind: usize) -> usize {
        self.0[kind].text_len
    }

    #[inline(always)]
    pub fn write(&self, values: Values, out: &mut Vec<u8>) {
        if let Some(kind) = values.note_kind() {
            self.0[kind].expand(values, out);
        }
    }
}
