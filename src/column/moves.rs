//! The main lines. At `store` they are plain .p16 games. At `fast` each word becomes a byte:
//! the rank of its target in a built-in table, and which of the pieces that reach it moved.

use std::hint::select_unpredictable;

use super::offsets::Offsets;
use super::part::{Effort, PartReader, PartWriter, exactly};
use super::{Codec, Column, ColumnId, Extent, Fault, Level, Method};
use crate::game::{Board, Parts, Print, Rules, San, Standard, Start, Variant, bare, cpu};
use crate::model::targets::{Context, RANKS};
use crate::word::{Color, Layout, Square, Word};

/// The word is in a list of its own.
const ESCAPE: u8 = 255;
/// In the material column: nothing is known.
pub const ANY_MATERIAL: u8 = 255;

/// The square at a place from 0 to 3 in a set.
#[inline(always)]
fn nth(set: u64, place: u8) -> Square {
    let past_two = set & set.wrapping_sub(1);
    let set = select_unpredictable(place & 2 == 0, set, past_two & past_two.wrapping_sub(1));
    Square::first(set & set.wrapping_sub(u64::from(place & 1)))
}

pub struct MoveEncoder {
    method: Method,
    bytes: Vec<u8>,
    escaped: Vec<u16>,
    /// At `store` in the `san` layout, by game: 1 if it had to be written as `squares`.
    as_squares: Vec<u8>,
    material: Vec<u8>,
    prints: Vec<Print>,
}

impl MoveEncoder {
    pub fn new(method: Method) -> MoveEncoder {
        MoveEncoder {
            method,
            bytes: Vec::new(),
            escaped: Vec::new(),
            as_squares: Vec::new(),
            material: Vec::new(),
            prints: Vec::new(),
        }
    }

    pub fn push(&mut self, game: &Parts) {
        let mut prints = &game.trace.prints;
        let pieces = if game.start.is_usual() && prints.len() == game.words.len() {
            let (pairs, last) = prints.as_chunks();
            let add = |[white, black]: [u32; 2], [first, second]: &[Print; 2]| {
                [white + u32::from(first.captures()), black + u32::from(second.captures())]
            };
            let [white, black] =
                pairs.iter().fold([last.first().map_or(0, |last| last.captures().into()), 0], add);
            [16 - black, 16 - white]
        } else {
            let mut board = game.start.board();
            self.prints.clear();
            self.prints.extend(game.words.iter().map(|&word| Print::play(&mut board, word)));
            prints = &self.prints;
            [Color::White, Color::Black].map(|side| board.color(side).count_ones())
        };
        self.material.push(match (game.start.variant, pieces) {
            (Variant::Crazyhouse, _) => ANY_MATERIAL,
            (_, [white @ 1..=16, black @ 1..=16]) => ((16 - white) << 4 | (16 - black)) as u8,
            _ => ANY_MATERIAL,
        });
        if self.method.level == Level::Store {
            let plain = bare::is_plain(&game.start, &game.words);
            bare::write(
                game,
                if plain { self.method.layout } else { Layout::Squares },
                &mut self.bytes,
            );
            return self.as_squares.push(u8::from(!plain));
        }
        let (ranks, mut context, start) = (&*RANKS, Context::FIRST, self.bytes.len());
        self.bytes.extend(prints.iter().zip(1..).map(|(&print, next_ply)| {
            let rank = ranks.of(
                std::mem::replace(&mut context, Context::after(print, next_ply)),
                Square::new(print.key as u8),
            );
            if print.place > 3 { ESCAPE } else { rank << 2 | print.place as u8 }
        }));
        let escapes = memchr::memchr_iter(ESCAPE, &self.bytes[start..]);
        self.escaped.extend(escapes.map(|ply| game.words[ply].bits()));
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
            writer.run(&self.bytes, Effort::Noise).numbers(&self.escaped).finish(ColumnId::Moves)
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
            Moves::Ranks { bytes, escaped } => cpu::tuned(
                #[inline(always)]
                || {
                    let mut context = Context::FIRST;
                    for (ply, &byte) in bytes[plies.clone()].iter().enumerate() {
                        let word = if byte == ESCAPE {
                            escape(escaped, plies.start + ply)
                        } else {
                            let to = context.square(byte >> 2).seen_by(board.turn());
                            board.usual_word(
                                nth(board.movers(board.turn(), to, board.reachers(to)), byte),
                                to,
                            )
                        };
                        let seen_target = word.to().seen_by(board.turn());
                        context =
                            Context::after(Print::of(board.play(word), seen_target, 0), ply + 1);
                        if !each(word, &board) {
                            break;
                        }
                    }
                },
            ),
        }
        Ok(())
    }

    /// Fills in a game's words and their texts in one pass. Returns whether it could.
    pub fn spell(&self, game: usize, offsets: &Offsets, parts: &mut Parts) -> bool {
        let (Moves::Ranks { bytes, escaped }, true) = (self, parts.start.is_usual()) else {
            return false;
        };
        let (plies, mut position, mut context) =
            (offsets.plies(game), Standard::START, Context::FIRST);
        parts.words.resize(plies.len(), Word::NULL);
        parts.trace.sans.resize(plies.len(), San::default());
        let filled = parts.words.iter_mut().zip(&mut parts.trace.sans);
        cpu::tuned(
            #[inline(always)]
            || {
                for (ply, (&byte, (word, san))) in
                    bytes[plies.clone()].iter().zip(filled).enumerate()
                {
                    let (board, side) = (position.board(), position.turn());
                    let to = context.square(byte >> 2).seen_by(side);
                    let sight = board.sight(side, to);
                    let from = nth(board.movers(side, to, sight.reachers), byte);
                    // A king that castles is not among the reachers of its target.
                    let step = if (byte == ESCAPE)
                        | (sight.reachers & from.bit() == 0)
                        | board.is_rare_pawn_move(from, to)
                    {
                        *word = if byte == ESCAPE {
                            escape(escaped, plies.start + ply)
                        } else {
                            board.usual_word(from, to)
                        };
                        position.play_rare(*word)
                    } else {
                        *word = Word::new(from, to);
                        position.play_plain(side, from, to, sight)
                    };
                    *san = step.1;
                    context =
                        Context::after(Print::of(step.0, word.to().seen_by(side), 0), ply + 1);
                }
            },
        );
        position.sign_last(parts.trace.sans.last_mut());
        true
    }
}

/// The word of an escaped ply. `Moves::decode` has listed one for each.
#[cold]
fn escape(escaped: &[(usize, Word)], ply: usize) -> Word {
    escaped[escaped.partition_point(|escape| escape.0 < ply)].1
}
