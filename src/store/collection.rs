//! A study's collection lock.
//!
//! Invariant: places move only under it. The crowd shares it, and a lead holds it alone, so a
//! lead's change can neither race with an answer nor deadlock with one.

use super::sql::sql;
use super::{Conn, Result};
use crate::domain::ids::StudyId;

pub(super) const LOCK: &str = "SELECT lock_collection($1)";

/// Keeps the study's crowd waiting until the transaction ends. Take it after the study's own lock,
/// and before changing a worker, an assignment or a task that the crowd can see.
pub async fn lock(tx: &mut Conn, study: StudyId) -> Result<()> {
    sql(LOCK).bind(study).execute(tx).await.map(drop)
}

/// False, at once, while a lead holds the lock or waits for it.
pub async fn share(tx: &mut Conn, study: StudyId) -> Result<bool> {
    sql("SELECT share_collection($1)").bind(study).one(tx).await
}
