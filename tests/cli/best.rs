//! Level `best`, and `compare`, which shows it.

use serde_json::Value;

use crate::common::{Folder, real_games, text_of};
use crate::support::{games, refused, round_trip};

const BEST: &[&str] = &["--level", "best"];

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn best_is_smaller_than_fast_and_gives_the_same_games() {
    let folder = Folder::new();
    let [fast, best] = [&[][..], BEST].map(|level| {
        let report = round_trip(&folder, games(0..500), level);
        (report, folder.ok(&["get", "x.p16a", "500", "64-65", "1", "--format", "jsonl"]))
    });
    assert_eq!(best.1, fast.1);
    for column in ["moves", "clocks", "evals", "tag:Site"] {
        assert!(
            number(&best.0["columns"][column]) < number(&fast.0["columns"][column]),
            "{column}"
        );
    }
}

#[test]
fn a_game_that_repeats_costs_no_more_than_at_fast() {
    let (folder, text) = (Folder::new(), games(0..1).repeat(2000));
    let [fast, best] =
        [&[][..], BEST].map(|level| number(&round_trip(&folder, &text, level)["archive_bytes"]));
    assert!(best <= fast, "{best} against {fast}");
}

#[test]
fn compare_reports_real_sizes_and_draws_them() {
    let folder = Folder::new();
    let packed = round_trip(&folder, games(0..100), BEST);
    let report = folder.json(&["compare", "x.pgn", "--json", "--svg", "x.svg"]).remove(0);
    let row = |name: &str| {
        report["rows"].as_array().unwrap().iter().find(|row| row["name"] == name).expect(name)
    };
    assert_eq!((&report["games"], &report["sampled"]), (&100.into(), &false.into()));
    assert_eq!(row("PGN")["bytes"], packed["source_bytes"]);
    assert_eq!(row("p16 best")["bytes"], packed["archive_bytes"]);
    assert_eq!(number(&row(".p16 san")["bytes"]), 2.0 * (100.0 + number(&packed["plies"])));
    for (name, lossless) in
        [("xz -9", true), ("p16 store", true), (".p16 squares + zstd -3", false)]
    {
        assert_eq!(row(name)["lossless"], lossless);
        assert!(
            number(&row(name)["pack_seconds"]) > 0.0 && number(&row(name)["unpack_seconds"]) > 0.0
        );
    }
    let chart = String::from_utf8(folder.read("x.svg")).unwrap();
    assert!(
        chart.contains(&format!(">{:.1}<", number(&packed["archive_bytes"]) / 100.0)),
        "{chart}"
    );
    refused(&folder, 1, &["compare", "x.pgn", "--svg", "x.svg"], "already exists");
}

#[test]
fn compare_says_when_it_takes_a_sample_and_what_bare_files_leave_out() {
    let folder = Folder::new();
    folder.write("x.pgn", format!("[Event \"?\"]\n\n1. e4 e4 *\n\n{}", games(0..200)));
    let table = folder.text(&["compare", "x.pgn", "--sample", "50k"]);
    assert!(table.contains("a sample, the first") && table.contains("leave out 1 game"), "{table}");
    folder.write("page.html", "<html></html>");
    refused(&folder, 1, &["compare", "page.html"], "page.html: not PGN");
}

#[test]
#[ignore = "needs real games"]
fn dumps_meet_their_size_targets_at_best() {
    let folder = Folder::new();
    for (month, most_bytes) in [("2013-01", 40.0), ("2023-09", 85.0), ("2025-05", 85.0)] {
        let text = text_of(&real_games(&format!("corpus/test/dump-{month}.pgn.zst")));
        let report = round_trip(&folder, &text, BEST);
        let bits = |column: &str| 8.0 * number(&report["columns"][column]);
        let clocks = text.windows(4).filter(|window| window == b"%clk").count() as f64;
        assert!(
            number(&report["archive_bytes"]) <= most_bytes * number(&report["games"]),
            "{report}"
        );
        assert!(bits("moves") <= 2.65 * number(&report["plies"]), "{report}");
        assert!(bits("clocks") <= 3.1 * clocks, "{report}");
    }
}

#[test]
#[ignore = "needs real games"]
fn engines_and_variants_are_no_larger_at_best_than_at_fast() {
    let folder = Folder::new();
    let files: Vec<_> =
        real_games("corpus/other").read_dir().unwrap().map(Result::unwrap).collect();
    assert!(!files.is_empty());
    for file in files {
        let text = text_of(&file.path());
        let [fast, best] = [&[][..], BEST]
            .map(|level| number(&round_trip(&folder, &text, level)["archive_bytes"]));
        assert!(best <= fast, "{file:?}");
    }
}
