//! Parquet files, as pandas, Polars, DuckDB and Spark write them.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::named::{self, Cells, EachRow};
use super::parquet_size::{self, ROWS_AT_ONCE};
use crate::input::Input;
use crate::limits;
use crate::limits::{LARGEST_TABLE, MOST_COLUMNS, MOST_ROWS, UnpackBudget};

pub(super) fn columns(input: Input) -> io::Result<Vec<String>> {
    let reader = open(input)?;
    parquet_size::check(&*reader, input.size()?)?;
    let file = reader.metadata().file_metadata();
    let fields = file.schema().get_fields();
    if file.num_rows() == 0 || fields.iter().all(|field| field.is_primitive()) {
        return Ok(fields.iter().map(|field| field.name().into()).collect());
    }
    let budget = UnpackBudget::for_parquet(input.size()?);
    named::names(|each| scan(input, &budget, each))
}

pub(super) fn scan(input: Input, budget: &UnpackBudget, each: EachRow) -> io::Result<()> {
    let reader = open(input)?;
    let mut rows = guarded(|| reader.get_row_iter(None))?.with_batch_size(ROWS_AT_ONCE);
    let mut line = 0;
    while let Some(row) = guarded(|| rows.next().transpose())? {
        let mut cells = Cells::new(budget, row.len());
        for (name, field) in row.into_columns() {
            flatten(name, field, &mut cells)?;
        }
        line += 1;
        if each(line, cells)?.is_break() {
            break;
        }
    }
    Ok(())
}

fn open(input: Input) -> io::Result<Box<dyn FileReader>> {
    let reader: Box<dyn FileReader> = guarded(|| {
        Ok(match input {
            Input::File(file) => Box::new(SerializedFileReader::new(file.try_clone()?)?) as _,
            Input::Bytes(bytes) => Box::new(SerializedFileReader::new(
                bytes::Bytes::copy_from_slice(bytes),
            )?) as _,
        })
    })?;
    let (file, groups) = (
        reader.metadata().file_metadata(),
        reader.metadata().row_groups(),
    );
    let sizes = groups.iter().map(|group| group.total_byte_size() as u64);
    let limit = limits::unpacked(input.size()?, LARGEST_TABLE);
    let refusal = if file.num_rows() as usize > MOST_ROWS {
        limits::too_many_rows()
    } else if file.schema_descr().num_columns() > MOST_COLUMNS {
        limits::too_many_columns()
    } else if sizes.fold(0, u64::saturating_add) > limit {
        limits::unpacks_too_far(limit)
    } else {
        return Ok(reader);
    };
    Err(io::Error::other(refusal))
}

/// The library panics on some damaged files and rare types.
pub(super) fn guarded<T>(work: impl FnOnce() -> parquet::errors::Result<T>) -> io::Result<T> {
    let cause = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "its layout is not valid".into(),
    };
    Err(io::Error::other(format!(
        "the Parquet file cannot be read ({cause}). \
         Write it again, compressed with snappy, gzip or zstd."
    )))
}

fn flatten(name: String, field: Field, cells: &mut Cells) -> io::Result<()> {
    let text = match field {
        Field::ListInternal(list) => {
            let mut parts = list.elements().iter().zip(1..);
            return parts.try_for_each(|(part, n)| {
                flatten(cells.part_name(&name, n)?, part.clone(), cells)
            });
        }
        Field::Group(group) => {
            let mut parts = group.into_columns().into_iter();
            return parts
                .try_for_each(|(key, part)| flatten(cells.part_name(&name, key)?, part, cells));
        }
        Field::Null => String::new(),
        Field::Str(text) => text,
        // Older writers leave text unmarked. Other bytes, such as an image's, say nothing here.
        Field::Bytes(bytes) => bytes.as_utf8().unwrap_or_default().to_owned(),
        Field::Float(number) => number.to_string(),
        Field::Double(number) => number.to_string(),
        other => other.to_string(),
    };
    cells.push(name, text)
}
