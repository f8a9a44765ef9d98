//! An import of answers: one transaction on a connection of its own.
//!
//! Invariant: nothing is stored until [`Bulk::commit`]. Every call blocks, as reading the file does.

pub mod mturk;
mod reading;
mod writing;

use domain::ids::{ChangeId, StudyId};
use domain::question::Question;
pub use reading::StoredWorker;
use serde_json::Value;
use tokio::runtime::Handle;
pub use writing::{FreePlaces, NewAnswer};

use crate::Db;
use crate::prelude::*;
use crate::undo::Recording;

/// Past this many answers, plans made for the tables as they were would be slow.
const WORTH_ANALYSING: usize = 10_000;

pub struct Bulk {
    tx: Conn,
    study: StudyId,
    question: Question,
    answers: usize,
    recording: Recording,
}

impl Bulk {
    /// Takes the study's lock.
    pub fn begin(db: &Db, study: StudyId, question: Question) -> Result<Self> {
        let mut tx = wait(db.reserved(1)?.begin())?;
        wait(tx.batch_execute(
            "SET LOCAL prominent.importing = on; SET LOCAL jit = off; SET LOCAL work_mem = '32MB'",
        ))?;
        wait(crate::studies::lock(&mut tx, study))?;
        Ok(Self {
            recording: wait(Recording::begin(&mut tx, study))?,
            tx,
            study,
            question,
            answers: 0,
        })
    }

    /// With its entry in the audit log.
    pub fn commit(mut self, actor: &str, detail: Value) -> Result<ChangeId> {
        let change = wait(self.recording.finish(&mut self.tx, actor, "import", detail))?;
        wait(self.tx.commit())?;
        if self.answers >= WORTH_ANALYSING {
            let analysis = "SET default_statistics_target = 10; ANALYZE (SKIP_LOCKED) tasks, answers, places, workers";
            if let Err(error) = wait(self.tx.batch_execute(analysis)) {
                tracing::warn!("the tables were not analysed after an import: {error}");
            }
        }
        Ok(change)
    }
}

fn wait<T>(query: impl Future<Output = T>) -> T {
    Handle::current().block_on(query)
}
