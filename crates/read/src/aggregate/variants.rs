//! Decides which variant the explorer shows. Results under different rules say nothing about each
//! other, so they are mixed only if a filter asks for that.

use indicatif::HumanCount;

use super::count::count;
use crate::filter::Filter;
use crate::filter::game::Variants;
use crate::filter::searches::reaching;
use crate::plan::Query;
use crate::runner::Runner;
use crate::search::Position;
use p16_chess::error::{Error, Result};
use p16_chess::rules::Variant;

/// As on Lichess, Chess960 counts as chess, since only its start differs.
fn rules_of(variant: Variant) -> Variant {
    if variant == Variant::Chess960 { Variant::Standard } else { variant }
}

fn filter_of(variants: &[Variant]) -> Filter {
    Filter::of(Variants(variants.iter().copied().map(Some).collect()))
}

/// A bit for each variant that the games may be of, by the variant's number.
fn variant_bits(games: &Query) -> u16 {
    match games {
        Query::Archive(archive) => archive.outline.variants,
        Query::Chain(queries) => queries.iter().fold(0, |all, it| all | variant_bits(it)),
        Query::Then(query, step) => {
            let bits = |Variants(named): &Variants| {
                named.iter().fold(0, |all, it| all | 1 << it.unwrap_or_default() as u8)
            };
            let named = step.filters().iter().filter_map(Filter::get).map(bits);
            named.fold(variant_bits(query), |all, bits| all & bits)
        }
    }
}

fn variants(games: &Query) -> Vec<Variant> {
    let bits = variant_bits(games);
    Variant::ALL.into_iter().filter(|&variant| bits >> variant as u8 & 1 == 1).collect()
}

/// The variant of all games that have moves, or else chess.
fn usual_variant(games: &Query) -> Variant {
    let mut variants = variants(games);
    variants.retain(|&variant| variant != Variant::Unknown);
    if let [only] = variants[..] { rules_of(only) } else { Variant::Standard }
}

/// The same steps, with one more filter before any that chooses among the games.
fn filtered_first(games: Query, filter: Filter) -> Query {
    let has_choice = games.steps().1.iter().any(|step| step.chooses());
    match games {
        Query::Then(query, step) if has_choice => filtered_first(*query, filter).then(step),
        games => games.filter(filter),
    }
}

/// Like `Position::from_moves`, under the rules of the games if all are of one variant.
pub fn position_after(games: &Query, moves: &str) -> Result<Position> {
    Position::after_moves(usual_variant(games), moves)
}

/// After a capture, the same moves lead to another position in Crazyhouse than in chess. Games of
/// one of the two would be missed, so they cannot be explored together from there.
fn check_is_one_position(games: &Query, position: &Position) -> Result<()> {
    let extras = |position: &Position| position.completed().partial_fen().extras;
    let differs =
        |&variant: &Variant| extras(&position.under_rules_of(variant)) != extras(position);
    let Some(variant) = variants(games).into_iter().find(differs) else { return Ok(()) };
    Err(Error::argument(format_args!(
        "in {} these moves lead to other pockets or check counts, so explore that variant by itself",
        variant.name()
    )))
}

/// The games and the position that `explore` looks at.
pub(super) fn explorer_scope(
    runner: &mut Runner<'_>,
    games: &Query,
    position: &Position,
) -> Result<(Query, Position)> {
    let position = position.under_rules_of(usual_variant(games));
    let variant = variant_filter(runner, games, &position)?;
    if variant.is_none() {
        check_is_one_position(games, &position)?;
    }
    let games = variant.into_iter().fold(games.clone(), Query::filter);
    Ok((games, position.completed()))
}

/// The same selection, in which steps such as a sample or a limit choose among the games that
/// `explore` counts in a position.
pub fn choosing_among_visits(
    runner: &mut Runner<'_>,
    games: &Query,
    position: &Position,
) -> Result<Query> {
    let (all, filters) = games.without_steps();
    let variant = variant_filter(runner, &filters.into_iter().fold(all, Query::filter), position)?;
    let first = variant.into_iter().chain([reaching(&position.completed())]);
    Ok(first.fold(games.clone(), filtered_first))
}

/// A filter for the one variant to explore, if the games have others too and no filter chooses.
/// It warns of the games that reach the position and that this filter leaves out.
fn variant_filter(
    runner: &mut Runner<'_>,
    games: &Query,
    position: &Position,
) -> Result<Option<Filter>> {
    let taken = rules_of(position.variant().unwrap_or_else(|| usual_variant(games)));
    let (wanted, others): (Vec<_>, Vec<_>) =
        variants(games).into_iter().partition(|&variant| rules_of(variant) == taken);
    if others.is_empty() || games.filters().iter().any(|it| it.get::<Variants>().is_some()) {
        return Ok(None);
    }
    if runner.warnings.is_heard() {
        let left_out = games.clone().filter(filter_of(&others)).filter(reaching(position));
        let left_out = runner.without_warnings(|runner| count(runner, &left_out))?.games;
        if left_out > 0 {
            let taken = if taken == Variant::Standard { "chess" } else { taken.name() };
            let games = match left_out {
                1 => "1 game of another variant".to_owned(),
                games => format!("{} games of other variants", HumanCount(games)),
            };
            runner.warnings.send(format_args!(
                "{games} left out: unless a variant is named, only {taken} is explored"
            ));
        }
    }
    Ok(Some(filter_of(&wanted)))
}
