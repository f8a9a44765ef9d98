//! The queue of jobs. A claim is identified by the job and its attempt, so a process that lost its
//! claim can no longer write to the job.

use serde_json::Value;

use super::sql::{from_row, sql};
use super::types::word_columns;
use super::{Conn, Result};
use crate::domain::ids::{RunId, StudyId};
use crate::domain::run::{Run, RunState};

word_columns!(RunState);
from_row!(Run {
    id,
    study_id,
    kind,
    parameters,
    started_by,
    state,
    attempt,
    stage,
    progress,
    error_kind,
    error,
    created_at,
    started_at,
    finished_at
});

/// The shape of parameters and results. Jobs of another format are left to a release that knows it.
const FORMAT: i32 = 1;
/// How long a claim outlives its last heartbeat.
const CLAIM_SECONDS: f64 = 10.0;

/// A [`Run`]'s columns. They leave out the result, which can be large.
macro_rules! run_columns {
    () => {
        "id, study_id, kind, parameters, started_by, attempt, stage, progress, error_kind, error,
         created_at, started_at, finished_at,
         CASE WHEN expires_at <= now() THEN 'interrupted' ELSE state END AS state"
    };
}

pub async fn insert(
    conn: &mut Conn,
    study: StudyId,
    kind: &str,
    parameters: &Value,
    by: &str,
) -> Result<Run> {
    sql(concat!(
        "INSERT INTO jobs (study_id, kind, format, parameters, started_by)
                 VALUES ($1, $2, $3, $4, $5) RETURNING ",
        run_columns!()
    ))
    .bind(study)
    .bind(kind)
    .bind(FORMAT)
    .bind(parameters)
    .bind(by)
    .one(conn)
    .await
}

/// The same job, if it is waiting to be started. It stays locked until the transaction ends.
pub async fn waiting_twin(
    conn: &mut Conn,
    study: StudyId,
    kind: &str,
    parameters: &Value,
) -> Result<Option<Run>> {
    sql(concat!(
        "SELECT ",
        run_columns!(),
        " FROM jobs
                 WHERE study_id = $1 AND kind = $2 AND format = $3 AND parameters = $4
                   AND (state = 'queued' OR expires_at <= now()) ORDER BY id LIMIT 1 FOR UPDATE"
    ))
    .bind(study)
    .bind(kind)
    .bind(FORMAT)
    .bind(parameters)
    .optional(conn)
    .await
}

/// Starts the oldest job of the given kinds that is queued or interrupted, or `only` that one.
pub async fn claim(conn: &mut Conn, kinds: &[&str], only: Option<RunId>) -> Result<Option<Run>> {
    sql(concat!("UPDATE jobs SET state = 'running', attempt = attempt + 1, stage = '', progress = 0,
                                 started_at = now(), expires_at = now() + make_interval(secs => $4)
                 WHERE id = (SELECT id FROM jobs
                             WHERE state IN ('queued', 'running') AND coalesce(expires_at <= now(), true)
                               AND kind = ANY ($1) AND format = $2 AND id = coalesce($3, id)
                             ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
                 RETURNING ", run_columns!()))
    .bind(kinds).bind(FORMAT).bind(only).bind(CLAIM_SECONDS).optional(conn).await
}

/// Renews a claim. It returns false once the job was cancelled or taken over.
pub async fn heartbeat(conn: &mut Conn, claimed: &Run, stage: &str, progress: f64) -> Result<bool> {
    let changed = sql(
        "UPDATE jobs SET stage = $3, progress = $4, expires_at = now() + make_interval(secs => $5)
                       WHERE id = $1 AND attempt = $2 AND state = 'running'",
    )
    .bind(claimed.id)
    .bind(claimed.attempt)
    .bind(stage)
    .bind(progress)
    .bind(CLAIM_SECONDS)
    .execute(conn)
    .await?;
    Ok(changed > 0)
}

pub async fn succeed(conn: &mut Conn, claimed: &Run, result: &Value) -> Result<usize> {
    sql("UPDATE jobs SET state = 'done', result = $3, stage = '', progress = 1, expires_at = NULL, finished_at = now()
         WHERE id = $1 AND attempt = $2 AND state = 'running'")
    .bind(claimed.id).bind(claimed.attempt).bind(result).execute(conn).await
}

pub async fn fail(conn: &mut Conn, claimed: &Run, kind: &str, message: &str) -> Result<usize> {
    sql("UPDATE jobs SET state = 'failed', error_kind = $3, error = $4, expires_at = NULL, finished_at = now()
         WHERE id = $1 AND attempt = $2 AND state = 'running'")
    .bind(claimed.id).bind(claimed.attempt).bind(kind).bind(message).execute(conn).await
}

/// Returns false if the job was over already.
pub async fn cancel(conn: &mut Conn, study: StudyId, id: RunId) -> Result<bool> {
    let changed = sql(
        "UPDATE jobs SET state = 'cancelled', expires_at = NULL, finished_at = now()
                       WHERE study_id = $1 AND id = $2 AND state IN ('queued', 'running')",
    )
    .bind(study)
    .bind(id)
    .execute(conn)
    .await?;
    Ok(changed > 0)
}

pub async fn get(conn: &mut Conn, study: StudyId, id: RunId) -> Result<Option<Run>> {
    sql(concat!(
        "SELECT ",
        run_columns!(),
        " FROM jobs WHERE study_id = $1 AND id = $2"
    ))
    .bind(study)
    .bind(id)
    .optional(conn)
    .await
}

/// The newest first.
pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Run>> {
    sql(concat!(
        "SELECT ",
        run_columns!(),
        " FROM jobs WHERE study_id = $1 ORDER BY id DESC"
    ))
    .bind(study)
    .all(conn)
    .await
}

/// A finished job's result, as it was stored.
#[derive(Clone, Debug)]
pub struct StoredResult {
    pub id: RunId,
    pub finished_at: chrono::DateTime<chrono::Utc>,
    /// Whether it has this release's format.
    pub readable: bool,
    pub result: Value,
}

from_row!(StoredResult {
    id,
    finished_at,
    readable,
    result
});

/// The newest first: at most `limit` of one kind, or `only` that one.
pub async fn results(
    conn: &mut Conn,
    study: StudyId,
    kind: &str,
    only: Option<RunId>,
    limit: Option<i64>,
) -> Result<Vec<StoredResult>> {
    sql(
        "SELECT id, finished_at, format = $3 AS readable, result FROM jobs
         WHERE study_id = $1 AND kind = $2 AND state = 'done' AND id = coalesce($4, id)
         ORDER BY finished_at DESC, id DESC LIMIT $5",
    )
    .bind(study)
    .bind(kind)
    .bind(FORMAT)
    .bind(only)
    .bind(limit)
    .all(conn)
    .await
}
