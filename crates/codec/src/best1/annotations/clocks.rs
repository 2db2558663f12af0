//! The seconds spent on each move, from the pace of both players, the time that is left, how
//! obvious the move was, and how long the game has yet to run.

use super::scale::{scale, signed_scale, span};
use super::{Alphabet, GameContext, SymbolCoder};
use crate::best1::net::Feature;
use crate::tags::decimal;
use p16_chess::game::Clock;

// The network's inputs.
/// The base time and the increment.
const CONTROL: Feature<2> = Feature::NONE.then([24, 8]);
/// The mover's time left, and the other's.
const LEFT: Feature<2> = CONTROL.then([2, 44]);
/// The mover's time left, in sixteenths of the base time.
const SHARE_LEFT: Feature<1> = LEFT.then([17]);
/// The mover's lead on the clock, as a share of both clocks.
const LEAD: Feature<1> = SHARE_LEFT.then([21]);
const PLY: Feature<1> = LEAD.then([28]);
/// By how many plies back.
const SPENT: Feature<2> = PLY.then([4, 16]);
/// The mover's and the other's, over a short time and a long one.
const PACE: Feature<2> = SPENT.then([4, 40]);
const INSTANT_MOVES: Feature<1> = PACE.then([9]);
/// The time left for each move to come, and how the game ends.
const BUDGET: Feature<2> = INSTANT_MOVES.then([8, 40]);
const ENDING: Feature<2> = BUDGET.then([8, 14]);
/// How unexpected the moves are: the last, this one and the next two.
const SURPRISE: Feature<2> = ENDING.then([4, 14]);
/// How open the choice of move is, at this ply and at the mover's next.
const UNCERTAINTY: Feature<2> = SURPRISE.then([2, 16]);
/// The number of legal moves, whether the mover was in check, and whether the book knew the
/// position.
const CHOICES: Feature<3> = UNCERTAINTY.then([12, 2, 2]);
/// The mover, the victim, and whether it is a recapture.
const MOVE: Feature<3> = CHOICES.then([7, 7, 2]);
/// The victims of the plies before and after, and whether this one gives check.
const NEIGHBOURS: Feature<3> = MOVE.then([7, 7, 2]);
const PIECES: Feature<1> = NEIGHBOURS.then([17]);

// The symbols.
const MISSING: usize = 0;
/// Lichess's berserk: half the time and no increment.
const HALVED: usize = 1;
/// More than one second gained, by an amount that follows.
const GAINED: usize = 2;
/// This is one second gained, by rounding. Then come the seconds spent.
const ROUNDED: usize = 3;
const STEPS: u32 = 8;
/// The last step stands for all from its start on, and the rest follows.
const LAST_STEP: usize = 47;

pub const ALPHABET: Alphabet = Alphabet { inputs: PIECES.end(), symbols: ROUNDED + 2 + LAST_STEP };

/// What the tags say of a game's clocks, or what the clocks themselves show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Control {
    /// In seconds.
    pub base: u32,
    pub increment: u32,
}

impl Control {
    /// From a TimeControl tag such as `180+2`.
    pub fn of_tag(value: &[u8]) -> Control {
        let mut fields = value.split(|&byte| byte == b'+').map(|field| decimal(field).unwrap_or(0));
        Control { base: fields.next().unwrap_or(0), increment: fields.next().unwrap_or(0) }
    }

    /// This control if the clocks agree with it, and else one that is estimated from them.
    pub fn fitted(self, clocks: &[Clock]) -> Control {
        let seconds = |clock: &Clock| clock.millis().map(|millis| millis / 1000);
        let pairs = clocks.iter().zip(clocks.iter().skip(2));
        let mut gains: Vec<u32> = pairs
            .filter_map(|(before, after)| Some(seconds(after)?.saturating_sub(seconds(before)?)))
            .collect();
        gains.sort_unstable();
        // The very largest gains may be gifts of time, or new periods.
        let increment =
            gains.get(gains.len().saturating_sub(1 + gains.len() / 16)).copied().unwrap_or(0);
        let first = clocks.iter().find_map(seconds).unwrap_or(0);
        Control {
            base: if (self.base / 2..=self.base + self.increment).contains(&first) {
                self.base
            } else {
                first
            },
            increment: if increment <= self.increment + 1 { self.increment } else { increment },
        }
    }
}

/// All that is stored of a game's clocks outside the stream.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub control: Control,
    /// The number of parts of a second that they count in: 1, 10, 100 or 1000.
    pub parts: u32,
    /// Whether the Termination tag says that a flag fell.
    pub is_timeout: bool,
}

pub fn parts_of_second(clocks: &[Clock]) -> u32 {
    let divides =
        |parts: &u32| clocks.iter().all(|clock| clock.millis().unwrap_or(0) % (1000 / parts) == 0);
    [1, 10, 100].into_iter().find(divides).unwrap_or(1000)
}

pub fn is_timeout(termination: &[u8]) -> bool {
    termination == b"Time forfeit" || termination.ends_with(b" on time")
}

/// One player's clock. Times are in seconds.
#[derive(Clone, Copy)]
struct Player {
    left: i64,
    increment: i64,
    /// On the last move, and on the one before.
    spent: [i64; 2],
    /// A short and a long moving average of the time spent, in sixteenths.
    paces: [i64; 2],
    /// A moving share of the moves that took no time, in 256ths.
    instant_moves: i64,
}

impl Player {
    fn record(&mut self, spent: i64, moves: i64) {
        let spent = spent.clamp(0, 1 << 16);
        self.spent = [spent, self.spent[0]];
        self.paces[0] += (16 * spent.min(self.paces[0] / 2 + 8) - self.paces[0]) / moves.min(4);
        self.paces[1] += (16 * spent - self.paces[1]) / moves.min(20);
        self.instant_moves += (256 * i64::from(spent <= 0) - self.instant_moves) / moves.min(10);
    }
}

fn inputs(
    setting: Setting,
    context: GameContext<'_>,
    ply: usize,
    us: &Player,
    them: &Player,
) -> [usize; 27] {
    let base = i64::from(setting.control.base);
    let this = context.stats_at(ply, 0);
    let to_come = (context.move_stats.len() - ply) as i64;
    let (last, next) = (context.stats_at(ply, -1), context.stats_at(ply, 1));
    let end = context.result_for(ply) * 2 + usize::from(setting.is_timeout);
    [
        CONTROL.at([scale(base / 15, 2, 23), scale(us.increment, 1, 7)]),
        LEFT.at([0, scale(us.left, 4, 43)]),
        LEFT.at([1, scale(them.left, 2, 43)]),
        SHARE_LEFT.at([(16 * us.left / base.max(1)).clamp(0, 16) as usize]),
        LEAD.at([signed_scale(32 * (us.left - them.left) / (us.left + them.left).max(1), 2, 10)]),
        PLY.at([scale(ply as i64, 4, 27)]),
        SPENT.at([0, scale(them.spent[0], 2, 15)]),
        SPENT.at([1, scale(us.spent[0], 2, 15)]),
        SPENT.at([2, scale(them.spent[1], 2, 15)]),
        SPENT.at([3, scale(us.spent[1], 2, 15)]),
        PACE.at([0, scale(us.paces[0] / 2, 4, 39)]),
        PACE.at([1, scale(us.paces[1] / 2, 4, 39)]),
        PACE.at([2, scale(them.paces[0] / 2, 2, 39)]),
        PACE.at([3, scale(them.paces[1] / 2, 2, 39)]),
        INSTANT_MOVES.at([(us.instant_moves / 32).clamp(0, 8) as usize]),
        BUDGET.at([end, scale(16 * us.left / (to_come + 2) + 8 * us.increment, 2, 39)]),
        ENDING.at([end, scale(to_come - 1, 2, 13)]),
        SURPRISE.at([0, context.surprise(ply, -1)]),
        SURPRISE.at([1, context.surprise(ply, 0)]),
        SURPRISE.at([2, context.surprise(ply, 1)]),
        SURPRISE.at([3, context.surprise(ply, 2)]),
        UNCERTAINTY.at([0, context.uncertainty(ply, 0)]),
        UNCERTAINTY.at([1, context.uncertainty(ply, 2)]),
        CHOICES.at([scale(this.choices.into(), 2, 11), this.was_check.into(), this.is_book.into()]),
        MOVE.at([this.mover.into(), this.victim.into(), this.is_recapture.into()]),
        NEIGHBOURS.at([last.victim.into(), next.victim.into(), next.was_check.into()]),
        PIECES.at([usize::from(this.pieces / 2).min(16)]),
    ]
}

/// Codes a clock for each ply.
pub fn code(
    coder: &mut impl SymbolCoder,
    setting: Setting,
    context: GameContext<'_>,
    clocks: &mut [Clock],
) {
    let Control { base, increment } = setting.control;
    let left = i64::from(base);
    let increment = i64::from(increment);
    let mut players =
        [Player { left, increment, spent: [0; 2], paces: [0; 2], instant_moves: 0 }; 2];
    let unit = 1000 / setting.parts;
    for (ply, clock) in clocks.iter_mut().enumerate() {
        let inputs = inputs(setting, context, ply, &players[ply % 2], &players[1 - ply % 2]);
        let us = &mut players[ply % 2];
        // Lichess adds no increment to a player's first move.
        let most = us.left + if ply < 2 { 0 } else { us.increment };
        let millis = clock.millis().unwrap_or(0);
        let spent = most - i64::from(millis / 1000);
        let symbol = match spent {
            _ if *clock == Clock::NONE => MISSING,
            _ if ply < 2 && spent > 0 && spent == most - most / 2 => HALVED,
            ..-1 => GAINED,
            -1 => ROUNDED,
            _ => ROUNDED + 1 + scale(spent, STEPS, LAST_STEP),
        };
        let spent = match coder.symbol(&inputs, symbol) {
            MISSING => {
                *clock = Clock::NONE;
                continue;
            }
            HALVED => {
                us.left = most / 2;
                us.increment = 0;
                None
            }
            GAINED => Some(-2 - coder.number((-2 - spent).max(0) as u64) as i64),
            ROUNDED => Some(-1),
            symbol if symbol == ROUNDED + 1 + LAST_STEP => {
                let (first, _) = span(LAST_STEP, STEPS);
                Some(first + coder.number((spent - first).max(0) as u64) as i64)
            }
            symbol => Some(coder.within(symbol - ROUNDED - 1, STEPS, spent)),
        };
        if let Some(spent) = spent {
            us.left = (most - spent).clamp(0, u32::MAX.into());
            if ply >= 2 {
                us.record(spent, ply as i64 / 2);
            }
        }
        let fraction = coder.uniform(setting.parts.into(), (millis % 1000 / unit).into());
        *clock = Clock::from_millis(us.left as u64 * 1000 + fraction * u64::from(unit));
    }
}
