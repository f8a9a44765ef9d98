//! Search, descriptions and their experiments. All but the last only read, whatever their method.

use std::sync::Arc;

use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::domain::ids::RunId;
use crate::domain::run::Run;
use crate::services::applications::describing::{self, Description, Expression, USUAL_STATEMENTS};
use crate::services::applications::experiments::{OverlapExperiment, SearchExperiment};
use crate::services::applications::preferences::{self, Row};
use crate::services::applications::search::{self, Found, SearchRequest};
use crate::services::applications::wording::{self, Phrases};
use crate::services::applications::{Gallery, Lens, Uploaded};
use crate::services::jobs::{self, Watch};
use crate::services::training::{Evaluate, Options};
use crate::services::{Result, models};
use crate::web::routing::{Access, Body, Json, Query, Uploads};

#[derive(Deserialize, IntoParams)]
pub struct ModelChoice {
    /// By default, the newest.
    model: Option<i64>,
}

pub async fn upload(
    at: Access,
    Query(choice): Query<ModelChoice>,
    uploads: Uploads,
) -> Result<Json<Uploaded>> {
    let lens = Lens::open(&at.app, &at.study, choice.model.map(RunId)).await?;
    let (name, bytes) = uploads.only_file().await?;
    lens.upload(name, bytes, &Watch::default()).await.map(Json)
}

pub async fn search(at: Access, Body(request): Body<SearchRequest>) -> Result<Json<Found>> {
    request.check()?;
    let lens = Arc::new(Lens::open(&at.app, &at.study, request.model()).await?);
    let gallery = Gallery::start(&lens).await?.gallery.await?;
    search::search(lens, gallery, request).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
pub struct PairChoice {
    /// An image's name, or an upload's reference.
    left: String,
    right: String,
    /// How many differences to name, at most. By default 3.
    k: Option<usize>,
    model: Option<i64>,
}

pub async fn describe(at: Access, Query(choice): Query<PairChoice>) -> Result<Json<Description>> {
    let PairChoice {
        left,
        right,
        k,
        model,
    } = choice;
    let lens = Lens::open(
        &at.app,
        &at.study,
        model.map(RunId).or(Lens::model_behind([&left, &right])),
    )
    .await?;
    describing::describe(
        &lens,
        &left,
        &right,
        k.unwrap_or(USUAL_STATEMENTS),
        &Watch::default(),
    )
    .await
    .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct InView {
    /// Images' names, or uploads' references.
    images: Vec<String>,
    model: Option<RunId>,
}

pub async fn single_out(
    at: Access,
    Body(InView { images, model }): Body<InView>,
) -> Result<Json<Vec<Expression>>> {
    let lens = Lens::open(&at.app, &at.study, model.or(Lens::model_behind(&images))).await?;
    describing::single_out(&lens, &images, &Watch::default())
        .await
        .map(Json)
}

pub async fn wording(at: Access) -> Result<Json<Vec<Phrases>>> {
    wording::list(&at.app, &at.study).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WordingChange {
    wording: Vec<Phrases>,
}

pub async fn set_wording(
    at: Access,
    Body(change): Body<WordingChange>,
) -> Result<Json<Vec<Phrases>>> {
    wording::set(&at.app, &at.actor, &at.study, &change.wording)
        .await
        .map(Json)
}

pub async fn start_search_experiment(
    at: Access,
    Body(job): Body<SearchExperiment>,
) -> Result<Json<Run>> {
    job.check()?;
    jobs::enqueue(&at.app, &at.actor, &at.study, &job)
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OverlapRequest {
    /// By default, those of the newest model.
    options: Option<Options>,
    folds: Option<usize>,
}

pub async fn start_overlap_experiment(
    at: Access,
    Body(request): Body<OverlapRequest>,
) -> Result<Json<Run>> {
    let newest = models::newest(&at.app, &at.study).await?;
    let options = request
        .options
        .or(newest.map(|model| model.output.setup.repeatable_options()));
    let job = OverlapExperiment(Evaluate {
        options: options.unwrap_or_default(),
        folds: request.folds,
    });
    job.0.check()?;
    jobs::enqueue(&at.app, &at.actor, &at.study, &job)
        .await
        .map(Json)
}

pub async fn preferences(at: Access) -> Result<Json<Vec<Row>>> {
    preferences::table(&at.app, &at.study).await.map(Json)
}
