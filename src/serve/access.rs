//! Who may ask: the checks of a request's method and host, and the headers that keep other
//! origins' pages from reading or framing the answers.

use std::net::IpAddr;

use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::http::request::Parts;
use hyper::http::uri::{Authority, Uri};
use hyper::{Method, StatusCode};

use super::reply::{Reply, RequestError};
use p16_chess::error::{Error, Result};

const MAX_HEADER_BYTES: usize = 32 << 10;
const ANY_ORIGIN: &str = "*";

const ON_EVERY_RESPONSE: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; \
        frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    // Archives come and go, and so do versions of the page.
    ("cache-control", "no-cache"),
    ("vary", "Origin"),
];

/// Clients of Lichess send a token, which is ignored.
const ON_ALLOWED_PREFLIGHT: [(&str, &str); 3] = [
    ("access-control-allow-methods", "GET, HEAD"),
    ("access-control-allow-headers", "Authorization, Content-Type, X-Requested-With"),
    ("access-control-allow-private-network", "true"),
];

pub struct Access {
    pub is_loopback: bool,
    /// From `read_origins`.
    pub origins: Vec<String>,
}

/// Brings origins to the form in which browsers send them.
pub fn read_origins(origins: &[String]) -> Result<Vec<String>> {
    let normal = |text: &str| {
        let uri: Uri = text.to_ascii_lowercase().parse().ok()?;
        let (scheme, authority) = (uri.scheme_str()?, uri.authority()?.as_str());
        let usual_port = if scheme == "https" { ":443" } else { ":80" };
        let host = authority.strip_suffix(usual_port).unwrap_or(authority);
        let is_bare = uri.path() == "/" && uri.query().is_none() && !host.contains(['@', '*']);
        is_bare.then(|| format!("{scheme}://{host}"))
    };
    let read = |text: &String| match text.trim() {
        ANY_ORIGIN => Ok(ANY_ORIGIN.to_owned()),
        text => normal(text).ok_or_else(|| {
            let example = "like https://example.org or http://localhost:3000";
            Error::argument(format_args!("{text:?} is not an origin, {example}"))
        }),
    };
    origins.iter().map(read).collect()
}

/// Any port will do, since a tunnel may change it.
fn names_loopback(authority: &[u8]) -> bool {
    let Ok(authority) = Authority::try_from(authority) else { return false };
    let host = authority.host().trim_matches(['[', ']']);
    !authority.as_str().contains('@')
        && (host.eq_ignore_ascii_case("localhost")
            || host.parse::<IpAddr>().is_ok_and(|address| address.to_canonical().is_loopback()))
}

impl Access {
    /// A page elsewhere can point its own name at loopback, and would then count as this origin.
    /// Its requests still carry that name.
    pub fn check(&self, request: &Parts) -> Reply<()> {
        let in_headers = request.headers.get_all(header::HOST).iter().map(HeaderValue::as_bytes);
        let in_target = request.uri.authority().map(|authority| authority.as_str().as_bytes());
        if self.is_loopback && !in_headers.chain(in_target).all(names_loopback) {
            let cause = "the Host header must be localhost or a loopback address";
            return Err(RequestError::new(StatusCode::FORBIDDEN, cause));
        }
        let header_bytes = request.headers.iter().map(|(name, it)| name.as_str().len() + it.len());
        if header_bytes.sum::<usize>() > MAX_HEADER_BYTES {
            let cause = format_args!("the headers may have at most {MAX_HEADER_BYTES} bytes");
            return Err(RequestError::new(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, cause));
        }
        // A pasted game is too long for an address. Reading it changes nothing.
        let is_paste = request.method == Method::POST && request.uri.path() == "/api/paste";
        if !is_paste && ![Method::GET, Method::HEAD, Method::OPTIONS].contains(&request.method) {
            return Err(RequestError::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "the server is read-only",
            ));
        }
        Ok(())
    }

    pub fn add_headers(&self, request: &Parts, headers: &mut HeaderMap) {
        let mut add = |pairs: &[(&'static str, &'static str)]| {
            for &(name, value) in pairs {
                headers.insert(name, HeaderValue::from_static(value));
            }
        };
        add(&ON_EVERY_RESPONSE);
        let Some(origin) = request.headers.get(header::ORIGIN) else { return };
        let is_named = self.origins.iter().any(|allowed| origin == allowed);
        if is_named || self.origins.iter().any(|allowed| allowed == ANY_ORIGIN) {
            if request.method == Method::OPTIONS {
                add(&ON_ALLOWED_PREFLIGHT);
            }
            // Lichess's own board asks with credentials. A proxy in front may have a login, so `*`
            // does not allow them.
            if is_named {
                add(&[("access-control-allow-credentials", "true")]);
            }
            headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
        }
    }
}
