//! Reads a bare .p16 file, a game at a time. Such a file has no tags and no container:
//! each game is a header word followed by a word for each move, all 16-bit little-endian.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::path::{display_name, is_address, open_file};
use crate::storage::remote::Downloader;
use p16_chess::error::{At, Error, ErrorKind, Result};
use p16_chess::game::{Mark, ParsedGame, bare, set_at};
use p16_chess::rules::Standard;
use p16_chess::word::{Header, Layout};
use p16_read::Warnings;

const WORD_BYTES: usize = 2;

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
            let word = bare::play(&mut position, bits, layout)
                .map_err(|cause| self.wrong_word(name, ply, layout, cause))?;
            game.words.push(word);
            let mark = bare::mark_of(bits, layout);
            if mark != Mark::NONE {
                set_at(&mut game.marks, ply, mark);
            }
        }
        game.pad_notes();
        Ok(())
    }

    /// The error for the word of `ply`, counted from 0.
    fn wrong_word(&self, name: &str, ply: usize, layout: Layout, cause: impl Display) -> Error {
        let offset = self.offset + (WORD_BYTES * (1 + ply)) as u64;
        let place = format!("{name}: game {}, ply {}, byte {offset}", self.number, ply + 1);
        let word = format!("word {:04X} in layout {}", self.words[ply], layout.name());
        let cause = format!("{word}: {cause} (has the file the other layout?)");
        Error::at(ErrorKind::BadInput, place, cause)
    }
}

/// The games of a bare file.
pub struct BareFile {
    name: String,
    reader: BufReader<Box<dyn Read + Send>>,
    /// How many games have been started.
    games: u64,
    offset: u64,
}

impl BareFile {
    pub fn open(path: &Path) -> Result<BareFile> {
        let stream: Box<dyn Read + Send> = match is_address(path) {
            true => Box::new(Downloader::new(path, Warnings::default())?.start(None, false)?),
            false => Box::new(open_file(path)?),
        };
        BareFile::new(display_name(path), stream)
    }

    pub fn new(name: String, stream: Box<dyn Read + Send>) -> Result<BareFile> {
        let mut reader = BufReader::new(stream);
        if reader.fill_buf().at(&name)?.starts_with(p16_read::archive::MAGIC) {
            return Err(Error::at(
                ErrorKind::BadInput,
                name,
                "is an archive, not bare games: use unpack or get",
            ));
        }
        Ok(BareFile { name, reader, games: 0, offset: 0 })
    }

    fn read_words(&mut self, count: usize) -> Result<Vec<u16>> {
        let len = WORD_BYTES * count;
        let mut bytes = Vec::with_capacity(len);
        self.reader.by_ref().take(len as u64).read_to_end(&mut bytes).at(&self.name)?;
        self.offset += bytes.len() as u64;
        if bytes.len() < len {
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
        let offset = self.offset;
        let header = Header::from_bits(self.read_words(1)?[0]);
        Ok(Some(BareGame {
            number: self.games,
            offset,
            header,
            words: self.read_words(header.plies)?,
        }))
    }
}
