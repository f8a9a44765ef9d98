use std::fmt;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::domain::Invalid;
use crate::formats::FileError;
use crate::store::StoreError;

pub type Result<T> = std::result::Result<T, Error>;

/// The one error. Each message says what was wrong, where, and what to do.
#[derive(Clone, Debug)]
pub enum Error {
    Invalid(String),
    Unauthenticated(String),
    Forbidden(String),
    NotFound(String),
    Conflict(String),
    /// Too many tries; waiting helps.
    Throttled(String),
    /// Trying again may work. The message is for the operator, not for visitors.
    Unavailable(String),
    /// The message is for the operator, not for visitors.
    Internal(String),
}

impl Error {
    /// A file or folder that the user named could not be used.
    pub fn file(path: &Path, cause: io::Error) -> Self {
        let path = path.display();
        match cause.kind() {
            // The object store's own message says what to check.
            ErrorKind::NotConnected => cause.into(),
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                Self::Invalid(format!(
                    "{path}: {cause}. Free some space, or choose another disk."
                ))
            }
            _ => Self::Invalid(format!(
                "{path}: {cause}. Check the path and its permissions."
            )),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Invalid(_) => "invalid",
            Self::Unauthenticated(_) => "unauthenticated",
            Self::Forbidden(_) => "forbidden",
            Self::NotFound(_) => "not_found",
            Self::Conflict(_) => "conflict",
            Self::Throttled(_) => "throttled",
            Self::Unavailable(_) => "unavailable",
            Self::Internal(_) => "internal",
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Invalid(message)
        | Self::Unauthenticated(message)
        | Self::Forbidden(message)
        | Self::NotFound(message)
        | Self::Conflict(message)
        | Self::Throttled(message)
        | Self::Unavailable(message)
        | Self::Internal(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::Invalid(invalid.0)
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Duplicate(constraint) => Self::Conflict(format!(
                "The database refused a duplicate ({constraint}). If someone was making the same change, try again."
            )),
            StoreError::BadValue(_) => Self::Invalid(
                "The text has a NUL character, which cannot be stored. Remove it.".into(),
            ),
            StoreError::Unavailable(cause) => Self::Unavailable(format!(
                "The database is not available ({cause}). If DATABASE_URL is set, check it; otherwise try again."
            )),
            StoreError::Unsuitable(message) => Self::Invalid(message),
            StoreError::Failed(cause) => Self::Internal(cause),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                Self::Unavailable(format!("{error}. Free some space, and try again."))
            }
            ErrorKind::NotConnected => Self::Unavailable(error.to_string()),
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                Self::Internal(format!("{error}. Check its owner and permissions."))
            }
            _ => Self::Internal(error.to_string()),
        }
    }
}
