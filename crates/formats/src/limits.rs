//! How much a file may hold. Each limit is far above real use, and is checked before memory is spent.

use std::cell::Cell;
use std::io;

pub const MIB: u64 = 1 << 20;
/// A table's bytes, unpacked.
pub const LARGEST_TABLE: u64 = 4096 * MIB;
pub const MOST_ROWS: usize = 20_000_000;
pub const MOST_COLUMNS: usize = 100_000;
/// One row's bytes. It bounds the memory that reading takes.
pub const LONGEST_ROW: usize = 16 << 20;
/// A workbook or an array file, unpacked, since much of it is held in memory.
pub const LARGEST_IN_MEMORY: u64 = 1024 * MIB;

/// Each is searched for the header.
pub const MOST_SHEETS: usize = 100;
/// What keeping a row costs beyond its text, or a MATLAB cell beyond its numbers.
pub(super) const ROW_OVERHEAD: u64 = 64;

pub const LARGEST_IMAGE: u64 = 100 * MIB;
/// A zip of images, unpacked.
pub const LARGEST_ARCHIVE: u64 = 50 * 1024 * MIB;

const MOST_EXPANSION: u64 = 200;
/// Sorted votes take half a byte a row in Parquet.
const MOST_PARQUET_EXPANSION: u64 = 1_000;
/// Small files may repeat themselves as much as they like.
const ALWAYS_UNPACKED: u64 = 128 * MIB;

/// How many bytes a compressed file of this size may unpack to, and never more than `ceiling`.
pub fn unpacked(packed: u64, ceiling: u64) -> u64 {
    (packed.saturating_mul(MOST_EXPANSION).max(ALWAYS_UNPACKED)).min(ceiling)
}

/// How much more a file may unpack to. Formats can repeat a value without storing it again, so a
/// reader counts what it makes, and not only what it decompresses.
pub(super) struct UnpackBudget {
    limit: u64,
    used: Cell<u64>,
}

impl UnpackBudget {
    pub fn for_file(size: u64) -> Self {
        Self {
            limit: unpacked(size, u64::MAX),
            used: Cell::new(0),
        }
    }

    /// For the text of its rows, which is never all in memory.
    pub fn for_parquet(size: u64) -> Self {
        Self::for_file(size.saturating_mul(MOST_PARQUET_EXPANSION / MOST_EXPANSION))
    }

    pub fn take(&self, bytes: u64) -> io::Result<()> {
        self.used.set(self.used.get().saturating_add(bytes));
        self.check()
    }

    pub fn check(&self) -> io::Result<()> {
        match self.used.get() > self.limit {
            true => Err(io::Error::other(unpacks_too_far(self.limit))),
            false => Ok(()),
        }
    }
}

pub fn unpacks_too_far(limit: u64) -> String {
    format!(
        "it unpacks to more than {} MiB, the limit for a file of its size. \
         Save it uncompressed (a table as CSV), or split it.",
        limit / MIB
    )
}

pub(super) fn too_large(limit: u64) -> String {
    format!(
        "it is larger than the limit of {} MiB. Split it into several files.",
        limit / MIB
    )
}

pub(super) fn too_many_rows() -> String {
    format!("it has more than {MOST_ROWS} rows, which is the limit. Split it into several files.")
}

pub(super) fn too_many_columns() -> String {
    format!("it has more than {MOST_COLUMNS} columns, which is the limit. Leave some out.")
}

pub(super) fn row_too_long(line: usize) -> String {
    format!(
        "row {line} is longer than the limit of {} MiB. Is a quotation mark left open there, \
         or is this no table?",
        LONGEST_ROW >> 20
    )
}

pub(super) fn row_too_large(line: usize) -> String {
    format!(
        "row {line} unpacks to more than the limit of {} MiB. Leave out its longest values.",
        LONGEST_ROW >> 20
    )
}

pub(super) fn names_too_long() -> String {
    format!(
        "the names of its columns, with one for each item of a list, pass the limit of {} MiB. Shorten them.",
        LONGEST_ROW >> 20
    )
}
