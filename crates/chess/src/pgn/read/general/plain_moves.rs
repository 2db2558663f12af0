//! The fast path through a movetext: right numbers, moves in plain SAN and simple comments.
//! It stops at anything else, which is left to the token loop of `MainLine`.

use super::main_line::MainLine;
use super::numbers::NumberCheck;
use crate::game::ParsedGame;
use crate::pgn::read::command::Commands;
use crate::pgn::read::play::Player;
use crate::pgn::read::skim::{comment_end, move_at, past_space};
use crate::pgn::swar::{ShortText, load};
use crate::rules::cpu;

/// The end of `12.` before White's move, or of `12...` before Black's.
#[inline(always)]
fn number_end(body: &[u8], at: usize, ply: usize) -> Option<usize> {
    let dots = if ply.is_multiple_of(2) { ShortText::new(b".") } else { ShortText::new(b"...") };
    let number = ShortText::small_number(ply as u64 / 2 + 1)?.join(dots);
    let text = load(body, at);
    (number.starts(text) && (text >> (8 * number.len)) as u8 != b'.').then_some(at + number.len)
}

impl MainLine {
    /// Reads on from `at`, which is the end of a token, and returns the end of the last it took.
    pub(super) fn read_plain_moves(
        &mut self,
        body: &[u8],
        mut at: usize,
        player: &mut Player,
        numbers: &mut NumberCheck,
        game: &mut ParsedGame,
    ) -> usize {
        let first_ply = self.numbering.map_or(0, |it| it.plies_before() as usize);
        cpu::tuned(
            #[inline(always)]
            || loop {
                let mut start = past_space(body, at);
                while body.get(start) == Some(&b'{') {
                    let end = if let Some((commands, len)) =
                        Commands::of_plain_comment(&body[start..])
                    {
                        self.add_commands(commands, start, game);
                        start + len
                    } else {
                        let Some((end, has_commands)) = comment_end(body, start) else { return at };
                        if has_commands {
                            self.add_commands(Commands::find(&body[start..end]), start, game);
                        }
                        end
                    };
                    self.end_note(end);
                    at = end;
                    start = past_space(body, end);
                }
                if body.get(start).is_some_and(u8::is_ascii_digit) {
                    let Some(end) = number_end(body, start, first_ply + game.words.len()) else {
                        return at;
                    };
                    numbers.accept_correct();
                    at = end;
                    start = past_space(body, end);
                }
                let written = move_at(body, start);
                let Some(san) = player.play_plain(written, game) else { return at };
                at = start + written.len();
                self.push_ply(start..at, san, game);
            },
        )
    }
}
