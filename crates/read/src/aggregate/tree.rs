//! The lines that games took from a position on, several plies deep.

use std::collections::HashMap;

use crate::tally::{MoveName, PlayedLine, Tally};
use p16_chess::error::{Error, ErrorKind, Result};
use p16_chess::rules::uci;
use p16_chess::word::Word;

pub const MAX_DEPTH: usize = 100;
/// A move of the tree takes about 250 bytes by the time that it is returned.
pub const MAX_MOVES: usize = 2_000_000;

/// A move that was played in a position.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Continuation {
    /// The move as `Game::uci` writes it.
    pub uci: String,
    /// The move in standard algebraic notation.
    pub san: String,
    /// The games that went on with it.
    pub tally: Tally,
    /// From `Job::explore_lines`: the moves that those games played
    /// next, the most played first.
    pub moves: Vec<Continuation>,
}

/// Puts the most played moves first.
fn sort(moves: &mut [Continuation]) {
    moves.sort_by(|a, b| (b.tally.games, &a.uci).cmp(&(a.tally.games, &b.uci)));
}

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
pub struct Tree {
    pub total: Tally,
    /// How deep it is to grow, and the fewest games that a move must have.
    full_depth: u8,
    min_games: u64,
    /// How many moves may be in memory.
    most_moves: usize,
    nodes: Vec<Node>,
    numbers: HashMap<(usize, Word), usize, foldhash::fast::RandomState>,
    /// The plies that earlier passes have counted, and the last ply that this pass counts.
    settled_depth: u8,
    depth: u8,
}

impl Tree {
    pub fn new(depth: u8, min_games: u64, most_moves: usize) -> Tree {
        Tree { depth, full_depth: depth, min_games, most_moves, ..Tree::default() }
    }

    /// Adds some lines, each with the games that played it.
    pub fn add_lines(&mut self, lines: Vec<(PlayedLine, Tally)>) -> Result<()> {
        lines.into_iter().for_each(|(line, games)| self.add(line, &games));
        let most_moves = self.most_moves;
        if self.nodes.len() > most_moves && self.min_games > 1 {
            self.make_room(most_moves / 4 * 3);
        }
        if self.nodes.len() <= most_moves {
            return Ok(());
        }
        let cause = format!(
            "the tree has more than {most_moves} moves: take a lower depth, fewer games, a sample, \
            or ask for more games to a move"
        );
        Err(Error::new(ErrorKind::BadInput, cause))
    }

    /// Drops the rare moves after a pass over all games, and returns whether it needs another pass.
    pub fn end_pass(&mut self) -> bool {
        if let min_games @ 2.. = self.min_games {
            self.retain(|node| node.tally.games >= min_games);
        }
        self.settled_depth = std::mem::replace(&mut self.depth, self.full_depth);
        self.settled_depth < self.depth
            && self.nodes.iter().any(|node| node.depth == self.settled_depth)
    }

    fn add(&mut self, line: PlayedLine, game: &Tally) {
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
            // Of a move's names the least is kept, so that the order of the games does not matter.
            node.name = std::cmp::min_by_key(node.name, name, |&(variant, san)| {
                (variant as u8, san.bits())
            });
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

    pub fn into_moves(self) -> Vec<Continuation> {
        drop(self.numbers);
        let mut children = vec![Vec::new(); self.nodes.len() + 1];
        for node in self.nodes.into_iter().rev() {
            let mut moves = children.pop().unwrap_or_default();
            sort(&mut moves);
            let (uci, san) = (uci::text(node.word, node.name.1), node.name.1.to_string());
            let next = Continuation { uci, san, tally: node.tally, moves };
            children[node.parent].reserve_exact(1);
            children[node.parent].push(next);
        }
        let mut moves = children.pop().unwrap_or_default();
        sort(&mut moves);
        moves
    }
}
