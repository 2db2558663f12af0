//! Text that may hold a game, and is not read as one, makes a problem game that says why.

use super::oddities::{NEXT, plays};
use super::{games, reads};
use crate::rules::random::Random;

#[test]
fn binary_data_around_games_is_a_problem_game_of_its_own() {
    let utf16 = |unit: fn(u16) -> [u8; 2], mark: &str| -> Vec<u8> {
        format!("{mark}{NEXT}").encode_utf16().flat_map(unit).collect()
    };
    let mut random = Random::new(6);
    let mut stream = |magic: &[u8]| -> Vec<u8> {
        magic.iter().copied().chain((0..5000).map(|_| random.next() as u8)).collect()
    };
    for (data, kind) in [
        (stream(b"\x1F\x8B\x08"), "gzip data"),
        (stream(b"\x28\xB5\x2F\xFD"), "zstd data"),
        (stream(b"P*M\x18"), "zstd data"),
        (stream(b"\xFD7zXZ\0"), "xz data"),
        (stream(b"BZh91AY&SY"), "bzip2 data"),
        (stream(b"PK\x03\x04"), "zip data"),
        (vec![0; 100], "binary data"),
        (utf16(u16::to_le_bytes, "\u{FEFF}"), "UTF-16"),
        (utf16(u16::to_le_bytes, ""), "UTF-16"),
        (utf16(u16::to_be_bytes, "\u{FEFF}"), "UTF-16"),
        (utf16(u16::to_be_bytes, ""), "UTF-16"),
    ] {
        let cause = format!("! the text holds {kind}, which is not read");
        for game in [NEXT.as_bytes(), NEXT.trim_end().as_bytes()] {
            let text = [&data, game, &data, game, &data].concat();
            reads(text, &[&cause, "d4 d5", &cause, "d4 d5", &cause]);
        }
        for cut in ["[Event \"a\"]\n", "1. e4 ", "1. e4 (", "1. e4 N", "1. e4 * ; the end"] {
            let games = games([cut.as_bytes(), &data].concat());
            let mut causes = games.iter().filter_map(|game| game.problem.as_ref());
            assert!(causes.any(|cause| cause.contains("the text holds")), "{cut} {kind}");
        }
    }
    plays("1. e4 {\0\x1F} e5 *", "e4 e5");
}

#[test]
fn moves_in_the_prose_around_games_are_a_problem() {
    for after in ["\nBb5 a6 Ba4", "\nIt went on 23. Rd1", " (e5 Nf3", " Then Sf6 Lb5"] {
        let game = games(format!("1. e4 *{after}\n\n{NEXT}")).remove(0);
        assert!(game.problem.unwrap().starts_with("moves follow the result"), "{after}");
    }
    plays("1. e4 * (1... e5 2. Nf3)", "e4");
    plays("1. e4 * {oops\n1. d4 d5 *", "e4 ! a comment is not closed");
    reads(format!("xd5 24. c4 d5 1-0\n\n{NEXT}"), &["! moves belong to no game", "d4 d5"]);
    reads(format!("{{oops 1. e4 e5 *\n\n{NEXT}"), &["! a comment is not closed", "d4 d5"]);
}

#[test]
fn foreign_piece_letters_are_named() {
    const FOREIGN: &str = "the piece letters look foreign, and only English ones are read";
    for word in ["Sf6", "Cxe4+", "Кf6", "Крe7", "e1=D"] {
        plays(
            &format!("1. e4 {word} *"),
            &format!("e4 ! unknown token at move 1... {word}; {FOREIGN}"),
        );
    }
    plays("1. e4 e5 2. Re2 Cf6 *", &format!("e4 e5 ! illegal move 2. Re2; {FOREIGN}"));
}
