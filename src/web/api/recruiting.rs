//! Prolific, and the list to pay other panels from. Amounts are in minor units, such as cents.

use actix_web::body::BoxBody;
use domain::paging::{Page, Paging};
use domain::secret::Secret;
use serde::{Deserialize, Serialize};
use services::Result;
use services::recruiting::pay_list::WorkDone;
use services::recruiting::prolific::{
    BonusRequest, DraftRequest, Payment, PlatformCall, Spending, Status, Transition,
};
use services::recruiting::{pay_list, prolific};
use utoipa::ToSchema;

use crate::web::routing::{Access, Body, Done, Download, Json, Query, Segment};

pub async fn pay_list(at: Access, Query(paging): Query<Paging>) -> Result<Json<Page<WorkDone>>> {
    Ok(Json(paging.of(pay_list::list(&at.app, &at.study).await?)))
}

pub async fn pay_list_file(at: Access) -> Result<Download> {
    let csv = pay_list::csv(&at.study, &pay_list::list(&at.app, &at.study).await?)?;
    Ok(Download {
        name: format!("{}-pay-list.csv", at.study.name),
        content_type: "text/csv; charset=utf-8",
        body: BoxBody::new(csv),
    })
}

#[derive(Deserialize, ToSchema)]
pub struct ProlificToken {
    token: Secret,
}

#[derive(Serialize, ToSchema)]
pub struct ProlificAccount {
    currency: String,
}

pub async fn connect(
    at: Access,
    Body(given): Body<ProlificToken>,
) -> Result<Json<ProlificAccount>> {
    let currency = prolific::connect(&at.app, &at.actor, &at.study, given.token).await?;
    Ok(Json(ProlificAccount { currency }))
}

pub async fn draft(at: Access, Body(request): Body<DraftRequest>) -> Result<Json<Status>> {
    prolific::draft(&at.app, &at.actor, &at.study, &request)
        .await
        .map(Json)
}

pub async fn status(at: Access) -> Result<Json<Status>> {
    prolific::status(&at.app, &at.study).await.map(Json)
}

pub async fn sync(at: Access) -> Result<Json<Status>> {
    prolific::sync(&at.app, &at.study).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Confirmation {
    /// Without it, the answer only says what this would cost.
    #[serde(default)]
    confirm: bool,
}

pub async fn publish(at: Access, Body(given): Body<Confirmation>) -> Result<Json<Spending>> {
    prolific::publish(&at.app, &at.actor, &at.study, given.confirm)
        .await
        .map(Json)
}

pub async fn approve(at: Access, Body(given): Body<Confirmation>) -> Result<Json<Spending>> {
    prolific::approve(&at.app, &at.actor, &at.study, given.confirm)
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
pub struct ProlificTransition {
    action: Transition,
}

pub async fn transition(at: Access, Body(given): Body<ProlificTransition>) -> Result<Json<Status>> {
    prolific::transition(&at.app, &at.actor, &at.study, given.action)
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MorePlaces {
    /// By default, as many as the open tasks need.
    count: Option<i32>,
    #[serde(default)]
    confirm: bool,
}

pub async fn add_places(at: Access, Body(given): Body<MorePlaces>) -> Result<Json<Spending>> {
    prolific::add_places(&at.app, &at.actor, &at.study, given.count, given.confirm)
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
pub struct Budget {
    budget: i64,
}

pub async fn set_budget(at: Access, Body(given): Body<Budget>) -> Result<Json<Status>> {
    prolific::set_budget(&at.app, &at.actor, &at.study, given.budget)
        .await
        .map(Json)
}

pub async fn bonus(at: Access, Body(request): Body<BonusRequest>) -> Result<Json<Spending>> {
    prolific::bonus(&at.app, &at.actor, &at.study, &request)
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
pub struct Resolution {
    paid: bool,
}

pub async fn resolve(
    at: Access,
    Segment(batch): Segment,
    Body(given): Body<Resolution>,
) -> Result<Done> {
    prolific::resolve(&at.app, &at.actor, &at.study, &batch, given.paid)
        .await
        .map(|_| Done)
}

#[derive(Deserialize, ToSchema)]
pub struct Workspace {
    workspace: String,
}

pub async fn subscribe(at: Access, Body(given): Body<Workspace>) -> Result<Done> {
    prolific::subscribe(&at.app, &at.actor, &at.study, given.workspace.trim())
        .await
        .map(|()| Done)
}

pub async fn ledger(at: Access, Query(paging): Query<Paging>) -> Result<Json<Page<Payment>>> {
    Ok(Json(paging.of(prolific::ledger(&at.app, &at.study).await?)))
}

pub async fn calls(at: Access, Query(paging): Query<Paging>) -> Result<Json<Page<PlatformCall>>> {
    Ok(Json(paging.of(prolific::calls(&at.app, &at.study).await?)))
}
