//! Predicts a number in a note from the game's earlier numbers. All numbers here are in thousandths,
//! and all arithmetic wraps.

use p16_chess::game::{Clock, PackedEval, Score};

/// The first lists are not stored. They hold what the game has in other columns: the time that the
/// mover's clock lost, that clock, the evaluation, and the move number.
pub const GIVEN_LISTS: u8 = 4;

/// The last numbers of one list, or 0 where the game has had none.
#[derive(Clone, Copy, Default)]
pub struct Past {
    /// The mover's last number, and the one before that.
    pub own: i64,
    pub before: i64,
    /// The other side's last number.
    pub other: i64,
}

/// What a game has besides its notes.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    /// As `Cursor::ply` counts them.
    pub plies_before: u64,
    pub clocks: &'a [Clock],
    pub evals: &'a [PackedEval],
}

impl Given<'_> {
    fn numbers(self, ply: Option<usize>) -> [i64; GIVEN_LISTS as usize] {
        let Some(ply) = ply else { return Default::default() };
        let clock = |ply: usize| self.clocks.get(ply)?.millis().map(i64::from);
        let lost = || Some(clock(ply.checked_sub(2)?)? - clock(ply)?);
        let eval = match self.evals.get(ply).and_then(|eval| eval.get()) {
            None => 0,
            Some(Score::Centipawns(number)) => i64::from(number) * 10,
            Some(Score::Mate(moves)) => i64::from(moves).abs() * 1000,
        };
        let number = self.plies_before.wrapping_add(ply as u64) / 2 + 1;
        [lost().unwrap_or(0), clock(ply).unwrap_or(0), eval, (number as i64).wrapping_mul(1000)]
    }
}

/// The last two numbers of each side in each list.
pub struct History {
    lists: Box<[[[i64; 2]; 2]; 256]>,
    /// 1 if the current note is of a move of Black's.
    pub side: usize,
}

impl Default for History {
    fn default() -> History {
        History { lists: Box::new([[[0; 2]; 2]; 256]), side: 0 }
    }
}

impl History {
    /// Forgets the numbers of the first `lists` lists.
    pub fn start_game(&mut self, lists: usize) {
        self.lists[..lists].fill([[0; 2]; 2]);
    }

    pub fn start_note(&mut self, ply: usize, given: Given<'_>) {
        self.side = (given.plies_before as usize ^ ply) & 1;
        let own = given.numbers(Some(ply));
        let other = given.numbers(ply.checked_sub(1));
        let before = given.numbers(ply.checked_sub(2));
        for list in 0..own.len() {
            self.lists[list][self.side] = [own[list], before[list]];
            self.lists[list][self.side ^ 1][0] = other[list];
        }
    }

    #[inline(always)]
    pub fn past(&self, list: u8) -> Past {
        let sides = &self.lists[usize::from(list)];
        let [own, before] = sides[self.side & 1];
        Past { own, before, other: sides[!self.side & 1][0] }
    }

    #[inline(always)]
    pub fn push(&mut self, list: u8, number: i64) {
        let last = &mut self.lists[usize::from(list)][self.side & 1];
        *last = [number, last[0]];
    }
}

// What a prediction starts from, in the number's own list.
pub const FROM_ZERO: u8 = 0;
pub const FROM_OWN: u8 = 1;
/// The mover's last number plus its last change.
pub const FROM_TREND: u8 = 2;

// What is added to that, from the lists `first` and `second`.
pub const NO_TERM: u8 = 0;
pub const OWN: u8 = 1;
pub const OTHER: u8 = 2;
pub const CHANGE: u8 = 3;
pub const PRODUCT: u8 = 4;
pub const QUOTIENT: u8 = 5;

// Whether the term is added or subtracted.
pub const PLUS: u8 = 0;
pub const MINUS: u8 = 1;
pub const MINUS_FOR_BLACK: u8 = 2;

/// The `power` that leaves a term as it is.
pub const TIMES_ONE: u8 = 3;

/// How the numbers of one list are predicted. The time left in TCEC's comments, for example, is
/// `FROM_TREND`, `MINUS` the `CHANGE` of the time used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Predictor {
    pub base: u8,
    pub term: u8,
    pub sign: u8,
    /// The term is multiplied by ten to the power of this less 3.
    pub power: u8,
    pub first: u8,
    pub second: u8,
}

impl Predictor {
    pub fn to_bytes(self) -> [u8; 6] {
        [self.base, self.term, self.sign, self.power, self.first, self.second]
    }

    pub fn from_bytes([base, term, sign, power, first, second]: [u8; 6]) -> Option<Predictor> {
        let is_valid = base <= FROM_TREND && term <= QUOTIENT && sign <= 2 && power <= 6;
        is_valid.then_some(Predictor { base, term, sign, power, first, second })
    }

    #[inline(always)]
    pub fn predict(self, list: u8, side: usize, past: impl Fn(u8) -> Past) -> i64 {
        let Past { own, before, .. } = past(list);
        let base = match self.base {
            FROM_ZERO => 0,
            FROM_OWN => own,
            _ => own.wrapping_add(own.wrapping_sub(before)),
        };
        if self.term == NO_TERM {
            return base;
        }
        let first = past(self.first);
        let term = match self.term {
            OWN => first.own,
            OTHER => first.other,
            CHANGE => first.own.wrapping_sub(first.before),
            PRODUCT => (first.own / 1000).wrapping_mul(past(self.second).own),
            _ => first.own.wrapping_mul(1000).checked_div(past(self.second).own).unwrap_or(0),
        };
        let term = match self.power {
            0 => term / 1000,
            1 => term / 100,
            2 => term / 10,
            power => term.wrapping_mul([1, 10, 100, 1000][usize::from(power - TIMES_ONE) % 4]),
        };
        let is_minus = (self.sign == MINUS) | (self.sign == MINUS_FOR_BLACK) & (side == 1);
        if is_minus { base.wrapping_sub(term) } else { base.wrapping_add(term) }
    }
}
