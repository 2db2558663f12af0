//! Models of what a text says about each move: clocks, evaluations and marks.
//! Each is written once against `Guesser`, and so serves packing, unpacking and training.

pub mod clocks;
pub mod evals;
pub mod marks;

use super::coder::Coder;
use super::moves::Insight;
use super::net::{Listener, Net, Node, Oracle, Shape, Sums};
use crate::word::Outcome;

pub const HIDDEN: usize = 64;

/// Codes the symbols of one model. Like a `Coder`, it returns what is in the stream.
pub trait Guesser {
    /// One of the model's symbols, given the network's inputs.
    fn symbol(&mut self, inputs: &[usize], symbol: usize) -> usize;

    /// One of `count` equally likely numbers, at most 2 to the 32.
    fn uniform(&mut self, count: u64, number: u64) -> u64;

    /// Any number below 2 to the 32, at the cost of its length and its bits.
    fn number(&mut self, number: u64) -> u64 {
        let (len, mut coded) = ((number.min(u32::MAX.into()) + 1).ilog2(), 0);
        while coded < 32 && self.uniform(2, (coded < len).into()) == 1 {
            coded += 1;
        }
        (1 << coded) + self.uniform(1 << coded, (number + 1) % (1 << coded)) - 1
    }
}

/// What a model's network takes and gives.
#[derive(Clone, Copy)]
pub struct Alphabet {
    pub inputs: usize,
    pub symbols: usize,
}

impl Alphabet {
    /// Neighbouring symbols share a parent, so that what is learned of one serves the others.
    const FAMILY: usize = 4;

    pub const fn shape(self) -> Shape {
        let rows = self.symbols + self.symbols.div_ceil(Alphabet::FAMILY);
        Shape { inputs: self.inputs, rows, biases: rows }
    }

    #[inline(always)]
    pub fn ask(self, inputs: &[usize], listener: &mut impl Listener) {
        for &input in inputs {
            listener.input(input);
        }
        let mut parent = Node::ROOT;
        for symbol in 0..self.symbols {
            if symbol % Alphabet::FAMILY == 0 {
                let row = self.symbols + symbol / Alphabet::FAMILY;
                parent = listener.node(Node::ROOT, row, [row]);
            }
            let node = listener.node(parent, symbol, [symbol]);
            listener.offer(node);
        }
    }
}

/// A model's network at one end of a stream.
pub struct Coding<C> {
    alphabet: Alphabet,
    oracle: Box<Oracle<HIDDEN>>,
    pub coder: C,
}

impl<C: Coder> Coding<C> {
    pub fn new(alphabet: Alphabet, file: &'static [u8], coder: C) -> Coding<C> {
        Coding { alphabet, oracle: Oracle::new(Net::new(file, alphabet.shape())), coder }
    }
}

impl<C: Coder> Guesser for Coding<C> {
    fn symbol(&mut self, inputs: &[usize], symbol: usize) -> usize {
        crate::game::cpu::widest(
            #[inline(always)]
            || {
                self.oracle.begin(&Sums::ZERO);
                self.alphabet.ask(inputs, &mut *self.oracle);
                let (weights, total) = self.oracle.weigh();
                self.coder.choice(weights, total, symbol)
            },
        )
    }

    fn uniform(&mut self, count: u64, number: u64) -> u64 {
        self.coder.uniform(count, number)
    }
}

/// What is known of a game when its notes are coded.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    /// One for each ply.
    pub insights: &'a [Insight],
    pub outcome: Outcome,
}

impl Known<'_> {
    /// The insight some plies later or earlier, or an empty one.
    fn near(&self, ply: usize, distance: isize) -> Insight {
        self.insights.get(ply.wrapping_add_signed(distance)).copied().unwrap_or_default()
    }

    /// The result for a ply's mover, if White moved first: 0 unknown, 1 lost, 2 won, 3 drawn.
    fn fate(&self, ply: usize) -> usize {
        [[0, 1, 2, 3], [0, 2, 1, 3]][ply % 2][self.outcome as usize]
    }
}

/// A number on a scale with `steps` steps to each doubling, a power of two, up to `last`.
fn scale(number: i64, steps: u32, last: usize) -> usize {
    let number = number.clamp(0, 1 << 30) as u32;
    let shift = (number | steps).ilog2() - steps.ilog2();
    ((shift * steps + (number >> shift)) as usize).min(last)
}

/// The numbers at one step of that scale: the first, and how many.
fn span(step: usize, steps: u32) -> (i64, u64) {
    let shift = (step as u32 / steps).saturating_sub(1);
    (i64::from(step as u32 - shift * steps) << shift, 1 << shift)
}

/// The same scale on both sides of 0, which is at `last`.
fn signed_scale(number: i64, steps: u32, last: usize) -> usize {
    let step = scale(number.abs(), steps, last);
    if number < 0 { last - step } else { last + step }
}

/// Codes where a number is within its step.
fn within(guesser: &mut impl Guesser, step: usize, steps: u32, number: i64) -> i64 {
    let (first, count) = span(step, steps);
    first + guesser.uniform(count, (number - first).clamp(0, count as i64 - 1) as u64) as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_lies_in_the_span_of_its_step() {
        for (number, steps) in
            (0..5000).flat_map(|number| [1, 2, 4, 8].map(|steps| (number, steps)))
        {
            let (first, count) = span(scale(number, steps, usize::MAX), steps);
            assert!((first..first + count as i64).contains(&number), "{number} by {steps}");
        }
    }
}
