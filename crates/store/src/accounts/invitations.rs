//! Links that bring a person into a study.

use chrono::{DateTime, Utc};
use domain::account::{Invitation, Role};
use domain::ids::{InvitationId, LeadId, StudyId};

use super::SECONDS_A_DAY;
use crate::prelude::*;
use crate::schema::{invitations, open_invitations};

row!(InvitationRow in open_invitations => Invitation {
    id: InvitationId,
    study: String,
    role: Role,
    invited_by: String,
    expires_at: DateTime<Utc>,
});

pub async fn insert(
    conn: &mut Conn,
    study: StudyId,
    role: Role,
    hash: &str,
    by: LeadId,
    days: i32,
) -> Result<InvitationId> {
    let expiry = functions::seconds_from_now(f64::from(days) * SECONDS_A_DAY);
    Ok(insert_into(invitations::table)
        .values((
            invitations::study_id.eq(study),
            invitations::role.eq(role),
            invitations::secret_hash.eq(hash),
            invitations::invited_by.eq(by),
            invitations::expires_at.eq(expiry.assume_not_null()),
        ))
        .returning(invitations::id)
        .get_result(conn)
        .await?)
}

pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Invitation>> {
    let query = open_invitations::view
        .filter(open_invitations::study_id.eq(study))
        .order(open_invitations::id)
        .select(InvitationRow::as_select());
    Ok(from_rows(query.load(conn).await?))
}

pub async fn find(conn: &mut Conn, hash: &str) -> Result<Option<Invitation>> {
    let query = open_invitations::view
        .filter(open_invitations::secret_hash.eq(hash))
        .select(InvitationRow::as_select());
    Ok(query.get_result(conn).await.optional()?.map(Into::into))
}

/// Of two requests with one invitation, only one gets its study.
pub async fn use_up(conn: &mut Conn, id: InvitationId) -> Result<Option<StudyId>> {
    let deletion = diesel::delete(invitations::table.find(id)).returning(invitations::study_id);
    Ok(deletion.get_result(conn).await.optional()?)
}

pub async fn delete(conn: &mut Conn, study: StudyId, id: InvitationId) -> Result<usize> {
    let deletion =
        diesel::delete(invitations::table.find(id)).filter(invitations::study_id.eq(study));
    Ok(deletion.execute(conn).await?)
}
