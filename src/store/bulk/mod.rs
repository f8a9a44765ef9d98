//! An import of answers: one transaction on a connection of its own, which can `COPY`.
//!
//! Invariant: nothing is stored until [`Bulk::commit`]. Every call blocks.

mod copy;
pub mod mturk;
mod reading;
mod writing;

use postgres::Client;
use serde_json::Value;

use super::db::with_causes;
use super::{Db, Result, StoreError};
use crate::domain::ids::StudyId;
use crate::domain::question::Question;
pub use reading::StoredWorker;
pub use writing::{NewAnswer, Seating};

/// Past this many answers, plans made for the tables as they were would be slow.
const WORTH_ANALYSING: usize = 10_000;

pub struct Bulk {
    client: Client,
    study: StudyId,
    question: Question,
    answers: usize,
}

impl Bulk {
    /// Takes the study's lock.
    pub fn begin(db: &Db, study: StudyId, question: Question) -> Result<Self> {
        let mut client = db.blocking_client()?;
        client.batch_execute(
            "BEGIN ISOLATION LEVEL READ COMMITTED;
             SET LOCAL prominent.importing = on; SET LOCAL jit = off; SET LOCAL work_mem = '32MB'",
        )?;
        // An import fills its new log files at once, so writing zeros to them first is wasted.
        client.batch_execute("SELECT set_config('wal_init_zero', 'off', true) WHERE current_setting('is_superuser') = 'on'")?;
        client.execute(
            "SELECT FROM studies WHERE id = $1 FOR NO KEY UPDATE",
            &[&study.0],
        )?;
        Ok(Self {
            client,
            study,
            question,
            answers: 0,
        })
    }

    /// With its entry in the audit log.
    pub fn commit(mut self, actor: &str, detail: &Value) -> Result<()> {
        self.client.execute(
            "INSERT INTO audit_log (study_id, actor, action, detail)
             VALUES ($1, $2, 'import', $3::text::jsonb)",
            &[&self.study.0, &actor, &detail.to_string()],
        )?;
        self.client.batch_execute("COMMIT")?;
        if self.answers >= WORTH_ANALYSING {
            let analysis = "SET default_statistics_target = 10; ANALYZE (SKIP_LOCKED) tasks, answers, places, workers";
            if let Err(error) = self.client.batch_execute(analysis) {
                tracing::warn!("the tables were not analysed after an import: {error}");
            }
        }
        Ok(())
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
