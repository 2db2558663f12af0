//! The scanner's view of one move: it guesses the move from its letters, checks that it is legal,
//! and accepts it only if the renderer would write those same letters.

use super::{below, equal};
use crate::game::attacks::{FILE_A, RANK_1};
use crate::game::style::Notation;
use crate::game::{Position, Print, Rules, San, Standard};
use crate::pgn::parse_move;
use crate::word::{Color, Role, Square, Word};

/// A move that was played, and the length of its text.
pub type Played = (Word, Print, usize);

/// Follows one game's moves.
pub trait Player {
    /// Plays the move that starts eight bytes of text, if it is legal and written as the dumps
    /// write it. After `None` the position means nothing.
    fn play(&mut self, side: Color, text: u64) -> Option<Played>;
}

/// The length of a move without its check sign and mark. A dash does not end it.
#[inline(always)]
fn bare_len(text: u64) -> usize {
    (below(text, b'-') | equal(text, b'?')).trailing_zeros() as usize / 8
}

/// A move's text in the game's notation, which the first move that shows one settles.
fn in_notation(san: San, from: Square, text: u64, notation: &mut Option<Notation>) -> San {
    let long = san.with_square(from);
    if long == san {
        return san;
    }
    let shown = if long.starts(text) { Notation::SanWithSquares } else { Notation::San };
    if *notation.get_or_insert(shown) == Notation::SanWithSquares { long } else { san }
}

/// For standard chess from the usual position.
pub struct StandardPlayer {
    position: Standard,
    pub notation: Option<Notation>,
    /// Whether a move was written as mate, and was.
    is_over: bool,
}

/// By first letter, the role that moves and the squares that it may come from.
static MOVERS: [(Role, u64); 256] = {
    let (mut movers, mut file) = ([(Role::Pawn, 0); 256], 0);
    while file < 8 {
        movers[b'a' as usize + file].1 = FILE_A << (8 * file);
        file += 1;
    }
    movers[b'N' as usize] = (Role::Knight, !0);
    movers[b'B' as usize] = (Role::Bishop, !0);
    movers[b'R' as usize] = (Role::Rook, !0);
    movers[b'Q' as usize] = (Role::Queen, !0);
    movers[b'K' as usize] = (Role::King, !0);
    movers
};

impl StandardPlayer {
    pub const START: StandardPlayer =
        StandardPlayer { position: Standard::START, notation: None, is_over: false };

    /// A `+` is taken on trust, for a legal reply proves it. This checks the last one.
    pub fn ends_rightly(&self) -> bool {
        self.is_over || !self.position.is_mated()
    }

    /// Castling, promotions, moves that name their origin, and the like.
    #[inline(never)]
    fn play_rare(&mut self, text: u64) -> Option<Played> {
        let (letters, position) = (text.to_le_bytes(), &mut self.position);
        let word = match &letters[..bare_len(text)] {
            b"O-O" => position.castling(false)?,
            bare => position.find(parse_move(bare)?).ok()?,
        };
        let print = Print::play(&mut { *position.board() }, word);
        let san = position.play_rare(word).1;
        let san = in_notation(san, word.from(), text, &mut self.notation);
        Some((word, print, self.confirm(san, text)?))
    }

    /// The length of a move's text, if it is there. Its sign is `+` even for mate.
    #[inline(always)]
    fn confirm(&mut self, mut san: San, text: u64) -> Option<usize> {
        if san.starts(text) {
            return Some(san.len());
        }
        san.make_mate();
        self.is_over = self.position.is_mated();
        (self.is_over && san.starts(text)).then_some(san.len())
    }
}

impl Player for StandardPlayer {
    #[inline(always)]
    fn play(&mut self, side: Color, text: u64) -> Option<Played> {
        let target = text.wrapping_shr((bare_len(text) as u32).wrapping_sub(2).wrapping_mul(8));
        // Letters that are no square give some square, and then the text will not match.
        let to =
            Square::at((target as u8).wrapping_sub(b'a'), ((target >> 8) as u8).wrapping_sub(b'1'));
        let (board, (role, allowed)) = (self.position.board(), MOVERS[usize::from(text as u8)]);
        let sight = board.sight(side, to);
        let mut origins = sight.reachers & board.role(role) & allowed;
        if origins.count_ones() > 1 {
            let hint = (text >> 8) as u8;
            origins &= if hint >= b'a' {
                MOVERS[usize::from(hint)].1
            } else {
                RANK_1 << (hint.wrapping_sub(b'1') & 7)
            };
        }
        let from = Square::first(origins);
        // A promotion ends in a letter and not a rank, and its pawn could be taken for a pusher.
        if (origins != from.bit())
            | ((target >> 8) as u8 > b'8')
            | (board.color(side) & to.bit() != 0)
        {
            return self.play_rare(text);
        }
        let (word, is_rare) = (Word::new(from, to), board.is_rare_pawn_move(from, to));
        if is_rare {
            return self.play_rare(text);
        }
        if !self.position.is_safe_for(side, from, to) {
            return None;
        }
        let place = (board.movers(to, sight.reachers) & (from.bit() - 1)).count_ones();
        let (step, mut san) = self.position.play_plain(side, from, to, sight);
        if san.padded()[1].wrapping_sub(b'1') < 8 && san.len() > 3 {
            san = in_notation(san, from, text, &mut self.notation);
        }
        Some((word, Print::new(step, place), self.confirm(san, text)?))
    }
}

/// For any rules. It makes no prints.
pub struct AnyPlayer {
    pub position: Position,
    pub notation: Option<Notation>,
}

impl Player for AnyPlayer {
    #[inline(never)]
    fn play(&mut self, _: Color, text: u64) -> Option<Played> {
        let word = self.position.find(parse_move(&text.to_le_bytes()[..bare_len(text)])?).ok()?;
        let san = in_notation(self.position.play(word)?, word.from(), text, &mut self.notation);
        san.starts(text).then_some((word, Print::default(), san.len()))
    }
}
