//! The record of a popular placement: one that so many games reach that replaying them would be
//! slow. It tallies them by what they played next, and by class.

use std::collections::BTreeMap;

use super::bits::{BitReader, BitWriter};
use super::class::{Class, VariantClass};
use crate::rules::{Rights, San};
use crate::word::{Color, Outcome, Square, Word};

/// How some games ended, and their ratings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// By the number of the `Outcome`.
    pub outcomes: [u64; 4],
    /// How many of their ratings are known, and the sum of those.
    pub ratings: u64,
    pub rating_sum: u64,
}

impl Counts {
    pub fn games(&self) -> u64 {
        self.outcomes.iter().sum()
    }

    fn write(&self, class: Class, bits: &mut BitWriter) {
        let games = self.games();
        bits.golomb(games - 1, 0);
        let [unknown, black, white, draws] = self.outcomes;
        bits.golomb(unknown + draws, 0);
        bits.below(unknown, unknown + draws + 1);
        bits.below(white, white + black + 1);
        if class.band_start().is_none() {
            bits.below(self.ratings, games + 1);
        }
        let (least, order) = rating_code(class, self.ratings);
        bits.golomb(self.rating_sum - least, order);
    }

    fn read(class: Class, all_games: u64, bits: &mut BitReader<'_>) -> Option<Counts> {
        let games = bits.golomb(0).filter(|&less| less < all_games)? + 1;
        let undecided = bits.golomb(0).filter(|&undecided| undecided <= games)?;
        let unknown = bits.below(undecided + 1)?;
        let white = bits.below(games - undecided + 1)?;
        let ratings = if class.band_start().is_some() { 2 * games } else { bits.below(games + 1)? };
        let (least, order) = rating_code(class, ratings);
        let rating_sum = least + bits.golomb(order).filter(|&more| more >> 32 <= ratings)?;
        let outcomes = [unknown, games - undecided - white, white, undecided - unknown];
        Some(Counts { outcomes, ratings, rating_sum })
    }

    pub fn add_game(&mut self, outcome: Outcome, ratings: u64, rating_sum: u64) {
        self.outcomes[outcome as usize] += 1;
        self.ratings += ratings;
        self.rating_sum += rating_sum;
    }
}

/// The least sum that so many ratings of a class can have, and the order of the code for the rest.
fn rating_code(class: Class, ratings: u64) -> (u64, u32) {
    let least = ratings * u64::from(class.band_start().unwrap_or(0));
    (least, ratings.checked_ilog2().map_or(0, |bits| bits + 7))
}

/// What a FEN can say besides the placement, and under which rules a game was there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VisitState(u64);

impl VisitState {
    /// From the low bits up: the side to move (1), the files of White's and of Black's castling
    /// rooks (8 each), 1 plus the en passant square (7), the variant (4), `first_with` less 1 (2),
    /// and the placement's check bits (16). The first three are the order of a FEN's fields.
    pub const BITS: u32 = 46;
    /// By the number of fields less 1, the bits that a FEN with so many speaks of.
    pub const FEN_MASKS: [u64; 4] = [0, 1, (1 << 17) - 1, (1 << 24) - 1];

    pub fn new(turn: Color, rights: Rights, variant: VariantClass, check_bits: u16) -> VisitState {
        let rook = |square: Square| 1u64 << (square.file() + 8 * u8::from(square.rank() > 0));
        let castling: u64 = rights.castling.squares().map(rook).sum();
        let en_passant = rights.en_passant.map_or(0, |square| square.index() as u64 + 1);
        let variant = u64::from(variant.0);
        VisitState(
            turn as u64
                | castling << 1
                | en_passant << 17
                | variant << 24
                | u64::from(check_bits) << 30,
        )
    }

    pub fn from_bits(bits: u64) -> VisitState {
        VisitState(bits)
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    pub fn variant(self) -> VariantClass {
        VariantClass((self.0 >> 24 & 15) as u8)
    }

    /// A game counts with its first visit, and which visit that is depends on how many fields a
    /// FEN has. This marks a visit as the first for FENs of at least so many.
    pub fn first_with(self, fields: usize) -> VisitState {
        VisitState(self.0 | (fields as u64 - 1) << 28)
    }

    /// Whether this is a game's first visit to `wanted`, of which 1 to 4 fields are given.
    pub fn is_first_visit_to(self, wanted: VisitState, fields: usize) -> bool {
        let differences = self.0 ^ wanted.0;
        differences & VisitState::FEN_MASKS[fields - 1] == 0
            && differences >> 30 == 0
            && (self.0 >> 28 & 3) < fields as u64
    }
}

/// The games that were in one state and went on with one move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    pub state: VisitState,
    /// `None` if they ended there.
    pub next: Option<(Word, San)>,
    /// In the order of the classes.
    pub counts: Vec<(Class, Counts)>,
}

/// With more visits than this, notable games are kept for each variant and class.
pub const EXAMPLES_BY_CLASS: u64 = 4096;

/// A game that is worth showing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotableGame {
    /// Counted from 0 in the archive.
    pub game: u64,
    /// A place in `branches`.
    pub branch: usize,
    pub class: Class,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Popular {
    /// Those of one state are together.
    pub branches: Vec<Branch>,
    /// The games with the highest sums of ratings, and the latest games, best first.
    pub top: Vec<NotableGame>,
    pub recent: Vec<NotableGame>,
    /// The runs that hold its games, unless they are so many that a scan does as well.
    pub runs: Option<Vec<u64>>,
}

/// The bounds of what a record refers to.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub games: u64,
    pub runs: u64,
}

const WORD_BITS: u32 = 14;
/// SAN is ASCII, and has at most 7 letters.
const LETTER_BITS: u32 = 7;

impl Popular {
    /// The first `count` wanted games of `top` or `recent`, and whether no wanted game that the
    /// list leaves out can rank among them.
    pub fn best_of(
        &self,
        list: &[NotableGame],
        count: usize,
        is_wanted: impl Fn(&Branch, Class) -> bool,
    ) -> (Vec<u64>, bool) {
        if count == 0 {
            return (Vec::new(), true);
        }
        let tallies = || {
            self.branches.iter().flat_map(|branch| {
                branch.counts.iter().map(move |(class, counts)| (branch, *class, counts.games()))
            })
        };
        // The list holds the best few games of each group.
        let is_by_class = tallies().map(|(.., games)| games).sum::<u64>() > EXAMPLES_BY_CLASS;
        let group = |branch: &Branch, class| is_by_class.then_some((branch.state.variant(), class));
        let mut unlisted = BTreeMap::new();
        for (branch, class, games) in tallies().filter(|it| is_wanted(it.0, it.1)) {
            *unlisted.entry(group(branch, class)).or_insert(0) += games;
        }
        let mut best = Vec::new();
        for game in list {
            let branch = &self.branches[game.branch];
            let key = group(branch, game.class);
            if is_wanted(branch, game.class) && best.len() < count {
                best.push(game.game);
                unlisted.entry(key).and_modify(|games| *games = games.saturating_sub(1));
            }
            // The group's unlisted games rank below this one, and so below all of `best`.
            if best.len() == count {
                unlisted.remove(&key);
            }
        }
        (best, unlisted.values().all(|&games| games == 0))
    }

    pub fn encode(&self, bounds: Bounds) -> Vec<u8> {
        let mut bits = BitWriter::default();
        let mut last_state = None;
        bits.golomb(self.branches.len() as u64, 2);
        for branch in &self.branches {
            let is_new_state = last_state.replace(branch.state) != Some(branch.state);
            bits.fixed(is_new_state.into(), 1);
            if is_new_state {
                bits.fixed(branch.state.0, VisitState::BITS);
            }
            write_move(branch.next, &mut bits);
            let classes: Vec<u64> = branch.counts.iter().map(|(class, _)| class.number()).collect();
            bits.set(&classes, Class::COUNT);
            branch.counts.iter().for_each(|(class, counts)| counts.write(*class, &mut bits));
        }
        for examples in [&self.top, &self.recent] {
            bits.golomb(examples.len() as u64, 2);
            for example in examples {
                bits.below(example.game, bounds.games);
                bits.below(example.branch as u64, self.branches.len() as u64);
                bits.below(example.class.number(), Class::COUNT);
            }
        }
        bits.fixed(self.runs.is_some().into(), 1);
        self.runs.iter().for_each(|runs| bits.set(runs, bounds.runs));
        bits.finish()
    }

    pub fn decode(bytes: &[u8], bounds: Bounds) -> Option<Popular> {
        let mut bits = BitReader::new(bytes);
        let mut record = Popular::default();
        for _ in 0..bits.golomb(2)? {
            let state = match bits.fixed(1)? {
                1 => VisitState(bits.fixed(VisitState::BITS)?),
                _ => record.branches.last()?.state,
            };
            let next = read_move(&mut bits)?;
            let classes = bits.set(Class::COUNT, Class::COUNT)?.into_iter().map(Class::from_number);
            let counts =
                classes.map(|class| Some((class, Counts::read(class, bounds.games, &mut bits)?)));
            record.branches.push(Branch { state, next, counts: counts.collect::<Option<_>>()? });
        }
        for examples in [&mut record.top, &mut record.recent] {
            for _ in 0..bits.golomb(2)? {
                examples.push(NotableGame {
                    game: bits.below(bounds.games)?,
                    branch: bits.below(record.branches.len() as u64)? as usize,
                    class: Class::from_number(bits.below(Class::COUNT)?),
                });
            }
        }
        if bits.fixed(1)? == 1 {
            record.runs = Some(bits.set(bounds.runs, bounds.runs)?);
        }
        Some(record)
    }
}

fn write_move(next: Option<(Word, San)>, bits: &mut BitWriter) {
    let Some((word, san)) = next else { return bits.fixed(0, 3) };
    bits.fixed(san.len() as u64, 3);
    bits.fixed(word.bits().into(), WORD_BITS);
    san.padded()[..san.len()].iter().for_each(|&letter| bits.fixed(letter.into(), LETTER_BITS));
}

fn read_move(bits: &mut BitReader<'_>) -> Option<Option<(Word, San)>> {
    let len = bits.fixed(3)?;
    if len == 0 {
        return Some(None);
    }
    let word = Word::from_bits(bits.fixed(WORD_BITS)? as u16);
    let letters = (0..len).map(|_| Some(bits.fixed(LETTER_BITS)? as u8));
    Some(Some((word, San::new(&letters.collect::<Option<Vec<u8>>>()?))))
}
