//! The network in floating point, and the descent that trains it one example at a time.
//! Sums are taken in a fixed order, so the same examples give the same file.

use p16_chess::rules::cpu;
use p16_chess::rules::random::Random;
use p16_codec::best1::net::{
    BIT, FeatureSink, HIDDEN_STEP, INPUT_UNIT, Node, Nodes, ROW_UNIT, Shape,
};

const MAX_HIDDEN: f32 = 127.0 * HIDDEN_STEP as f32 / INPUT_UNIT as f32;
const MAX_WEIGHT: f32 = 127.0 / ROW_UNIT as f32;
/// A row's steps shrink with the sum of its squared gradients, of which each step forgets this
/// share.
const FORGETTING: f32 = 1.0 / 500_000.0;
/// A smaller gradient is not worth the time that a row takes. It is rounded at random to this or
/// to 0: always dropping it would let the rows of unlikely choices drift upward.
const MIN_GRADIENT: f32 = 0.01;

/// The features of one inference, as a model gave them.
#[derive(Clone, Default)]
pub struct Example {
    inputs: Vec<u16>,
    /// The parent, the row, and where the node's biases end.
    nodes: Vec<(u16, u16, u16)>,
    biases: Vec<u32>,
    choice_nodes: Vec<u16>,
}

impl Example {
    pub fn clear(&mut self) {
        self.inputs.clear();
        self.nodes.clear();
        self.biases.clear();
        self.choice_nodes.clear();
    }
}

impl FeatureSink for Example {
    #[inline(always)]
    fn input(&mut self, input: usize) {
        self.inputs.push(input as u16);
    }

    #[inline(always)]
    fn node<const N: usize>(&mut self, parent: Node, row: usize, biases: [usize; N]) -> Node {
        self.biases.extend(biases.map(|bias| bias as u32));
        self.nodes.push((parent.0, row as u16, self.biases.len() as u16));
        Node(self.nodes.len() as u16)
    }

    #[inline(always)]
    fn add_choice(&mut self, node: Node) {
        self.choice_nodes.push(node.0);
    }

    fn replace_choice(&mut self, choice: usize, node: Node) {
        self.choice_nodes[choice] = node.0;
    }

    #[inline(always)]
    fn add_choices<'a, const N: usize>(
        &mut self,
        batches: impl Iterator<Item = &'a Nodes<N>>,
        count: usize,
    ) -> Node {
        let first = Node(self.nodes.len() as u16 + 1);
        for (nodes, lane) in batches
            .flat_map(|nodes| (0..nodes.rows.len()).map(move |lane| (nodes, lane)))
            .take(count)
        {
            let biases = nodes.biases.each_ref().map(|places| places[lane] as usize);
            let node = self.node(Node(nodes.parents[lane]), nodes.rows[lane] as usize, biases);
            self.add_choice(node);
        }
        first
    }
}

/// The learning rates.
#[derive(Clone, Copy)]
pub struct Rates {
    pub inputs: f32,
    pub rows: f32,
    pub biases: f32,
}

impl Rates {
    pub fn times(self, factor: f32) -> Rates {
        Rates {
            inputs: self.inputs * factor,
            rows: self.rows * factor,
            biases: self.biases * factor,
        }
    }
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row<const H: usize>([f32; H]);

impl<const H: usize> Row<H> {
    #[inline(always)]
    fn add(&mut self, factor: f32, other: &Row<H>) {
        for unit in 0..H {
            self.0[unit] += factor * other.0[unit];
        }
    }

    #[inline(always)]
    fn dot(&self, other: &Row<H>) -> f32 {
        let mut sums = [0.0; 32];
        for (ours, theirs) in self.0.as_chunks::<32>().0.iter().zip(other.0.as_chunks::<32>().0) {
            for lane in 0..32 {
                sums[lane] += ours[lane] * theirs[lane];
            }
        }
        let mut eighths = [0.0; 8];
        for lane in 0..8 {
            eighths[lane] = (sums[lane] + sums[lane + 8]) + (sums[lane + 16] + sums[lane + 24]);
        }
        let [a, b, c, d, e, f, g, h] = eighths;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }
}

/// Records a squared gradient, and returns the size of the step for it.
#[inline(always)]
fn step_size(history: &mut f32, squared: f32, rate: f32) -> f32 {
    *history += squared - *history * FORGETTING;
    rate / history.sqrt()
}

pub struct Learner<const H: usize> {
    inputs: Vec<Row<H>>,
    rows: Vec<Row<H>>,
    input_history: Vec<f32>,
    row_history: Vec<f32>,
    /// Each with its history.
    biases: Vec<(f32, f32)>,
    /// By node: its value, and then its gradient.
    values: Vec<f32>,
    chances: Vec<f32>,
    random: Random,
}

impl<const H: usize> Learner<H> {
    pub fn new(shape: Shape, random: &mut Random) -> Learner<H> {
        let mut rows = |count, size: f32| {
            let row =
                |_| Row(std::array::from_fn(|_| size * (random.below(2001) as f32 / 1000.0 - 1.0)));
            (0..count).map(row).collect()
        };
        Learner {
            inputs: rows(shape.inputs, 0.06),
            rows: rows(shape.rows, 0.05),
            input_history: vec![0.01; shape.inputs],
            row_history: vec![0.05; shape.rows],
            biases: vec![(0.0, 1.0); shape.biases],
            values: Vec::new(),
            chances: Vec::new(),
            random: random.clone(),
        }
    }

    /// Takes a step toward an answer, and returns what that answer cost before it, in bits.
    pub fn learn(&mut self, example: &Example, answer: usize, rates: Rates) -> f32 {
        cpu::widest(
            #[inline(always)]
            || {
                let hidden = self.forward(example);
                let cost = -self.chances[answer].log2();
                self.chances[answer] -= 1.0;
                self.backward(example, &hidden, rates);
                cost
            },
        )
    }

    #[inline(always)]
    fn forward(&mut self, example: &Example) -> Row<H> {
        let mut hidden = Row([0.0; H]);
        for &input in &example.inputs {
            hidden.add(1.0, &self.inputs[usize::from(input)]);
        }
        for unit in &mut hidden.0 {
            *unit = unit.clamp(0.0, MAX_HIDDEN);
        }
        self.values.clear();
        self.values.push(0.0);
        let mut start = 0;
        for &(parent, row, end) in &example.nodes {
            let biases = &example.biases[std::mem::replace(&mut start, end.into())..end.into()];
            let bias: f32 = biases.iter().map(|&bias| self.biases[bias as usize].0).sum();
            self.values.push(
                self.values[usize::from(parent)] + bias + hidden.dot(&self.rows[usize::from(row)]),
            );
        }
        let values = example.choice_nodes.iter().map(|&node| self.values[usize::from(node)]);
        let best = values.clone().fold(f32::MIN, f32::max);
        self.chances.clear();
        self.chances.extend(values.map(|value| (value - best).max(-30.0).exp2()));
        let total: f32 = self.chances.iter().sum();
        self.chances.iter_mut().for_each(|chance| *chance /= total);
        hidden
    }

    #[inline(always)]
    fn backward(&mut self, example: &Example, hidden: &Row<H>, rates: Rates) {
        self.values.fill(0.0);
        example
            .choice_nodes
            .iter()
            .zip(&self.chances)
            .for_each(|(&node, gradient)| self.values[usize::from(node)] = *gradient);
        let mut hidden_gradient = Row([0.0; H]);
        let mean_square = hidden.dot(hidden) / H as f32;
        for (place, &(parent, row, end)) in example.nodes.iter().enumerate().rev() {
            let gradient = self.values[place + 1];
            let row = usize::from(row);
            self.values[usize::from(parent)] += gradient;
            let start = place.checked_sub(1).map_or(0, |before| example.nodes[before].2);
            for &bias in &example.biases[start.into()..end.into()] {
                let (weight, history) = &mut self.biases[bias as usize];
                *weight -= gradient * step_size(history, gradient * gradient, rates.biases);
                *history += FORGETTING;
            }
            if gradient.abs() > MIN_GRADIENT * self.random.below(1024) as f32 / 1024.0 {
                let gradient = gradient.abs().max(MIN_GRADIENT).copysign(gradient);
                hidden_gradient.add(gradient, &self.rows[row]);
                let step = gradient
                    * step_size(
                        &mut self.row_history[row],
                        gradient * gradient * mean_square,
                        rates.rows,
                    );
                for (weight, unit) in self.rows[row].0.iter_mut().zip(&hidden.0) {
                    *weight = (*weight - step * unit).clamp(-MAX_WEIGHT, MAX_WEIGHT);
                }
            }
        }
        for (hidden_gradient, &unit) in hidden_gradient.0.iter_mut().zip(&hidden.0) {
            *hidden_gradient = if unit > 0.0 && unit < MAX_HIDDEN { *hidden_gradient } else { 0.0 };
        }
        let mean_square = hidden_gradient.dot(&hidden_gradient) / H as f32;
        for input in example.inputs.iter().map(|&input| usize::from(input)) {
            self.inputs[input].add(
                -step_size(&mut self.input_history[input], mean_square, rates.inputs),
                &hidden_gradient,
            );
        }
    }

    /// The file that `Net` reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let wide = |weight: f32, unit: i32| ((weight * unit as f32).round() as i16).to_le_bytes();
        let inputs =
            self.inputs.iter().flat_map(|row| row.0).flat_map(|weight| wide(weight, INPUT_UNIT));
        let rows = self.rows.iter().flat_map(|row| row.0).map(|weight| wide(weight, ROW_UNIT)[0]);
        inputs
            .chain(rows)
            .chain(self.biases.iter().flat_map(|&(weight, _)| wide(weight, BIT)))
            .collect()
    }
}
