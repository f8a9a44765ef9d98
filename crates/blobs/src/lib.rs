//! Files stored by the hash of their content. Invariant: a blob is whole or absent, and never changes.

mod bucket;
mod drafts;
pub mod secrets;
mod staging;
mod storage;
pub mod weights;

use std::io;

pub use drafts::{Draft, Drafts};
use sha2::{Digest, Sha256};
pub use staging::Staging;
pub use storage::{LocalFolder, Storage};

/// Holds all that a backup must, and no secret.
pub const ROOT: &str = "blobs";

#[derive(Clone, Debug)]
pub struct Blobs {
    pub storage: Storage,
}

/// Kinds are kept apart so that the public image route cannot serve any other.
#[derive(Clone, Copy, Debug)]
pub enum Shelf {
    Originals,
    Display,
    Models,
}

impl Shelf {
    pub fn key(self, hash: &str) -> io::Result<String> {
        if hash.len() != 64 || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let folder = match self {
            Self::Originals => "originals",
            Self::Display => "display",
            Self::Models => "models",
        };
        Ok(format!("{ROOT}/{folder}/{}/{hash}", &hash[..2]))
    }
}

impl Blobs {
    /// Stores the bytes durably and returns their hash. This also mends a damaged copy. It blocks.
    pub fn put(&self, shelf: Shelf, mut bytes: &[u8]) -> io::Result<String> {
        let hash = hash(bytes);
        if !self.is_whole(shelf, &hash)? {
            self.storage.put(&shelf.key(&hash)?, &mut bytes)?;
        }
        Ok(hash)
    }

    /// Never gives other bytes than were stored: see [`flaw`]. It blocks.
    pub fn get(&self, shelf: Shelf, wanted: &str) -> io::Result<Vec<u8>> {
        let bytes = self.storage.get(&shelf.key(wanted)?)?;
        if hash(&bytes) != wanted {
            let changed = "it has changed since it was stored";
            return Err(io::Error::new(io::ErrorKind::InvalidData, changed));
        }
        Ok(bytes)
    }

    fn is_whole(&self, shelf: Shelf, hash: &str) -> io::Result<bool> {
        match self.get(shelf, hash) {
            Err(error) if error.kind() == io::ErrorKind::NotConnected => Err(error),
            read => Ok(read.is_ok()),
        }
    }
}

/// What an error of [`Blobs::get`] says of the file itself. `None` if it is the store that failed.
pub fn flaw(error: &io::Error) -> Option<&'static str> {
    match error.kind() {
        io::ErrorKind::NotFound => Some("is missing"),
        io::ErrorKind::InvalidData => Some("has changed"),
        _ => None,
    }
}

/// Where a release's files are kept. They never change, but go when it is withdrawn.
pub fn release_folder(key: &str) -> String {
    format!("{ROOT}/releases/{key}")
}

pub fn hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
