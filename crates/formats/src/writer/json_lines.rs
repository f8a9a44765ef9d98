use std::io::{self, BufWriter, Write};

use super::{Cell, misfit};

pub struct JsonLinesWriter<W: Write> {
    out: BufWriter<W>,
    /// What comes before each column's value.
    keys: Vec<String>,
}

impl<W: Write> JsonLinesWriter<W> {
    pub(super) fn new(out: W, columns: &[&str]) -> io::Result<Self> {
        let key = |(position, name)| {
            let before = if position == 0 { '{' } else { ',' };
            Ok(format!("{before}{}:", serde_json::to_string(name)?))
        };
        let keys = columns.iter().enumerate().map(key);
        Ok(Self {
            out: BufWriter::with_capacity(1 << 16, out),
            keys: keys.collect::<io::Result<_>>()?,
        })
    }

    pub(super) fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        if cells.len() != self.keys.len() {
            return Err(misfit());
        }
        for (key, cell) in self.keys.iter().zip(cells) {
            self.out.write_all(key.as_bytes())?;
            match cell {
                Cell::Empty => self.out.write_all(b"null")?,
                Cell::Text(text) => serde_json::to_writer(&mut self.out, text)?,
                Cell::Integer(number) => serde_json::to_writer(&mut self.out, number)?,
                Cell::Number(number) => serde_json::to_writer(&mut self.out, number)?,
                Cell::Picture(_) => return Err(misfit()),
            }
        }
        self.out.write_all(b"}\n")
    }

    pub(super) fn finish(self) -> io::Result<W> {
        self.out.into_inner().map_err(|error| error.into_error())
    }
}
