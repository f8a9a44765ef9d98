//! Connecting an account, and putting a draft on Prolific. Neither costs anything.

use blobs::secrets::SecretKind;
use domain::link::Platform;
use domain::money::Money;
use domain::panel::{Ending, Panel};
use domain::pay::Pay;
use domain::recruitment::Recruitment;
use domain::secret::Secret;
use domain::study::Study;
use domain::{recruitment, settings, text};
use platforms::prolific::{Draft, Prolific};
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::Conn;
use utoipa::ToSchema;

use super::{Status, account, check_budget, failed};
use crate::recruiting::links;
use crate::recruiting::links::LinkRequest;
use crate::recruiting::platform_calls::recorded;
use crate::results::progress;
use crate::setup::studies;
use crate::{Actor, App, Error, InField, Result, audit};

/// Amounts are in minor units of the account's currency.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DraftRequest {
    /// What participants see in their list of studies.
    pub title: String,
    pub description: String,
    /// By default, enough to give every task its judges.
    pub places: Option<i32>,
    /// By default, the time that a batch should take.
    pub minutes: Option<i32>,
    /// By default, Prolific's recommended pay for that time.
    pub reward: Option<i64>,
    /// The most that may ever be spent, with fees and tax. By default, the cost of the places.
    pub budget: Option<i64>,
    /// The id of the Prolific project to put it in.
    pub project: Option<String>,
    /// Has Prolific sign each participant's address. Only some workspaces can.
    #[serde(default)]
    pub signed_url: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Suggestion {
    pub places: i32,
    pub minutes: i32,
}

/// Stores the token once Prolific has accepted it. Returns the account's currency.
pub async fn connect(app: &App, actor: &Actor, study: &Study, token: Secret) -> Result<String> {
    if token.reveal().is_empty() || !token.reveal().bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Error::invalid(
            "That is not an API token. Create one in Prolific's settings, and copy all of it.",
        ));
    }
    let api = Prolific {
        origin: app.platforms.prolific_origin.clone(),
        token,
    };
    let currency = api.currency().await.map_err(failed)?;
    let mut tx = app.db.begin().await?;
    audit::record(
        &mut tx,
        actor,
        study.id,
        "prolific.connect",
        json!({ "currency": currency }),
    )
    .await?;
    app.secrets
        .put(&study.preview_key, SecretKind::ProlificToken, &api.token)
        .await?;
    tx.commit().await?;
    Ok(currency)
}

pub async fn suggest(app: &App, study: &Study) -> Result<Suggestion> {
    let seconds = progress::progress(app, study)
        .await?
        .remaining
        .seconds_per_batch;
    let settings = &study.settings;
    // Each participant comes once, so each reads the onboarding text, at some 1,200 characters a minute.
    let reading = (settings.consent.len() + settings.instructions.len()) as f64 / 1200.0
        + settings.comprehension.len() as f64 / 4.0;
    let places = batches_wanted(&mut app.db.connect().await?, study).await?;
    Ok(Suggestion {
        places,
        minutes: (seconds / 60.0 + reading).ceil() as i32,
    })
}

/// The participants that the free places need.
pub(super) async fn batches_wanted(conn: &mut Conn, study: &Study) -> Result<i32> {
    let batch = study
        .settings
        .batch
        .min(study.settings.max_tasks_per_worker.unwrap_or(i32::MAX)) as usize;
    let questions = store::places::free_by_question(conn, study.id)
        .await?
        .into_iter();
    Ok(questions
        .map(|free| recruitment::batches_needed(free, batch))
        .sum::<i64>() as i32)
}

/// Makes the draft, or changes it while it is unpublished.
pub async fn draft(
    app: &App,
    actor: &Actor,
    study: &Study,
    request: &DraftRequest,
) -> Result<Status> {
    let api = account(app, study).await?;
    let title = text::required_line("The title", &request.title, 200).in_field("title")?;
    text::within("The description", &request.description, 5_000).in_field("description")?;
    let currency = api.currency().await.map_err(failed)?;
    let (places, minutes, reward) = size(request, suggest(app, study).await?, &currency)?;
    let cost = api.quote(reward, places).await.map_err(failed)?;
    let public_url = links::public_url(app).await?;

    let mut tx = app.db.begin().await?;
    store::studies::lock(&mut tx, study.id).await?;
    let earlier = store::recruitments::get(&mut tx, study.id).await?;
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_draft()) {
        return Err(Error::conflict(
            "The study is published on Prolific, so only its places and budget can change.",
        ));
    }
    let mut link = links::find_or_add(
        &mut tx,
        actor,
        study,
        &LinkRequest::new(Platform::Prolific, None),
    )
    .await?;
    let unset = Ending::ALL
        .iter()
        .filter(|ending| !link.panel.codes.contains_key(ending));
    let codes = unset
        .map(|ending| (*ending, format!("{:08X}", rand::random::<u32>())))
        .collect();
    links::set_panel(
        &mut tx,
        &mut link,
        Panel {
            codes,
            ..Panel::default()
        },
    )
    .await?;
    let mut recruitment = Recruitment {
        study_id: study.id,
        link_id: link.id,
        remote_id: earlier
            .as_ref()
            .and_then(|earlier| earlier.remote_id.clone()),
        status: "UNPUBLISHED".into(),
        title: title.clone(),
        places,
        minutes,
        currency,
        reward,
        cost,
        budget: request.budget.unwrap_or(cost),
        synced_at: None,
    };
    check_budget(&mut tx, &recruitment).await?;
    store::recruitments::save(&mut tx, &recruitment).await?;
    audit::record(&mut tx, actor, study.id, "prolific.draft", json!(request)).await?;
    tx.commit().await?;
    drop(tx);

    let draft = Draft {
        title,
        description: request.description.clone(),
        internal_name: format!(
            "Prominent {}",
            &blobs::hash(study.preview_key.as_bytes())[..12]
        ),
        url: link.url(&public_url),
        places,
        minutes,
        reward,
        codes: link.panel.codes,
        project: request.project.clone(),
        signed_url: request.signed_url,
    };
    if earlier.is_some() && recruitment.remote_id.is_none() {
        recruitment.remote_id = api.find_draft(&draft.internal_name).await.map_err(failed)?;
    }
    let saving = api.save_draft(recruitment.remote_id.as_deref(), &draft);
    let detail =
        json!({ "places": places, "minutes": minutes, "reward": reward, "url": draft.url });
    let remote = recorded(app, study.id, "draft", detail, saving)
        .await?
        .map_err(failed)?;
    recruitment.remote_id = Some(remote.id);
    let currency = remote.currency_code.unwrap_or(recruitment.currency.clone());
    let mispriced = currency != recruitment.currency && request.reward.is_none();
    recruitment.currency = currency;
    store::recruitments::save(&mut app.db.connect().await?, &recruitment).await?;
    if mispriced {
        return Err(Error::conflict(format!(
            "This project pays in {0}, unlike your account. Make the draft again, and give the reward in {0}.",
            recruitment.currency
        )));
    }
    // The dashboard's forecasts and the dataset's card read the study's own pay.
    let rewards = reward * i64::from(places);
    let fee_percent = (((cost - rewards) * 100 + rewards / 2) / rewards).clamp(0, 100);
    let pay = Pay {
        currency: recruitment.currency,
        batch_cents: reward,
        fee_percent,
    };
    let study = studies::change_settings(app, actor, study, |settings| {
        // A reward that the lead set may have been promised to another panel.
        if [0, earlier.map_or(0, |earlier| earlier.reward)].contains(&settings.pay.batch_cents) {
            settings.pay = pay;
        }
    })
    .await?;
    super::status(app, &study).await
}

/// Places, minutes and reward.
fn size(request: &DraftRequest, suggested: Suggestion, currency: &str) -> Result<(i32, i32, i64)> {
    if suggested.places == 0 {
        return Err(Error::conflict(
            "The study has no open tasks, so participants would find nothing to do. Sample some first.",
        ));
    }
    let (places, minutes) = (
        request.places.unwrap_or(suggested.places),
        request.minutes.unwrap_or(suggested.minutes),
    );
    settings::between("places", places, 1, 100_000).in_field("places")?;
    settings::between("minutes", minutes, 1, 600).in_field("minutes")?;
    let at = |hourly| recruitment::pay_for(i64::from(minutes) * 60, hourly);
    let rates = recruitment::hourly_rates(currency);
    let reward = request
        .reward
        .or(rates.map(|(_, recommended)| at(recommended)));
    let reward = reward.ok_or_else(|| {
        Error::invalid(format!(
            "No recommended pay is known in {currency}. Give the reward."
        ))
        .in_field("reward")
    })?;
    settings::between("reward (in minor units)", reward, 1, 1_000_000).in_field("reward")?;
    if let Some((least, _)) = rates.filter(|(least, _)| reward < at(*least)) {
        return Err(Error::invalid(format!(
            "Prolific's minimum is {} an hour, so {minutes} min needs a reward of {} or more.",
            Money::new(least, currency),
            Money::new(at(least), currency)
        ))
        .in_field("reward"));
    }
    Ok((places, minutes, reward))
}
