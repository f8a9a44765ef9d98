//! What the server's operator can do about accounts. Access is always given by a one-time link.

use domain::account::{CredentialKind, Lead, LeadName};
use domain::hint::Hint;
use domain::text;
use serde::Serialize;
use serde_json::json;
use store::Conn;
use store::accounts::{attempts, credentials, leads};

use super::credentials::issue;
use crate::recruiting::links;
use crate::{Actor, App, Error, Result, audit};

/// The administrator that a new server starts with. It has no password.
const FIRST_LEAD: &str = "admin";

#[derive(Clone, Debug, Serialize)]
pub struct SignInLink {
    pub name: String,
    pub url: String,
}

pub async fn list(app: &App) -> Result<Vec<Lead>> {
    Ok(leads::list(&mut app.db.connect().await?).await?)
}

/// The lead of this name, or else the first administrator, who is created if missing.
pub async fn find(app: &App, name: Option<&str>) -> Result<Lead> {
    let mut tx = app.db.begin().await?;
    let name: LeadName = name.unwrap_or(FIRST_LEAD).parse()?;
    if name.as_str() == FIRST_LEAD && leads::insert(&mut tx, &name, true).await?.is_some() {
        audit::record(
            &mut tx,
            &Actor::command_line(),
            None,
            "account.create",
            json!({ "lead": FIRST_LEAD }),
        )
        .await?;
    }
    tx.commit().await?;
    if let Some(lead) = leads::by_name(&mut tx, &name).await? {
        return Ok(lead);
    }
    let all = leads::list(&mut tx).await?;
    let hint = text::suggestion(name.as_str(), all.iter().map(|lead| lead.name.as_str()));
    Err(
        Error::not_found(format!("There is no lead named {:?}.{hint}", name.as_str()))
            .with_hint(Hint::ListLeads),
    )
}

/// A sign-in link, but only while no administrator could sign in without one.
pub async fn first_link(app: &App) -> Result<Option<SignInLink>> {
    if list(app)
        .await?
        .iter()
        .any(|lead| lead.administrator && lead.has_password)
    {
        return Ok(None);
    }
    link(app, &Actor::command_line(), &find(app, None).await?)
        .await
        .map(Some)
}

/// It works once, within a day. Add `?next=PATH` to land on a page other than the list of studies.
pub async fn link(app: &App, actor: &Actor, lead: &Lead) -> Result<SignInLink> {
    let public_url = links::public_url(app).await?;
    let mut tx = app.db.begin().await?;
    let secret = issue(&mut tx, lead, CredentialKind::Link, "Sign-in link")
        .await?
        .token;
    audit::record(
        &mut tx,
        actor,
        None,
        "account.link",
        json!({ "lead": lead.name }),
    )
    .await?;
    tx.commit().await?;
    Ok(SignInLink {
        name: lead.name.clone(),
        url: format!("{public_url}/sign-in/{secret}"),
    })
}

pub async fn add(app: &App, actor: &Actor, name: &str, administrator: bool) -> Result<Lead> {
    let mut tx = app.db.begin().await?;
    let lead = insert(&mut tx, &name.parse()?, administrator).await?;
    audit::record(
        &mut tx,
        actor,
        None,
        "account.create",
        json!({ "lead": lead.name, "administrator": administrator }),
    )
    .await?;
    tx.commit().await?;
    Ok(lead)
}

pub(super) async fn insert(tx: &mut Conn, name: &LeadName, administrator: bool) -> Result<Lead> {
    let taken = || {
        Error::conflict(format!(
            "The user name {:?} is taken. Choose another.",
            name.as_str()
        ))
        .in_field("name")
    };
    // Whoever held this name would be handed the server's first link.
    if name.as_str() == FIRST_LEAD {
        return Err(taken());
    }
    leads::insert(tx, name, administrator)
        .await?
        .ok_or_else(taken)
}

/// Removes the password and every session, token and link, since any may be in the wrong hands.
pub async fn reset(app: &App, actor: &Actor, lead: &Lead) -> Result<()> {
    let mut tx = app.db.begin().await?;
    leads::set_password_hash(&mut tx, lead.id, None).await?;
    credentials::delete_kinds(&mut tx, lead.id, CredentialKind::ALL, None).await?;
    attempts::forget(&mut tx, &lead.name, None).await?;
    audit::record(
        &mut tx,
        actor,
        None,
        "account.reset",
        json!({ "lead": lead.name }),
    )
    .await?;
    Ok(tx.commit().await?)
}
