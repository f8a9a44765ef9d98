//! Learning what has happened on Prolific, by polling and by webhook.

use blobs::secrets::SecretKind;
use chrono::{DateTime, Utc};
use domain::recruitment::{Recruitment, Submission};
use domain::study::Study;
use platforms::CallError;
use platforms::prolific::is_signed_webhook;
use serde_json::{Value, json};

use super::{Drafted, Status, failed};
use crate::recruiting::links;
use crate::recruiting::platform_calls::recorded;
use crate::{Actor, App, Error, Result, audit};

pub struct Webhook<'a> {
    pub timestamp: &'a str,
    pub signature: &'a str,
    pub body: &'a [u8],
}

/// Fetches the study and all its submissions.
pub async fn sync(app: &App, study: &Study) -> Result<Status> {
    let Drafted {
        api,
        recruitment,
        remote,
    } = refresh_study(app, Drafted::load(app, study).await?).await?;
    let asked_at = store::recruitments::current_time(&mut app.db.connect().await?).await?;
    let submissions = api.submissions(&remote).await.map_err(failed)?;
    apply(app, &recruitment, &submissions, asked_at).await?;
    super::status(app, study).await
}

/// Syncs the studies that are due.
pub async fn poll(app: &App) -> Result<()> {
    let due =
        store::recruitments::claim_due(&mut app.db.connect().await?, app.platforms.poll_seconds)
            .await?;
    for id in due {
        let study = store::studies::get(&mut app.db.connect().await?, id).await?;
        if let Err(error) = sync(app, &study).await {
            tracing::warn!("Polling Prolific for {:?} failed. {error}", study.name);
        }
    }
    Ok(())
}

/// Copies the current status, places and reward from Prolific.
pub(super) async fn refresh_study(app: &App, drafted: Drafted) -> Result<Drafted> {
    let known = &drafted.recruitment;
    let remote = drafted.api.study(&drafted.remote).await.map_err(failed)?;
    let (places, reward) = (remote.places(), remote.reward());
    let cost = if (places, reward) == (known.places, known.reward) {
        known.cost
    } else {
        drafted.api.quote(reward, places).await.map_err(failed)?
    };

    let mut tx = app.db.begin().await?;
    let mut recruitment = store::recruitments::lock(&mut tx, known.study_id).await?;
    // If the places changed here meanwhile, this reply may be older than that change.
    if recruitment.places == known.places {
        (recruitment.places, recruitment.reward, recruitment.cost) = (places, reward, cost);
    }
    (recruitment.status, recruitment.synced_at) = (remote.status, Some(Utc::now()));
    store::recruitments::save(&mut tx, &recruitment).await?;
    tx.commit().await?;
    Ok(Drafted {
        recruitment,
        ..drafted
    })
}

async fn apply(
    app: &App,
    recruitment: &Recruitment,
    submissions: &[Submission],
    asked_at: DateTime<Utc>,
) -> Result<()> {
    let mut tx = app.db.begin().await?;
    store::recruitments::lock(&mut tx, recruitment.study_id).await?;
    store::recruitments::save_submissions(&mut tx, recruitment.study_id, submissions, asked_at)
        .await?;
    store::payments::follow_submissions(&mut tx, recruitment).await?;
    store::recruitments::expire_those_who_left(&mut tx, recruitment).await?;
    tx.commit().await?;
    Ok(store::places::release_expired(&mut tx, recruitment.study_id).await?)
}

/// Has Prolific tell this server of each change at once. Polling goes on as well.
pub async fn subscribe(app: &App, actor: &Actor, study: &Study, workspace: &str) -> Result<()> {
    let Drafted {
        api, recruitment, ..
    } = Drafted::load(app, study).await?;
    let link = store::links::get(&mut app.db.connect().await?, recruitment.link_id).await?;
    let target = format!(
        "{}/hooks/prolific/{}",
        links::public_url(app).await?,
        link.key
    );
    let detail = json!({ "workspace": workspace });
    audit::record(
        &mut app.db.connect().await?,
        actor,
        study.id,
        "prolific.webhook",
        detail.clone(),
    )
    .await?;
    let secret = recorded(
        app,
        study.id,
        "webhook secret",
        detail.clone(),
        api.webhook_secret(workspace),
    )
    .await?
    .map_err(failed)?;
    app.secrets
        .put(&link.key, SecretKind::ProlificWebhook, &secret)
        .await?;
    recorded(
        app,
        study.id,
        "webhook",
        detail,
        api.subscribe(workspace, &target),
    )
    .await?
    .map_err(failed)
}

/// An event only says where to look. The status is fetched, so repeats and reordering do no harm.
pub async fn webhook(app: &App, link_key: &str, event: Webhook<'_>) -> Result<()> {
    let unknown = || Error::not_found("No study listens for events at this address.");
    let link = store::links::by_key(&mut app.db.connect().await?, link_key)
        .await?
        .ok_or_else(unknown)?;
    let secret = app
        .secrets
        .get(&link.key, SecretKind::ProlificWebhook)
        .await?
        .ok_or_else(unknown)?;
    if !is_signed_webhook(&secret, event.timestamp, event.body, event.signature) {
        return Err(Error::forbidden("The event's signature does not match."));
    }
    let body: Value = serde_json::from_slice(event.body).unwrap_or_default();
    let Some(submission) = body["resource_id"].as_str() else {
        return Ok(());
    };

    let study = store::studies::get(&mut app.db.connect().await?, link.study_id).await?;
    let Drafted {
        api,
        recruitment,
        remote,
    } = Drafted::load(app, &study).await?;
    let asked_at = store::recruitments::current_time(&mut app.db.connect().await?).await?;
    match api.submission(&remote, submission).await {
        Ok(submission) => apply(app, &recruitment, &[submission], asked_at).await,
        // A subscription covers the workspace's other studies too.
        Err(CallError::NotFound) => Ok(()),
        Err(error) => Err(Error::unavailable(format!(
            "A webhook's submission could not be fetched: {error}"
        ))),
    }
}
