//! The names of players. A block numbers its own players, so that it can be encoded alone.
//! Its roster then says which of them the group already knows, and spells out the rest.

use std::sync::Arc;

use super::part::{Effort, OUT_OF_RANGE, PartReader, PartWriter};
use super::{Codec, Column, ColumnId, ColumnSource, Extent, Fault, Level, Strings};
use crate::codec::best1::coder::{Decoder, Encoder};
use crate::codec::best1::spelling;

/// The columns that say who a block's players are. `backs` are from `Dictionary::admit`.
pub fn encode_roster(players: &Strings, backs: &[u32], level: Level) -> Vec<Column> {
    let (mut writer, mut new_names) = (PartWriter::new(level), Strings::default());
    players
        .iter()
        .zip(backs)
        .filter(|&(_, &back)| back == 0)
        .for_each(|(name, _)| new_names.push(name));
    // Apart, the flags are one cheap list and the references have no zeros to pay for.
    let is_known: Vec<u8> = backs.iter().map(|&back| u8::from(back > 0)).collect();
    let backs: Vec<u32> = backs.iter().copied().filter(|&back| back > 0).collect();
    let roster = (!is_known.is_empty())
        .then(|| writer.numbers(&is_known).numbers(&backs).finish(ColumnId::Roster));
    let names = (new_names.len() > 0).then(|| {
        let plain = writer.strings(&new_names, Effort::Names).finish(ColumnId::Names);
        let spelled = (level == Level::Best).then(|| spell(&new_names));
        spelled.filter(|spelled| spelled.bytes.len() < plain.bytes.len()).unwrap_or(plain)
    });
    roster.into_iter().chain(names).collect()
}

/// The number of names, and then each under the model of spelling.
fn spell(names: &Strings) -> Column {
    let (mut coder, mut scratch) = (Encoder::default(), Vec::new());
    names.iter().for_each(|name| spelling::code(&mut coder, name, name.len(), &mut scratch));
    PartWriter::new(Level::Best)
        .numbers(&[names.len() as u64])
        .finish_with_stream(ColumnId::Names, &coder.finish())
}

/// The names that one block adds to its group's dictionary. Only that column is needed.
pub fn decode_names(codec: Codec, bytes: &[u8], extent: Extent) -> Result<Strings, Fault> {
    match codec {
        Codec::PARTS => PartReader::new(bytes, extent.longest_part()).strings(2 * extent.games),
        Codec::MODEL => {
            let mut input = PartReader::new(bytes, 1);
            let count = Some(input.each(1)?[0])
                .filter(|&count| count <= 2 * extent.games as u64)
                .ok_or(OUT_OF_RANGE)?;
            let (mut coder, mut names, mut name) =
                (Decoder::new(input.rest()), Strings::default(), Vec::new());
            for _ in 0..count {
                let room = (2 * extent.source_bytes)
                    .checked_sub(names.bytes().len())
                    .ok_or(OUT_OF_RANGE)?;
                spelling::code(&mut coder, b"", room, &mut name);
                names.push(&name);
            }
            Ok(names)
        }
        unknown => Err(unknown.unknown(&ColumnId::Names)),
    }
}

/// A block's players. It fetches the names of just those blocks that it refers to.
pub fn decode_roster(
    mut input: PartReader<'_>,
    extent: Extent,
    source: &dyn ColumnSource,
) -> Result<Strings, Fault> {
    const LOST: Fault = Fault::Corrupt("the names of its players are in a damaged block");
    let is_known = input.numbers(2 * extent.games)?;
    let mut backs = input.numbers(is_known.len())?.into_iter();
    let starts = source.name_starts();
    let mut fetched: Vec<Option<Arc<Strings>>> = vec![None; starts.len()];
    let (mut players, mut new) = (Strings::default(), starts[0]..);
    for is_known in is_known {
        let number = match is_known {
            0 => new.next(),
            _ => backs.next().and_then(|back| starts[0].checked_sub(back as usize)),
        };
        let number = number.ok_or(OUT_OF_RANGE)?;
        let block = starts.partition_point(|&start| start > number);
        let names = match fetched.get_mut(block).ok_or(LOST)? {
            Some(names) => names,
            slot => slot.insert(source.names(block).map_err(|fault| match fault {
                Fault::Corrupt(_) if block > 0 => LOST,
                fault => fault,
            })?),
        };
        players.push(names.get(number.wrapping_sub(starts[block])).ok_or(OUT_OF_RANGE)?);
        if players.bytes().len() > extent.longest_part() {
            return Err(OUT_OF_RANGE);
        }
    }
    Ok(players)
}
