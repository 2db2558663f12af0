//! Bare .p16 files: writing them from PGN, and reading them a batch of games at a time.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::take_apart::Remark;
use super::{Content, Job};
use crate::error::{At, Error, ErrorKind, Result};
use crate::game::style::Piece;
use crate::game::{Mark, Parts, Standard, bare, set_at};
use crate::input::{CHUNK_BYTES, Chunk, Chunks, Source};
use crate::path::{display_name, open_file, total_len};
use crate::pgn::{Reader, count_lines};
use crate::word::{Header, Layout};

/// How [`Job::encode`] writes bare games.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct EncodeOptions {
    layout: Layout,
}

impl EncodeOptions {
    /// [`Layout::Squares`].
    pub fn new() -> EncodeOptions {
        EncodeOptions::default()
    }

    /// Sets the layout of the words.
    pub fn layout(mut self, layout: Layout) -> EncodeOptions {
        self.layout = layout;
        self
    }
}

/// What [`Job::encode`] wrote, and what bare games could not hold.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Encoded {
    /// The games written.
    pub games: u64,
    /// Their half-moves.
    pub plies: u64,
    /// The tags that were dropped. A game's result is kept.
    pub dropped_tags: u64,
    /// The moves whose comments, clocks, evaluations or side lines were dropped.
    pub dropped_notes: u64,
    /// The marks that the layout lacks.
    pub dropped_marks: u64,
    /// What was not encoded: members of a zip that are not PGN.
    pub warnings: Vec<String>,
}

impl Encoded {
    fn add_game(&mut self, game: &Parts, layout: Layout) {
        let mut edited = game
            .edits
            .iter()
            .filter(|edit| edit.piece == Piece::Note)
            .map(|edit| edit.ply)
            .peekable();
        let has_note = |&ply: &usize| {
            edited.next_if_eq(&ply).is_some()
                || game.clock(ply).millis().is_some()
                || game.eval(ply).get().is_some()
        };
        self.add(Encoded {
            games: 1,
            plies: game.words.len() as u64,
            dropped_tags: game.head.tags().count() as u64,
            dropped_notes: (0..game.words.len()).filter(has_note).count() as u64,
            dropped_marks: game
                .marks
                .iter()
                .filter(|&&mark| bare::mark_field(mark, layout).is_none())
                .count() as u64,
            warnings: Vec::new(),
        });
    }

    fn add(&mut self, other: Encoded) {
        self.games += other.games;
        self.plies += other.plies;
        self.dropped_tags += other.dropped_tags;
        self.dropped_notes += other.dropped_notes;
        self.dropped_marks += other.dropped_marks;
    }
}

/// A text's words, their account, and its number of lines.
fn encode_text(text: &[u8], layout: Layout) -> Result<(Vec<u8>, Encoded, u64), Remark> {
    let (mut reader, mut game) = (Reader::new(text), Parts::default());
    let (mut words, mut encoded) = (Vec::new(), Encoded::default());
    while let Some(place) =
        reader.read(&mut game).map_err(|refusal| Remark::refusal(refusal, text, encoded.games))?
    {
        if let Some(obstacle) = bare::obstacle(&game) {
            let line = (count_lines(&text[..place.start]) + place.problem_line) as u64;
            return Err(Remark { game: encoded.games, line, cause: obstacle });
        }
        bare::write(&game, layout, &mut words);
        encoded.add_game(&game, layout);
    }
    Ok((words, encoded, count_lines(text) as u64))
}

impl Job<'_> {
    /// Writes the games of a PGN file as bare .p16 games: a header word and a word for each move.
    /// It fails, naming the game, at the first that a bare file cannot hold.
    pub fn encode(
        &mut self,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
        options: EncodeOptions,
    ) -> Result<Encoded> {
        let EncodeOptions { layout } = options;
        let (source, pool, total) =
            (Source::open(input.as_ref())?, self.pool()?, total_len(&[&input]));
        let mut output = self.output(output.as_ref(), Content::Binary, &[input])?;
        let mut all = Encoded::default();
        all.warnings = source.each_text(&pool, |text| {
            let (name, mut lines) = (text.origin.name.clone(), 0);
            let encode = move |chunk: Result<Chunk>| {
                chunk.and_then(|chunk| {
                    Ok((chunk.position(), chunk.read(|text| encode_text(text, layout))?))
                })
            };
            for result in pool.map(Chunks::new(text, CHUNK_BYTES), encode) {
                let (position, result) = result?;
                let (words, encoded, more_lines) =
                    result.map_err(|remark| remark.error(&name, all.games, lines))?;
                output.put(&words)?;
                all.add(encoded);
                lines += more_lines;
                self.report(position, total)?;
            }
            Ok(())
        })?;
        output.commit().map(|()| all)
    }
}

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
    pub fn read(&self, name: &str, layout: Layout, game: &mut Parts) -> Result<()> {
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
