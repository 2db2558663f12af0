//! What the chart of a comparison shows: the bytes a game of each row, and how the archives spend
//! theirs. `export::svg` draws it.

use indicatif::{DecimalBytes, HumanCount};

use super::svg::{Bar, BarChart, Series, StackedBar};
use super::{Comparison, Trial};

const BLUE: &str = "#1d6fb8";
const GREY: &str = "#9aa5b1";
const LIGHT_GREY: &str = "#d9dee4";

/// The segments of an archive's bar: a label, a colour, and the columns that it adds up.
const COLUMN_GROUPS: [(&str, &str, &[&str]); 7] = [
    ("moves", BLUE, &["moves", "offsets"]),
    ("clocks", "#e69f00", &["clocks"]),
    ("evaluations", "#cc79a7", &["evals", "marks"]),
    ("game ids", "#009e73", &["tag:Site"]),
    ("players", "#56b4e9", &["players", "roster", "names"]),
    (
        "ratings",
        "#d55e00",
        &["ratings", "tag:WhiteElo", "tag:BlackElo", "tag:WhiteRatingDiff", "tag:BlackRatingDiff"],
    ),
    ("comments", "#8064a2", &["comments"]),
];
/// The last segment, for the bytes that are in no group.
const REST: Series<'_> = Series { label: "other tags, framing", colour: GREY };

fn per_game(bytes: u64, row: &Trial) -> f64 {
    bytes as f64 / row.games.max(1) as f64
}

fn size_bar(row: &Trial) -> Bar<'_> {
    let is_archive = !row.columns.is_empty();
    let colour = match (row.lossless, is_archive) {
        (false, _) => LIGHT_GREY,
        (true, false) => GREY,
        (true, true) => BLUE,
    };
    Bar { label: &row.name, value: per_game(row.bytes, row), colour, is_bold: is_archive }
}

fn column_bar(row: &Trial) -> StackedBar<'_> {
    let bytes_of = |names: &[&str]| -> u64 {
        let columns = row.columns.iter().filter(|(name, _)| names.contains(&name.as_str()));
        columns.map(|(_, bytes)| bytes).sum()
    };
    let groups = COLUMN_GROUPS.map(|(_, _, names)| bytes_of(names));
    let rest = row.bytes - groups.iter().sum::<u64>();
    let values = groups.into_iter().chain([rest]).map(|bytes| per_game(bytes, row)).collect();
    StackedBar { label: &row.name, values }
}

fn moves_only_heading(comparison: &Comparison) -> String {
    match comparison.unfit_games {
        0 => "Moves and results only".to_owned(),
        left_out => format!(
            "Moves and results only, of {} of the {} games: {} left out, which a bare file cannot hold",
            HumanCount(comparison.games.saturating_sub(left_out)),
            HumanCount(comparison.games),
            HumanCount(left_out),
        ),
    }
}

/// The chart as SVG. `name` is that of the input.
pub fn draw(name: &str, comparison: &Comparison) -> String {
    let subtitle = format!(
        "{name}: {}{} games, {} of PGN",
        if comparison.sampled { "the first " } else { "" },
        HumanCount(comparison.games),
        DecimalBytes(comparison.source_bytes)
    );
    let mut chart = BarChart::new("Bytes a game", &subtitle);

    // A row that holds no game has no size a game.
    let rows: Vec<&Trial> = comparison.rows.iter().filter(|row| row.games > 0).collect();
    let largest = rows.iter().map(|row| per_game(row.bytes, row)).fold(0.0, f64::max);
    for (lossless, heading) in [(true, "Every byte kept"), (false, &moves_only_heading(comparison))]
    {
        chart.heading(heading);
        let mut section: Vec<_> = rows.iter().filter(|row| row.lossless == lossless).collect();
        section.sort_by_key(|row| std::cmp::Reverse(row.bytes));
        for row in section {
            chart.bar(&size_bar(row), largest);
        }
    }

    chart.heading("Where the archive's bytes go");
    let fast_and_best = &rows[rows.len().saturating_sub(2)..];
    let bars: Vec<_> = fast_and_best.iter().map(|row| column_bar(row)).collect();
    let groups = COLUMN_GROUPS.map(|(label, colour, _)| Series { label, colour });
    chart.stacked_bars(&bars, &groups.into_iter().chain([REST]).collect::<Vec<_>>());
    chart.finish("Bytes a game, for p16 and other formats")
}
