//! Excel workbooks. Cells are streamed, so one in a far corner costs nothing.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, BufReader, Cursor};
use std::rc::Rc;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::{Record, Visit};
use crate::input::{Bounded, Input, ReadSeek, damaged};
use crate::limits;
use crate::limits::{LARGEST_IN_MEMORY, LONGEST_ROW, MIB, MOST_COLUMNS, MOST_SHEETS};

/// The parts that the library keeps in memory, by how their names end, and how large each may be.
const KEPT_PARTS: [(&str, u64); 5] = [
    ("sharedstrings.xml", 128 * MIB),
    ("styles.xml", 16 * MIB),
    ("theme1.xml", 16 * MIB),
    ("workbook.xml", 16 * MIB),
    (".rels", 16 * MIB),
];

/// Its sheets share the open workbook, since opening one reads all of its text.
#[derive(Clone)]
pub(crate) struct Sheet {
    pub name: String,
    workbook: Rc<RefCell<Xlsx<Box<dyn ReadSeek>>>>,
}

/// The sheets that a person sees on opening it.
pub(super) fn sheets(input: Input) -> io::Result<Vec<Sheet>> {
    check_archive(input)?;
    let content: Box<dyn ReadSeek> = match input {
        Input::Bytes(bytes) => Box::new(Cursor::new(bytes.to_vec())),
        Input::File(file) => Box::new(BufReader::new(file.try_clone()?)),
    };
    let workbook = Xlsx::new(content).map_err(unreadable)?;
    let shown = workbook.sheets_metadata().iter().filter(|sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    });
    let names = Vec::from_iter(shown.map(|sheet| sheet.name.clone()));
    if names.len() > MOST_SHEETS {
        return Err(io::Error::other(format!(
            "it shows more than {MOST_SHEETS} sheets, which is the limit. Hide those that are not needed."
        )));
    }
    let workbook = Rc::new(RefCell::new(workbook));
    let sheet = |name| Sheet {
        name,
        workbook: workbook.clone(),
    };
    Ok(names.into_iter().map(sheet).collect())
}

pub(super) fn scan(sheet: &Sheet, visit: Visit) -> io::Result<()> {
    let mut workbook = sheet.workbook.borrow_mut();
    let mut cells = workbook
        .worksheet_cells_reader(&sheet.name)
        .map_err(unreadable)?;
    let mut record = Record::default();
    loop {
        let cell = cells.next_cell().map_err(unreadable)?;
        let line = cell.as_ref().map(|cell| cell.get_position().0 as usize + 1);
        if line != Some(record.line) {
            if visit(&record)?.is_break() {
                return Ok(());
            }
            record.cells.clear();
        }
        let (Some(cell), Some(line)) = (cell, line) else {
            return Ok(());
        };
        let column = cell.get_position().1 as usize;
        if column > MOST_COLUMNS || column < record.cells.len() {
            return Err(unreadable("its cells are out of order"));
        }
        record.line = line;
        // A spreadsheet saves every cell that was ever formatted.
        if *cell.get_value() != DataRef::Empty {
            (record.cells.len()..column).for_each(|_| record.cells.push_field(""));
            record.cells.push_field(&as_typed(cell.get_value()));
        }
        if record.size() > LONGEST_ROW {
            return Err(io::Error::other(limits::row_too_large(line)));
        }
    }
}

/// An archive's stated sizes cannot be trusted, so it is unpacked once and the bytes discarded.
fn check_archive(input: Input) -> io::Result<()> {
    let mut limit = limits::unpacked(input.size()?, LARGEST_IN_MEMORY);
    let mut archive = ZipArchive::new(input.raw()?).map_err(unreadable)?;
    if archive.index_for_name("xl/workbook.xml").is_none() {
        return Err(io::Error::other(
            "this is a zip archive, or a workbook of another kind than xlsx. \
             Unpack it, or save it as xlsx or CSV.",
        ));
    }
    if archive.decompressed_size().unwrap_or(0) > limit.into() {
        return Err(io::Error::other(limits::unpacks_too_far(limit)));
    }
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(unreadable)?;
        let name = String::from_utf8_lossy(entry.name_raw()).to_lowercase();
        let mut part = Bounded::new(entry, limit);
        io::copy(&mut part, &mut io::sink())?;
        if let Some((kind, most)) = KEPT_PARTS
            .iter()
            .find(|(kind, most)| name.ends_with(kind) && part.read > *most)
        {
            return Err(io::Error::other(format!(
                "its part {kind} unpacks to more than the limit of {} MiB. Save the table as CSV.",
                most / MIB
            )));
        }
        limit -= part.read;
    }
    Ok(())
}

fn as_typed(value: &DataRef) -> String {
    match value {
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        // As its serial number, a date could pass for a feature or a fold.
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn unreadable(cause: impl Display) -> io::Error {
    io::Error::other(damaged("workbook", cause))
}
