//! A study's collection lock.
//!
//! Invariant: places move only under it. The crowd shares it, and a lead holds it alone, so a
//! lead's change can neither race with an answer nor deadlock with one.

use domain::ids::StudyId;

use crate::prelude::*;

/// Keeps the study's crowd waiting until the transaction ends. Take it after the study's own lock,
/// and before changing a worker, an assignment or a task that the crowd can see.
pub async fn lock(tx: &mut Conn, study: StudyId) -> Result<()> {
    diesel::select(functions::lock_collection(study))
        .execute(tx)
        .await?;
    Ok(())
}

/// False, at once, while a lead holds the lock or waits for it.
pub async fn share(tx: &mut Conn, study: StudyId) -> Result<bool> {
    Ok(
        diesel::select(functions::share_collection(study).assume_not_null())
            .get_result(tx)
            .await?,
    )
}
