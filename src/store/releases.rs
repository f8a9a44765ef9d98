use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::sql::{Named, from_row, select, sql};
use super::{Conn, Result};
use crate::domain::ids::{StudyId, WorkerId};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Release {
    pub name: String,
    #[serde(skip)]
    pub folder: String,
    /// The SHA-256 of its manifest, which lists every other file's.
    pub checksum: String,
    pub answers: i64,
    pub bytes: i64,
    pub created_at: DateTime<Utc>,
    /// Set when a worker whose answers it holds was erased.
    pub withdrawn_at: Option<DateTime<Utc>>,
}

from_row!(Release {
    name,
    folder,
    checksum,
    answers,
    bytes,
    created_at,
    withdrawn_at
});

/// Oldest first.
pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Release>> {
    select::<Release>("FROM releases WHERE study_id = $1 ORDER BY id")
        .bind(study)
        .all(conn)
        .await
}

/// Notes that the folder is about to be stored, and begins a transaction that takes the note away.
/// If that is never committed, [`take_abandoned`] finds the folder.
pub async fn begin_storing(conn: &mut Conn, folder: &str) -> Result<()> {
    loop {
        let note = sql("INSERT INTO unrecorded_releases (folder) VALUES ($1)");
        note.bind(folder).execute(conn).await?;
        conn.begin().await?;
        let taking = sql("DELETE FROM unrecorded_releases WHERE folder = $1");
        if taking.bind(folder).execute(conn).await? > 0 {
            return Ok(());
        }
        // A clean-up took the note in between.
        conn.roll_back().await?;
    }
}

/// The folders of releases that were never recorded. Commit once they are removed.
pub async fn take_abandoned(tx: &mut Conn) -> Result<Vec<String>> {
    sql("DELETE FROM unrecorded_releases
         WHERE folder IN (SELECT folder FROM unrecorded_releases FOR UPDATE SKIP LOCKED) RETURNING folder")
    .all(tx)
    .await
}

pub async fn insert(
    conn: &mut Conn,
    study: StudyId,
    release: &Release,
    workers: &[WorkerId],
) -> Result<usize> {
    sql("WITH new AS (INSERT INTO releases (study_id, name, folder, checksum, answers, bytes, created_at)
                      VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id)
         INSERT INTO release_workers (worker_id, release_id) SELECT unnest($8), id FROM new")
    .bind(study).bind(&release.name).bind(&release.folder).bind(&release.checksum)
    .bind(release.answers).bind(release.bytes).bind(release.created_at).bind(workers)
    .execute(conn).await
}

/// Withdraws the releases that hold the worker's answers, and returns them.
pub async fn withdraw_holding(conn: &mut Conn, worker: WorkerId) -> Result<Vec<Release>> {
    sql(format!(
        "WITH held AS (DELETE FROM release_workers WHERE worker_id = $1 RETURNING release_id),
              withdrawn AS (UPDATE releases SET withdrawn_at = coalesce(withdrawn_at, now())
                            WHERE id IN (SELECT release_id FROM held) RETURNING id, {0})
         SELECT {0} FROM withdrawn ORDER BY id",
        Release::COLUMNS
    ))
    .bind(worker)
    .all(conn)
    .await
}

/// What a dataset card says about how the answers came to be.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// Workers with a counted answer who came by a link, and how many of them gave consent.
    pub recruited: i64,
    pub consented: i64,
    pub platforms: Vec<String>,
    pub imported: i64,
    pub excluded: i64,
    pub excluded_answers: i64,
    pub erased: i64,
    /// Answers to gold tasks, attention checks and repeats.
    pub checks: i64,
}

from_row!(History {
    recruited,
    consented,
    platforms,
    imported,
    excluded,
    excluded_answers,
    erased,
    checks
});

pub async fn history(conn: &mut Conn, study: StudyId, counted: &[WorkerId]) -> Result<History> {
    sql("WITH crowd AS (SELECT id, platform FROM workers WHERE id = ANY ($2) AND platform <> 'import'),
              excluded AS (SELECT id, erased_at IS NOT NULL AS erased FROM workers
                           WHERE study_id = $1 AND excluded_at IS NOT NULL)
         SELECT (SELECT count(*) FROM crowd) AS recruited,
                (SELECT count(*) FROM crowd WHERE id IN (SELECT worker_id FROM consents)) AS consented,
                ARRAY(SELECT DISTINCT platform FROM crowd ORDER BY 1) AS platforms,
                cardinality($2) - (SELECT count(*) FROM crowd) AS imported,
                (SELECT count(*) FROM excluded WHERE NOT erased) AS excluded,
                (SELECT count(DISTINCT (task_id, worker_id)) FROM answers
                 WHERE worker_id IN (SELECT id FROM excluded) AND role = 'work') AS excluded_answers,
                (SELECT count(*) FROM excluded WHERE erased) AS erased,
                (SELECT count(DISTINCT (assignment_id, position)) FROM answers
                 WHERE worker_id IN (SELECT id FROM crowd) AND role <> 'work') AS checks")
    .bind(study).bind(counted).one(conn).await
}
