//! Roles in studies.

use domain::account::{Lead, Member, Role};
use domain::ids::LeadId;
use domain::study::Study;
use serde_json::json;
use store::accounts::members;

use super::Membership;
use crate::{Actor, App, Error, Result, audit};

/// The study, if the lead has at least this role in it. To an outsider it does not exist.
pub async fn authorise(app: &App, lead: &Lead, study: &str, needed: Role) -> Result<Membership> {
    let found = members::of_lead(&mut app.db.connect().await?, lead, Some(study))
        .await?
        .pop();
    let membership = found.ok_or_else(|| {
        Error::not_found(format!(
            "You have no study named {study:?}. Check the name, or ask its owner for an invitation."
        ))
    })?;
    require(membership.role, needed)?;
    Ok(membership)
}

pub fn require(held: Role, needed: Role) -> Result<()> {
    if held >= needed {
        return Ok(());
    }
    Err(Error::forbidden(format!(
        "This needs the role {needed}, and yours is {held}. Ask one of the study's owners."
    )))
}

pub async fn studies(app: &App, lead: &Lead) -> Result<Vec<Membership>> {
    Ok(members::of_lead(&mut app.db.connect().await?, lead, None).await?)
}

pub async fn list(app: &App, study: &Study) -> Result<Vec<Member>> {
    Ok(members::list(&mut app.db.connect().await?, study.id).await?)
}

/// Changes a member's role, or with `None` removes them. New members need an invitation.
pub async fn set_role(
    app: &App,
    actor: &Actor,
    study: &Study,
    lead: LeadId,
    role: Option<Role>,
) -> Result<()> {
    let mut tx = app.db.begin().await?;
    store::studies::lock(&mut tx, study.id).await?;
    let all = members::list(&mut tx, study.id).await?;
    let member = all.iter().find(|member| member.id == lead);
    let member = member.ok_or_else(|| {
        Error::not_found(format!(
            "The study has no member {lead}. Invite them instead."
        ))
    })?;
    if member.administrator {
        return Err(Error::conflict(format!(
            "{} is an administrator, and so owns every study.",
            member.name
        )));
    }
    if role != Some(Role::Owner)
        && !all
            .iter()
            .any(|other| other.id != lead && other.role == Role::Owner)
    {
        return Err(Error::conflict(
            "A study needs an owner. Make someone else one first.",
        ));
    }
    match role {
        Some(role) => members::set(&mut tx, study.id, lead, role).await?,
        None => members::remove(&mut tx, study.id, lead).await?,
    };
    let action = if role.is_some() {
        "member.role"
    } else {
        "member.remove"
    };
    audit::record(
        &mut tx,
        actor,
        study.id,
        action,
        json!({ "lead": member.name, "role": role }),
    )
    .await?;
    Ok(tx.commit().await?)
}
