//! Notes the visits of games to popular placements, in a form that can be sorted on disk.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use p16_chess::rules::{AnyPosition, Extras, Rules, San, Start};
use p16_chess::word::{Outcome, Word};
use p16_read::index::VisitState;
use p16_read::index::class::{Class, VariantClass};
use p16_read::index::keys::Placement;

/// More fields than any FEN has.
const NEVER: u64 = 5;

/// What tallies need of a game.
#[derive(Clone, Copy)]
pub struct GameFacts {
    /// Counted from 0 in the archive.
    pub number: u64,
    pub class: Class,
    pub outcome: Outcome,
    pub ratings: [Option<u32>; 2],
    /// `yyyymmdd`, or 0.
    pub date: u32,
}

/// One game's visit to a popular placement.
pub struct Visit {
    /// The placement's place among the popular ones.
    pub placement: usize,
    pub game: GameFacts,
    pub state: VisitState,
    /// `None` at the game's end.
    pub next: Option<(Word, San)>,
}

/// A visit as the sorter holds it. From the high bits down, its numbers are:
/// 0. the placement's number (32) and the game's (32);
/// 1. the state's bits (50) and the next word (14);
/// 2. the class (8) and the next move's SAN (56), which is 0 at the game's end;
/// 3. White's rating (32) and Black's (32), or 0 for one that is unknown;
/// 4. the state's extras (32), the date (30) and the outcome (2).
pub type PackedVisit = [u64; VISIT_NUMBERS];
pub const VISIT_NUMBERS: usize = 5;

impl Visit {
    fn pack(&self) -> PackedVisit {
        let Visit { placement, game, state, next } = *self;
        let (word, san) = next.map_or((0, 0), |(word, san)| (word.bits(), san.bits()));
        let [white, black] = game.ratings.map(|rating| u64::from(rating.unwrap_or(0)));
        [
            (placement as u64) << 32 | game.number,
            state.bits << 14 | u64::from(word),
            game.class.number() << 56 | san,
            white << 32 | black,
            u64::from(state.extras) << 32 | u64::from(game.date) << 2 | game.outcome as u64,
        ]
    }

    pub fn unpack([numbers, state, class, ratings, rest]: PackedVisit) -> Visit {
        let (word, san) = (Word::from_bits(state as u16 % (1 << 14)), class % (1 << 56));
        Visit {
            placement: (numbers >> 32) as usize,
            game: GameFacts {
                number: numbers % (1 << 32),
                class: Class::from_number(class >> 56),
                outcome: Outcome::ALL[rest as usize % 4],
                ratings: [ratings >> 32, ratings].map(|it| Some(it as u32).filter(|&it| it > 0)),
                date: rest as u32 >> 2,
            },
            state: VisitState { bits: state >> 14, extras: (rest >> 32) as u32 },
            next: (san != 0).then(|| (word, San::from_bits(san))),
        }
    }
}

/// Notes the visits of one game after another.
#[derive(Default)]
pub struct Visitor {
    pub visits: Vec<PackedVisit>,
    /// The game under the full rules, with its plies so far. Only popular positions need it.
    position: Option<(AnyPosition, usize)>,
    /// By placement, the state of the first visit, until a second one puts that into `seen`.
    firsts: HashMap<usize, Option<VisitState>>,
    /// Each visit to a placement that came again, in each way that a FEN can describe it: by the placement's number, a
    /// number of fields, those fields, and perhaps the extras.
    seen: HashSet<(usize, u64, u64, Option<u32>)>,
}

impl Visitor {
    pub fn start_game(&mut self) {
        self.position = None;
        self.firsts.clear();
        self.seen.clear();
    }

    /// `None` if the game cannot be replayed.
    pub fn visit(
        &mut self,
        game: &GameFacts,
        (start, words): (&Start, &[Word]),
        ply: usize,
        (number, placement): (usize, &Placement),
    ) -> Option<()> {
        let (position, played) = match &mut self.position {
            Some(position) => position,
            slot => slot.insert((start.position()?, 0)),
        };
        for &word in &words[*played..ply] {
            position.play(word)?;
        }
        let variant = VariantClass::of(start);
        let state =
            VisitState::new(position.turn(), position.rights(), variant, placement.check_bits())
                .with_extras(position.extras())
                .with_result(game.outcome != Outcome::Unknown);
        let next = match words.get(ply) {
            Some(&word) => Some((word, position.play(word)?)),
            None => None,
        };
        *played = ply + 1;
        let has_extras = Extras::vary_in(start.variant);
        let (fields, without_extras) = match self.firsts.entry(number) {
            Entry::Vacant(first) => {
                first.insert(Some(state));
                (1, 1)
            }
            Entry::Occupied(mut first) => {
                if let Some(first) = first.get_mut().take() {
                    self.remember(number, first, has_extras);
                }
                self.remember(number, state, has_extras)
            }
        };
        if fields < NEVER {
            let state = state.first_with(fields, without_extras);
            self.visits.push(Visit { placement: number, game: *game, state, next }.pack());
        }
        Some(())
    }

    /// The `fields_that_differ` with the extras, and without them.
    fn remember(&mut self, number: usize, state: VisitState, has_extras: bool) -> (u64, u64) {
        let without = self.fields_that_differ(number, state, None);
        let with = has_extras.then(|| self.fields_that_differ(number, state, Some(state.extras)));
        (with.unwrap_or(without), without)
    }

    /// Remembers a visit, and gives the least number of FEN fields that tell it from all earlier ones.
    fn fields_that_differ(&mut self, number: usize, state: VisitState, extras: Option<u32>) -> u64 {
        let mut least = NEVER;
        for (fields, mask) in (1..).zip(VisitState::FEN_MASKS) {
            if self.seen.insert((number, fields, state.bits & mask, extras)) {
                least = least.min(fields);
            }
        }
        least
    }
}
