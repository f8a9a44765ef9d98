//! What a lead needs in order to decide about one worker.

use serde::Serialize;

use super::quality::{self, WorkerReport};
use super::{App, Error, Result, agreement, browsing, exclusion};
use crate::domain::question::Question;
use crate::domain::study::Study;
use crate::stats::agreement::Agreement;

#[derive(Clone, Debug, Serialize)]
pub struct Review {
    #[serde(flatten)]
    pub record: WorkerReport,
    /// For each question whose figures their answers are in.
    pub if_excluded: Vec<Effect>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Effect {
    pub question: Question,
    pub now: Agreement,
    /// Just after the exclusion, before others fill the places.
    pub without: Agreement,
}

/// By id or by pseudonym.
pub async fn review(app: &App, study: &Study, worker: &str) -> Result<Review> {
    let id = exclusion::find_worker(&mut app.db.connect().await?, study, worker)
        .await?
        .id;
    let record = quality::workers(app, study)
        .await?
        .into_iter()
        .find(|record| record.worker.id == id);
    let record = record.ok_or_else(|| Error::Internal("a worker has no record".into()))?;
    let mut if_excluded = Vec::new();
    for question in browsing::questions(app, study).await? {
        let now = agreement::measure(app, study, question).await?.figures;
        let without = agreement::without_worker(app, study, question, id)
            .await?
            .figures;
        if without.workers < now.workers {
            if_excluded.push(Effect {
                question,
                now,
                without,
            });
        }
    }
    Ok(Review {
        record,
        if_excluded,
    })
}
