//! Keeps typed text from running as a spreadsheet formula, in a way that can be undone.
//!
//! An apostrophe goes before whatever a spreadsheet could take for a formula. Text that already
//! has apostrophes there gets one more, so that removing one always gives the text back.

use std::borrow::Cow;

/// A spreadsheet that expects another separator starts a new cell after any of these.
const CELL_BREAKS: [char; 4] = [';', '\t', '\n', '\r'];
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(super) fn guard(text: &str) -> Cow<'_, str> {
    // This settles nearly every cell of an export by its first byte, and a quick look at the rest.
    let starts_plainly = text
        .as_bytes()
        .first()
        .is_none_or(u8::is_ascii_alphanumeric);
    if starts_plainly && !text.bytes().any(|byte| CELL_BREAKS.contains(&byte.into())) {
        return Cow::Borrowed(text);
    }
    let pieces = text.split_inclusive(CELL_BREAKS);
    pieces
        .flat_map(|piece| [if could_run(piece) { "'" } else { "" }, piece])
        .collect()
}

pub(super) fn unguard(text: &str) -> Cow<'_, str> {
    if !text.contains('\'') {
        return Cow::Borrowed(text);
    }
    text.split_inclusive(CELL_BREAKS)
        .map(|piece| match piece.strip_prefix('\'') {
            Some(rest) if could_run(rest) => rest,
            _ => piece,
        })
        .collect()
}

fn could_run(piece: &str) -> bool {
    let bare = piece.trim_start_matches(['\'', '"', ' ']);
    bare.starts_with(FORMULA_STARTS)
}
