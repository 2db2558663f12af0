//! Archives that were written once and are never written again. Every later p16 must open them.
//! Their games are the start of the sample and the fuzzer's seeds, with variants and problems.

use std::path::Path;

use crate::common::{Folder, text_of};

#[test]
fn archives_of_every_level_layout_and_model_give_their_text_and_games() {
    let (golden, folder) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden"), Folder::new());
    let (text, games) =
        (text_of(&golden.join("games.pgn.zst")), text_of(&golden.join("games.jsonl.zst")));
    let games: Vec<serde_json::Value> =
        serde_json::Deserializer::from_slice(&games).into_iter().map(Result::unwrap).collect();
    for name in ["1-store-squares", "1-store-san", "1-fast-1", "1-best-1"] {
        let archive = golden.join(name).with_extension("p16a");
        let archive = archive.to_str().unwrap();
        assert!(folder.ok(&["unpack", "-c", archive]) == text, "{name}");
        let read = folder.json(&["get", archive, "1-", "--format", "jsonl"]);
        assert_eq!(read.len(), games.len(), "{name}");
        for (read, expected) in read.iter().zip(&games) {
            // A later version may add fields.
            expected
                .as_object()
                .unwrap()
                .iter()
                .for_each(|(field, value)| assert_eq!(&read[field], value, "{name}"));
        }
    }
}
