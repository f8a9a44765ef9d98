//! A study's figures.

use serde::Deserialize;
use utoipa::IntoParams;

use crate::domain::paging::{Page, Paging};
use crate::services::Result;
use crate::services::aggregation::{self, Aggregated};
use crate::services::agreement::{self, Report};
use crate::services::browsing::QuestionChoice;
use crate::services::discovery::{self, Word};
use crate::services::progress::{self, Progress};
use crate::stats::aggregation::Method;
use crate::stats::position::PositionBias;
use crate::web::routing::{Access, Json, Query, Untyped};

pub async fn progress(at: Access) -> Result<Json<Progress>> {
    progress::progress(&at.app, &at.study).await.map(Json)
}

pub async fn agreement(
    at: Access,
    Query(choice): Query<QuestionChoice>,
) -> Result<Untyped<Report>> {
    agreement::measure(&at.app, &at.study, choice.or_first_of(&[]))
        .await
        .map(Untyped)
}

pub async fn position_bias(
    at: Access,
    Query(choice): Query<QuestionChoice>,
) -> Result<Untyped<Option<PositionBias>>> {
    agreement::position_bias(&at.app, &at.study, choice.or_first_of(&[]))
        .await
        .map(Untyped)
}

pub async fn words(at: Access, Query(paging): Query<Paging>) -> Result<Untyped<Page<Word>>> {
    Ok(Untyped(
        paging.of(discovery::words(&at.app, &at.study).await?),
    ))
}

#[derive(Deserialize, IntoParams)]
pub struct MethodChoice {
    /// By default the plurality for prominence and discovery, and else the blend.
    #[param(inline)]
    method: Option<Method>,
}

pub async fn labels(
    at: Access,
    Query(choice): Query<QuestionChoice>,
    Query(by): Query<MethodChoice>,
) -> Result<Untyped<Aggregated>> {
    aggregation::of_study(&at.app, &at.study, choice.or_first_of(&[]), by.method)
        .await
        .map(Untyped)
}
