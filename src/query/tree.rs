//! The lines that games took from a position on, several plies deep.

use std::collections::HashMap;
use std::sync::Arc;

use super::filter::Condition;
use super::search::{MoveHistory, SearchTarget};
use super::tally::{MoveName, least_name};
use super::{Batch, Continuation, Explored, Filter, Position, Selection, Tally};
use crate::archive::ColumnSet;
use crate::error::{Error, ErrorKind, Result};
use crate::rules::Rules;
use crate::runner::Runner;
use crate::word::Word;

const MAX_DEPTH: usize = 100;
/// A move of the tree takes about 250 bytes by the time that it is returned.
const MAX_MOVES: usize = 2_000_000;

/// The moves of one game after its first visit to the position.
type Line = Vec<(Word, MoveName)>;

struct Node {
    parent: usize,
    word: Word,
    name: MoveName,
    tally: Tally,
}

/// A node comes after its parent. They are numbered from 1, and 0 is the position itself.
#[derive(Default)]
struct Tree {
    total: Tally,
    nodes: Vec<Node>,
    numbers: HashMap<(usize, Word), usize, foldhash::fast::RandomState>,
}

impl Tree {
    fn add(&mut self, line: Line, game: &Tally) {
        self.total.add(game);
        let mut parent = 0;
        for (word, name) in line {
            parent = *self.numbers.entry((parent, word)).or_insert_with(|| {
                self.nodes.push(Node { parent, word, name, tally: Tally::default() });
                self.nodes.len()
            });
            let node = &mut self.nodes[parent - 1];
            node.name = least_name(node.name, name);
            node.tally.add(game);
        }
    }

    fn into_moves(self, min_games: u64) -> Vec<Continuation> {
        drop(self.numbers);
        let mut children = vec![Vec::new(); self.nodes.len() + 1];
        for node in self.nodes.into_iter().rev() {
            let mut moves = children.pop().unwrap_or_default();
            if node.tally.games >= min_games {
                Continuation::sort(&mut moves);
                let next =
                    Continuation { moves, ..Continuation::new(node.word, node.name, node.tally) };
                children[node.parent].reserve_exact(1);
                children[node.parent].push(next);
            }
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
        let target = || SearchTarget::position(position.clone());
        let games = games.clone().filter(Filter::of(Condition::reaching(target())));
        let games = games.reading(ColumnSet::moves().with_ratings());
        let target = Arc::new(target());
        let mut tree = Tree::default();
        let work = move |batch: &mut Batch| lines(batch, &target, depth);
        let found = self.run(&games, &self.pool_for(&games)?, work, |lines| {
            lines.into_iter().for_each(|(line, game)| tree.add(line, &game));
            if tree.nodes.len() <= MAX_MOVES {
                return Ok(());
            }
            let cause = format!(
                "the tree has more than {MAX_MOVES} moves: take a lower depth, fewer games or a sample"
            );
            Err(Error::new(ErrorKind::BadInput, cause))
        })?;
        let total = tree.total.clone();
        let moves = tree.into_moves(min_games);
        Ok(Explored { total, moves, searched_in_part: found.searched_in_part })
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
