//! Lets `skip_existing` pass over a large input without reading it. An extended attribute on the
//! archive says that exactly these versions of these inputs were found in exactly this archive.
//! It is only a shortcut: where it is missing or does not fit, all of the text is compared.

use std::fs::File;
use std::path::Path;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::packed::Packed;
use super::snapshot::{InputIdentity, InputSnapshot};
use crate::storage::{Output, Version};
use crate::sys;
use p16_chess::error::Result;
use p16_read::ArchiveReader;

const ATTRIBUTE: &str = "user.p16.origin";
/// Less text than this is compared in a moment.
const MARKED_BYTES: u64 = 64 << 20;

#[derive(PartialEq, Serialize, Deserialize)]
pub struct OriginMark {
    /// A hash of the archive's fingerprint and of the inputs' identities.
    pairing: u128,
    /// The SHA-256 of the download, if it was hashed.
    sha256: Option<[u8; 32]>,
}

impl OriginMark {
    /// `version` is that of a download that is the only input. `None` if the archive is small, or
    /// if an input could change unnoticed.
    pub fn new(
        archive: &ArchiveReader,
        inputs: &[InputSnapshot],
        version: Option<&Version>,
        sha256: Option<[u8; 32]>,
    ) -> Result<Option<OriginMark>> {
        let identities: Option<Vec<InputIdentity>> =
            inputs.iter().map(|it| it.identity()).collect();
        let is_known = |input: &InputSnapshot| input.metadata.is_some() || version.is_some();
        if archive.info().source_bytes < MARKED_BYTES || !inputs.iter().all(is_known) {
            return Ok(None);
        }
        let pairing = serde_json::to_vec(&(archive.fingerprint()?, identities, version));
        Ok(pairing.ok().map(|json| OriginMark { pairing: XxHash3_128::oneshot(&json), sha256 }))
    }

    /// Marks the finished archive in an output as that of the inputs.
    pub fn leave_on_output(
        output: &mut Output,
        inputs: &[InputSnapshot],
        version: Option<&Version>,
        packed: &Packed,
    ) -> Result<()> {
        if output.is_file()
            && packed.info.source_bytes >= MARKED_BYTES
            && let Some(mark) =
                OriginMark::new(&output.just_written()?, inputs, version, packed.sha256)?
        {
            mark.leave_on(output.partial_file()?);
        }
        Ok(())
    }

    pub fn leave_on(&self, archive: &File) {
        sys::set_attribute(archive, ATTRIBUTE, &serde_json::to_vec(self).unwrap_or_default());
    }

    /// Whether an archive has this mark. If this one has no SHA-256, the archive's may have any.
    pub fn is_on(&self, archive: &Path) -> bool {
        serde_json::from_slice(&sys::attribute(archive, ATTRIBUTE)).is_ok_and(
            |found: OriginMark| {
                found.pairing == self.pairing
                    && (self.sha256.is_none() || self.sha256 == found.sha256)
            },
        )
    }
}
