//! Reading the files that the database names, and saying which are lost or damaged.

use blobs::Shelf;
use domain::hint::Hint;
use store::files::{FileRole, NamedFile};

use crate::datasets::releases;
use crate::{App, Error, ErrorKind, Result};

const FLAWS_SHOWN: usize = 50;

pub(crate) const REMEDY: &str =
    "Adding an image again from its original file mends it. Otherwise restore a backup.";

pub(crate) enum Found {
    /// Its key and its bytes.
    Blob(String, Vec<u8>),
    /// A release, whose files are all as they were made.
    Release,
    /// What is wrong with it, and whose it is.
    Flaw(String),
}

/// The error is the store's own. It blocks.
pub(crate) fn read(app: &App, file: &NamedFile) -> Result<Found> {
    let NamedFile {
        study, name, hash, ..
    } = file;
    let (shelf, what) = match file.role {
        FileRole::Original => (Shelf::Originals, format!("the image {name:?}")),
        FileRole::Display => (Shelf::Display, format!("the workers' copy of {name:?}")),
        FileRole::Run => (Shelf::Models, format!("the file of run {name}")),
        FileRole::Release => {
            return match releases::check_stored(app, file) {
                Ok(()) => Ok(Found::Release),
                Err(error) if error.kind == ErrorKind::Unavailable => Err(error),
                Err(error) => Ok(Found::Flaw(format!("study {study:?}: {error}"))),
            };
        }
    };
    let key = shelf.key(hash)?;
    match app.blobs.get(shelf, hash) {
        Ok(bytes) => Ok(Found::Blob(key, bytes)),
        Err(error) if error.kind() == std::io::ErrorKind::NotConnected => Err(error.into()),
        Err(error) => {
            let flaw = blobs::flaw(&error)
                .map_or_else(|| format!("cannot be read: {error}"), String::from);
            Ok(Found::Flaw(format!(
                "study {study:?}: {what} {flaw} ({key})"
            )))
        }
    }
}

/// The first of them, a line each.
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
