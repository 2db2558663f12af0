//! The tuned path for games as the Lichess dumps write them. Both halves work on eight bytes
//! of text at a time.

mod head;
mod lanes;
mod moves;
mod scan;
mod scanner;
mod write;

pub use head::HeadScanner;
pub use scanner::Scanner;
pub use write::Writer;

use super::swar::Short;

/// The tuned path takes games up to move 999.
const MAX_PLIES: usize = 2 * 999;

/// By ply, the number before the move: `1. `, ` 1... `, ` 2. `, ` 2... ` and so on.
static LEADS: [Short; MAX_PLIES] = {
    let mut leads = [Short::EMPTY; MAX_PLIES];
    let mut ply = 0;
    while ply < MAX_PLIES {
        let mut lead = Short::new(if ply == 0 { b"" } else { b" " });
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

const SPACE: Short = Short::new(b" ");
const OPEN_CLOCK: Short = Short::new(b" { [%clk");
const OPEN_EVAL: &[u8] = b" { [%eval ";
const THEN_CLOCK: Short = Short::new(b"] [%clk");
const CLOSE: Short = Short::new(b"] }");
