//! Takes the tallies of a popular position from an index, so that its games need not be read.
//!
//! The index keeps a tally for each move and each `Class` of games: a speed and a band of ratings.
//! So it can serve only the filters that treat all games of a class alike.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::partition::LeftOut;
use crate::filter::date::Dates;
use crate::filter::game::Variants;
use crate::filter::rating::MeanRating;
use crate::filter::time_control::Speeds;
use crate::filter::{Filter, Verdict};
use crate::index::{
    Branch, Candidates, Class, Index, IndexError, Lookup, Placement, Popular, Ranking,
    VariantClass, VisitState,
};
use crate::search::Position;
use crate::tally::{PlayedLine, Tally};
use p16_chess::rules::{Board, Variant, uci};

/// What a collector needs of stored tallies, beside the counts. The default is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct TallyRequest {
    /// How many of the top-rated and of the most recent games must be among the examples.
    pub top_games: usize,
    pub recent_games: usize,
    /// Among so many of the most played moves, the game of each that was played once is an example.
    pub moves_with_games: usize,
    pub by_month: bool,
    /// Leave out the games with no result.
    pub needs_result: bool,
}

/// What an index knows of an archive's wanted games. No partition counts any of this again.
#[derive(Default)]
pub struct StoredTallies {
    pub total: Tally,
    /// The games by the move that they played next. A move may come several times.
    pub lines: Vec<(PlayedLine, Tally)>,
    /// The `yyyymm` that all the games are of, if there is one.
    pub month: Option<u32>,
    /// The problem games that a scan would have met.
    pub problem_games: u64,
    pub left_out: LeftOut,
}

/// Whether all games of each stored tally pass a filter, or all fail it.
pub(super) fn fits_tallies(filter: &Filter, index: &Index) -> bool {
    let has_all_dates = |Dates(range): &Dates| {
        index.dates().is_some_and(|(first, last)| range.contains(&first) && range.contains(&last))
    };
    filter.get::<Speeds>().is_some()
        || filter.get::<Variants>().is_some()
        || filter.get().is_some_and(|MeanRating(ranges)| ranges.iter().all(Class::are_whole_bands))
        || filter.get().is_some_and(has_all_dates)
}

/// The verdict on all games of a class, for a filter that `fits_tallies` or looks at moves.
fn judge(filter: &Filter, variant: VariantClass, class: Class) -> Verdict {
    Some(if let Some(Speeds(wanted)) = filter.get() {
        wanted.contains(&class.speed()?)
    } else if let Some(MeanRating(ranges)) = filter.get() {
        let band = class.band_start()?;
        ranges.iter().any(|range| range.contains(&band))
    } else {
        filter
            .get()
            .is_none_or(|it: &Variants| it.has(variant.variant(), variant.is_from_position()))
    })
}

fn passes(filters: &[Filter], variant: VariantClass, class: Class) -> bool {
    filters.iter().all(|filter| judge(filter, variant, class) == Some(true))
}

/// The problem games of the classes that pass the filters.
pub(super) fn problem_games(index: &Index, filters: &[Filter]) -> Result<u64, IndexError> {
    let all = index.problems()?.into_iter();
    Ok(all.filter(|&((variant, class), _)| passes(filters, variant, class)).map(|it| it.1).sum())
}

/// The `yyyymm` that all games of an archive are of, if there is one.
pub(super) fn only_month(index: &Index) -> Option<u32> {
    index.dates().filter(|(first, last)| first / 100 == last / 100).map(|(first, _)| first / 100)
}

/// The tallies that agree with a position and pass the filters, and the games to read as examples.
pub(super) fn read(
    index: &Index,
    position: &Position,
    popular: &Popular,
    filters: &[Filter],
    request: TallyRequest,
) -> Result<(StoredTallies, Candidates), IndexError> {
    let fen = position.partial_fen();
    let check_bits = Placement::of(&fen.board).check_bits();
    let is_visit = |branch: &Branch| {
        let variant = branch.state.variant();
        let rights = fen.rights(variant.variant());
        let wanted = VisitState::new(fen.board.turn(), rights, variant, check_bits);
        let extras = fen.extras.wanted_in(variant.variant());
        branch.state.is_first_visit_to(wanted, fen.fields, extras)
            && (branch.state.has_result() || !request.needs_result)
    };
    let mut stored = StoredTallies { month: only_month(index), ..StoredTallies::default() };
    for (branch, tally) in popular.tallies().filter(|(branch, _)| is_visit(branch)) {
        let (variant, games) = (branch.state.variant(), Tally::of_counts(&tally.counts));
        let verdicts = filters.iter().map(|filter| (filter, judge(filter, variant, tally.class)));
        if passes(filters, variant, tally.class) {
            let next = branch.next.map(|(word, san)| (word, (variant.variant(), san)));
            stored.total.add(&games);
            stored.lines.push((Vec::from_iter(next), games));
        } else if verdicts.clone().all(|(_, verdict)| verdict != Some(false)) {
            let undecided = verdicts.filter(|(_, verdict)| verdict.is_none());
            stored.left_out.extend(undecided.map(|(filter, _)| (filter.clone(), games.games)));
        }
    }
    let is_wanted =
        |branch: &Branch, class| is_visit(branch) && passes(filters, branch.state.variant(), class);
    let examples = examples(index, &fen.board, popular, &stored, request, is_wanted)?;
    stored.problem_games = problem_games(index, filters)?;
    Ok((stored, examples))
}

/// The games to read as examples of a popular position, whose wanted games are in `stored`.
///
/// The index names the games that most requests need. Where it cannot prove that those are the
/// right ones, all games of the position are read, so the answer is always that of a scan.
fn examples(
    index: &Index,
    board: &Board,
    popular: &Popular,
    stored: &StoredTallies,
    request: TallyRequest,
    is_wanted: impl Fn(&Branch, Class) -> bool,
) -> Result<Candidates, IndexError> {
    let mut games = Vec::new();
    for (ranking, count) in Ranking::ALL.into_iter().zip([request.top_games, request.recent_games])
    {
        match popular.best(ranking, count, &is_wanted) {
            Some(best) => games.extend(best),
            None => return Ok(index.games_of(popular.runs.as_deref())),
        }
    }
    let mut all = Candidates::new();
    let mut add = |more: Candidates| {
        more.into_iter().for_each(|(block, runs)| all.entry(block).or_default().extend(runs));
    };
    let mut moves = BTreeMap::new();
    for (line, tally) in &stored.lines {
        let Some(&(word, (_, san))) = line.first() else { continue };
        moves.entry(board.chess960_word(word)).or_insert((0, san)).0 += tally.games;
    }
    let mut moves = Vec::from_iter(moves);
    moves.sort_by_cached_key(|&(word, (games, san))| (Reverse(games), uci::text(word, san)));
    moves.truncate(request.moves_with_games);
    for (word, _) in moves.into_iter().filter(|(_, (games, _))| *games == 1) {
        let found = popular.tallies().find(|(branch, tally)| {
            branch.next.is_some_and(|(next, _)| board.chess960_word(next) == word)
                && is_wanted(branch, tally.class)
        });
        let Some((branch, tally)) = found else { continue };
        if let Some(game) = tally.only_game {
            games.push(game);
            continue;
        }
        // The game is among those that reach both this position and the next.
        let mut after = board.with_explosions(branch.state.variant().variant() == Variant::Atomic);
        after.play(word);
        let mut runs = match index.look_up(&Placement::of(&after))? {
            Lookup::Rare(runs) => Some(runs),
            Lookup::Popular(after) => after.runs,
        };
        if let (Some(runs), Some(before)) = (&mut runs, &popular.runs) {
            runs.retain(|run| before.binary_search(run).is_ok());
        }
        add(index.games_of(runs.as_deref().or(popular.runs.as_deref())));
    }
    add(index.games_numbered(&games));
    Ok(all)
}
