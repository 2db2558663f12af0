//! Why a request failed, and whether and when to make it again.

use std::error::Error as _;
use std::fmt::Display;
use std::io;
use std::time::Duration;

use super::client::ClientSettings;

/// A failed request. Its message names neither the address nor anything in it.
#[derive(Clone, Debug)]
pub struct TransferError {
    pub kind: io::ErrorKind,
    pub cause: String,
    /// For a failure that may pass: how long the server asked to be left alone.
    pub retry_after: Option<Duration>,
}

impl TransferError {
    pub fn permanent(kind: io::ErrorKind, cause: impl Display) -> TransferError {
        TransferError { kind, cause: cause.to_string(), retry_after: None }
    }

    pub fn transient(kind: io::ErrorKind, cause: impl Display) -> TransferError {
        TransferError { retry_after: Some(Duration::ZERO), ..TransferError::permanent(kind, cause) }
    }

    /// The server does not keep to HTTP, or to what p16 needs of it.
    pub fn of_server(cause: impl Display) -> TransferError {
        TransferError::permanent(io::ErrorKind::InvalidData, cause)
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
}

impl Backoff {
    /// A try has got further than any before it.
    pub fn reset(&mut self) {
        *self = Backoff { failures: 0, has_connected: true };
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
        if self.failures > retries {
            if self.failures > 1 {
                failure.cause += &format!(" ({} tries)", self.failures);
            }
            return Err(failure);
        }
        let wait = doubled.max(asked).min(settings.longest_wait);
        let (cause, seconds) = (failure.cause, wait.as_secs_f32());
        settings.warnings.send(format_args!("{name}: {cause}; trying again in {seconds} s"));
        std::thread::sleep(wait);
        Ok(())
    }
}
