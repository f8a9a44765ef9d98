use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::sql::{from_row, select, sql};
use super::{Conn, Result};
use crate::domain::ids::StudyId;
use crate::domain::paging::{Page, Paging};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AuditEntry {
    pub at: DateTime<Utc>,
    pub actor: String,
    pub action: String,
    pub detail: Value,
}

from_row!(AuditEntry {
    at,
    actor,
    action,
    detail
});

pub async fn insert(
    conn: &mut Conn,
    study: Option<StudyId>,
    actor: &str,
    action: &str,
    detail: Value,
) -> Result<usize> {
    sql("INSERT INTO audit_log (study_id, actor, action, detail) VALUES ($1, $2, $3, $4)")
        .bind(study)
        .bind(actor)
        .bind(action)
        .bind(detail)
        .execute(conn)
        .await
}

/// Oldest first.
pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<AuditEntry>> {
    select::<AuditEntry>("FROM audit_log WHERE study_id = $1 ORDER BY id")
        .bind(study)
        .all(conn)
        .await
}

/// Newest first.
pub async fn page(conn: &mut Conn, study: StudyId, paging: Paging) -> Result<Page<AuditEntry>> {
    let total = sql("SELECT count(*) FROM audit_log WHERE study_id = $1")
        .bind(study)
        .one(conn)
        .await?;
    let entries = select::<AuditEntry>(
        "FROM audit_log WHERE study_id = $1 ORDER BY id DESC OFFSET $2 LIMIT $3",
    )
    .bind(study)
    .bind(paging.offset())
    .bind(paging.limit())
    .all(conn)
    .await?;
    Ok(Page::new(entries, total, paging))
}
