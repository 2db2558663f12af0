//! Moves as bytes. The high six bits are the rank of the move's target in a built-in table, and the
//! low two are the mover's place among `Board::reachers`. Bytes 253 to 255 have meanings of their
//! own.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::bounds::GameBounds;
use super::san_batch::{RankColumn, SanBatch};
use super::targets::{Context, RANKS};
use crate::part::{Effort, PartReader, PartWriter, exactly};
use crate::{Column, ColumnId, DecodeResult, Extent, Packing};
use p16_chess::game::ParsedGame;
use p16_chess::rules::{Board, RankKey, Step, TargetView, cpu};
use p16_chess::word::{Bitboard, Color, Square, Word};

/// The move's word is in a list of its own.
const ESCAPE: u8 = RankKey::ESCAPE as u8;
/// 253 is short castling, and 254 long.
const SHORT_CASTLING: u8 = RankKey::SHORT_CASTLING as u8;

/// The byte of a move whose target has this rank.
#[inline(always)]
pub fn byte_of(rank: u8, key: RankKey) -> u8 {
    // A place of 253 or more has all the bits of a rank set already.
    let place = key.place as u8;
    let byte = rank << 2 | place;
    // A ranked move whose byte would read as castling is escaped.
    byte | (u8::from((byte >= SHORT_CASTLING) & (place < 4)) * ESCAPE)
}

/// Appends the bytes of some moves of a line in a note. There, a word follows its escape at once.
pub fn put_words(words: &[Word], bytes: &[u8], out: &mut Vec<u8>) {
    let mut copied = 0;
    for escape in memchr::memchr_iter(ESCAPE, bytes) {
        out.extend_from_slice(&bytes[copied..=escape]);
        out.extend(words[escape].bits().to_le_bytes());
        copied = escape + 1;
    }
    out.extend_from_slice(&bytes[copied..]);
}

/// Takes one move of those that `put_words` wrote, with the view of its target.
#[inline(always)]
pub fn take_word(bytes: &mut &[u8], context: Context, board: &Board) -> Option<(Word, TargetView)> {
    let word = match *bytes.split_off_first()? {
        ESCAPE => Word::from_bits(u16::from_le_bytes(*bytes.split_off(..2)?.as_array()?)),
        byte @ SHORT_CASTLING.. => Word::castling(board.turn(), byte != SHORT_CASTLING),
        byte => {
            let to = context.square(byte >> 2).seen_by(board.turn());
            let view = board.view(board.turn(), to);
            return Some((board.usual_word(nth(view.reachers, byte), to), view));
        }
    };
    Some((word, board.view(board.turn(), word.to())))
}

#[derive(Default)]
pub struct RankEncoder {
    bytes: Vec<u8>,
    escaped: Vec<u16>,
}

impl RankEncoder {
    pub fn push(&mut self, words: &[Word], rank_keys: &[RankKey]) {
        let start = self.bytes.len();
        self.bytes.resize(start + rank_keys.len(), 0);
        let bytes = &mut self.bytes[start..];
        RANKS.of_game(rank_keys, bytes);
        let mut has_escape = false;
        for (byte, rank_key) in bytes.iter_mut().zip(rank_keys) {
            *byte = byte_of(*byte, *rank_key);
            has_escape |= *byte == ESCAPE;
        }
        if has_escape {
            let escapes = memchr::memchr_iter(ESCAPE, &self.bytes[start..]);
            self.escaped.extend(escapes.map(|ply| words[ply].bits()));
        }
    }

    pub fn finish(self, packing: &'static Packing) -> Column {
        let effort = if has_repeats(&self.bytes) { Effort::Names } else { Effort::Noise };
        PartWriter::new(packing)
            .byte_list(&self.bytes, effort)
            .numbers(&self.escaped)
            .finish(ColumnId::Moves)
    }
}

/// Whether a few samples suggest that long lines recur, as in engine matches and opening books.
/// In people's games they do not, and a search for them would be time lost.
fn has_repeats(bytes: &[u8]) -> bool {
    const SAMPLE: usize = 12;
    let recurs = |&eighth: &usize| {
        let (before, rest) = bytes.split_at(bytes.len() * eighth / 8);
        rest.get(..SAMPLE).is_some_and(|sample| memchr::memmem::find(before, sample).is_some())
    };
    (2..8).filter(recurs).count() > 1
}

#[derive(Debug)]
pub struct RankDecoder {
    column: RankColumn,
    batch: SanBatch,
    /// The game after the last one that `fill_with_san` was asked for.
    next_game: Option<usize>,
}

impl RankDecoder {
    pub fn new(mut input: PartReader<'_>, extent: Extent) -> DecodeResult<RankDecoder> {
        let bytes = exactly(extent.plies, input.byte_list(extent.plies)?)?;
        let plies: Vec<usize> = memchr::memchr_iter(ESCAPE, &bytes).collect();
        let words = input.each(plies.len())?.into_iter().map(|bits| Word::from_bits(bits as u16));
        let escaped = plies.into_iter().zip(words).collect();
        Ok(RankDecoder {
            column: RankColumn { bytes, escaped },
            batch: SanBatch::default(),
            next_game: None,
        })
    }

    /// Fills in a game's words and their SAN from a batch, and returns whether it did. A batch pays
    /// off only for a reader who takes one game after another, so no other gets one.
    pub fn fill_with_san(
        &mut self,
        game: usize,
        bounds: GameBounds<'_>,
        parsed: &mut ParsedGame,
    ) -> bool {
        const BATCH_GAMES: usize = 192;
        if self.next_game.replace(game + 1) == Some(game) && !self.batch.covers(game) {
            let games = game..bounds.offsets.games().min(game + BATCH_GAMES);
            self.batch.decode(&self.column, games, bounds);
        }
        self.batch.fill(game, parsed)
    }

    /// Passes the moves of some plies to `each`, with the board after, while it answers `true`.
    #[inline]
    pub fn replay(
        &self,
        plies: Range<usize>,
        mut board: Board,
        mut each: impl FnMut(Word, Step, &Board) -> bool,
    ) {
        cpu::tuned(
            #[inline(always)]
            || {
                let mut context = Context::FIRST;
                for (ply, &byte) in self.column.bytes[plies.clone()].iter().enumerate() {
                    let side = board.turn();
                    let (word, step) = if byte >= SHORT_CASTLING {
                        let word = self.rare_word(plies.start + ply, side);
                        (word, board.play(word))
                    } else {
                        let to = context.square(byte >> 2).seen_by(side);
                        board.play_reacher(nth(board.reachers(to), byte), to)
                    };
                    context = Context::after(RankKey::key(step, word.to().seen_by(side)), ply + 1);
                    if !each(word, step, &board) {
                        break;
                    }
                }
            },
        );
    }

    #[inline]
    fn rare_word(&self, ply: usize, side: Color) -> Word {
        match self.column.bytes[ply] {
            // `new` has listed a word for each escape.
            ESCAPE => self.column.escaped(ply).unwrap_or(Word::NULL),
            castling => Word::castling(side, castling != SHORT_CASTLING),
        }
    }
}

/// The square at a place from 0 to 3 in a set.
#[inline(always)]
fn nth(set: Bitboard, place: u8) -> Square {
    let set = select_unpredictable(place & 2 == 0, set, set.without_first().without_first());
    // Subtracting 1 drops one more square, and subtracting 0 drops none.
    Bitboard(set.0 & set.0.wrapping_sub(u64::from(place & 1))).first()
}
