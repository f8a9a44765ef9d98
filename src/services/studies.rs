//! Creating studies, finding them, and changing how they run.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::figures::{self, Figure};
use super::{Actor, App, Error, Result, images, vocabulary};
use crate::domain::image::NewImage;
use crate::domain::question::Question;
use crate::domain::settings::{self, Settings};
use crate::domain::study::{self, Study, StudyState};
use crate::domain::text;
use crate::domain::vocabulary::{NewAttribute, Vocabulary};
pub use crate::store::places::QuestionProgress;
use crate::store::{self, Conn};

#[derive(Clone, Debug)]
pub struct NewStudy {
    pub name: String,
    pub folds: i32,
    pub settings: Settings,
    pub attributes: Vec<NewAttribute>,
}

/// A study with how far it has come.
#[derive(Clone, Debug, Serialize)]
pub struct Overview {
    #[serde(flatten)]
    pub study: Study,
    pub images: i64,
    pub attributes: Vocabulary,
    pub workers: i64,
    pub open_reports: usize,
    pub progress: Vec<QuestionProgress>,
}

/// What [`create`] would refuse, found before any slow work on the images. Returns the name.
pub async fn check_new(app: &App, new: &NewStudy) -> Result<String> {
    let name = study::parse_name(&new.name)?;
    settings::between("folds", new.folds, 1, 100)?;
    new.settings.check()?;
    match store::studies::by_name(&mut app.db.connect().await?, &name).await? {
        Some(_) => Err(name_taken(&name)),
        None => Ok(name),
    }
}

pub async fn create(
    app: &App,
    actor: &Actor,
    new: &NewStudy,
    images: &[NewImage],
) -> Result<Study> {
    let (mut tx, study) = begin_creating(app, actor, new, images).await?;
    tx.commit().await?;
    Ok(study)
}

/// The caller commits.
pub(super) async fn begin_creating(
    app: &App,
    actor: &Actor,
    new: &NewStudy,
    images: &[NewImage],
) -> Result<(store::Conn, Study)> {
    let name = check_new(app, new).await?;
    let mut tx = app.db.begin().await?;
    let study = store::studies::insert(&mut tx, &name, new.folds, &new.settings).await?;
    let study = study.ok_or_else(|| name_taken(&name))?;
    store::studies::set_settings(&mut tx, study.id, &new.settings).await?;
    vocabulary::insert(&mut tx, &study, &new.attributes).await?;
    images::insert(&mut tx, &study, images).await?;
    actor
        .did(
            &mut tx,
            study.id,
            "study.create",
            json!({ "images": images.len(), "folds": new.folds }),
        )
        .await?;
    Ok((tx, study))
}

fn name_taken(name: &str) -> Error {
    Error::Conflict(format!(
        "A study named {name:?} exists already. Choose another name."
    ))
}

pub async fn list(app: &App) -> Result<Vec<Study>> {
    Ok(store::studies::list(&mut app.db.connect().await?).await?)
}

pub async fn find(app: &App, name: &str) -> Result<Study> {
    let mut conn = app.db.connect().await?;
    let name = study::parse_name(name).unwrap_or_else(|_| name.to_owned());
    if let Some(study) = store::studies::by_name(&mut conn, &name).await? {
        return Ok(study);
    }
    let studies = store::studies::list(&mut conn).await?;
    let hint = text::suggestion(&name, studies.iter().map(|study| study.name.as_str()));
    Err(Error::NotFound(format!(
        "There is no study named {name:?}.{hint} `prominent study list` shows them all."
    )))
}

#[derive(Serialize, Deserialize)]
pub(super) struct Places(pub Vec<QuestionProgress>);

impl Figure for Places {
    const NAME: &str = "places";
    type About = ();

    async fn count(snapshot: &mut Conn, study: &Study, (): ()) -> Result<Self> {
        let mut progress = store::places::progress(snapshot, study.id).await?;
        progress.sort_by_key(|row| row.question);
        Ok(Self(progress))
    }
}

pub async fn overview(app: &App, study: &Study) -> Result<Overview> {
    let Places(progress) = figures::get(app, study, ()).await?;
    let mut conn = app.db.connect().await?;
    Ok(Overview {
        study: study.clone(),
        images: store::images::count(&mut conn, study.id).await?,
        attributes: store::attributes::vocabulary(&mut conn, study.id).await?,
        workers: store::workers::count(&mut conn, study.id).await?,
        open_reports: store::reports::open(&mut conn, study.id).await?.len(),
        progress,
    })
}

pub async fn has_votes(app: &App, study: &Study) -> Result<bool> {
    Ok(
        store::answers::any_counted(&mut app.db.connect().await?, study.id, Question::Prominence)
            .await?,
    )
}

pub async fn set_state(
    app: &App,
    actor: &Actor,
    study: &Study,
    state: StudyState,
) -> Result<Study> {
    let mut tx = app.db.begin().await?;
    let recruitment = store::recruitments::get(&mut tx, study.id).await?;
    if state != StudyState::Open && recruitment.is_some_and(|r| r.is_active()) {
        return Err(Error::Conflict("Prolific is still sending people, who would be paid for nothing. Pause or stop the study there first.".into()));
    }
    store::studies::set_state(&mut tx, study.id, state).await?;
    // So that no lease in flight outruns a pause.
    store::collection::lock(&mut tx, study.id).await?;
    actor
        .did(&mut tx, study.id, "study.state", json!({ "state": state }))
        .await?;
    tx.commit().await?;
    Ok(Study {
        state,
        ..study.clone()
    })
}

/// `change` is given the settings as they are under the study's lock, so no edit is lost.
pub async fn change_settings(
    app: &App,
    actor: &Actor,
    study: &Study,
    change: impl FnOnce(&mut Settings),
) -> Result<Study> {
    let mut tx = app.db.begin().await?;
    let mut study = store::studies::lock(&mut tx, study.id).await?;
    let before = study.settings.clone();
    let after = &mut study.settings;
    change(after);
    after.consent = after.consent.trim().replace("\r\n", "\n");
    after.instructions = after.instructions.trim().replace("\r\n", "\n");
    after.check()?;
    if *after == before {
        return Ok(study);
    }

    store::studies::set_settings(&mut tx, study.id, after).await?;
    if (after.early_stopping, after.full_share) != (before.early_stopping, before.full_share) {
        store::collection::lock(&mut tx, study.id).await?;
        store::tasks::apply_stop_rule(&mut tx, study.id, after, None).await?;
    }
    actor
        .did(
            &mut tx,
            study.id,
            "study.settings",
            changed_fields(&before, after),
        )
        .await?;
    tx.commit().await?;
    Ok(study)
}

fn changed_fields(before: &Settings, after: &Settings) -> Value {
    let (before, mut after) = (json!(before), json!(after));
    if let Some(fields) = after.as_object_mut() {
        fields.retain(|name, value| before[name] != *value);
    }
    after
}
