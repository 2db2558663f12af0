//! An address, parsed: the URL to ask for a file, and its name in messages.

use std::net::IpAddr;
use std::path::Path;

use reqwest::Url;

use super::error::TransferError;
use super::s3::S3Object;
use crate::path::display_name;
use p16_chess::error::{Error, ErrorKind, Result};

/// It has no `Debug`, since it holds credentials.
pub struct Address {
    /// Without a password or a query.
    pub name: String,
    target: Target,
}

enum Target {
    Http(Url),
    S3(Box<S3Object>),
}

impl Address {
    pub fn parse(path: &Path) -> Result<Address> {
        let name = display_name(path);
        let refuse = |cause: String| Error::at(ErrorKind::InvalidArgument, &name, cause);
        let text = path.to_str().ok_or_else(|| refuse("an address must be UTF-8".to_owned()))?;
        let target = match S3Object::parse(text) {
            Some(object) => Target::S3(Box::new(object.map_err(refuse)?)),
            None => Target::Http(parse_http(text).map_err(refuse)?),
        };
        Ok(Address { name, target })
    }

    pub fn s3(&self) -> Option<&S3Object> {
        if let Target::S3(object) = &self.target { Some(object) } else { None }
    }

    /// A signature expires, so each request takes a new URL. It may have to fetch credentials.
    pub fn url(&self) -> Result<Url, TransferError> {
        match &self.target {
            Target::Http(url) => Ok(url.clone()),
            Target::S3(object) => object.url(),
        }
    }

    /// The scheme, the host and the port.
    pub fn server(&self) -> String {
        let url = match &self.target {
            Target::Http(url) => url,
            Target::S3(object) => object.base_url(),
        };
        url.origin().ascii_serialization()
    }
}

/// An `http://` or `https://` URL, or why the text is none. The reason never quotes the text.
pub fn parse_http(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).map_err(|cause| format!("not a valid address: {cause}"))?;
    if is_http(&url) { Ok(url) } else { Err("not an HTTP address".to_owned()) }
}

pub fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
