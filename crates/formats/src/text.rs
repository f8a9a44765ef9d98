//! Bytes to text, for every file that a person may have saved from an editor or a spreadsheet.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::input::Input;
use crate::limits::LARGEST_TABLE;

/// The text of a plain file, with composed accents and `\n` line ends.
///
/// A byte-order mark decides. Without one, what is not UTF-8 is Windows-1252, as Excel writes it.
pub fn decode(bytes: &[u8]) -> String {
    let unmarked = match str::from_utf8(bytes) {
        Ok(_) => UTF_8,
        Err(_) => WINDOWS_1252,
    };
    let (text, ..) = unmarked.decode(bytes);
    composed(&text).replace("\r\n", "\n").replace('\r', "\n")
}

/// The encoding that [`decode`] would choose, for a file of any size.
pub(super) fn encoding_of(input: Input) -> io::Result<&'static Encoding> {
    if let Some((marked, _)) = Encoding::for_bom(&input.start()?) {
        return Ok(marked);
    }
    let (mut bytes, mut piece) = (input.unpacked(LARGEST_TABLE)?, Vec::new());
    while bytes.by_ref().take(1 << 16).read_to_end(&mut piece)? > 0 {
        let checked = match str::from_utf8(&piece) {
            Ok(text) => text.len(),
            // The piece ends inside a character.
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            Err(_) => return Ok(WINDOWS_1252),
        };
        piece.drain(..checked);
    }
    Ok(if piece.is_empty() {
        UTF_8
    } else {
        WINDOWS_1252
    })
}

/// The file as UTF-8.
pub(super) fn reader<'a>(
    input: Input<'a>,
    encoding: &'static Encoding,
) -> io::Result<impl Read + 'a> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(decoder
        .encoding(Some(encoding))
        .build(input.unpacked(LARGEST_TABLE)?))
}

/// macOS stores an accent apart from its letter, which would make one name into two.
pub(super) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.nfc().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let utf16 = |bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            let units = "\u{feff}coloré\r\ntall".encode_utf16();
            units.flat_map(bytes).collect()
        };
        for bytes in [
            "coloré\ntall".as_bytes(),
            "\u{feff}coloré\r\ntall".as_bytes(),
            "colore\u{301}\rtall".as_bytes(),
            b"color\xe9\r\ntall",
            &utf16(u16::to_le_bytes),
            &utf16(u16::to_be_bytes),
        ] {
            assert_eq!(decode(bytes), "coloré\ntall");
        }
    }
}
