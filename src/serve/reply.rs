//! Responses: whole ones, those that are sent while they are made, and errors.

use std::fmt::Display;
use std::pin::Pin;
use std::task::{Context, Poll};

use http_body_util::{Either, Full};
use hyper::StatusCode;
use hyper::body::{Body, Bytes, Frame};
use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use serde::Serialize;
use tokio::sync::mpsc::Receiver;

use p16_chess::error::{Error, ErrorKind};

pub const JSON: &str = "application/json";
pub const NDJSON: &str = "application/x-ndjson";
pub const PGN: &str = "application/x-chess-pgn";
pub const TEXT: &str = "text/plain; charset=utf-8";

pub type Response = hyper::Response<Either<Full<Bytes>, Stream>>;
pub type Reply<T = Response> = Result<T, RequestError>;

fn with_type(body: Either<Full<Bytes>, Stream>, content_type: &'static str) -> Response {
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub fn whole(content_type: &'static str, body: impl Into<Bytes>) -> Response {
    with_type(Either::Left(Full::new(body.into())), content_type)
}

pub fn json_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("all keys are text")
}

pub fn json(value: &impl Serialize) -> Response {
    whole(JSON, json_text(value))
}

pub fn stream(content_type: &'static str, parts: Receiver<Part>) -> Response {
    with_type(Either::Right(Stream(parts)), content_type)
}

/// The next bytes of a body, or `None` at its end.
pub type Part = Option<Bytes>;

/// A body that another thread makes. If that stops before the end, the connection is cut, so that
/// the client cannot take a part for the whole.
pub struct Stream(Receiver<Part>);

impl Body for Stream {
    type Data = Bytes;
    type Error = &'static str;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        self.0.poll_recv(context).map(|received| match received {
            Some(part) => part.map(|bytes| Ok(Frame::data(bytes))),
            None => Some(Err("the body is incomplete")),
        })
    }
}

/// Why a request gets no answer. It is sent as plain text.
#[derive(Debug)]
pub struct RequestError {
    pub status: StatusCode,
    pub cause: String,
}

impl RequestError {
    pub fn new(status: StatusCode, cause: impl Display) -> RequestError {
        RequestError { status, cause: cause.to_string() }
    }

    /// For a parameter that is wrong.
    pub fn parameter(name: &str, cause: impl Display) -> RequestError {
        RequestError::new(StatusCode::BAD_REQUEST, format_args!("{name}: {cause}"))
    }

    pub fn busy(cause: &str) -> RequestError {
        RequestError::new(StatusCode::SERVICE_UNAVAILABLE, format_args!("{cause}; try again soon"))
    }

    pub fn into_response(self) -> Response {
        let kind = self.status.canonical_reason().unwrap_or_default().to_lowercase();
        let mut response = whole(TEXT, format!("{kind}: {}\n", self.cause));
        *response.status_mut() = self.status;
        let header = match self.status {
            StatusCode::METHOD_NOT_ALLOWED => Some((ALLOW, "GET, HEAD, OPTIONS")),
            StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, "5")),
            _ => None,
        };
        response
            .headers_mut()
            .extend(header.map(|(name, it)| (name, HeaderValue::from_static(it))));
        response
    }
}

impl From<Error> for RequestError {
    fn from(error: Error) -> RequestError {
        let status = match error.kind() {
            ErrorKind::InvalidArgument => StatusCode::BAD_REQUEST,
            ErrorKind::NoSuchGame => StatusCode::NOT_FOUND,
            ErrorKind::Cancelled => StatusCode::REQUEST_TIMEOUT,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        RequestError::new(status, error)
    }
}
