//! Decides which members of a zip or a tar are read as PGN, by their names and first bytes.

use super::json;
use p16_chess::pgn::{Encoding, split};

/// A text that shows no game in this much is not PGN.
pub const PROBE_BYTES: usize = 1 << 20;

const COMPRESSED_EXTENSIONS: &[&str] = &["zst", "zstd", "gz", "bz2", "xz"];
const BACKUP_EXTENSIONS: &[&str] = &["bak", "backup", "old", "orig", "save", "swo", "swp"];
const CONTAINER_EXTENSIONS: &[&str] = &["zip", "tar", "tgz", "tbz", "tbz2", "txz", "tzst"];

/// When a member's text is read. One that is not read is named in a warning, unless it is empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// The member is refused if it is not PGN.
    Always,
    IfHoldsGame,
    /// A stricter test, so that notes which quote a game are left out.
    IfStartsWithTag,
    /// As `IfHoldsGame`, but the metadata that macOS adds to containers needs no warning.
    UnlessMetadata,
    Never,
    /// As `Never`, for the copy that an editor or a patch leaves beside a file.
    Backup,
}

impl Rule {
    /// The rule that a member's name asks for, if it asks for any.
    pub fn for_name(name: &str) -> Option<Rule> {
        let name = name.trim_end().to_ascii_lowercase();
        let mut parts = name.rsplit(['/', '\\']);
        let file_name = parts.next().unwrap_or_default();
        if file_name.starts_with("._")
            || file_name == ".ds_store"
            || parts.any(|folder| folder == "__macosx")
        {
            return Some(Rule::UnlessMetadata);
        }
        if is_backup(file_name) {
            return Some(Rule::Backup);
        }
        let (stem, extension) = file_name.rsplit_once('.')?;
        let is_compressed = COMPRESSED_EXTENSIONS.contains(&extension);
        if extension == "pgn" || is_compressed && stem.ends_with(".pgn") {
            return Some(Rule::Always);
        }
        (is_compressed || CONTAINER_EXTENSIONS.contains(&extension))
            .then_some(Rule::IfStartsWithTag)
    }

    pub fn is_never(self) -> bool {
        matches!(self, Rule::Never | Rule::Backup)
    }

    /// Whether a text is read. `start` is its first `PROBE_BYTES`.
    pub fn accepts(self, start: &[u8]) -> bool {
        let text = &*Encoding::detect(start).parsed(start);
        match self {
            Rule::Always => true,
            _ if json::advice(text).is_some() => false,
            Rule::IfHoldsGame => split::holds_game(text) || split::is_blank(text),
            Rule::IfStartsWithTag => {
                let text = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text);
                text.trim_ascii_start().starts_with(b"[") && split::holds_game(text)
            }
            Rule::UnlessMetadata => split::holds_game(text),
            Rule::Never | Rule::Backup => false,
        }
    }
}

/// Whether a name in lower case is like `a.pgn~`, `#a.pgn#` or `a.pgn.bak`.
fn is_backup(file_name: &str) -> bool {
    let extension = file_name.rsplit_once('.').map_or("", |(_, extension)| extension);
    file_name.ends_with('~')
        || file_name.starts_with('#') && file_name.ends_with('#')
        || BACKUP_EXTENSIONS.contains(&extension)
}

/// Whether a member starts with the signature of macOS's metadata. Its name alone proves nothing.
pub fn is_metadata(start: &[u8]) -> bool {
    const APPLE_DOUBLE: &[u8] = b"\0\x05\x16\x07";
    const DS_STORE: &[u8] = b"\0\0\0\x01Bud1";
    start.starts_with(APPLE_DOUBLE) || start.starts_with(DS_STORE)
}
