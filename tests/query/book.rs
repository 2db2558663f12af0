//! The weights of an opening book. The Python tests hold whole books against other programs.

use crate::common::Folder;

#[test]
fn a_game_with_no_result_weighs_as_a_draw() {
    let folder = Folder::new();
    folder.write("x.pgn", "1. e4 *\n\n1. e4 *\n\n1. e4 1-0\n\n1. d4 *\n\n1. f3 0-1\n");
    folder.ok(&["pack", "x.pgn"]);
    let book = folder.ok(&["book", "x.p16a", "-o", "-"]);
    let weights: Vec<u16> =
        book.chunks(16).map(|it| u16::from_be_bytes([it[10], it[11]])).collect();
    assert_eq!(weights, [4, 1]);
}
