//! Trains the networks of clocks, evaluations and marks on examples that their own models record.

use p16_chess::game::ParsedGame;
use p16_chess::rules::random::Random;
use p16_codec::best1::annotations::clocks::{self, Control, Setting};
use p16_codec::best1::annotations::{Alphabet, GameContext, HIDDEN, SymbolCoder, evals, marks};
use p16_codec::best1::coder::RangeEncoder;
use p16_codec::best1::moves::MoveModel;

use super::learner::{Example, Learner, Rates};
use super::{Report, shuffled};

/// Each example's inputs and answer.
#[derive(Default)]
struct Examples(Vec<(Vec<usize>, usize)>);

impl SymbolCoder for Examples {
    fn symbol(&mut self, inputs: &[usize], symbol: usize) -> usize {
        self.0.push((inputs.to_vec(), symbol));
        symbol
    }

    fn uniform(&mut self, _: u64, number: u64) -> u64 {
        number
    }
}

impl Examples {
    fn train(&self, name: &str, alphabet: Alphabet, passes: usize, report: Report<'_>) -> Vec<u8> {
        const RATES: Rates = Rates { inputs: 0.03, rows: 0.03, biases: 0.1 };
        let mut random = Random::new(16);
        let mut example = Example::default();
        let mut learner = Learner::<HIDDEN>::new(alphabet.shape(), &mut random);
        for pass in 0..passes {
            let mut cost = 0.0;
            for (done, place) in shuffled(self.0.len(), &mut random).into_iter().enumerate() {
                let (inputs, answer) = &self.0[place];
                example.clear();
                alphabet.extract(inputs, &mut example);
                let left =
                    1.0 - (pass * self.0.len() + done) as f32 / (passes * self.0.len()) as f32;
                cost += f64::from(learner.learn(&example, *answer, RATES.times(left)));
            }
            report(format!(
                "{name}: pass {} over {}, {:.3} bits a symbol",
                pass + 1,
                self.0.len(),
                cost / self.0.len() as f64
            ));
        }
        learner.to_bytes()
    }
}

/// The files for clocks, evaluations and marks, given the model of moves that they will go with.
pub fn train(games: Vec<ParsedGame>, mut model: MoveModel, report: Report<'_>) -> [Vec<u8>; 3] {
    let [mut of_clocks, mut of_evals, mut of_marks] = std::array::from_fn(|_| Examples::default());
    for mut game in games {
        let mut move_stats = Vec::new();
        if model
            .code(
                &mut RangeEncoder::default(),
                &game.start,
                game.outcome,
                &mut game.words,
                &mut move_stats,
            )
            .is_none()
        {
            continue;
        }
        let context = GameContext { move_stats: &move_stats, outcome: game.outcome };
        let tag = |name| game.tags.find(name).unwrap_or_default();
        let setting = Setting {
            control: Control::of_tag(tag(b"TimeControl")).fitted(&game.clocks),
            parts: clocks::parts_of_second(&game.clocks),
            is_timeout: clocks::is_timeout(tag(b"Termination")),
        };
        clocks::code(&mut of_clocks, setting, context, &mut game.clocks);
        evals::code(&mut of_evals, context, &mut game.evals);
        marks::code(&mut of_marks, context, &game.evals, &mut game.marks);
    }
    [
        of_clocks.train("clocks", clocks::ALPHABET, 3, report),
        of_evals.train("evaluations", evals::ALPHABET, 3, report),
        of_marks.train("marks", marks::ALPHABET, 3, report),
    ]
}
