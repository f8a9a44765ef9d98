//! Measures a Parquet file column by column, before any row is put together.
//!
//! A file can store a value once and repeat it a billion times, so the sizes that it states say
//! little about the table.

use std::io;

use parquet::basic::{Encoding, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::file::reader::{FileReader, RowGroupReader};

use super::parquet::guarded;
use crate::limits;
use crate::limits::{
    LARGEST_IN_MEMORY, LONGEST_ROW, MIB, MOST_COLUMNS, MOST_ROWS, ROW_OVERHEAD, UnpackBudget,
};

/// The library's own 1,024 would multiply a large row's memory.
pub(super) const ROWS_AT_ONCE: usize = 16;

#[derive(Clone, Copy, Default)]
struct RowSize {
    bytes: u32,
    values: u32,
}

pub(super) fn check(reader: &dyn FileReader, file_size: u64) -> io::Result<()> {
    let (values, text) = (
        UnpackBudget::for_file(file_size),
        UnpackBudget::for_parquet(file_size),
    );
    let mut rows_before = 0;
    for index in 0..reader.num_row_groups() {
        let group = guarded(|| reader.get_row_group(index))?;
        let count = group.metadata().num_rows() as usize;
        if count > MOST_ROWS - rows_before {
            return Err(io::Error::other(limits::too_many_rows()));
        }
        text.take(count as u64 * ROW_OVERHEAD)?;
        for column in 0..group.num_columns() {
            values.take(memory_for_values(&*group, column)?)?;
        }
        let mut rows = vec![RowSize::default(); count];
        for column in 0..group.num_columns() {
            measure_column(&*group, column, &mut rows, &text)?;
        }
        for (row, line) in rows.iter().zip(rows_before + 1..) {
            if row.values as usize > MOST_COLUMNS {
                return Err(io::Error::other(limits::too_many_columns()));
            } else if row.bytes as usize > LONGEST_ROW {
                return Err(io::Error::other(limits::row_too_large(line)));
            }
        }
        rows_before += count;
    }
    Ok(())
}

/// From the pages' headers alone. A list is decoded whole, so its values count for more.
fn memory_for_values(group: &dyn RowGroupReader, column: usize) -> io::Result<u64> {
    let chunk = group.metadata().column(column);
    let described = chunk.column_descr();
    // That encoding copies each value from the one before, so none of them has a size until it is made.
    let may_be_made = (chunk.num_values() as u64).saturating_mul(chunk.uncompressed_size() as u64);
    if described.max_rep_level() > 0
        && chunk
            .encodings()
            .any(|encoding| encoding == Encoding::DELTA_BYTE_ARRAY)
        && may_be_made > LARGEST_IN_MEMORY
    {
        return Err(io::Error::other(format!(
            "its lists of text are delta-encoded, and could unpack to more than the limit of {} MiB. \
             Leave them out, or write them with a dictionary.",
            LARGEST_IN_MEMORY / MIB
        )));
    }
    let each = match described.physical_type() {
        _ if described.max_rep_level() == 0 => 4,
        Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY => 36,
        _ => 12,
    };
    guarded(|| {
        let (mut pages, mut bytes) = (group.get_column_page_reader(column)?, 0u64);
        while let Some(page) = pages.peek_next_page()? {
            bytes =
                bytes.saturating_add((page.num_levels.unwrap_or(0) as u64).saturating_mul(each));
            pages.skip_next_page()?;
        }
        Ok(bytes)
    })
}

fn measure_column(
    group: &dyn RowGroupReader,
    column: usize,
    rows: &mut [RowSize],
    budget: &UnpackBudget,
) -> io::Result<()> {
    match guarded(|| group.get_column_reader(column))? {
        ColumnReader::ByteArrayColumnReader(reader) => measure(reader, rows, budget),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => measure(reader, rows, budget),
        // A number outside a list is too small to matter.
        _ if group
            .metadata()
            .column(column)
            .column_descr()
            .max_rep_level()
            == 0 =>
        {
            Ok(())
        }
        ColumnReader::BoolColumnReader(reader) => measure(reader, rows, budget),
        ColumnReader::Int32ColumnReader(reader) => measure(reader, rows, budget),
        ColumnReader::Int64ColumnReader(reader) => measure(reader, rows, budget),
        ColumnReader::Int96ColumnReader(reader) => measure(reader, rows, budget),
        ColumnReader::FloatColumnReader(reader) => measure(reader, rows, budget),
        ColumnReader::DoubleColumnReader(reader) => measure(reader, rows, budget),
    }
}

fn measure<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    rows: &mut [RowSize],
    budget: &UnpackBudget,
) -> io::Result<()> {
    let (mut values, mut defined, mut repeated) = (Vec::new(), Vec::new(), Vec::new());
    for row in rows {
        values.clear();
        defined.clear();
        repeated.clear();
        let (_, _, count) = guarded(|| {
            reader.read_records(1, Some(&mut defined), Some(&mut repeated), &mut values)
        })?;
        let bytes: usize = values.iter().map(|value| value.as_bytes().len()).sum();
        row.bytes = row
            .bytes
            .saturating_add(bytes.try_into().unwrap_or(u32::MAX));
        row.values = row
            .values
            .saturating_add(count.try_into().unwrap_or(u32::MAX));
        budget.take(bytes as u64)?;
    }
    Ok(())
}
