//! GET requests, with p16's rules for redirects, statuses and stalls.

use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use reqwest::header::{ACCEPT_ENCODING, HeaderName, LOCATION, RANGE, RETRY_AFTER};
use reqwest::{StatusCode, Url, blocking, redirect};

use super::address::{Address, is_http};
use super::error::{Backoff, TransferError};
use crate::path::display_name;
use p16_chess::error::{At, Result};
use p16_read::Warnings;

const MAX_REDIRECTS: usize = 10;
/// A transfer that brings less than this within the timeout has stalled.
const MIN_PROGRESS_BYTES: usize = 1024;

pub type Headers<'a> = &'a [(HeaderName, &'a str)];

#[derive(Clone)]
pub struct ClientSettings {
    pub timeout: Duration,
    /// Retries in a row that get no further.
    pub retries: u32,
    /// The same for a server that has not been reached yet, whose address may be mistyped.
    pub first_retries: u32,
    /// It doubles with each retry, up to `longest_wait`.
    pub first_wait: Duration,
    pub longest_wait: Duration,
    /// Whether the proxies that the environment names apply.
    pub uses_proxies: bool,
    /// Why a redirect may not lead to another scheme, host or port, if it may not.
    pub confinement: Option<&'static str>,
    /// Told of each retry.
    pub warnings: Warnings,
}

impl ClientSettings {
    /// For reading an archive, where someone waits for the answer.
    pub fn for_ranges() -> ClientSettings {
        ClientSettings {
            timeout: Duration::from_secs(15),
            retries: 3,
            first_retries: 2,
            first_wait: Duration::from_millis(100),
            longest_wait: Duration::from_secs(10),
            uses_proxies: true,
            confinement: None,
            warnings: Warnings::default(),
        }
    }

    pub fn for_downloads(warnings: Warnings) -> ClientSettings {
        ClientSettings {
            timeout: Duration::from_secs(20),
            retries: 6,
            first_wait: Duration::from_millis(500),
            longest_wait: Duration::from_secs(600),
            warnings,
            ..ClientSettings::for_ranges()
        }
    }
}

pub struct Client {
    pub(super) settings: ClientSettings,
    /// Built at the first request, since that reads the system's certificates.
    http: OnceLock<Result<blocking::Client, TransferError>>,
}

impl Client {
    pub fn new(settings: ClientSettings) -> Client {
        Client { settings, http: OnceLock::new() }
    }

    fn build(&self) -> Result<blocking::Client, TransferError> {
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        #[allow(
            deprecated,
            reason = "it lacks only post-quantum key exchange, and builds in seconds"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = rustls::ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(TransferError::of_server)?
            .with_root_certificates(roots)
            .with_no_client_auth();
        let builder = blocking::Client::builder()
            .tls_backend_preconfigured(tls)
            .user_agent(concat!("p16/", env!("CARGO_PKG_VERSION")))
            .http1_title_case_headers()
            .redirect(redirect::Policy::none())
            .timeout(self.settings.timeout);
        Ok(if self.settings.uses_proxies { builder } else { builder.no_proxy() }.build()?)
    }

    /// One try, through any redirects. The status is 200, or for a range also 206 or 416.
    pub(super) fn get(
        &self,
        address: &Address,
        mut url: Url,
        headers: Headers<'_>,
    ) -> Result<Response, TransferError> {
        let http = self.http.get_or_init(|| self.build()).as_ref().map_err(TransferError::clone)?;
        let asks_for_range = headers.iter().any(|(name, _)| name == RANGE);
        for _ in 0..=MAX_REDIRECTS {
            let request = http.get(url.clone()).header(ACCEPT_ENCODING, "identity");
            let request = headers.iter().fold(request, |it, (name, value)| it.header(name, *value));
            let response = Response::new(request.send()?, url, self.settings.timeout);
            match (response.status().as_u16(), response.header(&LOCATION)) {
                (200, _) => return Ok(response),
                (206 | 416, _) if asks_for_range => return Ok(response),
                (301 | 302 | 303 | 307 | 308, Some(location)) => {
                    url = self.follow(address, &response.url, location)?;
                }
                _ => return Err(response.failure(address)),
            }
        }
        Err(TransferError::of_server("too many redirects"))
    }

    /// Where a redirect leads, if it may be followed.
    fn follow(&self, address: &Address, from: &Url, location: &str) -> Result<Url, TransferError> {
        let target = from.join(location).ok();
        let shown = display_name(Path::new(target.as_ref().map_or("nowhere", Url::as_str)));
        let refuse =
            |why| Err(TransferError::of_server(format!("redirected to {shown:.200}, {why}")));
        let Some(mut target) = target.filter(is_http) else {
            return refuse("which is not an HTTP address");
        };
        if from.scheme() == "https" && target.scheme() != "https" {
            return refuse("which is not encrypted");
        }
        let is_same_origin = target.origin() == from.origin();
        // The credentials of S3 are in the query, which a redirect may repeat.
        let is_signed = address.s3().is_some_and(|object| object.is_signed());
        let confinement = is_signed.then_some("which must not see the credentials");
        if let Some(why) = confinement.or(self.settings.confinement).filter(|_| !is_same_origin) {
            return refuse(why);
        }
        // An HTTP URL can always take these.
        _ = target.set_username(if is_same_origin { from.username() } else { "" });
        _ = target.set_password(from.password().filter(|_| is_same_origin));
        Ok(target)
    }

    /// Repeats a try for as long as its failures may pass.
    pub(super) fn retrying<T>(
        &self,
        address: &Address,
        mut attempt: impl FnMut() -> Result<T, TransferError>,
    ) -> Result<T, TransferError> {
        let mut backoff = Backoff::default();
        loop {
            match attempt() {
                Err(failure) => backoff.wait(&self.settings, &address.name, failure)?,
                done => return done,
            }
        }
    }

    /// All of a short file, or `None` if it is longer than `limit`.
    pub fn read_short(&self, path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
        let address = Address::parse(path)?;
        let read = || self.get(&address, address.url(), &[])?.read_up_to(limit);
        self.retrying(&address, read).map_err(io::Error::from).at(&address.name)
    }
}

pub struct Response {
    inner: blocking::Response,
    /// Where the redirects have led.
    pub url: Url,
    timeout: Duration,
    /// What has come, and how long that took, since the transfer last made progress.
    recent: (usize, Duration),
}

impl Response {
    fn new(inner: blocking::Response, url: Url, timeout: Duration) -> Response {
        Response { inner, url, timeout, recent: (0, Duration::ZERO) }
    }

    pub fn status(&self) -> StatusCode {
        self.inner.status()
    }

    pub fn header(&self, name: &HeaderName) -> Option<&str> {
        Some(self.inner.headers().get(name)?.to_str().ok()?.trim())
    }

    /// The body is left unread: that of S3 repeats the key and the signature.
    fn failure(&self, address: &Address) -> TransferError {
        let status = self.status();
        let reason = status.canonical_reason().map(|it| format!(" {it}")).unwrap_or_default();
        let advice = address.s3().and_then(|object| object.advice(self)).unwrap_or_default();
        let cause = format!("HTTP {}{reason}{advice}", status.as_u16());
        match status.as_u16() {
            408 | 425 | 429 | 500.. => {
                let seconds = self.header(&RETRY_AFTER).and_then(|it| it.parse().ok());
                let retry_after = Some(Duration::from_secs(seconds.unwrap_or(0)));
                TransferError { kind: io::ErrorKind::Other, cause, retry_after }
            }
            401 | 403 => TransferError::permanent(io::ErrorKind::PermissionDenied, cause),
            404 | 410 => TransferError::permanent(io::ErrorKind::NotFound, cause),
            _ => TransferError::permanent(io::ErrorKind::Other, cause),
        }
    }

    /// Like `Read::read`. `place` says where the body has got to, should it be cut there.
    pub fn read(
        &mut self,
        buffer: &mut [u8],
        place: impl FnOnce() -> String,
    ) -> Result<usize, TransferError> {
        // The timeout of each read alone would miss a trickle.
        if self.recent.1 > self.timeout {
            return Err(TransferError::timed_out());
        }
        let started = Instant::now();
        let len = self.inner.read(buffer).map_err(|error| {
            let inner = error.get_ref().and_then(|inner| inner.downcast_ref::<reqwest::Error>());
            match inner.is_some_and(reqwest::Error::is_timeout) {
                true => TransferError::timed_out(),
                false => TransferError::cut_short(place()),
            }
        })?;
        self.recent = match self.recent.0 + len {
            MIN_PROGRESS_BYTES.. => (0, Duration::ZERO),
            bytes => (bytes, self.recent.1 + started.elapsed()),
        };
        Ok(len)
    }

    /// The whole body, or `None` if it is longer than `limit`. Memory grows only as data comes.
    pub fn read_up_to(&mut self, limit: u64) -> Result<Option<Vec<u8>>, TransferError> {
        let mut body = Vec::with_capacity(limit.min(1 << 20) as usize);
        let mut buffer = [0; 32 << 10];
        while body.len() as u64 <= limit {
            match self.read(&mut buffer, || format!("after {} bytes", body.len()))? {
                0 => return Ok(Some(body)),
                len => body.extend_from_slice(&buffer[..len]),
            }
        }
        Ok(None)
    }
}
