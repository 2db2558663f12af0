//! Moves and results alone: as bare .p16 games, or with no layout as a line of PGN for each game.

use std::io::Write;
use std::path::Path;

use super::general::Compressor;
use crate::error::{At, Error, ErrorKind, Result};
use crate::game::{ParsedGame, bare};
use crate::input::BareFile;
use crate::input::{CHUNK_BYTES, Chunks, Input};
use crate::job::take_apart::Remark;
use crate::pgn::{Reader, Renderer, count_lines, give_plain_text};
use crate::threads::Pool;
use crate::word::Layout;

/// Writes games as movetext and nothing else.
#[derive(Default)]
struct Lines {
    plain: ParsedGame,
    renderer: Renderer,
}

impl Lines {
    fn write(&mut self, game: &ParsedGame, out: &mut Vec<u8>) -> Result<()> {
        self.plain.words.clone_from(&game.words);
        self.plain.outcome = game.outcome;
        give_plain_text(&mut self.plain);
        self.plain.head.clear();
        self.renderer
            .render(&self.plain, out)
            .or(Err(Error::new(ErrorKind::Mismatch, "a game cannot be replayed")))
    }
}

/// Returns how many games were left out, since a bare file cannot hold them.
pub fn pack(
    text: &Path,
    packed: &Path,
    layout: Option<Layout>,
    compressor: Compressor,
) -> Result<u64> {
    let (mut out, mut bytes, mut writer) =
        (compressor.writer(packed)?, Vec::new(), Lines::default());
    let (mut games, mut lines, mut unfit) = (0, 0, 0);
    let mut convert = |chunk: &[u8]| {
        let (mut reader, mut game) = (Reader::new(chunk), ParsedGame::default());
        let refuse = |refusal, games, lines| {
            Remark::refusal(refusal, chunk, games).error(&text.display().to_string(), 0, lines)
        };
        bytes.clear();
        while reader.read(&mut game).map_err(|refusal| refuse(refusal, games, lines))?.is_some() {
            games += 1;
            match layout {
                _ if bare::obstacle(&game).is_some() => unfit += 1,
                Some(layout) => bare::write(&game, layout, &mut bytes),
                None => writer.write(&game, &mut bytes)?,
            }
        }
        lines += count_lines(chunk) as u64;
        out.write_all(&bytes).at(packed.display())
    };
    Input::open(text)?.each_text(&Pool::CALLER, |text| {
        Chunks::new(text, CHUNK_BYTES).try_for_each(|chunk| chunk?.read(&mut convert)?)
    })?;
    Ok(unfit)
}

pub fn unpack(
    packed: &Path,
    layout: Option<Layout>,
    compressor: Compressor,
    out: &mut impl Write,
) -> Result<()> {
    let Some(layout) = layout else { return compressor.unpack(packed, out) };
    let name = packed.display().to_string();
    let mut file = BareFile::new(name.clone(), compressor.reader(packed)?)?;
    let (mut game, mut text, mut writer) = (ParsedGame::default(), Vec::new(), Lines::default());
    while let Some(bare) = file.next_game()? {
        bare.read(&name, layout, &mut game)?;
        text.clear();
        writer.write(&game, &mut text)?;
        out.write_all(&text).at(&name)?;
    }
    Ok(())
}
