//! Games' visits to popular placements: noted game by game, and after sorting summed into records.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::index::class::{Class, VariantClass};
use crate::index::keys::Placement;
use crate::index::popular::{Branch, Counts, EXAMPLES_BY_CLASS, NotableGame, Popular, VisitState};
use crate::rules::{AnyPosition, Rules, San, Start};
use crate::word::{Outcome, Word};

/// How many top games and recent games are kept.
const EXAMPLES: usize = 4;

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

/// A visit as the sorter holds it. From the high bits down, its numbers are:
/// 0. the placement's number (32) and the game's (32);
/// 1. the `VisitState` (46) and the next word (16);
/// 2. the class (8) and the next move's SAN (56), which is 0 at the game's end;
/// 3. the sum of the ratings (32), the date (28), how many ratings are known (2), the outcome (2).
pub type Visit = [u64; 4];

pub fn placement_number(visit: &Visit) -> usize {
    (visit[0] >> 32) as usize
}

/// Notes the visits of one game after another.
#[derive(Default)]
pub struct Visitor {
    pub visits: Vec<Visit>,
    /// The game under the full rules, with its plies so far. Only popular positions need it.
    position: Option<(AnyPosition, usize)>,
    /// The placement's number, a number of FEN fields, and those fields, of each visit so far.
    seen: HashSet<(usize, usize, u64)>,
}

impl Visitor {
    pub fn start_game(&mut self) {
        self.position = None;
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
            VisitState::new(position.turn(), position.rights(), variant, placement.check_bits());
        let (word, san) = match words.get(ply) {
            Some(&word) => (word.bits(), position.play(word)?.bits()),
            None => (0, 0),
        };
        *played = ply + 1;
        let mut first_with = None;
        for (fields, mask) in (1..).zip(VisitState::FEN_MASKS) {
            if self.seen.insert((number, fields, state.bits() & mask)) {
                first_with.get_or_insert(fields);
            }
        }
        let Some(fields) = first_with else { return Some(()) };
        let ratings = game.ratings.into_iter().flatten().map(u64::from);
        self.visits.push([
            (number as u64) << 32 | game.number,
            state.first_with(fields).bits() << 16 | u64::from(word),
            game.class.number() << 56 | san,
            ratings.clone().sum::<u64>() << 32
                | u64::from(game.date) << 4
                | (ratings.count() as u64) << 2
                | game.outcome as u64,
        ]);
        Some(())
    }
}

/// The state and word, and the SAN, as a `Visit` has them.
type BranchId = (u64, u64);

/// A rank, of which the highest is best, the game's number, and where it belongs.
type Ranked = (Reverse<(u64, u64)>, BranchId, Class);

/// The best few games by rating and by date.
#[derive(Default)]
struct Shortlists([Vec<Ranked>; 2]);

fn shortlist(list: &mut Vec<Ranked>, game: Ranked) {
    if list.len() < EXAMPLES || game < list[EXAMPLES - 1] {
        list.truncate(EXAMPLES - 1);
        list.insert(list.partition_point(|other| *other < game), game);
    }
}

/// Sums the visits to one placement, which come in the order of the games.
#[derive(Default)]
pub struct RecordBuilder {
    visits: u64,
    counts: HashMap<(BranchId, Class), Counts>,
    shortlists: HashMap<(VariantClass, Class), Shortlists>,
    runs: Vec<u64>,
}

impl RecordBuilder {
    /// `run_of` gives the run of a game's number.
    pub fn add(&mut self, visit: Visit, run_of: impl FnOnce(u64) -> u64) {
        let game = visit[0] % (1 << 32);
        let branch = (visit[1], visit[2] % (1 << 56));
        let class = Class::from_number(visit[2] >> 56);
        let rating_sum = visit[3] >> 32;
        let date = (visit[3] >> 4) % (1 << 28);
        let outcome = Outcome::ALL[visit[3] as usize % 4];
        self.counts.entry((branch, class)).or_default().add_game(
            outcome,
            (visit[3] >> 2) % 4,
            rating_sum,
        );
        let variant = VisitState::from_bits(visit[1] >> 16).variant();
        let lists = self.shortlists.entry((variant, class)).or_default();
        for (list, rank) in lists.0.iter_mut().zip([rating_sum, date]) {
            shortlist(list, (Reverse((rank, game)), branch, class));
        }
        let run = run_of(game);
        if self.runs.last() != Some(&run) {
            self.runs.push(run);
        }
        self.visits += 1;
    }

    /// The record, which lists the runs if there are at most `most_runs`.
    pub fn finish(self, most_runs: u64) -> Popular {
        let mut by_branch: BTreeMap<BranchId, Vec<(Class, Counts)>> = BTreeMap::new();
        for ((branch, class), counts) in self.counts {
            by_branch.entry(branch).or_default().push((class, counts));
        }
        let ids: Vec<BranchId> = by_branch.keys().copied().collect();
        let [top, recent] = [0, 1].map(|kind| {
            let lists = self.shortlists.values().flat_map(|lists| &lists.0[kind]);
            let mut best: Vec<&Ranked> = lists.collect();
            best.sort_unstable();
            if self.visits <= EXAMPLES_BY_CLASS {
                best.truncate(EXAMPLES);
            }
            let example = |&(Reverse((_, game)), branch, class): &Ranked| NotableGame {
                game,
                branch: ids.partition_point(|&other| other < branch),
                class,
            };
            best.into_iter().map(example).collect()
        });
        let branch = |((state_and_word, san), mut counts): (BranchId, Vec<(Class, Counts)>)| {
            counts.sort_unstable_by_key(|&(class, _)| class);
            let next =
                (san != 0).then(|| (Word::from_bits(state_and_word as u16), San::from_bits(san)));
            Branch { state: VisitState::from_bits(state_and_word >> 16), next, counts }
        };
        Popular {
            branches: by_branch.into_iter().map(branch).collect(),
            top,
            recent,
            runs: Some(self.runs).filter(|runs| runs.len() as u64 <= most_runs),
        }
    }
}
