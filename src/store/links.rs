use super::sql::{from_row, sql};
use super::{Conn, Result};
use crate::domain::ids::{LinkId, StudyId};
use crate::domain::link::{Link, Platform};
use crate::domain::panel::Panel;
use crate::domain::question::Question;

from_row!(Link {
    id,
    study_id,
    key,
    platform,
    question,
    panel,
    invitee,
    revoked
});

const COLUMNS: &str =
    "id, study_id, key, platform, question, panel, invitee, revoked_at IS NOT NULL AS revoked";

pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Link>> {
    sql(format!(
        "SELECT {COLUMNS} FROM links WHERE study_id = $1 ORDER BY id"
    ))
    .bind(study)
    .all(conn)
    .await
}

pub async fn insert(
    conn: &mut Conn,
    study: StudyId,
    platform: Platform,
    question: Option<Question>,
    invitee: Option<&str>,
) -> Result<Link> {
    sql(format!("INSERT INTO links (study_id, platform, question, invitee) VALUES ($1, $2, $3, $4) RETURNING {COLUMNS}"))
    .bind(study).bind(platform).bind(question).bind(invitee).one(conn).await
}

pub async fn set_panel(conn: &mut Conn, id: LinkId, panel: &Panel) -> Result<usize> {
    sql("UPDATE links SET panel = panel || $2 WHERE id = $1")
        .bind(id)
        .bind(panel)
        .execute(conn)
        .await
}

pub async fn revoke(conn: &mut Conn, study: StudyId, key: &str) -> Result<Option<Link>> {
    sql(format!("UPDATE links SET revoked_at = coalesce(revoked_at, now()) WHERE study_id = $1 AND key = $2 RETURNING {COLUMNS}"))
    .bind(study).bind(key).optional(conn).await
}

pub async fn by_key(conn: &mut Conn, key: &str) -> Result<Option<Link>> {
    sql(format!("SELECT {COLUMNS} FROM links WHERE key = $1"))
        .bind(key)
        .optional(conn)
        .await
}

pub async fn get(conn: &mut Conn, id: LinkId) -> Result<Link> {
    sql(format!("SELECT {COLUMNS} FROM links WHERE id = $1"))
        .bind(id)
        .one(conn)
        .await
}
