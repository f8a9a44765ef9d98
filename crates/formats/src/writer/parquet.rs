//! Parquet, a group of rows at a time. Every column may be empty.

use std::io::{self, Write};
use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::{Cell, Column, Kind, misfit};

/// Roughly what a group of rows takes in memory before it is written.
const GROUP_BYTES: usize = 16 << 20;

pub struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    columns: Vec<Waiting>,
    waiting_bytes: usize,
}

/// One column's part of the group that is being filled.
struct Waiting {
    kind: Kind,
    /// 1 for each row that has a value, and 0 for the others.
    present: Vec<i16>,
    integers: Vec<i64>,
    numbers: Vec<f64>,
    /// Text and pictures, end to end, and each one's length.
    bytes: BytesMut,
    lengths: Vec<usize>,
}

impl<W: Write + Send> ParquetWriter<W> {
    pub(super) fn new(out: W, columns: &[Column]) -> io::Result<Self> {
        let fields = columns.iter().map(field).collect::<Result<_>>()?;
        let schema = Type::group_type_builder("schema").with_fields(fields);
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
        let waiting = |column: &Column| Waiting {
            kind: column.kind,
            present: Vec::new(),
            integers: Vec::new(),
            numbers: Vec::new(),
            bytes: BytesMut::new(),
            lengths: Vec::new(),
        };
        Ok(Self {
            file: SerializedFileWriter::new(
                out,
                schema.build()?.into(),
                properties.build().into(),
            )?,
            columns: columns.iter().map(waiting).collect(),
            waiting_bytes: 0,
        })
    }

    pub(super) fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        if cells.len() != self.columns.len() {
            return Err(misfit());
        }
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            let before = column.bytes.len();
            match (column.kind, *cell) {
                (_, Cell::Empty) => {}
                (Kind::Integer, Cell::Integer(number)) => column.integers.push(number),
                (Kind::Number, Cell::Number(number)) => column.numbers.push(number),
                (Kind::Text, Cell::Text(text)) => column.push_bytes(text.as_bytes()),
                (Kind::Picture, Cell::Picture(bytes)) => column.push_bytes(bytes),
                _ => return Err(misfit()),
            }
            column.present.push(i16::from(!matches!(cell, Cell::Empty)));
            self.waiting_bytes += 10 + column.bytes.len() - before;
        }
        if self.waiting_bytes >= GROUP_BYTES {
            self.write_group()?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> io::Result<W> {
        if self.waiting_bytes > 0 {
            self.write_group()?;
        }
        Ok(self.file.into_inner()?)
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        for column in &mut self.columns {
            let present = std::mem::take(&mut column.present);
            let levels = Some(&present[..]);
            let mut writer = group.next_column()?.ok_or_else(misfit)?;
            match column.kind {
                Kind::Integer => {
                    let values = std::mem::take(&mut column.integers);
                    (writer.typed::<Int64Type>()).write_batch(&values, levels, None)?
                }
                Kind::Number => {
                    let values = std::mem::take(&mut column.numbers);
                    (writer.typed::<DoubleType>()).write_batch(&values, levels, None)?
                }
                Kind::Text | Kind::Picture => {
                    let values = column.take_bytes();
                    (writer.typed::<ByteArrayType>()).write_batch(&values, levels, None)?
                }
            };
            writer.close()?;
            if column.kind == Kind::Picture {
                // The picture is there, and its path is not.
                let mut path = group.next_column()?.ok_or_else(misfit)?;
                (path.typed::<ByteArrayType>()).write_batch(&[], levels, None)?;
                path.close()?;
            }
        }
        self.waiting_bytes = 0;
        group.close().map(drop)
    }
}

impl Waiting {
    fn push_bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.lengths.push(bytes.len());
    }

    fn take_bytes(&mut self) -> Vec<ByteArray> {
        let mut all: Bytes = std::mem::take(&mut self.bytes).freeze();
        let values = self.lengths.drain(..).map(|length| all.split_to(length));
        values.map(ByteArray::from).collect()
    }
}

fn field(Column { name, kind }: &Column) -> Result<Arc<Type>> {
    let leaf = |name: &str, physical, logical, repetition| {
        let leaf = Type::primitive_type_builder(name, physical).with_logical_type(logical);
        leaf.with_repetition(repetition).build().map(Arc::new)
    };
    let text = |name: &str| {
        let logical = Some(LogicalType::String);
        leaf(name, Physical::BYTE_ARRAY, logical, Repetition::OPTIONAL)
    };
    match kind {
        Kind::Text => text(name),
        Kind::Integer => leaf(name, Physical::INT64, None, Repetition::OPTIONAL),
        Kind::Number => leaf(name, Physical::DOUBLE, None, Repetition::OPTIONAL),
        // The shape in which Hugging Face's `datasets` keeps an image.
        Kind::Picture => Type::group_type_builder(name)
            .with_repetition(Repetition::OPTIONAL)
            .with_fields(vec![
                leaf("bytes", Physical::BYTE_ARRAY, None, Repetition::REQUIRED)?,
                text("path")?,
            ])
            .build()
            .map(Arc::new),
    }
}
