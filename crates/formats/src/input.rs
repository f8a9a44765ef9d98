//! A file's bytes, in memory or on disk, which can be read from the start as often as needed.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::limits;
use crate::limits::LARGEST_TABLE;

#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Bytes(&'a [u8]),
    File(&'a File),
}

/// An [`Input`] that owns what it reads.
#[derive(Debug)]
pub enum Content {
    Bytes(Vec<u8>),
    File(File),
}

pub(super) trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes)
    }
}

impl Content {
    /// A pipe can be read only once, so it is copied to a temporary file.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        if file.metadata()?.is_file() {
            return Ok(Self::File(file));
        }
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut file.take(LARGEST_TABLE + 1), &mut copy)?;
        Ok(Self::File(copy))
    }

    pub fn input(&self) -> Input<'_> {
        match self {
            Self::Bytes(bytes) => Input::Bytes(bytes),
            Self::File(file) => Input::File(file),
        }
    }
}

impl<'a> Input<'a> {
    pub(super) fn size(self) -> io::Result<u64> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.len() as u64),
            Self::File(file) => Ok(file.metadata()?.len()),
        }
    }

    /// The bytes as they are. Readers of one file share its position, so use one at a time.
    pub(super) fn raw(self) -> io::Result<Box<dyn ReadSeek + 'a>> {
        Ok(match self {
            Self::Bytes(bytes) => Box::new(Cursor::new(bytes)),
            Self::File(mut file) => {
                file.rewind()?;
                Box::new(BufReader::with_capacity(1 << 16, file))
            }
        })
    }

    pub(super) fn is_gzip(self) -> io::Result<bool> {
        Ok(first_bytes(self.raw()?, 2)? == [0x1f, 0x8b])
    }

    /// The bytes with any gzip undone. Reading fails once they pass `ceiling` or the expansion limit.
    pub(super) fn unpacked(self, ceiling: u64) -> io::Result<Box<dyn Read + 'a>> {
        let size = self.size()?;
        if size > ceiling {
            return Err(io::Error::other(limits::too_large(ceiling)));
        }
        if !self.is_gzip()? {
            return Ok(self.raw()?);
        }
        let limit = limits::unpacked(size, ceiling);
        Ok(Box::new(Bounded::new(
            MultiGzDecoder::new(self.raw()?),
            limit,
        )))
    }

    /// The first bytes, with any gzip undone.
    pub(super) fn start(self) -> io::Result<Vec<u8>> {
        first_bytes(self.unpacked(LARGEST_TABLE)?, 512)
    }
}

fn first_bytes(reader: impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// What a decompressor gives, up to a limit, and with its errors as sentences.
pub(super) struct Bounded<R> {
    inner: R,
    limit: u64,
    pub read: u64,
}

impl<R> Bounded<R> {
    pub fn new(inner: R, limit: u64) -> Self {
        Self {
            inner,
            limit,
            read: 0,
        }
    }
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer);
        let count = count.map_err(|cause| io::Error::other(damaged("archive", cause)))?;
        self.read += count as u64;
        if self.read > self.limit {
            return Err(io::Error::other(limits::unpacks_too_far(self.limit)));
        }
        Ok(count)
    }
}

pub(super) fn damaged(what: &str, cause: impl std::fmt::Display) -> String {
    format!("the {what} is damaged or cut short ({cause}). Save or copy it again.")
}
