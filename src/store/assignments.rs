use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::sql::{from_row, sql};
use super::{Conn, Result};
use crate::domain::assignment::{Assignment, Outcome};
use crate::domain::ids::{AssignmentId, LinkId, StudyId};
use crate::domain::link::{Arrival, Link};
use crate::domain::worker::Source;

from_row!(Assignment {
    id,
    link_id,
    worker_id,
    external_id,
    token,
    code,
    return_url,
    expires_in_s,
    outcome
});

const COLUMNS: &str = "id, link_id, worker_id, external_id, token, code, return_url, outcome,
     ceil(extract(epoch FROM expires_at - least(expires_at, now())))::int AS expires_in_s";

/// The assignment stays locked. A platform's assignment that the worker already has is returned as it is.
pub async fn enrol(
    conn: &mut Conn,
    link: &Link,
    arrival: &Arrival,
    source: Source,
) -> Result<Assignment> {
    sql(format!(
        "SELECT {COLUMNS} FROM enrol($1, $2, $3, $4, $5, $6, $7)"
    ))
    .bind(link.study_id)
    .bind(link.id)
    .bind(link.worker_scope())
    .bind(&arrival.worker)
    .bind(source)
    .bind(&arrival.assignment)
    .bind(&arrival.return_url)
    .one(conn)
    .await
}

pub async fn study_of(conn: &mut Conn, token: &str) -> Result<Option<StudyId>> {
    sql("SELECT study_of_token($1)").bind(token).one(conn).await
}

pub async fn lock(conn: &mut Conn, token: &str) -> Result<Option<Assignment>> {
    sql(format!(
        "SELECT {COLUMNS} FROM assignments WHERE token = $1 FOR NO KEY UPDATE"
    ))
    .bind(token)
    .optional(conn)
    .await
}

/// With `idle_seconds`, the lease ends that early unless an answer has come.
pub async fn start_lease(
    conn: &mut Conn,
    id: AssignmentId,
    seconds: i32,
    idle_seconds: Option<i32>,
) -> Result<Assignment> {
    sql(format!(
        "UPDATE assignments SET leased_at = now(), expires_at = now() + $2 * interval '1 second',
             first_answer_by = now() + $3 * interval '1 second'
         WHERE id = $1 RETURNING {COLUMNS}"
    ))
    .bind(id)
    .bind(seconds)
    .bind(idle_seconds)
    .one(conn)
    .await
}

/// The link's leases that have no answer yet. Others who ask wait until this transaction ends.
pub async fn unanswered(conn: &mut Conn, link: LinkId) -> Result<i64> {
    sql("SELECT pg_advisory_xact_lock($1)")
        .bind(link)
        .execute(conn)
        .await?;
    sql("SELECT count(*) FROM assignments a
         WHERE first_answer_by IS NOT NULL AND NOT released AND link_id = $1
             AND (SELECT true FROM answers WHERE assignment_id = a.id LIMIT 1) IS NULL")
    .bind(link)
    .one(conn)
    .await
}

pub async fn finish(conn: &mut Conn, id: AssignmentId, outcome: Outcome) -> Result<Assignment> {
    sql(format!(
        "UPDATE assignments SET finished_at = now(), outcome = $2, released = true WHERE id = $1 RETURNING {COLUMNS}"
    ))
    .bind(id).bind(outcome).one(conn).await
}

pub async fn set_feedback(conn: &mut Conn, id: AssignmentId, text: &str) -> Result<usize> {
    sql("UPDATE assignments SET feedback = $2 WHERE id = $1 AND feedback IS NULL")
        .bind(id)
        .bind(text)
        .execute(conn)
        .await
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Feedback {
    pub at: DateTime<Utc>,
    pub worker: String,
    pub text: String,
}

from_row!(Feedback { at, worker, text });

pub async fn feedback(conn: &mut Conn, study: StudyId) -> Result<Vec<Feedback>> {
    sql(
        "SELECT a.finished_at AS at, w.external_id AS worker, a.feedback AS text
         FROM assignments a JOIN workers w ON w.id = a.worker_id
         WHERE w.study_id = $1 AND a.feedback IS NOT NULL ORDER BY a.finished_at",
    )
    .bind(study)
    .all(conn)
    .await
}

/// The token of the platform's assignment, or with none, of the worker's newest unfinished one.
pub async fn resumable(conn: &mut Conn, link: &Link, arrival: &Arrival) -> Result<Option<String>> {
    sql(
        "SELECT a.token FROM workers w JOIN assignments a ON a.worker_id = w.id
         WHERE (w.study_id, w.platform, w.external_id) = ($1, $2, $3) AND a.link_id = $4
           AND coalesce(a.external_id = $5, a.finished_at IS NULL)
         ORDER BY a.id DESC LIMIT 1",
    )
    .bind(link.study_id)
    .bind(link.worker_scope())
    .bind(&arrival.worker)
    .bind(link.id)
    .bind(&arrival.assignment)
    .optional(conn)
    .await
}

/// The worker's id on their platform, and how many attention checks they failed in this assignment.
pub async fn worker_and_failed_checks(
    conn: &mut Conn,
    assignment: &Assignment,
) -> Result<(String, i64)> {
    sql("SELECT external_id, failed_attention_checks($2) FROM workers WHERE id = $1")
        .bind(assignment.worker_id)
        .bind(assignment.id)
        .one(conn)
        .await
}
