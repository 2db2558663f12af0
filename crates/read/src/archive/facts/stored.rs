//! Reads a tag for many games of a block at once, so that a value which they share is read once.
//! A tag's name may be in any letter case. The usual spelling wins, and else the first tag.

use p16_codec::tags::{Cell, Kind, Shape, SlotValue, TagColumn};
use p16_codec::{Block, DecodeResult, Need};

/// A tag's value as a block stores it.
#[derive(Clone, Copy)]
pub(super) enum StoredValue<'a> {
    /// As written, with its escapes.
    Text(&'a [u8]),
    /// What it stands for depends on the tag's `Kind`. A player's name is never a number.
    Number(u64),
}

impl<'a> StoredValue<'a> {
    pub fn text(self) -> Option<&'a [u8]> {
        if let StoredValue::Text(text) = self { Some(text) } else { None }
    }
}

/// Whether a tag, however its name is spelled, is one that `texts` can read.
pub fn is_stored_as_text(block: &mut Block, name: &[u8]) -> DecodeResult<bool> {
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
) -> DecodeResult<Vec<Option<T>>> {
    Ok(tag_values(block, games, [name], |value| read(value.text()?))?.into_flattened())
}

/// The names of the block's columns that equal one of `names` but for letter case.
/// These are what `Need::tags` must list.
pub fn spellings(block: &mut Block, names: &[&[u8]]) -> DecodeResult<Vec<Vec<u8>>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let stored = block.tags(Need::default())?.columns.iter().map(|column| &column.name);
    Ok(stored.filter(|name| is_one_of(name, names)).cloned().collect())
}

/// What `Need::tags` must list for a game to be filled in with these tags.
pub fn tags_to_fill(block: &mut Block, names: &[&[u8]]) -> DecodeResult<Vec<Vec<u8>>> {
    let mut tags = spellings(block, names)?;
    // A tag that has no column of its own comes only if some tag is asked for.
    tags.extend(names.first().map(|name| name.to_vec()));
    Ok(tags)
}

/// For each of the block's shapes, whether it has one of these tags.
pub(super) fn shapes_with(block: &mut Block, names: &[&[u8]]) -> DecodeResult<Vec<bool>> {
    let has_one = |shape: &Shape| {
        shape.frame.slots.iter().any(|&slot| is_one_of(shape.frame.name(slot), names))
    };
    Ok(block.tags(Need::default())?.shapes.iter().map(has_one).collect())
}

/// Whether each game has one of these tags, or `None` if none has. No value is decoded.
pub(super) fn have_tag(
    block: &mut Block,
    games: &[usize],
    names: &[&[u8]],
) -> DecodeResult<Option<Vec<bool>>> {
    if games.is_empty() {
        return Ok(None);
    }
    let by_shape = shapes_with(block, names)?;
    let shape_of = &block.tags(Need::default())?.shape_of;
    let has_one = |&game: &usize| {
        shape_of.get(game).and_then(|&shape| by_shape.get(shape as usize)) == Some(&true)
    };
    Ok(by_shape.contains(&true).then(|| games.iter().map(has_one).collect()))
}

fn is_one_of(name: &[u8], names: &[&[u8]]) -> bool {
    names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name))
}

/// For each game and each name, what `read` makes of that tag.
pub(super) fn tag_values<T: Clone, const N: usize>(
    block: &mut Block,
    games: &[usize],
    names: [&[u8]; N],
    read: impl Fn(StoredValue<'_>) -> Option<T>,
) -> DecodeResult<Vec<[Option<T>; N]>> {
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
