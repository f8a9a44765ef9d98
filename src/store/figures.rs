//! What was slow to count for a large study's dashboards.

use chrono::{DateTime, Utc};

use super::sql::{from_row, sql};
use super::types::Bytes;
use super::{Conn, Result};
use crate::domain::ids::StudyId;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

pub struct Kept {
    pub as_of: DateTime<Utc>,
    pub age_seconds: f64,
    /// What counting it took.
    pub seconds: f64,
    /// A lead has changed the study since.
    pub outdated: bool,
    pub packed: Bytes,
}

from_row!(Kept {
    as_of,
    age_seconds,
    seconds,
    outdated,
    packed
});

/// A snapshot's time, and how many changes to the study and erased workers it sees.
pub type Moment = (DateTime<Utc>, i64, i64);

pub async fn moment(snapshot: &mut Conn, study: StudyId) -> Result<Moment> {
    sql("SELECT now(), counted_changes($1),
                (SELECT count(*) FROM workers WHERE study_id = $1 AND erased_at IS NOT NULL)")
    .bind(study)
    .one(snapshot)
    .await
}

pub async fn get(conn: &mut Conn, study: StudyId, name: &str) -> Result<Option<Kept>> {
    sql(
        "SELECT as_of, seconds, packed, date_part('epoch', now() - as_of) AS age_seconds,
                changes <> counted_changes($1) AS outdated
         FROM figures WHERE study_id = $1 AND name = $2 AND release = $3",
    )
    .bind(study)
    .bind(name)
    .bind(RELEASE)
    .optional(conn)
    .await
}

/// Whether it is there, has the lead's last change, and is either young or from after the crowd's last batch.
pub async fn is_recent(
    conn: &mut Conn,
    study: StudyId,
    name: &str,
    young_seconds: f64,
) -> Result<bool> {
    sql("SELECT EXISTS (
             SELECT FROM figures f WHERE study_id = $1 AND name = $2 AND release = $3
               AND changes = counted_changes($1)
               AND (as_of > now() - $4 * interval '1 second' OR NOT EXISTS (
                   SELECT FROM assignments a JOIN links l ON l.id = a.link_id
                   WHERE l.study_id = $1 AND coalesce(a.finished_at, a.expires_at) > f.as_of)))")
    .bind(study)
    .bind(name)
    .bind(RELEASE)
    .bind(young_seconds)
    .one(conn)
    .await
}

/// Not if a worker has been erased since or may be just now, or another server has kept a later count.
pub async fn put(
    conn: &mut Conn,
    study: StudyId,
    name: &str,
    (as_of, changes, erased): Moment,
    seconds: f64,
    packed: Bytes,
) -> Result<()> {
    conn.begin().await?;
    if !super::collection::share(conn, study).await? {
        return conn.commit().await;
    }
    sql(
        "INSERT INTO figures AS f (study_id, name, release, changes, as_of, seconds, packed)
         SELECT $1, $2, $3, $4, $5, $6, $7
         WHERE $8 = (SELECT count(*) FROM workers WHERE study_id = $1 AND erased_at IS NOT NULL)
         ON CONFLICT (study_id, name) DO UPDATE
         SET release = $3, changes = $4, as_of = $5, seconds = $6, packed = $7 WHERE f.as_of <= $5",
    )
    .bind(study)
    .bind(name)
    .bind(RELEASE)
    .bind(changes)
    .bind(as_of)
    .bind(seconds)
    .bind(packed)
    .bind(erased)
    .execute(conn)
    .await?;
    conn.commit().await
}

/// For an erasure. Its collection lock keeps a count in flight from being kept.
pub async fn forget(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql("DELETE FROM figures WHERE study_id = $1")
        .bind(study)
        .execute(conn)
        .await
}

pub async fn has_places(conn: &mut Conn, study: StudyId, at_least: i64) -> Result<bool> {
    sql("SELECT coalesce(sum(greatest(judges, 1)), 0) >= $2 FROM (SELECT judges FROM tasks WHERE study_id = $1 LIMIT $2) some_tasks")
        .bind(study).bind(at_least).one(conn).await
}

/// Each study that is not archived, with the number of changes that bear on its figures.
pub async fn changes(conn: &mut Conn) -> Result<Vec<(StudyId, i64)>> {
    sql("SELECT id, counted_changes(id) FROM studies WHERE state <> 'archived'")
        .all(conn)
        .await
}
