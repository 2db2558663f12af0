//! `s3://BUCKET/KEY`: its settings, its signed URLs, and the keys under a prefix.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use reqwest::Url;
use reqwest::header::HeaderName;
use roxmltree::{Document, Node};
use rusty_s3::{Bucket, S3Action, UrlStyle};

use super::address::{Address, parse_http};
use super::client::Response;
use super::credentials::Source;
use super::error::TransferError;
use super::profile::{Profile, variable};
use super::session::Session;
use p16_chess::error::{At, Result};

/// A URL is used at once, so this only has to cover a clock that is wrong.
const SIGNATURE_LIFETIME: Duration = Duration::from_secs(3600);
/// A page lists at most 1,000 keys of 1 KB.
const MAX_PAGE_BYTES: u64 = 8 << 20;
const MAX_PAGES: usize = 1000;
const MAX_ERROR_BYTES: u64 = 64 << 10;

pub struct S3Object {
    bucket: Bucket,
    key: String,
    /// The source of the credentials, and what messages call it. `None` for anonymous requests.
    credentials: Option<(Source, String)>,
}

/// The text of an element's child, in whatever namespace. Google's servers use one of their own.
pub fn child_text<'a>(parent: Node<'a, '_>, name: &str) -> Option<&'a str> {
    parent.children().find(|child| child.has_tag_name(name))?.text()
}

/// Where a service of Amazon's is in a region.
pub fn host_of_service(service: &str, region: &str) -> Result<Url, String> {
    let country = if region.starts_with("cn-") { ".cn" } else { "" };
    parse_http(&format!("https://{service}.{region}.amazonaws.com{country}"))
}

fn bucket(name: &str, profile: &Profile) -> Result<Bucket, String> {
    let setting = |variables: &[&'static str], key: &'static str| {
        variable(variables).or_else(|| Some((key, profile.get(key)?)))
    };
    let is_word = |text: &str, others: &[char]| {
        text.starts_with(|it: char| it.is_ascii_alphanumeric())
            && text.chars().all(|it| it.is_ascii_alphanumeric() || others.contains(&it))
    };
    if !is_word(name, &['-', '.', '_']) {
        return Err("not like s3://BUCKET/KEY".to_owned());
    }
    let region = match setting(&["AWS_REGION", "AWS_DEFAULT_REGION"], "region") {
        Some((_, region)) if is_word(&region, &['-', '_']) => region,
        Some((variable, _)) => return Err(format!("{variable} is not a region")),
        None => "us-east-1".to_owned(),
    };
    let (endpoint, style) =
        match setting(&["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"], "endpoint_url")
        {
            Some((variable, endpoint)) => {
                let endpoint = parse_http(&endpoint);
                (endpoint.map_err(|cause| format!("{variable} is {cause}"))?, UrlStyle::Path)
            }
            // Amazon's certificate does not cover the host of a bucket with a dot in its name.
            None => (
                host_of_service("s3", &region)?,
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
            let profile = Profile::chosen()?;
            let bucket = bucket(name, &profile)?;
            let credentials = Source::find(&profile, bucket.region())?;
            Ok(S3Object { bucket, key: key.to_owned(), credentials })
        };
        scheme.eq_ignore_ascii_case("s3").then(parse)
    }

    pub fn is_signed(&self) -> bool {
        self.credentials.is_some()
    }

    pub fn base_url(&self) -> &Url {
        self.bucket.base_url()
    }

    pub fn url(&self) -> Result<Url, TransferError> {
        self.signed(&self.key, &[])
    }

    fn signed(&self, key: &str, query: &[(&str, &str)]) -> Result<Url, TransferError> {
        let leases = &Session::current().leases;
        let credentials =
            self.credentials.as_ref().map(|(source, origin)| leases.get(source, origin));
        let credentials = credentials.transpose()?;
        let mut request = self.bucket.get_object(credentials.as_ref(), key);
        query.iter().for_each(|&(name, value)| request.query_mut().insert(name, value));
        Ok(request.sign(SIGNATURE_LIFETIME))
    }

    /// What to add to the status of a refused request.
    pub fn advice(&self, response: &mut Response) -> Option<String> {
        let region = response.header(&HeaderName::from_static("x-amz-bucket-region"));
        if let Some(region) = region.filter(|&region| region != self.bucket.region()) {
            return Some(format!("; the bucket is in {region:.40}, which AWS_REGION must name"));
        }
        let status = Some(response.status().as_u16()).filter(|it| matches!(it, 400 | 401 | 403))?;
        let code = error_code(response).unwrap_or_default();
        let advice = match (&*code, &self.credentials) {
            ("ExpiredToken" | "TokenRefreshRequired", Some((Source::Keys { .. }, _))) => {
                "; the session token has expired, so get new credentials".to_owned()
            }
            _ if status == 400 => String::new(),
            (_, Some((_, origin))) => format!("; check {origin} and the key's rights"),
            (_, None) => "; AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY are not set, and no profile or role is".to_owned(),
        };
        Some(if code.is_empty() { advice } else { format!(" ({code}){advice}") })
    }

    /// The keys directly under this one.
    fn list(&self, address: &Address) -> Result<Vec<String>, TransferError> {
        let client = &Session::current().client;
        let needs_slash = !self.key.is_empty() && !self.key.ends_with('/');
        let prefix = format!("{}{}", self.key, if needs_slash { "/" } else { "" });
        let (mut keys, mut token) = (Vec::new(), None);
        for _ in 0..MAX_PAGES {
            let mut query = vec![
                ("list-type", "2"),
                ("encoding-type", "url"),
                ("delimiter", "/"),
                ("prefix", &prefix),
            ];
            query.extend(token.as_deref().map(|token| ("continuation-token", token)));
            let page = client.retrying(&address.name, || {
                client.get(address, self.signed("", &query)?, &[])?.read_up_to(MAX_PAGE_BYTES)
            })?;
            let next = page.and_then(|page| read_page(str::from_utf8(&page).ok()?, &mut keys));
            token =
                next.ok_or_else(|| TransferError::of_server("the answer is not a listing of S3"))?;
            if token.is_none() {
                return Ok(keys);
            }
        }
        Err(TransferError::of_server(format_args!("the listing has more than {MAX_PAGES} pages")))
    }
}

/// The name that S3 gives to an error, such as `ExpiredToken`.
fn error_code(response: &mut Response) -> Option<String> {
    let body = String::from_utf8(response.read_up_to(MAX_ERROR_BYTES).ok()??).ok()?;
    let code = child_text(Document::parse(&body).ok()?.root_element(), "Code")?.to_owned();
    (code.len() < 40 && code.bytes().all(|byte| byte.is_ascii_alphabetic())).then_some(code)
}

/// Adds the keys of a page, and gives the token of the next page. `None` if it is no whole listing.
fn read_page(text: &str, keys: &mut Vec<String>) -> Option<Option<String>> {
    let document = Document::parse(text).ok()?;
    let page =
        Some(document.root_element()).filter(|root| root.has_tag_name("ListBucketResult"))?;
    let is_encoded = child_text(page, "EncodingType") == Some("url");
    for object in page.children().filter(|child| child.has_tag_name("Contents")) {
        let key = child_text(object, "Key")?;
        keys.push(match is_encoded {
            true => percent_decode_str(&key.replace('+', " ")).decode_utf8().ok()?.into_owned(),
            false => key.to_owned(),
        });
    }
    match (child_text(page, "IsTruncated"), child_text(page, "NextContinuationToken")) {
        (Some("true"), None) => None,
        (Some("false"), _) => Some(None),
        (_, token) => Some(token.map(str::to_owned)),
    }
}

/// The files in the folder at an address, or `None` if it is no folder. A folder of S3 is a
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_regions_of_china_have_hosts_of_their_own() {
        let host = |region| host_of_service("s3", region).unwrap().to_string();
        assert_eq!(host("cn-north-1"), "https://s3.cn-north-1.amazonaws.com.cn/");
        assert_eq!(host("eu-west-3"), "https://s3.eu-west-3.amazonaws.com/");
    }
}
