//! The rows of a comparison that keep moves and results alone. With a layout they are bare .p16
//! games, and with none a line of PGN for each game. All of them unpack to that PGN.

use std::io::Write;
use std::path::Path;

use super::general::Compressor;
use crate::input::{BareFile, CHUNK_BYTES, Chunks, Input};
use crate::job::problems::GameError;
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_chess::game::{ParsedGame, bare};
use p16_chess::pgn::{Encoding, Reader, Renderer, count_lines, give_plain_text};
use p16_chess::word::Layout;
use p16_read::Pool;

/// Writes games as movetext and nothing else.
#[derive(Default)]
struct MovetextWriter {
    plain: ParsedGame,
    renderer: Renderer,
}

impl MovetextWriter {
    fn write(&mut self, game: &ParsedGame, out: &mut Vec<u8>) -> Result<()> {
        self.plain.words.clone_from(&game.words);
        self.plain.outcome = game.outcome;
        give_plain_text(&mut self.plain);
        self.plain.tags.clear();
        self.renderer
            .render(&self.plain, out)
            .or(Err(Error::new(ErrorKind::Mismatch, "a game cannot be replayed")))
    }
}

/// The games that a bare file cannot hold.
#[derive(Clone, Copy, Default)]
pub struct LeftOut {
    pub games: u64,
    /// The length of their text in the input.
    pub source_bytes: u64,
}

/// The length that some of a chunk's text had in the input, which may have been UTF-16.
fn source_len(text: &[u8], encoding: Encoding) -> u64 {
    encoding.source(text).map_or(0, |source| source.len() as u64)
}

/// Writes the moves and results of the PGN file `text` to `packed`.
pub fn pack(
    text: &Path,
    packed: &Path,
    layout: Option<Layout>,
    compressor: Compressor,
) -> Result<LeftOut> {
    let name = text.display().to_string();
    let mut out = compressor.writer(packed)?;
    let mut converted = Vec::new();
    let mut movetext = MovetextWriter::default();
    let mut left_out = LeftOut::default();
    // How much was read so far, to place an error.
    let mut games = 0;
    let mut lines = 0;
    let mut convert = |chunk: &[u8], encoding: Encoding| {
        let mut reader = Reader::new(chunk);
        let mut game = ParsedGame::default();
        converted.clear();
        while let Some(place) = reader
            .read(&mut game)
            .map_err(|refusal| GameError::refusal(refusal, chunk, games).error(&name, 0, lines))?
        {
            games += 1;
            if bare::obstacle(&game).is_some() {
                left_out.games += 1;
                left_out.source_bytes += source_len(&chunk[place.start..place.end], encoding);
            } else if let Some(layout) = layout {
                bare::write(&game, layout, &mut converted);
            } else {
                movetext.write(&game, &mut converted)?;
            }
        }
        lines += count_lines(chunk) as u64;
        out.write_all(&converted).at(packed.display())
    };
    Input::open(text)?.each_text(&Pool::CALLER, |text| {
        Chunks::new(text, CHUNK_BYTES).try_for_each(|chunk| {
            let chunk = chunk?;
            chunk.read(|text| convert(text, chunk.encoding))?
        })
    })?;
    Ok(left_out)
}

/// Writes the games of `packed` to `out`, as a line of PGN each.
pub fn unpack(
    packed: &Path,
    layout: Option<Layout>,
    compressor: Compressor,
    out: &mut impl Write,
) -> Result<()> {
    let Some(layout) = layout else { return compressor.unpack(packed, out) };
    let name = packed.display().to_string();
    let mut file = BareFile::new(name.clone(), compressor.reader(packed)?)?;
    let mut game = ParsedGame::default();
    let mut text = Vec::new();
    let mut movetext = MovetextWriter::default();
    while let Some(bare) = file.next_game()? {
        bare.read(&name, layout, &mut game)?;
        text.clear();
        movetext.write(&game, &mut text)?;
        out.write_all(&text).at(&name)?;
    }
    Ok(())
}
