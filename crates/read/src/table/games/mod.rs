//! The table of games: each column's name, what it requires and its values, and how rows are read.

mod row;
mod tag_slots;

use std::borrow::Cow;

use super::column::Values::{
    Ascii, Date, Int32, Int64, Map, MapAsJson, Plies, Tag, Text, Timestamp,
};
use super::column::{Chunk, Column, PlyList, Table, choose, column};
use crate::archive::{ColumnSet, facts};
use crate::batch::Batch;
use crate::game::Game;
use crate::opening;
use Requirement::{
    AllTags, Clocks, Control, Dates, Ending, Evals, Known, Length, Moves, Original, Ratings, Start,
};
use p16_chess::error::Result;
use p16_chess::game::{CLOCK_TAGS, decode_text};
use p16_chess::pgn::Renderer;
use p16_chess::word::Outcome;
use p16_codec::{Block, DecodeResult, Need};
use row::{BlockFacts, Row, Timing, lacks_opening_tag};
use tag_slots::KnownTag::*;
use tag_slots::{KnownTag, TagSlots};

/// What must be decoded for a column. A game's number and its archive are always at hand.
#[derive(Clone, Copy, PartialEq)]
pub enum Requirement {
    // These are read for all games of a block at once, which is several times as fast as the rest.
    Length,
    Ending,
    Ratings,
    Control,
    /// The game's date. UTCDate is no timestamp, and stays among the other tags, where it is not that date.
    Dates,
    // These are decoded game by game.
    /// The variant, the first position and any problem.
    Start,
    Known(KnownTag),
    AllTags,
    Moves,
    Clocks,
    Evals,
    Original,
}

const OTHER_TAGS: &[Requirement] = &[AllTags, Dates, Ratings, Control];

/// The last two columns come only where they are named.
#[rustfmt::skip]
static COLUMNS: &[Column<GameTable>] = &[
    column("game", &[], Int64(|row| Some(row.game.number() as i64))),
    column("id", &[Known(Site), Known(LichessId), Known(GameId)], Text(|row| row.game.parsed.tags.game_id())),
    column("event", &[Known(Event)], Tag(|row| row.value(Event))),
    column("white", &[Known(White)], Tag(|row| row.value(White))),
    column("black", &[Known(Black)], Tag(|row| row.value(Black))),
    column("white_elo", &[Ratings], Int32(|row| row.rating(0))),
    column("black_elo", &[Ratings], Int32(|row| row.rating(1))),
    column("white_rating_diff", &[Known(WhiteDiff)], Int32(|row| row.rating_diff(WhiteDiff))),
    column("black_rating_diff", &[Known(BlackDiff)], Int32(|row| row.rating_diff(BlackDiff))),
    column("white_title", &[Known(WhiteTitle)], Tag(|row| row.value(WhiteTitle))),
    column("black_title", &[Known(BlackTitle)], Tag(|row| row.value(BlackTitle))),
    column("result", &[Ending], Text(|row| Some(row.game.result()).filter(|&it| it != Outcome::Unknown).map(|it| it.as_str().into()))),
    column("timestamp", &[Known(UtcDate), Known(UtcTime), Dates], Timestamp(|row| row.timestamp())),
    column("time_base", &[Control], Int32(|row| Some(row.facts.timing?.base_and_increment?[0]))),
    column("time_increment", &[Control], Int32(|row| Some(row.facts.timing?.base_and_increment?[1]))),
    column("speed", &[Control], Text(|row| Some(row.facts.timing?.speed?.name().into()))),
    column("eco", &[Known(Eco)], Tag(|row| row.value(Eco))),
    column("opening", &[Known(Opening)], Tag(|row| row.value(Opening))),
    column("termination", &[Known(Termination)], Tag(|row| row.value(Termination))),
    column("variant", &[Start], Text(|row| row.variant().map(Cow::Borrowed))),
    column("fen", &[Start], Text(|row| row.fen())),
    column("plies", &[Length], Int32(|row| row.facts.plies.try_into().ok())),
    column("moves", &[Moves], Plies(PlyList::Uci, |row| &row.game.parsed)),
    column("words", &[Moves], Plies(PlyList::Words, |row| &row.game.parsed)),
    column("clocks", &[Clocks], Plies(PlyList::Clocks, |row| &row.game.parsed)),
    column("evals", &[Evals], Plies(PlyList::Evals, |row| &row.game.parsed)),
    column("problem", &[Start], Text(|row| row.game.problem().map(Cow::Borrowed))),
    column("tags", OTHER_TAGS, Map(|row, each| row.list_other_tags(each))),
    column("date", &[Dates], Date(|row| row.facts.date)),
    column("san", &[Moves], Plies(PlyList::San, |row| &row.game.parsed)),
    column("final_fen", &[Moves], Ascii(|row, out| row.write_final_fen(out))),
    column("archive", &[], Text(|row| Some(row.facts.archive.into()))),
    column("tags_json", OTHER_TAGS, MapAsJson(|row, each| row.list_other_tags(each))),
    column("pgn", &[Original], Text(|row| Some(decode_text(row.facts.text)))),
];

#[derive(Clone)]
pub struct GameTable(Vec<&'static Column<GameTable>>);

impl GameTable {
    /// An empty list stands for all columns but `tags_json` and `pgn`.
    pub fn new(names: &[impl AsRef<str>]) -> Result<GameTable> {
        choose(COLUMNS, COLUMNS.len() - 2, names).map(GameTable)
    }

    fn requires(&self, requirement: Requirement) -> bool {
        self.0.iter().any(|column| column.requirements.contains(&requirement))
    }

    fn tag_names(&self) -> Vec<&'static [u8]> {
        let all = self.0.iter().flat_map(|column| column.requirements);
        let known = all.filter_map(|it| if let Known(tag) = it { Some(tag.name()) } else { None });
        known.chain(CLOCK_TAGS.into_iter().filter(|_| self.requires(Clocks))).collect()
    }

    fn need<'a>(&self, tags: &'a [&'a [u8]]) -> Need<'a> {
        if self.requires(Original) {
            return Need::ALL;
        }
        let [moves, clocks, evals, all_tags] =
            [Moves, Clocks, Evals, AllTags].map(|it| self.requires(it));
        Need { moves, clocks, evals, all_tags, tags, ..Need::default() }
    }
}

/// What `read` gives for each game of a batch, or nothing unless it `is_wanted`.
fn read_if<T>(
    is_wanted: bool,
    batch: &mut Batch,
    read: impl FnOnce(&mut Block, &[usize]) -> DecodeResult<Vec<T>>,
) -> Result<Vec<T>> {
    if is_wanted { batch.read(read) } else { Ok(Vec::new()) }
}

impl Table for GameTable {
    type Row<'a> = Row<'a>;
    type Requirement = Requirement;
    type Rows = ();

    fn columns(&self) -> &[&'static Column<GameTable>] {
        &self.0
    }

    fn stored_columns(&self) -> ColumnSet {
        let tags = [
            (Ratings, ["WhiteElo", "BlackElo"]),
            (Control, ["TimeControl", "Site"]),
            (Dates, ["UTCDate", "Date"]),
        ];
        let tags = tags.into_iter().filter(|(it, _)| self.requires(*it)).flat_map(|(_, tags)| tags);
        let names = self.tag_names();
        match self.need(&names) {
            need if need == Need::ALL => need.into(),
            need => ColumnSet::from(need).with_tags(&Vec::from_iter(tags)),
        }
    }

    fn chunks(&self, batch: &mut Batch) -> Result<Vec<Chunk<GameTable>>> {
        let (len, extent) = (batch.games.len(), batch.info().extent);
        let text_bytes = extent.source_bytes * len / extent.games.max(1);
        Ok(vec![Chunk { len, text_bytes, batch: Some(batch.take()), rows: () }])
    }

    fn for_each_row(
        &self,
        chunk: &mut Chunk<GameTable>,
        mut visit: impl FnMut(&Row<'_>),
    ) -> Result<()> {
        let Some(batch) = &mut chunk.batch else { return Ok(()) };
        let plies = read_if(self.requires(Length), batch, |block, games| {
            Ok(games.iter().map(|&game| block.plies(game)).collect())
        })?;
        let outcomes = read_if(self.requires(Ending), batch, |block, games| {
            Ok(games.iter().map(|&game| block.outcome(game)).collect())
        })?;
        let ratings = read_if(self.requires(Ratings), batch, facts::ratings)?;
        let timings = read_if(self.requires(Control), batch, |block, games| {
            facts::time_controls(block, games, |it| Some(Timing::new(it)))
        })?;
        let dates = if self.requires(Dates) { batch.dates()? } else { Vec::new() };

        let is_by_block = |it: &_| matches!(it, Length | Ending | Ratings | Control | Dates);
        let fills = !self.0.iter().flat_map(|column| column.requirements).all(is_by_block);
        let names = self.tag_names();
        let tags = read_if(fills, batch, |block, _| facts::tags_to_fill(block, &names))?;
        let tags: Vec<&[u8]> = tags.iter().map(Vec::as_slice).collect();
        let (need, renders) = (self.need(&tags), self.requires(Original));
        let mut opening_tags = vec![KnownTag::Eco, KnownTag::Opening];
        opening_tags.retain(|tag| names.contains(&tag.name()));

        let (mut game, mut slots) = (Game::blank(), TagSlots::default());
        let (mut renderer, mut text) = (Renderer::default(), Vec::new());
        for at in 0..batch.games.len() {
            let mut opening = None;
            if fills {
                batch.fill(at, need, &mut game)?;
                slots.update(&game.parsed.tags.frame);
                opening = match opening_tags
                    .iter()
                    .any(|&tag| lacks_opening_tag(&game, &slots, tag))
                {
                    false => None,
                    true if need.moves => opening::of_game(&game.parsed.start, &game.parsed.words),
                    true => batch.read(|block, games| opening::of_stored_game(block, games[at]))?,
                };
            } else {
                game.number = batch.number(at);
                game.parsed.outcome = outcomes.get(at).copied().unwrap_or(Outcome::Unknown);
            }
            if renders {
                text.clear();
                renderer.render(&game.parsed, &mut text).map_err(|it| batch.explain(it.into()))?;
            }
            let facts = BlockFacts {
                archive: batch.archive_name(at),
                plies: plies.get(at).copied().unwrap_or_default(),
                ratings: ratings.get(at).copied().unwrap_or_default(),
                timing: timings.get(at).copied().flatten(),
                date: dates.get(at).copied().flatten(),
                opening,
                text: &text,
            };
            visit(&Row { game: &game, slots: &slots, facts });
        }
        Ok(())
    }
}
