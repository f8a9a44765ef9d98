//! The people who answer, each named by their id or pseudonym.

use domain::paging::{Page, Paging};
use serde::Deserialize;
use services::Result;
use services::results::browsing;
use services::results::browsing::AnswerToTask;
use services::workers::erasure::Erased;
use services::workers::exclusion::ExclusionChange;
use services::workers::image_reports::{Feedback, ImageReport};
use services::workers::quality::WorkerReport;
use services::workers::review::Review;
use services::workers::{erasure, exclusion, image_reports, quality, review};
use utoipa::ToSchema;

use crate::web::routing::{Access, Body, Done, Id, Json, Query, Segment, Untyped};

pub async fn list(at: Access, Query(paging): Query<Paging>) -> Result<Untyped<Page<WorkerReport>>> {
    Ok(Untyped(
        paging.of(quality::workers(&at.app, &at.study).await?),
    ))
}

pub async fn review(at: Access, Segment(worker): Segment) -> Result<Untyped<Review>> {
    review::review(&at.app, &at.study, &worker)
        .await
        .map(Untyped)
}

pub async fn answers(
    at: Access,
    Segment(worker): Segment,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<AnswerToTask>>> {
    browsing::answers_of(&at.app, &at.study, &worker, paging)
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
pub struct Exclusion {
    #[serde(default)]
    reason: String,
}

pub async fn exclude(
    at: Access,
    Segment(worker): Segment,
    Body(given): Body<Exclusion>,
) -> Result<Json<ExclusionChange>> {
    exclusion::exclude(&at.app, &at.actor, &at.study, &worker, &given.reason)
        .await
        .map(Json)
}

pub async fn restore(at: Access, Segment(worker): Segment) -> Result<Json<ExclusionChange>> {
    exclusion::restore(&at.app, &at.actor, &at.study, &worker)
        .await
        .map(Json)
}

pub async fn erase(at: Access, Segment(worker): Segment) -> Result<Json<Erased>> {
    erasure::erase(&at.app, &at.actor, &at.study, &worker, false)
        .await
        .map(Json)
}

pub async fn feedback(at: Access, Query(paging): Query<Paging>) -> Result<Json<Page<Feedback>>> {
    Ok(Json(
        paging.of(image_reports::feedback(&at.app, &at.study).await?),
    ))
}

pub async fn reports(at: Access, Query(paging): Query<Paging>) -> Result<Json<Page<ImageReport>>> {
    Ok(Json(
        paging.of(image_reports::open(&at.app, &at.study).await?),
    ))
}

pub async fn dismiss(at: Access, Id(report): Id) -> Result<Done> {
    image_reports::dismiss(&at.app, &at.actor, &at.study, report)
        .await
        .map(|()| Done)
}
