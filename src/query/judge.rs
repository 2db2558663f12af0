//! Tests one condition on the games of a batch. A game passes, fails, or is undecided because it
//! lacks the tag that the condition is about. A verdict of `None` stands for the last.

use super::filter::{Condition, is_wanted_variant};
use super::matches::SearchBuffers;
use super::{Batch, Game, range};
use crate::archive::facts;
use p16_chess::error::Result;
use p16_chess::game::TagSection;
use p16_chess::game::facts::{is_unknown, last_day};
use p16_chess::rules::Variant;
use p16_codec::tags::OpeningTag;
use p16_codec::{Block, DecodeError, Need};

/// Most games lack these tags, and that says something: no title, no berserk, the usual start.
const OPTIONAL_TAGS: [&str; 7] =
    ["WhiteTitle", "BlackTitle", "WhiteBerserk", "BlackBerserk", "Variant", "FEN", "SetUp"];

impl Condition {
    /// Removes the games that fail, and returns those that stay only because they are undecided.
    pub(super) fn apply(&self, batch: &mut Batch) -> Result<Vec<usize>> {
        if self.reads_moves() {
            batch.start_on_moves()?;
        }
        let decided = |done: Result<()>| done.map(|()| Vec::new());
        match self {
            Condition::Event { parts, is_in } => judge(batch, |block, games| {
                let has_part = |event: &[u8]| parts.iter().any(|part| contains(event, part));
                let have_part =
                    facts::texts(block, games, b"Event", |it| verdict_on(it, has_part(it)))?;
                let lacks_part = |has_part| Some(has_part != Some(true));
                Ok(if *is_in { have_part } else { have_part.into_iter().map(lacks_part).collect() })
            }),
            Condition::Elo(sides, range) => {
                let verdict = |[white, black]: [Option<u32>; 2]| {
                    let is_within = |rating: Option<u32>, is_tested: bool| match is_tested {
                        true => rating.map(|it| range.contains(&it)),
                        false => Some(true),
                    };
                    match (is_within(white, sides.white), is_within(black, sides.black)) {
                        (Some(false), _) | (_, Some(false)) => Some(false),
                        (white, black) => white.and(black),
                    }
                };
                batch.ratings().map(|it| batch.keep_unless_failed(it.into_iter().map(verdict)))
            }
            Condition::AverageElo(ranges) => {
                let verdict = |[white, black]: [Option<u32>; 2]| {
                    let mean = white?.midpoint(black?);
                    Some(ranges.iter().any(|range| range.contains(&mean)))
                };
                batch.ratings().map(|it| batch.keep_unless_failed(it.into_iter().map(verdict)))
            }
            Condition::Date(range) => {
                // A date that is known in part may lie partly in the range.
                let verdict = |date: Option<u32>| {
                    let (first, last) = (date?, last_day(date?));
                    let is_within = range.contains(&first) && range.contains(&last);
                    let is_outside = last < *range.start() || *range.end() < first;
                    (is_within || is_outside).then_some(is_within)
                };
                batch.dates().map(|it| batch.keep_unless_failed(it.into_iter().map(verdict)))
            }
            Condition::TimeControl(wanted) => judge(batch, |block, games| {
                facts::time_controls(block, games, |controls| {
                    let common = controls.common();
                    Some(common.is_some_and(|it| wanted.iter().any(|one| it.matches(one))))
                })
            }),
            Condition::Speed(wanted) => {
                let verdict = |speed: Option<_>| Some(wanted.contains(&speed?));
                batch.speeds().map(|it| batch.keep_unless_failed(it.into_iter().map(verdict)))
            }
            Condition::Tag { name, value, is_equal } => {
                let are_equal = have_value(batch, name, value)?.into_iter();
                let is_optional = OPTIONAL_TAGS.iter().any(|it| it.eq_ignore_ascii_case(name));
                Ok(batch.keep_unless_failed(are_equal.map(|it| match is_equal {
                    true => it.or(is_optional.then_some(false)),
                    false => Some(it != Some(true)),
                })))
            }
            Condition::Eco(range) => judge(batch, |block, games| {
                facts::openings(block, games, OpeningTag::Eco, |code| {
                    range::eco(code).is_some_and(|code| range.contains(&code))
                })
            }),
            Condition::Opening(part) => judge(batch, |block, games| {
                let has_part = |value: &[u8]| contains(value, part);
                let openings = facts::openings(block, games, OpeningTag::Opening, has_part)?;
                let variations =
                    facts::texts(block, games, b"Variation", |it| has_part(it).then_some(true))?;
                Ok(openings
                    .into_iter()
                    .zip(variations)
                    .map(|(name, found)| found.or(name))
                    .collect())
            }),
            Condition::Result(outcomes) => {
                decided(batch.retain(|block, game| Ok(outcomes.contains(&block.outcome(game)))))
            }
            Condition::Variant(variants) => decided(batch.retain(|block, game| {
                let start = block.start(game);
                let is_from_position = start.variant == Variant::Standard && !start.is_usual();
                Ok(is_wanted_variant(variants, start.variant, is_from_position))
            })),
            Condition::Problems => {
                decided(retain_by_game(batch, Need::default(), |game| game.problem().is_some()))
            }
            Condition::Id(wanted) => decided(batch.retain_by(facts::lichess_ids, |ids| {
                ids.iter().flatten().any(|id| wanted.contains(id))
            })),
            Condition::Player(sides, names) => decided(batch.retain_by(
                |block, games| facts::players(block, games, |it| names.contains(it).then_some(())),
                |[white, black]| sides.white && white.is_some() || sides.black && black.is_some(),
            )),
            Condition::NotPlayer(names) => decided(batch.retain_by(
                |block, games| facts::players(block, games, |it| names.contains(it).then_some(())),
                |players| players == [None; 2],
            )),
            Condition::NoBots => {
                let reads_names =
                    !batch.info().summary.lacks_lichess_ai || !batch.archive.summaries_cover_tags();
                decided(batch.retain_by(
                    |block, games| facts::have_computer(block, games, reads_names),
                    |has_computer| !has_computer,
                ))
            }
            &Condition::Has { clocks, evals } => {
                decided(retain_by_game(batch, Need { clocks, evals, ..Need::default() }, |game| {
                    (!clocks || game.parsed.clocks.iter().any(|clock| clock.millis().is_some()))
                        && (!evals || game.parsed.evals.iter().any(|eval| eval.get().is_some()))
                }))
            }
            Condition::Plies(range) => {
                decided(batch.retain(|block, game| Ok(range.contains(&(block.plies(game) as u32)))))
            }
            Condition::Search(search) => {
                let mut buffers = SearchBuffers::default();
                decided(batch.retain(|block, game| search.find(block, game, &mut buffers)))
            }
        }
    }
}

/// Whether a tag's value contains a text that is in lower case.
fn contains(value: &[u8], part: &str) -> bool {
    TagSection::unescape(value).to_lowercase().contains(part)
}

/// Keeps the games that pass a test, which sees the needed parts of each.
fn retain_by_game(batch: &mut Batch, need: Need<'_>, test: impl Fn(&Game) -> bool) -> Result<()> {
    let mut game = Game::blank();
    batch.retain(|block, index| block.fill(index, need, &mut game.parsed).map(|()| test(&game)))
}

/// Applies the verdicts that `verdicts` gives on a block's games, and returns the undecided games.
fn judge(
    batch: &mut Batch,
    verdicts: impl FnOnce(&mut Block, &[usize]) -> Result<Vec<Option<bool>>, DecodeError>,
) -> Result<Vec<usize>> {
    let verdicts = batch.read(|block, games| verdicts(block, games))?;
    Ok(batch.keep_unless_failed(verdicts))
}

/// A value such as `?` that does not pass is as good as no tag.
fn verdict_on(value: &[u8], passes: bool) -> Option<bool> {
    (passes || !is_unknown(value)).then_some(passes)
}

/// For each game, whether its tag has a value, or `None` if it lacks the tag.
fn have_value(batch: &mut Batch, name: &str, value: &str) -> Result<Vec<Option<bool>>> {
    let verdict = |found: &[u8]| verdict_on(found, TagSection::unescape(found) == value);
    if batch.read(|block, _| facts::is_stored_as_text(block, name.as_bytes()))? {
        return batch.read(|block, games| facts::texts(block, games, name.as_bytes(), verdict));
    }
    let spellings = batch.read(|block, _| facts::spellings(block, &[name.as_bytes()]))?;
    let tags: Vec<&[u8]> = spellings.iter().map(Vec::as_slice).collect();
    let mut verdicts = Vec::with_capacity(batch.games.len());
    batch.for_each_game(Need { tags: &tags, ..Need::default() }, |game| {
        verdicts.push(game.parsed.tags.find_in_any_case(name.as_bytes()).and_then(verdict));
        Ok(())
    })?;
    Ok(verdicts)
}
