//! The lines that games took from a position on, several plies deep.

use std::collections::HashMap;

use super::filter::Condition;
use super::search::{MoveHistory, SearchTarget};
use super::tally::{MoveName, least_name};
use super::{Batch, Continuation, Explored, Filter, Found, Position, Selection, Tally};
use crate::archive::ColumnSet;
use crate::runner::Runner;
use p16_chess::error::{Error, ErrorKind, Result};
use p16_chess::rules::Rules;
use p16_chess::word::Word;

const MAX_DEPTH: usize = 100;
/// A move of the tree takes about 250 bytes by the time that it is returned.
const MAX_MOVES: usize = 2_000_000;

#[derive(Clone, Copy)]
struct Limits {
    depth: u8,
    min_games: u64,
    /// How many moves may be in memory.
    most_moves: usize,
}

/// The moves of one game after its first visit to the position.
type Line = Vec<(Word, MoveName)>;

struct Node {
    parent: usize,
    /// How many plies lead to it, with its own.
    depth: u8,
    word: Word,
    name: MoveName,
    tally: Tally,
}

/// A node comes after its parent. They are numbered from 1, and 0 is the position itself.
///
/// Whether a move is too rare to keep is known only after all games. So where the lines of all games
/// do not fit in memory, a pass counts only as many plies as do fit. The rare moves are then dropped,
/// and the next pass goes on below the others.
#[derive(Default)]
struct Tree {
    total: Tally,
    nodes: Vec<Node>,
    numbers: HashMap<(usize, Word), usize, foldhash::fast::RandomState>,
    /// The plies that earlier passes have counted, and the last ply that this pass counts.
    settled_depth: u8,
    depth: u8,
}

impl Tree {
    fn add(&mut self, line: Line, game: &Tally) {
        if self.settled_depth == 0 {
            self.total.add(game);
        }
        let mut parent = 0;
        for (depth, (word, name)) in (1..=self.depth).zip(line) {
            if depth <= self.settled_depth {
                let Some(&number) = self.numbers.get(&(parent, word)) else { return };
                parent = number;
                continue;
            }
            parent = *self.numbers.entry((parent, word)).or_insert_with(|| {
                self.nodes.push(Node { parent, depth, word, name, tally: Tally::default() });
                self.nodes.len()
            });
            let node = &mut self.nodes[parent - 1];
            node.name = least_name(node.name, name);
            node.tally.add(game);
        }
    }

    /// Keeps the nodes that pass a test, which the parent of each of them must pass too.
    fn retain(&mut self, keeps: impl Fn(&Node) -> bool) {
        self.numbers.clear();
        let mut new_numbers = vec![0];
        self.nodes.retain_mut(|node| {
            let is_kept = keeps(node);
            if is_kept {
                node.parent = new_numbers[node.parent];
                self.numbers.insert((node.parent, node.word), self.numbers.len() + 1);
            }
            new_numbers.push(self.numbers.len());
            is_kept
        });
    }

    /// Leaves the deepest plies to a later pass, so that at most `most_moves` nodes stay if possible.
    /// One new ply always stays.
    fn make_room(&mut self, most_moves: usize) {
        let mut by_depth = [0; MAX_DEPTH + 1];
        self.nodes.iter().for_each(|node| by_depth[usize::from(node.depth)] += 1);
        let mut moves = self.nodes.len();
        while moves > most_moves && self.depth > self.settled_depth + 1 {
            moves -= by_depth[usize::from(self.depth)];
            self.depth -= 1;
        }
        let depth = self.depth;
        self.retain(|node| node.depth <= depth);
    }

    fn into_moves(self) -> Vec<Continuation> {
        drop(self.numbers);
        let mut children = vec![Vec::new(); self.nodes.len() + 1];
        for node in self.nodes.into_iter().rev() {
            let mut moves = children.pop().unwrap_or_default();
            Continuation::sort(&mut moves);
            let next =
                Continuation { moves, ..Continuation::new(node.word, node.name, node.tally) };
            children[node.parent].reserve_exact(1);
            children[node.parent].push(next);
        }
        let mut moves = children.pop().unwrap_or_default();
        Continuation::sort(&mut moves);
        moves
    }
}

impl Runner<'_> {
    pub fn explore_lines(
        &mut self,
        games: &Selection,
        position: &Position,
        depth: usize,
        min_games: u64,
    ) -> Result<Explored> {
        if !(1..=MAX_DEPTH).contains(&depth) {
            return Err(Error::argument(format_args!(
                "the depth must be from 1 to {MAX_DEPTH} plies"
            )));
        }
        if depth == 1 {
            let mut explored = self.explore(games, position)?;
            explored.moves.retain(|next| next.tally.games >= min_games);
            return Ok(explored);
        }
        let (games, position) = self.explorer_scope(games, position)?;
        let limits = Limits { depth: depth as u8, min_games, most_moves: MAX_MOVES };
        self.grow_tree(&games, &position, limits)
    }

    fn grow_tree(
        &mut self,
        games: &Selection,
        position: &Position,
        limits: Limits,
    ) -> Result<Explored> {
        let mut tree = Tree::default();
        let found = self.count_lines(games, position, limits, &mut tree)?;
        while tree.settled_depth < limits.depth
            && tree.nodes.iter().any(|node| node.depth == tree.settled_depth)
        {
            self.without_warnings(|it| it.count_lines(games, position, limits, &mut tree))?;
        }
        let total = tree.total.clone();
        Ok(Explored { total, moves: tree.into_moves(), searched_in_part: found.searched_in_part })
    }

    /// One pass over the games, which settles at least one more ply of the tree.
    fn count_lines(
        &mut self,
        games: &Selection,
        position: &Position,
        Limits { depth, min_games, most_moves }: Limits,
        tree: &mut Tree,
    ) -> Result<Found> {
        let target = || SearchTarget::position(position.clone());
        let games = games.clone().filter(Filter::of(Condition::reaching(target())));
        let games = games.reading(ColumnSet::moves().with_ratings());
        let target = target();
        let work = move |batch: &mut Batch| lines(batch, &target, depth.into());
        tree.depth = depth;
        let found = self.run(&games, &self.pool_for(&games)?, work, |lines| {
            lines.into_iter().for_each(|(line, game)| tree.add(line, &game));
            if tree.nodes.len() > most_moves && min_games > 1 {
                tree.make_room(most_moves / 4 * 3);
            }
            if tree.nodes.len() <= most_moves {
                return Ok(());
            }
            let cause = format!(
                "the tree has more than {most_moves} moves: take a lower depth, fewer games, a sample, \
                or ask for more games to a move"
            );
            Err(Error::new(ErrorKind::BadInput, cause))
        })?;
        if min_games > 1 {
            tree.retain(|node| node.tally.games >= min_games);
        }
        tree.settled_depth = tree.depth;
        Ok(found)
    }
}

/// The line and the tally of each game, all of which reach the target.
fn lines(batch: &mut Batch, target: &SearchTarget, depth: usize) -> Result<Vec<(Line, Tally)>> {
    let ratings = batch.ratings()?;
    let mut history = MoveHistory::default();
    let mut words = Vec::new();
    batch.read(|block, games| {
        let line = |(&game, ratings): (&usize, _)| {
            target.is_reached(block, game, &mut history)?;
            block.read_words(game, &mut words)?;
            let variant = history.variant();
            let next = words.iter().skip(history.plies()).take(depth);
            let line = history.position().cloned().map(|mut position| {
                next.map_while(|&word| Some((word, (variant, position.play(word)?)))).collect()
            });
            Ok((line.unwrap_or_default(), Tally::of_game(block.outcome(game), ratings)))
        };
        games.iter().zip(ratings).map(line).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Job, PackOptions};

    #[test]
    fn a_tree_whose_rare_moves_do_not_fit_is_counted_in_several_passes() {
        let folder = tempfile::tempdir().unwrap();
        let (sample, path) = (env!("CARGO_MANIFEST_DIR"), folder.path().join("x.p16a"));
        Job::new()
            .pack(&[format!("{sample}/data/sample.pgn.zst")], &path, PackOptions::new())
            .unwrap();
        let games = Selection::open(path).unwrap().limit(400);
        let grow = |min_games, most_moves| {
            let limits = Limits { depth: 25, min_games, most_moves };
            Runner::default().grow_tree(&games, &Position::default(), limits)
        };
        assert!(grow(1, 600).is_err());
        for min_games in [5, 20] {
            let at_once = grow(min_games, MAX_MOVES).unwrap();
            assert!(!at_once.moves[0].moves.is_empty());
            assert_eq!(grow(min_games, 600).unwrap(), at_once);
        }
    }
}
