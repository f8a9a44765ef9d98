//! Sessions, API tokens and sign-in links.

use chrono::{DateTime, Utc};
use domain::account::{Credential, CredentialKind, Lead};
use domain::ids::{CredentialId, LeadId};

use super::SECONDS_A_DAY;
use super::leads::LeadRow;
use crate::prelude::*;
use crate::schema::{credentials, leads};

row!(CredentialRow in credentials => Credential {
    id: CredentialId,
    kind: CredentialKind,
    label: String,
    created_at: DateTime<Utc>,
    used_at: Option<DateTime<Utc>>,
});

/// A lead, and the credential that they have shown.
#[derive(Clone, Debug)]
pub struct AuthenticatedLead {
    pub lead: Lead,
    pub credential: CredentialId,
}

/// It also deletes the lead's expired ones.
pub async fn insert(
    conn: &mut Conn,
    lead: LeadId,
    kind: CredentialKind,
    hash: &str,
    label: &str,
) -> Result<CredentialId> {
    diesel::delete(credentials::table)
        .filter(credentials::lead_id.eq(lead))
        .filter(credentials::expires_at.lt(now))
        .execute(conn)
        .await?;
    let lifetime = kind
        .lifetime_days()
        .map(|days| f64::from(days) * SECONDS_A_DAY);
    Ok(insert_into(credentials::table)
        .values((
            credentials::lead_id.eq(lead),
            credentials::kind.eq(kind),
            credentials::secret_hash.eq(hash),
            credentials::label.eq(label),
            credentials::expires_at.eq(functions::seconds_from_now(lifetime)),
        ))
        .returning(credentials::id)
        .get_result(conn)
        .await?)
}

/// Notes the use at most once a minute, so that reading pages does not mean writing.
pub async fn authenticate(
    conn: &mut Conn,
    kind: CredentialKind,
    hash: &str,
) -> Result<Option<AuthenticatedLead>> {
    let was_just_used = credentials::used_at.ge(functions::seconds_from_now(-60.0));
    let found = credentials::table
        .inner_join(leads::table)
        .filter(credentials::kind.eq(kind))
        .filter(credentials::secret_hash.eq(hash))
        .filter(
            credentials::expires_at
                .is_null()
                .or(credentials::expires_at.gt(now)),
        )
        .select((LeadRow::as_select(), credentials::id, was_just_used))
        .get_result::<(LeadRow, CredentialId, Option<bool>)>(conn)
        .await;
    let Some((lead, credential, was_just_used)) = found.optional()? else {
        return Ok(None);
    };
    if was_just_used != Some(true) {
        diesel::update(credentials::table.find(credential))
            .set(credentials::used_at.eq(now))
            .execute(conn)
            .await?;
    }
    Ok(Some(AuthenticatedLead {
        lead: lead.into(),
        credential,
    }))
}

/// Of two requests with one link, only one gets the lead.
pub async fn use_up_link(conn: &mut Conn, hash: &str) -> Result<Option<Lead>> {
    let used = diesel::delete(credentials::table)
        .filter(credentials::kind.eq(CredentialKind::Link))
        .filter(credentials::secret_hash.eq(hash))
        .filter(credentials::expires_at.gt(now))
        .returning(credentials::lead_id)
        .get_result::<LeadId>(conn)
        .await;
    let Some(lead) = used.optional()? else {
        return Ok(None);
    };
    let lead = leads::table.find(lead).select(LeadRow::as_select());
    Ok(Some(lead.get_result(conn).await?.into()))
}

/// Newest first.
pub async fn list(conn: &mut Conn, lead: LeadId) -> Result<Vec<Credential>> {
    let query = credentials::table
        .filter(credentials::lead_id.eq(lead))
        .filter(
            credentials::expires_at
                .is_null()
                .or(credentials::expires_at.gt(now)),
        )
        .order(credentials::id.desc())
        .select(CredentialRow::as_select());
    Ok(from_rows(query.load(conn).await?))
}

pub async fn delete(conn: &mut Conn, lead: LeadId, id: CredentialId) -> Result<Option<Credential>> {
    let deletion = diesel::delete(credentials::table.find(id))
        .filter(credentials::lead_id.eq(lead))
        .returning(CredentialRow::as_returning());
    Ok(deletion.get_result(conn).await.optional()?.map(Into::into))
}

pub async fn delete_kinds(
    conn: &mut Conn,
    lead: LeadId,
    kinds: &[CredentialKind],
    keep: Option<CredentialId>,
) -> Result<usize> {
    Ok(diesel::delete(credentials::table)
        .filter(credentials::lead_id.eq(lead))
        .filter(credentials::kind.eq_any(kinds))
        .filter(credentials::id.nullable().is_distinct_from(keep))
        .execute(conn)
        .await?)
}
