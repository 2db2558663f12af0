//! The standard streams, pipes and the console. Pipes and files get every byte as it is.

use std::fs::File;
use std::io::{self, Write};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::path::{Component, Path, Prefix};
use std::ptr::null;

use windows_sys::Win32::System::Console::{GetConsoleMode, WriteConsoleW};

use super::check;

/// A console takes only so much at once.
const CONSOLE_BYTES: usize = 8 << 10;

pub fn stdin() -> io::Result<File> {
    io::stdin().as_handle().try_clone_to_owned().map(File::from)
}

pub fn stdout() -> io::Result<File> {
    io::stdout().as_handle().try_clone_to_owned().map(File::from)
}

/// A console would read bytes in its own code page, so it is given letters.
pub fn write_to_stream(mut stream: &File, bytes: &[u8]) -> io::Result<usize> {
    let handle = stream.as_raw_handle();
    // SAFETY: the handle is open. The call fails unless it is a console's.
    if bytes.is_empty() || unsafe { GetConsoleMode(handle, &mut 0) } == 0 {
        return stream.write(bytes);
    }
    let starts_letter = |&at: &usize| bytes.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
    let len = (bytes.len().min(CONSOLE_BYTES)..).find(starts_letter).unwrap_or(bytes.len());
    let text: Vec<u16> = String::from_utf8_lossy(&bytes[..len]).encode_utf16().collect();
    let mut rest = &text[..];
    while !rest.is_empty() {
        let mut written = 0;
        // SAFETY: the handle is open, and the call reads no more than `rest` holds.
        check(unsafe {
            WriteConsoleW(handle, rest.as_ptr(), rest.len() as u32, &mut written, null())
        })?;
        rest = &rest[written as usize..];
    }
    Ok(len)
}

/// Whether a path leads to a device or a pipe, as `NUL` and `\\.\pipe\games` do.
pub fn names_descriptor(path: &Path) -> bool {
    std::path::absolute(path).is_ok_and(|path| match path.components().next() {
        Some(Component::Prefix(prefix)) => {
            matches!(prefix.kind(), Prefix::DeviceNS(name) if !name.to_string_lossy().ends_with(':'))
        }
        _ => false,
    })
}

/// The size of a pipe is up to the program that makes it.
pub fn widen_pipe(_: &File) {}
