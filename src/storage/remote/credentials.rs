//! Where the credentials for S3 come from. The order is the environment, a profile, a role that the
//! environment names, and then none. A machine's metadata service is asked only if the user says so.

use std::collections::HashMap;
use std::io;
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderName};
use reqwest::{Method, Url};
use rusty_s3::Credentials;
use serde::Deserialize;

use super::address::{is_loopback, parse_http};
use super::client::{Client, ClientSettings, Headers};
use super::error::TransferError;
use super::profile::{Profile, value_of, variable};
use super::s3::{child_text, host_of_service};

/// Credentials are fetched again this long before they expire, but at most once in `LEAST_USE`.
const MARGIN: Duration = Duration::from_secs(300);
const LEAST_USE: Duration = Duration::from_secs(1);
const MAX_ANSWER_BYTES: u64 = 64 << 10;
/// The hosts from which Amazon's containers get their credentials, apart from loopback.
const CONTAINER_HOSTS: [&str; 3] = ["169.254.170.2", "169.254.170.23", "[fd00:ec2::23]"];
const METADATA_SERVICE: &str = "http://169.254.169.254";

/// It has no `Debug`, since it holds credentials.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    Keys {
        id: String,
        secret: String,
        token: Option<String>,
    },
    /// A command that prints credentials.
    Process(String),
    /// A token in a file, which Amazon's STS exchanges for the credentials of a role.
    WebIdentity {
        service: Url,
        role: String,
        token_file: String,
    },
    Container(Url),
    Machine(Url),
}

fn keys(values: [Option<String>; 3], names: [&str; 3]) -> Result<Option<Source>, String> {
    match values {
        [Some(id), Some(secret), token] => Ok(Some(Source::Keys { id, secret, token })),
        [None, None, _] => Ok(None),
        _ => Err(format!("only one of {} and {} is set", names[0], names[1])),
    }
}

fn url_in(variable: &'static str) -> Result<Option<Url>, String> {
    value_of(variable)
        .map(|url| parse_http(&url).map_err(|cause| format!("{variable} is {cause}")))
        .transpose()
}

impl Source {
    /// `None` for anonymous requests. The text says where the credentials are from, for messages.
    pub fn find(profile: &Profile, region: &str) -> Result<Option<(Source, String)>, String> {
        let names = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
        if let Some(source) = keys(names.map(value_of), names)? {
            return Ok(Some((source, "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY".to_owned())));
        }
        let of_profile = format!("the profile {}", profile.name);
        if let Some(source) =
            Source::in_profile(profile, region).map_err(|it| format!("in {of_profile}, {it}"))?
        {
            return Ok(Some((source, of_profile)));
        }
        Ok(Source::of_role(region)?.map(|source| (source, "the role".to_owned())))
    }

    fn in_profile(profile: &Profile, region: &str) -> Result<Option<Source>, String> {
        if let Some((role, token_file)) =
            profile.get("role_arn").zip(profile.get("web_identity_token_file"))
        {
            return Source::web_identity(role, token_file, region).map(Some);
        }
        // Going on with other credentials would act as somebody else than the user has named.
        if let Some(key) =
            ["role_arn", "sso_session", "sso_start_url"].iter().find(|it| profile.get(it).is_some())
        {
            return Err(format!(
                "{key} needs Amazon's own tool; use a profile that has \
                `credential_process = aws configure export-credentials --profile {}`",
                profile.name
            ));
        }
        let names = ["aws_access_key_id", "aws_secret_access_key", "aws_session_token"];
        let keys = keys(names.map(|name| profile.get(name)), names)?;
        Ok(keys.or_else(|| profile.get("credential_process").map(Source::Process)))
    }

    fn web_identity(role: String, token_file: String, region: &str) -> Result<Source, String> {
        let service = match variable(&["AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"]) {
            Some((name, url)) => parse_http(&url).map_err(|cause| format!("{name} is {cause}"))?,
            None => host_of_service("sts", region)?,
        };
        Ok(Source::WebIdentity { service, role, token_file })
    }

    fn of_role(region: &str) -> Result<Option<Source>, String> {
        if let Some((role, token_file)) =
            value_of("AWS_ROLE_ARN").zip(value_of("AWS_WEB_IDENTITY_TOKEN_FILE"))
        {
            return Source::web_identity(role, token_file, region).map(Some);
        }
        let relative = value_of("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
        let relative = relative
            .map(|path| parse_http(&format!("http://{}{path}", CONTAINER_HOSTS[0])))
            .transpose()?;
        if let Some(url) = relative.or(url_in("AWS_CONTAINER_CREDENTIALS_FULL_URI")?) {
            let is_known = url.host_str().is_some_and(|host| CONTAINER_HOSTS.contains(&host));
            if !is_known && !is_loopback(&url) && url.scheme() != "https" {
                return Err("a container's credentials must come by HTTPS, or from loopback or the container's own host".to_owned());
            }
            return Ok(Some(Source::Container(url)));
        }
        if value_of("AWS_EC2_METADATA_DISABLED").is_some_and(|it| it.eq_ignore_ascii_case("false"))
        {
            let service = url_in("AWS_EC2_METADATA_SERVICE_ENDPOINT")?;
            return service
                .map_or_else(|| parse_http(METADATA_SERVICE), Ok)
                .map(Source::Machine)
                .map(Some);
        }
        Ok(None)
    }
}

/// Credentials as the services and a command give them.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Grant {
    access_key_id: String,
    secret_access_key: String,
    #[serde(alias = "Token")]
    session_token: Option<String>,
    expiration: Option<String>,
}

/// The answer is never quoted, since it may hold credentials.
fn not_a_grant() -> TransferError {
    TransferError::of_server("the answer does not have the usual form")
}

fn read_token(path: &str) -> Result<String, TransferError> {
    let token = std::fs::read_to_string(path);
    let token = token.map_err(|cause| TransferError::of_server(format_args!("{path}: {cause}")))?;
    Ok(token.trim().to_owned())
}

/// The credentials in use, each with the time at which it is to be fetched again.
pub struct Leases {
    leases: Mutex<HashMap<Source, (Credentials, Option<Instant>)>>,
    /// The services on a machine's own network are never asked through a proxy.
    near: LazyLock<Client>,
    far: LazyLock<Client>,
}

impl Default for Leases {
    fn default() -> Leases {
        fn settings(uses_proxies: bool) -> ClientSettings {
            ClientSettings {
                uses_proxies,
                patience: Duration::ZERO,
                ..ClientSettings::for_ranges()
            }
        }
        Leases {
            leases: Mutex::default(),
            near: LazyLock::new(|| {
                Client::new(ClientSettings { timeout: Duration::from_secs(2), ..settings(false) })
            }),
            far: LazyLock::new(|| Client::new(settings(true))),
        }
    }
}

impl Leases {
    /// Other threads wait while one fetches. `origin` says where the credentials are from.
    pub fn get(&self, source: &Source, origin: &str) -> Result<Credentials, TransferError> {
        let mut leases = self.leases.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((credentials, _)) =
            leases.get(source).filter(|it| it.1.is_none_or(|due| Instant::now() < due))
        {
            return Ok(credentials.clone());
        }
        // The kind is none that a caller could take for a missing or a forbidden file.
        let Grant { access_key_id, secret_access_key, session_token, expiration } =
            self.fetch(source).map_err(|it| {
                let cause = format_args!("cannot get the credentials of {origin}: {}", it.cause);
                TransferError::permanent(io::ErrorKind::Other, cause)
            })?;
        let due = expiration.map(|time| {
            let left = time.parse().map(|time| jiff::Timestamp::now().duration_until(time));
            let left = left.ok().and_then(|left| Duration::try_from(left).ok()).unwrap_or_default();
            Instant::now() + left.saturating_sub(MARGIN).max(left / 2).max(LEAST_USE)
        });
        let credentials = match session_token {
            Some(token) => Credentials::new_with_token(access_key_id, secret_access_key, token),
            None => Credentials::new(access_key_id, secret_access_key),
        };
        leases.insert(source.clone(), (credentials.clone(), due));
        Ok(credentials)
    }

    fn fetch(&self, source: &Source) -> Result<Grant, TransferError> {
        let from_json = |text: &[u8]| serde_json::from_slice(text).map_err(|_| not_a_grant());
        match source.clone() {
            Source::Keys { id, secret, token } => Ok(Grant {
                access_key_id: id,
                secret_access_key: secret,
                session_token: token,
                expiration: None,
            }),
            Source::Process(command) => from_json(&run(&command)?),
            Source::WebIdentity { service, role, token_file } => {
                self.assume_role(service, &role, &read_token(&token_file)?)
            }
            Source::Container(url) => {
                let in_file = value_of("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE")
                    .map(|path| read_token(&path));
                let token =
                    in_file.transpose()?.or_else(|| value_of("AWS_CONTAINER_AUTHORIZATION_TOKEN"));
                let headers = Vec::from_iter(token.as_deref().map(|token| (AUTHORIZATION, token)));
                from_json(ask(&self.near, Method::GET, &url, &headers, None)?.as_bytes())
            }
            Source::Machine(service) => {
                let at = |method, path: &str, header, value: &str| {
                    let url =
                        service.join(&format!("/latest/{path}")).map_err(|_| not_a_grant())?;
                    ask(&self.near, method, &url, &[(HeaderName::from_static(header), value)], None)
                };
                let token =
                    at(Method::PUT, "api/token", "x-aws-ec2-metadata-token-ttl-seconds", "60")?;
                let get = |name: &str| {
                    let path = format!("meta-data/iam/security-credentials/{name}");
                    at(Method::GET, &path, "x-aws-ec2-metadata-token", token.trim())
                };
                from_json(get(get("")?.lines().next().ok_or_else(not_a_grant)?)?.as_bytes())
            }
        }
    }

    fn assume_role(&self, service: Url, role: &str, token: &str) -> Result<Grant, TransferError> {
        let session = value_of("AWS_ROLE_SESSION_NAME").unwrap_or_else(|| "p16".to_owned());
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("Action", "AssumeRoleWithWebIdentity"), ("Version", "2011-06-15")])
            .extend_pairs([
                ("RoleArn", role),
                ("RoleSessionName", &session),
                ("WebIdentityToken", token),
            ])
            .finish();
        let headers = [(CONTENT_TYPE, "application/x-www-form-urlencoded")];
        let answer = ask(&self.far, Method::POST, &service, &headers, Some(form))?;
        let answer = roxmltree::Document::parse(&answer).map_err(|_| not_a_grant())?;
        let grant = answer.descendants().find(|node| node.has_tag_name("Credentials"));
        let field = |name| Some(child_text(grant?, name)?.to_owned());
        Ok(Grant {
            access_key_id: field("AccessKeyId").ok_or_else(not_a_grant)?,
            secret_access_key: field("SecretAccessKey").ok_or_else(not_a_grant)?,
            session_token: field("SessionToken"),
            expiration: field("Expiration"),
        })
    }
}

/// A service's answer. No redirect is followed.
fn ask(
    client: &Client,
    method: Method,
    url: &Url,
    headers: Headers<'_>,
    body: Option<String>,
) -> Result<String, TransferError> {
    let attempt = || {
        let mut response = client.request(method.clone(), url.clone(), headers, body.clone())?;
        if !response.status().is_success() {
            return Err(response.failure(""));
        }
        let answer = response.read_up_to(MAX_ANSWER_BYTES)?;
        answer.and_then(|bytes| String::from_utf8(bytes).ok()).ok_or_else(not_a_grant)
    };
    client.retrying("credentials", attempt)
}

/// The output of a profile's `credential_process`. What it says to the user goes to stderr.
fn run(command: &str) -> Result<Vec<u8>, TransferError> {
    let failed = |cause: &dyn std::fmt::Display| {
        TransferError::of_server(format_args!("credential_process: {cause}"))
    };
    let words = crate::sys::split_command(command).unwrap_or_default();
    let (program, arguments) =
        words.split_first().ok_or_else(|| failed(&"its quotes do not match"))?;
    let output = Command::new(program)
        .args(arguments)
        .stdin(Stdio::null())
        .stderr(Stdio::inherit())
        .output();
    let output = output.map_err(|cause| failed(&cause))?;
    if output.status.success() { Ok(output.stdout) } else { Err(failed(&output.status)) }
}
