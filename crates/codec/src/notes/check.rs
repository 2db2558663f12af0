//! Stores the notes of some games as data and reads them again, for tests and the fuzzer.

use super::{NoteDecoder, NoteEncoder};
use crate::part::PartReader;
use crate::{Column, DecodeResult, Extent, Level, Method, Strings};
use p16_chess::game::ParsedGame;
use p16_chess::game::style::Edits;
use p16_chess::word::Layout;

/// The edits that the columns `notes` and `lines` give these games. The last game is read first.
pub fn decode(
    games: &[&ParsedGame],
    level: Level,
    notes: &[u8],
    lines: &[u8],
) -> DecodeResult<Vec<Edits>> {
    let codec = Method::new(level, Layout::Squares).codec();
    let mut first_edit: usize = games.iter().map(|game| game.edits.len()).sum();
    let source_bytes = games.iter().map(|game| game.edits.texts().len() + 100).sum();
    let extent = Extent { games: games.len(), plies: first_edit, source_bytes };
    let reader = |bytes| PartReader::of_column(bytes, extent, codec.packing());
    let mut decoder = NoteDecoder::new(reader(notes), extent)?;
    let lines =
        if lines.is_empty() { Strings::default() } else { reader(lines).strings(games.len())? };
    let mut all = vec![Edits::default(); games.len()];
    for (number, (game, edits)) in games.iter().zip(&mut all).enumerate().rev() {
        first_edit -= game.edits.len();
        let places = game.edits.iter().map(|edit| (edit.ply, edit.piece));
        let lines = (lines.get(number).unwrap_or_default(), codec);
        decoder.fill((first_edit, places), game, lines, edits)?;
    }
    Ok(all)
}

/// Panics unless the texts of all edits come back. Returns the columns and the length of the templates.
pub fn round_trip(games: &[ParsedGame], level: Level) -> (Vec<Column>, usize) {
    let games: Vec<_> = games.iter().filter(|game| game.edits.len() > 0).collect();
    let mut encoder = NoteEncoder::new(Method::new(level, Layout::Squares).codec());
    games.iter().for_each(|game| encoder.push(game).expect("any text has a template"));
    let (template_bytes, columns) = (encoder.template_bytes(), encoder.finish());
    let lines = columns.get(1).map_or(&[][..], |column| &column.bytes);
    let decoded = decode(&games, level, &columns[0].bytes, lines).expect("the columns are sound");
    for (game, edits) in games.iter().zip(decoded) {
        assert!(edits.iter().eq(game.edits.iter()), "{}", edits.texts().escape_ascii());
    }
    (columns, template_bytes)
}
