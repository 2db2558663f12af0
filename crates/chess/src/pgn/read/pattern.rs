//! Reads the text of one move, in any common notation, without looking at a board.
//! The result is a `Pattern`, which the rules then match against the legal moves.

use crate::game::decode_text;

use crate::rules::{Pattern, Rules, Standard};
use crate::word::{Bitboard, Role, Square};

/// What a word says, if it has the shape of a move.
#[inline]
pub fn parse_move(word: &[u8]) -> Option<Pattern> {
    parse_plain(word).or_else(|| parse_typeset(word))
}

/// Whether a word is a move that White can begin a game with.
pub fn is_first_move(word: &[u8]) -> bool {
    parse_move(word)
        .is_some_and(|pattern| pattern != Pattern::Null && Standard::START.find(pattern).is_ok())
}

/// Whether a word is a move, if only with another language's letter for the piece.
pub fn looks_like_move(word: &[u8]) -> bool {
    parse_move(word).is_some()
        || matches!(word, [b'A'..=b'Z' | b'n' | b'q' | b'r' | b'k', rest @ ..] if parse_plain(rest).is_some())
}

/// Whether a word is no move, but would be one if its piece had an English letter.
pub fn has_foreign_letter(word: &[u8]) -> bool {
    const LONGEST: usize = 24;
    if word.len() > LONGEST || parse_move(word).is_some() {
        return false;
    }
    let word = decode_text(word);
    let word = word.trim_end_matches(['+', '#']);
    let is_foreign = |letter: char| {
        letter.is_alphabetic() && !letter.is_ascii_lowercase() && !"PNBRQKO".contains(letter)
    };
    let is_move = |english: String| parse_plain(english.as_bytes()).is_some();
    let after_piece = word.trim_start_matches(is_foreign);
    let before_promotion = word.trim_end_matches(is_foreign);
    after_piece != word && is_move(format!("N{after_piece}"))
        || before_promotion != word && is_move(format!("{before_promotion}Q"))
}

/// A move as books print it: with long dashes or a times sign, or with a remark joined to it.
#[cold]
fn parse_typeset(word: &[u8]) -> Option<Pattern> {
    const LONGEST: usize = 24;
    let word = (word.len() <= LONGEST).then(|| decode_text(word))?;
    let word = word.replace(['‐', '‑', '–', '—', '−'], "-").replace('×', "x");
    let shorter = REMARKS.iter().filter_map(|remark| word.strip_suffix(remark));
    let mut readings = std::iter::once(&word[..]).chain(shorter);
    // Long dashes have too many other uses to be read as a null move.
    readings.find_map(|word| parse_plain(word.as_bytes()).filter(|&it| it != Pattern::Null))
}

fn parse_plain(word: &[u8]) -> Option<Pattern> {
    let signs = word.iter().rev().take_while(|&&byte| matches!(byte, b'+' | b'#')).count();
    let word = &word[..word.len() - signs];
    let word = word.strip_suffix(b"e.p.").or_else(|| word.strip_suffix(b"ep")).unwrap_or(word);
    match word {
        b"O-O" | b"0-0" | b"o-o" | b"OO" => return Some(Pattern::Castle { long: false }),
        b"O-O-O" | b"0-0-0" | b"o-o-o" | b"OOO" => return Some(Pattern::Castle { long: true }),
        b"--" | b"Z0" | b"0000" | b"@@@@" if signs == 0 => return Some(Pattern::Null),
        _ => {}
    }
    let (role, word) = leading_role(word);
    let (promotion, word) = trailing_role(word);
    let [origin @ .., file, rank] = word else { return None };
    let to = Square::from_name(*file, *rank)?;
    if origin == b"@" {
        let role = role.unwrap_or(Role::Pawn);
        return (promotion.is_none() && role != Role::King).then_some(Pattern::Drop { role, to });
    }
    let (captures, origin) = match origin {
        [origin @ .., b'x' | b'X' | b':'] => (true, origin),
        [origin @ .., b'-'] => (false, origin),
        origin => (false, origin),
    };
    let mover = role.or(Some(Role::Pawn));
    let file_of = |square: Square| Bitboard::file(square.file());
    let (role, from) = match *origin {
        // A pawn's bare target is a push: `d5` must never be read as `exd5`.
        [] if mover == Some(Role::Pawn) => {
            (mover, if captures { !file_of(to) } else { file_of(to) })
        }
        [] => (role, Bitboard::FULL),
        [file @ b'a'..=b'h'] => (mover, Bitboard::file(file - b'a')),
        [rank @ b'1'..=b'8'] if role.is_some() => (role, Bitboard::rank(rank - b'1')),
        [file, rank] => (role, Square::from_name(file, rank)?.bit()),
        _ => return None,
    };
    Some(Pattern::Move { role, from, to, promotion })
}

fn leading_role(word: &[u8]) -> (Option<Role>, &[u8]) {
    const FIGURINES: [Role; 6] =
        [Role::King, Role::Queen, Role::Rook, Role::Bishop, Role::Knight, Role::Pawn];
    match word {
        // U+2654 to U+265F in UTF-8: the six white figurines, then the six black.
        [0xE2, 0x99, figurine @ 0x94..=0x9F, rest @ ..] => {
            (Some(FIGURINES[usize::from(figurine - 0x94) % 6]), rest)
        }
        [letter @ (b'P' | b'N' | b'B' | b'R' | b'Q' | b'K'), rest @ ..] => {
            (Role::from_letter(*letter), rest)
        }
        _ => (None, word),
    }
}

fn trailing_role(word: &[u8]) -> (Option<Role>, &[u8]) {
    let (letter, rest) = match word {
        [.., b'1'..=b'8'] => return (None, word),
        [rest @ .., b'(', letter, b')']
        | [rest @ .., b'=' | b'/', letter]
        | [rest @ .., letter] => (letter, rest),
        [] => return (None, word),
    };
    Role::from_letter(letter.to_ascii_uppercase()).map_or((None, word), |role| (Some(role), rest))
}

const REMARKS: &[&str] = &[
    "e.p.", "e.p", "ep", "ep.", "e.p.+", "+", "++", "#", "=", "+-", "-+", "+=", "=+", "+/-", "-/+",
    "+/=", "=/+", "+--", "--+", "+:-", "-:+", "~", "TN", "±", "∓", "⩲", "⩱", "∞", "=/∞", "□", "→",
    "↑", "⇆", "⨀", "⟳", "∆", "‼", "⁇", "⁉", "⁈", "†", "‡",
];

/// Whether `start` and then `word` are a remark on a move, such as `+-` or `e.p.`.
pub fn is_remark(start: &[u8], word: &[u8]) -> bool {
    let word = decode_text(word);
    REMARKS.iter().any(|remark| remark.as_bytes().strip_prefix(start) == Some(word.as_bytes()))
}
