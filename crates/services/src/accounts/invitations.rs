//! Bringing people into a study by a link that works once.

use domain::account::{Invitation, Lead, Role};
use domain::ids::InvitationId;
use domain::study::Study;
use serde::Serialize;
use serde_json::json;
use store::Conn;
use store::accounts::{invitations, members};
use utoipa::ToSchema;

use super::credentials::{Visitor, start_session};
use super::{fingerprint, leads, new_secret, passwords};
use crate::recruiting::links;
use crate::{Actor, App, Error, InField, Result, audit};

const LIFETIME_DAYS: i32 = 7;

#[derive(Serialize, ToSchema)]
pub struct InvitationLink {
    pub id: InvitationId,
    /// Shown only this once. Its last segment is the secret that accepts the invitation.
    pub url: String,
}

pub async fn create(app: &App, owner: &Lead, study: &Study, role: Role) -> Result<InvitationLink> {
    let (public_url, secret) = (links::public_url(app).await?, new_secret());
    let mut tx = app.db.begin().await?;
    let id = invitations::insert(
        &mut tx,
        study.id,
        role,
        &fingerprint(&secret),
        owner.id,
        LIFETIME_DAYS,
    )
    .await?;
    audit::record(
        &mut tx,
        &Actor::from(owner),
        study.id,
        "invitation.create",
        json!({ "invitation": id, "role": role }),
    )
    .await?;
    tx.commit().await?;
    Ok(InvitationLink {
        id,
        url: format!("{public_url}/invitations/{secret}"),
    })
}

pub async fn list(app: &App, study: &Study) -> Result<Vec<Invitation>> {
    Ok(invitations::list(&mut app.db.connect().await?, study.id).await?)
}

pub async fn revoke(app: &App, actor: &Actor, study: &Study, id: InvitationId) -> Result<()> {
    let mut tx = app.db.begin().await?;
    if invitations::delete(&mut tx, study.id, id).await? == 0 {
        return Err(Error::not_found(format!(
            "The study has no invitation {id}. It may have been used."
        )));
    }
    audit::record(
        &mut tx,
        actor,
        study.id,
        "invitation.revoke",
        json!({ "invitation": id }),
    )
    .await?;
    Ok(tx.commit().await?)
}

/// Does not use the invitation up, so a chat program's link preview does no harm.
pub async fn find(app: &App, secret: &str) -> Result<Invitation> {
    invitations::find(&mut app.db.connect().await?, &fingerprint(secret))
        .await?
        .ok_or_else(gone)
}

pub async fn accept(app: &App, lead: &Lead, secret: &str) -> Result<Invitation> {
    let invitation = find(app, secret).await?;
    let mut tx = app.db.begin().await?;
    join(&mut tx, lead, &invitation).await?;
    tx.commit().await?;
    Ok(invitation)
}

/// Also returns the new account's first session.
pub async fn accept_with_new_account(
    app: &App,
    secret: &str,
    name: &str,
    password: &str,
    visitor: &Visitor,
) -> Result<(Invitation, String)> {
    let invitation = find(app, secret).await?;
    let name = name.parse().in_field("name")?;
    let hash = passwords::hash(password.parse().in_field("password")?).await?;
    let mut tx = app.db.begin().await?;
    let lead = leads::insert(&mut tx, &name, false).await?;
    store::accounts::leads::set_password_hash(&mut tx, lead.id, Some(&hash)).await?;
    join(&mut tx, &lead, &invitation).await?;
    let session = start_session(&mut tx, &lead, visitor, "invitation").await?;
    tx.commit().await?;
    Ok((invitation, session))
}

/// An invitation never lowers a role.
async fn join(tx: &mut Conn, lead: &Lead, invitation: &Invitation) -> Result<()> {
    let study = invitations::use_up(tx, invitation.id)
        .await?
        .ok_or_else(gone)?;
    let held = members::of_lead(tx, lead, Some(&invitation.study))
        .await?
        .pop();
    let role = held.map_or(invitation.role, |held| held.role.max(invitation.role));
    members::set(tx, study, lead.id, role).await?;
    audit::record(
        tx,
        &Actor::from(lead),
        study,
        "invitation.accept",
        json!({ "invitation": invitation.id, "role": role }),
    )
    .await
}

fn gone() -> Error {
    Error::not_found(
        "This invitation has been used, was revoked, or has expired. Ask for a new one.",
    )
}
