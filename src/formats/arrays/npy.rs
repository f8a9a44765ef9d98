//! NumPy's `.npy`: a header in Python's notation, then the numbers.

use super::{Matrix, Packing};
use crate::formats::input::damaged;
use crate::formats::limits::Room;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

pub(super) fn read(bytes: &[u8], room: &Room) -> Result<Matrix, String> {
    let broken = |what: &str| damaged("NumPy file", what);
    let (header, data) = split(bytes).ok_or_else(|| broken("no header"))?;
    let after = |key: &str| Some(header.split_once(&format!("'{key}':"))?.1.trim_start());

    let packing = after("descr").and_then(packing).ok_or(
        "it does not hold plain real numbers. Save it with numpy.save(file, array.astype(float)).",
    )?;
    let shape = after("shape").and_then(shape);
    let (rows, columns) = match shape.ok_or_else(|| broken("no shape"))?[..] {
        [rows] => (rows, 1),
        // Pooled layers keep their last axes, of length 1.
        [rows, columns, ref rest @ ..] if rest.iter().all(|&length| length == 1) => (rows, columns),
        [rows, 1, columns] => (rows, columns),
        ref other => {
            return Err(format!(
                "its shape is {other:?}, and features need a row for each image. \
                 Save array.reshape(len(array), -1)."
            ));
        }
    };
    let size = (rows.checked_mul(columns)).and_then(|count| count.checked_mul(packing.size));
    if size != Some(data.len()) {
        return Err(broken("its size does not match its shape"));
    }
    let values = packing
        .unpack(data, room)
        .map_err(|error| error.to_string())?;
    if after("fortran_order").is_some_and(|order| order.starts_with("True")) {
        return Ok(Matrix::from_columns(rows, columns, &values));
    }
    Ok(Matrix {
        rows,
        columns,
        values,
    })
}

fn split(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let length_bytes = if *bytes.get(6)? == 1 { 2 } else { 4 };
    let (length, rest) = bytes.get(8..)?.split_at_checked(length_bytes)?;
    let length = (length.iter().rev()).fold(0, |sum, &byte| sum << 8 | usize::from(byte));
    let (header, data) = rest.split_at_checked(length)?;
    Some((str::from_utf8(header).ok()?, data))
}

/// From `'<f4', …`.
fn packing(text: &str) -> Option<Packing> {
    let mut letters = text.strip_prefix('\'')?.split('\'').next()?.chars();
    let (order, letter) = (letters.next()?, letters.next()?);
    let size = letters.as_str().parse().ok()?;
    let known = matches!(
        (letter, size),
        ('f', 2 | 4 | 8) | ('i' | 'u', 1 | 2 | 4 | 8) | ('b', 1)
    );
    known.then_some(Packing {
        letter,
        size,
        big_endian: order == '>',
    })
}

/// From `(3, 4), …`.
fn shape(text: &str) -> Option<Vec<usize>> {
    let inside = text.strip_prefix('(')?.split_once(')')?.0;
    let lengths = inside.split(',').map(str::trim).filter(|n| !n.is_empty());
    // Python 2 marks long integers.
    (lengths.map(|n| n.trim_end_matches('L').parse().ok())).collect()
}
