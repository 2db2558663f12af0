//! The main lines, and each game's final material. At `store` they are plain .p16 games,
//! at `fast` they are `ranks`, and at `best` they are `modelled` unless that is larger.

use super::modelled::Modelled;
use super::offsets::Offsets;
use super::part::{Effort, PartReader, PartWriter, exactly};
use super::ranks::{RankEncoder, Ranks, Spelled};
use super::starts::Starts;
use super::{Codec, Column, ColumnId, Extent, Fault, Level, Method};
use crate::game::{ParsedGame, bare};
use crate::rules::{Board, RankKey, Standard, Variant, cpu};
use crate::word::{Color, Layout, Word};

/// In the material column: nothing is known.
pub const ANY_MATERIAL: u8 = 255;

#[derive(Default)]
pub struct MoveEncoder {
    method: Method,
    words: Vec<u8>,
    /// At `store` in the `san` layout, by game: 1 if it had to be written as `squares`.
    as_squares: Vec<u8>,
    ranks: RankEncoder,
    material: Vec<u8>,
    rank_keys: Vec<RankKey>,
}

impl MoveEncoder {
    pub fn new(method: Method) -> MoveEncoder {
        MoveEncoder { method, ..MoveEncoder::default() }
    }

    pub fn push(&mut self, game: &ParsedGame) {
        let Method { level, layout } = self.method;
        let (mut rank_keys, mut board) = (&game.trace.rank_keys, None);
        if !game.start.is_usual() || rank_keys.len() != game.words.len() {
            let board = board.insert(game.start.board());
            self.rank_keys.clear();
            cpu::tuned(
                #[inline(always)]
                || self.rank_keys.extend(game.words.iter().map(|&word| RankKey::play(board, word))),
            );
            rank_keys = &self.rank_keys;
        }
        // At `best` the material would be a fortieth of the archive.
        if level != Level::Best {
            let on_board =
                |board: Board| [Color::White, Color::Black].map(|side| board.color(side).count());
            let pieces = board.map_or_else(|| pieces_left(rank_keys), on_board);
            self.material.push(match (game.start.variant, pieces) {
                (Variant::Crazyhouse, _) => ANY_MATERIAL,
                (_, [white @ 1..=16, black @ 1..=16]) => ((16 - white) << 4 | (16 - black)) as u8,
                _ => ANY_MATERIAL,
            });
        }
        if level == Level::Store {
            let plain = bare::is_plain(&game.start, &game.words);
            bare::write(game, if plain { layout } else { Layout::Squares }, &mut self.words);
            self.as_squares.push(u8::from(!plain));
        } else {
            self.ranks.push(&game.words, rank_keys);
        }
    }

    /// The moves, and the material if it is kept.
    pub fn finish(mut self) -> Vec<Column> {
        let level = self.method.level;
        let moves = if level == Level::Store {
            if self.method.layout == Layout::San {
                self.words.append(&mut self.as_squares);
            }
            Column { id: ColumnId::Moves, codec: Codec::WORDS, bytes: self.words }
        } else {
            self.ranks.finish(level)
        };
        let material =
            || PartWriter::new(level).run(&self.material, Effort::Noise).finish(ColumnId::Material);
        std::iter::once(moves).chain((level != Level::Best).then(material)).collect()
    }
}

/// White's and Black's, after a game from the usual position.
fn pieces_left(rank_keys: &[RankKey]) -> [u32; 2] {
    let (pairs, last) = rank_keys.as_chunks::<2>();
    let count =
        |side: usize| pairs.iter().map(|pair| u32::from(pair[side].captures())).sum::<u32>();
    [16 - count(1), 16 - count(0) - u32::from(last.iter().any(|print| print.captures()))]
}

pub enum Moves {
    Modelled(Box<Modelled>),
    Words {
        bytes: Vec<u8>,
        layout: Layout,
    },
    /// `next` is the game after the last that was spelled.
    Ranks {
        ranks: Ranks,
        spelled: Spelled,
        next: Option<usize>,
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
                let ranks = Ranks::decode(PartReader::new(&bytes, extent.longest_part()), extent)?;
                Ok(Moves::Ranks { ranks, spelled: Spelled::default(), next: None })
            }
            Codec::MODEL => Ok(Moves::Modelled(Box::new(Modelled::new(&bytes, extent)?))),
            unknown => Err(unknown.unknown(&ColumnId::Moves)),
        }
    }

    /// Passes a game's moves to `each`, with the board after the move, while it answers `true`.
    #[inline]
    pub fn replay(
        &mut self,
        game: usize,
        offsets: &Offsets,
        starts: &Starts,
        mut each: impl FnMut(Word, &Board) -> bool,
    ) -> Result<(), Fault> {
        let (plies, mut board) = (offsets.plies(game), starts.of(game).board());
        let mut play = |word| {
            board.play(word);
            each(word, &board)
        };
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
                    if !play(word) {
                        break;
                    }
                }
            }
            Moves::Modelled(moves) => {
                _ = moves.words(game, offsets, starts)?.iter().all(|&word| play(word))
            }
            Moves::Ranks { ranks, .. } => ranks.replay(plies, board, each),
        }
        Ok(())
    }

    /// Fills in a game's words and their texts the quick way, which pays only for a reader who
    /// takes one game after another. Returns whether it did.
    pub fn spell(
        &mut self,
        game: usize,
        offsets: &Offsets,
        starts: &Starts,
        parts: &mut ParsedGame,
    ) -> bool {
        const BATCH: usize = 192;
        let Moves::Ranks { ranks, spelled, next } = self else { return false };
        let plies = offsets.plies(game);
        if next.replace(game + 1) == Some(game) && !spelled.covers(&plies) {
            let games = game..offsets.games().min(game + BATCH);
            let all = plies.start..offsets.plies(games.end - 1).end;
            let usual = games.filter(|&game| starts.of(game).is_usual());
            spelled.renew(ranks, all, usual.map(|game| offsets.plies(game)).collect());
        }
        spelled.fill(plies, parts)
    }
}
