//! What the passes of a build take from one block. This is the work that runs on all threads.

use super::crowded::{Filing, KeySet, walk};
use super::main_lines::MainLines;
use super::visits::{GameFacts, PackedVisit, Visitor};
use p16_chess::error::Result;
use p16_chess::game::ParsedGame;
use p16_chess::rules::cpu;
use p16_codec::{Block, DecodeError, DecodeResult, Need};
use p16_read::archive::facts;
use p16_read::index::class::{Class, VariantClass};
use p16_read::index::keys::{Key, id_key, name_key, number_key};
use p16_read::index::postings::posting;
use p16_read::index::rows::GameRow;
use p16_read::index::runs::Runs;

/// The keys on the first rung that `crowded` has no set for, once for each game that has them.
/// One game in `sampling` is looked at.
pub fn keys_to_count(
    lines: &MainLines,
    number: usize,
    crowded: &[KeySet],
    sampling: u64,
) -> Result<Vec<[Key; 1]>> {
    let archive = &lines.archive;
    let mut block = archive.block(number).map_err(|error| archive.explain(number, error))?;
    let first_game = archive.entries()[number].info.first_game;
    // A hash, since a file may well repeat itself every few games.
    let is_sampled = |game| number_key(first_game + game as u64).is_multiple_of(sampling);
    let mut keys = Vec::new();
    let mut of_game = Vec::new();
    lines.each(number, &mut block, is_sampled, |_, start, words| {
        let Some(board) = start.valid_board() else { return Ok(()) };
        cpu::tuned(
            #[inline(always)]
            || {
                walk(crowded, board, words, |filing| match filing {
                    Filing::Under { rung, key } if rung == crowded.len() => of_game.push([key]),
                    _ => {}
                })
            },
        );
        of_game.sort_unstable();
        of_game.dedup();
        keys.append(&mut of_game);
        Ok(())
    })?;
    Ok(keys)
}

/// All that one block adds to the index.
#[derive(Default)]
pub struct BlockEntries {
    pub positions: Vec<[u64; 1]>,
    pub players: Vec<[u64; 1]>,
    pub ids: Vec<[u64; 1]>,
    pub visits: Vec<PackedVisit>,
    pub rows: Vec<GameRow>,
    pub dates: Vec<Option<u32>>,
    pub problems: Vec<(VariantClass, Class)>,
}

impl BlockEntries {
    pub fn read(
        lines: &MainLines,
        number: usize,
        crowded: &[KeySet],
        runs: &Runs,
    ) -> Result<BlockEntries> {
        let archive = &lines.archive;
        let damaged = |error| archive.explain(number, error);
        let info = &archive.entries()[number].info;
        if info.extent.games == 0 {
            return Ok(BlockEntries::default());
        }
        let mut block = archive.block(number).map_err(damaged)?;
        let mut entries = BlockEntries::of_tags(&mut block, number).map_err(damaged)?;
        if info.problems > 0 {
            entries.add_problems(&mut block).map_err(damaged)?;
        }
        let outcomes: Vec<_> = (0..block.games()).map(|game| block.outcome(game)).collect();
        let mut visitor = Visitor::default();
        lines.each(
            number,
            &mut block,
            |_| true,
            |game, start, words| {
                let Some(board) = start.valid_board() else { return Ok(()) };
                let GameRow { ratings, speed } = entries.rows[game];
                let facts = GameFacts {
                    number: info.first_game + game as u64,
                    class: Class::new(speed, ratings),
                    outcome: outcomes[game],
                    ratings,
                    date: entries.dates[game].unwrap_or(0),
                };
                let run = runs.of(number, game);
                let mut is_legal = true;
                visitor.start_game();
                cpu::tuned(
                    #[inline(always)]
                    || {
                        walk(crowded, board, words, |filing| match filing {
                            Filing::Under { key, .. } => {
                                entries.positions.push([posting(key, run)])
                            }
                            Filing::Popular { number, placement, ply } => {
                                is_legal &= visitor
                                    .visit(&facts, (start, words), ply, (number, placement))
                                    .is_some();
                            }
                        })
                    },
                );
                is_legal.then_some(()).ok_or(DecodeError::Corrupt("a game cannot be replayed"))
            },
        )?;
        entries.visits = visitor.visits;
        Ok(entries)
    }

    fn of_tags(block: &mut Block, number: usize) -> DecodeResult<BlockEntries> {
        let games: Vec<usize> = (0..block.games()).collect();
        let in_block = |key| [posting(key, number as u64)];
        let of_name = |name: &[u8]| Some(in_block(name_key(&facts::normal_name(name))));
        let mut players: Vec<_> =
            facts::players(block, &games, of_name)?.into_iter().flatten().flatten().collect();
        players.sort_unstable();
        players.dedup();
        let ids = facts::lichess_ids(block, &games)?.into_iter().flatten().flatten();
        let speeds = facts::speeds(block, &games)?;
        let rows = facts::ratings(block, &games)?.into_iter().zip(speeds);
        Ok(BlockEntries {
            players,
            ids: ids.map(|id| in_block(id_key(id))).collect(),
            rows: rows.map(|(ratings, speed)| GameRow { ratings, speed }).collect(),
            dates: facts::dates(block, &games)?,
            ..BlockEntries::default()
        })
    }

    fn add_problems(&mut self, block: &mut Block) -> DecodeResult<()> {
        let mut game = ParsedGame::default();
        for (place, row) in self.rows.iter().enumerate() {
            block.fill(place, Need::default(), &mut game)?;
            if game.problem.is_some() {
                self.problems
                    .push((VariantClass::of(&game.start), Class::new(row.speed, row.ratings)));
            }
        }
        Ok(())
    }
}
