//! Writes CSV that is safe to open in a spreadsheet and reads back unchanged.

use std::io::{self, Write};

use super::{Cell, misfit};
use crate::formula::guard;

pub struct CsvWriter<W: Write> {
    inner: csv::Writer<W>,
    rows: usize,
}

impl<W: Write> CsvWriter<W> {
    pub fn new(out: W, columns: &[impl AsRef<str>]) -> io::Result<Self> {
        let mut writer = Self {
            inner: csv::WriterBuilder::new()
                .buffer_capacity(1 << 16)
                .from_writer(out),
            rows: 0,
        };
        writer.write(columns.iter().map(|name| Cell::Text(name.as_ref())))?;
        Ok(writer)
    }

    /// A row with another number of cells than the header is an error.
    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> io::Result<()> {
        self.rows += 1;
        self.write(cells)
    }

    /// The flushed output, and how many rows it has below the header.
    pub fn finish(self) -> io::Result<(W, usize)> {
        let out = self.inner.into_inner().map_err(|e| e.into_error())?;
        Ok((out, self.rows))
    }

    fn write<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> io::Result<()> {
        for cell in cells {
            match cell {
                Cell::Empty => self.inner.write_field(""),
                Cell::Picture(_) => return Err(misfit()),
                Cell::Text(text) => self.inner.write_field(guard(text).as_bytes()),
                Cell::Integer(number) => self.inner.write_field(number.to_string()),
                Cell::Number(number) => self.inner.write_field(number.to_string()),
            }?;
        }
        Ok(self.inner.write_record(None::<&[u8]>)?)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Table;

    fn written(text: &str) -> Vec<u8> {
        let mut writer = CsvWriter::new(Vec::new(), &["n", "text"]).unwrap();
        writer.row([Cell::Number(-1.5), Cell::Text(text)]).unwrap();
        writer.finish().unwrap().0
    }

    #[test]
    fn text_is_guarded_and_numbers_are_not() {
        assert_eq!(written("=1+1"), b"n,text\n-1.5,'=1+1\n");
        assert_eq!(written("a;@b"), b"n,text\n-1.5,a;'@b\n");
        assert_eq!(
            written("'tis high-heeled"),
            b"n,text\n-1.5,'tis high-heeled\n"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            cases: 2000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_text_can_run_and_all_text_comes_back(text in "[-=+@'\" ,;\t\r\n`aé\u{301}]{1,8}") {
            let text = text.trim();
            prop_assume!(!text.is_empty());
            let bytes = written(text);

            for separator in *b",;\t" {
                let mut sheet = csv::ReaderBuilder::new();
                let sheet = sheet.delimiter(separator).flexible(true).from_reader(&bytes[..]);
                for row in sheet.into_records().map(Result::unwrap) {
                    let runs = |c: &str| !c.starts_with("-1.5") && c.starts_with(['=', '+', '-', '@']);
                    prop_assert!(!row.iter().any(runs), "{row:?}");
                }
            }

            let table = Table::open("t.csv", &bytes, &["text"]).unwrap();
            let read = table.read(|row| Ok(row.text("text")?.into_owned())).unwrap();
            prop_assert_eq!(read, [text]);
        }
    }
}
