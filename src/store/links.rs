use super::sql::{from_row, sql};
use super::{Conn, Result};
use crate::domain::ids::{LinkId, StudyId};
use crate::domain::link::{Link, Platform};
use crate::domain::question::Question;

from_row!(Link {
    id,
    study_id,
    key,
    platform,
    question
});

pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Link>> {
    sql("SELECT * FROM links WHERE study_id = $1 ORDER BY id")
        .bind(study)
        .all(conn)
        .await
}

pub async fn insert(
    conn: &mut Conn,
    study: StudyId,
    platform: Platform,
    question: Option<Question>,
) -> Result<Link> {
    sql("INSERT INTO links (study_id, platform, question) VALUES ($1, $2, $3) RETURNING *")
        .bind(study)
        .bind(platform)
        .bind(question)
        .one(conn)
        .await
}

pub async fn by_key(conn: &mut Conn, key: &str) -> Result<Option<Link>> {
    sql("SELECT * FROM links WHERE key = $1")
        .bind(key)
        .optional(conn)
        .await
}

pub async fn get(conn: &mut Conn, id: LinkId) -> Result<Link> {
    sql("SELECT * FROM links WHERE id = $1")
        .bind(id)
        .one(conn)
        .await
}
