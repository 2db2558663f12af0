//! Why a request failed, and whether and when to make it again.

use std::error::Error as _;
use std::fmt::Display;
use std::io;
use std::time::{Duration, Instant};

use super::client::ClientSettings;

/// A reader of ranges gives up if a server asks it to wait longer than this.
pub const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(120);

/// A failed request. Its message names neither the address nor anything in it.
#[derive(Clone, Debug)]
pub struct TransferError {
    pub kind: io::ErrorKind,
    pub cause: String,
    /// For a failure that may pass: how long the server asked to be left alone.
    pub retry_after: Option<Duration>,
    /// Whether the server has said that it gets too many requests.
    pub is_overload: bool,
}

impl TransferError {
    pub fn permanent(kind: io::ErrorKind, cause: impl Display) -> TransferError {
        TransferError { kind, cause: cause.to_string(), retry_after: None, is_overload: false }
    }

    pub fn transient(kind: io::ErrorKind, cause: impl Display) -> TransferError {
        TransferError { retry_after: Some(Duration::ZERO), ..TransferError::permanent(kind, cause) }
    }

    /// The server does not keep to HTTP, or to what p16 needs of it.
    pub fn of_server(cause: impl Display) -> TransferError {
        TransferError::permanent(io::ErrorKind::InvalidData, cause)
    }

    /// Whether a place that a redirect led to may have stopped working for good.
    pub fn may_be_expiry(&self) -> bool {
        self.retry_after.is_none() || self.kind == io::ErrorKind::ConnectionRefused
    }

    pub fn timed_out() -> TransferError {
        TransferError::transient(io::ErrorKind::TimedOut, "timed out")
    }

    pub fn cut_short(place: impl Display) -> TransferError {
        TransferError::transient(
            io::ErrorKind::ConnectionAborted,
            format_args!("cut short {place}"),
        )
    }
}

impl From<reqwest::Error> for TransferError {
    fn from(error: reqwest::Error) -> TransferError {
        if error.is_timeout() {
            return TransferError::timed_out();
        }
        let error = error.without_url();
        // The innermost error says what happened. The others say only who passed it on.
        let innermost = std::iter::successors(error.source(), |&it| it.source()).last();
        let cause = innermost.map_or(error.to_string(), ToString::to_string);
        let cause = cause.split(" (os error").next().unwrap_or_default();
        if innermost.is_some_and(is_tls_error) || error.is_builder() {
            let advice = match cause.contains("UnknownIssuer") {
                true => "; SSL_CERT_FILE names the certificates to trust",
                false => "",
            };
            TransferError::of_server(format_args!("{cause}{advice}"))
        } else if error.is_connect() {
            let cause = format_args!("cannot connect: {cause}");
            TransferError::transient(io::ErrorKind::ConnectionRefused, cause)
        } else {
            TransferError::transient(io::ErrorKind::ConnectionAborted, cause)
        }
    }
}

/// `io::Error::source` skips the error that it wraps, so that one is looked for by hand.
fn is_tls_error(error: &(dyn std::error::Error + 'static)) -> bool {
    let wrapped = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
    error.is::<rustls::Error>() || wrapped.is_some_and(|inner| is_tls_error(inner))
}

impl From<TransferError> for io::Error {
    fn from(failure: TransferError) -> io::Error {
        io::Error::new(failure.kind, failure.cause)
    }
}

/// The failures in a row of the requests for one file.
#[derive(Default)]
pub struct Backoff {
    failures: u32,
    /// Whether any try has brought data.
    has_connected: bool,
    /// When the server first said that it is overloaded.
    started: Option<Instant>,
    /// How many of the failures were an overloaded server's, and so do not use up the retries.
    overloads: u32,
}

impl Backoff {
    /// A try has got further than any before it.
    pub fn reset(&mut self) {
        *self = Backoff { has_connected: true, ..Backoff::default() };
    }

    /// Sleeps until the next try is due, or gives the failure back if there is to be none.
    pub fn wait(
        &mut self,
        settings: &ClientSettings,
        name: &str,
        mut failure: TransferError,
    ) -> Result<(), TransferError> {
        let Some(asked) = failure.retry_after else { return Err(failure) };
        let is_unreachable =
            failure.kind == io::ErrorKind::ConnectionRefused && !self.has_connected;
        let retries = if is_unreachable { settings.first_retries } else { settings.retries };
        let doubled = settings.first_wait.saturating_mul(2_u32.saturating_pow(self.failures));
        self.failures += 1;
        let is_patient = failure.is_overload
            && self.started.get_or_insert_with(Instant::now).elapsed() < settings.patience;
        self.overloads += u32::from(is_patient);
        let is_out_of_patience = failure.is_overload && !is_patient && !settings.patience.is_zero();
        if asked > settings.longest_asked_wait {
            failure.cause += &format!(", and the server asks for a wait of {} s", asked.as_secs());
            return Err(failure);
        }
        if self.failures - self.overloads > retries || is_out_of_patience {
            if self.failures > 1 {
                failure.cause += &format!(" ({} tries)", self.failures);
            }
            return Err(failure);
        }
        // Up to a half more, so that requests which failed together do not come back together.
        let jitter = 1.0 + fastrand::f64() / 2.0;
        let wait = doubled.min(settings.longest_wait).mul_f64(jitter).max(asked);
        let (cause, seconds) = (failure.cause, wait.as_secs_f32());
        settings.warnings.send(format_args!("{name}: {cause}; trying again in {seconds:.1} s"));
        std::thread::sleep(wait);
        Ok(())
    }
}
