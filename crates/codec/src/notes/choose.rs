//! Finds a good `Predictor` for a list by trying many on a sample of its numbers. Any choice is
//! correct. A good one only makes the list small.

use super::list::symbol_of;
use super::number::NumberForm;
use super::predict::{
    CHANGE, FROM_OWN, FROM_TREND, FROM_ZERO, GIVEN_LISTS, History, MINUS, MINUS_FOR_BLACK, OTHER,
    OWN, PLUS, PRODUCT, Past, Predictor, QUOTIENT, TIMES_ONE,
};
use crate::part::zigzag;

/// A prediction may use this many of the lists that come before its own in a template.
pub const NEIGHBOURS: usize = 11;
/// Its own list, the given lists and those neighbours.
const SOURCES: usize = 1 + GIVEN_LISTS as usize + NEIGHBOURS;

const SAMPLES: usize = 120;
/// Every predictor is tried on this few numbers, and only the best on the whole sample.
const FIRST_SAMPLES: usize = 7;
const FINALISTS: usize = 8;
/// Sixteenths of a bit. A list that is this cheap with a simple predictor gets no search.
const CHEAP_NUMBER: usize = 24;

struct Sample {
    number: i64,
    form: NumberForm,
    side: usize,
    pasts: [Past; SOURCES],
}

impl Sample {
    /// The predictor names its lists by their places in `Chooser::sources`.
    #[inline]
    fn miss(&self, predictor: Predictor) -> u64 {
        let guess = predictor.predict(0, self.side, |it| self.pasts[usize::from(it) % SOURCES]);
        zigzag(self.number.wrapping_sub(self.form.to_units(guess)))
    }
}

/// Takes a sample of one list's numbers, and then chooses.
pub struct Chooser {
    /// The list itself comes first.
    sources: Vec<u8>,
    samples: Vec<Sample>,
    /// The numbers to pass over between two samples, and until the next.
    gap: usize,
    wait: usize,
}

/// Sixteen times the base-2 logarithm, about right, and the same on every processor.
fn sixteenths(number: usize) -> usize {
    let whole = number.ilog2() as usize;
    whole * 16 + (number << 4 >> whole & 15)
}

impl Chooser {
    pub fn new(list: u8, neighbours: &[u8], numbers: usize) -> Chooser {
        let sources = [list].into_iter().chain(0..GIVEN_LISTS).chain(neighbours.iter().copied());
        // An even gap makes the samples alternate between the sides.
        let gap = (numbers / SAMPLES).next_multiple_of(2);
        Chooser { sources: sources.take(SOURCES).collect(), samples: Vec::new(), gap, wait: gap }
    }

    #[inline(always)]
    pub fn see(&mut self, number: i64, form: NumberForm, history: &History) {
        match self.wait.checked_sub(1) {
            Some(wait) => self.wait = wait,
            None => self.take(number, form, history),
        }
    }

    fn take(&mut self, number: i64, form: NumberForm, history: &History) {
        let mut pasts = [Past::default(); SOURCES];
        pasts.iter_mut().zip(&self.sources).for_each(|(past, &list)| *past = history.past(list));
        self.samples.push(Sample { number, form, side: history.side, pasts });
        self.wait = self.gap;
    }

    /// About what the sample takes to store, in sixteenths of a bit.
    fn cost(&self, predictor: Predictor) -> usize {
        const NEW_SYMBOL: usize = 24;
        let (mut counts, mut cost) = ([0; 256], 0);
        for sample in &self.samples {
            let (symbol, more_bits) = symbol_of(sample.miss(predictor));
            counts[usize::from(symbol)] += 1;
            cost += 16 * more_bits as usize;
        }
        let of_symbol =
            |count| count * (sixteenths(self.samples.len()) - sixteenths(count)) + NEW_SYMBOL;
        cost + counts.into_iter().filter(|&count| count > 0).map(of_symbol).sum::<usize>()
    }

    /// The predictors that have a term, and whose lists are not all zeros.
    fn candidates(&self) -> Vec<Predictor> {
        let is_used =
            |&source: &u8| self.samples.iter().any(|it| it.pasts[usize::from(source)].own != 0);
        let sources: Vec<u8> = (0..self.sources.len() as u8).filter(is_used).collect();
        let kinds = [
            (FROM_ZERO, OWN),
            (FROM_ZERO, OTHER),
            (FROM_OWN, OWN),
            (FROM_OWN, CHANGE),
            (FROM_TREND, CHANGE),
        ];
        let mut all = Vec::new();
        for &first in &sources {
            for (base, term) in kinds {
                for sign in [PLUS, MINUS, MINUS_FOR_BLACK] {
                    let with = |power| Predictor { base, term, sign, power, first, second: 0 };
                    all.extend((0..=6).map(with));
                }
            }
            for &second in sources.iter().filter(|&&second| first.min(second) > GIVEN_LISTS) {
                for term in [PRODUCT, QUOTIENT] {
                    let with =
                        |power| Predictor { term, power, first, second, ..Predictor::default() };
                    all.extend([0, TIMES_ONE, 6].map(with));
                }
            }
        }
        all
    }

    pub fn choose(&self) -> Predictor {
        let from = |base| Predictor { base, ..Predictor::default() };
        let other = |sign| Predictor { term: OTHER, sign, power: TIMES_ONE, ..from(FROM_ZERO) };
        let simple = [from(FROM_ZERO), from(FROM_OWN), from(FROM_TREND), other(PLUS), other(MINUS)];
        let cheapest = |predictors: &[Predictor]| {
            predictors.iter().copied().min_by_key(|&it| self.cost(it)).unwrap_or_default()
        };
        let (mut best, samples) = (cheapest(&simple), self.samples.len());
        if samples >= 4 * FIRST_SAMPLES && self.cost(best) > CHEAP_NUMBER * samples {
            let few: Vec<&Sample> = self.samples.iter().step_by(samples / FIRST_SAMPLES).collect();
            let bits = |it| few.iter().map(|sample| 64 - sample.miss(it).leading_zeros()).sum();
            let all = self.candidates();
            let mut ranked: Vec<(u32, usize)> = all.iter().map(|&it| bits(it)).zip(0..).collect();
            if ranked.len() > FINALISTS {
                ranked.select_nth_unstable(FINALISTS);
                ranked.truncate(FINALISTS);
            }
            ranked.sort_unstable();
            let finalists = ranked.into_iter().map(|(_, place)| all[place]);
            best = cheapest(&[best].into_iter().chain(finalists).collect::<Vec<_>>());
        }
        let list = |source: u8| self.sources[usize::from(source)];
        Predictor { first: list(best.first), second: list(best.second), ..best }
    }
}
