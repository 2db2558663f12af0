//! The forms in which a game is printed.

use std::borrow::Cow;

use super::{standalone, words};
use crate::storage::Content;
use p16_chess::game::bare;
use p16_chess::pgn::{Renderer, StandardWriter, Strip};
use p16_chess::word::Layout;
use p16_codec::{DecodeResult, Need};
use p16_read::Game;
use p16_read::table::game_json::{self, FoundIn};

/// How games are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Each game's original text. An empty line always ends it, and UTF-16 is printed as UTF-8.
    #[default]
    Pgn,
    /// A line of UCI moves for each game.
    Uci,
    /// A line of SAN moves for each game.
    San,
    /// A JSON object for each game, one to a line.
    Jsonl,
    /// Like `Jsonl`, with the game's `archive`, and its `matches` if a filter looked at positions or
    /// moves. This is what `p16 find` prints.
    JsonlWithMatches,
    /// Bare .p16 games.
    P16(Layout),
    /// The words of bare .p16 games, explained field by field.
    Words(Layout),
    /// The export format of the PGN standard: the seven tags first, SAN, UTF-8, line feeds, and
    /// movetext in lines under 80 columns. A problem game is printed up to its problem.
    Standard(Strip),
}

/// Holds the buffers that printing reuses.
#[derive(Default)]
pub(super) struct Writers {
    renderer: Renderer,
    standard: StandardWriter,
}

impl Format {
    pub(super) fn content(self) -> Content {
        if matches!(self, Format::P16(_)) { Content::Binary } else { Content::Text }
    }

    /// The file extension for this format.
    pub(super) fn extension(self) -> &'static str {
        match self {
            Format::Pgn | Format::Standard(_) => "pgn",
            Format::Uci => "uci",
            Format::San => "san",
            Format::Jsonl | Format::JsonlWithMatches => "jsonl",
            Format::P16(_) => "p16",
            Format::Words(_) => "words",
        }
    }

    pub(super) fn need(self) -> Need<'static> {
        let moves = Need { moves: true, ..Need::default() };
        match self {
            Format::Standard(strip) if strip.leaves_only_moves() => {
                Need { all_tags: true, ..moves }
            }
            Format::Pgn | Format::Standard(_) => Need::ALL,
            Format::Uci | Format::San => moves,
            Format::Jsonl | Format::JsonlWithMatches => {
                Need { marks: false, layout: false, ..Need::ALL }
            }
            Format::P16(_) | Format::Words(_) => Need { marks: true, ..moves },
        }
    }

    /// Why a game cannot be printed in this form, if it cannot.
    pub(super) fn obstacle(self, game: &Game) -> Option<String> {
        matches!(self, Format::P16(_) | Format::Words(_))
            .then(|| bare::obstacle(&game.parsed))
            .flatten()
    }

    /// Appends a game. `found_in` is none unless it comes from an archive.
    pub(super) fn write(
        self,
        game: &Game,
        found_in: Option<FoundIn<'_>>,
        Writers { renderer, standard }: &mut Writers,
        out: &mut Vec<u8>,
    ) -> DecodeResult<()> {
        let start = out.len();
        let add_move = |text: &[u8]| {
            out.extend((out.len() > start).then_some(b' '));
            out.extend_from_slice(text);
        };
        match self {
            Format::Pgn => standalone::render(&mut Cow::Borrowed(&game.parsed), renderer, out)?,
            Format::Standard(strip) => standard.write(&game.parsed, strip, out)?,
            Format::Uci => game.each_uci(add_move),
            Format::San => game.each_san(add_move),
            Format::Jsonl => game_json::write(game, None, out),
            Format::JsonlWithMatches => game_json::write(game, found_in, out),
            Format::P16(layout) => bare::write(&game.parsed, layout, out),
            Format::Words(layout) => words::write(game, layout, out),
        }
        out.extend(matches!(self, Format::Uci | Format::San).then_some(b'\n'));
        Ok(())
    }
}
