//! A second, independent reading of an archive's games, by pgn-reader and shakmaty.

/// What a cross-check found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrossChecked {
    /// The totals of the archive.
    pub info: crate::Info,
}
