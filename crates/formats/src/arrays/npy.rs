//! NumPy's `.npy`.

use npyz::{DType, Endianness, NpyHeader, Order};

use super::{Matrix, Packing};
use crate::input::damaged;
use crate::limits::UnpackBudget;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// The magic, the version and the header's length.
const PREAMBLE: usize = 12;
const NOT_PLAIN: &str =
    "it does not hold plain real numbers. Save it with numpy.save(file, array.astype(float)).";

pub(super) fn read(bytes: &[u8], budget: &UnpackBudget) -> Result<Matrix, String> {
    let (header, data) = header(bytes)?;
    let packing = packing(header.dtype()).ok_or(NOT_PLAIN)?;
    let (rows, columns) = match Vec::from_iter(header.shape().iter().map(|&length| length as usize))
        [..]
    {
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
        .unpack(data, budget)
        .map_err(|error| error.to_string())?;
    Ok(match header.order() {
        Order::Fortran => Matrix::from_columns(rows, columns, &values),
        Order::C => Matrix {
            rows,
            columns,
            values,
        },
    })
}

/// The header, and the bytes after it.
fn header(bytes: &[u8]) -> Result<(NpyHeader, &[u8]), String> {
    // The parser would allocate whatever length the file claims.
    let end = match *bytes.get(MAGIC.len()..PREAMBLE).unwrap_or_default() {
        [1, _, low, high, ..] => 10 + usize::from(u16::from_le_bytes([low, high])),
        [_, _, low, high, 0, 0] => 12 + usize::from(u16::from_le_bytes([low, high])),
        _ => usize::MAX,
    };
    let (header, data) = bytes
        .split_at_checked(end.max(PREAMBLE))
        .ok_or_else(|| broken("no header"))?;
    // The parser's time doubles with each nested bracket, and plain numbers need only two.
    if header[PREAMBLE..]
        .iter()
        .filter(|byte| b"([{".contains(byte))
        .count()
        > 2
    {
        return Err(NOT_PLAIN.into());
    }
    // Python 2 marks long integers, which the parser does not know.
    let mut header = header.to_vec();
    header[PREAMBLE..]
        .iter_mut()
        .filter(|byte| **byte == b'L')
        .for_each(|byte| *byte = b' ');
    let header =
        NpyHeader::from_reader(&header[..]).map_err(|_| broken("its header cannot be read"))?;
    Ok((header, data))
}

fn packing(dtype: DType) -> Option<Packing> {
    let DType::Plain(number) = dtype else {
        return None;
    };
    let (letter, size) = (
        number.type_char().to_str().chars().next()?,
        number.num_bytes()?,
    );
    let known = matches!(
        (letter, size),
        ('f', 2 | 4 | 8) | ('i' | 'u', 1 | 2 | 4 | 8) | ('b', 1)
    );
    known.then_some(Packing {
        letter,
        size,
        big_endian: number.endianness() == Endianness::Big,
    })
}

fn broken(what: &str) -> String {
    damaged("NumPy file", what)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_with(header: &str) -> Result<Matrix, String> {
        let length = (header.len() as u16 + 1).to_le_bytes();
        let numbers = [1i16, 2, 3, 4, 5, 6].map(i16::to_be_bytes).concat();
        let file = [
            MAGIC,
            b"\x01\0",
            &length,
            header.as_bytes(),
            b"\n",
            &numbers,
        ]
        .concat();
        read(&file, &UnpackBudget::for_file(1_000))
    }

    #[test]
    fn python_2_wrote_long_integers() {
        let matrix =
            read_with("{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 3L), }").unwrap();
        assert_eq!(
            (matrix.row(0), matrix.row(1)),
            (&[1.0, 3.0, 5.0][..], &[2.0, 4.0, 6.0][..])
        );
    }

    #[test]
    fn a_deeply_nested_header_is_refused_unparsed() {
        let header = format!("{{'descr': {}", "[(".repeat(2_000));
        assert_eq!(read_with(&header).unwrap_err(), NOT_PLAIN);
    }
}
