//! Loads the tags of a block, one column at a time.

use super::{Block, Need};
use crate::source::get_or_load;
use crate::strings::Interner;
use crate::tags::{Cell, Derived, Kind, Rule, TagTable};
use crate::{ColumnId, DecodeResult, players};
use p16_chess::game::ParsedGame;

impl Block {
    /// The table of tags, in which at least the columns that are needed have their cells.
    /// No cell of theirs is a guess from the moves, or only the rest of a value.
    pub fn tags(&mut self, need: Need<'_>) -> DecodeResult<&TagTable> {
        let table = self.load_tags(need)?;
        let mut words = Vec::new();
        if table
            .columns
            .iter()
            .any(|column| column.opening_tag.is_some() && need.wants_tag(&column.name))
        {
            let guessed: Vec<usize> =
                (0..table.shape_of.len()).filter(|&game| table.has_guess(game, need)).collect();
            for game in guessed {
                // ECO is decoded from the stored cells of Opening, so it is loaded before those
                // change.
                self.load_tags(Need { tags: &[b"ECO"], ..Need::default() })?;
                self.read_words(game, &mut words)?;
                let codec = self.stored.codec;
                self.load_tags(need)?.resolve_guesses(game, &words, codec)?;
            }
        }
        let rules: Vec<Rule> =
            self.derived(need)?.map_or(Vec::new(), |it| it.needed(need).collect());
        if rules.is_empty() {
            return Ok(self.load_tags(need)?);
        }
        // Models decode other columns from the stored cells, so those must stay as they are.
        let (mut table, mut game) = (self.load_tags(need)?.clone(), ParsedGame::default());
        for column in
            table.columns.iter_mut().filter(|it| it.rule.is_some_and(|it| rules.contains(&it)))
        {
            let mut texts = Interner::default();
            for (row, cell) in column.cells.iter_mut().enumerate() {
                self.fill(row, Need { tags: &[&column.name], ..Need::default() }, &mut game)?;
                let value = game.tags.find(&column.name).filter(|_| cell.get() != Cell::Absent);
                *cell = value.map_or(Cell::Absent, |it| Cell::Text(texts.intern(it).into())).pack();
            }
            column.texts = texts.into_strings();
        }
        self.completed_tags = table;
        Ok(&self.completed_tags)
    }

    /// The column of derived tags, if any tag is needed that it may be about.
    #[inline]
    pub(super) fn derived(&mut self, need: Need<'_>) -> DecodeResult<Option<&mut Derived>> {
        if !need.all_tags && !need.tags.iter().any(|name| Rule::of(name).is_some()) {
            return Ok(None);
        }
        let stored = &self.stored;
        let load =
            || stored.parts(ColumnId::Derived, |input| Derived::decode(input, stored.extent));
        get_or_load(&mut self.derived, load).map(Some)
    }

    pub(super) fn load_tags(&mut self, need: Need<'_>) -> DecodeResult<&mut TagTable> {
        let stored = &self.stored;
        let extent = self.stored.extent;
        let table = get_or_load(&mut self.tags, || {
            stored.parts(ColumnId::TagShapes, |input| TagTable::decode_shapes(input, extent))
        })?;
        if self.has_all_tags {
            return Ok(table);
        }
        let needs_site = need.tags.iter().any(|name| Kind::of(name) == Kind::SiteId);
        for place in 0..table.columns.len() {
            let column = &table.columns[place];
            if !(need.wants_tag(&column.name) || needs_site && column.kind == Kind::Site) {
                continue;
            }
            if column.kind == Kind::Player && table.players.len() == 0 {
                table.players = stored.parts(ColumnId::Roster, |input| {
                    players::decode_roster(input, extent, &*stored.source, |_| true)
                })?;
            }
            if table.columns[place].cells.is_empty() {
                stored.codec.decode_tag(table, place, stored, &self.offsets)?;
            }
        }
        self.has_all_tags |= need.all_tags;
        Ok(table)
    }

    /// Reads the names of a few games' players alone, which spares most of the group's dictionary.
    /// From then on, only these games may be asked for their tags.
    pub fn load_players_of(&mut self, games: &[usize]) -> DecodeResult<()> {
        self.load_tags(Need::default())?;
        let Some(table) = self.tags.as_mut().filter(|table| table.players.len() == 0) else {
            return Ok(());
        };
        let stored = &self.stored;
        for place in 0..table.columns.len() {
            if table.columns[place].kind == Kind::Player && table.columns[place].cells.is_empty() {
                stored.codec.decode_tag(table, place, stored, &self.offsets)?;
            }
        }
        let wanted: Vec<u64> =
            games.iter().flat_map(|&game| table.players_of(game)).flatten().collect();
        table.players = stored.parts(ColumnId::Roster, |input| {
            players::decode_roster(input, stored.extent, &*stored.source, |it| wanted.contains(&it))
        })?;
        Ok(())
    }
}
