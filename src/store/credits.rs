//! What is owed to workers whose platform has no payment API: course credit, and a list to pay from.

use serde::Serialize;
use utoipa::ToSchema;

use super::sql::{from_row, sql};
use super::{Conn, Result};
use crate::domain::ids::{AssignmentId, LinkId, StudyId};
use crate::domain::worker::Source;

pub async fn owe(conn: &mut Conn, assignment: AssignmentId) -> Result<usize> {
    sql("UPDATE assignments SET credit_due_at = now() WHERE id = $1")
        .bind(assignment)
        .execute(conn)
        .await
}

/// Takes the credits that are due, each with its worker's id, and puts their next try off.
pub async fn claim_due(
    conn: &mut Conn,
    retry_seconds: i32,
) -> Result<Vec<(AssignmentId, LinkId, String)>> {
    sql("UPDATE assignments a SET credit_due_at = now() + $1 * interval '1 second' FROM workers w
         WHERE w.id = a.worker_id AND a.id IN (SELECT id FROM assignments WHERE credit_due_at <= now()
                                               ORDER BY credit_due_at LIMIT 20 FOR NO KEY UPDATE SKIP LOCKED)
         RETURNING a.id, a.link_id, w.external_id")
    .bind(retry_seconds).all(conn).await
}

pub async fn end(conn: &mut Conn, assignment: AssignmentId, result: &str) -> Result<usize> {
    sql("UPDATE assignments SET credit_due_at = NULL, credit_result = $2 WHERE id = $1")
        .bind(assignment)
        .bind(result)
        .execute(conn)
        .await
}

/// Makes every credit due that was earned and not granted, as when the link gets its credit address.
pub async fn owe_all(conn: &mut Conn, link: LinkId) -> Result<usize> {
    sql("UPDATE assignments SET credit_due_at = now(), credit_result = NULL WHERE link_id = $1
           AND credit_result IS DISTINCT FROM 'granted' AND earned_outcome(assignments) IN ('completed', 'no_work')")
    .bind(link).execute(conn).await
}

/// All that one person did, whether or not it counts in the data.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WorkDone {
    pub platform: String,
    pub worker: String,
    pub source: Source,
    pub finished_batches: i64,
    /// Times that they came and were sent away with no work.
    pub no_work_visits: i64,
    /// With checks, late answers, and those in batches that they did not finish.
    pub answers: i64,
    pub seconds: i64,
    /// Of the paid assignments. Workers see these unless the link has codes of its own.
    pub codes: Vec<String>,
    /// What became of their course credit, where the server grants it.
    pub credit: Option<String>,
    pub excluded: bool,
}

from_row!(WorkDone {
    platform,
    worker,
    source,
    finished_batches,
    no_work_visits,
    answers,
    seconds,
    codes,
    credit,
    excluded
});

pub async fn work_done(conn: &mut Conn, study: StudyId) -> Result<Vec<WorkDone>> {
    sql("SELECT w.platform, w.external_id AS worker, w.source, w.excluded_at IS NOT NULL AS excluded,
                count(*) FILTER (WHERE earned = 'completed') AS finished_batches,
                count(*) FILTER (WHERE earned = 'no_work') AS no_work_visits,
                sum(given.answers)::bigint AS answers,
                coalesce(sum(extract(epoch FROM coalesce(a.finished_at, given.last) - a.created_at)), 0)::bigint AS seconds,
                coalesce(array_agg(code ORDER BY a.id) FILTER (WHERE earned IN ('completed', 'no_work')), '{}') AS codes,
                min(CASE WHEN credit_due_at IS NOT NULL THEN 'pending' ELSE credit_result END) AS credit
         FROM workers w JOIN assignments a ON a.worker_id = w.id, earned_outcome(a) AS earned,
              LATERAL (SELECT count(DISTINCT position) AS answers, max(created_at) AS last
                       FROM answers WHERE assignment_id = a.id) given
         WHERE w.study_id = $1 GROUP BY w.id ORDER BY w.id")
    .bind(study).all(conn).await
}
