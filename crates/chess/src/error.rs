//! The one error type of the library. Its message names the file, the place and the cause.

use std::fmt::Display;
use std::io;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system refused to read or write, for this reason. An output that exists, and may not
    /// be overwritten, gives [`io::ErrorKind::AlreadyExists`].
    Io(io::ErrorKind),
    /// An argument makes no sense, alone or beside another.
    InvalidArgument,
    /// An input is not what was asked for, is past a limit, or changed while it was read.
    BadInput,
    /// A compressed input is cut short or corrupt.
    BrokenStream,
    /// The file is not a p16 archive.
    NotArchive,
    /// The archive needs a later version of p16.
    Unsupported,
    /// The archive is damaged or cut short.
    Damaged,
    /// The archive does not hold the text that it was compared with.
    Mismatch,
    /// The archive has no such game.
    NoSuchGame,
    /// Another run is writing the same output.
    Busy,
    /// The progress callback asked to stop.
    Cancelled,
}

/// Why a job failed, in one line that is fit to show to a user. It names no flag or keyword, so
/// each program adds its own advice by the [`ErrorKind`]. The wording may change.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// These functions make errors inside p16, and are not part of its API.
#[doc(hidden)]
impl Error {
    pub fn new(kind: ErrorKind, message: impl Display) -> Error {
        // File names may hold line ends, and a message is one line.
        Error { kind, message: message.to_string().replace(char::is_control, "\u{FFFD}") }
    }

    pub fn at(kind: ErrorKind, place: impl Display, cause: impl Display) -> Error {
        Error::new(kind, format_args!("{place}: {cause}"))
    }

    pub fn argument(message: impl Display) -> Error {
        Error::new(ErrorKind::InvalidArgument, message)
    }

    pub fn io(place: impl Display, error: &io::Error) -> Error {
        let cause = error.to_string();
        let cause = cause.split(" (os error").next().unwrap_or_default();
        Error::at(ErrorKind::Io(error.kind()), place, cause)
    }
}

/// Names the file in the result of a system call.
pub trait At<T> {
    fn at(self, place: impl Display) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|error| Error::io(place, &error))
    }
}
