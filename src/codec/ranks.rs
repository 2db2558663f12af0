//! Moves at level `fast`. Each word becomes a byte: the rank of its target in a built-in table,
//! and which of the pieces that reach that target moved.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::part::{Effort, PartReader, PartWriter, exactly};
use super::{Column, ColumnId, Extent, Fault, Level};
use crate::codec::fast1::targets::{Context, RANKS};
use crate::game::ParsedGame;
use crate::rules::lanes::{self, Kernel, LANES, Played, Positions, Vector};
use crate::rules::{Board, RankKey, San, cpu};
use crate::word::{Bitboard, Color, Square, Word};

/// The word is in a list of its own. The two bytes before this one are castling.
const ESCAPE: u8 = RankKey::ESCAPE as u8;
const SHORT_CASTLING: u8 = RankKey::SHORT_CASTLING as u8;

#[derive(Default)]
pub struct RankEncoder {
    bytes: Vec<u8>,
    escaped: Vec<u16>,
}

impl RankEncoder {
    pub fn push(&mut self, words: &[Word], rank_keys: &[RankKey]) {
        let (ranks, mut context, start) = (RANKS.table(), Context::FIRST, self.bytes.len());
        self.bytes.resize(start + rank_keys.len(), 0);
        let mut has_escape = false;
        for (ply, (byte, &print)) in self.bytes[start..].iter_mut().zip(rank_keys).enumerate() {
            // A place of 253 or more has all the bits of a rank set already.
            *byte = ranks[context.place(print.key as u8)] << 2 | print.place as u8;
            // The bytes of castling are not to be had by a rank and a place.
            let is_taken = (*byte >= SHORT_CASTLING) & (print.place < 4);
            *byte |= u8::from(is_taken) * ESCAPE;
            has_escape |= *byte == ESCAPE;
            context = Context::after(print.key, ply + 1);
        }
        if has_escape {
            let escapes = memchr::memchr_iter(ESCAPE, &self.bytes[start..]);
            self.escaped.extend(escapes.map(|ply| words[ply].bits()));
        }
    }

    pub fn finish(self, level: Level) -> Column {
        let effort = if has_repeats(&self.bytes) { Effort::Names } else { Effort::Noise };
        PartWriter::new(level)
            .run(&self.bytes, effort)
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
pub struct Ranks {
    bytes: Vec<u8>,
    /// Each escape's ply in the block, and its word.
    escaped: Vec<(usize, Word)>,
}

impl Ranks {
    pub fn decode(mut input: PartReader<'_>, extent: Extent) -> Result<Ranks, Fault> {
        let bytes = exactly(extent.plies, input.run(extent.plies)?)?;
        let plies: Vec<usize> = memchr::memchr_iter(ESCAPE, &bytes).collect();
        let words = input.each(plies.len())?.into_iter().map(|bits| Word::from_bits(bits as u16));
        Ok(Ranks { bytes, escaped: plies.into_iter().zip(words).collect() })
    }

    /// Passes the moves of some plies to `each`, with the board after, while it answers `true`.
    #[inline]
    pub fn replay(
        &self,
        plies: Range<usize>,
        mut board: Board,
        mut each: impl FnMut(Word, &Board) -> bool,
    ) {
        cpu::tuned(
            #[inline(always)]
            || {
                let mut context = Context::FIRST;
                for (ply, &byte) in self.bytes[plies.clone()].iter().enumerate() {
                    let side = board.turn();
                    let (word, step) = if byte >= SHORT_CASTLING {
                        let word = self.rare_word(plies.start + ply, side);
                        (word, board.play(word))
                    } else {
                        let to = context.square(byte >> 2).seen_by(side);
                        board.play_reacher(nth(board.reachers(to), byte), to)
                    };
                    context = Context::after(RankKey::key(step, word.to().seen_by(side)), ply + 1);
                    if !each(word, &board) {
                        break;
                    }
                }
            },
        );
    }

    #[inline]
    fn rare_word(&self, ply: usize, side: Color) -> Word {
        match self.bytes[ply] {
            // `decode` has listed a word for each escape.
            ESCAPE => self.escaped[self.escaped.partition_point(|escape| escape.0 < ply)].1,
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

/// The words and texts of a run of games, worked out eight games at a time.
/// `Ranks::replay` and `Standard::name_all` are its plain twin, and do the games that it cannot.
#[derive(Debug, Default)]
pub struct Spelled {
    plies: Range<usize>,
    /// By ply. A game's first word is null unless the game was settled.
    words: Vec<Word>,
    sans: Vec<San>,
    rows: Vec<[[u64; LANES]; 2]>,
}

impl Spelled {
    /// The longest game that is worth a lane.
    const LONGEST: usize = 1000;

    /// `games` are the plies of games from the usual position, all within `plies`.
    pub fn renew(&mut self, ranks: &Ranks, plies: Range<usize>, mut games: Vec<Range<usize>>) {
        games.retain(|game| lanes::are_quicker() && (1..=Spelled::LONGEST).contains(&game.len()));
        lanes::sort_by_length(&mut games, |game| game.len());
        self.words.clear();
        self.words.resize(plies.len(), Word::NULL);
        self.sans.resize(plies.len(), San::default());
        self.plies = plies;
        for games in games.chunks(LANES) {
            lanes::run(Group { spelled: self, bytes: &ranks.bytes, games });
        }
    }

    pub fn covers(&self, plies: &Range<usize>) -> bool {
        self.plies.start <= plies.start && plies.end <= self.plies.end
    }

    /// Fills in a game's words and their texts, if it has them.
    pub fn fill(&self, plies: Range<usize>, parts: &mut ParsedGame) -> bool {
        let here =
            plies.start.wrapping_sub(self.plies.start)..plies.end.wrapping_sub(self.plies.start);
        let Some(words @ [first, ..]) = self.words.get(here.clone()) else { return false };
        if *first != Word::NULL {
            words.clone_into(&mut parts.words);
            self.sans[here].clone_into(&mut parts.trace.sans);
        }
        *first != Word::NULL
    }
}

struct Group<'a> {
    spelled: &'a mut Spelled,
    bytes: &'a [u8],
    /// The longest first.
    games: &'a [Range<usize>],
}

#[inline(always)]
fn play<V: Vector>(positions: &mut Positions<V>, side: Color, bytes: V, squares: V) -> Played<V> {
    let castles = (bytes + (256 - u64::from(SHORT_CASTLING))) & 256;
    let target = positions.target(side, squares ^ (7 * side as u64), castles, bytes & 2);
    let (set, past_one) = (target.reachers, target.reachers & (target.reachers - 1));
    let set = (bytes & 2).pick(past_one & (past_one - 1), set);
    let set = set & (set - (bytes & 1));
    let played = positions.play(side, target, set & (V::splat(0) - set));
    Played { unsettled: played.unsettled | (bytes + 1) & 256, ..played }
}

impl Kernel for Group<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        /// Marks a lane that has not ended, beside its byte.
        const LIVE: u64 = 1 << 16;
        let Group { spelled: Spelled { plies, words, sans, rows }, bytes, games } = self;
        rows.clear();
        rows.resize(games[0].len(), [[0; LANES]; 2]);
        for (lane, game) in games.iter().enumerate().take(LANES) {
            rows.iter_mut()
                .zip(&bytes[game.clone()])
                .for_each(|(row, &byte)| row[0][lane] = LIVE | u64::from(byte));
        }
        let (mut positions, mut running, mut is_mated) =
            (Positions::<V>::start(), games.len(), [false; LANES]);
        let (mut keys, mut unsettled) = (V::splat(Context::FIRST_KEY.into()), V::splat(0));
        for (ply, row) in rows.iter_mut().enumerate() {
            let (live, bytes) = (V::load(row[0]) & LIVE, V::load(row[0]) & 255);
            let squares = Context::squares(keys, ply, bytes >> 2);
            let (played, next) = match ply % 2 {
                0 => (play(&mut positions, Color::White, bytes, squares), Color::Black),
                _ => (play(&mut positions, Color::Black, bytes, squares), Color::White),
            };
            (keys, unsettled) = (played.key, unsettled | live.then(played.unsettled));
            *row = [played.word.store(), played.san.store()];
            while running > 0 && games[running - 1].len() == ply + 1 {
                running -= 1;
                is_mated[running] = positions.is_mated(next, running);
            }
        }
        let unsettled = unsettled.store();
        for (lane, game) in
            games.iter().enumerate().take(LANES).filter(|&(lane, _)| unsettled[lane] == 0)
        {
            let here = game.start - plies.start..game.end - plies.start;
            for ((word, san), row) in
                words[here.clone()].iter_mut().zip(&mut sans[here.clone()]).zip(&*rows)
            {
                (*word, *san) =
                    (Word::from_bits(row[0][lane] as u16), San::from_bits(row[1][lane]));
            }
            if is_mated[lane] {
                sans[here.end - 1].make_mate();
            }
        }
    }
}
