//! Reads a bare .p16 file, a game at a time.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::error::{At, Error, ErrorKind, Result};
use crate::game::{Mark, ParsedGame, bare, set_at};
use crate::path::{display_name, open_file};
use crate::rules::Standard;
use crate::word::{Header, Layout};

/// One game of a bare file, not yet checked.
pub struct BareGame {
    /// From 1.
    pub number: u64,
    /// Where its header word is in the file.
    pub offset: u64,
    pub header: Header,
    pub words: Vec<u16>,
}

impl BareGame {
    /// Fills in the moves, marks and outcome, or says which word is wrong.
    pub fn read(&self, name: &str, layout: Layout, game: &mut ParsedGame) -> Result<()> {
        game.clear_movetext();
        game.outcome = self.header.outcome;
        let mut position = Standard::START;
        for (ply, &bits) in self.words.iter().enumerate() {
            game.words.push(bare::play(&mut position, bits, layout).map_err(|cause| {
                let (number, offset, layout) =
                    (self.number, self.offset + 2 + 2 * ply as u64, layout.name());
                let place = format_args!("{name}: game {number}, ply {}, byte {offset}", ply + 1);
                Error::at(
                    ErrorKind::BadInput,
                    place,
                    format_args!("word {bits:04X} in layout {layout}: {cause} (has the file the other layout?)"),
                )
            })?);
            if bare::mark_of(bits, layout) != Mark::NONE {
                set_at(&mut game.marks, ply, bare::mark_of(bits, layout));
            }
        }
        game.pad_notes();
        Ok(())
    }
}

/// The games of a bare file.
pub struct BareFile {
    name: String,
    reader: BufReader<Box<dyn Read + Send>>,
    games: u64,
    offset: u64,
}

impl BareFile {
    pub fn open(path: &Path) -> Result<BareFile> {
        BareFile::new(display_name(path), Box::new(open_file(path)?))
    }

    pub fn new(name: String, stream: Box<dyn Read + Send>) -> Result<BareFile> {
        let mut reader = BufReader::new(stream);
        if reader.fill_buf().at(&name)?.starts_with(crate::archive::MAGIC) {
            return Err(Error::at(
                ErrorKind::BadInput,
                name,
                "is an archive, not bare games: use unpack or get",
            ));
        }
        Ok(BareFile { name, reader, games: 0, offset: 0 })
    }

    fn read_words(&mut self, count: usize) -> Result<Vec<u16>> {
        let mut bytes = Vec::with_capacity(2 * count);
        self.offset +=
            self.reader.by_ref().take(2 * count as u64).read_to_end(&mut bytes).at(&self.name)?
                as u64;
        if bytes.len() < 2 * count {
            let place = format_args!("{}: game {}, byte {}", self.name, self.games, self.offset);
            return Err(Error::at(
                ErrorKind::BadInput,
                place,
                "the file ends inside the game: it is cut short, or is not bare games",
            ));
        }
        Ok(bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect())
    }

    pub fn next_game(&mut self) -> Result<Option<BareGame>> {
        if self.reader.fill_buf().at(&self.name)?.is_empty() {
            return Ok(None);
        }
        self.games += 1;
        let (offset, header) = (self.offset, Header::from_bits(self.read_words(1)?[0]));
        Ok(Some(BareGame {
            number: self.games,
            offset,
            header,
            words: self.read_words(header.plies)?,
        }))
    }
}
