//! Prints the games of a bare .p16 file.

use std::path::Path;

use super::Format;
use super::format::Writers;
use crate::archive::check_empty_input;
use crate::input::{BareFile, BareGame};
use crate::job::Job;
use crate::path::{display_name, total_len};
use p16_chess::error::{Error, ErrorKind, Result};
use p16_chess::pgn::give_plain_text;
use p16_chess::word::Layout;
use p16_read::Game;
use p16_read::archive::GameNumber;

/// The words that one task checks and prints.
const BATCH_WORDS: usize = 1 << 17;

/// How [`Job::decode`] reads bare games, and prints them.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DecodeOptions {
    layout: Layout,
    format: Format,
}

impl DecodeOptions {
    /// [`Layout::Squares`] to [`Format::Pgn`].
    pub fn new() -> DecodeOptions {
        DecodeOptions::default()
    }

    /// Sets the layout of the input, which the file itself does not say.
    pub fn layout(mut self, layout: Layout) -> DecodeOptions {
        self.layout = layout;
        self
    }

    /// Sets how the games are printed.
    pub fn format(mut self, format: Format) -> DecodeOptions {
        self.format = format;
        self
    }
}

/// What [`Job::decode`] printed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decoded {
    /// The games of the file.
    pub games: u64,
}

/// The next games, and the error that ended the file after them if one did.
fn next_batch(file: &mut BareFile) -> (Vec<BareGame>, Result<()>) {
    let mut games = Vec::new();
    let mut words = 0;
    while words < BATCH_WORDS {
        match file.next_game() {
            Ok(Some(game)) => {
                words += 1 + game.words.len();
                games.push(game);
            }
            ended => return (games, ended.map(drop)),
        }
    }
    (games, Ok(()))
}

impl Job<'_> {
    /// Checks and prints the games of a bare .p16 file.
    pub fn decode(
        &mut self,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
        options: DecodeOptions,
    ) -> Result<Decoded> {
        let DecodeOptions { layout, format } = options;
        let name = display_name(input.as_ref());
        let total = total_len(&[&input]);
        let mut file = BareFile::open(input.as_ref())?;
        let path = output.as_ref();
        let mut output = self.output(path, format.content(), &[&input])?;
        let batches = std::iter::repeat_with(move || next_batch(&mut file));
        let batches = batches.take_while(|(games, ended)| !games.is_empty() || ended.is_err());
        let print = move |(games, ended): (Vec<BareGame>, Result<()>)| {
            let mut text = Vec::new();
            let mut writers = Writers::default();
            let mut game = Game::blank();
            let mut print_game = |bare: &BareGame| {
                game.number = GameNumber::from_one_based(bare.number);
                bare.read(&name, layout, &mut game.parsed)?;
                if format == Format::Pgn {
                    give_plain_text(&mut game.parsed);
                }
                format
                    .write(&game, None, &mut writers, &mut text)
                    .map_err(|error| Error::at(ErrorKind::BadInput, &name, error))
            };
            let result = games.iter().try_for_each(&mut print_game).and(ended);
            (text, result.map(|()| games.last().map_or((0, 0), |last| (last.number, last.offset))))
        };
        let mut printed = 0;
        for (text, result) in self.runner.pool()?.map(batches, print) {
            output.put(&text)?;
            let (last_number, offset) = result?;
            printed = last_number;
            self.runner.report(offset, total)?;
        }
        if printed == 0 && output.is_file() {
            check_empty_input(input.as_ref(), path)?;
        }
        output.commit().map(|()| Decoded { games: printed })
    }
}
