//! Taking a worker's answers out of the data, and putting them back. Pay is not touched.

use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{Actor, App, Error, Result};
use crate::domain::study::Study;
use crate::domain::text;
use crate::domain::worker::Worker;
use crate::store::{self, Conn};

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
    actor.did(&mut tx, study.id, action, detail).await?;
    tx.commit().await?;
    Ok(ExclusionChange {
        worker,
        counted_before,
        counted_now,
    })
}

/// By id or by pseudonym.
pub async fn find_worker(conn: &mut Conn, study: &Study, name: &str) -> Result<Worker> {
    let mut found = store::workers::named(conn, study.id, name.trim()).await?;
    // A pseudonym is ours, so it wins over an id that a worker chose to look like one.
    found.sort_by_key(|worker| worker.pseudonym != name);
    match found.as_slice() {
        [] => Err(Error::NotFound(format!(
            "The study has no worker {name:?}. Give a worker's id or pseudonym."
        ))),
        [worker, others @ ..] if others.is_empty() || worker.pseudonym == name => {
            Ok(worker.clone())
        }
        several => {
            let choices: Vec<String> = several
                .iter()
                .map(|w| format!("{} ({})", w.pseudonym, w.platform))
                .collect();
            Err(Error::Invalid(format!(
                "Several platforms have a worker {name:?}. Give the pseudonym: {}.",
                choices.join(" or ")
            )))
        }
    }
}
