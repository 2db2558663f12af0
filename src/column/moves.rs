//! The main lines. At `store` they are plain .p16 games. At `fast` each word becomes a byte:
//! the rank of its target in a built-in table, and which of the pieces that reach it moved.

use super::offsets::Offsets;
use super::part::{CUT_SHORT, Effort, PartReader, PartWriter, exactly};
use super::{Codec, Column, ColumnId, Extent, Fault, Level, Method};
use crate::game::{Board, Parts, Standard, Start, Variant, bare};
use crate::model::targets::{Context, RANKS};
use crate::word::{Color, Layout, Role, Square, Word};

/// The word is in a list of its own.
const ESCAPE: u8 = 255;
/// In the material column: nothing is known.
pub const ANY_MATERIAL: u8 = 255;

/// The pieces that a byte may name as the mover.
#[inline]
fn movers(board: &Board, to: Square) -> u64 {
    // The king's square for the four targets of castling, so that castling needs no escape.
    static CASTLERS: [u64; 64] = {
        let mut castlers = [0; 64];
        (castlers[16], castlers[48]) = (1 << 32, 1 << 32);
        (castlers[23], castlers[55]) = (1 << 39, 1 << 39);
        castlers
    };
    board.reachers(to) | CASTLERS[to.index()] & board.role(Role::King) & board.us()
}

/// The word for a move between two squares. A pawn that promotes becomes a queen.
#[inline]
fn usual_word(board: &Board, from: Square, to: Square) -> Word {
    Word::from_bits(
        Word::new(from, to).bits() | (u16::from(board.is_promotion(from, to)) * 3) << 12,
    )
}

/// The first four squares of a set, each as a set. Missing ones are empty.
#[inline]
fn first_four(mut set: u64) -> [u64; 4] {
    std::array::from_fn(|_| {
        let first = set & set.wrapping_neg();
        set ^= first;
        first
    })
}

pub struct MoveEncoder {
    method: Method,
    bytes: Vec<u8>,
    escaped: Vec<u16>,
    /// At `store` in the `san` layout, by game: 1 if it had to be written as `squares`.
    as_squares: Vec<u8>,
    material: Vec<u8>,
}

impl MoveEncoder {
    pub fn new(method: Method) -> MoveEncoder {
        MoveEncoder {
            method,
            bytes: Vec::new(),
            escaped: Vec::new(),
            as_squares: Vec::new(),
            material: Vec::new(),
        }
    }

    pub fn push(&mut self, game: &Parts) {
        let mut board = game.start.board();
        if self.method.level == Level::Store {
            let plain = bare::is_plain(&game.start, &game.words);
            bare::write(
                game,
                if plain { self.method.layout } else { Layout::Squares },
                &mut self.bytes,
            );
            self.as_squares.push(u8::from(!plain));
            game.words.iter().for_each(|&word| _ = board.play(word));
        } else {
            self.push_ranks(&game.words, &mut board);
        }
        let missing = |side| {
            16u32.checked_sub(board.color(side).count_ones()).filter(|&missing| missing < 16)
        };
        self.material.push(
            match (game.start.variant, missing(Color::White), missing(Color::Black)) {
                (Variant::Crazyhouse, ..) | (_, None, _) | (_, _, None) => ANY_MATERIAL,
                (_, Some(white), Some(black)) => (white << 4 | black) as u8,
            },
        );
    }

    fn push_ranks(&mut self, words: &[Word], board: &mut Board) {
        let (ranks, mut context) = (&*RANKS, Context::FIRST);
        self.bytes.extend(words.iter().enumerate().map(|(ply, &word)| {
            let (from, to) = (word.from(), word.to());
            let movers = movers(board, to);
            let before = first_four(movers & (from.bit() - 1));
            let place = before.iter().map(|&mover| u8::from(mover != 0)).sum::<u8>();
            let mut byte = ranks.of(context, to.seen_by(board.turn())) << 2 | place;
            if (movers & from.bit() == 0)
                | (place > 3)
                | (byte == ESCAPE)
                | (word != usual_word(board, from, to))
            {
                self.escaped.push(word.bits());
                byte = ESCAPE;
            }
            context = Context::after(board.play(word), to, board.turn(), ply + 1);
            byte
        }));
    }

    /// The moves, and each game's final material.
    pub fn finish(mut self) -> [Column; 2] {
        let mut writer = PartWriter::new(self.method.level);
        let moves = if self.method.level == Level::Store {
            if self.method.layout == Layout::San {
                self.bytes.append(&mut self.as_squares);
            }
            Column { id: ColumnId::Moves, codec: Codec::WORDS, bytes: self.bytes }
        } else {
            writer.run(&self.bytes, Effort::Symbols).numbers(&self.escaped).finish(ColumnId::Moves)
        };
        [moves, writer.run(&self.material, Effort::Symbols).finish(ColumnId::Material)]
    }
}

#[derive(Debug)]
pub enum Moves {
    Words {
        bytes: Vec<u8>,
        layout: Layout,
    },
    /// `escaped` holds each escape's ply in the block, and its word.
    Ranks {
        bytes: Vec<u8>,
        escaped: Vec<(usize, Word)>,
    },
}

impl Moves {
    pub fn decode(
        codec: Codec,
        bytes: Vec<u8>,
        method: Method,
        extent: Extent,
    ) -> Result<Moves, Fault> {
        match codec {
            Codec::WORDS => {
                let flags = if method.layout == Layout::San { extent.games } else { 0 };
                Ok(Moves::Words {
                    bytes: exactly(2 * (extent.games + extent.plies) + flags, bytes)?,
                    layout: method.layout,
                })
            }
            Codec::PARTS => {
                let mut input = PartReader::new(&bytes, extent.longest_part());
                let bytes = exactly(extent.plies, input.run(extent.plies)?)?;
                let plies: Vec<usize> = memchr::memchr_iter(ESCAPE, &bytes).collect();
                let words =
                    input.each(plies.len())?.into_iter().map(|bits| Word::from_bits(bits as u16));
                Ok(Moves::Ranks { bytes, escaped: plies.into_iter().zip(words).collect() })
            }
            unknown => Err(unknown.unknown(&ColumnId::Moves)),
        }
    }

    /// Passes a game's moves to `each`, with the board after the move, while it answers `true`.
    #[inline]
    pub fn replay(
        &self,
        game: usize,
        offsets: &Offsets,
        start: &Start,
        mut each: impl FnMut(Word, &Board) -> bool,
    ) -> Result<(), Fault> {
        let (plies, mut board) = (offsets.plies(game), start.board());
        match self {
            Moves::Words { bytes, layout } => {
                let is_san =
                    *layout == Layout::San && bytes[bytes.len() - offsets.games() + game] == 0;
                let (words, _) =
                    bytes[2 * (plies.start + game + 1)..2 * (plies.end + game + 1)].as_chunks();
                let mut position = Standard::START;
                for bits in words.iter().map(|&bytes| u16::from_le_bytes(bytes)) {
                    let word = match is_san {
                        true => {
                            bare::play(&mut position, bits, Layout::San).map_err(Fault::Corrupt)?
                        }
                        false => Word::from_bits(bits),
                    };
                    board.play(word);
                    if !each(word, &board) {
                        break;
                    }
                }
            }
            Moves::Ranks { bytes, escaped } => {
                let mut context = Context::FIRST;
                for (ply, &byte) in bytes[plies.clone()].iter().enumerate() {
                    let word = if byte == ESCAPE {
                        let place =
                            escaped.binary_search_by_key(&(plies.start + ply), |escape| escape.0);
                        escaped[place.or(Err(CUT_SHORT))?].1
                    } else {
                        let to = context.square(byte >> 2).seen_by(board.turn());
                        let from = first_four(movers(&board, to))[usize::from(byte & 3)];
                        usual_word(&board, Square::first(from), to)
                    };
                    context = Context::after(board.play(word), word.to(), board.turn(), ply + 1);
                    if !each(word, &board) {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}
