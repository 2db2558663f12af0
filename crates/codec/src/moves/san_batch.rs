//! Decodes ranked moves to words and SAN, several games at a time in vector lanes.
//! `RankDecoder::replay` and `Standard::name_all` do the same for one game, and take over any game
//! that the lanes do not settle.

use std::hint::cold_path;
use std::ops::Range;

use super::bounds::GameBounds;
use super::targets::Context;
use p16_chess::game::ParsedGame;
use p16_chess::rules::lanes::{
    self, Kernel, LANES, LaneEnd, LaneStart, Positions, Simd, Vector, bit,
};
use p16_chess::rules::{RankKey, San};
use p16_chess::word::{Color, Word};

/// The moves of a block.
#[derive(Debug)]
pub struct RankColumn {
    pub bytes: Vec<u8>,
    /// Each escape's ply in the block, and its word.
    pub escaped: Vec<(usize, Word)>,
}

impl RankColumn {
    /// The word of a ply whose byte is an escape.
    #[inline(never)]
    pub fn escaped(&self, ply: usize) -> Option<Word> {
        let place = self.escaped.binary_search_by_key(&ply, |escape| escape.0);
        place.ok().map(|place| self.escaped[place].1)
    }
}

/// One ply of eight games.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Row {
    words: [u64; LANES],
    sans: [u64; LANES],
}

/// Where the lanes have left a game.
#[derive(Clone, Debug)]
struct Decoded {
    rows: Range<usize>,
    lane: usize,
    end: LaneEnd,
}

/// The words and SAN of consecutive games.
#[derive(Debug, Default)]
pub struct SanBatch {
    first_game: usize,
    /// From `first_game` on. `None` if the lanes did not settle the game.
    games: Vec<Option<Decoded>>,
    /// It only ever grows, so that it is not zeroed for each batch.
    rows: Vec<Row>,
    /// By ply, the bytes of the eight games that are being played.
    bytes: Vec<[u8; LANES]>,
}

impl SanBatch {
    /// A longer game would leave the other lanes idle for too long.
    const MAX_PLIES: usize = 1000;

    /// Replaces the batch by these games of a block.
    pub fn decode(&mut self, column: &RankColumn, games: Range<usize>, bounds: GameBounds<'_>) {
        self.first_game = games.start;
        self.games.clear();
        self.games.resize(games.len(), None);
        let usual = games.filter(|&game| lanes::are_quicker() && bounds.starts.of(game).is_usual());
        let mut games: Vec<(usize, Range<usize>)> =
            usual.map(|game| (game, bounds.offsets.plies(game))).collect();
        games.retain(|(_, plies)| (1..=SanBatch::MAX_PLIES).contains(&plies.len()));
        lanes::sort_by_length(&mut games, |(_, plies)| plies.len());
        let mut first_row = 0;
        for games in games.chunks(LANES) {
            let end = first_row + games[0].1.len().next_multiple_of(2);
            self.rows.resize(self.rows.len().max(end), Row::default());
            lanes::run(DecodeKernel { batch: self, column, games, first_row });
            first_row = end;
        }
    }

    pub fn covers(&self, game: usize) -> bool {
        game.wrapping_sub(self.first_game) < self.games.len()
    }

    /// Fills in a game's words and SAN if the batch has them, and returns whether it does.
    pub fn fill(&self, game: usize, parsed: &mut ParsedGame) -> bool {
        let Some(Some(decoded)) = self.games.get(game.wrapping_sub(self.first_game)) else {
            return false;
        };
        let (rows, lane) = (&self.rows[decoded.rows.clone()], decoded.lane % LANES);
        let (words, sans) = (&mut parsed.words, &mut parsed.trace.sans);
        words.clear();
        words.extend(rows.iter().map(|row| Word::from_bits(row.words[lane] as u16)));
        sans.clear();
        sans.extend(rows.iter().map(|row| San::from_bits(row.sans[lane])));
        sans.last_mut().filter(|_| decoded.end.is_mate()).into_iter().for_each(San::make_mate);
        parsed.trace.end = Some(decoded.end);
        true
    }
}

struct DecodeKernel<'a> {
    batch: &'a mut SanBatch,
    column: &'a RankColumn,
    /// At most `LANES` games with their plies in the block, the longest first.
    games: &'a [(usize, Range<usize>)],
    first_row: usize,
}

/// The games of one vector, as they are played. Their moves were proved legal when they were packed.
struct Progress<'a, S: Simd> {
    positions: Positions<S>,
    column: &'a RankColumn,
    /// The games that have not ended.
    running: &'a [(usize, Range<usize>)],
    /// The vector's first lane in a `Row`.
    first: usize,
    /// The next ply's bytes, and the squares that their ranks stand for.
    bytes: Vector<S>,
    targets: Vector<S>,
    unsettled: Vector<S>,
}

impl<S: Simd> Progress<'_, S> {
    /// Takes up the bytes of a ply, given the keys of the moves before.
    #[inline(always)]
    fn look_ahead(&mut self, ply: usize, bytes: [u8; LANES], keys: Vector<S>) {
        let lanes = Vector::from_fn(keys.simd(), |lane| (self.first + lane) as u64);
        self.bytes = lanes.look_up(bytes);
        self.targets = Context::squares(keys, ply, self.bytes >> 2);
    }

    /// The word of each lane whose byte is an escape.
    #[inline(always)]
    fn escaped(&self, ply: usize) -> Vector<S> {
        let mut words = [0; LANES];
        for (word, (_, plies)) in words.iter_mut().zip(self.running) {
            *word = self.column.escaped(plies.start + ply).map_or(0, |word| word.bits().into());
        }
        Vector::load(self.bytes.simd(), &words)
    }

    #[inline(always)]
    fn play(&mut self, side: Color, ply: usize, next_bytes: [u8; LANES], row: &mut Row) {
        let bytes = self.bytes;
        // Adding `256 - n` sets bit 8 in a byte that is at least `n`.
        let is_escape = (bytes + 1) & 256;
        let castles = (bytes + (256 - u64::from(RankKey::SHORT_CASTLING))) & 256 ^ is_escape;
        let mut square = self.targets ^ (7 * side as u64);
        let mut escaped = None;
        if is_escape.any() {
            cold_path();
            let words = *escaped.insert(self.escaped(ply));
            square = is_escape.pick(words >> 6 & 63, square);
        }
        // Bit 1 tells long castling, 254, from short, 253.
        let target = self.positions.target(side, square, castles, bytes & 2);
        // The low two bits say how many reachers to skip, and the lowest of the rest is the mover.
        let past_one = target.reachers & (target.reachers - 1);
        let rest = (bytes & 2).pick(past_one & (past_one - 1), target.reachers);
        let rest = rest & (rest - (bytes & 1));
        let mut from = rest & !(rest - 1);
        if let Some(words) = escaped {
            cold_path();
            from = is_escape.pick(bit(words & 63) & target.reachers, from);
        }
        let moves = self.positions.moves(side, target, from);
        // The table is slow to answer, so it is asked before the move is played.
        self.look_ahead(ply + 1, next_bytes, moves.key);
        let played = self.positions.play(side, moves);
        self.unsettled = self.unsettled | played.unsettled;
        if let Some(words) = escaped {
            cold_path();
            self.unsettled = self.unsettled | is_escape.then(played.word ^ words | from.or_else(1));
        }
        played.word.store(&mut row.words[self.first..]);
        played.named.san.store(&mut row.sans[self.first..]);
    }

    /// Passes each game that has just ended to `each`, with its lane in a row and its last
    /// position, if it was settled.
    #[inline(always)]
    fn end_games(
        &mut self,
        side: Color,
        plies: usize,
        mut each: impl FnMut(usize, usize, LaneEnd),
    ) {
        while let [rest @ .., (game, last)] = self.running
            && last.len() == plies
        {
            cold_path();
            self.running = rest;
            if self.unsettled.lane(rest.len()) == 0 {
                each(*game, self.first + rest.len(), self.positions.end(side, rest.len()));
            }
        }
    }
}

impl Kernel for DecodeKernel<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let DecodeKernel { batch, column, games, first_row } = self;
        let SanBatch { first_game, games: decoded, rows, bytes } = batch;
        bytes.clear();
        bytes.resize(games[0].1.len() + 2, [0; LANES]);
        for (lane, (_, plies)) in games.iter().enumerate().take(LANES) {
            let own = &column.bytes[plies.clone()];
            bytes.iter_mut().zip(own).for_each(|(row, &byte)| row[lane] = byte);
        }
        let width = Vector::<S>::WIDTH;
        for (first, running) in (0..LANES).step_by(width).zip(games.chunks(width)) {
            let zero = Vector::splat(simd, 0);
            let mut progress = Progress {
                positions: Positions::new(simd, &[LaneStart::USUAL; LANES][..width]),
                column,
                running,
                first,
                bytes: zero,
                targets: zero,
                unsettled: zero,
            };
            progress.look_ahead(0, bytes[0], zero | u64::from(Context::FIRST_KEY));
            let moves =
                rows[first_row..].as_chunks_mut().0.iter_mut().zip(bytes[1..].as_chunks().0);
            for (ply, ([white, black], &[after_white, after_black])) in
                (0..running[0].1.len()).step_by(2).zip(moves)
            {
                let mut record = |plies, game: usize, lane, end| {
                    let rows = first_row..first_row + plies;
                    decoded[game - *first_game] = Some(Decoded { rows, lane, end });
                };
                progress.play(Color::White, ply, after_white, white);
                progress.end_games(Color::Black, ply + 1, |game, lane, end| {
                    record(ply + 1, game, lane, end)
                });
                progress.play(Color::Black, ply + 1, after_black, black);
                progress.end_games(Color::White, ply + 2, |game, lane, end| {
                    record(ply + 2, game, lane, end)
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::best1::tests::plausible_games;
    use crate::fast1::{Fast1, PACKING};
    use crate::moves::{GameBounds, RankDecoder};
    use crate::offsets::Offsets;
    use crate::part::PartReader;
    use crate::starts::Starts;
    use crate::tags::TagTable;
    use crate::{BlockCodec, Extent};
    use p16_chess::game::ParsedGame;
    use p16_chess::pgn::check::last_fen;
    use p16_chess::rules::Standard;
    use p16_chess::rules::cpu::on_each_tier;

    /// A game that the lanes leave is still decoded rightly, so only a count shows that they work.
    #[test]
    fn lanes_settle_most_games_and_give_the_words_and_san_of_the_plain_decoder() {
        let games = plausible_games(400);
        let mut encoder = Fast1.move_encoder();
        let mut offsets = Offsets::default();
        for game in &games {
            encoder.push(game);
            offsets.push(game);
        }
        let column = encoder.finish(Vec::new(), &offsets, &TagTable::default()).remove(0);
        let extent = Extent { games: games.len(), plies: offsets.total(), source_bytes: 1 << 20 };
        let bounds = GameBounds { offsets: &offsets, starts: &Starts::default() };
        let settled = on_each_tier(|| {
            let input = PartReader::of_column(&column.bytes, extent, &PACKING);
            let mut decoder = RankDecoder::new(input, extent).unwrap();
            let mut settled = 0;
            for (number, game) in games.iter().enumerate() {
                let mut decoded = ParsedGame::default();
                if decoder.fill_with_san(number, bounds, &mut decoded) {
                    let mut sans = Vec::new();
                    Standard::name_all(&game.words, &mut sans);
                    assert_eq!((&decoded.words, &decoded.trace.sans), (&game.words, &sans));
                    assert_eq!(last_fen(&decoded), last_fen(game));
                    settled += 1;
                }
            }
            settled
        });
        assert_eq!(settled[0], 0, "plain arithmetic is slower in lanes");
        assert!(settled[1..].iter().all(|&settled| settled * 10 >= games.len() * 8), "{settled:?}");
    }
}
