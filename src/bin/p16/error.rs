//! Why a command did not succeed: a line for people, and an exit status.
//! The library's messages name no flag, so advice on flags is added here.

use std::fmt::{self, Display};
use std::io;

use p16::ErrorKind;

/// The failure of a command, or of its work on one input.
pub struct CommandError {
    kind: ErrorKind,
    message: String,
}

pub type CommandResult = Result<(), CommandError>;

pub fn usage<T>(message: impl Display) -> Result<T, CommandError> {
    Err(CommandError::new(ErrorKind::InvalidArgument, message))
}

/// Turns the library's error into a usage error that names the flag and its value.
pub fn blame_flag<T>(name: &str, value: &str, result: p16::Result<T>) -> Result<T, CommandError> {
    result.or_else(|cause| usage(format_args!("--{name} {value:?}: {cause}")))
}

impl CommandError {
    pub fn new(kind: ErrorKind, message: impl Display) -> CommandError {
        CommandError { kind, message: message.to_string() }
    }

    /// One that the command has told of in its own way, and that only sets the exit status.
    #[cfg(feature = "remote")]
    pub fn reported(kind: ErrorKind) -> CommandError {
        CommandError::new(kind, "")
    }

    pub fn is_reported(&self) -> bool {
        self.message.is_empty()
    }

    /// A system call's error, without its number, and the name of the file concerned.
    pub fn system(name: impl Display, error: &io::Error) -> CommandError {
        let cause = error.to_string();
        let cause = cause.split(" (os error").next().unwrap_or_default();
        CommandError::new(ErrorKind::Io(error.kind()), format_args!("{name}: {cause}"))
    }

    /// An error of `pack`, which alone has flags for broken downloads and for appending.
    /// It `is_upkeep` with `--rm` or `--skip-existing`, where the user may have meant to append.
    pub fn of_packing(error: p16::Error, is_upkeep: bool) -> CommandError {
        match error.kind() {
            kind @ ErrorKind::Io(io::ErrorKind::AlreadyExists) if is_upkeep => CommandError::new(
                kind,
                format_args!("{error} (--append with -o adds to it, and -f overwrites it)"),
            ),
            kind @ ErrorKind::BrokenStream => {
                CommandError::new(kind, format_args!("{error}; --partial packs what is there"))
            }
            _ => error.into(),
        }
    }

    /// The exit status, or none if the run is to end quietly.
    pub fn status(&self) -> Option<u8> {
        match self.kind {
            ErrorKind::Io(io::ErrorKind::BrokenPipe) | ErrorKind::Cancelled => None,
            ErrorKind::InvalidArgument => Some(2),
            ErrorKind::Damaged => Some(3),
            ErrorKind::Busy => Some(75),
            _ => Some(1),
        }
    }
}

impl From<p16::Error> for CommandError {
    fn from(error: p16::Error) -> CommandError {
        match error.kind() {
            kind @ ErrorKind::Io(io::ErrorKind::AlreadyExists) => {
                CommandError::new(kind, format_args!("{error} (-f overwrites it)"))
            }
            kind => CommandError::new(kind, error),
        }
    }
}

impl Display for CommandError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
