//! A file counts once, by whatever names it is reached, and no partial answer passes in silence.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;

use crate::common::Folder;
use crate::support::{games, refused, stderr};

fn count(folder: &Folder, archives: &[&str]) -> String {
    folder.text(&[&["find", "--count"], archives].concat()).trim().to_owned()
}

#[cfg(unix)]
#[test]
fn an_input_under_several_names_is_packed_once_and_all_its_names_are_removed() {
    for output in [&["-o", "a.p16a"][..], &[]] {
        let folder = Folder::new();
        folder.write("a.pgn", games(0..3));
        symlink("a.pgn", folder.path("soft.pgn")).unwrap();
        fs::hard_link(folder.path("a.pgn"), folder.path("hard.pgn")).unwrap();
        folder
            .ok(&[&["pack", "--rm", "a.pgn", "./a.pgn", "soft.pgn", "hard.pgn"], output].concat());
        assert_eq!(folder.names(), ["a.p16a"]);
        assert_eq!(count(&folder, &["a.p16a"]), "3");
    }
}

#[cfg(unix)]
#[test]
fn an_archive_under_several_names_counts_once_and_a_copy_counts_again() {
    let folder = Folder::new();
    folder.write("a.pgn", games(0..3));
    folder.ok(&["pack", "a.pgn", "--output-dir", "d"]);
    symlink("a.p16a", folder.path("d/0-latest.p16a")).unwrap();
    let names = ["d", "d/a.p16a", "./d/0-latest.p16a", "d/"];
    assert_eq!(count(&folder, &names), "3");
    assert_eq!(folder.json(&[&["info", "--json"], &names[..]].concat()).len(), 1);
    let merged = folder.json(&[&["merge", "--json", "-o", "all.p16a"], &names[..]].concat());
    assert_eq!(merged[0]["games"], 3);
    assert_eq!(count(&folder, &["d", "all.p16a"]), "6");

    let run = folder.run(&["merge", "-q", "d", "-o", "d/all.p16a"]);
    assert!(run.status.success() && stderr(&run).contains("twice"), "{run:?}");
}

#[test]
fn a_tar_warns_of_a_backup_and_of_a_repeated_name() {
    let tar = |members: &[(&str, &str)]| {
        let mut tar = tar::Builder::new(Vec::new());
        for (name, text) in members {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            tar.append_data(&mut header, name, text.as_bytes()).unwrap();
        }
        tar.into_inner().unwrap()
    };
    for (second, packed, warning, is_removed) in [
        ("a.pgn~", "2", "a.pgn~: left out", false),
        ("a.pgn.bak", "2", "a.pgn.bak: left out", false),
        ("a.pgn", "4", "an earlier member has this name too", true),
    ] {
        let folder = Folder::new();
        folder.write("x.tar", tar(&[("a.pgn", games(0..2)), (second, games(0..2))]));
        let run = folder.run(&["pack", "-q", "--rm", "x.tar"]);
        assert!(run.status.success() && stderr(&run).contains(warning), "{run:?}");
        assert_eq!(count(&folder, &["x.p16a"]), packed);
        assert_eq!(!folder.path("x.tar").exists(), is_removed);
    }
}

#[test]
fn a_quiet_run_tells_of_a_damaged_index() {
    let folder = Folder::new();
    folder.write("x.pgn", games(0..50));
    folder.ok(&["pack", "--index", "x.pgn"]);
    let query = ["explore", "-q", "x.p16a"];
    let sound = folder.run(&query);
    folder.write("x.p16i", &folder.read("x.p16i")[..200]);
    let damaged = folder.run(&query);
    assert!(sound.stderr.is_empty() && stderr(&damaged).contains("x.p16i"), "{damaged:?}");
    assert_eq!(sound.stdout, damaged.stdout);
}

#[test]
fn a_split_that_was_killed_while_it_named_its_files_is_finished_by_a_rerun() {
    let folder = Folder::new();
    folder.write("x.pgn", games(0..50));
    folder.ok(&["pack", "x.pgn"]);
    let split = ["find", "x.p16a", "--split-by", "result", "--output-dir", "parts"];
    folder.ok(&split);
    let files = || fs::read_dir(folder.path("parts")).unwrap().map(|it| it.unwrap().path());
    let mut whole: Vec<_> = files().map(|path| (fs::read(&path).unwrap(), path)).collect();
    whole.sort();
    folder.fails(1, &split);

    // This is what the kill leaves: some files, and the mark that the naming had begun.
    fs::remove_file(&whole[0].1).unwrap();
    fs::create_dir(folder.path("parts/.p16-partial")).unwrap();
    folder.write("parts/.p16-partial/naming", "");
    fs::write(&whole[1].1, "someone's own").unwrap();
    folder.fails(1, &split);
    fs::write(&whole[1].1, &whole[1].0).unwrap();
    folder.ok(&split);
    let mut again: Vec<_> = files().map(|path| (fs::read(&path).unwrap(), path)).collect();
    again.sort();
    assert!(again == whole);
}

#[test]
fn an_endless_list_of_names_is_refused() {
    let folder = Folder::new();
    refused(&folder, 2, &["find", "x.p16a", "--player", "@/dev/zero"], "longer than the limit");
}

#[test]
fn a_json_export_is_refused_with_the_way_to_get_pgn() {
    let folder = Folder::new();
    let game = serde_json::json!(games(0..1).replace("lichess.org", "example.org"));
    for (json, advice) in [
        (
            format!("{{\"games\": [{{\"time_class\": \"blitz\", \"pgn\": {game}}}]}}"),
            "/pgn is added",
        ),
        (
            format!("{{\"perf\":\"blitz\",\"pgn\":{game}}}\n{{\"perf\":\"bullet\"}}\n"),
            "x-chess-pgn",
        ),
        ("\u{FEFF}[\r\n {\"moves\": \"e4 e5\"}\r\n]".to_owned(), "x-chess-pgn"),
    ] {
        folder.write("x.pgn", json);
        refused(&folder, 1, &["pack", "x.pgn"], "it is JSON");
        refused(&folder, 1, &["pack", "x.pgn"], advice);
    }
    folder.write("x.pgn", "{\"source\": \"my notes\"}\n1. e4 e5 *\n");
    folder.ok(&["pack", "x.pgn"]);
}
