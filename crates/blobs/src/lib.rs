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

/// This folder holds all that a backup needs, and no secret.
pub const ROOT: &str = "blobs";

#[derive(Clone, Debug)]
pub struct Blobs {
    pub storage: Storage,
}

/// Kinds are kept apart so that the public image route cannot serve any other.
#[derive(Clone, Copy, Debug)]
pub enum BlobKind {
    Originals,
    Display,
    Models,
}

impl BlobKind {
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
    /// Stores the bytes durably and returns their hash. This also repairs a damaged copy. It blocks.
    pub fn put(&self, kind: BlobKind, mut bytes: &[u8]) -> io::Result<String> {
        let hash = hash(bytes);
        if !self.is_whole(kind, &hash)? {
            self.storage.put(&kind.key(&hash)?, &mut bytes)?;
        }
        Ok(hash)
    }

    /// Fails rather than return bytes that differ from those stored: see [`flaw`]. It blocks.
    pub fn get(&self, kind: BlobKind, wanted: &str) -> io::Result<Vec<u8>> {
        let bytes = self.storage.get(&kind.key(wanted)?)?;
        if hash(&bytes) != wanted {
            let changed = "it has changed since it was stored";
            return Err(io::Error::new(io::ErrorKind::InvalidData, changed));
        }
        Ok(bytes)
    }

    fn is_whole(&self, kind: BlobKind, hash: &str) -> io::Result<bool> {
        match self.get(kind, hash) {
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
