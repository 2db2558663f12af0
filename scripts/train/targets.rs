//! Counts where replies go after each kind of move, to put the squares in order for level `fast`.

use p16_chess::game::ParsedGame;
use p16_chess::rules::RankKey;
use p16_codec::moves::targets::{CONTEXTS, Context};

/// By context and square.
pub struct Trainer(Vec<[u64; 64]>);

impl Trainer {
    pub fn new() -> Trainer {
        Trainer(vec![[0; 64]; CONTEXTS])
    }

    pub fn add(&mut self, game: &ParsedGame) {
        let mut board = game.start.board();
        let mut context = Context::FIRST;
        for (ply, &word) in game.words.iter().enumerate() {
            let rank_key = RankKey::play(&mut board, word);
            self.0.as_flattened_mut()[context.offset(rank_key.target as u8)] +=
                u64::from(rank_key.place < 4);
            context = Context::after(rank_key.target, ply + 1);
        }
    }

    pub fn finish(self) -> Vec<u8> {
        // A rare context is smoothed with the counts of all, as if it had seen this many more
        // replies.
        const PRIOR: u64 = 200;
        let overall: [u64; 64] =
            std::array::from_fn(|square| self.0.iter().map(|counts| counts[square]).sum());
        let total: u64 = overall.iter().sum();
        let order = |counts: &[u64; 64]| {
            let mut squares: [u8; 64] = std::array::from_fn(|square| square as u8);
            squares.sort_by_key(|&square| {
                std::cmp::Reverse(
                    counts[usize::from(square)] * total + PRIOR * overall[usize::from(square)],
                )
            });
            squares
        };
        self.0.iter().flat_map(order).collect()
    }
}
