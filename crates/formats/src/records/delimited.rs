//! Text separated by commas, semicolons or tabs.

use std::io::{self, Read};

use csv::{ReaderBuilder, StringRecord};

use super::{Record, Visit};
use crate::limits;
use crate::limits::LONGEST_ROW;

pub(super) fn scan(text: impl Read, separator: u8, visit: Visit) -> io::Result<()> {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(RawRowReader::new(text));
    let mut record = Record::default();
    loop {
        let from = reader.position().byte();
        let found = reader.read_record(&mut record.cells);
        if !found.map_err(|error| io::Error::other(error.to_string()))? {
            return Ok(());
        }
        let length = (reader.position().byte() - from) as usize;
        let (line, raw) = reader.get_mut().take_row(length);
        record.line = line;
        record.runaway_quote = !is_properly_quoted(raw, &record.cells);
        if visit(&record)?.is_break() {
            return Ok(());
        }
    }
}

/// Keeps the text of the row being parsed. The parser's own line count misses bare `\r` line ends
/// and the blank lines before a row.
struct RawRowReader<R> {
    inner: R,
    bytes: Vec<u8>,
    /// How many of `bytes` belong to earlier rows.
    taken: usize,
    line: usize,
    after_return: bool,
}

impl<R> RawRowReader<R> {
    fn new(inner: R) -> Self {
        Self {
            inner,
            bytes: Vec::new(),
            taken: 0,
            line: 1,
            after_return: false,
        }
    }

    /// The next row's first line and its text.
    fn take_row(&mut self, length: usize) -> (usize, &[u8]) {
        let raw = &self.bytes[self.taken..self.taken + length];
        self.taken += length;
        let mut first_line = None;
        for &byte in raw {
            match byte {
                b'\r' => self.line += 1,
                b'\n' => self.line += usize::from(!self.after_return),
                _ => first_line = first_line.or(Some(self.line)),
            }
            self.after_return = byte == b'\r';
        }
        (first_line.unwrap_or(self.line), raw)
    }
}

impl<R: Read> Read for RawRowReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.drain(..std::mem::take(&mut self.taken));
        if self.bytes.len() > LONGEST_ROW {
            return Err(io::Error::other(limits::row_too_long(self.line)));
        }
        let count = self.inner.read(buffer)?;
        self.bytes.extend_from_slice(&buffer[..count]);
        Ok(count)
    }
}

/// Whether every cell that spans lines stands in the file properly quoted.
fn is_properly_quoted(raw: &[u8], cells: &StringRecord) -> bool {
    if !raw.contains(&b'"') {
        return true;
    }
    let raw = String::from_utf8_lossy(raw);
    let mut spanning = cells.iter().filter(|cell| cell.contains(['\r', '\n']));
    // Cells come in order, so each search goes on where the last one ended.
    let rest = spanning.try_fold(&*raw, |rest, cell| {
        let quoted = format!("\"{}\"", cell.replace('"', "\"\""));
        Some(rest.split_once(&quoted)?.1)
    });
    rest.is_some()
}
