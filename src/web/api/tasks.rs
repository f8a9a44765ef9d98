//! A study's tasks, and those among them with known answers.

use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use crate::domain::ids::TaskId;
use crate::domain::paging::{Page, Paging};
use crate::domain::task::Purpose;
use crate::services::Result;
use crate::services::browsing::{self, TaskFilter, TaskResult};
use crate::services::examples::{self, NamedExample, TaskName};
use crate::services::sampling::{self, SampleRequest, Sampled};
use crate::web::routing::{Access, Body, Done, Id, Json, Query};

pub async fn list(
    at: Access,
    Query(filter): Query<TaskFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<TaskResult>>> {
    browsing::tasks(&at.app, &at.study, &filter, paging)
        .await
        .map(Json)
}

pub async fn sample(at: Access, Body(request): Body<SampleRequest>) -> Result<Json<Sampled>> {
    sampling::sample(&at.app, &at.actor, &at.study, &request)
        .await
        .map(Json)
}

#[derive(Deserialize, IntoParams)]
pub struct PurposeChoice {
    #[param(inline)]
    purpose: Purpose,
}

pub async fn examples(
    at: Access,
    Query(choice): Query<PurposeChoice>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<TaskResult>>> {
    Ok(Json(paging.of(
        browsing::examples(&at.app, &at.study, choice.purpose).await?,
    )))
}

#[derive(Deserialize, ToSchema)]
pub struct ExampleRequest {
    purpose: Purpose,
    #[serde(flatten)]
    task: TaskName,
    /// Every answer that a careful worker might give.
    accepted: Vec<String>,
    /// Shown after a practice answer.
    #[serde(default)]
    explanation: String,
}

pub async fn save_example(
    at: Access,
    Body(new): Body<ExampleRequest>,
) -> Result<Json<NamedExample>> {
    examples::save(
        &at.app,
        &at.actor,
        &at.study,
        new.purpose,
        &new.task,
        &new.accepted,
        &new.explanation,
    )
    .await
    .map(Json)
}

pub async fn remove_example(
    at: Access,
    Id(task): Id,
    Query(choice): Query<PurposeChoice>,
) -> Result<Done> {
    examples::remove(&at.app, &at.actor, &at.study, choice.purpose, TaskId(task))
        .await
        .map(|()| Done)
}
