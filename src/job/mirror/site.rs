//! One variant's folder on the server: its list of months, its checksums and its dumps.

use std::collections::{BTreeSet, HashMap};
use std::io::ErrorKind::{NotFound, PermissionDenied};
use std::path::PathBuf;
use std::sync::Arc;

use super::{MirrorOptions, Month};
use crate::storage::remote::{Client, ClientSettings, Downloader, is_loopback, parse_http};
use p16_chess::error::{Error, ErrorKind, Result};
use p16_read::Warnings;

const DEFAULT_BASE: &str = "https://database.lichess.org";
const MAX_LIST_BYTES: u64 = 4 << 20;

/// The SHA-256 of each dump, by its name.
pub type Checksums = HashMap<String, [u8; 32]>;

/// An address to which the paths of the site can be added, without a final `/`.
pub fn parse_base_url(text: &str) -> Result<String, &'static str> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic() && !b"?#".contains(&byte));
    match parse_http(text) {
        Ok(url) if is_plain && text.contains("://") && url.authority().find('@').is_none() => {
            Ok(text.trim_end_matches('/').to_owned())
        }
        _ => Err("expected http[s]://HOST[:PORT][/PATH], with no user and no query"),
    }
}

pub struct Site {
    client: Arc<Client>,
    folder: String,
    variant: &'static str,
}

impl Site {
    pub fn new(options: &MirrorOptions, on_retry: Warnings) -> Result<Site> {
        let base = options.base_url.as_deref().unwrap_or(DEFAULT_BASE);
        let is_confined = options.base_url.is_some() && !options.trusts_redirects;
        let settings = ClientSettings {
            timeout: options.timeout,
            retries: options.retries,
            first_retries: options.retries,
            first_wait: options.retry_wait,
            uses_proxies: !is_loopback(&parse_http(base).map_err(Error::argument)?),
            confinement: is_confined
                .then_some("away from the base address (--trust-redirects allows it)"),
            ..ClientSettings::for_downloads(on_retry)
        };
        let variant = options.variant;
        Ok(Site {
            client: Arc::new(Client::new(settings)),
            folder: format!("{base}/{variant}"),
            variant,
        })
    }

    fn address(&self, name: &str) -> PathBuf {
        format!("{}/{name}", self.folder).into()
    }

    pub fn dump(&self, month: Month) -> PathBuf {
        self.address(&month.dump(self.variant))
    }

    pub fn downloader(&self, month: Month) -> Result<Downloader> {
        Downloader::with_client(&self.dump(month), Arc::clone(&self.client))
    }

    /// The length of a month's dump, if the site gives it.
    pub fn dump_bytes(&self, month: Month) -> Option<u64> {
        self.client.length_of(&self.dump(month))
    }

    /// The lines that are not blank.
    fn lines(&self, name: &str) -> Result<Vec<String>> {
        let address = self.address(name);
        let too_long =
            || Error::at(ErrorKind::BadInput, address.display(), "too long for a list of dumps");
        let bytes = self.client.read_short(&address, MAX_LIST_BYTES)?.ok_or_else(too_long)?;
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.trim_start_matches('\u{FEFF}').split(['\n', '\r']).map(str::trim);
        Ok(lines.filter(|line| !line.is_empty()).map(str::to_owned).collect())
    }

    /// The listed months, and a warning of any other lines. Of an address only the last part counts.
    pub fn months(&self) -> Result<(BTreeSet<Month>, Option<String>)> {
        const LIST: &str = "list.txt";
        let mut months = BTreeSet::new();
        let mut strays = Vec::new();
        for line in self.lines(LIST)? {
            match line.rsplit('/').next().and_then(|name| Month::of_dump(name, self.variant)) {
                Some(month) => _ = months.insert(month),
                None => strays.push(line),
            }
        }
        let address = self.address(LIST);
        if months.is_empty() {
            return Err(Error::at(ErrorKind::BadInput, address.display(), "lists no monthly dump"));
        }
        let warning = strays.split_first().map(|(first, others)| {
            let more = match others.len() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            format!("{}: ignored '{first:.200}'{more}: not a monthly dump", address.display())
        });
        Ok((months, warning))
    }

    /// The number of games in each dump, by its name. A site need not have this list.
    pub fn counts(&self) -> Result<HashMap<String, u64>> {
        // S3 answers "forbidden" for a file that is not there.
        let lines = match self.lines("counts.txt") {
            Err(error) if matches!(error.kind(), ErrorKind::Io(NotFound | PermissionDenied)) => {
                Vec::new()
            }
            lines => lines?,
        };
        let parse = |line: &String| {
            let (name, games) = line.split_once(char::is_whitespace)?;
            Some((name.to_owned(), games.trim().parse().ok()?))
        };
        Ok(lines.iter().filter_map(parse).collect())
    }

    /// The site appends to this list, so a later line overrides an earlier one.
    pub fn checksums(&self) -> Result<Checksums> {
        let parse = |line: &String| {
            let (digits, name) = line.split_once(char::is_whitespace)?;
            let name = name.trim_start();
            let sha256 = hex::FromHex::from_hex(digits).ok()?;
            Some((name.trim_start_matches('*').trim_start_matches("./").to_owned(), sha256))
        };
        Ok(self.lines("sha256sums.txt")?.iter().filter_map(parse).collect())
    }
}
