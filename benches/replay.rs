//! The plain way to read games: pgn-reader and shakmaty on one thread. Benchmarks measure against it.
//! Run it as `cargo bench --bench replay -- GAMES.pgn`.

use std::fs::File;
use std::io;
use std::ops::ControlFlow;

use pgn_reader::{RawTag, Reader, SanPlus, Visitor};
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, Position};

/// Counts the plies of main lines. A game ends at its first illegal move.
#[derive(Default)]
struct Replay {
    plies: u64,
}

impl Visitor for Replay {
    type Tags = Option<Chess>;
    type Movetext = Chess;
    type Output = ();

    fn begin_tags(&mut self) -> ControlFlow<(), Option<Chess>> {
        ControlFlow::Continue(None)
    }

    fn tag(
        &mut self,
        start: &mut Option<Chess>,
        name: &[u8],
        value: RawTag<'_>,
    ) -> ControlFlow<()> {
        if name == b"FEN" {
            let fen = Fen::from_ascii(value.as_bytes()).ok();
            *start = fen.and_then(|fen| fen.into_position(CastlingMode::Chess960).ok());
            if start.is_none() {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, start: Option<Chess>) -> ControlFlow<(), Chess> {
        ControlFlow::Continue(start.unwrap_or_default())
    }

    fn san(&mut self, position: &mut Chess, san: SanPlus) -> ControlFlow<()> {
        let Ok(legal) = san.san.to_move(position) else { return ControlFlow::Break(()) };
        position.play_unchecked(legal);
        self.plies += 1;
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, _: Chess) {}
}

fn main() -> io::Result<()> {
    // Cargo adds flags of its own, and a bare `cargo bench` names no file.
    let Some(path) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) else {
        eprintln!("usage: cargo bench --bench replay -- GAMES.pgn");
        return Ok(());
    };
    let mut reader = Reader::new(File::open(path)?);
    let mut replay = Replay::default();
    let mut games = 0u64;
    while reader.read_game(&mut replay)?.is_some() {
        games += 1;
    }
    println!("{games} games, {} plies", replay.plies);
    Ok(())
}
