//! Decodes ranked moves to words and SAN, eight games at a time in vector lanes.
//! `RankDecoder::replay` and `Standard::name_all` do the same for one game, and take over any game
//! that the lanes do not settle.

use std::ops::Range;

use super::targets::Context;
use crate::game::ParsedGame;
use crate::rules::RankKey;
use crate::rules::San;
use crate::rules::lanes::{self, Kernel, LANES, Played, Positions, Vector};
use crate::word::{Color, Word};

/// The words and SAN of consecutive games.
#[derive(Debug, Default)]
pub struct SanBatch {
    /// The plies of those games in the block.
    plies: Range<usize>,
    /// By ply. A game's first word is null unless the lanes settled the game.
    words: Vec<Word>,
    sans: Vec<San>,
    /// By ply of eight games: first their bytes, and once those are played, their words and SAN.
    rows: Vec<[[u64; LANES]; 2]>,
}

impl SanBatch {
    /// A longer game would leave the other lanes idle for too long.
    const MAX_PLIES: usize = 1000;

    /// Replaces the batch. `games` are the plies of games from the usual position, all within
    /// `plies`.
    pub fn decode(&mut self, bytes: &[u8], plies: Range<usize>, mut games: Vec<Range<usize>>) {
        games
            .retain(|game| lanes::are_quicker() && (1..=SanBatch::MAX_PLIES).contains(&game.len()));
        lanes::sort_by_length(&mut games, |game| game.len());
        self.words.clear();
        self.words.resize(plies.len(), Word::NULL);
        self.sans.resize(plies.len(), San::default());
        self.plies = plies;
        for games in games.chunks(LANES) {
            lanes::run(DecodeKernel { batch: self, bytes, games });
        }
    }

    pub fn covers(&self, plies: &Range<usize>) -> bool {
        self.plies.start <= plies.start && plies.end <= self.plies.end
    }

    /// Fills in a game's words and SAN if the batch has them, and returns whether it does.
    pub fn fill(&self, plies: Range<usize>, parsed: &mut ParsedGame) -> bool {
        let here =
            plies.start.wrapping_sub(self.plies.start)..plies.end.wrapping_sub(self.plies.start);
        let Some(words @ [first, ..]) = self.words.get(here.clone()) else { return false };
        if *first != Word::NULL {
            words.clone_into(&mut parsed.words);
            self.sans[here].clone_into(&mut parsed.trace.sans);
        }
        *first != Word::NULL
    }
}

struct DecodeKernel<'a> {
    batch: &'a mut SanBatch,
    bytes: &'a [u8],
    /// At most `LANES` games, the longest first.
    games: &'a [Range<usize>],
}

/// Plays the move of each lane's byte. `targets` are the squares that their ranks stand for.
#[inline(always)]
fn play<V: Vector>(positions: &mut Positions<V>, side: Color, bytes: V, targets: V) -> Played<V> {
    // Lanes have no comparison. Adding `256 - n` sets bit 8 in a byte that is at least `n`.
    let castles = (bytes + (256 - u64::from(RankKey::SHORT_CASTLING))) & 256;
    let is_escape = (bytes + 1) & 256;
    // Bit 1 tells long castling, 254, from short, 253.
    let target = positions.target(side, targets ^ (7 * side as u64), castles, bytes & 2);
    // The low two bits say how many reachers to skip, and the lowest of the rest is the mover.
    let past_one = target.reachers & (target.reachers - 1);
    let rest = (bytes & 2).pick(past_one & (past_one - 1), target.reachers);
    let rest = rest & (rest - (bytes & 1));
    let played = positions.play(side, target, rest & (V::splat(0) - rest));
    Played { unsettled: played.unsettled | is_escape, ..played }
}

impl Kernel for DecodeKernel<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        /// Set beside the byte of a lane whose game has not ended.
        const LIVE: u64 = 1 << 16;
        let DecodeKernel { batch: SanBatch { plies, words, sans, rows }, bytes, games } = self;
        rows.clear();
        rows.resize(games[0].len(), [[0; LANES]; 2]);
        for (lane, game) in games.iter().enumerate().take(LANES) {
            for (row, &byte) in rows.iter_mut().zip(&bytes[game.clone()]) {
                row[0][lane] = LIVE | u64::from(byte);
            }
        }
        let mut positions = Positions::<V>::start();
        let mut running = games.len();
        let mut is_mated = [false; LANES];
        let mut keys = V::splat(Context::FIRST_KEY.into());
        let mut unsettled = V::splat(0);
        for (ply, row) in rows.iter_mut().enumerate() {
            let live = V::load(row[0]) & LIVE;
            let bytes = V::load(row[0]) & 255;
            let targets = Context::squares(keys, ply, bytes >> 2);
            let (played, next) = match ply % 2 {
                0 => (play(&mut positions, Color::White, bytes, targets), Color::Black),
                _ => (play(&mut positions, Color::Black, bytes, targets), Color::White),
            };
            keys = played.key;
            unsettled = unsettled | live.then(played.unsettled);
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
                *word = Word::from_bits(row[0][lane] as u16);
                *san = San::from_bits(row[1][lane]);
            }
            if is_mated[lane] {
                sans[here.end - 1].make_mate();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::codec::best1::tests::plausible_games;
    use crate::codec::block_codec::Outline;
    use crate::codec::fast1::{Fast1, PACKING, RankDecoder};
    use crate::codec::offsets::Offsets;
    use crate::codec::part::PartReader;
    use crate::codec::starts::Starts;
    use crate::codec::tags::TagTable;
    use crate::codec::{BlockCodec, Extent};
    use crate::game::ParsedGame;
    use crate::rules::Standard;
    use crate::rules::cpu::tests::on_each_tier;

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
        let outline = Outline { offsets: &offsets, starts: &Starts::default() };
        let settled = on_each_tier(|| {
            let input = PartReader::of_column(&column.bytes, extent, &PACKING);
            let mut decoder = RankDecoder::new(input, extent).unwrap();
            let mut settled = 0;
            for (number, game) in games.iter().enumerate() {
                let mut decoded = ParsedGame::default();
                if decoder.fill_with_san(number, outline, &mut decoded) {
                    let mut sans = Vec::new();
                    Standard::name_all(&game.words, &mut sans);
                    assert_eq!((&decoded.words, &decoded.trace.sans), (&game.words, &sans));
                    settled += 1;
                }
            }
            settled
        });
        assert_eq!(settled[0], 0, "plain arithmetic is slower in lanes");
        assert!(settled[1..].iter().all(|&settled| settled * 10 >= games.len() * 8), "{settled:?}");
    }
}
