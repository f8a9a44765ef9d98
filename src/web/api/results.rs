//! A study's figures.

use domain::paging::{Page, Paging};
use serde::Deserialize;
use services::Result;
use services::results::aggregation::Aggregated;
use services::results::agreement::Report;
use services::results::browsing::QuestionChoice;
use services::results::discovery::Word;
use services::results::progress::Progress;
use services::results::{aggregation, agreement, discovery, progress};
use stats::aggregation::Method;
use stats::position::PositionBias;
use utoipa::IntoParams;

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
