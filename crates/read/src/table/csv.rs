//! Rows as CSV, in which no text is taken for a formula by a spreadsheet.

/// Collects lines of CSV in memory.
pub struct CsvLines(csv::Writer<Vec<u8>>);

const IN_MEMORY: &str = "a Vec takes any text, and all rows have the same columns";

impl Default for CsvLines {
    fn default() -> CsvLines {
        CsvLines(csv::Writer::from_writer(Vec::new()))
    }
}

impl CsvLines {
    /// The line that names the columns.
    pub fn header<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
        let mut lines = CsvLines::default();
        lines.0.write_record(names).expect(IN_MEMORY);
        lines.finish()
    }

    /// Adds a field that p16 made, such as a number. An empty one stands for null.
    pub fn push(&mut self, field: &[u8]) {
        self.0.write_field(field).expect(IN_MEMORY);
    }

    pub fn push_number(&mut self, number: Option<impl ToString>) {
        self.push(number.map(|number| number.to_string()).unwrap_or_default().as_bytes());
    }

    /// Adds text. An apostrophe goes before what would start a formula.
    pub fn push_text(&mut self, text: &[u8]) {
        let is_formula = matches!(text.trim_ascii_start(), [b'=' | b'+' | b'-' | b'@', ..]);
        if is_formula { self.push(&[b"'", text].concat()) } else { self.push(text) }
    }

    pub fn end_row(&mut self) {
        self.0.write_record(None::<&[u8]>).expect(IN_MEMORY);
    }

    pub fn finish(self) -> Vec<u8> {
        self.0.into_inner().expect(IN_MEMORY)
    }
}
