//! The permissions of an output file. It takes those of its folder, as any file does, unless one of
//! its sources was made private. Then only its owner, the system and the administrators may read it.

use std::fs::File;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::{
    GENERIC_READ, GENERIC_WRITE, HANDLE, INVALID_HANDLE_VALUE, LocalFree,
};
use windows_sys::Win32::Security::Authorization::{
    ConvertSecurityDescriptorToStringSecurityDescriptorW,
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetKernelObjectSecurity, PSECURITY_DESCRIPTOR, SECURITY_ATTRIBUTES,
    SetKernelObjectSecurity,
};
use windows_sys::Win32::Storage::FileSystem::{
    CreateFileW, FILE_FLAG_OPEN_REPARSE_POINT, FILE_SHARE_DELETE, FILE_SHARE_READ,
    FILE_SHARE_WRITE, OPEN_ALWAYS, ReOpenFile, WRITE_DAC,
};

use super::{check, wide};
use crate::sys::FileInfo;

const SHARE_ALL: u32 = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
/// Nothing is inherited, and the owner, the system and the administrators have all rights.
const OWNER_ALONE: &str = "D:P(A;;FA;;;OW)(A;;FA;;;SY)(A;;FA;;;BA)";

/// A file's access list, in the system's text form. It is empty on a file system that has none.
#[derive(Clone, Default, PartialEq)]
pub struct Permissions(String);

fn own(handle: HANDLE) -> io::Result<File> {
    check((handle != INVALID_HANDLE_VALUE).into())?;
    // SAFETY: the handle was just opened, and has no other owner.
    Ok(unsafe { File::from_raw_handle(handle) })
}

impl Permissions {
    pub fn of(file: &File) -> Permissions {
        // An access list has at most 64 KiB.
        let mut descriptor = vec![0_u64; 8200];
        let (place, room) = (descriptor.as_mut_ptr().cast(), size_of_val(&descriptor[..]) as u32);
        let (part, mut text, mut len) = (DACL_SECURITY_INFORMATION, null_mut(), 0);
        // SAFETY: the first call writes at most `room` bytes, and the second reads what it wrote.
        // That gives `len` letters, which are ours to free.
        unsafe {
            if GetKernelObjectSecurity(file.as_raw_handle(), part, place, room, &mut len) == 0
                || ConvertSecurityDescriptorToStringSecurityDescriptorW(
                    place,
                    SDDL_REVISION_1,
                    part,
                    &mut text,
                    &mut len,
                ) == 0
            {
                return Permissions::default();
            }
            let list = String::from_utf16_lossy(std::slice::from_raw_parts(text, len as usize));
            LocalFree(text.cast());
            Permissions(list.split('\0').next().unwrap_or_default().to_owned())
        }
    }

    /// Whether it refuses its folder's permissions, or denies somebody something.
    fn is_private(&self) -> bool {
        self.0.starts_with("D:P") || self.0.contains("(D;")
    }

    /// Runs `work` on the list in the form that the system's calls take.
    fn with_descriptor<T>(&self, work: impl FnOnce(PSECURITY_DESCRIPTOR) -> T) -> io::Result<T> {
        let text: Vec<u16> = self.0.encode_utf16().chain([0]).collect();
        let mut descriptor = null_mut();
        // SAFETY: the text ends in a zero.
        check(unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                text.as_ptr(),
                SDDL_REVISION_1,
                &mut descriptor,
                null_mut(),
            )
        })?;
        let result = work(descriptor);
        // SAFETY: the call above allocated it for us.
        unsafe { LocalFree(descriptor) };
        Ok(result)
    }
}

#[derive(Clone)]
pub struct AccessLimit {
    /// The permissions of the private sources.
    private: Vec<Permissions>,
}

impl AccessLimit {
    pub fn of<'a>(files: impl Iterator<Item = &'a FileInfo>) -> AccessLimit {
        let permissions = files.filter(|file| file.is_file).map(|file| &file.permissions);
        AccessLimit { private: permissions.filter(|it| it.is_private()).cloned().collect() }
    }

    pub fn private() -> AccessLimit {
        AccessLimit { private: vec![Permissions(OWNER_ALONE.to_owned())] }
    }

    pub fn open(&self, path: &Path) -> io::Result<File> {
        let path = wide(path)?;
        let create = |descriptor| {
            let security = SECURITY_ATTRIBUTES {
                nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
                lpSecurityDescriptor: descriptor,
                bInheritHandle: 0,
            };
            let (rights, flags) = (GENERIC_READ | GENERIC_WRITE, FILE_FLAG_OPEN_REPARSE_POINT);
            // SAFETY: the path ends in a zero, and the descriptor is valid or null.
            own(unsafe {
                CreateFileW(
                    path.as_ptr(),
                    rights,
                    SHARE_ALL,
                    &security,
                    OPEN_ALWAYS,
                    flags,
                    null_mut(),
                )
            })
        };
        let file = match self.private.is_empty() {
            true => create(null_mut())?,
            false => Permissions(OWNER_ALONE.to_owned()).with_descriptor(create)??,
        };
        if file.metadata()?.is_symlink() {
            return Err(io::Error::other("a link is in the way"));
        }
        Ok(file)
    }

    pub fn allows(&self, file: &FileInfo) -> bool {
        // The system may add flags before the list.
        let list = OWNER_ALONE.trim_start_matches("D:P");
        self.private.is_empty()
            || file.permissions.is_private() && file.permissions.0.ends_with(list)
    }

    pub fn share_with_group(&self, _: &File) {}

    /// It copies the access list, unless a private source has another.
    pub fn copy_permissions(&self, original: &FileInfo, file: &File) {
        let wanted = &original.permissions;
        if *wanted == Permissions::of(file) || self.private.iter().any(|source| source != wanted) {
            return;
        }
        // SAFETY: the handle is open.
        let Ok(file) = own(unsafe { ReOpenFile(file.as_raw_handle(), WRITE_DAC, SHARE_ALL, 0) })
        else {
            return;
        };
        // SAFETY: the handle is open, and the descriptor is valid during the call.
        _ = wanted.with_descriptor(|descriptor| unsafe {
            SetKernelObjectSecurity(file.as_raw_handle(), DACL_SECURITY_INFORMATION, descriptor)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_private_if_it_inherits_nothing_or_denies_something() {
        for (list, is_private) in [
            ("", false),
            ("D:AI(A;ID;FA;;;SY)(A;ID;0x1200a9;;;BU)", false),
            ("D:PAI(A;;FA;;;SY)", true),
            ("D:AI(D;;FR;;;BG)(A;ID;FA;;;SY)", true),
        ] {
            assert_eq!(Permissions(list.to_owned()).is_private(), is_private, "{list}");
        }
    }

    #[test]
    fn a_private_file_is_not_readable_by_everyone() {
        let folder = tempfile::tempdir().unwrap();
        let file = AccessLimit::private().open(&folder.path().join("x")).unwrap();
        let Permissions(list) = Permissions::of(&file);
        assert!(
            list.contains(";SY)") && !list.contains(";WD)") && !list.contains(";BU)"),
            "{list}"
        );
    }
}
