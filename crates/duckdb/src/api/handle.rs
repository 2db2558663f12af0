//! Calls into DuckDB, and the handles, texts and errors that pass between it and Rust.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use libduckdb_sys::v2::*;

use crate::{Result, SqlError};

/// Calls a function of the API, whose last argument is the place for an error.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {{
        let mut error = std::ptr::null_mut();
        // SAFETY: the handles are live, as the module says, and the pointers are to live values.
        let code = unsafe { $function($($argument,)* &mut error) };
        $crate::api::handle::check(code, error)
    }};
}

/// Like `call!`, for a function that writes its result through the argument before the error.
macro_rules! get {
    ($function:ident($($argument:expr),*)) => {{
        let mut result = std::mem::MaybeUninit::uninit();
        $crate::api::handle::call!($function($($argument,)* result.as_mut_ptr())).map(|()| {
            // SAFETY: a call that succeeds has written its result.
            unsafe { result.assume_init() }
        })
    }};
}

pub(super) use {call, get};

pub fn check(code: DUCKDB_V2_ERROR, error: duckdb_v2_error_info_handle) -> Result<()> {
    if code == DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_NONE {
        return Ok(());
    }
    let (error, mut message) = (Owned(error, duckdb_v2_error_info_destroy), lend(""));
    // SAFETY: DuckDB made this error, and leaves `message` as it is if it has no text.
    unsafe { duckdb_v2_error_info_get_text(error.0, &mut message) };
    Err(SqlError(copy(message)))
}

/// A handle, and the function that destroys it when it is dropped.
pub struct Owned<T>(pub *mut T, pub unsafe extern "C" fn(*mut *mut T) -> DUCKDB_V2_ERROR);

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: nothing else owns the handle, and every such function accepts null.
        unsafe { self.1(&mut self.0) };
    }
}

/// A text for DuckDB to read during one call.
pub fn lend(text: &str) -> duckdb_v2_str {
    duckdb_v2_str { ptr: text.as_ptr().cast(), len: text.len() as u64 }
}

/// A text that DuckDB lends for as long as its handle lives.
pub fn copy(text: duckdb_v2_str) -> String {
    if text.len == 0 {
        return String::new();
    }
    // SAFETY: DuckDB gives that many bytes, and the caller still holds their handle.
    let bytes = unsafe { std::slice::from_raw_parts(text.ptr.cast(), text.len as usize) };
    String::from_utf8_lossy(bytes).into_owned()
}

/// Gives a value to DuckDB, which drops it when the query is over.
pub fn give<T>(value: T) -> duckdb_v2_opaque {
    unsafe extern "C" fn destroy<T>(value: *mut c_void) {
        // SAFETY: DuckDB calls this once, with the pointer that `give` made.
        drop(unsafe { Box::from_raw(value.cast::<T>()) });
    }
    duckdb_v2_opaque {
        ptr: Box::into_raw(Box::new(value)).cast(),
        destroy: Some(destroy::<T>),
        equals: None,
    }
}

/// Text from a file or a path, with what a terminal would obey written as an escape like `\u{1b}`.
pub fn printable(text: &str) -> String {
    let shown = |it: char| if it.is_control() { it.escape_debug().to_string() } else { it.into() };
    text.chars().map(shown).collect()
}

/// Runs the body of a callback, and reports its error or its panic as an SQL error.
///
/// # Safety
/// `error` must be the place for an error that DuckDB gave to the callback.
pub unsafe fn guard(error: *mut duckdb_v2_error_info_handle, body: impl FnOnce() -> Result<()>) {
    let message = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return,
        Ok(Err(SqlError(message))) => format!("p16: {}", printable(&message)),
        Err(_) => "p16: an internal error stopped the query".to_owned(),
    };
    // SAFETY: the caller vouches for `error`, and DuckDB copies the text.
    unsafe {
        duckdb_v2_error_info_set_code(*error, DUCKDB_V2_ERROR::DUCKDB_V2_ERROR_INPUT_INVALID);
        duckdb_v2_error_info_set_text(*error, &lend(&message));
    }
}
