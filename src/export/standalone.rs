//! Renders a game so that it can stand between any two others: with no byte order mark, and with
//! an empty line at its end. Printed games and new archives both get their text from here.

use std::borrow::Cow;

use p16_chess::game::ParsedGame;
use p16_chess::game::style::LineEnd;
use p16_chess::pgn::{BYTE_ORDER_MARK, Renderer, count_lines};
use p16_codec::DecodeResult;

/// Appends a game's text. If the text has to change, it is the game that is changed, so that
/// what is appended is always the rendering of `game` as this leaves it.
pub fn render(
    game: &mut Cow<'_, ParsedGame>,
    renderer: &mut Renderer,
    out: &mut Vec<u8>,
) -> DecodeResult<()> {
    if game.tags.frame.text.starts_with(BYTE_ORDER_MARK) {
        remove_byte_order_mark(game.to_mut());
    }
    let start = out.len();
    renderer.render(game, out)?;
    let missing = missing_line_ends(&out[start..]);
    if missing > 0 {
        // The renderer turns line feeds into the game's line end, unless its ends are mixed.
        let is_mixed = game.style.choices.line_end == LineEnd::Lf && out[start..].contains(&b'\r');
        let line_end: &[u8] = if is_mixed { b"\r\n" } else { b"\n" };
        game.to_mut().style.trailer.extend(line_end.repeat(missing));
        out.truncate(start);
        renderer.render(game, out)?;
    }
    Ok(())
}

fn remove_byte_order_mark(game: &mut ParsedGame) {
    let frame = &mut game.tags.frame;
    frame.text.drain(..BYTE_ORDER_MARK.len());
    for slot in &mut frame.slots {
        for offset in [&mut slot.name_start, &mut slot.name_end, &mut slot.gap] {
            *offset = offset.saturating_sub(BYTE_ORDER_MARK.len() as u32);
        }
    }
}

/// How many more line ends a game's text needs, to end in an empty line.
fn missing_line_ends(text: &[u8]) -> usize {
    if text.ends_with(b"\n\n") {
        return 0;
    }
    let is_open_line = !matches!(text.last(), Some(b'\n' | b'\r'));
    let missing = 2usize.saturating_sub(count_lines(&text[text.trim_ascii_end().len()..]));
    missing.max(usize::from(is_open_line))
}
