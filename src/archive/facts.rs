//! What the tags of a block's games mean: players, ratings, dates, speeds and ids. Every reader
//! of these facts goes through here, so that no two of them can disagree.
//!
//! `games` are counted from 0 in the block, and each result has an item for each of them.
//! A tag's name may be in any letter case. The usual spelling wins, and else the first tag.

use crate::codec::tags::{Cell, Kind, Shape, SlotValue, TagColumn, id_number};
use crate::codec::{Block, Fault, Need};
use crate::game::facts::{self, Speed, TimeControl};
use crate::game::{ParsedGame, TagSection, fold_name};

/// A tag's value as a block stores it.
#[derive(Clone, Copy)]
enum StoredValue<'a> {
    /// As written, with its escapes.
    Text(&'a [u8]),
    /// What it stands for depends on the tag's `Kind`. A player's name is never a number.
    Number(u64),
}

impl<'a> StoredValue<'a> {
    fn text(self) -> Option<&'a [u8]> {
        if let StoredValue::Text(text) = self { Some(text) } else { None }
    }
}

/// The eight letters and digits that name a game on Lichess, as a number below 2 to the 48.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LichessId(pub u64);

impl LichessId {
    pub fn from_letters(letters: [u8; 8]) -> Option<LichessId> {
        id_number(letters).map(LichessId)
    }
}

/// The form in which names are compared, from the value of a White or Black tag as written.
pub fn normal_name(value: &[u8]) -> String {
    fold_name(&TagSection::unescape(value))
}

/// What `read` makes of the names of White and Black, as written. It sees each name once.
pub fn players<T: Clone>(
    block: &mut Block,
    games: &[usize],
    read: impl Fn(&[u8]) -> Option<T>,
) -> Result<Vec<[Option<T>; 2]>, Fault> {
    tag_values(block, games, [b"White", b"Black"], |name| read(name.text()?))
}

/// The ratings of White and Black.
pub fn ratings(block: &mut Block, games: &[usize]) -> Result<Vec<[Option<u32>; 2]>, Fault> {
    tag_values(block, games, [b"WhiteElo", b"BlackElo"], |value| match value {
        StoredValue::Text(text) => facts::rating(text),
        StoredValue::Number(number) => u32::try_from(number).ok().filter(|&rating| rating > 0),
    })
}

/// UTCDate or else Date, as `facts::date` gives it.
pub fn dates(block: &mut Block, games: &[usize]) -> Result<Vec<Option<u32>>, Fault> {
    let dates = tag_values(block, games, [b"UTCDate", b"Date"], |it| facts::date(it.text()?))?;
    Ok(dates.into_iter().map(|[utc, local]| utc.or(local)).collect())
}

/// The class of the time control.
pub fn speeds(block: &mut Block, games: &[usize]) -> Result<Vec<Option<Speed>>, Fault> {
    time_controls(block, games, TimeControl::speed)
}

/// What `read` makes of the time control. A control such as `90+30` is in minutes where the
/// game's first clocks show it. Games played on Lichess are always in seconds, so no clocks are
/// decoded for a dump.
pub fn time_controls<T: Clone>(
    block: &mut Block,
    games: &[usize],
    read: impl Fn(&TimeControl) -> T,
) -> Result<Vec<Option<T>>, Fault> {
    const NAME: &[u8] = b"TimeControl";
    if !block.has_clocks() {
        return texts(block, games, NAME, |text| Some(read(&TimeControl::read(text)?)));
    }
    let as_written = texts(block, games, NAME, |text| {
        TimeControl::read(text).map(|control| (read(&control), control.may_be_minutes()))
    })?;
    let may_be_minutes = |&item: &usize| matches!(as_written[item], Some((_, true)));
    let mut doubtful: Vec<usize> = (0..games.len()).filter(may_be_minutes).collect();
    let mut values: Vec<_> = as_written.into_iter().map(|it| it.map(|(value, _)| value)).collect();
    let games_of = |items: &[usize]| items.iter().map(|&item| games[item]).collect::<Vec<_>>();

    let mut sites = site_ids(block, &games_of(&doubtful))?.into_iter();
    doubtful.retain(|_| sites.next().flatten().is_none());

    let controls = texts(block, &games_of(&doubtful), NAME, TimeControl::read)?;
    let mut game = ParsedGame::default();
    for (item, control) in doubtful.into_iter().zip(controls) {
        block.fill(games[item], Need { clocks: true, ..Need::default() }, &mut game)?;
        if let Some(in_minutes) = control.and_then(|control| control.in_minutes_by(&game.clocks)) {
            values[item] = Some(read(&in_minutes));
        }
    }
    Ok(values)
}

/// The ids in the Site, LichessId and GameId tags. One that only repeats Site may be left out.
pub fn lichess_ids(
    block: &mut Block,
    games: &[usize],
) -> Result<Vec<[Option<LichessId>; 3]>, Fault> {
    let sites = site_ids(block, games)?;
    // These two are stored as numbers where they repeat Site.
    let others = tag_values(block, games, [b"LichessId", b"GameId"], |value| {
        LichessId::from_letters(*value.text()?.as_array()?)
    })?;
    Ok(sites.into_iter().zip(others).map(|(site, [old, new])| [site, old, new]).collect())
}

fn site_ids(block: &mut Block, games: &[usize]) -> Result<Vec<Option<LichessId>>, Fault> {
    let ids = tag_values(block, games, [b"Site"], |value| match value {
        StoredValue::Number(number) => Some(LichessId(number)),
        StoredValue::Text(address) => LichessId::from_letters(facts::lichess_id(address)?),
    })?;
    Ok(ids.into_flattened())
}

/// Whether a tag, however its name is spelled, is one that `texts` can read.
pub fn is_stored_as_text(block: &mut Block, name: &[u8]) -> Result<bool, Fault> {
    let is_text = |name: &Vec<u8>| matches!(Kind::of(name), Kind::Text | Kind::Player);
    Ok(spellings(block, &[name])?.iter().all(is_text))
}

/// What `read` makes of a tag's value as written. A value that many games share is read once.
/// The tag must be stored as text: see `is_stored_as_text`.
pub fn texts<T: Clone>(
    block: &mut Block,
    games: &[usize],
    name: &[u8],
    read: impl Fn(&[u8]) -> Option<T>,
) -> Result<Vec<Option<T>>, Fault> {
    Ok(tag_values(block, games, [name], |value| read(value.text()?))?.into_flattened())
}

/// The names of the block's columns that equal one of `names` but for letter case.
/// These are what `Need::tags` must list.
pub fn spellings(block: &mut Block, names: &[&[u8]]) -> Result<Vec<Vec<u8>>, Fault> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let stored = block.tags(Need::default())?.columns.iter().map(|column| &column.name);
    Ok(stored.filter(|name| is_one_of(name, names)).cloned().collect())
}

fn is_one_of(name: &[u8], names: &[&[u8]]) -> bool {
    names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name))
}

/// For each game and each name, what `read` makes of that tag.
fn tag_values<T: Clone, const N: usize>(
    block: &mut Block,
    games: &[usize],
    names: [&[u8]; N],
    read: impl Fn(StoredValue<'_>) -> Option<T>,
) -> Result<Vec<[Option<T>; N]>, Fault> {
    if games.is_empty() {
        return Ok(Vec::new());
    }
    let spellings = spellings(block, &names)?;
    let spellings: Vec<&[u8]> = spellings.iter().map(Vec::as_slice).collect();
    let need = Need { tags: &spellings, ..Need::default() };
    block.prefetch(need);
    let table = block.tags(need)?;
    let read_text = |text| read(StoredValue::Text(text));

    let mut texts_by_column = vec![Vec::new(); table.columns.len()];
    let mut players = Vec::new();
    for (column, texts) in table.columns.iter().zip(&mut texts_by_column) {
        if is_one_of(&column.name, &names) {
            texts.extend(column.texts.iter().map(read_text));
            if column.kind == Kind::Player && players.is_empty() {
                players.extend(table.players.iter().map(read_text));
            }
        }
    }

    let in_column = |game: usize, column: &TagColumn, texts: &[Option<T>]| match column.cell(game) {
        Cell::Absent => None,
        Cell::Text(text) => texts.get(text as usize)?.clone(),
        Cell::Number(player) if column.kind == Kind::Player => {
            players.get(player as usize)?.clone()
        }
        Cell::Number(number) => read(StoredValue::Number(number)),
    };
    let mut values = vec![[const { None }; N]; games.len()];
    for (at, name) in names.into_iter().enumerate() {
        let slots: Vec<_> = table.shapes.iter().map(|shape| find_slot(shape, name)).collect();
        let mut used = slots.iter().flatten();
        let Some(&first) = used.next() else { continue };
        // Nearly always every game that has the tag keeps it in one column, whatever its shape.
        if let &SlotValue::Column(number) = first
            && used.all(|&slot| slot == first)
        {
            let column = &table.columns[usize::from(number)];
            let texts = &texts_by_column[usize::from(number)];
            for (values, &game) in values.iter_mut().zip(games) {
                values[at] = in_column(game, column, texts);
            }
            continue;
        }
        let by_shape = |game: usize| match (*slots.get(*table.shape_of.get(game)? as usize)?)? {
            SlotValue::Inline(text) => read(StoredValue::Text(text)),
            &SlotValue::Column(number) => {
                let number = usize::from(number);
                in_column(game, &table.columns[number], &texts_by_column[number])
            }
        };
        for (values, &game) in values.iter_mut().zip(games) {
            values[at] = by_shape(game);
        }
    }
    Ok(values)
}

/// Where the games of a shape keep a tag's value.
fn find_slot<'a>(shape: &'a Shape, name: &[u8]) -> Option<&'a SlotValue> {
    let names = || shape.frame.slots.iter().map(|&slot| shape.frame.name(slot));
    let exact = names().position(|other| other == name);
    shape.sources.get(exact.or_else(|| names().position(|other| other.eq_ignore_ascii_case(name)))?)
}
