//! Reading the files that the database names, and saying which are lost or damaged.

use blobs::BlobKind;
use domain::hint::Hint;
use store::files::{FileRole, NamedFile};

use crate::datasets::releases;
use crate::{App, Error, ErrorKind, Result};

const FLAWS_SHOWN: usize = 50;

pub(crate) const REMEDY: &str =
    "Adding an image again from its original file mends it. Otherwise restore a backup.";

pub(crate) enum FileCheck {
    /// Its key and its bytes.
    Blob(String, Vec<u8>),
    /// A release whose files are all intact.
    Release,
    /// What is wrong with the file, and which study it belongs to.
    Flaw(String),
}

/// A lost or damaged file is a result. An error means that the store itself failed. It blocks.
pub(crate) fn read(app: &App, file: &NamedFile) -> Result<FileCheck> {
    let NamedFile {
        study, name, hash, ..
    } = file;
    let (kind, what) = match file.role {
        FileRole::Original => (BlobKind::Originals, format!("the image {name:?}")),
        FileRole::Display => (BlobKind::Display, format!("the workers' copy of {name:?}")),
        FileRole::Run => (BlobKind::Models, format!("the file of run {name}")),
        FileRole::Release => {
            return match releases::check_stored(app, file) {
                Ok(()) => Ok(FileCheck::Release),
                Err(error) if error.kind == ErrorKind::Unavailable => Err(error),
                Err(error) => Ok(FileCheck::Flaw(format!("study {study:?}: {error}"))),
            };
        }
    };
    let key = kind.key(hash)?;
    match app.blobs.get(kind, hash) {
        Ok(bytes) => Ok(FileCheck::Blob(key, bytes)),
        Err(error) if error.kind() == std::io::ErrorKind::NotConnected => Err(error.into()),
        Err(error) => {
            let flaw = blobs::flaw(&error)
                .map_or_else(|| format!("cannot be read: {error}"), String::from);
            Ok(FileCheck::Flaw(format!(
                "study {study:?}: {what} {flaw} ({key})"
            )))
        }
    }
}

/// The first few flaws, a line each.
pub(crate) fn listed(flaws: &[String]) -> String {
    let shown = flaws.iter().take(FLAWS_SHOWN);
    let mut lines = String::from_iter(shown.map(|flaw| format!("\n  {flaw}")));
    if flaws.len() > FLAWS_SHOWN {
        lines += &format!("\n  and {} more", flaws.len() - FLAWS_SHOWN);
    }
    lines
}

/// For an error of [`blobs::Blobs::get`].
pub(crate) fn unreadable_image(name: &str, cause: std::io::Error) -> Error {
    match blobs::flaw(&cause) {
        Some(flaw) => Error::conflict(format!(
            "The stored copy of the image {name:?} {flaw}. {REMEDY}"
        ))
        .with_hint(Hint::CheckDataLocation),
        None => std::io::Error::new(
            cause.kind(),
            format!("The image {name:?} cannot be read: {cause}"),
        )
        .into(),
    }
}
