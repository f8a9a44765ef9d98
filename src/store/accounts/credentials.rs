use crate::domain::account::{Credential, CredentialKind, Lead};
use crate::domain::ids::{CredentialId, LeadId};
use crate::store::sql::{FromRow, column, from_row, returning, select, sql};
use crate::store::types::Row;
use crate::store::{Conn, Result};

from_row!(Credential {
    id,
    kind,
    label,
    created_at,
    used_at
});

/// A lead, and the credential that they have shown.
#[derive(Clone, Debug)]
pub struct Holder {
    pub lead: Lead,
    pub credential: CredentialId,
}

impl FromRow for Holder {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            lead: Lead::from_row(row)?,
            credential: column(row, "credential")?,
        })
    }
}

pub async fn insert(
    conn: &mut Conn,
    lead: LeadId,
    kind: CredentialKind,
    hash: &str,
    label: &str,
) -> Result<CredentialId> {
    sql(
        "WITH swept AS (DELETE FROM credentials WHERE lead_id = $1 AND expires_at < now())
         INSERT INTO credentials (lead_id, kind, secret_hash, label, expires_at)
         VALUES ($1, $2, $3, $4, now() + make_interval(days => $5)) RETURNING id",
    )
    .bind(lead)
    .bind(kind)
    .bind(hash)
    .bind(label)
    .bind(kind.lifetime_days())
    .one(conn)
    .await
}

/// Notes the use at most once a minute, so that reading pages does not mean writing.
pub async fn holder(conn: &mut Conn, kind: CredentialKind, hash: &str) -> Result<Option<Holder>> {
    sql("WITH found AS (
             SELECT id, lead_id FROM credentials
             WHERE kind = $1 AND secret_hash = $2 AND coalesce(expires_at > now(), true)
         ), noted AS (
             UPDATE credentials c SET used_at = now() FROM found
             WHERE c.id = found.id AND coalesce(c.used_at < now() - interval '1 minute', true))
         SELECT l.id, l.name, l.administrator, l.has_password, found.id AS credential
         FROM found JOIN leads l ON l.id = found.lead_id")
    .bind(kind)
    .bind(hash)
    .optional(conn)
    .await
}

/// Of two requests with one link, only one gets the lead.
pub async fn use_up_link(conn: &mut Conn, hash: &str) -> Result<Option<Lead>> {
    sql("DELETE FROM credentials c USING leads l
         WHERE l.id = c.lead_id AND kind = 'link' AND secret_hash = $1 AND expires_at > now()
         RETURNING l.id, l.name, l.administrator, l.has_password")
    .bind(hash)
    .optional(conn)
    .await
}

/// Newest first.
pub async fn list(conn: &mut Conn, lead: LeadId) -> Result<Vec<Credential>> {
    select::<Credential>("FROM credentials WHERE lead_id = $1 AND coalesce(expires_at > now(), true) ORDER BY id DESC")
    .bind(lead).all(conn).await
}

pub async fn delete(conn: &mut Conn, lead: LeadId, id: CredentialId) -> Result<Option<Credential>> {
    returning::<Credential>("DELETE FROM credentials WHERE lead_id = $1 AND id = $2")
        .bind(lead)
        .bind(id)
        .optional(conn)
        .await
}

pub async fn delete_kinds(
    conn: &mut Conn,
    lead: LeadId,
    kinds: &[CredentialKind],
    keep: Option<CredentialId>,
) -> Result<usize> {
    sql("DELETE FROM credentials WHERE lead_id = $1 AND kind = ANY ($2) AND id IS DISTINCT FROM $3")
        .bind(lead)
        .bind(kinds)
        .bind(keep)
        .execute(conn)
        .await
}
