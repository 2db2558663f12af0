//! Evaluations, as what each move changed from its mover's side. A mover seldom gains,
//! so the changes are lopsided, and that makes them cheaper.

use super::offsets::{Offsets, PerPly};
use super::part::{PartReader, PartWriter, Smalls, unzigzag, zigzag};
use super::{Column, ColumnId, DecodeResult, Packing};
use p16_chess::game::{PackedEval, Score};

const NO_EVAL: u64 = 0;
/// The change from the last mate is in a list of its own.
const MATE: u64 = 1;
const CENTIPAWNS: u64 = 2;

fn side(ply: usize) -> i64 {
    1 - 2 * (ply % 2) as i64
}

#[derive(Default)]
pub struct EvalEncoder {
    present: Vec<u8>,
    symbols: Smalls,
    mates: Smalls,
}

impl EvalEncoder {
    pub fn push(&mut self, evals: &[PackedEval]) {
        self.present.push(u8::from(!evals.is_empty()));
        let mut centipawns = 0;
        let mut mate = 0;
        for (ply, eval) in evals.iter().enumerate() {
            let change = |last: &mut i64, number: i32| {
                zigzag(side(ply) * (i64::from(number) - std::mem::replace(last, number.into())))
            };
            self.symbols.push(match eval.get() {
                None => NO_EVAL,
                Some(Score::Centipawns(number)) => CENTIPAWNS + change(&mut centipawns, number),
                Some(Score::Mate(number)) => {
                    self.mates.push(change(&mut mate, number));
                    MATE
                }
            });
        }
    }

    pub fn finish(self, packing: &'static Packing) -> Option<Column> {
        self.present.contains(&1).then(|| {
            PartWriter::new(packing)
                .numbers(&self.present)
                .smalls(&self.symbols)
                .smalls(&self.mates)
                .finish(ColumnId::Evals)
        })
    }
}

pub fn decode(mut input: PartReader<'_>, offsets: &Offsets) -> DecodeResult<PerPly<PackedEval>> {
    let present = input.each(offsets.games())?;
    let mut symbols = input.smalls(offsets.total())?;
    let mut mates = input.smalls(offsets.total())?;
    let mut evals = PerPly::default();
    for (game, present) in present.into_iter().enumerate() {
        let mut centipawns = 0;
        let mut mate = 0;
        for ply in 0..if present == 0 { 0 } else { offsets.plies(game).len() } {
            let apply = |last: &mut i32, change: u64| {
                *last = last.wrapping_add(unzigzag(change).wrapping_mul(side(ply)) as i32);
                *last
            };
            evals.values.push(match symbols.take()? {
                NO_EVAL => PackedEval::NONE,
                MATE => PackedEval::new(Score::Mate(apply(&mut mate, mates.take()?))),
                symbol => {
                    PackedEval::new(Score::Centipawns(apply(&mut centipawns, symbol - CENTIPAWNS)))
                }
            });
        }
        evals.end_game();
    }
    Ok(evals)
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::game::ParsedGame;
    use p16_chess::rules::random::Random;
    use p16_chess::word::Word;

    #[test]
    fn any_evaluations_come_back() {
        let mut random = Random::new(6);
        let eval = |_| {
            let kind = if random.one_in(4) { Score::Mate } else { Score::Centipawns };
            PackedEval::new(kind(random.next() as i32 >> random.below(32)))
        };
        let evals: Vec<PackedEval> = (0..5000).map(eval).collect();
        let mut encoder = EvalEncoder::default();
        let mut offsets = Offsets::default();
        encoder.push(&evals);
        offsets.push(&ParsedGame { words: vec![Word::NULL; evals.len()], ..ParsedGame::default() });
        let column = encoder.finish(&crate::fast1::PACKING).unwrap();
        assert_eq!(decode(PartReader::new(&column.bytes, 1 << 20), &offsets).unwrap().of(0), evals);
    }
}
