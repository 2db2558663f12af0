//! Draws a comparison as SVG: the size of each row, and where the archives' bytes go.

use super::{Comparison, Trial};

const WIDTH: f64 = 860.0;
/// Where bars start, and how long the longest is.
const BARS_LEFT: f64 = 200.0;
const BARS_WIDTH: f64 = 590.0;
const LINE: f64 = 23.0;

const INK: &str = "#1f2933";
const FAINT_INK: &str = "#616e7c";
const OURS: &str = "#1d6fb8";
const THEIRS: &str = "#9aa5b1";
const LOSSY: &str = "#d9dee4";

/// The parts of an archive: a label, a colour, and the columns. The last takes all the rest.
const PARTS: [(&str, &str, &[&str]); 8] = [
    ("moves", OURS, &["moves", "offsets"]),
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
    ("other tags, index", THEIRS, &[]),
];

/// The picture so far, and how far down it goes.
struct Canvas {
    svg: String,
    y: f64,
    games: f64,
}

impl Canvas {
    fn text(&mut self, x: f64, style: &str, text: &str) {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace(char::is_control, "");
        self.svg += &format!("<text x=\"{x:.1}\" y=\"{:.1}\" {style}>{text}</text>\n", self.y);
    }

    fn bar(&mut self, x: f64, width: f64, fill: &str) {
        self.svg += &format!(
            "<rect x=\"{x:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"17\" fill=\"{fill}\"/>\n",
            self.y - 13.0
        );
    }

    fn heading(&mut self, text: &str) {
        self.y += 1.6 * LINE;
        self.text(24.0, "font-weight=\"600\" font-size=\"14\"", text);
    }

    /// Starts a line with a row's name and, after a bar of `width`, its size.
    fn label(&mut self, row: &Trial, width: f64) {
        let weight = if row.columns.is_empty() { "" } else { " font-weight=\"600\"" };
        self.y += LINE;
        self.text(BARS_LEFT - 10.0, &format!("text-anchor=\"end\"{weight}"), &row.name);
        self.text(
            BARS_LEFT + width + 7.0,
            weight.trim_start(),
            &format!("{:.1}", row.bytes as f64 / self.games),
        );
    }

    fn sizes(&mut self, heading: &str, mut rows: Vec<&Trial>, scale: f64) {
        self.heading(heading);
        rows.sort_by_key(|row| std::cmp::Reverse(row.bytes));
        for row in rows {
            let fill = if !row.lossless {
                LOSSY
            } else if row.columns.is_empty() {
                THEIRS
            } else {
                OURS
            };
            self.label(row, row.bytes as f64 * scale);
            self.bar(BARS_LEFT, row.bytes as f64 * scale, fill);
        }
    }

    fn parts(&mut self, rows: &[Trial]) {
        self.heading("Where the archive's bytes go");
        let scale = BARS_WIDTH / rows.iter().map(|row| row.bytes).max().unwrap_or(0).max(1) as f64;
        let mut is_used = [false; PARTS.len()];
        for row in rows {
            self.label(row, row.bytes as f64 * scale);
            let mut before = 0;
            for ((_, fill, columns), is_used) in PARTS.iter().zip(&mut is_used) {
                let own = row.columns.iter().filter(|(name, _)| columns.contains(&name.as_str()));
                let bytes = if columns.is_empty() {
                    row.bytes - before
                } else {
                    own.map(|(_, bytes)| bytes).sum()
                };
                let (x, width) = (BARS_LEFT + before as f64 * scale, bytes as f64 * scale);
                self.bar(x, width, fill);
                if width > 24.0 {
                    let style = "text-anchor=\"middle\" font-size=\"11\" fill=\"white\"";
                    self.text(x + width / 2.0, style, &format!("{:.1}", bytes as f64 / self.games));
                }
                (before, *is_used) = (before + bytes, *is_used || bytes > 0);
            }
        }
        self.y += 1.3 * LINE;
        let used =
            || PARTS.iter().zip(is_used).filter(|(_, is_used)| *is_used).map(|(part, _)| part);
        let width = |label: &str| 38.0 + 6.4 * label.len() as f64;
        let mut x = BARS_LEFT.min(WIDTH - used().map(|(label, ..)| width(label)).sum::<f64>());
        for (label, fill, _) in used() {
            self.bar(x, 12.0, fill);
            self.text(x + 17.0, "font-size=\"12\"", label);
            x += width(label);
        }
    }
}

pub fn draw(name: &str, comparison: &Comparison) -> String {
    let (rows, games) = (&comparison.rows, comparison.games);
    let mut canvas = Canvas { svg: String::new(), y: 36.0, games: games.max(1) as f64 };
    canvas.text(24.0, "font-weight=\"600\" font-size=\"19\"", "Bytes a game");
    canvas.y += LINE;
    let (sample, games) =
        (if comparison.sampled { "the first " } else { "" }, indicatif::HumanCount(games));
    let subject = format!(
        "{name}: {sample}{games} games, {} of PGN",
        indicatif::DecimalBytes(comparison.source_bytes)
    );
    canvas.text(24.0, &format!("fill=\"{FAINT_INK}\""), &subject);
    let scale = BARS_WIDTH / rows.iter().map(|row| row.bytes).max().unwrap_or(0).max(1) as f64;
    canvas.sizes("Every byte kept", rows.iter().filter(|row| row.lossless).collect(), scale);
    canvas.sizes(
        "Moves and results only",
        rows.iter().filter(|row| !row.lossless).collect(),
        scale,
    );
    canvas.parts(&rows[rows.len().saturating_sub(2)..]);
    let height = (canvas.y + LINE).round();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" \
         font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" fill=\"{INK}\" role=\"img\">\n\
         <title>Bytes a game, for p16 and other formats</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
        canvas.svg
    )
}
