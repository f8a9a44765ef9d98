//! Who has a role in a study.

use domain::account::{Invitation, Member, Role};
use domain::ids::{InvitationId, LeadId};
use domain::paging::{Page, Paging};
use serde::Deserialize;
use services::Result;
use services::accounts::invitations::InvitationLink;
use services::accounts::{invitations, members};
use utoipa::ToSchema;

use crate::web::routing::{Access, Body, Done, Id, Json, Query};

#[derive(Deserialize, ToSchema)]
pub struct RoleChoice {
    role: Role,
}

pub async fn list(at: Access, Query(paging): Query<Paging>) -> Result<Json<Page<Member>>> {
    Ok(Json(paging.of(members::list(&at.app, &at.study).await?)))
}

pub async fn set_role(at: Access, Id(lead): Id, Body(choice): Body<RoleChoice>) -> Result<Done> {
    members::set_role(
        &at.app,
        &at.actor,
        &at.study,
        LeadId(lead),
        Some(choice.role),
    )
    .await
    .map(|()| Done)
}

pub async fn remove(at: Access, Id(lead): Id) -> Result<Done> {
    members::set_role(&at.app, &at.actor, &at.study, LeadId(lead), None)
        .await
        .map(|()| Done)
}

pub async fn invitations(
    at: Access,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Invitation>>> {
    Ok(Json(
        paging.of(invitations::list(&at.app, &at.study).await?),
    ))
}

pub async fn invite(at: Access, Body(choice): Body<RoleChoice>) -> Result<Json<InvitationLink>> {
    invitations::create(&at.app, at.caller.lead(), &at.study, choice.role)
        .await
        .map(Json)
}

pub async fn revoke(at: Access, Id(id): Id) -> Result<Done> {
    invitations::revoke(&at.app, &at.actor, &at.study, InvitationId(id))
        .await
        .map(|()| Done)
}
