//! The rules of all steps of a query, turned into look-ups that each give a set of steps.
//! A ply then costs about the same, however many steps and list items the query has.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::step::{PlayedMove, QueryStep};
use crate::search::material::{Imbalance, Material};
use p16_chess::rules::Board;
use p16_chess::word::{Bitboard, Color, Square};

/// A set of steps. Bit 0 is the first.
pub type StepSet = u128;

const SIDES: [Color; 2] = [Color::White, Color::Black];

/// The steps that pass a test.
pub fn steps_where(steps: &[QueryStep], test: impl Fn(&QueryStep) -> bool) -> StepSet {
    steps.iter().rev().fold(0, |set, step| set << 1 | StepSet::from(test(step)))
}

/// The steps of a set, by their numbers from 0.
#[inline]
pub fn members(mut set: StepSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        first
    })
}

/// The rules about the move and the side that makes it.
#[derive(Debug)]
pub struct MoveTable {
    /// By side, mover and victim.
    by_roles: [[[StepSet; 8]; 8]; 2],
    /// By side, mover and target. A step that lists moves is here if one of them may fit.
    by_target: [[[StepSet; 64]; 8]; 2],
    with_lists: StepSet,
}

impl MoveTable {
    pub fn new(steps: &[QueryStep]) -> MoveTable {
        let by_roles = SIDES.map(|side| {
            std::array::from_fn(|mover| {
                std::array::from_fn(|victim| {
                    steps_where(steps, |step| step.allows_move(side, mover as u8, victim as u8))
                })
            })
        });
        let by_target = SIDES.map(|side| {
            std::array::from_fn(|mover| {
                std::array::from_fn(|to| {
                    steps_where(steps, |step| {
                        let mut rules = step.moves.iter().filter(|rule| rule.side == side);
                        step.moves.is_empty()
                            || rules.any(|rule| rule.may_fit(mover as u8, Square::new(to as u8)))
                    })
                })
            })
        });
        MoveTable { by_roles, by_target, with_lists: steps_where(steps, |it| !it.moves.is_empty()) }
    }

    /// The steps in `among` that allow a move.
    #[inline(always)]
    pub fn allowing(
        &self,
        steps: &[QueryStep],
        played: &PlayedMove<'_>,
        among: StepSet,
    ) -> StepSet {
        let side = played.side() as usize;
        let mover = usize::from(played.mover & 7);
        let mut allowing = among
            & self.by_roles[side][mover][usize::from(played.victim & 7)]
            & self.by_target[side][mover][played.word.to().index()];
        for step in members(allowing & self.with_lists) {
            if !steps[step].moves.iter().any(|rule| rule.fits(played)) {
                allowing ^= 1 << step;
            }
        }
        allowing
    }
}

/// One rule whose items are compared with a value of the board as a whole.
#[derive(Debug)]
struct ValueTable<T> {
    by_value: HashMap<T, StepSet, FixedState>,
    without_rule: StepSet,
}

impl<T: Copy + Eq + std::hash::Hash> ValueTable<T> {
    fn new(steps: &[QueryStep], items: impl Fn(&QueryStep) -> &[T]) -> ValueTable<T> {
        let mut by_value = HashMap::default();
        for (number, step) in steps.iter().enumerate() {
            items(step).iter().for_each(|&item| *by_value.entry(item).or_default() |= 1 << number);
        }
        ValueTable { by_value, without_rule: steps_where(steps, |step| items(step).is_empty()) }
    }

    #[inline(always)]
    fn allowing(&self, value: impl FnOnce() -> T) -> StepSet {
        if self.by_value.is_empty() {
            return self.without_rule;
        }
        self.without_rule | self.by_value.get(&value()).unwrap_or(&0)
    }
}

/// The rules about material, which need a new look only when a piece comes or goes.
#[derive(Debug)]
pub struct MaterialTable {
    materials: ValueTable<Material>,
    imbalances: ValueTable<Imbalance>,
}

impl MaterialTable {
    /// `None` if no step has such a rule.
    pub fn new(steps: &[QueryStep]) -> Option<MaterialTable> {
        let materials = ValueTable::new(steps, |step| &step.materials);
        let imbalances = ValueTable::new(steps, |step| &step.imbalances);
        let has_rules = !materials.by_value.is_empty() || !imbalances.by_value.is_empty();
        has_rules.then_some(MaterialTable { materials, imbalances })
    }

    #[inline(always)]
    pub fn allowing(&self, board: &Board) -> StepSet {
        let material = Material::of(board);
        self.materials.allowing(|| material) & self.imbalances.allowing(|| material.imbalance())
    }
}

/// The rules about pieces on squares. A placement comes about only when one of its pieces arrives.
#[derive(Debug)]
pub struct PlacementTable {
    /// Each placement once, with the steps that list it.
    placements: Vec<(Board, StepSet)>,
    /// By `PlacementTable::slot`, the placements that have that piece on that square.
    by_piece: Vec<Vec<usize>>,
    without_rule: StepSet,
}

impl PlacementTable {
    /// `None` if no step has such a rule.
    pub fn new(steps: &[QueryStep]) -> Option<PlacementTable> {
        let mut placements: Vec<(Board, StepSet)> = Vec::new();
        let mut by_piece = vec![Vec::new(); 2 * 8 * 64];
        let mut numbers = HashMap::with_hasher(FixedState::default());
        for (step, rules) in steps.iter().enumerate() {
            for board in &rules.placements {
                let slots: Vec<usize> =
                    board.occupied().squares().map(|it| PlacementTable::slot(board, it)).collect();
                let number = *numbers.entry(slots).or_insert_with_key(|slots| {
                    slots.iter().for_each(|&slot| by_piece[slot].push(placements.len()));
                    placements.push((*board, 0));
                    placements.len() - 1
                });
                placements[number].1 |= 1 << step;
            }
        }
        let without_rule = steps_where(steps, |step| step.placements.is_empty());
        (!placements.is_empty()).then_some(PlacementTable { placements, by_piece, without_rule })
    }

    /// A number for a square and what stands on it.
    #[inline(always)]
    fn slot(board: &Board, square: Square) -> usize {
        let is_black = board.color(Color::Black).contains(square);
        (usize::from(is_black) * 8 + usize::from(board.piece_at(square))) * 64 + square.index()
    }

    /// Finds the placements that a game's first board has.
    pub fn start(&self, board: &Board, present: &mut PresentPlacements) -> StepSet {
        let is_present = |&number: &usize| board.covers(&self.placements[number].0);
        present.numbers.clear();
        present.numbers.extend((0..self.placements.len()).filter(is_present));
        self.summarize(present)
    }

    /// Whether a move may have added to the placements that are present, or broken one.
    #[inline(always)]
    pub fn is_affected(&self, played: &PlayedMove<'_>, present: &PresentPlacements) -> bool {
        let to = played.word.to();
        present.squares.intersects(!played.after.occupied() | to.bit())
            | !self.by_piece[PlacementTable::slot(played.after, to)].is_empty()
            | played.is_castling()
    }

    /// Brings `present` up to date after a move.
    pub fn update(&self, played: &PlayedMove<'_>, present: &mut PresentPlacements) -> StepSet {
        let board = played.after;
        let is_present = |&number: &usize| board.covers(&self.placements[number].0);
        present.numbers.retain(is_present);
        let to = played.word.to();
        let targets = if played.is_castling() { Bitboard::rank(to.rank()) } else { to.bit() };
        for square in targets.squares() {
            for number in &self.by_piece[PlacementTable::slot(board, square)] {
                if is_present(number) && !present.numbers.contains(number) {
                    present.numbers.push(*number);
                }
            }
        }
        self.summarize(present)
    }

    /// Notes the squares of the placements that are present, and gives the steps that they allow.
    fn summarize(&self, present: &mut PresentPlacements) -> StepSet {
        present.squares = Bitboard::EMPTY;
        present.numbers.iter().fold(self.without_rule, |allowing, &number| {
            let (board, steps) = &self.placements[number];
            present.squares |= board.occupied();
            allowing | steps
        })
    }
}

/// The placements of a `PlacementTable` that a board has.
#[derive(Default)]
pub struct PresentPlacements {
    numbers: Vec<usize>,
    /// The squares of all their pieces.
    squares: Bitboard,
}
