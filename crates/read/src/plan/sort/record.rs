//! A game on its way through a sort. Records are stored as small archives of one block each, so a
//! game comes out of a sort exactly as it went in, and is read like any other.

use std::io;

use serde::{Deserialize, Serialize};

use super::order::Order;
use crate::archive::{ArchiveReader, Grouper, UngroupedBlock, Writer};
use crate::batch::{Batch, Origin};
use p16_chess::error::{At, Result};
use p16_chess::game::ParsedGame;
use p16_chess::pgn::Renderer;
use p16_chess::word::Layout;
use p16_codec::{Encoder, Extent, Level, Method, Need};

const NAME: &str = "sorted games";
/// What a parsed game takes in memory, whatever its text.
const BASE_BYTES: usize = 1 << 10;

pub struct Record {
    pub label: Label,
    game: ParsedGame,
}

/// What a block does not store of a record.
#[derive(Serialize, Deserialize)]
pub struct Label {
    pub key: u64,
    text_bytes: usize,
    origin: Origin,
}

impl Record {
    /// Takes the games out of a batch.
    pub fn take_all(batch: &mut Batch, order: Order) -> Result<Vec<Record>> {
        let (mut renderer, mut text, mut records) = (Renderer::default(), Vec::new(), Vec::new());
        for (at, key) in order.keys(batch)?.into_iter().enumerate() {
            let mut game = ParsedGame::default();
            text.clear();
            batch.read(|block, games| {
                block.fill(games[at], Need::ALL, &mut game)?;
                Ok(renderer.render(&game, &mut text)?)
            })?;
            let origin = Origin {
                archive: batch.archive_name(at).to_owned(),
                number: batch.number(at).one_based(),
                matches: batch.has_matches(at).then(|| batch.matches(at)).transpose()?,
            };
            records.push(Record { label: Label { key, text_bytes: text.len(), origin }, game });
        }
        batch.games.clear();
        batch.forget_columns();
        Ok(records)
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        BASE_BYTES + self.label.text_bytes
    }
}

/// Cuts records into lists of about so many bytes, each of which fits in a block.
pub fn in_blocks(
    records: impl Iterator<Item = Result<Record>>,
    most_bytes: usize,
) -> impl Iterator<Item = Result<Vec<Record>>> {
    debug_assert!(most_bytes / BASE_BYTES < Extent::MAX_GAMES);
    let mut records = records.fuse();
    std::iter::from_fn(move || {
        let (mut block, mut bytes) = (Vec::new(), 0);
        while bytes < most_bytes {
            match records.next() {
                Some(Ok(record)) => {
                    bytes += record.bytes();
                    block.push(record);
                }
                Some(Err(error)) => return Some(Err(error)),
                None => break,
            }
        }
        (!block.is_empty()).then_some(Ok(block))
    })
}

/// Some records in their stored form.
pub struct StoredRecords {
    labels: Vec<Label>,
    archive: Vec<u8>,
}

impl StoredRecords {
    pub fn new(records: Vec<Record>) -> Result<StoredRecords> {
        let method = Method::new(Level::Store, Layout::default());
        let mut encoder = Encoder::new(method);
        records.iter().for_each(|record| encoder.push(&record.game));
        // The checksum of the text is left out, since this block is never unpacked.
        let mut block = UngroupedBlock::new(encoder.finish(), method, &[]);
        block.source_bytes = records.iter().map(|record| record.label.text_bytes).sum();
        let mut writer = Writer::new(Vec::new()).at(NAME)?;
        writer.write(Grouper::default().place(block)().seal()).at(NAME)?;
        let labels = records.into_iter().map(|record| record.label).collect();
        Ok(StoredRecords { labels, archive: writer.finish(false).at(NAME)?.0 })
    }

    /// The labels as JSON, and then the archive.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = serde_json::to_vec(&self.labels).map_err(io::Error::from).at(NAME)?;
        bytes.extend(&self.archive);
        Ok(bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<StoredRecords> {
        let mut json = serde_json::Deserializer::from_slice(bytes).into_iter();
        let labels = json.next().transpose().map_err(io::Error::from).at(NAME)?;
        let archive = bytes[json.byte_offset()..].to_vec();
        Ok(StoredRecords { labels: labels.unwrap_or_default(), archive })
    }

    fn open(archive: Vec<u8>, sequence: u64) -> Result<Batch> {
        let archive = ArchiveReader::new(NAME, Box::new(archive))?;
        let games = (0..archive.len() as usize).collect();
        Ok(Batch::new(archive, 0, sequence, games))
    }

    pub fn into_records(self) -> Result<Vec<Record>> {
        let games = StoredRecords::open(self.archive, 0)?.map(|block, at| {
            let mut game = ParsedGame::default();
            block.fill(at, Need::ALL, &mut game).map(|()| game)
        })?;
        Ok(self.labels.into_iter().zip(games).map(|(label, game)| Record { label, game }).collect())
    }

    pub fn into_batch(self, sequence: u64) -> Result<Batch> {
        let mut batch = StoredRecords::open(self.archive, sequence)?;
        batch.origins = Some(self.labels.into_iter().map(|label| label.origin).collect());
        // The batches that the games were taken from have counted the problem games.
        batch.searched_in_part = Some(0);
        Ok(batch)
    }
}
