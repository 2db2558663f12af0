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
use Requirement::{AllTags, Clocks, Dates, Evals, Known, Moves};
use p16_chess::error::Result;
use p16_chess::game::CLOCK_TAGS;
use p16_chess::game::facts::days_since_1970;
use p16_chess::word::Outcome;
use p16_codec::Need;
use row::{BlockFacts, Row, Timing, lacks_opening_tag};
use tag_slots::KnownTag::*;
use tag_slots::{KnownTag, TagSlots};

/// What must be decoded for a column. A game's number, length, result and start are always at hand.
#[derive(Clone, Copy, PartialEq)]
pub enum Requirement {
    Known(KnownTag),
    AllTags,
    /// The game's date. UTCDate is no timestamp, and stays among the other tags, where it is not that date.
    Dates,
    Moves,
    Clocks,
    Evals,
}

/// The last column comes only where it is named.
#[rustfmt::skip]
static COLUMNS: &[Column<GameTable>] = &[
    column("game", &[], Int64(|row| Some(row.game.number() as i64))),
    column("id", &[Known(Site), Known(LichessId), Known(GameId)], Text(|row| row.game.parsed.tags.game_id())),
    column("event", &[Known(Event)], Tag(|row| row.value(Event))),
    column("white", &[Known(White)], Tag(|row| row.value(White))),
    column("black", &[Known(Black)], Tag(|row| row.value(Black))),
    column("white_elo", &[Known(WhiteElo)], Int32(|row| row.ratings[0])),
    column("black_elo", &[Known(BlackElo)], Int32(|row| row.ratings[1])),
    column("white_rating_diff", &[Known(WhiteDiff)], Int32(|row| row.rating_diffs[0])),
    column("black_rating_diff", &[Known(BlackDiff)], Int32(|row| row.rating_diffs[1])),
    column("white_title", &[Known(WhiteTitle)], Tag(|row| row.value(WhiteTitle))),
    column("black_title", &[Known(BlackTitle)], Tag(|row| row.value(BlackTitle))),
    column("result", &[], Text(|row| Some(row.game.result()).filter(|&it| it != Outcome::Unknown).map(|it| it.as_str().into()))),
    column("timestamp", &[Known(UtcDate), Known(UtcTime), Dates], Timestamp(|row| row.timestamp)),
    column("time_base", &[Known(TimeControl)], Int32(|row| Some(row.facts.timing?.base_and_increment?[0]))),
    column("time_increment", &[Known(TimeControl)], Int32(|row| Some(row.facts.timing?.base_and_increment?[1]))),
    column("speed", &[Known(TimeControl)], Text(|row| Some(row.facts.timing?.speed?.name().into()))),
    column("eco", &[Known(Eco)], Tag(|row| row.value(Eco))),
    column("opening", &[Known(Opening)], Tag(|row| row.value(Opening))),
    column("termination", &[Known(Termination)], Tag(|row| row.value(Termination))),
    column("variant", &[], Text(|row| row.variant().map(Cow::Borrowed))),
    column("fen", &[], Text(|row| row.fen())),
    column("plies", &[], Int32(|row| row.facts.plies.try_into().ok())),
    column("moves", &[Moves], Plies(PlyList::Uci, |row| &row.game.parsed)),
    column("words", &[Moves], Plies(PlyList::Words, |row| &row.game.parsed)),
    column("clocks", &[Clocks], Plies(PlyList::Clocks, |row| &row.game.parsed)),
    column("evals", &[Evals], Plies(PlyList::Evals, |row| &row.game.parsed)),
    column("problem", &[], Text(|row| row.game.problem().map(Cow::Borrowed))),
    column("tags", &[AllTags, Dates], Map(|row, each| row.list_other_tags(each))),
    column("date", &[Dates], Date(|row| row.facts.date.filter(|&it| days_since_1970(it).is_some()))),
    column("san", &[Moves], Plies(PlyList::San, |row| &row.game.parsed)),
    column("final_fen", &[Moves], Ascii(|row, out| row.write_final_fen(out))),
    column("archive", &[], Text(|row| Some(row.facts.archive.into()))),
    column("tags_json", &[AllTags, Dates], MapAsJson(|row, each| row.list_other_tags(each))),
];

#[derive(Clone)]
pub struct GameTable(Vec<&'static Column<GameTable>>);

impl GameTable {
    /// An empty list stands for all columns but `tags_json`.
    pub fn new(names: &[impl AsRef<str>]) -> Result<GameTable> {
        let offered = &COLUMNS[..COLUMNS.len() - usize::from(names.is_empty())];
        choose(offered, names).map(GameTable)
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
        let [moves, clocks, evals, all_tags] =
            [Moves, Clocks, Evals, AllTags].map(|it| self.requires(it));
        Need { moves, clocks, evals, all_tags, tags, ..Need::default() }
    }
}

impl Table for GameTable {
    type Row<'a> = Row<'a>;
    type Requirement = Requirement;
    type Rows = ();

    fn columns(&self) -> &[&'static Column<GameTable>] {
        &self.0
    }

    fn stored_columns(&self) -> ColumnSet {
        let dates: &[_] = if self.requires(Dates) { &["UTCDate", "Date"] } else { &[] };
        ColumnSet::from(self.need(&self.tag_names())).with_tags(dates)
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
        let names = self.tag_names();
        let tags = batch.read(|block, _| facts::tags_to_fill(block, &names))?;
        let tags: Vec<&[u8]> = tags.iter().map(Vec::as_slice).collect();
        let need = self.need(&tags);
        let plies = batch.map(|block, game| Ok(block.plies(game)))?;
        let timings = if need.all_tags || names.contains(&KnownTag::TimeControl.name()) {
            batch.read(|block, games| {
                facts::time_controls(block, games, |it| Some(Timing::new(it)))
            })?
        } else {
            vec![None; plies.len()]
        };
        let dates =
            if self.requires(Dates) { batch.read(facts::dates)? } else { vec![None; plies.len()] };
        let archive = batch.archive.clone();
        let mut slots = TagSlots::default();
        let mut opening_tags = vec![KnownTag::Eco, KnownTag::Opening];
        opening_tags.retain(|tag| names.contains(&tag.name()));
        let mut game = Game::blank();
        for (at, ((plies, timing), date)) in plies.into_iter().zip(timings).zip(dates).enumerate() {
            batch.fill(at, need, &mut game)?;
            let slots = slots.of(&game.parsed.tags.frame);
            let opening = match opening_tags.iter().any(|&tag| lacks_opening_tag(&game, slots, tag))
            {
                false => None,
                true if need.moves => opening::of_game(&game.parsed.start, &game.parsed.words),
                true => batch.read(|block, games| opening::of_stored_game(block, games[at]))?,
            };
            let facts = BlockFacts { archive: archive.name(), plies, timing, date, opening };
            visit(&Row::new(&game, slots, facts));
        }
        Ok(())
    }
}
