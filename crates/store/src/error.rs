//! What can go wrong with the database, by what a caller can do about it.

use diesel::result::{DatabaseErrorKind, Error as DieselError};

pub type Result<T> = std::result::Result<T, StoreError>;

#[derive(Debug)]
pub enum StoreError {
    /// A unique constraint, by name, refused a row.
    Duplicate(String),
    /// PostgreSQL cannot hold the value, such as text with a NUL in it.
    BadValue(String),
    /// The study was deleted while the request was under way.
    StudyGone,
    /// Trying again may work.
    Unavailable(String),
    /// The database cannot be used as it is set up. The message says what to do.
    Unsuitable(String),
    Failed(String),
}

impl From<DieselError> for StoreError {
    fn from(error: DieselError) -> Self {
        let DieselError::DatabaseError(kind, info) = &error else {
            return Self::Failed(error.to_string());
        };
        let message = info.message().to_owned();
        let state = info
            .sqlstate()
            .map(|state| state.to_string())
            .unwrap_or_default();
        match kind {
            DatabaseErrorKind::ClosedConnection | DatabaseErrorKind::UnableToSendCommand => {
                Self::Unavailable(message)
            }
            _ => Self::of_state(&state, info.constraint_name(), message),
        }
    }
}

impl From<postgres::Error> for StoreError {
    fn from(error: postgres::Error) -> Self {
        let Some(refusal) = error.as_db_error() else {
            return Self::Unavailable(with_causes(&error));
        };
        let message = refusal.message().to_owned();
        Self::of_state(refusal.code().code(), refusal.constraint(), message)
    }
}

impl StoreError {
    /// From PostgreSQL's five-character code.
    fn of_state(state: &str, constraint: Option<&str>, message: String) -> Self {
        match (state, state.get(..2)) {
            ("23505", _) => Self::Duplicate(constraint.unwrap_or_default().to_owned()),
            ("22021" | "22P05", _) => Self::BadValue(message),
            // Deadlocks, exhausted resources and shutdowns.
            (_, Some("40" | "53" | "57")) => Self::Unavailable(message),
            _ => Self::Failed(message),
        }
    }
}

/// Drivers keep the useful part, such as "connection refused", in the error's causes.
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        let cause = cause.to_string();
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}
