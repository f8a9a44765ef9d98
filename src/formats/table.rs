//! The one reader behind every import.
//!
//! ```text
//! let table = Table::open("votes.csv", &bytes, &["left", "right"])?;
//! let pairs = table.read(|row| Ok((row.find("left", &images)?, row.find("right", &images)?)))?;
//! ```

use std::borrow::Cow;

use serde::Serialize;
use utoipa::ToSchema;

use super::error::{FileError, quoted};
use super::formula::unguard;
use super::header::Header;
use super::names::{Names, fold};
use super::records::{Record, Records};
use super::text::{composed, decode_with_encoding};

/// Longer names would not fit an index entry in PostgreSQL, and are surely a mistake.
const LONGEST_NAME: usize = 500;

pub struct Table<'a> {
    file: &'a str,
    text: Cow<'a, str>,
    encoding: &'static str,
    wanted: &'a [&'a str],
    header: Header,
}

/// How a file was understood, to show to the person who chose it.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Layout {
    pub encoding: &'static str,
    pub separator: &'static str,
    pub header_row: usize,
    pub ignored_columns: Vec<String>,
}

impl<'a> Table<'a> {
    /// Finds the header that has the `wanted` columns, which are given in lower case.
    /// `file` is the name that messages use.
    pub fn open(file: &'a str, bytes: &'a [u8], wanted: &'a [&'a str]) -> Result<Self, FileError> {
        let (text, encoding) = decode_with_encoding(bytes);
        let header = Header::find(&text, wanted).map_err(|reason| match other_format(&text) {
            Some(format) => FileError::whole(file, format!("this is {format}. Save it as CSV.")),
            None => FileError::whole(file, reason),
        })?;
        Ok(Self {
            file,
            text,
            encoding,
            wanted,
            header,
        })
    }

    /// Every row through `parse`, or every problem. A table with no rows gives an empty list.
    pub fn read<T>(
        &self,
        mut parse: impl FnMut(&Row) -> Result<T, String>,
    ) -> Result<Vec<T>, FileError> {
        let mut records = Records::new(&self.text, self.header.separator);
        let (mut record, mut rows) = (Record::default(), Vec::new());
        let mut error = FileError::none(self.file);
        while error.stopped_at.is_none() && records.advance(&mut record) {
            // Files that were joined end to end repeat their header.
            if record.line <= self.header.line || record.cells().eq(&self.header.names) {
                continue;
            }
            let row = Row {
                table: self,
                record: &record,
            };
            match row.check_shape().and_then(|()| parse(&row)) {
                Ok(value) => rows.push(value),
                Err(reason) => error.add(record.line, reason),
            }
        }
        if error.problems.is_empty() {
            Ok(rows)
        } else {
            Err(error)
        }
    }

    pub fn layout(&self) -> Layout {
        Layout {
            encoding: self.encoding,
            separator: match self.header.separator {
                b',' => "comma",
                b';' => "semicolon",
                _ => "tab",
            },
            header_row: self.header.line,
            ignored_columns: self.other_columns().map(|(_, name)| name).collect(),
        }
    }

    /// The columns that were not asked for by name, with their positions for [`Row::at`].
    pub fn other_columns(&self) -> impl Iterator<Item = (usize, String)> {
        let others = self.header.others();
        others.map(|(position, name)| (position, unguard(name).into_owned()))
    }

    /// The position of a column that the file need not have.
    pub fn optional_column(&self, column: &str) -> Option<usize> {
        let mut others = self.header.others();
        others
            .find(|(_, name)| fold(name) == column)
            .map(|(position, _)| position)
    }

    pub fn refuse(&self, reason: impl Into<String>) -> FileError {
        FileError::whole(self.file, reason)
    }
}

/// One row of data. Its errors are sentences, to which the table adds the file and the row.
pub struct Row<'a> {
    table: &'a Table<'a>,
    record: &'a Record,
}

impl Row<'_> {
    /// What the cell names among `known`.
    pub fn find<T: Copy + PartialEq>(&self, column: &str, known: &Names<T>) -> Result<T, String> {
        known.find(&self.text(column)?)
    }

    /// A name of the file's own, such as a worker's: short, and on one line.
    pub fn name(&self, column: &str) -> Result<String, String> {
        let name = composed(&self.text(column)?).into_owned();
        if name.len() > LONGEST_NAME || name.contains(char::is_control) {
            return Err(format!(
                "the {column} {} must be one line of at most {LONGEST_NAME} bytes, with no \
                 control characters.",
                quoted(&name)
            ));
        }
        Ok(name)
    }

    /// Free text as it was typed, without spaces around it. It may not be empty.
    pub fn text(&self, column: &str) -> Result<Cow<'_, str>, String> {
        let asked = self.table.wanted.iter().position(|name| *name == column);
        let asked = asked.expect("only columns that the table was opened with are read");
        match self.at(self.table.header.positions[asked]) {
            "" => Err(format!(
                "the column \"{column}\" is empty. Fill it in or remove the row."
            )),
            cell if cell.contains('\0') => Err(format!(
                "the column \"{column}\" holds a NUL character. Remove it."
            )),
            cell => Ok(unguard(cell)),
        }
    }

    pub fn at(&self, position: usize) -> &str {
        self.record.cell(position)
    }

    /// The row's line in the file, from 1.
    pub fn number(&self) -> usize {
        self.record.line
    }

    fn check_shape(&self) -> Result<(), String> {
        if self.record.runaway_quote {
            return Err("a quotation mark opens a cell and nothing closes it. \
                 Close it, or write it twice inside a quoted cell."
                .to_owned());
        }
        let (cells, columns) = (self.record.width(), self.table.header.names.len());
        if cells > columns {
            return Err(format!(
                "there are {cells} cells under {columns} column names. \
                 Put quotation marks around a value that holds a {}.",
                self.table.layout().separator
            ));
        }
        Ok(())
    }
}

/// What a file with no header really is, where its first bytes tell.
fn other_format(text: &str) -> Option<&'static str> {
    let start = text.trim_start();
    if text.starts_with("PK\u{3}\u{4}") {
        Some("a workbook or a zip archive")
    } else if text.starts_with("PAR1") {
        Some("a Parquet file")
    } else if text.starts_with("\u{1f}‹") {
        Some("a gzip archive")
    } else if start.starts_with(['{', '[']) {
        Some("JSON")
    } else if text.contains('\0') {
        Some("a binary file, or UTF-16 with no byte-order mark")
    } else {
        None
    }
}

#[cfg(test)]
mod tests;
