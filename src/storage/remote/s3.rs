//! `s3://BUCKET/KEY`: its settings from the environment, its signed URLs, and the keys under a
//! prefix. With no credentials a request is anonymous. No other source of them is ever asked.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::Url;
use reqwest::header::HeaderName;
use rusty_s3::actions::ListObjectsV2;
use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};

use super::address::{Address, parse_http};
use super::client::Response;
use super::error::TransferError;
use super::session::Session;
use p16_chess::error::{At, Result};

/// A URL is used at once, so this only has to cover a clock that is wrong.
const SIGNATURE_LIFETIME: Duration = Duration::from_secs(3600);
/// A page lists at most 1,000 keys of 1 KB.
const MAX_PAGE_BYTES: u64 = 8 << 20;
const MAX_PAGES: usize = 1000;

pub struct S3Object {
    bucket: Bucket,
    key: String,
    credentials: Option<Credentials>,
}

/// The first of some environment variables that is set and not empty, with its name.
fn variable(names: &[&'static str]) -> Option<(&'static str, String)> {
    let value = |name| std::env::var(name).ok().map(|value| value.trim().to_owned());
    names.iter().find_map(|&name| Some((name, value(name).filter(|it| !it.is_empty())?)))
}

fn credentials() -> Result<Option<Credentials>, String> {
    let names = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
    match names.map(|name| variable(&[name]).map(|(_, value)| value)) {
        [Some(key), Some(secret), Some(token)] => {
            Ok(Some(Credentials::new_with_token(key, secret, token)))
        }
        [Some(key), Some(secret), None] => Ok(Some(Credentials::new(key, secret))),
        [None, None, _] => Ok(None),
        _ => Err(format!("only one of {} and {} is set", names[0], names[1])),
    }
}

fn bucket(name: &str) -> Result<Bucket, String> {
    let is_word = |text: &str, others: &[char]| {
        text.starts_with(|it: char| it.is_ascii_alphanumeric())
            && text.chars().all(|it| it.is_ascii_alphanumeric() || others.contains(&it))
    };
    if !is_word(name, &['-', '.', '_']) {
        return Err("not like s3://BUCKET/KEY".to_owned());
    }
    let region = match variable(&["AWS_REGION", "AWS_DEFAULT_REGION"]) {
        Some((_, region)) if is_word(&region, &['-', '_']) => region,
        Some((variable, _)) => return Err(format!("{variable} is not a region")),
        None => "us-east-1".to_owned(),
    };
    let (endpoint, style) =
        match variable(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"]) {
            Some((variable, endpoint)) => {
                let endpoint = parse_http(&endpoint);
                (endpoint.map_err(|cause| format!("{variable} is {cause}"))?, UrlStyle::Path)
            }
            // Amazon's certificate does not cover the host of a bucket with a dot in its name.
            None => (
                parse_http(&format!("https://s3.{region}.amazonaws.com"))?,
                if name.contains('.') { UrlStyle::Path } else { UrlStyle::VirtualHost },
            ),
        };
    Bucket::new(endpoint, style, name.to_owned(), region).map_err(|cause| cause.to_string())
}

impl S3Object {
    /// `None` for an address of another scheme.
    pub fn parse(address: &str) -> Option<Result<S3Object, String>> {
        let (scheme, rest) = address.split_once("://")?;
        let (name, key) = rest.split_once('/').unwrap_or((rest, ""));
        let parse = || {
            // A URL's parser would resolve these, and ask for another key or bucket.
            if key.split('/').any(|part| part == "." || part == "..") {
                return Err("a key with . or .. between its slashes cannot be read".to_owned());
            }
            Ok(S3Object { bucket: bucket(name)?, key: key.to_owned(), credentials: credentials()? })
        };
        scheme.eq_ignore_ascii_case("s3").then(parse)
    }

    pub fn is_signed(&self) -> bool {
        self.credentials.is_some()
    }

    pub fn url(&self) -> Url {
        self.bucket.get_object(self.credentials.as_ref(), &self.key).sign(SIGNATURE_LIFETIME)
    }

    /// What to add to the status of a refused request.
    pub fn advice(&self, response: &Response) -> Option<String> {
        let region = response.header(&HeaderName::from_static("x-amz-bucket-region"));
        if let Some(region) = region.filter(|&region| region != self.bucket.region()) {
            return Some(format!("; the bucket is in {region:.40}, which AWS_REGION must name"));
        }
        let advice = match self.is_signed() {
            true => "; check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and the key's rights",
            false => "; AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY are not set",
        };
        matches!(response.status().as_u16(), 401 | 403).then(|| advice.to_owned())
    }

    /// The keys directly under this one.
    fn list(&self, address: &Address) -> Result<Vec<String>, TransferError> {
        let client = &Session::current().client;
        let mut listing = self.bucket.list_objects_v2(self.credentials.as_ref());
        let needs_slash = !self.key.is_empty() && !self.key.ends_with('/');
        listing.with_prefix(format!("{}{}", self.key, if needs_slash { "/" } else { "" }));
        listing.with_delimiter("/");
        let mut keys = Vec::new();
        for _ in 0..MAX_PAGES {
            let page = client.retrying(address, || {
                let url = listing.sign(SIGNATURE_LIFETIME);
                client.get(address, url, &[])?.read_up_to(MAX_PAGE_BYTES)
            })?;
            let page = page
                .and_then(|page| ListObjectsV2::parse_response(str::from_utf8(&page).ok()?).ok())
                .ok_or_else(|| TransferError::of_server("the answer is not a listing of S3"))?;
            keys.extend(page.contents.into_iter().map(|object| object.key));
            let Some(token) = page.next_continuation_token else { return Ok(keys) };
            listing.with_continuation_token(token);
        }
        Err(TransferError::of_server(format_args!("the listing has more than {MAX_PAGES} pages")))
    }
}

/// The files in the folder at an address, or `None` if it is no folder. Only S3 has folders: a
/// bucket, a prefix that ends in `/`, or any prefix that has keys under it and is not named `.p16a`.
pub fn list_folder(path: &Path) -> Result<Option<Vec<PathBuf>>> {
    let address = Address::parse(path)?;
    let Some(object) = address.s3().filter(|object| !object.key.ends_with(".p16a")) else {
        return Ok(None);
    };
    let may_be_file = !object.key.is_empty() && !object.key.ends_with('/');
    let keys = match object.list(&address) {
        // Reading a key takes fewer rights than listing does.
        Err(failure) if may_be_file && failure.kind == io::ErrorKind::PermissionDenied => {
            return Ok(None);
        }
        Ok(keys) if may_be_file && keys.is_empty() => return Ok(None),
        keys => keys.map_err(io::Error::from).at(&address.name)?,
    };
    let files = keys.iter().filter(|key| !key.ends_with('/'));
    Ok(Some(files.map(|key| format!("s3://{}/{key}", object.bucket.name()).into()).collect()))
}
