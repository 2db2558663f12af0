//! The permissions of an output file: nobody may read it who could not read all of its sources.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use crate::sys::FileInfo;

// The bits of a file's mode.
const OWNER_READ_WRITE: u32 = 0o600;
const GROUP_READ: u32 = 0o040;
const GROUP_ALL: u32 = 0o070;
const OTHERS_READ: u32 = 0o004;
const OTHERS_ALL: u32 = 0o007;
const OWNER_ALL: u32 = 0o700;
const NO_EXECUTE: u32 = 0o666;

/// The permissions of the files that an output is made from, and of the one that it replaces.
#[derive(Clone)]
pub struct AccessLimit {
    sources: Vec<Permissions>,
}

#[derive(Clone)]
pub struct Permissions {
    pub mode: u32,
    pub owner: u32,
    pub group: u32,
}

impl AccessLimit {
    /// Pipes and devices set no limit.
    pub fn of<'a>(files: impl Iterator<Item = &'a FileInfo>) -> AccessLimit {
        let files = files.filter(|file| file.is_file);
        AccessLimit { sources: files.map(|file| file.permissions.clone()).collect() }
    }

    /// For a file that only its owner may read.
    pub fn private() -> AccessLimit {
        AccessLimit { sources: vec![Permissions { mode: OWNER_READ_WRITE, owner: 0, group: 0 }] }
    }

    /// The mode bits that a file may have if it belongs to `group`, or to an unknown group.
    fn allowed_mode(&self, group: Option<u32>) -> u32 {
        let allowed = |source: &Permissions| {
            let group_reads = source.mode & GROUP_READ != 0;
            let others_read = source.mode & OTHERS_READ != 0;
            let is_same_group = group == Some(source.group);
            match (group_reads, others_read) {
                (true, true) => OWNER_ALL | GROUP_ALL | OTHERS_ALL,
                (true, false) if is_same_group => OWNER_ALL | GROUP_ALL,
                (false, true) if is_same_group => OWNER_ALL | OTHERS_ALL,
                _ => OWNER_ALL,
            }
        };
        self.sources.iter().map(allowed).fold(OWNER_ALL | GROUP_ALL | OTHERS_ALL, |a, b| a & b)
    }

    /// Opens a file of p16's own for reading and writing, or creates it with a mode that is safe in
    /// any group. A link is refused.
    pub fn open(&self, path: &Path) -> io::Result<File> {
        let mode = self.allowed_mode(None) & NO_EXECUTE | OWNER_READ_WRITE;
        let mut options = File::options();
        options.read(true).write(true).create(true).mode(mode);
        options.custom_flags(libc::O_NOFOLLOW).open(path)
    }

    pub fn allows(&self, file: &FileInfo) -> bool {
        let Permissions { mode, group, .. } = file.permissions;
        mode & (GROUP_READ | OTHERS_READ) & !self.allowed_mode(Some(group)) == 0
    }

    /// If the sources are private to one group, lets that group read the file too.
    /// On failure the file just stays more private.
    pub fn share_with_group(&self, file: &File) {
        let Some(private) = self.sources.iter().find(|source| source.mode & OTHERS_READ == 0)
        else {
            return;
        };
        if self.allowed_mode(Some(private.group)) & GROUP_READ != 0
            && fchown(file, None, Some(private.group)).is_ok()
        {
            _ = file.set_permissions(fs::Permissions::from_mode(OWNER_READ_WRITE | GROUP_READ));
        }
    }

    /// Gives a file the owner, group and mode of another, as far as this limit and the system
    /// allow. Some file systems have none of them, so failure is no error.
    pub fn copy_permissions(&self, original: &FileInfo, file: &File) {
        let original = &original.permissions;
        // While the group changes, the mode must be safe for both groups.
        _ = file.set_permissions(fs::Permissions::from_mode(OWNER_READ_WRITE));
        _ = fchown(file, None, Some(original.group));
        let group = file.metadata().ok().map(|file| file.gid());
        _ = file
            .set_permissions(fs::Permissions::from_mode(original.mode & self.allowed_mode(group)));
        _ = fchown(file, Some(original.owner), None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_groups_rights_do_not_pass_to_another_group() {
        let limit = |mode| AccessLimit { sources: vec![Permissions { mode, owner: 1, group: 1 }] };
        for (mode, same, other) in
            [(0o644, 0o777, 0o777), (0o640, 0o770, 0o700), (0o604, 0o707, 0o700)]
        {
            assert_eq!(limit(mode).allowed_mode(Some(1)), same);
            assert_eq!(limit(mode).allowed_mode(Some(2)), other);
        }
    }
}
