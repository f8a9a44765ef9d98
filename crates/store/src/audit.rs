//! The log of who changed what.

use chrono::{DateTime, Utc};
use domain::ids::{ChangeId, StudyId};
use domain::paging::{Page, Paging};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::prelude::*;
use crate::schema::{audit_log, undoable_changes};

#[derive(Clone, Debug, Serialize, ToSchema, Queryable, Selectable)]
#[diesel(table_name = audit_log)]
pub struct AuditEntry {
    pub at: DateTime<Utc>,
    pub actor: String,
    pub action: String,
    pub detail: Value,
    /// The number by which an import or a sampling is undone.
    #[diesel(select_expression = undoable_changes::id.nullable())]
    pub undo: Option<ChangeId>,
}

/// Returns the entry's id.
pub async fn insert(
    conn: &mut Conn,
    study: Option<StudyId>,
    actor: &str,
    action: &str,
    detail: Value,
) -> Result<i64> {
    Ok(insert_into(audit_log::table)
        .values((
            audit_log::study_id.eq(study),
            audit_log::actor.eq(actor),
            audit_log::action.eq(action),
            audit_log::detail.eq(detail),
        ))
        .returning(audit_log::id)
        .get_result(conn)
        .await?)
}

/// Oldest first. With no study, the entries that belong to none.
pub async fn list(conn: &mut Conn, study: Option<StudyId>) -> Result<Vec<AuditEntry>> {
    Ok(audit_log::table
        .left_join(undoable_changes::table)
        .filter(audit_log::study_id.is_not_distinct_from(study))
        .order(audit_log::id)
        .select(AuditEntry::as_select())
        .load(conn)
        .await?)
}

/// Newest first.
pub async fn page(conn: &mut Conn, study: StudyId, paging: Paging) -> Result<Page<AuditEntry>> {
    let all = audit_log::table.filter(audit_log::study_id.eq(study));
    let total = all.count().get_result(conn).await?;
    let entries = all
        .left_join(undoable_changes::table)
        .order(audit_log::id.desc())
        .offset(paging.offset())
        .limit(paging.limit())
        .select(AuditEntry::as_select())
        .load(conn)
        .await?;
    Ok(Page::new(entries, total, paging))
}
