//! Gives a file its final name, also while others have the file of that name open.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
use windows_sys::Win32::Storage::FileSystem::{MOVEFILE_WRITE_THROUGH, MoveFileExW};

use super::{check, has_code, wide};

/// A virus scanner may hold a new file for a moment.
const PAUSES_MILLIS: [u64; 4] = [10, 50, 250, 1000];

fn is_in_use(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied || has_code(error, ERROR_SHARING_VIOLATION)
}

fn patiently(mut rename: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    for pause in PAUSES_MILLIS {
        match rename() {
            Err(error) if is_in_use(&error) => std::thread::sleep(Duration::from_millis(pause)),
            renamed => return renamed,
        }
    }
    rename()
}

fn rename_to_free_name(from: &Path, to: &Path) -> io::Result<()> {
    let (from, to) = (wide(from)?, wide(to)?);
    // SAFETY: both paths end in a zero.
    check(unsafe { MoveFileExW(from.as_ptr(), to.as_ptr(), MOVEFILE_WRITE_THROUGH) })
}

pub fn rename_unless_taken(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| rename_to_free_name(from, to))
}

/// Where the old file is between the two steps of a replacement.
fn aside(target: &Path) -> PathBuf {
    target.with_added_extension("p16-replaced")
}

/// NTFS replaces an open file in one step. FAT and network shares do not, so there the old file
/// steps aside first.
pub fn replace(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| match fs::rename(from, to) {
        Err(error) if is_in_use(&error) && to.is_file() => {
            mend_replacement(to)?;
            rename_to_free_name(to, &aside(to))?;
            let renamed = rename_to_free_name(from, to);
            renamed.and(mend_replacement(to))
        }
        renamed => renamed,
    })
}

/// Puts an old file back if no new one took its name, and else deletes it.
pub fn mend_replacement(target: &Path) -> io::Result<()> {
    let old = aside(target);
    match rename_to_free_name(&old, target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(_) if target.exists() => {
            // An open file keeps its name until it is closed, so it gets one that is not needed again.
            let unique = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ());
            let unused = old.with_added_extension(format!("{unique:x}"));
            _ = rename_to_free_name(&old, &unused).and_then(|()| fs::remove_file(unused));
            Ok(())
        }
        restored => restored,
    }
}
