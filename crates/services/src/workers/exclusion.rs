//! Taking a worker's answers out of the data, and putting them back. Pay is not touched.

use domain::study::Study;
use domain::text;
use domain::worker::Worker;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::setup::studies::find_worker;
use crate::{Actor, App, Result, audit};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ExclusionChange {
    #[serde(flatten)]
    pub worker: Worker,
    /// The worker's answers that counted before the change.
    pub counted_before: i64,
    /// After a restore this can be fewer than before the exclusion: the rest wait as spares.
    pub counted_now: i64,
}

/// The worker's places reopen, and they get no more work.
pub async fn exclude(
    app: &App,
    actor: &Actor,
    study: &Study,
    worker: &str,
    reason: &str,
) -> Result<ExclusionChange> {
    change(
        app,
        actor,
        study,
        worker,
        Some(&text::line("The reason", reason, 500)?),
    )
    .await
}

pub async fn restore(
    app: &App,
    actor: &Actor,
    study: &Study,
    worker: &str,
) -> Result<ExclusionChange> {
    change(app, actor, study, worker, None).await
}

async fn change(
    app: &App,
    actor: &Actor,
    study: &Study,
    name: &str,
    reason: Option<&str>,
) -> Result<ExclusionChange> {
    let mut tx = app.db.begin().await?;
    store::studies::lock(&mut tx, study.id).await?;
    let id = find_worker(&mut tx, study, name).await?.id;
    store::collection::lock(&mut tx, study.id).await?;
    let worker = store::workers::set_exclusion(&mut tx, id, reason).await?;
    let counted_before = store::workers::counted_answers(&mut tx, id).await?;
    let tasks = store::workers::tasks_taken(&mut tx, id).await?;
    store::places::settle(&mut tx, &tasks).await?;
    let counted_now = store::workers::counted_answers(&mut tx, id).await?;

    let action = if reason.is_some() {
        "worker.exclude"
    } else {
        "worker.restore"
    };
    let detail = json!({ "worker": worker.pseudonym, "reason": reason, "counted_before": counted_before, "counted_now": counted_now });
    audit::record(&mut tx, actor, study.id, action, detail).await?;
    tx.commit().await?;
    Ok(ExclusionChange {
        worker,
        counted_before,
        counted_now,
    })
}
