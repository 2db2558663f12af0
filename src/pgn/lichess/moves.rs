//! The scanner's second pass: it guesses each move from its letters, checks that it is legal,
//! and accepts it only if the renderer would write those same letters.

use std::hint::select_unpredictable;

use crate::game::attacks::FILE_A;
use crate::game::style::Notation;
use crate::game::{Parts, Position, Print, Rules, San, Standard, cpu};
use crate::pgn::parse_move;
use crate::word::{Color, Role, Square, Word};

/// What a game's moves showed of its notation. The first move that shows one settles it.
#[derive(Default)]
pub struct Shown(pub Option<Notation>);

impl Shown {
    /// Whether `written` is the text of a move whose standard text is `san`.
    fn agrees(&mut self, written: San, san: San, word: Word) -> bool {
        let long = san.with_square(word.from());
        if long == san {
            return written == san;
        }
        let shown = if written == long { Notation::SanWithSquares } else { Notation::San };
        *self.0.get_or_insert(shown) == shown && (written == long || written == san)
    }
}

fn find(position: &impl Rules, written: San) -> Option<Word> {
    position.find(parse_move(&written.padded()[..written.len()])?).ok()
}

/// Fills in the words of a game under any rules.
pub fn play_any(mut position: Position, moves: &[San], game: &mut Parts) -> Option<Shown> {
    let mut shown = Shown::default();
    for &written in moves {
        let word = find(&position, written)?;
        game.words.push(shown.agrees(written, position.play(word)?, word).then_some(word)?);
    }
    Some(shown)
}

/// Fills in the words and prints of a game of standard chess from the usual position.
pub fn play_standard(moves: &[San], game: &mut Parts) -> Option<Shown> {
    let mut player = Player { position: Standard::START, shown: Shown::default() };
    game.words.resize(moves.len(), Word::NULL);
    game.trace.prints.resize(moves.len(), Print::default());
    let Some((&last, moves)) = moves.split_last() else { return Some(player.shown) };
    let (words, prints) =
        (&mut game.words[..moves.len() + 1], &mut game.trace.prints[..moves.len() + 1]);
    cpu::tuned(
        #[inline(always)]
        || {
            // Written out for each side, so that all that depends on the side is a constant.
            let (pairs, rest) = moves.as_chunks();
            let filled = words.as_chunks_mut::<2>().0.iter_mut().zip(prints.as_chunks_mut::<2>().0);
            for (&[white, black], (words, prints)) in pairs.iter().zip(filled) {
                (words[0], prints[0]) = player.play(Color::White, white)?;
                (words[1], prints[1]) = player.play(Color::Black, black)?;
            }
            // A legal reply has proved that each earlier check was no mate.
            for (&written, ply) in rest.iter().chain([&last.without_mate()]).zip(2 * pairs.len()..)
            {
                (words[ply], prints[ply]) = player.play(player.position.turn(), written)?;
            }
            Some(())
        },
    )?;
    (player.position.is_mated() == (last != last.without_mate())).then_some(player.shown)
}

struct Player {
    position: Standard,
    shown: Shown,
}

/// What the first letter of a move says.
#[derive(Clone, Copy)]
struct Opener {
    /// The squares that the mover may come from.
    origins: u64,
    role: Role,
    /// The bits of text before the target, unless the move captures.
    skip: u8,
}

static OPENERS: [Opener; 256] = {
    let (mut openers, mut number) = ([Opener { origins: 0, role: Role::Pawn, skip: 0 }; 256], 0);
    while number < 8 {
        openers[b'a' as usize + number].origins = FILE_A << (8 * number);
        if number > 0 && number < Role::ALL.len() {
            let role = Role::ALL[number];
            openers[role.letter() as usize] = Opener { origins: !0, role, skip: 8 };
        }
        number += 1;
    }
    openers
};

impl Player {
    /// Plays a move whose sign is `+` even for mate. After `None` the position means nothing.
    #[inline(always)]
    fn play(&mut self, side: Color, written: San) -> Option<(Word, Print)> {
        const CHECK: u64 = (b'+' as u64) << 16;
        let letters = u64::from_le_bytes(written.padded());
        let (opener, captures) =
            (&OPENERS[usize::from(letters as u8)], (letters >> 8) as u8 == b'x');
        let target = letters.wrapping_shr(select_unpredictable(captures, 16, opener.skip.into()));
        // Of a square's name this leaves its file and rank, and no other bit.
        let target = target.wrapping_sub(u16::from_le_bytes(*b"a1").into());
        let (to, sign) =
            (Square::new((target.wrapping_mul(8 << 8 | 1) >> 8) as u8), target & !0x0707);
        if sign & !CHECK != 0 {
            return self.play_rare(written);
        }
        let board = self.position.board();
        let sight = board.sight(side, to);
        let origins = sight.reachers & board.role(opener.role) & opener.origins;
        let from = Square::first(origins);
        let targets = select_unpredictable(captures, board.color(side.other()), !board.occupied());
        if origins != from.bit() || targets & to.bit() == 0 || board.is_rare_pawn_move(from, to) {
            return self.play_rare(written);
        }
        let place = (board.movers(side, to, sight.reachers) & (origins - 1)).count_ones();
        if !self.position.is_safe_for(side, from, to) {
            return None;
        }
        let checks = self.position.advance_plain(side, from, to, sight);
        let print = Print::new(opener.role as u8, captures, to.seen_by(side), place);
        (sign == u64::from(checks) * CHECK).then_some((Word::new(from, to), print))
    }

    /// Castling, promotions, en passant, and moves that two like pieces reach.
    #[inline(never)]
    fn play_rare(&mut self, written: San) -> Option<(Word, Print)> {
        cpu::tuned(
            #[inline(always)]
            || {
                let is_short_castling = written == const { San::new(b"O-O") };
                let word = if is_short_castling {
                    self.position.castling(false)
                } else {
                    find(&self.position, written)
                }?;
                let (place, side) =
                    (Print::place(self.position.board(), word), self.position.turn());
                let (step, san) = self.position.play_rare(word);
                self.shown
                    .agrees(written, san, word)
                    .then(|| (word, Print::of(step, word.to().seen_by(side), place)))
            },
        )
    }
}
