//! Checking and changing passwords.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use domain::account::{CredentialKind, Lead, LeadName, NewPassword};
use domain::hint::Hint;
use serde_json::json;
use store::Conn;
use store::accounts::{attempts, credentials, leads};

use super::AuthenticatedLead;
use super::credentials::{Visitor, start_session};
use crate::{Actor, App, Error, InField, Result, audit, blocking};

/// Wrong tries allowed in a window. The tightest limit is on one name from one address, so that a
/// stranger's guesses do not lock a lead out as easily.
const WINDOW_MINUTES: i32 = 15;
const ON_NAME_FROM_ADDRESS: i64 = 5;
const ON_NAME: i64 = 25;
const FROM_ADDRESS: i64 = 50;

/// Returns the lead and a new session's secret.
pub async fn sign_in(
    app: &App,
    name: &str,
    password: &str,
    visitor: &Visitor,
) -> Result<(Lead, String)> {
    let wrong = || {
        Error::unauthenticated("The user name or the password is wrong. Check both and try again.")
    };
    let name: LeadName = name.parse().map_err(|_| wrong())?;
    count_attempt(app, name.as_str(), visitor).await?;
    let mut tx = app.db.begin().await?;
    let lead = leads::by_name(&mut tx, &name).await?;
    let matched = matches(&mut tx, lead.as_ref(), password).await?;
    let lead = lead.filter(|_| matched).ok_or_else(wrong)?;
    let session = start_session(&mut tx, &lead, visitor, "password").await?;
    tx.commit().await?;
    attempts::forget(&mut tx, &lead.name, Some(&visitor.address)).await?;
    Ok((lead, session))
}

/// Ends the lead's other sessions and unused links. Their tokens stay.
pub async fn change(
    app: &App,
    authenticated: &AuthenticatedLead,
    current: &str,
    new: &str,
    visitor: &Visitor,
) -> Result<()> {
    let lead = &authenticated.lead;
    let new = new.parse().in_field("password")?;
    count_attempt(app, &lead.name, visitor).await?;
    let hash = hash(new).await?;
    let mut tx = app.db.begin().await?;
    if lead.has_password && !matches(&mut tx, Some(lead), current).await? {
        return Err(Error::invalid("The current password is wrong.")
            .with_hint(Hint::ResetPassword)
            .in_field("current"));
    }
    leads::set_password_hash(&mut tx, lead.id, Some(&hash)).await?;
    credentials::delete_kinds(
        &mut tx,
        lead.id,
        &[CredentialKind::Session, CredentialKind::Link],
        Some(authenticated.credential),
    )
    .await?;
    audit::record(
        &mut tx,
        &Actor::from(lead),
        None,
        "account.password",
        json!({}),
    )
    .await?;
    tx.commit().await?;
    attempts::forget(&mut tx, &lead.name, Some(&visitor.address)).await?;
    Ok(())
}

/// An attempt counts as failed until it has succeeded.
async fn count_attempt(app: &App, name: &str, visitor: &Visitor) -> Result<()> {
    if !visitor.throttled {
        return Ok(());
    }
    let mut tx = app.db.begin().await?;
    let recent = attempts::lock_and_count(&mut tx, name, &visitor.address, WINDOW_MINUTES).await?;
    if recent.on_name_from_address >= ON_NAME_FROM_ADDRESS
        || recent.on_name >= ON_NAME
        || recent.from_address >= FROM_ADDRESS
    {
        return Err(Error::throttled(format!(
            "There were too many wrong passwords. Wait {WINDOW_MINUTES} minutes, or ask whoever runs the server for a sign-in link."
        )));
    }
    attempts::insert(&mut tx, name, &visitor.address).await?;
    Ok(tx.commit().await?)
}

pub(super) async fn hash(password: NewPassword) -> Result<String> {
    blocking(move || argon2_hash(password.as_str())).await
}

fn argon2_hash(password: &str) -> Result<String> {
    let hash = Argon2::default().hash_password(password.as_bytes());
    hash.map(|hash| hash.to_string())
        .map_err(|error| Error::internal(error.to_string()))
}

/// It takes as long without an account or a password, so timing does not tell which names exist.
async fn matches(tx: &mut Conn, lead: Option<&Lead>, password: &str) -> Result<bool> {
    let stored = match lead {
        Some(lead) => leads::lock_password_hash(tx, lead.id).await?,
        None => None,
    };
    let password = password.to_owned();
    blocking(move || {
        let Some(stored) = stored else {
            return argon2_hash(&password).map(|_| false);
        };
        let stored =
            PasswordHash::new(&stored).map_err(|error| Error::internal(error.to_string()))?;
        Ok(Argon2::default()
            .verify_password(password.as_bytes(), &stored)
            .is_ok())
    })
    .await
}
