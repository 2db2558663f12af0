//! Filters on positions and moves. A new one is best written as `QueryStep`s, which bring pruning
//! and the plies of matches with them.

use std::sync::Arc;

use super::condition::{Condition, Cost, Filter, Verdict, list};
use crate::archive::ColumnSet;
use crate::batch::Batch;
use crate::search::line::Line;
use crate::search::matcher::{Matcher, QueryStep};
use crate::search::material::Material;
use crate::search::played::SanPattern;
use crate::search::{Position, Search, SearchBuffers, SearchTarget, WithSideLines, scout};
use p16_chess::error::Result;
use p16_chess::rules::{Ending, read_placement};

impl Condition for Arc<Search> {
    fn needs(&self) -> (Cost, ColumnSet) {
        let cost = match **self {
            Search::Line(_) => Cost::FirstMoves,
            Search::Reaches(_) => Cost::Positions,
            _ => Cost::Sequences,
        };
        (cost, self.columns())
    }

    fn test(&self, batch: &mut Batch) -> Result<Vec<Verdict>> {
        let mut buffers = SearchBuffers::default();
        batch.map(|block, game| self.find(block, game, &mut buffers).map(Some))
    }

    fn hint(&self) -> Option<String> {
        if let Search::Reaches(target) = &**self { target.exact_material()?.hint() } else { None }
    }
}

impl Filter {
    /// Makes a filter `material` or `pieces` also match with colours swapped and the board
    /// flipped. Any other filter stays as it is.
    #[must_use]
    pub fn either_side(self) -> Filter {
        let search = match self.search().map(Arc::as_ref) {
            Some(Search::Reaches(target)) => target
                .for_either_side()
                .map(|step| Search::EitherSide(target.clone(), Box::new(Matcher::new(vec![step])))),
            Some(Search::WithSideLines(WithSideLines { main })) => {
                let condition = Filter::of(Arc::clone(main)).either_side().variations().condition;
                return Filter { condition, ..self };
            }
            _ => None,
        };
        self.with_search(search)
    }

    /// Makes a filter `fen`, `pieces`, `material` or `played` also search the side lines. A match
    /// there has the ply at which the side line leaves the main line. Any other filter stays as it is.
    #[must_use]
    pub fn variations(self) -> Filter {
        let is_extended = |search: &&Arc<Search>| {
            matches!(***search, Search::Reaches(_) | Search::EitherSide(..) | Search::Played(_))
        };
        let main = self.search().filter(is_extended).cloned();
        self.with_search(main.map(|main| Search::WithSideLines(WithSideLines { main })))
    }

    fn with_search(self, search: Option<Search>) -> Filter {
        let Some(search) = search else { return self };
        Filter { condition: Filter::of(Arc::new(search)).condition, ..self }
    }

    /// The filter after `either_side` and `variations`, as far as the flags of those names are set.
    #[doc(hidden)]
    #[must_use]
    pub fn widened(self, either_side: bool, variations: bool) -> Filter {
        let filter = if either_side { self.either_side() } else { self };
        if variations { filter.variations() } else { filter }
    }

    /// The filter's search, if it looks at positions or moves.
    pub(crate) fn search(&self) -> Option<&Arc<Search>> {
        self.get()
    }
}

/// The filter for the games that reach a position.
pub fn reaching(position: &Position) -> Filter {
    of_target(SearchTarget::position(position.clone()))
}

fn of_target(target: SearchTarget) -> Filter {
    Filter::of(Arc::new(Search::Reaches(Box::new(target))))
}

fn of_steps(steps: Vec<QueryStep>) -> Filter {
    Filter::of(Arc::new(Search::Steps(Box::new(Matcher::new(steps)))))
}

pub(super) fn read_moves(text: &str) -> Result<Filter, String> {
    Ok(Filter::of(Arc::new(Search::Line(Line::read(text.trim())?.0))))
}

pub(super) fn read_fen(text: &str) -> Result<Filter, String> {
    Ok(reaching(&Position::read(text.trim())?))
}

pub(super) fn read_pieces(text: &str) -> Result<Filter, String> {
    Ok(of_target(SearchTarget::pieces(read_placement(text.trim())?)))
}

pub(super) fn read_material(text: &str) -> Result<Filter, String> {
    Ok(of_target(SearchTarget::material(Material::read(text.trim())?)))
}

pub(super) fn read_played(text: &str) -> Result<Filter, String> {
    Ok(Filter::of(Arc::new(Search::Played(SanPattern::read(text.trim())?))))
}

pub(super) fn read_endings(text: &str) -> Result<Filter, String> {
    let read = |text: &str| match &*text.to_lowercase() {
        "checkmate" | "mate" => Some(Ending::Checkmate),
        "stalemate" => Some(Ending::Stalemate),
        "insufficient" => Some(Ending::Insufficient),
        _ => None,
    };
    let endings = list(text, "an ending: checkmate, stalemate or insufficient", read)?;
    Ok(of_steps(vec![QueryStep { endings, ..QueryStep::default() }]))
}

pub(super) fn read_scout(text: &str) -> Result<Filter, String> {
    let (steps, paging) = scout::read(text)?;
    Ok(Filter { paging, ..of_steps(steps) })
}
