//! A bare game's words, each explained field by field.

use p16_chess::game::bare;
use p16_chess::word::{Check, Header, Layout, MARK_SHIFT, SanWord, Word};
use p16_read::Game;

fn squares_fields(bits: u16, promotes: bool) -> String {
    let word = Word::from_bits(bits);
    let promotion = if promotes { word.promotion_field().name() } else { "none" };
    format!("from={} to={} promotion={promotion}", word.from(), word.to())
}

fn san_fields(SanWord { color, role, to, promotion, origin, check }: SanWord) -> String {
    let color = color.name();
    let piece = role.name();
    let promotion = promotion.map_or("none", |role| role.name());
    let check = match check {
        Check::None => "none",
        Check::Plain => "check",
        Check::Mate => "mate",
    };
    format!("colour={color} piece={piece} to={to} k={origin} promotion={promotion} check={check}")
}

/// Appends a line for each word. A bare file must be able to hold the game.
pub fn write(game: &Game, layout: Layout, out: &mut Vec<u8>) {
    let mut bytes = Vec::new();
    bare::write(&game.parsed, layout, &mut bytes);
    let mut words = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair));
    let bits = words.next().unwrap_or_default();
    let Header { plies, outcome } = Header::from_bits(bits);
    let header = format!("game {}", game.number);
    out.extend(
        format!("{bits:04X}  {header:<14} plies={plies} result={}\n", outcome.as_str()).bytes(),
    );
    for (ply, (bits, san)) in words.zip(game.san()).enumerate() {
        let fields = match layout {
            Layout::San => SanWord::from_bits(bits).map(san_fields).unwrap_or_default(),
            _ => squares_fields(bits, san.contains('=')),
        };
        let mark = layout.glyphs()[usize::from(bits >> MARK_SHIFT)];
        let text = format!("{}{} {san}{mark}", ply / 2 + 1, [".", "..."][ply % 2]);
        let mark = if mark.is_empty() { "none" } else { mark };
        out.extend(format!("{bits:04X}  {text:<14} {fields} mark={mark}\n").bytes());
    }
}
