//! What a lead needs in order to decide about one worker.

use serde::Serialize;

use super::quality::{self, WorkerReport};
use super::{App, Error, Result, agreement, browsing, exclusion, recent};
use crate::domain::ids::WorkerId;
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
    let theirs = |all: Vec<WorkerReport>| all.into_iter().find(|record| record.worker.id == id);
    let record = match theirs(quality::workers(app, study).await?) {
        // They arrived after a dashboard's figures were kept.
        None => theirs(quality::workers(&app.afresh(), study).await?),
        found => found,
    };
    let record = record.ok_or_else(|| Error::Internal("a worker has no record".into()))?;
    let effects = recent::figure(app, study, format!("effects of {id:?}"), |app, study| {
        effects(app, study, id)
    });
    Ok(Review {
        record,
        if_excluded: effects.await?,
    })
}

/// From one snapshot, so that others' new votes are not taken for this worker's effect.
async fn effects(app: App, study: Study, worker: WorkerId) -> Result<Vec<Effect>> {
    let questions = browsing::questions(&app, &study).await?;
    let mut snapshot = app.db.snapshot().await?;
    let mut if_excluded = Vec::new();
    for question in questions {
        let now = agreement::in_snapshot(&mut snapshot, &study, question, None)
            .await?
            .figures;
        let without = agreement::in_snapshot(&mut snapshot, &study, question, Some(worker))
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
    Ok(if_excluded)
}
