//! Any comments and side lines come back from the columns `notes` and `lines`, and no damage to
//! those makes their decoder panic. Nor does any comment make the readers of its meaning panic.

#![no_main]

use p16_chess::game::ParsedGame;
use p16_chess::pgn::notes::read_stated;
use p16_chess::pgn::{Reader, StandardWriter, Strip};
use p16_codec::Level;
use p16_codec::notes::check;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(bytes));

/// The first three bytes pick the level and the damage, and the rest is PGN.
fn check(bytes: &[u8]) {
    let Some((&[choice, place, damage], text)) = bytes.split_first_chunk() else { return };
    let (mut reader, mut game, mut games) = (Reader::new(text), ParsedGame::default(), Vec::new());
    while reader.read(&mut game).unwrap().is_some() {
        read_stated(&mut game);
        let strip = Strip::new("clocks,evals").unwrap().max_plies(choice.into());
        StandardWriter::default().write(&game, strip, &mut Vec::new()).unwrap();
        games.extend((game.edits.len() > 0).then(|| game.clone()));
    }
    let level = if choice & 1 == 0 { Level::Fast } else { Level::Best };
    let (columns, _) = check::round_trip(&games, level);
    let mut columns = [0, 1].map(|at| columns.get(at).map_or(Vec::new(), |it| it.bytes.clone()));
    let column = &mut columns[usize::from(choice >> 1 & 1)];
    let at = column.len() * usize::from(place) / 256;
    column.iter_mut().skip(at).take(1).for_each(|byte| *byte = damage);
    _ = check::decode(&games.iter().collect::<Vec<_>>(), level, &columns[0], &columns[1]);
}
