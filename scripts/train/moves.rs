//! Trains the network of moves on the positions of many games, in a seeded order.

use p16_chess::rules::random::Random;
use p16_chess::rules::{Board, Start, cpu};
use p16_chess::word::Color;
use p16_codec::best1::moves::features::{HIDDEN, SHAPE, piece_input};
use p16_codec::best1::moves::replay::{Replay, Scratch};
use p16_codec::best1::net::FeatureSink;

use super::learner::{Example, Learner, Rates};
use super::{Report, TrainingGame, shuffled};

/// Positions are drawn from this many games at once, so that neighbours are not alike.
const OPEN_GAMES: usize = 2048;

pub fn train(lines: &[TrainingGame], passes: usize, report: Report<'_>) -> Vec<u8> {
    const RATES: Rates = Rates { inputs: 0.03, rows: 0.04, biases: 0.15 };
    let mut random = Random::new(16);
    let mut learner = Learner::<HIDDEN>::new(SHAPE, &mut random);
    let total = passes * lines.iter().map(|line| line.words.len()).sum::<usize>();
    let order: Vec<usize> = (0..passes).flat_map(|_| shuffled(lines.len(), &mut random)).collect();
    let mut waiting = order.into_iter().filter_map(|line| {
        let line = Some(&lines[line]).filter(|line| !line.words.is_empty())?;
        Some((line, Replay::new(&Start::default(), line.words.len(), line.outcome)?))
    });
    let mut open: Vec<(&TrainingGame, Replay)> = waiting.by_ref().take(OPEN_GAMES).collect();
    let mut scratch = Scratch::default();
    let mut example = Example::default();
    let mut cost = 0.0;
    let report_every = total.div_ceil(4 * passes);
    for done in 0..total {
        let place = random.below(open.len());
        let (line, replay) = &mut open[place];
        let word = line.words[replay.history.ply];
        example.clear();
        cpu::widest(
            #[inline(always)]
            || {
                piece_inputs(replay.board(), &mut example);
                replay.extract(&mut scratch, &mut example);
            },
        );
        let answer =
            scratch.words().iter().position(|&other| other == word).expect("the move is legal");
        let left = 1.0 - done as f32 / total as f32;
        cost += f64::from(learner.learn(&example, answer, RATES.times(left)));
        replay.play(word);
        if replay.history.ply == line.words.len() {
            open.swap_remove(place);
            open.extend(waiting.next());
        }
        if (done + 1) % report_every == 0 || done + 1 == total {
            let bits = std::mem::take(&mut cost) / (done % report_every + 1) as f64;
            report(format!(
                "moves: {}% done, {bits:.3} bits a ply without the book",
                100 * (done + 1) / total
            ));
        }
    }
    learner.to_bytes()
}

#[inline(always)]
fn piece_inputs(board: &Board, example: &mut Example) {
    for owner in [Color::White, Color::Black] {
        for square in board.color(owner).squares() {
            example.input(piece_input(board.turn(), owner, board.piece_at(square), square));
        }
    }
}
