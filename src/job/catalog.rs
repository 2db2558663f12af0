//! Writes the catalog of a folder, and keeps one that is there current.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Job;
use crate::archive::catalog::{
    self, CATALOG_NAME, CATALOG_VERSION, Catalog, Entry, MAX_CATALOG_BYTES, can_be_listed,
    is_archive_name, version_of,
};
use crate::archive::{Archive, archives_in};
use crate::path::{display_name, is_address};
use crate::storage::{Content, Output};
use crate::sys::FileInfo;
use p16_chess::error::{At, Error, ErrorKind, Result};

/// Another run holds a catalog only while it reads the block tables of the folder.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// What [`Job::catalog`] wrote.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cataloged {
    /// Where the catalog is.
    pub path: PathBuf,
    /// The archives that it lists.
    pub archives: u64,
    /// Their games.
    pub games: u64,
}

/// Nothing if there is no such file.
fn read_start(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if path.is_file() {
        File::open(path)
            .and_then(|it| it.take(MAX_CATALOG_BYTES).read_to_end(&mut bytes))
            .at(path.display())?;
    }
    Ok(bytes)
}

fn content_of(path: &Path) -> Result<catalog::Content> {
    let archive = Archive::open(path)?;
    // A server shows only what is in the folder, and not the index that a link shares with its target.
    let index = archive.index_info()?.filter(|it| it.current && it.path.parent() == path.parent());
    let content = catalog::Content::of(&archive, index.map(|index| index.bytes));
    // A link's target can change with no refresh here. With no dates it is always opened and checked.
    Ok(if path.is_symlink() { content.without_dates() } else { content })
}

fn lock(path: &Path) -> Result<Output> {
    let start = Instant::now();
    loop {
        match Output::create(path, Content::Text, &[] as &[&Path], true) {
            Err(error) if error.kind() == ErrorKind::Busy && start.elapsed() < LONGEST_WAIT => {
                std::thread::sleep(Duration::from_millis(20));
            }
            output => return output,
        }
    }
}

/// `on_unreadable` says whether an archive that cannot be opened is listed all the same. A name
/// that cannot be listed is an error, but only after the other archives are.
fn write(folder: &Path, on_unreadable: impl Fn(Error) -> Result<()>) -> Result<Cataloged> {
    let path = folder.join(CATALOG_NAME);
    // The lock comes first, so that the last run to write has seen the archives of all others.
    let mut output = lock(&path)?;
    let (mut archives, mut unlisted) = (Vec::new(), None);
    for archive in archives_in(folder)? {
        let name =
            archive.file_name().and_then(|name| name.to_str()).filter(|name| can_be_listed(name));
        let cause = "cannot be in a catalog, since its name is not UTF-8, or has a control code or a backslash";
        let Some(name) = name else {
            unlisted = Some(Error::at(ErrorKind::BadInput, archive.display(), cause));
            continue;
        };
        let content =
            content_of(&archive).map(Some).or_else(|it| on_unreadable(it).map(|()| None))?;
        archives.push(Entry { name: name.to_owned(), content });
    }
    let games = archives.iter().filter_map(|entry| Some(entry.content.as_ref()?.games)).sum();
    let report = Cataloged { path: path.clone(), archives: archives.len() as u64, games };
    let text = serde_json::to_string_pretty(&Catalog { p16_catalog: CATALOG_VERSION, archives });
    let text = text.map_err(io::Error::from).at(path.display())? + "\n";
    if text.len() as u64 > MAX_CATALOG_BYTES {
        return Err(Error::at(
            ErrorKind::BadInput,
            path.display(),
            "would be longer than the limit of 16 MiB",
        ));
    }
    if text.as_bytes() != read_start(&path)? {
        FileInfo::at(&path).into_iter().for_each(|old| output.keep_permissions_of(old));
        output.put(text.as_bytes())?;
        output.commit()?;
    }
    unlisted.map_or(Ok(report), Err)
}

impl Job<'_> {
    /// Writes `catalog.json` into a folder. It lists the archives, so that the folder can be read from
    /// any web server. From then on, every job that changes the folder's archives keeps it current.
    ///
    /// A file of that name that is no catalog is replaced only with [`Job::overwrite`].
    pub fn catalog(&mut self, folder: impl AsRef<Path>) -> Result<Cataloged> {
        let folder = folder.as_ref();
        if is_address(folder) || !folder.metadata().at(folder.display())?.is_dir() {
            let cause = "is not a folder of this machine, so there is no place for a catalog";
            return Err(Error::at(ErrorKind::InvalidArgument, display_name(folder), cause));
        }
        let path = folder.join(CATALOG_NAME);
        let old = read_start(&path)?;
        if !self.overwrite && !old.is_empty() && version_of(&old) != Some(CATALOG_VERSION) {
            let kind = ErrorKind::Io(io::ErrorKind::AlreadyExists);
            return Err(Error::at(
                kind,
                path.display(),
                "already exists, and is no catalog that this p16 writes",
            ));
        }
        write(folder, Err)
    }

    /// To be called once an archive or its index has its name. A link changes its target's folder too.
    pub(crate) fn refresh_catalog(&self, archive: &Path) -> Result<()> {
        let target = archive.canonicalize().ok().filter(|_| archive.is_symlink());
        for path in [archive].into_iter().chain(target.as_deref()) {
            if path.file_name().is_some_and(|name| is_archive_name(name.as_encoded_bytes())) {
                let folder = path.parent().filter(|folder| *folder != Path::new(""));
                self.refresh_catalog_in(folder.unwrap_or(Path::new(".")))?;
            }
        }
        Ok(())
    }

    pub(crate) fn refresh_catalog_in(&self, folder: &Path) -> Result<()> {
        let path = folder.join(CATALOG_NAME);
        let warn = |error| {
            self.runner
                .warnings
                .alarm(format_args!("{error}; {} lists it all the same", path.display()));
            Ok(())
        };
        let refreshed = read_start(&path).and_then(|old| match version_of(&old) {
            Some(CATALOG_VERSION) => write(folder, warn).map(drop),
            Some(_) => Catalog::parse(&old, &path.display().to_string()).map(drop),
            None => Ok(()),
        });
        refreshed.map_err(|error| {
            Error::new(
                error.kind(),
                format_args!("{error}; the work is done, but the catalog is out of date"),
            )
        })
    }
}
