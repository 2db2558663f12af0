//! A folder with a catalog is read by one address, and the catalog follows the folder.

use serde_json::{Value, json};

use crate::common::Folder;
use crate::server::Server;

const MONTHS: [&str; 3] = ["2024-01", "2024-02", "März #3 100%"];

fn games(month: usize) -> String {
    let game = |day| {
        format!("[White \"P{month}\"]\n[UTCDate \"2024.0{month}.0{day}\"]\n\n1. e4 e5 1-0\n\n")
    };
    (1..=month + 1).map(game).collect()
}

/// The folder `site` has an archive for each month, and the first has an index.
fn mirror() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("site")).unwrap();
    for (name, month) in MONTHS.into_iter().zip(1..) {
        folder.write("x.pgn", games(month));
        folder.ok(&["pack", "x.pgn", "-o", &format!("site/{name}.p16a")]);
    }
    folder.ok(&["index", "site/2024-01.p16a"]);
    let report = folder.json(&["catalog", "site", "--json"]).remove(0);
    assert_eq!(report, json!({"catalog": "site/catalog.json", "archives": 3, "games": 9}));
    folder
}

/// Returns the folder's address.
fn publish(folder: &Folder, server: &Server) -> String {
    for file in folder.path("site").read_dir().unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        let name =
            name.replace('%', "%25").replace(' ', "%20").replace('#', "%23").replace('ä', "%C3%A4");
        server.put(&format!("site/{name}"), std::fs::read(file.path()).unwrap());
    }
    server.url("site/")
}

fn catalog(folder: &Folder) -> Value {
    serde_json::from_slice(&folder.read("site/catalog.json")).unwrap()
}

#[test]
fn a_published_folder_gives_the_answers_of_the_folder() {
    let (folder, server) = (mirror(), Server::new());
    let url = publish(&folder, &server);
    for command in [
        &["find"][..],
        &["find", "--sort", "date", "--limit", "4"],
        &["explore", "--json"],
        &["stats", "--by", "month", "--json"],
        &["info", "--total", "--json"],
        &["merge", "-o", "-"],
    ] {
        let [remote, local] = [&url, "site"].map(|place| folder.ok(&[command, &[place]].concat()));
        assert!(remote == local && !local.is_empty(), "{command:?}");
    }
    folder.ok(&["verify", &url]);
    assert_eq!(folder.text(&["find", "--count", &url, &format!("{url}2024-01.p16a")]), "9\n");
    let named = folder.json(&["find", "--json", &format!("{url}?key=secret")]).remove(0);
    assert_eq!(named["archive"], format!("{url}2024-01.p16a"));
    assert!(!server.take_log().0.iter().any(|request| request.target.contains("02.p16i")));
    let index_bytes = folder.read("site/2024-01.p16i").len();
    assert_eq!(folder.json(&["info", "--total", "--json", "site"])[0]["index_bytes"], index_bytes);
}

#[test]
fn an_archive_that_the_dates_rule_out_is_never_asked_for() {
    let (folder, server) = (mirror(), Server::new());
    let url = publish(&folder, &server);
    for flags in [
        &["find"][..],
        &["find", "--sample", "2"],
        &["find", "--player", "nobody"],
        &["explore", "--speed", "blitz"],
        &["stats", "--json"],
    ] {
        let [remote, local] =
            [&url, "site"].map(|it| folder.ok(&[flags, &["--date", "2024-02", it]].concat()));
        assert_eq!(remote, local);
        let is_wanted = |target: &str| target.contains("2024-02") || target.contains("catalog");
        assert!(server.take_log().0.iter().all(|request| is_wanted(&request.target)), "{flags:?}");
    }
    // A game with no date may be of any day, and has to be counted as left out.
    folder.write("x.pgn", "1. d4 *\n");
    folder.ok(&["pack", "x.pgn", "--append", "-o", "site/2024-01.p16a"]);
    let output = folder.run(&["find", "--date", "2024-02", &publish(&folder, &server)]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("left out 1 game"));
}

#[test]
fn an_archive_that_differs_from_its_entry_is_an_error() {
    let (folder, server) = (mirror(), Server::new());
    let url = publish(&folder, &server);
    folder.write("y.pgn", games(2).replace("1-0", "0-1"));
    server.put("site/2024-02.p16a", folder.ok(&["pack", "y.pgn", "-o", "-"]));
    for command in ["find", "explore", "info", "verify"] {
        let message = folder.fails(1, &[command, &url]);
        assert!(message.contains("2024-02.p16a: differs from its entry"), "{command}: {message}");
    }
}

#[test]
fn a_catalog_that_is_missing_odd_or_names_a_file_elsewhere_is_refused() {
    let (folder, server) = (mirror(), Server::new());
    let url = server.url("site/");
    assert!(folder.fails(1, &["find", &url]).contains("`p16 catalog`"));
    let listing = |name: &str| json!({"p16_catalog": 1, "archives": [{"name": name}]}).to_string();
    let outside =
        ["../x.p16a", "/x.p16a", "a/x.p16a", "..\\x.p16a", "http://127.0.0.1/x.p16a", ".."];
    let outside =
        outside.map(|name| (listing(name), "is not the name of an archive in its folder"));
    for (text, cause) in outside.into_iter().chain([
        ("<html>".to_owned(), "is not a catalog of p16"),
        (r#"{"p16_catalog": 2}"#.to_owned(), "needs a newer p16"),
        (r#"{"p16_catalog": 1, "archives": []}"#.to_owned(), "has no .p16a archives"),
    ]) {
        server.put("site/catalog.json", text);
        assert!(folder.fails(1, &["find", &url]).contains(cause), "{cause}");
    }
    assert!(server.take_log().0.iter().all(|request| request.target == "/site/catalog.json"));
    server.put("site/catalog.json", listing("%2e%2e%2fx.p16a"));
    folder.fails(1, &["find", &url]);
    assert_eq!(server.take_log().0.last().unwrap().target, "/site/%252e%252e%252fx.p16a");
}

#[test]
fn every_command_that_changes_the_folder_refreshes_its_catalog() {
    let folder = mirror();
    folder.write("y.pgn", games(4));
    for command in [
        "pack y.pgn -o site/new.p16a",
        "index site/new.p16a",
        "pack x.pgn --append -o site/new.p16a",
        "remove site/new.p16a --white P4",
        "repack site/new.p16a --level best",
        "merge site/2024-01.p16a -o site/merged.p16a",
        "salvage site/2024-01.p16a -o site/saved.p16a",
        "find site/2024-01.p16a -o site/found.p16a",
        "find site/2024-01.p16a --split-by day --format p16a --output-dir site",
    ] {
        let before = catalog(&folder);
        folder.ok(&command.split(' ').collect::<Vec<_>>());
        let refreshed = catalog(&folder);
        folder.ok(&["catalog", "site"]);
        assert!(refreshed != before && refreshed == catalog(&folder), "{command}");
    }
}

#[test]
fn a_damaged_archive_stays_listed_and_another_programs_file_stays_as_it_is() {
    let (folder, server) = (mirror(), Server::new());
    folder.write("site/cut.p16a", &folder.read("site/2024-01.p16a")[..99]);
    assert!(folder.fails(3, &["catalog", "site"]).contains("cut.p16a"));
    folder.ok(&["index", "site/2024-02.p16a"]);
    assert!(folder.fails(3, &["find", &publish(&folder, &server)]).contains("cut.p16a"));

    folder.write("site/catalog.json", "{}");
    folder.ok(&["pack", "x.pgn", "-fo", "site/cut.p16a"]);
    assert!(folder.fails(1, &["catalog", "site"]).contains("already exists"));
    assert_eq!(folder.read("site/catalog.json"), b"{}");
    folder.ok(&["catalog", "-f", "site"]);
    assert_eq!(catalog(&folder)["archives"].as_array().unwrap().len(), 4);
}

#[test]
fn the_golden_catalog_still_fits_its_archives() {
    let golden = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden");
    let (folder, server) = (Folder::new(), Server::new());
    let copy = |from: &str, to: &str| std::fs::copy(golden.join(from), folder.path(to)).unwrap();
    std::fs::create_dir(folder.path("site")).unwrap();
    for name in ["1-digest.p16a", "1-empty.p16a", "1-fast-1-odd.p16a", "1-partial.p16a"] {
        copy(name, &format!("site/{name}"));
    }
    copy("indexes/2/1-digest.p16i", "site/1-digest.p16i");
    copy("catalogs/1.json", "site/catalog.json");
    let url = publish(&folder, &server);
    for command in [&["find"][..], &["explore", "--json"], &["find", "--count", "--date", "2000.."]]
    {
        let [remote, local] = [&url, "site"].map(|place| folder.ok(&[command, &[place]].concat()));
        assert!(remote == local && !local.is_empty(), "{command:?}");
    }
}

#[test]
fn a_name_in_a_month_that_was_not_asked_is_not_called_unknown_and_a_lacking_slash_is_named() {
    let (folder, server) = (mirror(), Server::new());
    let url = publish(&folder, &server);
    assert_eq!(folder.fails(0, &["find", &url, "--date", "2024-01", "--player", "P2"]), "");
    assert!(folder.fails(1, &["find", url.trim_end_matches('/')]).contains("ends in /"));
}

#[cfg(unix)]
#[test]
fn neither_a_link_nor_a_bad_name_hides_new_games() {
    let (folder, server) = (mirror(), Server::new());
    folder.write("4.pgn", games(4));
    folder.write("5.pgn", games(5));
    folder.ok(&["pack", "4.pgn"]);
    std::os::unix::fs::symlink("../4.p16a", folder.path("site/link.p16a")).unwrap();
    folder.ok(&["catalog", "site"]);
    folder.ok(&["pack", "5.pgn", "--append", "-o", "4.p16a"]);
    let url = publish(&folder, &server);
    assert!(
        folder.fails(1, &["find", &url, "--date", "2024-05"]).contains("differs from its entry")
    );

    folder.write("site/a\\b.p16a", folder.read("4.p16a"));
    assert!(folder.fails(1, &["pack", "5.pgn", "-o", "site/5.p16a"]).contains("backslash"));
    assert_eq!(catalog(&folder)["archives"][2]["name"], "5.p16a");
}
