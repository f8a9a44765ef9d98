//! Erasing a worker on their request. Unlike an exclusion, it cannot be undone.

use domain::study::Study;
use domain::text::counted;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::setup::studies::find_worker;
use crate::{Actor, App, Result, audit, blocking};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Erased {
    pub dry_run: bool,
    /// The numbers, in a sentence.
    pub summary: String,
    /// All that is left of them.
    pub pseudonym: String,
    /// Checks and replaced answers included.
    pub answers: usize,
    pub withdrawn_releases: Vec<String>,
    /// What the lead must still do, a sentence each.
    pub notes: Vec<String>,
    /// Not for the web, where a lead may not know of other studies.
    #[serde(skip)]
    pub other_studies: Vec<String>,
}

/// Their places reopen. A dry run is the same work, rolled back.
pub async fn erase(
    app: &App,
    actor: &Actor,
    study: &Study,
    worker: &str,
    dry_run: bool,
) -> Result<Erased> {
    let mut tx = app.db.begin().await?;
    // Keeps an import or a release in progress from overlooking this.
    store::studies::lock(&mut tx, study.id).await?;
    let worker = find_worker(&mut tx, study, worker).await?;
    let other_studies = store::erasure::other_studies(&mut tx, study.id, &worker).await?;
    store::collection::lock(&mut tx, study.id).await?;
    store::erasure::anonymise(&mut tx, study.id, &worker).await?;
    let tasks = store::workers::tasks_taken(&mut tx, worker.id).await?;
    store::places::settle(&mut tx, &tasks).await?;
    let answers = store::erasure::delete_answers(&mut tx, worker.id).await?;
    store::stats_cache::forget(&mut tx, study.id).await?;
    let releases = store::releases::withdraw_holding(&mut tx, worker.id).await?;
    let names = Vec::from_iter(releases.iter().map(|release| release.name.clone()));

    if !dry_run {
        let detail =
            json!({ "worker": worker.pseudonym, "answers": answers, "withdrawn_releases": names });
        audit::record(&mut tx, actor, study.id, "worker.erase", detail).await?;
        tx.commit().await?;
        // Includes releases withdrawn by earlier erasures, in case one was interrupted at this step.
        let all = store::releases::list(&mut tx, study.id).await?.into_iter();
        let withdrawn = all.filter(|release| release.withdrawn_at.is_some());
        let folders =
            Vec::from_iter(withdrawn.map(|release| blobs::release_folder(&release.folder)));
        let storage = app.blobs.storage.clone();
        let remove = move || {
            Ok(folders
                .iter()
                .try_for_each(|folder| storage.remove_folder(folder))?)
        };
        blocking(remove).await?;
    }
    let mut notes = Vec::from_iter((!names.is_empty()).then(|| {
        format!(
            "This withdraws {} holding their answers: {}. Make a new release, and replace the copies that you have shared.",
            counted(names.len(), "release"),
            names.join(", ")
        )
    }));
    notes.push(
        "Earlier exports and backups still hold their answers, and models trained on them stay."
            .into(),
    );
    let verb = if dry_run { "removes" } else { "removed" };
    Ok(Erased {
        dry_run,
        summary: format!(
            "Erasing this worker {verb} {} for good.",
            counted(answers, "answer")
        ),
        pseudonym: worker.pseudonym,
        answers,
        withdrawn_releases: names,
        notes,
        other_studies,
    })
}
