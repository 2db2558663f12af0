//! Requests, with p16's rules for redirects, statuses and stalls.

use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use reqwest::header::{ACCEPT_ENCODING, DATE, HeaderName, LOCATION, RANGE, RETRY_AFTER};
use reqwest::{Method, StatusCode, Url, blocking, redirect};

use super::address::{Address, is_http};
use super::error::{Backoff, LONGEST_ASKED_WAIT, TransferError};
use crate::path::display_name;
use p16_chess::error::{At, Result};
use p16_read::Warnings;

pub(super) const MAX_REDIRECTS: usize = 10;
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
    /// It gives up if `Retry-After` asks for more.
    pub longest_asked_wait: Duration,
    /// For so long it goes on trying a server that says it is overloaded, whatever `retries` is.
    pub patience: Duration,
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
            longest_wait: Duration::from_secs(4),
            longest_asked_wait: LONGEST_ASKED_WAIT,
            patience: Duration::from_secs(40),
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
            longest_asked_wait: Duration::from_secs(3600),
            patience: Duration::ZERO,
            warnings,
            ..ClientSettings::for_ranges()
        }
    }
}

/// The answer to one request.
pub enum Hop {
    Arrived(Box<Response>),
    Redirected(Url),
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

    /// One request, whatever its status turns out to be.
    pub(super) fn request(
        &self,
        method: Method,
        url: Url,
        headers: Headers<'_>,
        body: Option<String>,
    ) -> Result<Response, TransferError> {
        let http = self.http.get_or_init(|| self.build()).as_ref().map_err(TransferError::clone)?;
        let request = http.request(method, url.clone()).header(ACCEPT_ENCODING, "identity");
        let request = headers.iter().fold(request, |it, (name, value)| it.header(name, *value));
        let request = body.into_iter().fold(request, blocking::RequestBuilder::body);
        Ok(Response::new(request.send()?, url, self.settings.timeout))
    }

    /// One request for a file. The status of an arrival is 200, or for a range also 206 or 416.
    pub(super) fn send(
        &self,
        method: Method,
        address: &Address,
        url: Url,
        headers: Headers<'_>,
    ) -> Result<Hop, TransferError> {
        let mut response = self.request(method, url, headers, None)?;
        let asks_for_range = headers.iter().any(|(name, _)| name == RANGE);
        match (response.status().as_u16(), response.header(&LOCATION)) {
            (200, _) => Ok(Hop::Arrived(Box::new(response))),
            (206 | 416, _) if asks_for_range => Ok(Hop::Arrived(Box::new(response))),
            (301 | 302 | 303 | 307 | 308, Some(location)) => {
                self.follow(address, &response.url, location).map(Hop::Redirected)
            }
            _ => {
                let advice = address.s3().and_then(|object| object.advice(&mut response));
                Err(response.failure(&advice.unwrap_or_default()))
            }
        }
    }

    /// One try, through any redirects.
    pub(super) fn get(
        &self,
        address: &Address,
        url: Url,
        headers: Headers<'_>,
    ) -> Result<Response, TransferError> {
        self.through_redirects(Method::GET, address, url, headers)
    }

    fn through_redirects(
        &self,
        method: Method,
        address: &Address,
        mut url: Url,
        headers: Headers<'_>,
    ) -> Result<Response, TransferError> {
        for _ in 0..=MAX_REDIRECTS {
            match self.send(method.clone(), address, url, headers)? {
                Hop::Arrived(response) => return Ok(*response),
                Hop::Redirected(next) => url = next,
            }
        }
        Err(TransferError::of_server("too many redirects"))
    }

    /// The length of a file, if the server gives it at the first try. No body is read.
    pub fn length_of(&self, path: &Path) -> Option<u64> {
        let address = Address::parse(path).ok()?;
        let ask = |method, headers: Headers<'_>| {
            self.through_redirects(method, &address, address.url().ok()?, headers)
                .ok()?
                .version()
                .len
        };
        // An address that is signed for GET refuses HEAD.
        ask(Method::HEAD, &[]).or_else(|| ask(Method::GET, &[(RANGE, "bytes=0-0")]))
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
        name: &str,
        mut attempt: impl FnMut() -> Result<T, TransferError>,
    ) -> Result<T, TransferError> {
        let mut backoff = Backoff::default();
        loop {
            match attempt() {
                Err(failure) => backoff.wait(&self.settings, name, failure)?,
                done => return done,
            }
        }
    }

    /// All of a short file, or `None` if it is longer than `limit`.
    pub fn read_short(&self, path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
        let address = Address::parse(path)?;
        let read = || self.get(&address, address.url()?, &[])?.read_up_to(limit);
        self.retrying(&address.name, read).map_err(io::Error::from).at(&address.name)
    }
}

pub struct Response {
    inner: blocking::Response,
    /// What was asked for.
    url: Url,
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

    /// The wait that `Retry-After` asks for, in seconds or until a time by the server's own clock.
    fn asked_wait(&self) -> Option<Duration> {
        let time = |name| httpdate::parse_http_date(self.header(name)?).ok();
        let seconds = self.header(&RETRY_AFTER)?.parse().ok().map(Duration::from_secs);
        seconds.or_else(|| {
            time(&RETRY_AFTER)?.duration_since(time(&DATE).unwrap_or_else(SystemTime::now)).ok()
        })
    }

    /// Its status as an error. The body is not quoted: that of S3 repeats the key and the signature.
    pub(super) fn failure(&self, advice: &str) -> TransferError {
        let status = self.status();
        let reason = status.canonical_reason().map(|it| format!(" {it}")).unwrap_or_default();
        let cause = format!("HTTP {}{reason}{advice}", status.as_u16());
        match status.as_u16() {
            408 | 425 | 429 | 500.. => TransferError {
                kind: io::ErrorKind::Other,
                cause,
                retry_after: Some(self.asked_wait().unwrap_or_default()),
                is_overload: matches!(status.as_u16(), 429 | 503),
            },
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
