//! Undoing, resizing, renaming, replacing and deleting. Whatever destroys takes a [`Confirmation`].

use domain::ids::ChangeId;
use domain::paging::{Page, Paging};
use domain::study::Study;
use serde::Deserialize;
use services::changes::attributes::Renamed;
use services::changes::tasks::{Cut, JudgesSet, JudgesWanted};
use services::changes::undo::Undoable;
use services::changes::{Confirmation, Removal, attributes, images, study, tasks, undo};
use services::setup::images::store_one;
use services::setup::studies;
use services::{InField, Result};
use utoipa::{IntoParams, ToSchema};

use crate::web::routing::{Access, Body, Id, Json, Query, Uploads};

pub async fn undoable(at: Access, Query(paging): Query<Paging>) -> Result<Json<Page<Undoable>>> {
    Ok(Json(paging.of(undo::list(&at.app, &at.study).await?)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UndoRequest {
    /// For a sampling or pairs: leave the tasks that workers have answered or hold, and take back the rest.
    #[serde(default)]
    keep_answered: bool,
}

pub async fn undo(
    at: Access,
    Id(id): Id,
    Query(confirmation): Query<Confirmation>,
    Body(request): Body<UndoRequest>,
) -> Result<Json<Removal>> {
    undo::undo(
        &at.app,
        &at.actor,
        &at.study,
        ChangeId(id),
        request.keep_answered,
        &confirmation,
    )
    .await
    .map(Json)
}

pub async fn remove_tasks(
    at: Access,
    Query(confirmation): Query<Confirmation>,
    Body(cut): Body<Cut>,
) -> Result<Json<Removal>> {
    tasks::remove(&at.app, &at.actor, &at.study, cut, &confirmation)
        .await
        .map(Json)
}

pub async fn set_judges(at: Access, Body(wanted): Body<JudgesWanted>) -> Result<Json<JudgesSet>> {
    tasks::set_judges(&at.app, &at.actor, &at.study, wanted)
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Name {
    name: String,
}

pub async fn rename_study(at: Access, Body(Name { name }): Body<Name>) -> Result<Json<Study>> {
    studies::rename(&at.app, &at.actor, &at.study, &name)
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct StudyDeletion {
    /// Confirms that its frozen releases go too.
    #[serde(default)]
    with_releases: bool,
}

pub async fn delete_study(
    at: Access,
    Query(confirmation): Query<Confirmation>,
    Body(request): Body<StudyDeletion>,
) -> Result<Json<Removal>> {
    study::delete(
        &at.app,
        &at.actor,
        &at.study,
        request.with_releases,
        &confirmation,
    )
    .await
    .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Renaming {
    name: String,
    new_name: String,
}

pub async fn rename_attribute(at: Access, Body(request): Body<Renaming>) -> Result<Json<Renamed>> {
    attributes::rename(
        &at.app,
        &at.actor,
        &at.study,
        &request.name,
        &request.new_name,
    )
    .await
    .map(Json)
}

pub async fn delete_attribute(
    at: Access,
    Query(confirmation): Query<Confirmation>,
    Body(Name { name }): Body<Name>,
) -> Result<Json<Removal>> {
    attributes::delete(&at.app, &at.actor, &at.study, &name, &confirmation)
        .await
        .map(Json)
}

#[derive(Deserialize, IntoParams)]
pub struct ImageChoice {
    /// The name of the study's image.
    image: String,
}

pub async fn replace_image(
    at: Access,
    Query(choice): Query<ImageChoice>,
    Query(confirmation): Query<Confirmation>,
    uploads: Uploads,
) -> Result<Json<Removal>> {
    let upload = uploads.only()?;
    let new = store_one(&at.app, upload.draft.path(), &upload.name)
        .await
        .in_field("file")?;
    images::replace(
        &at.app,
        &at.actor,
        &at.study,
        &choice.image,
        &new,
        &confirmation,
    )
    .await
    .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImageDeletion {
    images: Vec<String>,
}

pub async fn delete_images(
    at: Access,
    Query(confirmation): Query<Confirmation>,
    Body(request): Body<ImageDeletion>,
) -> Result<Json<Removal>> {
    images::delete(
        &at.app,
        &at.actor,
        &at.study,
        &request.images,
        &confirmation,
    )
    .await
    .map(Json)
}
