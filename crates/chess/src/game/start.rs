//! Reads a game's variant and first position from its tags. An archive stores what was read,
//! so what is learned here leaves old archives as they are.

use super::{TagSection, excerpt};
use crate::rules::{AnyPosition, Start, Variant};

/// Takes the start from a game's tags, and returns its position or why it has none.
pub fn read_start(start: &mut Start, tags: &TagSection) -> Result<AnyPosition, String> {
    let name = tags.find_in_any_case(b"Variant");
    start.variant = name.map_or(Variant::Standard, variant_named);
    start.fen.clear();
    start.fen.extend_from_slice(tags.find_in_any_case(b"FEN").unwrap_or_default().trim_ascii());
    if start.variant == Variant::Unknown {
        return Err(format!("unknown variant \"{}\"", excerpt(name.unwrap_or_default())));
    }
    let position = start.position().or_else(|| {
        let repaired = Start { variant: start.variant, fen: fen_of_epd(&start.fen)? };
        repaired.position().inspect(|_| *start = repaired)
    });
    let position = position.ok_or_else(|| format!("bad FEN \"{}\"", excerpt(&start.fen)))?;
    // The rules fall back on Chess960 where only that allows the castling rights.
    if let (Variant::Standard, AnyPosition::Variant(rules)) = (start.variant, &position)
        && rules.castles_as_chess960()
    {
        start.variant = Variant::Chess960;
    }
    Ok(position)
}

/// Also reads names such as `Atomic960`. The FEN shows the shuffled start, so the rules are
/// those of the variant itself.
fn variant_named(name: &[u8]) -> Variant {
    const SHUFFLED: [&str; 6] = ["chess960", "960", "fischerrandom", "fischerandom", "dfrc", "frc"];
    let known = Variant::from_name(name);
    if known != Variant::Unknown {
        return known;
    }
    let mut name = String::from_utf8_lossy(name).to_lowercase();
    name.retain(char::is_alphanumeric);
    let rest = SHUFFLED.iter().find_map(|it| name.strip_suffix(it).or(name.strip_prefix(it)));
    match rest.map_or(Variant::Unknown, |rest| Variant::from_name(rest.as_bytes())) {
        Variant::Standard => Variant::Chess960,
        variant => variant,
    }
}

/// The FEN of a position that is followed by EPD operations, such as `hmvc 0; fmvn 2; bm Nf3;`.
fn fen_of_epd(epd: &[u8]) -> Option<Vec<u8>> {
    const POSITION_FIELDS: usize = 4;
    let epd = String::from_utf8_lossy(epd);
    let fields: Vec<&str> = epd.split([' ', '\t', ';']).filter(|it| !it.is_empty()).collect();
    let (position, rest) = fields.split_at_checked(POSITION_FIELDS)?;
    let is_counter = |field: &&str| field.starts_with(|it: char| it.is_ascii_digit() || it == '+');
    let mut counters: Vec<&str> = rest.iter().copied().take_while(is_counter).collect();
    if counters.is_empty() {
        let operand = |opcode| rest.iter().copied().skip_while(|&field| field != opcode).nth(1);
        counters = vec![operand("hmvc").unwrap_or("0"), operand("fmvn").unwrap_or("1")];
    }
    Some([position, &counters].concat().join(" ").into_bytes())
}
