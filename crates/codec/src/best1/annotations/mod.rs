//! Models of what a text says about each move: clocks, evaluations and marks.
//! Each is written once against `SymbolCoder`, and so serves packing, unpacking and training.

pub mod clocks;
pub mod evals;
pub mod marks;
mod scale;

use super::coder::Coder;
use super::moves::MoveStats;
use super::moves::history::result_for;
use super::net::{Evaluator, FeatureSink, Net, Node, Shape, Sums};
use p16_chess::word::{Color, Outcome};
use scale::{scale, span};

pub const HIDDEN: usize = 64;

/// Codes the symbols of one model. Like a `Coder`, it returns what is in the stream.
pub trait SymbolCoder {
    /// One of the model's symbols, given the network's inputs.
    fn symbol(&mut self, inputs: &[usize], symbol: usize) -> usize;

    /// One of `count` equally likely numbers, at most 2 to the 32.
    fn uniform(&mut self, count: u64, number: u64) -> u64;

    /// Any number below 2 to the 32, at the cost of its length and its bits.
    fn number(&mut self, number: u64) -> u64 {
        let len = (number.min(u32::MAX.into()) + 1).ilog2();
        let mut coded = 0;
        while coded < 32 && self.uniform(2, (coded < len).into()) == 1 {
            coded += 1;
        }
        (1 << coded) + self.uniform(1 << coded, (number + 1) % (1 << coded)) - 1
    }

    /// A number whose step of a `scale` is known already.
    fn within(&mut self, step: usize, steps: u32, number: i64) -> i64 {
        let (first, count) = span(step, steps);
        first + self.uniform(count, (number - first).clamp(0, count as i64 - 1) as u64) as i64
    }
}

/// How many inputs a model's network has, and how many symbols it chooses from.
#[derive(Clone, Copy)]
pub struct Alphabet {
    pub inputs: usize,
    pub symbols: usize,
}

impl Alphabet {
    /// Neighbouring symbols share a parent, so that what is learned of one serves the others.
    const SYMBOLS_PER_PARENT: usize = 4;

    pub const fn shape(self) -> Shape {
        let rows = self.symbols + self.symbols.div_ceil(Alphabet::SYMBOLS_PER_PARENT);
        Shape { inputs: self.inputs, rows, biases: rows }
    }

    /// Gives `sink` the inputs, and a choice for each symbol.
    #[inline(always)]
    pub fn extract(self, inputs: &[usize], sink: &mut impl FeatureSink) {
        for &input in inputs {
            sink.input(input);
        }
        let mut parent = Node::ROOT;
        for symbol in 0..self.symbols {
            if symbol % Alphabet::SYMBOLS_PER_PARENT == 0 {
                let row = self.symbols + symbol / Alphabet::SYMBOLS_PER_PARENT;
                parent = sink.node(Node::ROOT, row, [row]);
            }
            let node = sink.node(parent, symbol, [symbol]);
            sink.add_choice(node);
        }
    }
}

/// A model's network at one end of a stream.
pub struct NetCoder<C> {
    alphabet: Alphabet,
    evaluator: Box<Evaluator<HIDDEN>>,
    pub coder: C,
}

impl<C: Coder> NetCoder<C> {
    pub fn new(alphabet: Alphabet, file: &'static [u8], coder: C) -> NetCoder<C> {
        NetCoder { alphabet, evaluator: Evaluator::new(Net::new(file, alphabet.shape())), coder }
    }
}

impl<C: Coder> SymbolCoder for NetCoder<C> {
    fn symbol(&mut self, inputs: &[usize], symbol: usize) -> usize {
        p16_chess::rules::cpu::widest(
            #[inline(always)]
            || {
                self.evaluator.begin(&Sums::ZERO);
                self.alphabet.extract(inputs, &mut *self.evaluator);
                let (weights, total) = self.evaluator.weigh();
                self.coder.choice(weights, total, symbol)
            },
        )
    }

    fn uniform(&mut self, count: u64, number: u64) -> u64 {
        self.coder.uniform(count, number)
    }
}

/// What is known of a game when its annotations are coded.
#[derive(Clone, Copy)]
pub struct GameContext<'a> {
    /// What the model of moves found at each ply.
    pub move_stats: &'a [MoveStats],
    pub outcome: Outcome,
}

impl GameContext<'_> {
    /// The stats of the move some plies later or earlier. Outside the game they are zeros.
    fn stats_at(&self, ply: usize, distance: isize) -> MoveStats {
        self.move_stats.get(ply.wrapping_add_signed(distance)).copied().unwrap_or_default()
    }

    /// That move's `surprise`, on a scale below 14.
    #[inline]
    fn surprise(&self, ply: usize, distance: isize) -> usize {
        scale(self.stats_at(ply, distance).surprise.into(), 2, 13)
    }

    /// That move's `uncertainty`, below 16.
    #[inline]
    fn uncertainty(&self, ply: usize, distance: isize) -> usize {
        usize::from(self.stats_at(ply, distance).uncertainty).min(15)
    }

    /// The `result_for` of a ply's mover, if White moved first.
    #[inline]
    fn result_for(&self, ply: usize) -> usize {
        result_for(self.outcome, [Color::White, Color::Black][ply % 2])
    }
}
