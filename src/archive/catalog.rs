//! `catalog.json`, which lists the archives of a folder, so that a web server can serve the folder.
//! `docs/internals/format.md` specifies it.
//!
//! The address of a listed archive carries its entry as a fragment, which is never sent or shown. So
//! whoever gets the address, in this process or another, can check the archive and plan without it.

use std::io;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::path::{ENTRY_MARK, display_name, is_address, split_query};
use crate::storage::remote;
use p16_chess::error::{Error, ErrorKind, Result};
use p16_read::ArchiveReader;
use p16_read::plan::ArchiveOutline;

pub const CATALOG_NAME: &str = "catalog.json";
pub const CATALOG_VERSION: u32 = 1;
/// That is enough for some 40,000 archives.
pub const MAX_CATALOG_BYTES: u64 = 16 << 20;

const ESCAPED_IN_NAMES: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// All of the file.
#[derive(Serialize, Deserialize)]
pub struct Catalog {
    /// The version of its format.
    pub p16_catalog: u32,
    /// An entry for each archive.
    pub archives: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    /// `None` for a file that could not be opened. A reader tries it, and so meets the same error.
    #[serde(flatten)]
    pub content: Option<Content>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub archive_bytes: u64,
    /// Set if the archive has a current index.
    pub index_bytes: Option<u64>,
    pub games: u64,
    plies: u64,
    source_bytes: u64,
    blocks: u32,
    partial: bool,
    /// A bit for each variant that is played, by its number in the archive's format.
    variants: u16,
    /// The first and the last day as `yyyymmdd`, if every game is known to have a date.
    dates: Option<(u32, u32)>,
    /// The digest of the block table. The oldest archives have none.
    digest: Option<String>,
}

impl Content {
    pub fn of(archive: &ArchiveReader, index_bytes: Option<u64>) -> Content {
        let (info, outline) = (archive.info(), ArchiveOutline::of(archive));
        Content {
            archive_bytes: info.archive_bytes,
            index_bytes,
            games: info.games,
            plies: info.plies,
            source_bytes: info.source_bytes,
            blocks: archive.entries().len() as u32,
            partial: outline.is_partial,
            variants: outline.variants,
            dates: outline.dates,
            digest: archive.table().digest.map(hex::encode),
        }
    }

    pub fn without_dates(self) -> Content {
        Content { dates: None, ..self }
    }

    /// The entry that an address carries, if it came from a catalog.
    pub fn carried_by(path: &Path) -> Option<Content> {
        let (_, entry) = path.to_str().filter(|_| is_address(path))?.rsplit_once(ENTRY_MARK)?;
        serde_json::from_slice(&hex::decode(entry).ok()?).ok()
    }

    pub fn blocks(&self) -> usize {
        self.blocks as usize
    }

    pub fn outline(&self) -> ArchiveOutline {
        ArchiveOutline {
            is_partial: self.partial,
            is_remote: true,
            variants: self.variants,
            dates: self.dates,
        }
    }

    /// Fails unless this is the archive that the entry is of.
    pub fn check(&self, archive: &ArchiveReader) -> Result<()> {
        let found = Content::of(archive, self.index_bytes);
        if found == *self || found.without_dates() == *self {
            return Ok(());
        }
        let cause = "differs from its entry in catalog.json, which is out of date; \
            `p16 catalog` writes a new one, to be uploaded after the archives";
        Err(Error::at(ErrorKind::Mismatch, archive.name(), cause))
    }
}

/// Whether a file of this name in a folder counts as one of its archives.
pub fn is_archive_name(name: &[u8]) -> bool {
    name.ends_with(b".p16a") && name[0] != b'.'
}

/// Whether a name can mean nothing but a file of the folder itself, whatever the server's system.
pub fn can_be_listed(name: &str) -> bool {
    is_archive_name(name.as_bytes())
        && !name.contains(|it: char| it.is_control() || "/\\".contains(it))
}

/// The version of a catalog's format, or `None` for a file that is no catalog.
pub fn version_of(bytes: &[u8]) -> Option<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        p16_catalog: u32,
    }
    serde_json::from_slice::<Versioned>(bytes).ok().map(|it| it.p16_catalog)
}

impl Catalog {
    /// Reads a catalog, and checks its names. Messages call the file by `name`.
    pub fn parse(bytes: &[u8], name: &str) -> Result<Catalog> {
        if let Some(version) = version_of(bytes).filter(|&version| version > CATALOG_VERSION) {
            let cause =
                format!("the catalog has format version {version}, which needs a newer p16");
            return Err(Error::at(ErrorKind::Unsupported, name, cause));
        }
        let refuse = |cause| Error::at(ErrorKind::BadInput, name, cause);
        let catalog: Catalog = serde_json::from_slice(bytes)
            .map_err(|cause| refuse(format!("is not a catalog of p16: {cause}")))?;
        let mut names = std::collections::HashSet::new();
        for Entry { name, .. } in &catalog.archives {
            if !can_be_listed(name) {
                return Err(refuse(format!(
                    "\"{name:.200}\" is not the name of an archive in its folder"
                )));
            }
            if !names.insert(name) {
                return Err(refuse(format!("\"{name:.200}\" is listed twice")));
            }
        }
        Ok(catalog)
    }
}

/// The addresses of the archives in a folder of a web server. `None` unless the path is such a folder.
pub fn listed_at(path: &Path) -> Result<Option<Vec<PathBuf>>> {
    let address = path.to_string_lossy();
    let (folder, query) = split_query(&address);
    if !is_address(path) || !address.starts_with(['h', 'H']) || !folder.ends_with('/') {
        return Ok(None);
    }
    let query = query.split('#').next().unwrap_or_default();
    let file = PathBuf::from(format!("{folder}{CATALOG_NAME}{query}"));
    let name = display_name(&file);
    let bytes =
        remote::read_short(&file, MAX_CATALOG_BYTES).map_err(|error| match error.kind() {
            kind @ ErrorKind::Io(io::ErrorKind::NotFound) => Error::new(
                kind,
                format_args!("{error}; a folder needs the file that `p16 catalog` writes"),
            ),
            _ => error,
        })?;
    let too_long = || Error::at(ErrorKind::BadInput, &name, "is longer than the limit of 16 MiB");
    let mut entries = Catalog::parse(&bytes.ok_or_else(too_long)?, &name)?.archives;
    entries.sort_by(|a, b| a.name.cmp(&b.name));
    let address = |Entry { name, content }: Entry| {
        let entry = content.and_then(|it| serde_json::to_vec(&it).ok()).map(hex::encode);
        let entry = entry.map(|entry| format!("{ENTRY_MARK}{entry}")).unwrap_or_default();
        format!("{folder}{}{query}{entry}", utf8_percent_encode(&name, ESCAPED_IN_NAMES)).into()
    };
    Ok(Some(entries.into_iter().map(address).collect()))
}
