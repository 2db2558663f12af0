//! The two ends of an index file: a header that names the format, and a footer that says which
//! archive the index belongs to and where its tables are. Both have fixed lengths.

use super::IndexError;
use super::pages::PageTable;
use super::postings::Postings;
use crate::storage::Storage;
use p16_codec::Extent;

const MAGIC: &[u8; 8] = b"\x89p16i\r\n\x1A";
const END_MAGIC: &[u8; 8] = b"p16i-end";
pub const FORMAT_VERSION: u32 = 2;
const HEADER_LEN: u64 = 16;
const FIELDS: usize = 23;
const FOOTER_LEN: u64 = 8 * FIELDS as u64 + 4 + END_MAGIC.len() as u64;

/// Raise it when `archive::facts` comes to read any tag differently. An index that was made under
/// another reading would disagree with a scan, so it counts as stale.
pub const TAG_READING: u64 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footer {
    pub fingerprint: u128,
    pub tag_reading: u64,
    pub games_per_run: usize,
    /// The first and last day that the games may be of, if every game has a date.
    pub dates: Option<(u32, u32)>,
    /// A page for each block, or none at all.
    pub rows: PageTable,
    /// One page, with the classes of the problem games.
    pub problems: PageTable,
    /// The crowded keys of all rungs but the last, with empty records.
    pub crowded: PageTable,
    pub popular: PageTable,
    pub positions: Postings,
    pub players: Postings,
    pub ids: Postings,
}

fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn without_checksum(bytes: &[u8]) -> Option<&[u8]> {
    let (bytes, checksum) = bytes.split_last_chunk()?;
    (cfg!(fuzzing) || crc32fast::hash(bytes).to_le_bytes() == *checksum).then_some(bytes)
}

pub fn header() -> Vec<u8> {
    with_checksum([&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat())
}

impl Footer {
    pub fn tables(&self) -> [PageTable; 7] {
        let Footer { rows, problems, crowded, popular, positions, players, ids, .. } = *self;
        [rows, problems, crowded, popular, positions.table, players.table, ids.table]
    }

    pub fn encode(&self) -> Vec<u8> {
        let (first, last) = self.dates.unwrap_or((1, 0));
        let mut fields = vec![
            self.fingerprint as u64,
            (self.fingerprint >> 64) as u64,
            self.tag_reading,
            self.games_per_run as u64,
            first.into(),
            last.into(),
        ];
        fields.extend([self.positions, self.players, self.ids].map(|it| it.slots_per_page));
        fields.extend(self.tables().iter().flat_map(|table| [table.pages, table.directory]));
        let bytes = fields.into_iter().flat_map(u64::to_le_bytes).collect();
        [&with_checksum(bytes)[..], END_MAGIC].concat()
    }

    pub fn read(storage: &dyn Storage) -> Result<Footer, IndexError> {
        let len = storage.len();
        let ends =
            storage.read_ranges(&[0..HEADER_LEN.min(len), len.saturating_sub(FOOTER_LEN)..len])?;
        if !MAGIC.starts_with(&ends[0][..ends[0].len().min(MAGIC.len())])
            && !ends[1].ends_with(END_MAGIC)
        {
            return Err(IndexError::NotIndex);
        }
        let version =
            without_checksum(&ends[0]).and_then(|bytes| bytes.strip_prefix(MAGIC)?.try_into().ok());
        match version.map(u32::from_le_bytes) {
            Some(FORMAT_VERSION) => {}
            Some(1) => return Err(IndexError::Stale),
            Some(version) => return Err(IndexError::Newer(version)),
            None => return Err(IndexError::Damaged("its header is cut short or overwritten")),
        }
        let fields = ends[1].strip_suffix(END_MAGIC).ok_or(IndexError::CUT_SHORT)?;
        let footer =
            without_checksum(fields).and_then(Footer::decode).ok_or(IndexError::DAMAGED)?;
        let last = footer.ids.table;
        let is_possible = footer.tables().iter().all(|table| table.fits(len))
            && last.directory + 8 * (last.pages + 1) + FOOTER_LEN == len
            && [footer.positions, footer.players, footer.ids].iter().all(|it| it.is_possible())
            && (1..=Extent::MAX_GAMES).contains(&footer.games_per_run);
        if is_possible { Ok(footer) } else { Err(IndexError::DAMAGED) }
    }

    fn decode(bytes: &[u8]) -> Option<Footer> {
        let fields: [[u8; 8]; FIELDS] = bytes.as_chunks().0.try_into().ok()?;
        let [
            low,
            high,
            tag_reading,
            games_per_run,
            first,
            last,
            positions,
            players,
            ids,
            tables @ ..,
        ] = fields.map(u64::from_le_bytes);
        let table = |at: usize| PageTable { pages: tables[2 * at], directory: tables[2 * at + 1] };
        Some(Footer {
            fingerprint: u128::from(high) << 64 | u128::from(low),
            tag_reading,
            games_per_run: games_per_run.try_into().ok()?,
            dates: (first <= last).then_some((first as u32, last as u32)),
            rows: table(0),
            problems: table(1),
            crowded: table(2),
            popular: table(3),
            positions: Postings { table: table(4), slots_per_page: positions },
            players: Postings { table: table(5), slots_per_page: players },
            ids: Postings { table: table(6), slots_per_page: ids },
        })
    }
}
