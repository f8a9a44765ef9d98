use super::sql::{from_row, returning, select, sql};
use super::{Conn, Result};
use crate::domain::ids::StudyId;
use crate::domain::settings::Settings;
use crate::domain::study::{Study, StudyState};

from_row!(Study {
    id,
    name,
    state,
    folds,
    settings,
    preview_key,
    created_at
});

/// `None` when the name is taken.
pub async fn insert(
    conn: &mut Conn,
    name: &str,
    folds: i32,
    settings: &Settings,
) -> Result<Option<Study>> {
    returning::<Study>(
        "INSERT INTO studies (name, folds, settings) VALUES ($1, $2, $3)
         ON CONFLICT (name) DO NOTHING",
    )
    .bind(name)
    .bind(folds)
    .bind(settings)
    .optional(conn)
    .await
}

pub async fn list(conn: &mut Conn) -> Result<Vec<Study>> {
    select::<Study>("FROM studies ORDER BY name")
        .all(conn)
        .await
}

pub async fn get(conn: &mut Conn, id: StudyId) -> Result<Study> {
    select::<Study>("FROM studies WHERE id = $1")
        .bind(id)
        .one(conn)
        .await
}

pub async fn by_name(conn: &mut Conn, name: &str) -> Result<Option<Study>> {
    select::<Study>("FROM studies WHERE name = $1")
        .bind(name)
        .optional(conn)
        .await
}

pub async fn by_preview_key(conn: &mut Conn, key: &str) -> Result<Option<Study>> {
    select::<Study>("FROM studies WHERE preview_key = $1")
        .bind(key)
        .optional(conn)
        .await
}

/// Makes changes to one study take turns until the transaction ends. Workers are not held up.
pub async fn lock(conn: &mut Conn, id: StudyId) -> Result<Study> {
    select::<Study>("FROM studies WHERE id = $1 FOR NO KEY UPDATE")
        .bind(id)
        .one(conn)
        .await
}

pub async fn set_state(conn: &mut Conn, id: StudyId, state: StudyState) -> Result<usize> {
    sql("UPDATE studies SET state = $2 WHERE id = $1")
        .bind(id)
        .bind(state)
        .execute(conn)
        .await
}

/// A consent text that differs from the last one is kept as a new version. A newer release's settings stay.
pub async fn set_settings(conn: &mut Conn, id: StudyId, settings: &Settings) -> Result<usize> {
    sql("WITH last AS (SELECT version, text FROM consent_texts WHERE study_id = $1 ORDER BY version DESC LIMIT 1),
         versioned AS (
             INSERT INTO consent_texts (study_id, version, text)
             SELECT $1, coalesce((SELECT version FROM last), 0) + 1, $3
             WHERE $3 <> '' AND $3 IS DISTINCT FROM (SELECT text FROM last))
         UPDATE studies SET settings = settings || $2 WHERE id = $1")
    .bind(id).bind(settings).bind(&settings.consent).execute(conn).await
}

/// The newest consent text with its version.
pub async fn consent_text(conn: &mut Conn, id: StudyId) -> Result<Option<(i32, String)>> {
    sql("SELECT version, text FROM consent_texts WHERE study_id = $1 ORDER BY version DESC LIMIT 1")
        .bind(id)
        .optional(conn)
        .await
}
