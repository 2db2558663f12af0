//! Writes a Polyglot opening book. Its entries are sorted on disk, so memory does not grow with
//! the games.

use std::cmp::Reverse;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::archive::Selection;
use crate::job::Job;
use crate::storage::{Content, Sorter};
use p16_chess::error::{At, Error, Result};
use p16_chess::rules::{FullPosition, Variant, polyglot};
use p16_chess::word::{Color, Outcome};
use p16_read::Batch;
use p16_read::aggregate::for_each;
use p16_read::archive::ColumnSet;
use p16_read::plan::Pass;

const PILE_BYTES: usize = 64 << 20;

/// What goes into a book of [`Job::book`].
#[derive(Clone, Debug)]
#[must_use]
pub struct BookOptions {
    depth: usize,
    min_games: u64,
}

impl Default for BookOptions {
    fn default() -> BookOptions {
        BookOptions { depth: 20, min_games: 1 }
    }
}

impl BookOptions {
    /// The first 20 plies, and every move.
    pub fn new() -> BookOptions {
        BookOptions::default()
    }

    /// Sets how many plies of each game count.
    pub fn depth(mut self, plies: usize) -> BookOptions {
        self.depth = plies;
        self
    }

    /// Leaves out a move that fewer games play in its position.
    pub fn min_games(mut self, games: u64) -> BookOptions {
        self.min_games = games;
        self
    }
}

/// What [`Job::book`] wrote.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BookTotals {
    /// The games that went into the book.
    pub games: u64,
    /// The selected games that did not, since they are not of standard chess.
    pub other_variants: u64,
    /// The positions that have a move.
    pub positions: u64,
    /// The moves of all positions.
    pub entries: u64,
}

/// One move of a position, in some games.
#[derive(Clone, Copy)]
struct MoveCount {
    code: u16,
    games: u64,
    /// Two for each win and one for each draw. As in Polyglot, a game with no result is a draw.
    points: u64,
}

/// A position's key, and then a `MoveCount` of one block in 16, 24 and 24 bits.
type Record = [u64; 2];

impl MoveCount {
    fn pack(self) -> u64 {
        u64::from(self.code) << 48 | self.games << 24 | self.points
    }

    fn unpack(bits: u64) -> MoveCount {
        MoveCount {
            code: (bits >> 48) as u16,
            games: bits >> 24 & 0xFF_FFFF,
            points: bits & 0xFF_FFFF,
        }
    }
}

impl Job<'_> {
    /// Writes a Polyglot opening book of the games that are of standard chess. A move's weight is
    /// twice its wins plus its draws, scaled down only in a position where one would not fit.
    /// A move that only lost is left out.
    pub fn book(
        &mut self,
        games: &Selection,
        output: impl AsRef<Path>,
        options: BookOptions,
    ) -> Result<BookTotals> {
        let depth = options.depth;
        if depth == 0 {
            return Err(Error::argument("the depth must be at least 1 ply"));
        }
        let mut output = self.output(output.as_ref(), Content::Binary, &games.paths)?;
        let name = output.name().to_owned();
        let pool = Pass::on(&self.runner, &games.query)?.pool;
        let mut sorter = Sorter::new(&output.scratch_folder(), &pool, PILE_BYTES);
        let mut totals = BookTotals::default();
        let work = move |batch: &mut Batch| records(batch, depth);
        let found = for_each(
            &mut self.runner,
            &games.query,
            ColumnSet::moves(),
            work,
            |(games, records)| {
                totals.games += games;
                sorter.extend(&records).at(&name)
            },
        )?;
        totals.other_variants = found.games - totals.games;

        let all_records = sorter.len();
        let mut writer = BufWriter::with_capacity(1 << 20, &mut output);
        let mut done = 0;
        let mut key = 0;
        let mut moves: Vec<MoveCount> = Vec::new();
        let mut end_position = |key, moves: &mut Vec<MoveCount>| {
            moves.retain(|it| it.games >= options.min_games && it.points > 0);
            totals.positions += u64::from(!moves.is_empty());
            totals.entries += moves.len() as u64;
            write_position(key, moves, &mut writer).at(&name)
        };
        for records in sorter.finish().at(&name)? {
            let records = records.at(&name)?;
            done += records.len() as u64;
            for [next_key, bits] in records {
                if next_key != key {
                    end_position(std::mem::replace(&mut key, next_key), &mut moves)?;
                }
                let count = MoveCount::unpack(bits);
                match moves.iter_mut().find(|known| known.code == count.code) {
                    Some(known) => {
                        known.games += count.games;
                        known.points += count.points;
                    }
                    None => moves.push(count),
                }
            }
            self.runner.report(done, Some(all_records))?;
        }
        end_position(key, &mut moves)?;
        writer.flush().at(&name)?;
        drop(writer);
        output.commit().map(|()| totals)
    }
}

/// Writes and removes a position's moves, the heaviest first.
fn write_position(
    key: u64,
    moves: &mut Vec<MoveCount>,
    out: &mut impl Write,
) -> std::io::Result<()> {
    const MAX_WEIGHT: u64 = u16::MAX as u64;
    const LEARNING: [u8; 4] = [0; 4];
    moves.sort_unstable_by_key(|it| (Reverse(it.points), it.code));
    let scale = moves.first().map_or(0, |best| best.points).max(MAX_WEIGHT);
    moves.drain(..).try_for_each(|it| {
        let weight = (it.points * MAX_WEIGHT / scale).max(1) as u16;
        [&key.to_be_bytes()[..], &it.code.to_be_bytes(), &weight.to_be_bytes(), &LEARNING]
            .into_iter()
            .try_for_each(|field| out.write_all(field))
    })
}

/// How many games of a batch are of standard chess, and the records of those.
fn records(batch: &mut Batch, depth: usize) -> Result<(u64, Vec<Record>)> {
    let mut standard_games = 0;
    let mut records: Vec<Record> = Vec::new();
    let mut of_game = Vec::new();
    batch.read(|block, games| {
        for &game in games.iter() {
            let start = block.start(game);
            if start.variant != Variant::Standard {
                continue;
            }
            standard_games += 1;
            let Some(mut replay) = FullPosition::new(start) else { continue };
            let outcome = block.outcome(game);
            block.replay(game, |word, _| {
                let Some(code) = polyglot::move_code(replay.board(), word) else { return false };
                let points = match (outcome, replay.board().turn()) {
                    (Outcome::WhiteWon, Color::White) | (Outcome::BlackWon, Color::Black) => 2,
                    (Outcome::Draw | Outcome::Unknown, _) => 1,
                    _ => 0,
                };
                let count = MoveCount { code, games: 1, points };
                of_game.push([polyglot::key(replay.position()), count.pack()]);
                replay.play(word);
                of_game.len() < depth
            })?;
            // A game that repeats a position and its move counts once.
            of_game.sort_unstable();
            of_game.dedup();
            records.append(&mut of_game);
        }
        Ok(())
    })?;
    records.sort_unstable();
    records.dedup_by(|[key, bits], [known_key, known]| {
        let (count, sum) = (MoveCount::unpack(*bits), MoveCount::unpack(*known));
        let is_same = key == known_key && count.code == sum.code;
        if is_same {
            *known += MoveCount { code: 0, ..count }.pack();
        }
        is_same
    });
    Ok((standard_games, records))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_scaled_only_where_one_would_not_fit() {
        let weights = |points: [u64; 3]| {
            let mut moves = points.map(|points| MoveCount { code: 1, games: 1, points }).to_vec();
            let mut bytes = Vec::new();
            write_position(7, &mut moves, &mut bytes).unwrap();
            bytes
                .chunks(16)
                .map(|entry| u16::from_be_bytes([entry[10], entry[11]]))
                .collect::<Vec<_>>()
        };
        assert_eq!(weights([3, 65_535, 40_000]), [65_535, 40_000, 3]);
        assert_eq!(weights([1, 655_350, 40_000]), [65_535, 4_000, 1]);
    }
}
