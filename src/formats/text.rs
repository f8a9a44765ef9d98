//! Bytes to text, for every file that a person may have saved from an editor or a spreadsheet.

use std::borrow::Cow;

use encoding_rs::{UTF_8, WINDOWS_1252};
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The text of a plain file, with composed accents and `\n` line ends.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _) = decode_with_encoding(bytes);
    composed(&text).replace("\r\n", "\n").replace('\r', "\n")
}

/// The text as it stands, and the name of its encoding.
///
/// A byte-order mark decides. Without one, what is not UTF-8 is Windows-1252, as Excel writes it.
pub(super) fn decode_with_encoding(bytes: &[u8]) -> (Cow<'_, str>, &'static str) {
    let unmarked = match str::from_utf8(bytes) {
        Ok(_) => UTF_8,
        Err(_) => WINDOWS_1252,
    };
    let (text, encoding, _) = unmarked.decode(bytes);
    (text, encoding.name())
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
