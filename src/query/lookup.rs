//! Asks an archive's index which games a query has to read. The conditions are still tested on
//! those games, so an index can spare work but cannot add a match.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use super::filter::{Condition, is_wanted_variant};
use super::left_out::LeftOut;
use super::matches::Search;
use super::notable::{self, Details};
use super::open_index::{OpenIndex, warn_of_index_error};
use super::scan_time::{self, ScanCause};
use super::tally::MoveTable;
use super::{Filter, Position, Tally};
use crate::archive::Archive;
use crate::index::{
    Branch, Candidates, Class, Index, IndexError, Lookup, Placement, Popular, VariantClass,
    VisitState,
};
use crate::warnings::Warnings;
use p16_chess::error::Result;

/// What the steps of a query want of the archives below them.
#[derive(Clone, Default)]
pub(crate) struct Request {
    /// Every game that counts passes all of these.
    conditions: Vec<Arc<Condition>>,
    /// Where tallies go, if they can stand in for games.
    tallied: Option<Arc<Mutex<Tallied>>>,
    /// What is wanted beside the tallies.
    details: Details,
    ignores_index: bool,
    /// Where to tell of the games that filters leave out for lack of a tag.
    left_out_warnings: Warnings,
    pass: Arc<Pass>,
}

/// What all archives of one pass over a selection share.
#[derive(Default)]
struct Pass {
    warnings: Warnings,
    threads: usize,
    blocks: u64,
    has_warned_of_scan: AtomicBool,
    left_out: LeftOut,
}

/// The games that came from tallies, and so are in no batch.
#[derive(Default)]
pub(super) struct Tallied {
    pub moves: MoveTable,
    /// By `yyyymm`, if months were asked for.
    pub months: BTreeMap<u32, Tally>,
    pub problem_games: u64,
}

/// How to go through one archive.
pub(super) enum Route {
    Scan,
    /// Its games were added to the request's tallies, or none of them passes. These are read all the
    /// same, since the notable games are among them.
    Tallied(Candidates),
    Narrowed {
        /// The games that may have the wanted players and ids, if there are such conditions.
        by_tags: Option<Candidates>,
        /// The games that may reach the wanted positions, likewise.
        by_moves: Option<Candidates>,
        /// Whether the problem games that a scan would meet were added to the request's tallies.
        has_counted_problems: bool,
    },
}

impl Request {
    /// For a pass over `blocks` blocks on so many threads.
    pub(crate) fn new(warnings: Warnings, threads: usize, blocks: u64) -> Request {
        let left_out_warnings = warnings.clone();
        let pass = Pass { warnings, threads, blocks, ..Pass::default() };
        Request { pass: Arc::new(pass), left_out_warnings, ..Request::default() }
    }

    pub(super) fn with_filters(mut self, filters: &[Filter]) -> Request {
        self.conditions.extend(filters.iter().map(|filter| Arc::clone(&filter.condition)));
        self
    }

    pub(super) fn tallying_into(
        mut self,
        tallied: &Arc<Mutex<Tallied>>,
        details: Details,
    ) -> Request {
        if details.ignores_left_out {
            self.left_out_warnings = Warnings::default();
        }
        Request { tallied: Some(Arc::clone(tallied)), details, ..self }
    }

    pub(super) fn warnings(&self) -> &Warnings {
        &self.left_out_warnings
    }

    pub(super) fn left_out(&self) -> &LeftOut {
        &self.pass.left_out
    }

    pub(super) fn conditions(&self) -> &[Arc<Condition>] {
        &self.conditions
    }

    pub(super) fn without_index(self) -> Request {
        Request { ignores_index: true, ..self }
    }

    /// For the games below a step such as a limit, which has to see all of them.
    pub(super) fn for_all_games(&self) -> Request {
        Request { conditions: Vec::new(), tallied: None, ..self.clone() }
    }

    /// Decides how to go through an archive, of which all games or only some are selected.
    /// `sequence` is that of its first block in the pass.
    pub(super) fn route(
        &self,
        archive: &Archive,
        is_whole: bool,
        sequence: u64,
    ) -> Result<(Route, Option<Arc<OpenIndex>>)> {
        let can_use_index = self.conditions.iter().any(|condition| condition.is_indexed());
        let mut cause = if can_use_index { ScanCause::NoIndex } else { ScanCause::NotIndexed };
        let mut open = None;
        if can_use_index && self.ignores_index {
            cause = ScanCause::IndexIgnored;
        } else if can_use_index && let Some(file) = archive.index_file() {
            let path = file.path.clone();
            let routed = Index::open(file, archive, archive.fingerprint()?)
                .and_then(|index| Ok((self.route_by(&index, is_whole)?, index)));
            match routed {
                Ok((route, index)) => {
                    open = Some(Arc::new(OpenIndex::new(index, self.pass.warnings.clone())));
                    if !matches!(route, Route::Scan) {
                        return Ok((route, open));
                    }
                    cause = ScanCause::TooCommon;
                }
                Err(error) => warn_of_index_error(&self.pass.warnings, &path, &error),
            }
        }
        let Pass { warnings, threads, blocks, has_warned_of_scan, .. } = &*self.pass;
        let blocks_left = blocks.saturating_sub(sequence);
        if is_whole
            && let Some(warning) =
                scan_time::warning(archive, &self.conditions, cause, blocks_left, *threads)
            && !has_warned_of_scan.swap(true, Relaxed)
        {
            warnings.send(warning);
        }
        Ok((Route::Scan, open))
    }

    fn route_by(&self, index: &Index, is_whole: bool) -> Result<Route, IndexError> {
        if self.conditions.iter().any(|condition| condition.rules_out_dates(index)) {
            return Ok(Route::Tallied(Candidates::new()));
        }
        let mut by_tags = None;
        let mut by_moves = None;
        for condition in &self.conditions {
            match &**condition {
                Condition::Player(_, names) => {
                    narrow(&mut by_tags, names.keys().map(|keys| index.players(keys)).transpose()?)
                }
                Condition::Id(ids) => narrow(&mut by_tags, Some(index.ids(ids)?)),
                Condition::Search(Search::Line(line)) => {
                    let mut placements =
                        Vec::from(line.final_boards().map(|board| Placement::of(&board)));
                    placements.dedup();
                    let lookups = placements.iter().map(|placement| index.look_up(placement));
                    narrow(&mut by_moves, index.candidates(lookups.collect::<Result<_, _>>()?));
                }
                Condition::Search(Search::Reaches(target)) => {
                    let Some(position) = target.exact_position() else { continue };
                    let lookup = index.look_up(&Placement::of(position.board()))?;
                    if let (Lookup::Popular(popular), Some(tallied)) = (&lookup, &self.tallied)
                        && is_whole
                        && self
                            .conditions
                            .iter()
                            .all(|other| Arc::ptr_eq(other, condition) || other.fits_tallies(index))
                        && (!self.details.by_month || only_month(index).is_some())
                    {
                        return self.tally(index, position, popular, tallied).map(Route::Tallied);
                    }
                    narrow(&mut by_moves, index.candidates(vec![lookup]));
                }
                _ => {}
            }
        }
        if by_tags.is_none() && by_moves.is_none() {
            return Ok(Route::Scan);
        }
        let is_by_class =
            self.conditions.iter().all(|it| it.reads_moves() || it.fits_tallies(index));
        let tallied = self.tallied.as_ref().filter(|_| is_whole && is_by_class);
        if let Some(tallied) = tallied {
            tallied.lock().unwrap_or_else(PoisonError::into_inner).problem_games +=
                self.problem_games(index)?;
        }
        Ok(Route::Narrowed { by_tags, by_moves, has_counted_problems: tallied.is_some() })
    }

    fn passes(&self, variant: VariantClass, class: Class) -> bool {
        self.conditions.iter().all(|condition| condition.judge_class(variant, class) == Some(true))
    }

    /// Counts the games of a class as left out, if they fail only for lack of a tag.
    fn count_undecided(&self, variant: VariantClass, class: Class, games: u64) {
        let verdicts = self.conditions.iter().map(|it| (it, it.judge_class(variant, class)));
        if verdicts.clone().all(|(_, verdict)| verdict != Some(false)) {
            let undecided = verdicts.filter(|(_, verdict)| verdict.is_none());
            undecided.for_each(|(condition, _)| self.pass.left_out.add(condition, games));
        }
    }

    /// The problem games of the classes that pass the conditions.
    fn problem_games(&self, index: &Index) -> Result<u64, IndexError> {
        let problems = index.problems()?.into_iter();
        Ok(problems
            .filter(|&((variant, class), _)| self.passes(variant, class))
            .map(|(_, games)| games)
            .sum())
    }

    /// Adds the stored tallies that agree with the position and pass the conditions, and returns
    /// the games to read for the details.
    fn tally(
        &self,
        index: &Index,
        position: &Position,
        popular: &Popular,
        tallied: &Mutex<Tallied>,
    ) -> Result<Candidates, IndexError> {
        let fen = position.partial_fen();
        let check_bits = Placement::of(&fen.board).check_bits();
        let is_visit = |branch: &Branch| {
            let variant = branch.state.variant();
            let rights = fen.rights(variant.variant());
            let wanted = VisitState::new(fen.board.turn(), rights, variant, check_bits);
            let extras = fen.extras.wanted_in(variant.variant());
            branch.state.is_first_visit_to(wanted, fen.fields, extras)
                && (branch.state.has_result() || !self.details.needs_result)
        };
        let is_wanted =
            |branch: &Branch, class| is_visit(branch) && self.passes(branch.state.variant(), class);
        let mut moves = MoveTable::default();
        for (branch, tally) in popular.tallies().filter(|(branch, it)| is_wanted(branch, it.class))
        {
            let variant = branch.state.variant().variant();
            let next = branch.next.map(|(word, san)| (word, (variant, san)));
            moves.add_games(next, &Tally::of_counts(&tally.counts));
        }
        let to_read =
            notable::candidates(index, &fen.board, popular, &moves, self.details, is_wanted)?;
        let problem_games = self.problem_games(index)?;
        // Nothing is added before all is read, since a flaw leads to a scan.
        if self.left_out_warnings.is_heard() && self.conditions.iter().any(|it| it.reads_tags()) {
            for (branch, tally) in popular.tallies().filter(|(branch, _)| is_visit(branch)) {
                let games = Tally::of_counts(&tally.counts).games;
                self.count_undecided(branch.state.variant(), tally.class, games);
            }
        }
        let mut tallied = tallied.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(month) = only_month(index).filter(|_| self.details.by_month) {
            tallied.months.entry(month).or_default().add(&moves.total);
        }
        tallied.moves.add(moves);
        tallied.problem_games += problem_games;
        Ok(to_read)
    }
}

/// The `yyyymm` that all games of an archive are of, if there is one.
fn only_month(index: &Index) -> Option<u32> {
    index.dates().filter(|(first, last)| first / 100 == last / 100).map(|(first, _)| first / 100)
}

/// Keeps the candidates that are also among `more`, where `None` is all games.
fn narrow(candidates: &mut Option<Candidates>, more: Option<Candidates>) {
    let Some(more) = more else { return };
    let Some(candidates) = candidates else { return *candidates = Some(more) };
    candidates.retain(|block, runs| {
        runs.retain(|run| more.get(block).is_some_and(|others| others.contains(run)));
        !runs.is_empty()
    });
}

impl Condition {
    /// Whether an index can narrow a search by it.
    pub(super) fn is_indexed(&self) -> bool {
        match self {
            Condition::Player(_, names) => names.keys().is_some(),
            Condition::Id(_) | Condition::Search(Search::Line(_)) => true,
            Condition::Search(Search::Reaches(target)) => target.exact_position().is_some(),
            _ => false,
        }
    }

    /// Whether it is a range of dates that holds no game of the archive.
    fn rules_out_dates(&self, index: &Index) -> bool {
        let Condition::Date(range) = self else { return false };
        index.dates().is_some_and(|(first, last)| last < *range.start() || *range.end() < first)
    }

    /// Whether the games of each stored tally all pass it or all fail it.
    fn fits_tallies(&self, index: &Index) -> bool {
        match self {
            Condition::Speed(_) | Condition::Variant(_) => true,
            Condition::AverageElo(ranges) => ranges.iter().all(Class::are_whole_bands),
            Condition::Date(range) => index
                .dates()
                .is_some_and(|(first, last)| range.contains(&first) && range.contains(&last)),
            _ => false,
        }
    }

    /// Whether the games of a class pass, for a condition that `fits_tallies`. `None` if they lack
    /// its tag.
    fn judge_class(&self, variant: VariantClass, class: Class) -> Option<bool> {
        Some(match self {
            Condition::Speed(wanted) => wanted.contains(&class.speed()?),
            Condition::Variant(wanted) => {
                is_wanted_variant(wanted, variant.variant(), variant.is_from_position())
            }
            Condition::AverageElo(ranges) => {
                let band = class.band_start()?;
                ranges.iter().any(|range| range.contains(&band))
            }
            _ => true,
        })
    }
}
