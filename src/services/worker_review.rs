//! What a lead needs in order to decide about one worker.

use serde::Serialize;

use super::ballots::Ballots;
use super::quality::{self, WorkerReport};
use super::{App, Result, agreement, blocking, browsing, exclusion, figures};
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
    let worker = exclusion::find_worker(&mut app.db.connect().await?, study, worker).await?;
    let mut if_excluded = Vec::new();
    for question in browsing::questions(app, study).await? {
        if_excluded.extend(effect(app, study, question, worker.id).await?);
    }
    Ok(Review {
        record: quality::worker(app, study, worker).await?,
        if_excluded,
    })
}

/// Both sides are from one count, so that others' new votes are not taken for this worker's effect.
async fn effect(
    app: &App,
    study: &Study,
    question: Question,
    worker: WorkerId,
) -> Result<Option<Effect>> {
    let (ballots, study) = (
        figures::get::<Ballots>(app, study, question).await?,
        study.clone(),
    );
    if !ballots.workers.iter().any(|&(id, _)| id == worker) {
        return Ok(None);
    }
    blocking(move || {
        let figures = |without| agreement::of_ballots(&ballots, &study, question, without).0;
        let (now, without) = rayon::join(|| figures(None), || figures(Some(worker)));
        Ok((without.workers < now.workers).then_some(Effect {
            question,
            now,
            without,
        }))
    })
    .await
}
