//! The small integer network behind the models of moves, clocks, evaluations and marks.
//!
//! For each inference a model gives a `FeatureSink` some inputs, and a tree of nodes whose leaves
//! are the choices. The inputs' rows are summed and clipped into a hidden layer. A node's value is
//! its parent's, plus that layer times the node's row, plus some biases. A choice's weight is 2 to
//! its value.

mod feature;
mod kernel;

pub use feature::{Feature, bucket};

/// In the input rows, this stands for 1.
pub const INPUT_UNIT: i32 = 512;
/// The hidden layer counts in steps of this many input units, up to 127 of them.
pub const HIDDEN_STEP: i32 = 8;
/// In the nodes' rows, this stands for 1.
pub const ROW_UNIT: i32 = 128;
/// In biases and values, this stands for one bit.
pub const BIT: i32 = 256;

/// The most nodes of one inference, the root among them.
pub const MAX_NODES: usize = 2048;

/// The most inputs of one inference, beside those that it begins with.
const MAX_INPUTS: usize = 128;
/// How many nodes `Nodes` holds.
pub const BATCH: usize = 16;

/// How many rows a network has of each kind.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub inputs: usize,
    pub rows: usize,
    pub biases: usize,
}

/// A node of the tree of choices, by its number.
#[derive(Clone, Copy, Debug, Default)]
pub struct Node(pub u16);

impl Node {
    pub const ROOT: Node = Node(0);
}

/// Nodes whose features were worked out together.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Nodes<const N: usize> {
    pub parents: [u16; BATCH],
    pub rows: [u16; BATCH],
    pub biases: [[u16; BATCH]; N],
}

impl<const N: usize> Default for Nodes<N> {
    fn default() -> Nodes<N> {
        Nodes { parents: [0; _], rows: [0; _], biases: [[0; _]; _] }
    }
}

/// Takes the features of one inference. It is the `Evaluator`, or the trainer's record of an
/// example.
pub trait FeatureSink {
    /// Turns on an input.
    fn input(&mut self, input: usize);
    /// Adds a node, by the numbers of its row and its biases.
    fn node<const N: usize>(&mut self, parent: Node, row: usize, biases: [usize; N]) -> Node;
    /// Makes a node the next choice.
    fn add_choice(&mut self, node: Node);
    /// Makes a node a choice in place of an earlier one.
    fn replace_choice(&mut self, choice: usize, node: Node);

    /// Adds `count` nodes in a row, as the first choices. Returns the first of them.
    fn add_choices<'a, const N: usize>(
        &mut self,
        batches: impl Iterator<Item = &'a Nodes<N>>,
        count: usize,
    ) -> Node;
}

/// Keeps a table's rows on whole lines of the cache.
#[repr(C, align(64))]
pub struct Aligned<T: ?Sized>(pub T);

/// A network with `H` hidden units, read in place from its file: the input rows as 16-bit
/// numbers, the nodes' rows as 8-bit ones, and the biases as 16-bit ones, all little-endian.
#[derive(Clone, Copy)]
pub struct Net<const H: usize> {
    inputs: &'static [[[u8; 2]; H]],
    rows: &'static [[u8; H]],
    biases: &'static [[u8; 2]],
}

/// A sum of input rows.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Sums<const H: usize>([i16; H]);

impl<const H: usize> Sums<H> {
    pub const ZERO: Sums<H> = Sums([0; H]);
}

impl<const H: usize> Net<H> {
    pub fn new(file: &'static [u8], shape: Shape) -> Net<H> {
        let (inputs, rest) = file.split_at(shape.inputs * 2 * H);
        let (rows, biases) = rest.split_at(shape.rows * H);
        assert_eq!(biases.len(), 2 * shape.biases, "a built-in network does not have its shape");
        Net {
            inputs: inputs.as_chunks().0.as_chunks().0,
            rows: rows.as_chunks().0,
            biases: biases.as_chunks().0,
        }
    }

    /// Adds an input's row to a sum, or with a `sign` of -1 takes it away.
    #[inline(always)]
    pub fn add(&self, sums: &mut Sums<H>, input: usize, sign: i16) {
        for (sum, &weight) in sums.0.iter_mut().zip(&self.inputs[input]) {
            *sum = sum.wrapping_add(i16::from_le_bytes(weight).wrapping_mul(sign));
        }
    }
}

/// Runs a network, and keeps its buffers from one inference to the next.
/// Indices are taken modulo `MAX_NODES`, which saves their bounds checks.
pub struct Evaluator<const H: usize> {
    pub net: Net<H>,
    sums: Sums<H>,
    /// The inputs are added in one go, with the sums in registers.
    inputs: [u16; MAX_INPUTS],
    input_count: usize,
    nodes: usize,
    rows: [u16; MAX_NODES],
    parents: [u16; MAX_NODES],
    values: [i32; MAX_NODES],
    choices: usize,
    choice_nodes: [u16; MAX_NODES],
    weights: [u32; MAX_NODES],
}

impl<const H: usize> FeatureSink for Evaluator<H> {
    #[inline(always)]
    fn input(&mut self, input: usize) {
        self.inputs[self.input_count] = input as u16;
        self.input_count += 1;
    }

    #[inline(always)]
    fn node<const N: usize>(&mut self, parent: Node, row: usize, biases: [usize; N]) -> Node {
        let node = self.nodes % MAX_NODES;
        let mut value = 0;
        for bias in biases {
            value += i32::from(i16::from_le_bytes(self.net.biases[bias]));
        }
        self.rows[node] = row as u16;
        self.parents[node] = parent.0;
        self.values[node] = value;
        self.nodes = node + 1;
        Node(node as u16)
    }

    #[inline(always)]
    fn add_choice(&mut self, node: Node) {
        self.choice_nodes[self.choices % MAX_NODES] = node.0;
        self.choices += 1;
    }

    #[inline(always)]
    fn replace_choice(&mut self, choice: usize, node: Node) {
        self.choice_nodes[choice % MAX_NODES] = node.0;
    }

    #[inline(always)]
    fn add_choices<'a, const N: usize>(
        &mut self,
        batches: impl Iterator<Item = &'a Nodes<N>>,
        count: usize,
    ) -> Node {
        let first = self.nodes;
        let biases = self.net.biases;
        for (batch, nodes) in batches.enumerate() {
            let node = (first + batch * BATCH).min(MAX_NODES - BATCH);
            let choice = (batch * BATCH).min(MAX_NODES - BATCH);
            let used = count.saturating_sub(batch * BATCH).min(BATCH);
            for (lane, value) in self.values[node..node + BATCH].iter_mut().enumerate().take(used) {
                let mut sum = 0;
                for places in &nodes.biases {
                    sum += i32::from(i16::from_le_bytes(biases[usize::from(places[lane])]));
                }
                *value = sum;
            }
            self.rows[node..node + BATCH].copy_from_slice(&nodes.rows);
            self.parents[node..node + BATCH].copy_from_slice(&nodes.parents);
            let numbers: [u16; BATCH] = std::array::from_fn(|lane| (node + lane) as u16);
            self.choice_nodes[choice..choice + BATCH].copy_from_slice(&numbers);
        }
        self.nodes = first + count;
        self.choices = count;
        Node(first as u16)
    }
}

/// The weight of the likeliest choice. No choice has less than 1.
pub const TOP_WEIGHT: u32 = 1 << 16;

/// About `TOP_WEIGHT` times 2 to the minus `below / BIT`.
#[inline(always)]
fn weight_of(below: u32) -> u32 {
    let below = below.min(TOP_WEIGHT.ilog2() * BIT as u32);
    let fraction = below % BIT as u32;
    // A parabola stands in for the power of the fraction.
    (TOP_WEIGHT - 172 * fraction + ((44 * fraction * fraction) >> 8)) >> (below / BIT as u32)
}

impl<const H: usize> Evaluator<H> {
    pub fn new(net: Net<H>) -> Box<Evaluator<H>> {
        Box::new(Evaluator {
            net,
            sums: Sums::ZERO,
            inputs: [0; _],
            input_count: 0,
            nodes: 1,
            rows: [0; _],
            parents: [0; _],
            values: [0; _],
            choices: 0,
            choice_nodes: [0; _],
            weights: [0; _],
        })
    }

    /// Starts an inference, with inputs that were summed already.
    #[inline(always)]
    pub fn begin(&mut self, sums: &Sums<H>) {
        self.sums = *sums;
        self.input_count = 0;
        self.nodes = 1;
        self.choices = 0;
    }

    /// The weight of each choice that was added, and their sum.
    #[inline(always)]
    pub fn weigh(&mut self) -> (&mut [u32], u32) {
        let mut sums = self.sums;
        for &input in &self.inputs[..self.input_count] {
            self.net.add(&mut sums, input.into(), 1);
        }
        let mut hidden = Aligned([0; H]);
        for (unit, sum) in hidden.0.iter_mut().zip(&sums.0) {
            *unit = (sum >> HIDDEN_STEP.ilog2()).clamp(0, 127) as u8;
        }
        // Rows are multiplied four at a time, and those past the last are from earlier inferences.
        let padded = self.nodes.next_multiple_of(4).min(MAX_NODES);
        self.values[self.nodes..padded].fill(0);
        kernel::add_products(
            &hidden,
            self.net.rows,
            &self.rows[..padded],
            &mut self.values[..padded],
        );
        self.values[0] = 0;
        for node in 1..self.nodes.min(MAX_NODES) {
            self.values[node] += self.values[usize::from(self.parents[node]) % MAX_NODES];
        }
        let choices = self.choices.min(MAX_NODES);
        let mut best = i32::MIN;
        let mut total = 0;
        // `weights` holds the values until the best is known.
        for (weight, &node) in self.weights[..choices].iter_mut().zip(&self.choice_nodes) {
            let value = self.values[usize::from(node) % MAX_NODES];
            *weight = value as u32;
            best = best.max(value);
        }
        // Whole vectors at a time. What lies past the last choice counts for nothing.
        for (batch, weights) in
            self.weights.as_chunks_mut::<16>().0[..choices.div_ceil(16)].iter_mut().enumerate()
        {
            for (weight, place) in weights.iter_mut().zip(16 * batch as u32..) {
                *weight = if place < choices as u32 {
                    weight_of(best.wrapping_sub(*weight as i32) as u32)
                } else {
                    0
                };
                total += *weight;
            }
        }
        (&mut self.weights[..choices], total)
    }
}
