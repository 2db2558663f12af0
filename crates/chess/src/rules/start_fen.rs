//! Reads the FEN that a game starts from. Archives store the FEN as text and parse it whenever they
//! are read, so what is accepted here, and what it means, is part of the format and never changes.
//!
//! It is lenient in these ways:
//! - Fields are separated by runs of spaces or `_`, and all after the placement may be left off.
//! - `~` after a piece marks it as promoted. A pocket follows in `[]`, or as a ninth rank.
//! - Castling rights are `KQkq` or the rooks' files, in any order.
//! - Three-check's counters stand before or after the move counters: `3+3` left, or `+0+0` given.
//! - A move counter that overflows is the largest, and a move number of 0 is 1.

use std::num::NonZeroU32;

use shakmaty::{
    Bitboard, Board, ByColor, ByRole, Color, File, Piece, Rank, RemainingChecks, Role, Setup,
    Square,
};

/// `None` if the text is no FEN. Whether a variant allows the position is not checked.
pub fn parse(fen: &[u8]) -> Option<Setup> {
    let mut setup = Setup::empty();
    let mut fields =
        fen.split(|byte| b" _".contains(byte)).filter(|field| !field.is_empty()).peekable();
    let (placement, pocket) = split_pocket(fields.next()?)?;
    read_placement(placement, &mut setup)?;
    if let Some(pocket) = pocket {
        if pocket.len() > 64 {
            return None;
        }
        let pockets = setup.pockets.insert(ByColor::default());
        for &letter in pocket {
            *pockets.piece_mut(piece(letter)?) += 1;
        }
    }
    setup.turn = match fields.next() {
        None | Some(b"w") => Color::White,
        Some(b"b") => Color::Black,
        Some(_) => return None,
    };
    if let Some(rights) = fields.next().filter(|&field| field != b"-") {
        read_castling(rights, &mut setup)?;
    }
    setup.ep_square = match fields.next() {
        None | Some(b"-") => None,
        Some(&[file @ b'a'..=b'h', rank @ b'1'..=b'8']) => Some(square(file - b'a', rank - b'1')),
        Some(_) => return None,
    };
    setup.remaining_checks = fields.next_if_map(|field| remaining_checks(field).ok_or(field));
    if let Some(field) = fields.next() {
        setup.halfmoves = counter(field)?;
    }
    if let Some(field) = fields.next() {
        setup.fullmoves = NonZeroU32::new(counter(field)?).unwrap_or(NonZeroU32::MIN);
    }
    if setup.remaining_checks.is_none() {
        setup.remaining_checks = fields.next_if_map(|field| remaining_checks(field).ok_or(field));
    }
    fields.next().is_none().then_some(setup)
}

fn square(file: u8, rank: u8) -> Square {
    Square::from_coords(File::new(file.into()), Rank::new(rank.into()))
}

fn piece(letter: u8) -> Option<Piece> {
    /// By the low bits of a letter, which are the same in both cases.
    const ROLES: [Option<Role>; 32] = {
        let mut roles = [None; 32];
        let mut role = 0;
        while role < Role::ALL.len() {
            roles[b"PNBRQK"[role] as usize % 32] = Some(Role::ALL[role]);
            role += 1;
        }
        roles
    };
    let role = ROLES[usize::from(letter % 32)].filter(|_| letter.is_ascii_alphabetic())?;
    Some(role.of(Color::from_white(letter.is_ascii_uppercase())))
}

/// The first field as the placement, and the pocket if there is one.
fn split_pocket(field: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    let (text, separator) = match field.strip_suffix(b"]") {
        Some(text) => (text, Some(memchr::memchr(b'[', text)?)),
        None => (field, memchr::memchr_iter(b'/', field).nth(7)),
    };
    Some(separator.map_or((text, None), |at| (&text[..at], Some(&text[at + 1..]))))
}

fn read_placement(text: &[u8], setup: &mut Setup) -> Option<()> {
    let mut roles = ByRole::<Bitboard>::default();
    let mut colors = ByColor::<Bitboard>::default();
    let (mut file, mut rank) = (0, 7u8);
    let mut last_piece = None;
    for &letter in text {
        match (letter, last_piece.take()) {
            (b'~', Some(square)) => setup.promoted.add(square),
            (b'/', _) if file == 8 => (file, rank) = (0, rank.checked_sub(1)?),
            _ if file >= 8 => return None,
            (b'1'..=b'8', _) => file += letter - b'0',
            _ => {
                let (piece, square) = (piece(letter)?, *last_piece.insert(square(file, rank)));
                roles[piece.role].add(square);
                colors[piece.color].add(square);
                file += 1;
            }
        }
    }
    setup.board = Board::try_from_bitboards(roles, colors).ok()?;
    ((file, rank) == (8, 0)).then_some(())
}

/// `K` and `Q` name the outermost rook on that side of the king, or else the corner.
fn read_castling(text: &[u8], setup: &mut Setup) -> Option<()> {
    let board = &setup.board;
    for &letter in text {
        let color = Color::from_white(letter.is_ascii_uppercase());
        let on_file = |file| square(file, color.fold_wb(0, 7));
        let rooks_and_kings =
            (board.rooks() | board.kings()) & board.by_color(color) & color.backrank();
        let is_rook = |square: &Square| board.rooks().contains(*square);
        setup.castling_rights.add(match letter.to_ascii_lowercase() {
            b'k' => rooks_and_kings.last().filter(is_rook).unwrap_or(on_file(7)),
            b'q' => rooks_and_kings.first().filter(is_rook).unwrap_or(on_file(0)),
            file @ b'a'..=b'h' => on_file(file - b'a'),
            _ => return None,
        });
    }
    let has_at_most_two = |color: Color| (setup.castling_rights & color.backrank()).count() <= 2;
    Color::ALL.into_iter().all(has_at_most_two).then_some(())
}

/// A decimal number. At the digit that overflows it is `u32::MAX`, and the rest is not looked at.
fn counter(text: &[u8]) -> Option<u32> {
    let mut number = 0u32;
    for &letter in text {
        let digit = char::from(letter).to_digit(10)?;
        match number.checked_mul(10).and_then(|tens| tens.checked_add(digit)) {
            Some(larger) => number = larger,
            None => return Some(u32::MAX),
        }
    }
    (!text.is_empty()).then_some(number)
}

fn remaining_checks(field: &[u8]) -> Option<ByColor<RemainingChecks>> {
    let checks = |text: &[u8]| counter(text).filter(|&checks| checks <= 3);
    let mut numbers = field.splitn(3, |&byte| byte == b'+');
    let (white, black) = match (numbers.next()?, numbers.next()?, numbers.next()) {
        (white, black, None) => (checks(white)?, checks(black)?),
        (b"", white_given, Some(black_given)) => {
            // This one number may have a sign of its own.
            let black_given = match black_given {
                [b'+', digits @ ..] => checks(digits)?,
                [b'-', digits @ ..] => checks(digits).filter(|&checks| checks == 0)?,
                digits => checks(digits)?,
            };
            (3 - checks(white_given)?, 3 - black_given)
        }
        _ => return None,
    };
    Some(ByColor { white: RemainingChecks::new(white), black: RemainingChecks::new(black) })
}

#[cfg(test)]
mod tests {
    use shakmaty::fen::Fen;

    use super::*;
    use crate::rules::random::Random;

    #[test]
    fn a_fen_is_read_as_shakmaty_reads_it() {
        let mut random = Random::new(21);
        let mut accepted = 0;
        for _ in 0..200_000 {
            let fen = random.fen();
            // shakmaty 0.30.1 takes a second sign, and later versions do not.
            if !fen.windows(2).any(|pair| pair == b"++" || pair == b"+-") {
                let expected = Fen::from_ascii(&fen).ok().map(Fen::into_setup);
                accepted += usize::from(expected.is_some());
                assert_eq!(parse(&fen), expected, "{}", fen.escape_ascii());
            }
        }
        assert!((50_000..150_000).contains(&accepted), "{accepted}");
    }

    #[test]
    fn blacks_checks_may_have_a_second_sign() {
        let left = |field: &str| {
            let setup = parse(format!("8/8/8/8/8/8/8/8 w - - 0 1 {field}").as_bytes())?;
            setup.remaining_checks.map(|left| [left.white, left.black].map(u32::from))
        };
        assert_eq!(["+2++1", "+2+-0"].map(left), [Some([1, 2]), Some([1, 3])]);
        assert_eq!(["+2+-1", "++2+1", "+2++", "2++1"].map(left), [None; 4]);
    }
}
