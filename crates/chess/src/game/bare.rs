//! Games as bare .p16 words, in either layout: a header word and then a word for each move.
//! Words that are read are checked against the rules.

use super::{Mark, MarkSpelling, ParsedGame};
use crate::rules::{Rules, Standard, Start};
use crate::word::{Bitboard, Header, Layout, MARK_SHIFT, Role, SanWord, Square, Word};

/// Whether a game is standard chess from the usual position, with no null move.
pub fn is_plain(start: &Start, words: &[Word]) -> bool {
    start.is_usual() && !words.contains(&Word::NULL)
}

/// Why a bare file cannot hold a game, if it cannot.
pub fn obstacle(game: &ParsedGame) -> Option<String> {
    let cause = if let Some(problem) = &game.problem {
        format!("it is a problem game: {problem}")
    } else if game.start.variant != crate::rules::Variant::Standard {
        format!("it is {}, not standard chess", game.start.variant.name())
    } else if !game.start.is_usual() {
        "it starts from a FEN position".to_owned()
    } else if game.words.contains(&Word::NULL) {
        "it has a null move".to_owned()
    } else if game.words.len() > Header::MAX_PLIES {
        format!("it has {} plies, and the most is {}", game.words.len(), Header::MAX_PLIES)
    } else {
        return None;
    };
    Some(format!("a bare file cannot hold this game: {cause}"))
}

/// The value of the mark field for a mark, if the layout has one.
pub fn mark_field(mark: Mark, layout: Layout) -> Option<u16> {
    layout.glyphs().iter().position(|&glyph| glyph == mark.glyph()).map(|field| field as u16)
}

/// The mark that a word carries.
pub fn mark_of(bits: u16, layout: Layout) -> Mark {
    let glyph = layout.glyphs()[usize::from(bits >> MARK_SHIFT)];
    Mark::from_glyph(glyph.as_bytes(), MarkSpelling::Glyph).unwrap_or_default()
}

/// Appends a game's header word and moves. For `Layout::San` the game must be plain.
pub fn write(game: &ParsedGame, layout: Layout, out: &mut Vec<u8>) {
    let header = Header { plies: game.words.len(), outcome: game.outcome };
    out.extend_from_slice(&header.bits().to_le_bytes());
    let mut position = Standard::START;
    for (ply, &word) in game.words.iter().enumerate() {
        let bits = match layout {
            Layout::Squares => word.bits(),
            Layout::San => play_as_san(&mut position, word).bits(),
        };
        let mark = game.marks.get(ply).and_then(|&mark| mark_field(mark, layout)).unwrap_or(0);
        out.extend_from_slice(&(bits | mark << MARK_SHIFT).to_le_bytes());
    }
}

/// The squares from which a piece of one kind can legally move to a square, castling included.
fn origins(position: &Standard, role: Role, to: Square) -> Bitboard {
    let castles = |long| position.castling(long).is_some_and(|word| word.to() == to);
    if role == Role::King && castles(to < position.king()) {
        return position.king().bit();
    }
    position.origins(position.board().role(role), to)
}

fn play_as_san(position: &mut Standard, word: Word) -> SanWord {
    let board = *position.board();
    let from = word.from();
    let to = word.to();
    let role = Role::from_index(board.piece_at(from)).unwrap_or(Role::Pawn);
    SanWord {
        color: board.turn(),
        role,
        to,
        promotion: board.is_promotion(from, to).then(|| word.promotion_field()),
        origin: origins(position, role, to).count_before(from) as u8,
        check: position.play(word).unwrap_or_default().check(),
    }
}

/// Plays the move that a word stands for, or says what is wrong with the word.
pub fn play(position: &mut Standard, bits: u16, layout: Layout) -> Result<Word, &'static str> {
    const ILLEGAL: &str = "the move is illegal";
    if layout == Layout::Squares {
        let given = Word::from_bits(bits);
        let from = given.from();
        let to = given.to();
        let role = Role::from_index(position.board().piece_at(from)).ok_or(ILLEGAL)?;
        if !origins(position, role, to).contains(from) {
            return Err(ILLEGAL);
        }
        let word =
            if position.board().is_promotion(from, to) { given } else { Word::new(from, to) };
        position.advance(word);
        return Ok(word);
    }
    let san = SanWord::from_bits(bits).ok_or("its check field has no meaning")?;
    if san.color != position.turn() {
        return Err("it is the other side's move");
    }
    let from =
        origins(position, san.role, san.to).squares().nth(san.origin.into()).ok_or(ILLEGAL)?;
    let word =
        san.promotion.map_or(Word::new(from, san.to), |role| Word::promotion(from, san.to, role));
    if position.play(word).unwrap_or_default().check() != san.check {
        return Err("the position contradicts its check field");
    }
    Ok(word)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::rules::VariantRules;
    use crate::rules::random::Random;

    /// Every legal move of a position as a `san` word, having checked it in both layouts.
    fn san_words(fen: &str) -> Option<HashSet<u16>> {
        let rules = VariantRules::new(&Start { fen: fen.into(), ..Start::default() })?;
        let position = Standard::without_castling(rules.board());
        let mut seen = HashSet::new();
        for word in rules.legal_words() {
            let bits = play_as_san(&mut { position }, word).bits();
            assert!(seen.insert(bits), "{fen}: {word:?} shares a word");
            assert_eq!(play(&mut { position }, bits, Layout::San), Ok(word), "{fen}");
            assert_eq!(play(&mut { position }, word.bits(), Layout::Squares), Ok(word), "{fen}");
        }
        Some(seen)
    }

    #[test]
    fn the_worked_words_with_code_six_hold() {
        assert!(san_words("7k/8/8/2N1N3/1N3N2/8/1N3N2/K1N1N3 w").unwrap().contains(&0x0DAC));
        assert!(san_words("3r3k/2P1P3/8/8/8/8/8/K7 w").unwrap().contains(&0x1DFC));
    }

    #[test]
    fn on_crowded_boards_every_legal_move_has_its_own_word() {
        let mut random = Random::new(3);
        let mut codes = HashSet::new();
        for round in 0..6000 {
            let crowd = [&b"QQQQQQQr"[..], b"NNNNNNNq", b"PPPPPnrb", b"RRBBQNPp"][round % 4];
            let mut squares = [b'1'; 64];
            for _ in 0..10 + random.below(16) {
                let piece = *random.pick(crowd).unwrap();
                let rank = if piece == b'P' {
                    1
                } else if piece == b'p' {
                    6
                } else {
                    random.below(8)
                };
                squares[rank * 8 + random.below(8)] = piece;
            }
            squares[random.below(64)] = b'K';
            squares[random.below(64)] = b'k';
            let ranks: Vec<_> =
                squares.chunks(8).map(|rank| str::from_utf8(rank).unwrap()).collect();
            let words = san_words(&format!("{} w", ranks.join("/")));
            codes.extend(words.into_iter().flatten().map(|bits| bits >> 1 & 7));
        }
        assert_eq!(codes.len(), 8, "some piece code was never reached");
    }
}
