//! The fast path for games as the Lichess dumps write them. `tokenize` finds the tags, moves and
//! notes, and leaves the moves to be played later. `write` renders.

mod bare_pairs;
mod tags;
mod tokenize;
mod write;

pub use tags::TagScanner;
pub use tokenize::Tokenizer;
pub use write::LichessWriter;

use super::swar::ShortText;

/// The fast path takes games up to move 999.
const MAX_PLIES: usize = 2 * 999;

/// By ply, the number before the move: `1. `, ` 1... `, ` 2. `, ` 2... ` and so on.
static MOVE_NUMBERS: [ShortText; MAX_PLIES] = {
    let mut leads = [ShortText::EMPTY; MAX_PLIES];
    let mut ply = 0;
    while ply < MAX_PLIES {
        let mut lead = ShortText::new(if ply == 0 { b"" } else { b" " });
        let mut unit = 100;
        while unit > 0 {
            if ply / 2 + 1 >= unit {
                lead = lead.then(&[b'0' + ((ply / 2 + 1) / unit % 10) as u8]);
            }
            unit /= 10;
        }
        leads[ply] = lead.then(if ply % 2 == 0 { b". " } else { b"... " });
        ply += 1;
    }
    leads
};

const SPACE: ShortText = ShortText::new(b" ");
const OPEN_CLOCK: ShortText = ShortText::new(b" { [%clk");
const OPEN_EVAL: &[u8] = b" { [%eval ";
const THEN_CLOCK: ShortText = ShortText::new(b"] [%clk");
const CLOSE: ShortText = ShortText::new(b"] }");
