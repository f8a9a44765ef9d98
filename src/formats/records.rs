//! Splits delimited text into rows of cells. Any other container of rows would stand beside this.

use csv::{ReaderBuilder, StringRecord};

/// One row that is not blank.
#[derive(Default)]
pub(super) struct Record {
    /// The line on which it starts, from 1.
    pub line: usize,
    /// A quotation mark opened a cell and swallowed the lines after it.
    pub runaway_quote: bool,
    cells: StringRecord,
}

impl Record {
    /// A cell without its stray spaces; empty past the end of a short row.
    pub fn cell(&self, index: usize) -> &str {
        let raw = self.cells.get(index).unwrap_or_default();
        let cell = raw.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}');
        // After `, ` the parser no longer sees a quotation mark as one.
        let unquoted = cell.strip_prefix('"').and_then(|c| c.strip_suffix('"'));
        match unquoted {
            Some(inner) if raw.starts_with(' ') => inner.trim(),
            _ => cell,
        }
    }

    /// The cells up to the last that holds anything.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|index| self.cell(index))
    }

    pub fn width(&self) -> usize {
        let last = (0..self.cells.len()).rfind(|&index| !self.cell(index).is_empty());
        last.map_or(0, |index| index + 1)
    }

    fn is_blank(&self) -> bool {
        match self.width() {
            0 => true,
            1 => self.cell(0).starts_with("```"),
            _ => false,
        }
    }
}

pub(super) struct Records<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    /// How far lines have been counted, and the line there.
    counted: (usize, usize),
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self {
            text,
            reader,
            counted: (0, 1),
        }
    }

    /// Fills `record` with the next row, so that a large file costs no allocation a row.
    pub fn advance(&mut self, record: &mut Record) -> bool {
        loop {
            let from = self.reader.position().byte() as usize;
            let found = self.reader.read_record(&mut record.cells);
            if !found.expect("text in memory, with rows of any length, always parses") {
                return false;
            }
            let to = self.reader.position().byte() as usize;
            let raw = self.text[from..to].trim_start_matches(['\r', '\n']);
            record.line = self.line_at(to - raw.len());
            record.runaway_quote = !is_properly_quoted(raw, &record.cells);
            if record.runaway_quote || !record.is_blank() {
                return true;
            }
        }
    }

    /// The parser's own count misses bare `\r` line ends and the blank lines before a row.
    fn line_at(&mut self, offset: usize) -> usize {
        let (from, line) = self.counted;
        let passed = &self.text[from..offset];
        let ends = passed.matches(['\r', '\n']).count() - passed.matches("\r\n").count();
        self.counted = (offset, line + ends);
        line + ends
    }
}

/// Whether every cell that spans lines stands in the file properly quoted.
fn is_properly_quoted(raw: &str, cells: &StringRecord) -> bool {
    let mut spanning = cells.iter().filter(|cell| cell.contains(['\r', '\n']));
    spanning.all(|cell| raw.contains(&format!("\"{}\"", cell.replace('"', "\"\""))))
}
