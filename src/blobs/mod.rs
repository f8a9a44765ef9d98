//! Files stored by the hash of their content. Invariant: a blob is whole or absent, and never changes.

mod bucket;
pub mod secrets;
mod storage;
pub mod weights;

use std::io;

use sha2::{Digest, Sha256};
pub use storage::{LocalFolder, Storage, write_whole};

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
    /// Stores the bytes durably and returns their hash. It blocks.
    pub fn put(&self, shelf: Shelf, mut bytes: &[u8]) -> io::Result<String> {
        let hash = hash(bytes);
        let key = shelf.key(&hash)?;
        if !self.storage.has(&key)? {
            self.storage.put(&key, &mut bytes)?;
        }
        Ok(hash)
    }

    /// It blocks.
    pub fn get(&self, shelf: Shelf, hash: &str) -> io::Result<Vec<u8>> {
        self.storage.get(&shelf.key(hash)?)
    }
}

/// Where a release's files are kept. They never change, but go when it is withdrawn.
pub fn release_folder(key: &str) -> String {
    format!("{ROOT}/releases/{key}")
}

pub fn hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
