//! Files stored by the hash of their content. Invariant: a blob is whole or absent, and never changes.

pub mod secrets;
pub mod weights;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

#[derive(Clone, Debug)]
pub struct Blobs {
    root: PathBuf,
}

/// Kinds are kept apart so that the public image route cannot serve any other.
#[derive(Clone, Copy, Debug)]
pub enum Shelf {
    Originals,
    Display,
    Models,
}

impl Shelf {
    fn folder(self) -> &'static str {
        match self {
            Self::Originals => "originals",
            Self::Display => "display",
            Self::Models => "models",
        }
    }
}

impl Blobs {
    pub fn new(data_dir: &Path) -> Self {
        Self {
            root: data_dir.join("blobs"),
        }
    }

    /// Stores the bytes durably and returns their hash. It blocks.
    pub fn put(&self, shelf: Shelf, bytes: &[u8]) -> io::Result<String> {
        let hash = hash(bytes);
        let path = self.path(shelf, &hash)?;
        if !path.exists() {
            write_whole(&path, bytes)?;
        }
        Ok(hash)
    }

    /// It blocks.
    pub fn get(&self, shelf: Shelf, hash: &str) -> io::Result<Vec<u8>> {
        fs::read(self.path(shelf, hash)?)
    }

    /// Where a release's files are kept. They never change, but go when it is withdrawn.
    pub fn release_folder(&self, key: &str) -> PathBuf {
        self.root.join("releases").join(key)
    }

    fn path(&self, shelf: Shelf, hash: &str) -> io::Result<PathBuf> {
        if hash.len() != 64 || !hash.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(self.root.join(shelf.folder()).join(&hash[..2]).join(hash))
    }
}

pub fn hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Writes a private file that, even after a power cut, is whole or absent.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    File::open(folder)?.sync_all()
}
