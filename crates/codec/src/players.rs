//! The names of players. A block numbers its own players, so that it can be encoded alone.
//! Its roster then says which of them the group already knows, and spells out the rest.

use std::sync::Arc;

use super::part::{Effort, OUT_OF_RANGE, PartReader, PartWriter};
use super::{
    Column, ColumnCodec, ColumnId, ColumnSource, DecodeError, DecodeResult, Extent, Method,
    Packing, Strings,
};

/// The columns that say who a block's players are. `distances` are from `Dictionary::admit`.
pub fn encode_roster(players: &Strings, distances: &[u32], method: Method) -> Vec<Column> {
    let codec = method.codec();
    let mut writer = PartWriter::new(codec.packing());
    let mut new_names = Strings::default();
    players
        .iter()
        .zip(distances)
        .filter(|&(_, &distance)| distance == 0)
        .for_each(|(name, _)| new_names.push(name));
    // Apart, the flags are one cheap list and the references have no zeros to pay for.
    let is_known: Vec<u8> = distances.iter().map(|&distance| u8::from(distance > 0)).collect();
    let distances: Vec<u32> = distances.iter().copied().filter(|&distance| distance > 0).collect();
    let roster = (!is_known.is_empty())
        .then(|| writer.numbers(&is_known).numbers(&distances).finish(ColumnId::Roster));
    let names = (new_names.len() > 0).then(|| codec.encode_names(&new_names));
    roster.into_iter().chain(names).collect()
}

/// The names that one block adds to its group's dictionary. Only that column is needed.
pub fn decode_names(
    method: Method,
    codec: ColumnCodec,
    bytes: &[u8],
    extent: Extent,
) -> DecodeResult<Strings> {
    let input = PartReader::of_column(bytes, extent, method.codec().packing());
    method.codec().decode_names(codec, input, extent)
}

pub fn encode_plain_names(names: &Strings, packing: &'static Packing) -> Column {
    PartWriter::new(packing).strings(names, Effort::Names).finish(ColumnId::Names)
}

pub fn decode_plain_names(
    codec: ColumnCodec,
    mut input: PartReader<'_>,
    extent: Extent,
) -> DecodeResult<Strings> {
    match codec {
        ColumnCodec::PARTS => input.strings(2 * extent.games),
        codec => Err(codec.unknown(&ColumnId::Names)),
    }
}

/// A block's players. Those whose number is not wanted get empty names. It fetches the names of
/// just those blocks that the others refer to.
pub fn decode_roster(
    mut input: PartReader<'_>,
    extent: Extent,
    source: &dyn ColumnSource,
    is_wanted: impl Fn(u64) -> bool,
) -> DecodeResult<Strings> {
    const LOST: DecodeError =
        DecodeError::Corrupt("the names of its players are in a damaged block");
    let is_known = input.numbers(2 * extent.games)?;
    let mut distances = input.numbers(is_known.len())?.into_iter();
    let starts = source.name_starts();
    let mut fetched: Vec<Option<Arc<Strings>>> = vec![None; starts.len()];
    let mut players = Strings::default();
    let mut new = starts[0]..;
    for is_known in is_known {
        let number = match is_known {
            0 => new.next(),
            _ => distances.next().and_then(|distance| starts[0].checked_sub(distance as usize)),
        };
        let number = number.ok_or(OUT_OF_RANGE)?;
        if !is_wanted(players.len() as u64) {
            players.push(b"");
            continue;
        }
        let block = starts.partition_point(|&start| start > number);
        let names = match fetched.get_mut(block).ok_or(LOST)? {
            Some(names) => names,
            slot => slot.insert(source.names(block).map_err(|error| match error {
                DecodeError::Corrupt(_) if block > 0 => LOST,
                error => error,
            })?),
        };
        players.push(names.get(number.wrapping_sub(starts[block])).ok_or(OUT_OF_RANGE)?);
        if players.bytes().len() > extent.longest_part() {
            return Err(OUT_OF_RANGE);
        }
    }
    Ok(players)
}
