//! Publishing, pausing and stopping, and changing the places and the budget.

use domain::hint::Hint;
use domain::recruitment::Recruitment;
use domain::study::{Study, StudyState};
use domain::text::counted;
use domain::{settings, word_enum};
use serde_json::json;

use super::{Drafted, Spending, Status, check_budget, failed, recruitment, syncing};
use crate::recruiting::links;
use crate::recruiting::platform_calls::recorded;
use crate::{Actor, App, Error, Result, audit};

word_enum! {
    Transition { Pause, Resume, Stop }
}

pub async fn publish(app: &App, actor: &Actor, study: &Study, confirm: bool) -> Result<Spending> {
    // The draft may have been edited on Prolific's own site.
    let drafted = syncing::refresh_study(app, Drafted::load(app, study).await?).await?;
    let recruitment = &drafted.recruitment;
    if !recruitment.is_draft() {
        return Err(Error::conflict(format!(
            "The study is already published on Prolific, and is {}.",
            recruitment.status
        )));
    }
    check_workers_can_enter(app, study, recruitment).await?;
    let public_url = links::public_url(app).await?;
    if !public_url.starts_with("https://")
        || !drafted
            .api
            .study(&drafted.remote)
            .await
            .map_err(failed)?
            .leads_to(&public_url)
    {
        return Err(Error::conflict(format!(
            "Participants need an HTTPS address that reaches this server, which now has {public_url}. \
             Give it one, and make the draft again."
        )).with_hint(Hint::SetPublicUrl));
    }
    check_budget(&mut app.db.connect().await?, recruitment).await?;
    let spending = Spending::new(
        format!(
            "publish {} at {} each, with fees and tax",
            counted(recruitment.places, "place"),
            recruitment.money(recruitment.reward)
        ),
        recruitment.places as usize,
        recruitment.money(recruitment.cost),
        confirm,
    );
    if confirm {
        move_to(
            app,
            actor,
            drafted,
            "PUBLISH",
            &["ACTIVE", "PUBLISHING", "SCHEDULED"],
        )
        .await?;
    }
    Ok(spending)
}

pub async fn transition(
    app: &App,
    actor: &Actor,
    study: &Study,
    transition: Transition,
) -> Result<Status> {
    let (action, goals): (_, &[_]) = match transition {
        Transition::Pause => ("PAUSE", &["PAUSED"]),
        Transition::Resume => ("START", &["ACTIVE"]),
        Transition::Stop => ("STOP", &["AWAITING REVIEW", "COMPLETED"]),
    };
    let drafted = Drafted::load(app, study).await?;
    if drafted.recruitment.is_draft() {
        return Err(Error::conflict(
            "The study is still a draft on Prolific. Publish it first.",
        ));
    }
    if transition == Transition::Resume {
        check_workers_can_enter(app, study, &drafted.recruitment).await?;
    }
    move_to(app, actor, drafted, action, goals).await?;
    // The change stands even if Prolific does not answer again.
    match super::sync(app, study).await {
        Err(_) => super::status(app, study).await,
        current => current,
    }
}

async fn check_workers_can_enter(
    app: &App,
    study: &Study,
    recruitment: &Recruitment,
) -> Result<()> {
    if study.state != StudyState::Open {
        return Err(Error::conflict(format!(
            "The study is {} here, so participants would be paid for nothing. Open it first.",
            study.state
        )));
    }
    if store::links::get(&mut app.db.connect().await?, recruitment.link_id)
        .await?
        .revoked
    {
        return Err(Error::conflict(
            "Its link is revoked, so no participant could get in. Make the draft again, or clone the study.",
        ));
    }
    Ok(())
}

async fn move_to(
    app: &App,
    actor: &Actor,
    drafted: Drafted,
    action: &str,
    goals: &[&str],
) -> Result<()> {
    let study = drafted.recruitment.study_id;
    let detail = json!({ "action": action, "cost": drafted.recruitment.cost });
    audit::record(
        &mut app.db.connect().await?,
        actor,
        study,
        "prolific.transition",
        detail.clone(),
    )
    .await?;
    let outcome = recorded(
        app,
        study,
        "transition",
        detail,
        drafted.api.transition(&drafted.remote, action),
    )
    .await?;
    // Prolific refuses a repeat of a call that did arrive, so trust the study's state and not the reply.
    let now = syncing::refresh_study(app, drafted)
        .await?
        .recruitment
        .status;
    outcome.or_else(|error| {
        if goals.contains(&now.as_str()) {
            Ok(())
        } else {
            Err(failed(error))
        }
    })
}

/// By default, as many as the work that has reopened needs.
pub async fn add_places(
    app: &App,
    actor: &Actor,
    study: &Study,
    count: Option<i32>,
    confirm: bool,
) -> Result<Spending> {
    let needed = super::sync(app, study).await?.places_needed;
    if let Some(count) = count {
        settings::between("places to add", count, 1, 100_000)?;
    }
    let count = count.unwrap_or(needed);
    let drafted = Drafted::load(app, study).await?;
    let before = &drafted.recruitment;
    let places = before.places + count;
    let cost = drafted
        .api
        .quote(before.reward, places)
        .await
        .map_err(failed)?;
    let spending = Spending::new(
        format!("add {}, with fees and tax", counted(count, "place")),
        count as usize,
        before.money(cost - before.cost),
        confirm,
    );
    if !confirm || count == 0 {
        return Ok(spending);
    }

    let mut tx = app.db.begin().await?;
    let mut after = store::recruitments::lock(&mut tx, study.id).await?;
    if after.places != before.places {
        return Err(Error::conflict(
            "Someone else has just changed the places. Look at them again.",
        ));
    }
    (after.places, after.cost) = (places, cost);
    check_budget(&mut tx, &after).await?;
    store::recruitments::save(&mut tx, &after).await?;
    let detail = json!({ "places": places, "cost": cost });
    audit::record(&mut tx, actor, study.id, "prolific.places", detail.clone()).await?;
    tx.commit().await?;
    drop(tx);

    // The total is sent and not the increase, so a repeat adds nothing.
    let outcome = recorded(
        app,
        study.id,
        "places",
        detail,
        drafted.api.set_places(&drafted.remote, places),
    )
    .await?;
    if let Err(error) = outcome {
        let now = syncing::refresh_study(
            app,
            Drafted {
                recruitment: after,
                ..drafted
            },
        )
        .await?;
        if now.recruitment.places != places {
            return Err(failed(error));
        }
    }
    Ok(spending)
}

pub async fn set_budget(app: &App, actor: &Actor, study: &Study, budget: i64) -> Result<Status> {
    let mut tx = app.db.begin().await?;
    recruitment(&mut tx, study).await?;
    let mut recruitment = store::recruitments::lock(&mut tx, study.id).await?;
    let committed = recruitment.cost + store::payments::charged(&mut tx, study.id).await?;
    if budget < committed {
        return Err(Error::invalid(format!(
            "{} is committed already. Choose a budget of that or more.",
            recruitment.money(committed)
        )));
    }
    recruitment.budget = budget;
    store::recruitments::save(&mut tx, &recruitment).await?;
    audit::record(
        &mut tx,
        actor,
        study.id,
        "prolific.budget",
        json!(recruitment.money(budget)),
    )
    .await?;
    tx.commit().await?;
    drop(tx);
    super::status(app, study).await
}
