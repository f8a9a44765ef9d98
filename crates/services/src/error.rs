use std::path::Path;
use std::{fmt, io};

use domain::hint::Hint;
use domain::{Invalid, InvalidField, word_enum};
use formats::FileError;
use store::StoreError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The one error. Its message says what was wrong, where, and what to do, in words that suit both
/// a command and a page. Whatever names a flag, a command or a page belongs in the hint.
#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: Option<Hint>,
    /// The field of the request that it is about, for a form to show it beside.
    pub field: Option<String>,
}

word_enum! {
    ErrorKind {
        Invalid,
        Unauthenticated,
        Forbidden,
        NotFound,
        Conflict,
        /// Too many tries; waiting helps.
        Throttled,
        /// Trying again may work. The message is for the operator, not for visitors.
        Unavailable,
        /// The message is for the operator, not for visitors.
        Internal,
    }
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            hint: None,
            field: None,
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn unauthenticated(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unauthenticated, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Forbidden, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Conflict, message)
    }

    pub fn throttled(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Throttled, message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    pub fn with_hint(self, hint: Hint) -> Self {
        Self {
            hint: Some(hint),
            ..self
        }
    }

    pub fn in_field(self, field: impl Into<String>) -> Self {
        Self {
            field: Some(field.into()),
            ..self
        }
    }

    /// A file or folder that the user named could not be used.
    pub fn file(path: &Path, cause: io::Error) -> Self {
        let path = path.display();
        match cause.kind() {
            // The object store's own message says what to check.
            io::ErrorKind::NotConnected => cause.into(),
            io::ErrorKind::StorageFull
            | io::ErrorKind::QuotaExceeded
            | io::ErrorKind::FileTooLarge => Self::invalid(format!(
                "{path}: {cause}. Free some space, or choose another disk."
            )),
            _ => Self::invalid(format!(
                "{path}: {cause}. Check the path and its permissions."
            )),
        }
    }
}

pub trait InField<T> {
    /// Says which field a refusal is about.
    fn in_field(self, field: &str) -> Result<T>;
}

impl<T, E: Into<Error>> InField<T> for Result<T, E> {
    fn in_field(self, field: &str) -> Result<T> {
        self.map_err(|error| error.into().in_field(field))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::invalid(invalid.0)
    }
}

impl From<InvalidField> for Error {
    fn from(InvalidField { field, problem }: InvalidField) -> Self {
        Self::from(problem).in_field(field)
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        Self {
            hint: error.hint,
            ..Self::invalid(error.to_string())
        }
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Duplicate(constraint) => Self::conflict(format!(
                "The database refused a duplicate ({constraint}). If someone was making the same change, try again."
            )),
            StoreError::BadValue(_) => {
                Self::invalid("The text has a NUL character, which cannot be stored. Remove it.")
            }
            StoreError::Unavailable(cause) => Self::unavailable(format!(
                "The database is not available ({cause}). If DATABASE_URL is set, check it; otherwise try again."
            )),
            StoreError::StudyGone => Self::not_found("The study has just been deleted."),
            StoreError::Unsuitable(message) => Self::invalid(message),
            StoreError::Failed(cause) => Self::internal(cause),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Self::unavailable(format!("{error}. Free some space, and try again."))
            }
            io::ErrorKind::NotConnected => Self::unavailable(error.to_string()),
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                Self::internal(format!("{error}. Check its owner and permissions."))
            }
            _ => Self::internal(error.to_string()),
        }
    }
}
