//! Clocks, as the time spent on each move. Games are sorted by pace into separate lists,
//! because bullet and classical players spend time so differently.

use super::offsets::{Offsets, PerPly};
use super::part::{CUT_SHORT, OUT_OF_RANGE, PartReader, PartWriter, Smalls, unzigzag, zigzag};
use super::{Column, ColumnId, DecodeResult, Packing};
use p16_chess::game::Clock;
use p16_chess::rules::cpu;

/// A game's clocks are counted in the largest of these, in milliseconds, that divides them all.
const UNITS: [u32; 4] = [1000, 100, 10, 1];
/// The mean units spent on a move at which each list gives way to the next.
const PACES: [i64; 4] = [2, 4, 7, 14];
const LISTS: usize = PACES.len() + 1;
/// A larger gain than this many milliseconds is a new period, not an increment.
const MAX_INCREMENT: i64 = 180_000;

// The symbols of the lists.
const NO_CLOCK: u64 = 0;
/// The clock rose by more than the increment. The amount is in a list of its own.
const GAINED: u64 = 1;
/// This and above: the units spent, plus this.
const SPENT: u64 = 2;

/// The list for a game whose clocks fell by `time_used` in all.
fn list_for(time_used: i64, increment: i64, plies: usize) -> usize {
    let plies = plies as i64;
    PACES.iter().filter(|&&pace| time_used + increment * plies >= pace * plies).count()
}

#[derive(Default)]
pub struct ClockEncoder {
    /// By game: 0 if it has no clocks, else 1 + its list + `LISTS` times the place of its unit.
    kinds: Vec<u8>,
    firsts: Vec<u32>,
    increments: Vec<u32>,
    lists: [Smalls; LISTS],
    gains: Vec<u64>,
    /// Each clock of the current game in units, or -1.
    counts: Vec<i64>,
    usual_counts: Vec<i32>,
    symbols: Vec<u32>,
}

impl ClockEncoder {
    pub fn push(&mut self, clocks: &[Clock]) {
        if clocks.is_empty() {
            return self.kinds.push(0);
        }
        let is_done = cpu::tuned(
            #[inline(always)]
            || self.push_usual::<0>(clocks) || self.push_usual::<1>(clocks),
        );
        if !is_done {
            self.push_any(clocks);
        }
    }

    /// What `push_any` does, in loops that take several clocks at a time. It takes only a game
    /// that has whole `UNITS[UNIT]` on every ply, and no gain but the increment. The larger units
    /// must have been tried first.
    #[inline(always)]
    fn push_usual<const UNIT: usize>(&mut self, clocks: &[Clock]) -> bool {
        let millis = || clocks.iter().map(|clock| clock.millis().unwrap_or(u32::MAX));
        self.usual_counts.clear();
        self.usual_counts.extend(millis().map(|millis| (millis / UNITS[UNIT]) as i32));
        let counts = &self.usual_counts[..];
        let rest = millis().zip(counts).fold(0, |rest, (millis, &count)| {
            rest | millis ^ (count as u32).wrapping_mul(UNITS[UNIT])
        });
        let [first, second, later @ ..] = counts else { return false };
        let gains = || later.iter().zip(counts).map(|(after, before)| after - before);
        let increment = gains().fold(0, i32::max);
        if rest != 0 || i64::from(increment) * i64::from(UNITS[UNIT]) > MAX_INCREMENT {
            return false;
        }
        let reply = u32::try_from(first - second).map_or(GAINED as u32, |it| it + SPENT as u32);
        self.gains.extend((second > first).then(|| zigzag((first - second).into())));
        self.symbols.clear();
        self.symbols.extend([SPENT as u32, reply]);
        self.symbols.extend(gains().map(|gain| (increment - gain) as u32 + SPENT as u32));
        let time_used = first + second - counts[counts.len() - 2..].iter().sum::<i32>();
        let list = list_for(time_used.into(), increment.into(), clocks.len());
        self.lists[list].extend(&self.symbols);
        self.end_game(list, UNIT, (*first).into(), increment.into());
        true
    }

    fn end_game(&mut self, list: usize, unit: usize, first: i64, increment: i64) {
        self.kinds.push((1 + list + LISTS * unit) as u8);
        self.firsts.push(first as u32);
        self.increments.push(increment as u32);
    }

    fn push_any(&mut self, clocks: &[Clock]) {
        let unit = self.count(clocks);
        let counts = &self.counts;
        let first = counts.iter().copied().find(|&count| count >= 0).unwrap_or(0);
        let most = MAX_INCREMENT / i64::from(UNITS[unit]);
        let mut increment = 0;
        let mut time_used = 0;
        for (&before, &after) in counts.iter().zip(counts.iter().skip(2)) {
            let gain = if before | after < 0 { 0 } else { after - before };
            increment = increment.max(if gain > most { 0 } else { gain });
            time_used -= gain;
        }
        let list = list_for(time_used, increment, counts.len());

        // What the mover and the other player would have after a move that takes no time.
        let mut expected = (first, first);
        for &count in counts {
            let spent = expected.0 - count;
            let mut symbol = SPENT.wrapping_add_signed(spent);
            if count < 0 {
                symbol = NO_CLOCK;
            } else if spent < 0 {
                self.gains.push(zigzag(spent));
                symbol = GAINED;
            }
            self.lists[list].push(symbol);
            expected = (expected.1, if count < 0 { expected.0 } else { count + increment });
        }
        self.end_game(list, unit, first, increment);
    }

    /// Fills `counts`, and returns the place of their unit.
    fn count(&mut self, clocks: &[Clock]) -> usize {
        #[inline]
        fn divide(clocks: &[Clock], unit: u32, counts: &mut Vec<i64>) -> bool {
            let mut exact = true;
            counts.clear();
            counts.extend(clocks.iter().map(|clock| {
                exact &= clock.millis().unwrap_or(0) % unit == 0;
                clock.millis().map_or(-1, |millis| i64::from(millis / unit))
            }));
            exact
        }
        // Seconds are tried apart, so that the usual division is by a constant.
        if divide(clocks, UNITS[0], &mut self.counts) {
            return 0;
        }
        (1..UNITS.len())
            .find(|&unit| divide(clocks, UNITS[unit], &mut self.counts))
            .unwrap_or(UNITS.len() - 1)
    }

    pub fn finish(self, packing: &'static Packing) -> Option<Column> {
        let mut writer = PartWriter::new(packing);
        writer
            .numbers(&self.kinds)
            .numbers(&self.firsts)
            .numbers(&self.increments)
            .numbers(&self.gains);
        self.lists.iter().for_each(|list| _ = writer.smalls(list));
        (!self.firsts.is_empty()).then(|| writer.finish(ColumnId::Clocks))
    }
}

pub fn decode(mut input: PartReader<'_>, offsets: &Offsets) -> DecodeResult<PerPly<Clock>> {
    let kinds = input.each(offsets.games())?;
    let mut games = input.numbers(kinds.len())?.into_iter().zip(input.numbers(kinds.len())?);
    let mut gains = input.numbers(offsets.total())?.into_iter();
    let mut lists =
        (0..LISTS).map(|_| input.smalls(offsets.total())).collect::<Result<Vec<_>, _>>()?;
    let mut clocks = PerPly::default();
    clocks.values.reserve(offsets.total());
    for (game, kind) in kinds.into_iter().enumerate() {
        if let Some(kind) = (kind as usize).checked_sub(1) {
            let list = &mut lists[kind % LISTS];
            let unit = *UNITS.get(kind / LISTS).ok_or(OUT_OF_RANGE)?;
            let (first, increment) = games.next().ok_or(CUT_SHORT)?;
            let mut expected = (first, first);
            let symbols = list.take_all(offsets.plies(game).len())?;
            let mut is_whole = true;
            clocks.values.extend(symbols.map(|symbol| {
                let spent = if symbol >= SPENT {
                    symbol - SPENT
                } else if symbol == GAINED {
                    let gain = gains.next();
                    is_whole &= gain.is_some();
                    unzigzag(gain.unwrap_or(0)) as u64
                } else {
                    expected = (expected.1, expected.0);
                    return Clock::NONE;
                };
                let count = expected.0.wrapping_sub(spent);
                expected = (expected.1, count.wrapping_add(increment));
                Clock::from_millis(count.wrapping_mul(unit.into()))
            }));
            is_whole.then_some(()).ok_or(CUT_SHORT)?;
        }
        clocks.end_game();
    }
    Ok(clocks)
}

#[cfg(test)]
mod tests {
    use super::*;
    use p16_chess::game::ParsedGame;
    use p16_chess::rules::random::Random;
    use p16_chess::word::Word;

    #[test]
    fn the_usual_way_stores_what_the_general_way_does() {
        let mut random = Random::new(9);
        let mut tuned = ClockEncoder::default();
        let mut plain = ClockEncoder::default();
        for _ in 0..500 {
            let mut left = [90_000; 2];
            let unit = u64::from(UNITS[random.below(3)]);
            let pace = 1 << random.below(10);
            let clock = |ply: usize| {
                left[ply % 2] = left[ply % 2] + 2 - random.below(pace) as u64;
                Clock::from_millis(unit * left[ply % 2])
            };
            let clocks: Vec<Clock> = (0..1 + plain.kinds.len() % 60).map(clock).collect();
            tuned.push(&clocks);
            plain.push_any(&clocks);
        }
        assert!(!tuned.symbols.is_empty());
        assert_eq!(tuned.finish(&crate::fast1::PACKING), plain.finish(&crate::fast1::PACKING));
    }

    #[test]
    fn any_clocks_come_back() {
        let mut random = Random::new(5);
        let mut encoder = ClockEncoder::default();
        let mut offsets = Offsets::default();
        let mut games = Vec::new();
        for _ in 0..500 {
            let unit = UNITS[random.below(4)];
            let range = 1 << random.below(33);
            let clock = |_| {
                Clock::from_millis(if random.one_in(9) {
                    u64::MAX
                } else {
                    random.below(range) as u64 * u64::from(unit)
                })
            };
            let clocks: Vec<Clock> = (0..games.len() % 30).map(clock).collect();
            encoder.push(&clocks);
            offsets.push(&ParsedGame {
                words: vec![Word::NULL; clocks.len()],
                ..ParsedGame::default()
            });
            games.push(clocks);
        }
        let column = encoder.finish(&crate::fast1::PACKING).unwrap();
        let decoded = decode(PartReader::new(&column.bytes, 1 << 20), &offsets).unwrap();
        games.iter().enumerate().for_each(|(game, clocks)| assert_eq!(decoded.of(game), clocks));
    }
}
