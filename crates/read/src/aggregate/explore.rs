//! The opening explorer: what was played in a position, and how it scored.

use foldhash::HashMap;

use super::collector::{Collector, collect};
use super::no_match::warn_of_no_match;
use super::notable::{Details, Notable, Visit};
use super::tree::{Continuation, MAX_DEPTH, MAX_MOVES, Tree};
use super::variants::explorer_scope;
use crate::archive::ColumnSet;
use crate::batch::Batch;
use crate::filter::searches::reaching;
use crate::plan::{Query, StoredTallies, Wanted};
use crate::runner::Runner;
use crate::search::{MoveHistory, Position, SearchTarget};
use crate::tally::{PlayedLine, Tally};
use p16_chess::error::{Error, Result};
use p16_chess::rules::{Rules, Variant};
use p16_chess::word::Word;

/// What `Job::explore` found.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Explored {
    /// The games that reached the position, those that ended there among them.
    pub total: Tally,
    /// The most played first.
    pub moves: Vec<Continuation>,
    /// The problem games, which could be searched only up to their problem.
    pub searched_in_part: u64,
}

/// Tallies the lines that games played for `depth` plies from their first visit to a position. It
/// leaves out the moves that fewer than `min_games` of their line's games played.
pub fn explore(
    runner: &mut Runner<'_>,
    games: &Query,
    position: &Position,
    depth: usize,
    min_games: u64,
) -> Result<Explored> {
    if !(1..=MAX_DEPTH).contains(&depth) {
        return Err(Error::argument(format_args!("the depth must be from 1 to {MAX_DEPTH} plies")));
    }
    let (games, position) = explorer_scope(runner, games, position)?;
    let explorer = Explorer { position, depth, details: None };
    let (explored, _) =
        explorer.run(runner, &games, Tree::new(depth as u8, min_games, MAX_MOVES))?;
    warn_of_no_match(runner, &games, explored.total.games, false).map(|()| explored)
}

/// Like `explore` for one ply, with notable games. Castling is always written as the king taking its
/// rook. A filter must have narrowed the games to one variant, and the position must be a whole FEN.
pub fn explore_in_detail(
    runner: &mut Runner<'_>,
    games: &Query,
    position: Position,
    details: Details,
) -> Result<(Explored, Notable)> {
    Explorer { position, depth: 1, details: Some(details) }.run(
        runner,
        games,
        Tree::new(1, 1, MAX_MOVES),
    )
}

#[derive(Clone)]
struct Explorer {
    position: Position,
    depth: usize,
    details: Option<Details>,
}

impl Explorer {
    fn run(
        self,
        runner: &mut Runner<'_>,
        games: &Query,
        tree: Tree,
    ) -> Result<(Explored, Notable)> {
        let mut total = (tree, Notable::default());
        let searched_in_part = collect(runner, games, self.clone(), &mut total)?.searched_in_part;
        while total.0.end_pass() {
            runner.without_warnings(|runner| collect(runner, games, self.clone(), &mut total))?;
        }
        let (tree, notable) = total;
        Ok((
            Explored { total: tree.total.clone(), moves: tree.into_moves(), searched_in_part },
            notable,
        ))
    }

    /// A line with its first move as the answer writes it.
    fn shown(&self, mut line: PlayedLine) -> PlayedLine {
        if let Some((word, _)) = line.first_mut().filter(|_| self.details.is_some()) {
            *word = self.position.board().chess960_word(*word);
        }
        line
    }
}

impl Collector for Explorer {
    type Part = (Vec<(PlayedLine, Tally)>, Notable);
    type Total = (Tree, Notable);

    fn wanted(&self) -> Wanted {
        let Details { tallies, ignores_left_out, .. } = self.details.unwrap_or_default();
        Wanted {
            columns: Some(ColumnSet::moves().with_ratings()),
            own_filter: Some(reaching(&self.position)),
            tallies: (self.depth == 1).then_some(tallies),
            ignores_left_out,
        }
    }

    fn read(&self, batch: &mut Batch) -> Result<Self::Part> {
        let target = SearchTarget::position(self.position.clone());
        let (mut history, mut words) = (MoveHistory::default(), Vec::new());
        let mut lines: Vec<(PlayedLine, Tally)> = Vec::new();
        // In standard chess a line has one set of names, which is worked out once.
        let mut standard_lines: HashMap<Vec<Word>, usize> = HashMap::default();
        batch.start_on_moves()?;
        let found = batch.map(|block, game| {
            if !target.is_reached(block, game, &mut history)? {
                return Ok(None);
            }
            words.clear();
            let mut plies = 0;
            block.replay(game, |word, _| {
                plies += 1;
                words.extend((plies > history.plies()).then_some(word));
                words.len() < self.depth
            })?;
            let variant = history.variant();
            let known = standard_lines.get(&words).filter(|_| variant == Variant::Standard);
            let line = known.copied().unwrap_or_else(|| {
                let mut position = history.position().cloned();
                let named = |&word| Some((word, (variant, position.as_mut()?.play(word)?)));
                lines.push((self.shown(words.iter().map_while(named).collect()), Tally::default()));
                standard_lines.extend(
                    (variant == Variant::Standard).then(|| (words.clone(), lines.len() - 1)),
                );
                lines.len() - 1
            });
            Ok(Some((line, block.outcome(game))))
        })?;
        batch.keep(found.iter().map(Option::is_some));

        let request = self.details.unwrap_or_default().tallies;
        let needs_dates = !batch.games.is_empty() && (request.by_month || request.recent_games > 0);
        let mut dates = if needs_dates { batch.dates()? } else { Vec::new() }.into_iter();
        let mut visits = Vec::new();
        for ((line, outcome), ratings) in found.into_iter().flatten().zip(batch.ratings()?) {
            let ((line, games), tally) = (&mut lines[line], Tally::of_game(outcome, ratings));
            if tally.has_result() || !request.needs_result {
                games.add(&tally);
            }
            if self.details.is_some() {
                let next = line.first().map(|&(word, (_, san))| (word, san));
                visits.push(Visit {
                    next,
                    tally,
                    ratings,
                    date: dates.next().flatten().unwrap_or(0),
                });
            }
        }
        lines.retain(|(_, games)| games.games > 0);
        Ok((lines, Notable::of(batch, &visits, &self.details.unwrap_or_default())))
    }

    fn merge(&self, (tree, notable): &mut Self::Total, (lines, more): Self::Part) -> Result<()> {
        notable.add(more, &self.details.unwrap_or_default());
        tree.add_lines(lines)
    }

    fn read_stored(&self, stored: StoredTallies) -> Option<Self::Part> {
        let mut notable = Notable::default();
        notable
            .months
            .extend(stored.month.filter(|_| stored.total.games > 0).zip(Some(stored.total)));
        Some((
            stored.lines.into_iter().map(|(line, games)| (self.shown(line), games)).collect(),
            notable,
        ))
    }

    fn read_examples(&self, batch: &mut Batch) -> Result<Option<Self::Part>> {
        let (_, mut notable) = self.read(batch)?;
        notable.months.clear();
        Ok(Some((Vec::new(), notable)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{golden, runner};

    #[test]
    fn a_tree_whose_rare_moves_do_not_fit_is_counted_in_several_passes() {
        let grow = |min_games, most_moves| {
            let explorer = Explorer { position: Position::default(), depth: 25, details: None };
            let tree = Tree::new(25, min_games, most_moves);
            explorer.run(&mut runner(), &golden(), tree).map(|(explored, _)| explored)
        };
        assert!(grow(1, 600).is_err());
        for min_games in [5, 20] {
            let at_once = grow(min_games, MAX_MOVES).unwrap();
            assert!(!at_once.moves[0].moves.is_empty());
            assert_eq!(grow(min_games, 600).unwrap(), at_once);
        }
    }
}
