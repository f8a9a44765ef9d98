use crate::domain::account::{Invitation, Role};
use crate::domain::ids::{InvitationId, LeadId, StudyId};
use crate::store::sql::{from_row, select, sql};
use crate::store::{Conn, Result};

from_row!(Invitation {
    id,
    study,
    role,
    invited_by,
    expires_at
});

pub async fn insert(
    conn: &mut Conn,
    study: StudyId,
    role: Role,
    hash: &str,
    by: LeadId,
    days: i32,
) -> Result<InvitationId> {
    sql(
        "INSERT INTO invitations (study_id, role, secret_hash, invited_by, expires_at)
         VALUES ($1, $2, $3, $4, now() + make_interval(days => $5)) RETURNING id",
    )
    .bind(study)
    .bind(role)
    .bind(hash)
    .bind(by)
    .bind(days)
    .one(conn)
    .await
}

pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Invitation>> {
    select::<Invitation>("FROM open_invitations WHERE study_id = $1 ORDER BY id")
        .bind(study)
        .all(conn)
        .await
}

pub async fn find(conn: &mut Conn, hash: &str) -> Result<Option<Invitation>> {
    select::<Invitation>("FROM open_invitations WHERE secret_hash = $1")
        .bind(hash)
        .optional(conn)
        .await
}

/// Of two requests with one invitation, only one gets its study.
pub async fn use_up(conn: &mut Conn, id: InvitationId) -> Result<Option<StudyId>> {
    sql("DELETE FROM invitations WHERE id = $1 RETURNING study_id")
        .bind(id)
        .optional(conn)
        .await
}

pub async fn delete(conn: &mut Conn, study: StudyId, id: InvitationId) -> Result<usize> {
    sql("DELETE FROM invitations WHERE study_id = $1 AND id = $2")
        .bind(study)
        .bind(id)
        .execute(conn)
        .await
}
