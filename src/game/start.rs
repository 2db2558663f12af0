//! Reads a game's variant and first position from its tags.

use super::{TagSection, excerpt};
use crate::rules::{AnyPosition, Start, Variant};

/// Takes the start from a game's tags, and returns its position or why it has none.
pub fn read_start(start: &mut Start, head: &TagSection) -> Result<AnyPosition, String> {
    let name = head.find_in_any_case(b"Variant");
    start.variant = name.map_or(Variant::Standard, Variant::from_name);
    start.fen.clear();
    start.fen.extend_from_slice(head.find_in_any_case(b"FEN").unwrap_or_default().trim_ascii());
    if start.variant == Variant::Unknown {
        return Err(format!("unknown variant \"{}\"", excerpt(name.unwrap_or_default())));
    }
    start.position().ok_or_else(|| format!("bad FEN \"{}\"", excerpt(&start.fen)))
}
