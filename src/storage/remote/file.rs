//! A file on a server, read by ranges. Every response must be of the version that was opened, and
//! must hold exactly what was asked for.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use reqwest::StatusCode;

use super::address::Address;
use super::cache::{FileId, Segment};
use super::client::Response;
use super::error::TransferError;
use super::route::Route;
use super::session::Session;
use super::throttle::Throttle;
use crate::storage::Version;
use p16_chess::error::{At, Result};
use p16_read::{ByteOffset, Storage, Task};

/// The first request asks for this much: the header of an archive or an index.
const START_BYTES: u64 = 16;
/// So much of the end is asked for at the same time. It holds the block table of a small archive.
const END_BYTES: u64 = 16 << 10;
/// So much of the end holds a checksum that covers all of an archive, or an index's footer.
const SIGNATURE_BYTES: u64 = 64;

pub fn open(path: &Path) -> Result<Box<dyn Storage>> {
    let address = Address::parse(path)?;
    let name = address.name.clone();
    let file = OpenFile::new(Route::new(address)).map_err(io::Error::from).at(name)?;
    Ok(Box::new(RemoteFile(Arc::new(file))))
}

struct RemoteFile(Arc<OpenFile>);

struct OpenFile {
    id: FileId,
    route: Route,
    throttle: Arc<Throttle>,
    version: Version,
    len: u64,
    /// The last bytes of the file as it was opened.
    signature: Vec<u8>,
}

impl Response {
    /// The body, which must be this range of the file.
    fn read_range(&mut self, range: &Range<u64>) -> Result<Vec<u8>, TransferError> {
        if self.status() == StatusCode::OK {
            return Err(TransferError::of_server(
                "the server ignores requests for a range of bytes, so download the file instead",
            ));
        }
        let asked = format!("bytes {}-{}", range.start, range.end.saturating_sub(1));
        if self.range().as_ref() != Some(range) {
            return Err(TransferError::of_server(format!(
                "the server sent other bytes than {asked}"
            )));
        }
        match self.read_up_to(range.end - range.start)? {
            Some(bytes) if bytes.len() as u64 == range.end - range.start => Ok(bytes),
            Some(bytes) => {
                Err(TransferError::cut_short(format!("after {} of {asked}", bytes.len())))
            }
            None => Err(TransferError::of_server(format!("the server sent more than {asked}"))),
        }
    }
}

/// The start of a file, and its version.
fn read_start(route: &Route) -> Result<(Version, Vec<u8>), TransferError> {
    let mut response = route.get(&format!("0-{}", START_BYTES - 1))?;
    let len = response.version().len;
    if len == Some(0) || response.status() == StatusCode::RANGE_NOT_SATISFIABLE {
        return Err(TransferError::of_server("the server says that the file is empty"));
    }
    let bytes = response.read_range(&(0..START_BYTES.min(len.unwrap_or(u64::MAX))))?;
    match len {
        Some(_) => Ok((response.version(), bytes)),
        None => Err(TransferError::of_server("the server does not say how long the file is")),
    }
}

/// The end of a file whose length is not known yet. Not every server takes such a range.
fn read_end(route: &Route) -> Result<(Version, Vec<u8>), TransferError> {
    let mut response = route.get(&format!("-{END_BYTES}"))?;
    let len = response.version().len.unwrap_or(0);
    Ok((response.version(), response.read_range(&(len.saturating_sub(END_BYTES)..len))?))
}

impl OpenFile {
    fn new(route: Route) -> Result<OpenFile, TransferError> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let (session, address) = (Session::current(), &route.address);
        let throttle = session.throttle(address);
        let (start, end) = std::thread::scope(|scope| {
            let end = || throttle.run(|| read_end(&route)).ok();
            let end = std::thread::Builder::new().spawn_scoped(scope, end);
            let start =
                session.client.retrying(&address.name, || throttle.run(|| read_start(&route)));
            (start, end.ok().and_then(|thread| thread.join().ok()?))
        });
        let (version, start) = start?;
        let mut file = OpenFile {
            id: NEXT_ID.fetch_add(1, Relaxed),
            route,
            throttle,
            len: version.len.unwrap_or(0),
            version,
            signature: Vec::new(),
        };
        let end = match end.filter(|(version, _)| *version == file.version) {
            Some((_, bytes)) => bytes,
            None => file.request(&(file.len.saturating_sub(END_BYTES)..file.len))?,
        };
        file.signature = end[end.len().saturating_sub(SIGNATURE_BYTES as usize)..].to_vec();
        file.remember(file.len - end.len() as u64, &end);
        file.remember(0, &start);
        Ok(file)
    }

    fn remember(&self, offset: ByteOffset, bytes: &[u8]) {
        let range = offset..offset + bytes.len() as u64;
        for segment in Session::current().cache().cover(self.id, &[range]) {
            let Range { start, end } = segment.range;
            _ = segment
                .bytes
                .set(Ok(bytes[(start - offset) as usize..(end - offset) as usize].into()));
        }
    }

    fn request(&self, range: &Range<u64>) -> Result<Vec<u8>, TransferError> {
        let attempt = || {
            let mut response = self.route.get(&format!("{}-{}", range.start, range.end - 1))?;
            let is_other_file = match response.status() {
                StatusCode::RANGE_NOT_SATISFIABLE => true,
                // The length of a wrong answer says nothing of the file.
                StatusCode::OK => {
                    Version { len: None, ..response.version() }.differs_from(&self.version)
                }
                _ => response.version().differs_from(&self.version),
            };
            if is_other_file { Err(TransferError::changed()) } else { response.read_range(range) }
        };
        Session::current().client.retrying(&self.route.address.name, || self.throttle.run(attempt))
    }

    fn check_signature(&self) -> Result<(), TransferError> {
        let end = self.request(&(self.len - self.signature.len() as u64..self.len))?;
        if end == self.signature { Ok(()) } else { Err(TransferError::changed()) }
    }

    /// The bytes of a segment, which are fetched unless another thread has done that or is at it.
    fn load<'a>(&self, segment: &'a Segment) -> Result<&'a [u8], TransferError> {
        let fetch = || {
            let bytes = self.request(&segment.range)?;
            // If the server names no version, only the file's own end shows that it is the same.
            if self.version.validator().is_none() {
                self.check_signature()?;
            }
            Ok(bytes)
        };
        // A failure is not kept, since a later request may succeed.
        let forget = |_: &TransferError| Session::current().cache().remove(self.id, segment);
        segment
            .bytes
            .get_or_init(|| fetch().inspect_err(forget))
            .as_deref()
            .map_err(TransferError::clone)
    }
}

impl Drop for RemoteFile {
    fn drop(&mut self) {
        Session::current().cache().remove_file(self.0.id);
    }
}

impl Storage for RemoteFile {
    fn len(&self) -> u64 {
        self.0.len
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: ByteOffset) -> io::Result<()> {
        if buffer.is_empty() {
            return Ok(());
        }
        let range = offset..offset + buffer.len() as u64;
        let mut cache = Session::current().cache();
        cache.cover(self.0.id, std::slice::from_ref(&range));
        let segments = cache.overlapping(self.0.id, &range);
        cache.trim();
        drop(cache);
        for segment in &segments {
            let shared = segment.range.start.max(range.start)..segment.range.end.min(range.end);
            let within =
                |start: u64| (shared.start - start) as usize..(shared.end - start) as usize;
            buffer[within(offset)]
                .copy_from_slice(&self.0.load(segment)?[within(segment.range.start)]);
        }
        Ok(())
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn prefetch(&self, ranges: &[Range<ByteOffset>]) {
        let ranges: Vec<_> = ranges.iter().map(|it| it.start..it.end.min(self.0.len)).collect();
        let session = Session::current();
        let mut cache = session.cache();
        let segments = cache.cover(self.0.id, &ranges);
        cache.trim();
        drop(cache);
        for segment in &segments {
            // One that has left the cache before its turn is no longer wanted.
            let (file, segment) = (Arc::clone(&self.0), Arc::downgrade(segment));
            session.spawn(Box::new(move || {
                if let Some(segment) = segment.upgrade() {
                    _ = file.load(&segment);
                }
            }));
        }
    }

    fn in_background(&self, task: Task) {
        Session::current().spawn(task);
    }

    fn check_unchanged(&self) -> io::Result<()> {
        Ok(self.0.check_signature()?)
    }
}
