//! `merge` joins archives without encoding again.

use crate::common::{Folder, LEVELS};
use crate::support::{games, pack_command, refused, round_trip, write_parts};

#[test]
fn archives_of_any_levels_are_joined_in_order() {
    let folder = Folder::new();
    let inputs = write_parts(&folder, 3 * LEVELS.len(), 20);
    let names: Vec<String> = (0..LEVELS.len()).map(|level| format!("{level}.p16a")).collect();
    for ((level, name), inputs) in LEVELS.iter().zip(&names).zip(inputs.chunks(3)) {
        folder.ok(&pack_command(&[&["-o", name], *level].concat(), inputs));
    }
    folder.write("empty", "");
    folder.ok(&["pack", "empty"]);
    let mut command = vec!["merge", "--json", "-o", "y", "empty.p16a"];
    command.extend(names.iter().map(String::as_str));
    let report = folder.json(&command).remove(0);
    let count = 20 * inputs.len();
    assert!(report["level"] == "mixed" && report["games"] == count, "{report}");
    assert!(folder.text(&["unpack", "-c", "y"]) == games(0..count));
    assert_eq!(
        folder.text(&["get", "y", "60-61", "120"]),
        [games(59..61), games(119..120)].concat()
    );
}

#[test]
fn a_partial_archive_makes_the_whole_partial_and_a_damaged_one_is_refused() {
    let folder = Folder::new();
    round_trip(&folder, games(0..20), &[]);
    let mut bytes = folder.read("x.p16a");
    bytes[900] ^= 1;
    folder.write("bad", bytes);
    refused(&folder, 3, &["merge", "x.p16a", "bad", "-o", "y"], "bad: games 1-20: damaged");
    folder.ok(&["salvage", "bad", "-o", "part"]);
    folder.write("copy", folder.read("x.p16a"));
    let report = &folder.json(&["merge", "--json", "x.p16a", "part", "copy", "-o", "y"])[0];
    assert!(report["partial"] == true && report["level"] == "fast" && report["games"] == 40);
}

#[test]
fn games_found_in_a_partial_archive_make_a_partial_one() {
    let folder = Folder::new();
    let whole = zstd::encode_all(games(0..400).as_bytes(), 1).unwrap();
    folder.write("x.pgn.zst", &whole[..whole.len() - 9]);
    folder.ok(&["pack", "--partial", "x.pgn.zst"]);
    assert!(folder.fails(0, &["find", "x.p16a", "-o", "y.p16a"]).contains("an archive is partial"));
    assert_eq!(folder.json(&["info", "--json", "y.p16a"])[0]["partial"], true);
}

#[test]
fn an_output_is_not_given_a_name_that_belies_it() {
    let folder = Folder::new();
    round_trip(&folder, games(0..2), &[]);
    refused(&folder, 2, &["get", "x.p16a", "1", "-o", "y.p16a"], "p16 find -o");
    refused(&folder, 2, &["unpack", "x.p16a", "-o", "y.pgn.gz"], "named .zst");
}
