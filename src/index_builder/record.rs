//! Sums the sorted visits to one popular placement into its record.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::visits::Visit;
use p16_chess::rules::San;
use p16_chess::word::Word;
use p16_read::index::VisitState;
use p16_read::index::class::Class;
use p16_read::index::counts::Counts;
use p16_read::index::popular::{Branch, ClassTally, Coverage, ListedGame, Popular, Ranking};

/// A state, and the next move with the bits of its SAN.
type BranchId = (VisitState, Option<(Word, u64)>);

/// A game's score and number, of which the highest are best, and where it belongs.
type Ranked = (Reverse<(u64, u64)>, BranchId, Class);

/// Up to how many visits a record gets `Coverage::Nothing`, `Usual` and `Long`.
#[derive(Clone, Copy)]
pub struct CoverageLimits([u64; 3]);

impl CoverageLimits {
    /// Examples would add much to the index of a small archive, whose games are quick to read anyway.
    /// `crowd` is the number of games that a lookup of a rare position may have to read.
    pub fn new(archive_games: u64, crowd: u64) -> CoverageLimits {
        CoverageLimits(if archive_games > 100_000 {
            [0, 128, 1024]
        } else {
            [2 * crowd, 1024, 4096]
        })
    }

    fn coverage(self, visits: u64) -> Coverage {
        Coverage::ALL[self.0.partition_point(|&most| most < visits)]
    }
}

/// Adds a game to a sorted list of at most `length` games.
fn shortlist(list: &mut Vec<Ranked>, game: Ranked, length: usize) {
    if list.len() < length || game < list[length - 1] {
        list.truncate(length - 1);
        list.insert(list.partition_point(|other| *other < game), game);
    }
}

/// Takes the visits to one placement, which come in the order of the games.
#[derive(Default)]
pub struct RecordBuilder {
    visits: u64,
    /// Each with the number of its last game.
    counts: HashMap<(BranchId, Class), (Counts, u64)>,
    /// By `Ranking`. Each list is long enough to hold all the best games of its state.
    shortlists: HashMap<(VisitState, Class), [Vec<Ranked>; 2]>,
    runs: Vec<u64>,
}

impl RecordBuilder {
    /// `run` is the run that holds the game.
    pub fn add(&mut self, Visit { game, state, next, .. }: Visit, run: u64) {
        let branch = (state, next.map(|(word, san)| (word, san.bits())));
        let (counts, last_game) = self.counts.entry((branch, game.class)).or_default();
        counts.add_game(game.outcome, game.ratings);
        *last_game = game.number;
        if (Branch { state, next, tallies: Vec::new() }).has_examples() {
            let lists = self.shortlists.entry((state, game.class)).or_default();
            let rating_sum = game.ratings.into_iter().flatten().map(u64::from).sum();
            for (ranking, score) in Ranking::ALL.into_iter().zip([rating_sum, game.date.into()]) {
                let ranked = (Reverse((score, game.number)), branch, game.class);
                shortlist(&mut lists[ranking as usize], ranked, Coverage::Long.of_state(ranking));
            }
        }
        if self.runs.last() != Some(&run) {
            self.runs.push(run);
        }
        self.visits += 1;
    }

    /// The best games of each state and of each class, best first.
    fn list(&self, ranking: Ranking, coverage: Coverage, ids: &[BranchId]) -> Vec<ListedGame> {
        let at = ranking as usize;
        let mut games: Vec<&Ranked> = self.shortlists.values().flat_map(|it| &it[at]).collect();
        games.sort_unstable();
        let mut ahead: HashMap<(VisitState, Option<Class>), usize> = HashMap::default();
        games.retain(|&&(_, (state, _), class)| {
            let [of_state, of_class] = [None, Some(class)].map(|class| {
                let place = ahead.entry((state, class)).or_default();
                *place += 1;
                *place
            });
            of_state <= coverage.of_state(ranking) || of_class <= coverage.of_class(ranking)
        });
        let listed = |&(Reverse((_, game)), branch, class): &Ranked| ListedGame {
            game,
            branch: ids.partition_point(|&other| other < branch),
            class,
        };
        games.into_iter().map(listed).collect()
    }

    /// The record, which lists the runs if there are at most `most_runs`.
    pub fn finish(self, most_runs: u64, limits: CoverageLimits) -> Popular {
        let coverage = limits.coverage(self.visits);
        let mut by_branch: BTreeMap<BranchId, Vec<ClassTally>> = BTreeMap::new();
        for (&(branch, class), &(counts, game)) in &self.counts {
            let tally = ClassTally { class, counts, only_game: Some(game) };
            by_branch.entry(branch).or_default().push(tally);
        }
        let ids: Vec<BranchId> = by_branch.keys().copied().collect();
        let branch = |((state, next), tallies): (BranchId, Vec<ClassTally>)| {
            let next = next.map(|(word, san)| (word, San::from_bits(san)));
            let mut branch = Branch { state, next, tallies };
            branch.tallies.sort_unstable_by_key(|tally| tally.class);
            for at in 0..branch.tallies.len() {
                if !coverage.names_only_game(&branch, &branch.tallies[at]) {
                    branch.tallies[at].only_game = None;
                }
            }
            branch
        };
        Popular {
            coverage,
            branches: by_branch.into_iter().map(branch).collect(),
            lists: Ranking::ALL.map(|ranking| self.list(ranking, coverage, &ids)),
            runs: Some(self.runs).filter(|runs| runs.len() as u64 <= most_runs),
        }
    }
}
