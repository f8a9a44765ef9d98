//! MATLAB's level 5 files, which `save` and SciPy write by default: matrices, text and cells.

use std::io::{self, Read};

use flate2::read::ZlibDecoder;

use super::{Matrix, Packing};
use crate::input::{Bounded, damaged};
use crate::limits;
use crate::limits::{LARGEST_IN_MEMORY, ROW_OVERHEAD, UnpackBudget};

pub(super) const MAGIC: &[u8] = b"MATLAB ";
const DEEPEST_CELL: usize = 8;

const COMPRESSED: u32 = 15;
const UTF_8: u32 = 16;
const CELL_CLASS: u32 = 1;
const TEXT_CLASS: u32 = 4;
const NUMBER_CLASSES: std::ops::RangeInclusive<u32> = 6..=15;
const COMPLEX_FLAG: u32 = 0x800;

#[derive(Clone, Debug, PartialEq)]
pub enum Variable {
    Numbers(Matrix),
    /// The rows of a character array.
    Text(Vec<String>),
    Cells(Vec<Variable>),
    /// A struct, a sparse or complex matrix, an object.
    Other,
}

impl Variable {
    /// The strings of a character array, or of a cell array that holds nothing else.
    pub fn texts(&self) -> Option<Vec<String>> {
        match self {
            Self::Text(rows) => Some(rows.clone()),
            Self::Cells(cells) => {
                let one = |cell: &Self| match cell {
                    Self::Text(rows) if rows.len() <= 1 => Some(rows.concat()),
                    _ => None,
                };
                cells.iter().map(one).collect()
            }
            _ => None,
        }
    }
}

/// The file's variables, with their names. `file_size` is from before any gzip was undone.
pub fn read(bytes: &[u8], file_size: u64) -> Result<Vec<(String, Variable)>, String> {
    if !bytes.starts_with(b"MATLAB 5.0") {
        return Err(
            "this is no MATLAB file of version 5 to 7. Save it again with save(file, '-v7')."
                .into(),
        );
    }
    let broken = || damaged("MATLAB file", "a variable does not fit its stated size");
    let (header, rest) = bytes.split_at_checked(128).ok_or_else(broken)?;
    let big_endian = header.ends_with(b"MI");
    let budget = &UnpackBudget::for_file(file_size);
    let mut file = Elements {
        rest,
        big_endian,
        budget,
    };
    let mut bytes_left = limits::unpacked(file_size, LARGEST_IN_MEMORY);
    let (mut variables, mut unpacked) = (Vec::new(), Vec::new());
    while !file.rest.is_empty() {
        let (kind, mut rest) = file.next().ok_or_else(broken)?;
        if kind == COMPRESSED {
            // A first pass checks the limit without holding anything in memory.
            let open = || Bounded::new(ZlibDecoder::new(rest), bytes_left);
            let size = io::copy(&mut open(), &mut io::sink()).map_err(|e| e.to_string())?;
            unpacked.clear();
            (open().read_to_end(&mut unpacked)).map_err(|e| e.to_string())?;
            bytes_left -= size;
            let mut inner = Elements {
                rest: &unpacked,
                ..file
            };
            rest = inner.next().ok_or_else(broken)?.1;
        }
        let variable = Elements { rest, ..file }.variable(0);
        budget.check().map_err(|error| error.to_string())?;
        variables.push(variable.ok_or_else(broken)?);
    }
    Ok(variables)
}

/// A run of tagged elements. Reading gives `None` where they are broken, or the budget is used up.
struct Elements<'a> {
    rest: &'a [u8],
    big_endian: bool,
    budget: &'a UnpackBudget,
}

impl<'a> Elements<'a> {
    /// The next element's type and content.
    fn next(&mut self) -> Option<(u32, &'a [u8])> {
        let tag = self.word()?;
        // Up to four bytes share their tag's eight.
        let (kind, size, padded) = match tag >> 16 {
            0 => {
                let size = self.word()? as usize;
                let alignment = if tag == COMPRESSED { 1 } else { 8 };
                (tag, size, size.next_multiple_of(alignment))
            }
            small => (tag & 0xffff, small as usize, 4),
        };
        let content = self.rest.get(..size)?;
        self.rest = self.rest.get(padded..).unwrap_or_default();
        Some((kind, content))
    }

    fn word(&mut self) -> Option<u32> {
        let (word, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(match self.big_endian {
            true => u32::from_be_bytes(*word),
            false => u32::from_le_bytes(*word),
        })
    }

    /// MATLAB stores numbers in the smallest type that holds them, whatever their class.
    fn numbers(&mut self) -> Option<Vec<f64>> {
        let (kind, content) = self.next()?;
        let (letter, size) = match kind {
            1 => ('i', 1),
            2 => ('u', 1),
            3 => ('i', 2),
            4 | 17 => ('u', 2),
            5 => ('i', 4),
            6 | 18 => ('u', 4),
            7 => ('f', 4),
            9 => ('f', 8),
            12 => ('i', 8),
            13 => ('u', 8),
            UTF_8 => {
                self.budget
                    .take(size_of::<f64>() as u64 * content.len() as u64)
                    .ok()?;
                let text = String::from_utf8_lossy(content);
                return Some(text.chars().map(|c| u32::from(c).into()).collect());
            }
            _ => return None,
        };
        let packing = Packing {
            letter,
            size,
            big_endian: self.big_endian,
        };
        packing.unpack(content, self.budget).ok()
    }

    fn variable(mut self, depth: usize) -> Option<(String, Variable)> {
        self.budget.take(ROW_OVERHEAD).ok()?;
        let other = Some((String::new(), Variable::Other));
        if self.rest.is_empty() || depth > DEEPEST_CELL {
            return other;
        }
        let flags = *self.numbers()?.first()? as u32;
        let class = flags & 0xff;
        let is_real = NUMBER_CLASSES.contains(&class) && flags & COMPLEX_FLAG == 0;
        if !is_real && class != CELL_CLASS && class != TEXT_CLASS {
            return other;
        }
        let [rows, columns] = self.numbers()?[..] else {
            return other;
        };
        let (rows, columns) = (rows as usize, columns as usize);
        let count = rows.checked_mul(columns)?;
        let name = String::from_utf8_lossy(self.next()?.1).into_owned();
        if class == CELL_CLASS {
            let cell = |_| {
                let rest = self.next()?.1;
                Some(Elements { rest, ..self }.variable(depth + 1)?.1)
            };
            let cells = (0..count).map(cell).collect::<Option<_>>()?;
            return Some((name, Variable::Cells(cells)));
        }
        let values = self.numbers().filter(|values| values.len() == count)?;
        let matrix = Matrix::from_columns(rows, columns, &values);
        if is_real {
            return Some((name, Variable::Numbers(matrix)));
        }
        self.budget
            .take(ROW_OVERHEAD * rows.min(count) as u64)
            .ok()?;
        let text = |row: &[f64]| {
            let letters = row.iter().map(|&code| char::from_u32(code as u32));
            let text: String = letters.map(|c| c.unwrap_or('\u{fffd}')).collect();
            text.trim_end().to_owned()
        };
        let rows = matrix.values.chunks(columns.max(1)).map(text).collect();
        Some((name, Variable::Text(rows)))
    }
}
