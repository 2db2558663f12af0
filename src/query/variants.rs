//! Decides which variant the explorer shows. Results under different rules say nothing about each
//! other, so they are mixed only if a filter asks for that.

use indicatif::HumanCount;

use super::archives::SelectedArchive;
use super::filter::Condition;
use super::search::SearchTarget;
use super::selection::{SelectionStep, SelectionTree};
use super::{Filter, Position, Selection};
use crate::archive::Archive;
use crate::runner::Runner;
use p16_chess::error::{Error, Result};
use p16_chess::rules::Variant;

/// As on Lichess, Chess960 counts as chess, since only its start differs.
fn rules_of(variant: Variant) -> Variant {
    if variant == Variant::Chess960 { Variant::Standard } else { variant }
}

fn filter_of(variants: &[Variant]) -> Filter {
    Filter::of(Condition::Variant(variants.iter().copied().map(Some).collect()))
}

fn reaching(position: &Position) -> Filter {
    Filter::of(Condition::reaching(SearchTarget::position(position.clone())))
}

/// The lists of variants that a step's filters name.
fn named_variants(step: &SelectionStep) -> impl Iterator<Item = &[Option<Variant>]> {
    let filters = if let SelectionStep::Filter(filters) = step { &filters[..] } else { &[] };
    filters.iter().filter_map(|filter| match &*filter.condition {
        Condition::Variant(variants) => Some(&variants[..]),
        _ => None,
    })
}

impl SelectionTree {
    /// A bit for each variant that its games may be of, by the variant's number.
    fn variant_bits(&self) -> u16 {
        match self {
            SelectionTree::Archive(SelectedArchive::Open(archive, _)) => archive.variant_bits(),
            SelectionTree::Archive(SelectedArchive::Closed { variants, .. }) => *variants,
            SelectionTree::Chain(nodes) => nodes.iter().fold(0, |all, it| all | it.variant_bits()),
            SelectionTree::Then(node, step) => {
                named_variants(step).fold(node.variant_bits(), |bits, named| {
                    bits & named.iter().fold(0, |all, it| all | 1 << it.unwrap_or_default() as u8)
                })
            }
        }
    }

    fn names_variant(&self) -> bool {
        match self {
            SelectionTree::Archive(_) => false,
            SelectionTree::Chain(nodes) => nodes.iter().any(SelectionTree::names_variant),
            SelectionTree::Then(node, step) => {
                named_variants(step).next().is_some() || node.names_variant()
            }
        }
    }

    /// Its games that pass a filter. Filters in a row stay together, so that the cheapest is tested first.
    fn filtered_last(self, filter: Filter) -> SelectionTree {
        match self {
            SelectionTree::Then(node, step @ SelectionStep::IgnoreIndex) => {
                SelectionTree::Then(Box::new(node.filtered_last(filter)), step)
            }
            node => Selection(node).filter(filter).0,
        }
    }

    /// The same steps, with one more filter before any that chooses among the games.
    fn filtered_first(self, filter: Filter) -> SelectionTree {
        match self {
            SelectionTree::Then(node, step) if chooses(&step) || node.has_choice() => {
                SelectionTree::Then(Box::new(node.filtered_first(filter)), step)
            }
            node => node.filtered_last(filter),
        }
    }

    fn has_choice(&self) -> bool {
        matches!(self, SelectionTree::Then(node, step) if chooses(step) || node.has_choice())
    }
}

/// Whether what a step keeps depends on which other games it sees, as for a sample or a limit.
fn chooses(step: &SelectionStep) -> bool {
    !matches!(step, SelectionStep::Filter(_) | SelectionStep::IgnoreIndex)
}

impl Archive {
    /// A bit for each variant that is played, by the variant's number.
    pub(super) fn variant_bits(&self) -> u16 {
        self.entries().iter().fold(0, |all, entry| all | entry.info.summary.variants)
    }
}

impl Selection {
    fn variants(&self) -> Vec<Variant> {
        let bits = self.0.variant_bits();
        Variant::ALL.into_iter().filter(|&variant| bits >> variant as u8 & 1 == 1).collect()
    }

    /// The variant of all its games that have moves, or else chess.
    fn usual_variant(&self) -> Variant {
        let mut variants = self.variants();
        variants.retain(|&variant| variant != Variant::Unknown);
        if let [only] = variants[..] { rules_of(only) } else { Variant::Standard }
    }
}

/// Like `Position::from_moves`, under the rules of the games if all are of one variant.
pub fn position_after(games: &Selection, moves: &str) -> Result<Position> {
    Position::after_moves(games.usual_variant(), moves)
}

/// After a capture, the same moves lead to another position in Crazyhouse than in chess. Games of
/// one of the two would be missed, so they cannot be explored together from there.
fn check_is_one_position(games: &Selection, position: &Position) -> Result<()> {
    let extras = |position: &Position| position.completed().partial_fen().extras;
    let differs =
        |&variant: &Variant| extras(&position.under_rules_of(variant)) != extras(position);
    let Some(variant) = games.variants().into_iter().find(differs) else { return Ok(()) };
    Err(Error::argument(format_args!(
        "in {} these moves lead to other pockets or check counts, so explore that variant by itself",
        variant.name()
    )))
}

impl Runner<'_> {
    /// The games and the position that `explore` looks at.
    pub(super) fn explorer_scope(
        &mut self,
        games: &Selection,
        position: &Position,
    ) -> Result<(Selection, Position)> {
        let position = position.under_rules_of(games.usual_variant());
        let variant = self.variant_filter(games, &position)?;
        if variant.is_none() {
            check_is_one_position(games, &position)?;
        }
        let games = variant.into_iter().fold(games.0.clone(), SelectionTree::filtered_last);
        Ok((Selection(games), position.completed()))
    }

    /// The same selection, in which steps such as a sample or a limit choose among the games that
    /// `explore` counts in a position.
    pub fn choosing_among_visits(
        &mut self,
        games: &Selection,
        position: &Position,
    ) -> Result<Selection> {
        let (all, filters) = games.without_steps();
        let variant =
            self.variant_filter(&filters.into_iter().fold(all, Selection::filter), position)?;
        let first = variant.into_iter().chain([reaching(&position.completed())]);
        Ok(Selection(first.fold(games.0.clone(), SelectionTree::filtered_first)))
    }

    /// A filter for the one variant to explore, if the games have others too and no filter chooses.
    /// It warns of the games that reach the position and that this filter leaves out.
    fn variant_filter(&mut self, games: &Selection, position: &Position) -> Result<Option<Filter>> {
        let taken = rules_of(position.variant().unwrap_or_else(|| games.usual_variant()));
        let (wanted, others): (Vec<_>, Vec<_>) =
            games.variants().into_iter().partition(|&variant| rules_of(variant) == taken);
        if others.is_empty() || games.0.names_variant() {
            return Ok(None);
        }
        if self.warnings.is_heard() {
            let left_out = games.clone().filter(filter_of(&others)).filter(reaching(position));
            let left_out = self.without_warnings(|runner| runner.count(&left_out))?.games;
            if left_out > 0 {
                let taken = if taken == Variant::Standard { "chess" } else { taken.name() };
                let games = match left_out {
                    1 => "1 game of another variant".to_owned(),
                    games => format!("{} games of other variants", HumanCount(games)),
                };
                self.warnings.send(format_args!(
                    "{games} left out: unless a variant is named, only {taken} is explored"
                ));
            }
        }
        Ok(Some(filter_of(&wanted)))
    }
}
