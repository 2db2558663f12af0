//! Draws horizontal bar charts as SVG: a title, then sections of plain or stacked bars.
//! Any text is safe to pass in.

const WIDTH: f64 = 860.0;
const MARGIN: f64 = 24.0;
/// Where bars start. Their labels are to the left of it.
const BARS_LEFT: f64 = 200.0;
const LONGEST_BAR: f64 = 590.0;
const LINE_HEIGHT: f64 = 23.0;
/// A narrower segment has no room for its value.
const NARROWEST_LABELLED_SEGMENT: f64 = 24.0;

const TEXT_COLOUR: &str = "#1f2933";
const SUBTITLE_COLOUR: &str = "#616e7c";
const BOLD: &str = " font-weight=\"600\"";

/// A bar of one colour.
pub struct Bar<'a> {
    pub label: &'a str,
    pub value: f64,
    pub colour: &'a str,
    pub is_bold: bool,
}

/// A bar in segments, with a value for each [`Series`] of its section.
pub struct StackedBar<'a> {
    pub label: &'a str,
    pub values: Vec<f64>,
}

/// One kind of segment in stacked bars, as the legend shows it.
pub struct Series<'a> {
    pub label: &'a str,
    pub colour: &'a str,
}

/// A chart that is drawn from the top down.
pub struct BarChart {
    elements: String,
    /// The baseline of the current line of text.
    y: f64,
}

impl BarChart {
    pub fn new(title: &str, subtitle: &str) -> BarChart {
        let mut chart = BarChart { elements: String::new(), y: 36.0 };
        chart.text(MARGIN, &format!("{BOLD} font-size=\"19\""), title);
        chart.y += LINE_HEIGHT;
        chart.text(MARGIN, &format!(" fill=\"{SUBTITLE_COLOUR}\""), subtitle);
        chart
    }

    /// Starts a section.
    pub fn heading(&mut self, text: &str) {
        self.y += 1.6 * LINE_HEIGHT;
        self.text(MARGIN, &format!("{BOLD} font-size=\"14\""), text);
    }

    /// Adds a bar, on a scale where `largest` fills the width.
    pub fn bar(&mut self, bar: &Bar<'_>, largest: f64) {
        let width = bar_width(bar.value, largest);
        self.start_row(bar.label, bar.value, width, bar.is_bold);
        self.rectangle(BARS_LEFT, width, bar.colour);
    }

    /// Adds stacked bars on a scale of their own, and a legend of the series that occur in them.
    pub fn stacked_bars(&mut self, bars: &[StackedBar<'_>], series: &[Series<'_>]) {
        let total = |bar: &StackedBar<'_>| bar.values.iter().sum::<f64>();
        let largest = bars.iter().map(total).fold(0.0, f64::max);
        for bar in bars {
            self.start_row(bar.label, total(bar), bar_width(total(bar), largest), true);
            let mut x = BARS_LEFT;
            for (&value, series) in bar.values.iter().zip(series) {
                let width = bar_width(value, largest);
                self.rectangle(x, width, series.colour);
                if width > NARROWEST_LABELLED_SEGMENT {
                    let style = " text-anchor=\"middle\" font-size=\"11\" fill=\"white\"";
                    self.text(x + width / 2.0, style, &format!("{value:.1}"));
                }
                x += width;
            }
        }
        let occurring = (0..series.len()).filter(|&at| bars.iter().any(|bar| bar.values[at] > 0.0));
        self.legend(&occurring.map(|at| &series[at]).collect::<Vec<_>>());
    }

    /// The whole document. `description` is what a screen reader or a tooltip gives for it.
    pub fn finish(self, description: &str) -> String {
        let height = (self.y + LINE_HEIGHT).round();
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
             viewBox=\"0 0 {WIDTH} {height}\" font-family=\"Helvetica, Arial, sans-serif\" \
             font-size=\"13\" fill=\"{TEXT_COLOUR}\" role=\"img\">\n\
             <title>{}</title>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
            escape_xml(description),
            self.elements
        )
    }

    fn legend(&mut self, series: &[&Series<'_>]) {
        // SVG cannot measure text, so this is a swatch, a gap and the mean width of a letter.
        let width = |series: &&Series<'_>| 38.0 + 6.4 * series.label.len() as f64;
        self.y += 1.3 * LINE_HEIGHT;
        let mut x = BARS_LEFT.min(WIDTH - series.iter().map(width).sum::<f64>());
        for series in series {
            self.rectangle(x, 12.0, series.colour);
            self.text(x + 17.0, " font-size=\"12\"", series.label);
            x += width(series);
        }
    }

    /// Starts a line with a label and, after the room for a bar of `width`, its value.
    fn start_row(&mut self, label: &str, value: f64, width: f64, is_bold: bool) {
        let weight = if is_bold { BOLD } else { "" };
        self.y += LINE_HEIGHT;
        self.text(BARS_LEFT - 10.0, &format!(" text-anchor=\"end\"{weight}"), label);
        self.text(BARS_LEFT + width + 7.0, weight, &format!("{value:.1}"));
    }

    /// Each of the `attributes` starts with a space.
    fn text(&mut self, x: f64, attributes: &str, text: &str) {
        let text = escape_xml(text);
        self.elements +=
            &format!("<text x=\"{x:.1}\" y=\"{:.1}\"{attributes}>{text}</text>\n", self.y);
    }

    fn rectangle(&mut self, x: f64, width: f64, colour: &str) {
        self.elements += &format!(
            "<rect x=\"{x:.1}\" y=\"{:.1}\" width=\"{width:.1}\" height=\"17\" fill=\"{colour}\"/>\n",
            self.y - 13.0
        );
    }
}

fn bar_width(value: f64, largest: f64) -> f64 {
    if largest > 0.0 { LONGEST_BAR * value / largest } else { 0.0 }
}

/// Text as the content of an element. A character that XML forbids, or that would break or reorder
/// the line, becomes U+FFFD.
fn escape_xml(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            // Control codes, and the two non-characters that XML forbids.
            '\0'..='\x1F' | '\x7F'..='\u{9F}' | '\u{FFFE}' | '\u{FFFF}'
            // Line separators and bidirectional controls.
            | '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}'
            => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}
