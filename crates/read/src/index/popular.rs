//! The record of a popular placement: one that so many games reach that replaying them would be
//! slow. It tallies them by what they played next and by class, and lists the best of them.

use std::collections::BTreeMap;

use super::bits::{BitReader, BitWriter};
use super::class::Class;
use super::counts::Counts;
use super::next_move;
use super::state::VisitState;
use p16_chess::rules::San;
use p16_chess::word::Word;

/// The games that were in one state and went on with one move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    pub state: VisitState,
    /// `None` if they ended there.
    pub next: Option<(Word, San)>,
    /// In the order of the classes.
    pub tallies: Vec<ClassTally>,
}

/// The games of one class within a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassTally {
    pub class: Class,
    pub counts: Counts,
    /// The number of the game, if there is only one and the record names it.
    pub only_game: Option<u64>,
}

impl Branch {
    /// Whether its games may be shown as examples. Those need a next move and a result.
    pub fn has_examples(&self) -> bool {
        self.next.is_some() && self.state.has_result()
    }
}

/// What the games of a list are sorted by. Of two games that tie, the later one comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ranking {
    RatingSum,
    Date,
}

impl Ranking {
    pub const ALL: [Ranking; 2] = [Ranking::RatingSum, Ranking::Date];
}

/// How many examples a record keeps. The more games it has, the slower it would be to read them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coverage {
    #[default]
    Nothing = 0,
    /// Enough for a request with the explorer's usual parameters.
    Usual = 1,
    /// Enough for the longest lists, unless a filter chooses classes.
    Long = 2,
    /// Enough under any filter by class too.
    EachClass = 3,
}

impl Coverage {
    pub const ALL: [Coverage; 4] =
        [Coverage::Nothing, Coverage::Usual, Coverage::Long, Coverage::EachClass];

    /// A list holds the best so many examples of each state.
    pub fn of_state(self, ranking: Ranking) -> usize {
        match self {
            Coverage::Nothing => 0,
            Coverage::Usual => 4,
            Coverage::Long | Coverage::EachClass => [15, 8][ranking as usize],
        }
    }

    /// It also holds the best so many of each class within a state.
    pub fn of_class(self, ranking: Ranking) -> usize {
        if self == Coverage::EachClass { [4, 8][ranking as usize] } else { 0 }
    }

    /// Whether a record names the game of a tally that has only one.
    pub fn names_only_game(self, branch: &Branch, tally: &ClassTally) -> bool {
        let is_covered = match self {
            Coverage::Nothing | Coverage::Usual => false,
            Coverage::Long => branch.tallies.len() == 1,
            Coverage::EachClass => true,
        };
        is_covered && branch.has_examples() && tally.counts.games() == 1
    }
}

/// A game that is worth showing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListedGame {
    /// Counted from 0 in the archive.
    pub game: u64,
    /// A place in `branches`.
    pub branch: usize,
    pub class: Class,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Popular {
    pub coverage: Coverage,
    /// The branches of one state are together.
    pub branches: Vec<Branch>,
    /// By `Ranking`, the best examples, best first.
    pub lists: [Vec<ListedGame>; 2],
    /// The runs that hold its games, unless they are so many that a scan does as well.
    pub runs: Option<Vec<u64>>,
}

/// The bounds of what a record refers to.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub games: u64,
    pub runs: u64,
}

impl Popular {
    pub fn tallies(&self) -> impl Iterator<Item = (&Branch, &ClassTally)> {
        self.branches.iter().flat_map(|branch| branch.tallies.iter().map(move |it| (branch, it)))
    }

    /// The best `count` of the wanted examples, or `None` if one that is not listed may be among them.
    pub fn best(
        &self,
        ranking: Ranking,
        count: usize,
        is_wanted: impl Fn(&Branch, Class) -> bool,
    ) -> Option<Vec<u64>> {
        let mut best = Vec::new();
        // How many listed games of each state, and of each class in it, outrank the last of `best`.
        let mut ahead: BTreeMap<(VisitState, Option<Class>), usize> = BTreeMap::new();
        for listed in &self.lists[ranking as usize] {
            let branch = &self.branches[listed.branch];
            best.extend(
                (best.len() < count && is_wanted(branch, listed.class)).then_some(listed.game),
            );
            if best.len() == count {
                break;
            }
            for class in [None, Some(listed.class)] {
                *ahead.entry((branch.state, class)).or_default() += 1;
            }
        }
        let mut wanted: BTreeMap<(VisitState, Class), u64> = BTreeMap::new();
        for (branch, tally) in self.tallies() {
            if count > 0 && branch.has_examples() && is_wanted(branch, tally.class) {
                *wanted.entry((branch.state, tally.class)).or_default() += tally.counts.games();
            }
        }
        // A game that is not listed ranks below a full list of its state, and one of its class.
        let hides_no_game = |((state, class), games)| {
            let [of_state, of_class] =
                [None, Some(class)].map(|class| ahead.get(&(state, class)).copied().unwrap_or(0));
            of_class as u64 == games
                || of_state < self.coverage.of_state(ranking)
                || of_class < self.coverage.of_class(ranking)
        };
        wanted.into_iter().all(hides_no_game).then_some(best)
    }

    /// The branch and the class of each tally, in rising order.
    fn tally_names(&self) -> Vec<(usize, Class)> {
        let branches = self.branches.iter().enumerate();
        branches.flat_map(|(at, it)| it.tallies.iter().map(move |it| (at, it.class))).collect()
    }

    pub fn encode(&self, bounds: Bounds) -> Vec<u8> {
        let mut bits = BitWriter::default();
        let mut last_state = None;
        bits.below(self.coverage as u64, Coverage::ALL.len() as u64);
        bits.golomb(self.branches.len() as u64, 2);
        for branch in &self.branches {
            let is_new_state = last_state.replace(branch.state) != Some(branch.state);
            bits.fixed(is_new_state.into(), 1);
            if is_new_state {
                branch.state.write(&mut bits);
            }
            next_move::write(branch.next, &mut bits);
            let classes: Vec<u64> = branch.tallies.iter().map(|it| it.class.number()).collect();
            bits.set(&classes, Class::COUNT);
            branch.tallies.iter().for_each(|tally| tally.counts.write(tally.class, &mut bits));
        }
        for game in self.tallies().filter_map(|(_, tally)| tally.only_game) {
            bits.below(game, bounds.games);
        }
        let names = self.tally_names();
        for list in &self.lists {
            bits.golomb(list.len() as u64, 2);
            for listed in list {
                let tally = names.partition_point(|&name| name < (listed.branch, listed.class));
                bits.below(listed.game, bounds.games);
                bits.below(tally as u64, names.len() as u64);
            }
        }
        bits.fixed(self.runs.is_some().into(), 1);
        self.runs.iter().for_each(|runs| bits.set(runs, bounds.runs));
        bits.finish()
    }

    pub fn decode(bytes: &[u8], bounds: Bounds) -> Option<Popular> {
        let mut bits = BitReader::new(bytes);
        let coverage = Coverage::ALL[bits.below(Coverage::ALL.len() as u64)? as usize];
        let mut record = Popular { coverage, ..Popular::default() };
        for _ in 0..bits.golomb(2)? {
            let state = match bits.fixed(1)? {
                1 => VisitState::read(&mut bits)?,
                _ => record.branches.last()?.state,
            };
            let next = next_move::read(&mut bits)?;
            let classes = bits.set(Class::COUNT, Class::COUNT)?.into_iter().map(Class::from_number);
            let tallies = classes.map(|class| {
                let counts = Counts::read(class, state.has_result(), bounds.games, &mut bits)?;
                Some(ClassTally { class, counts, only_game: None })
            });
            record.branches.push(Branch { state, next, tallies: tallies.collect::<Option<_>>()? });
        }
        for branch in &mut record.branches {
            for at in 0..branch.tallies.len() {
                if coverage.names_only_game(branch, &branch.tallies[at]) {
                    branch.tallies[at].only_game = Some(bits.below(bounds.games)?);
                }
            }
        }
        let names = record.tally_names();
        for list in &mut record.lists {
            for _ in 0..bits.golomb(2)? {
                let game = bits.below(bounds.games)?;
                let (branch, class) = names[bits.below(names.len() as u64)? as usize];
                list.push(ListedGame { game, branch, class });
            }
        }
        if bits.fixed(1)? == 1 {
            record.runs = Some(bits.set(bounds.runs, bounds.runs)?);
        }
        Some(record)
    }
}
