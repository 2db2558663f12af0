//! `p16._native`, the extension module under the Python package. It is private to that package:
//! what Python users see, with its defaults and its documentation, is in `python/p16`.

mod arrays;
mod fork;
mod game;
mod jobs;
mod planes;
mod query;
mod reports;
mod shard;
mod stream;

use std::io;

use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;

use p16_chess::error::{Error, ErrorKind};

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<game::Game>()?;
    module.add_class::<query::File>()?;
    module.add_class::<query::Query>()?;
    module.add_class::<stream::Table>()?;
    module.add_function(wrap_pyfunction!(query::filters, module)?)?;
    module.add_function(wrap_pyfunction!(query::hint, module)?)?;
    module.add_function(wrap_pyfunction!(reports::explore, module)?)?;
    module.add_function(wrap_pyfunction!(reports::stats, module)?)?;
    module.add_function(wrap_pyfunction!(reports::write, module)?)?;
    module.add_function(wrap_pyfunction!(reports::split, module)?)?;
    module.add_function(wrap_pyfunction!(reports::book, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::archives_at, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::catalog, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::index, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::verify, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::local_name, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::pack, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::repack, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::remove, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::unpack, module)?)
}

/// Text from a file or a path, with what a terminal would obey written as an escape like `\u{1b}`.
fn printable(text: &str) -> String {
    // `escape_debug` also escapes quotes and backslashes, which are harmless.
    text.escape_debug().to_string().replace("\\'", "'").replace("\\\"", "\"").replace("\\\\", "\\")
}

/// Passes a query's warning to Python's `warnings`. A worker thread stays silent, since the thread
/// that waits for it may hold the GIL.
fn warn(message: &str) {
    if rayon::current_thread_index().is_none() {
        Python::attach(|py| {
            let warnings = py.import("warnings");
            _ = warnings.and_then(|module| module.call_method1("warn", (printable(message),)));
        });
    }
}

/// Gives an error of a value the name of its argument.
fn named<T>(name: &str, value: &str, result: p16::Result<T>) -> PyResult<T> {
    result.map_err(|cause| PyValueError::new_err(format!("{name}={value:?}: {cause}")))
}

/// Raises an error as the built-in exception that fits it.
trait Raise<T> {
    fn raise(self) -> PyResult<T>;
}

impl<T> Raise<T> for Result<T, Error> {
    fn raise(self) -> PyResult<T> {
        self.map_err(|error| {
            let message = printable(&error.to_string());
            match error.kind() {
                ErrorKind::Io(kind @ io::ErrorKind::AlreadyExists) => {
                    io::Error::new(kind, format!("{message} (overwrite=True overwrites it)")).into()
                }
                ErrorKind::Io(kind) => io::Error::new(kind, message).into(),
                ErrorKind::BrokenStream => {
                    PyValueError::new_err(format!("{message}; partial=True packs what is there"))
                }
                ErrorKind::Busy => io::Error::new(io::ErrorKind::WouldBlock, message).into(),
                ErrorKind::NoSuchGame => PyIndexError::new_err(message),
                _ => PyValueError::new_err(message),
            }
        })
    }
}
