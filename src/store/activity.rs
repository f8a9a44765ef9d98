//! What the crowd has done and is doing. Imported answers are no part of it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::sql::{from_row, sql};
use super::{Conn, Result};
use crate::domain::ids::StudyId;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Moment {
    pub at: DateTime<Utc>,
    /// Of the answers that count now, those given by then.
    pub answers: i64,
}

from_row!(Moment { at, answers });

/// Up to 60 even steps from the first answer to the last.
pub async fn timeline(conn: &mut Conn, study: StudyId) -> Result<Vec<Moment>> {
    sql("WITH given AS MATERIALIZED (
             SELECT date_part('epoch', created_at) AS second FROM counted_answers
             WHERE study_id = $1 AND swapped IS NOT NULL
         ), span AS (
             SELECT floor(min(second)) AS start, ceil((max(second) - min(second) + 1) / 60) AS step FROM given
         ), steps AS (
             SELECT floor((second - start) / step) + 1 AS n, count(*) AS answers FROM given, span GROUP BY 1)
         SELECT to_timestamp(start + n * step) AS at, sum(coalesce(answers, 0)) OVER (ORDER BY n)::bigint AS answers
         FROM span, generate_series(0, (SELECT max(n)::int FROM steps)) n LEFT JOIN steps USING (n) ORDER BY n")
    .bind(study).all(conn).await
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Batches {
    /// Every answer was given.
    pub completed: i64,
    /// The lease ran out, and the worker has not finished.
    pub abandoned: i64,
    /// Finished with nothing left to do, which is paid all the same.
    pub no_work: i64,
    pub no_consent: i64,
    pub failed_check: i64,
    /// From lease to finish.
    pub median_seconds: Option<f64>,
}

from_row!(Batches {
    completed,
    abandoned,
    no_work,
    no_consent,
    failed_check,
    median_seconds
});

pub async fn batches(conn: &mut Conn, study: StudyId) -> Result<Batches> {
    sql("SELECT count(*) FILTER (WHERE outcome = 'completed') AS completed,
                count(*) FILTER (WHERE outcome IS NULL AND expires_at <= now()) AS abandoned,
                count(*) FILTER (WHERE outcome = 'no_work') AS no_work,
                count(*) FILTER (WHERE outcome = 'no_consent') AS no_consent,
                count(*) FILTER (WHERE outcome = 'failed_check') AS failed_check,
                percentile_cont(0.5) WITHIN GROUP (ORDER BY date_part('epoch', finished_at - leased_at))
                    FILTER (WHERE outcome = 'completed') AS median_seconds
         FROM assignments a JOIN links l ON l.id = a.link_id WHERE l.study_id = $1")
    .bind(study).one(conn).await
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct OpenLease {
    pub worker: String,
    pub pseudonym: String,
    pub answered: i64,
    pub total: i64,
    pub expires_in_s: i32,
}

from_row!(OpenLease {
    worker,
    pseudonym,
    answered,
    total,
    expires_in_s
});

/// The soonest to run out first.
pub async fn open_leases(conn: &mut Conn, study: StudyId) -> Result<Vec<OpenLease>> {
    sql("SELECT w.external_id AS worker, w.pseudonym, date_part('epoch', a.expires_at - now())::int AS expires_in_s,
                (SELECT count(DISTINCT position) FROM answers WHERE assignment_id = a.id) AS answered,
                (SELECT count(*) FROM showings WHERE assignment_id = a.id) AS total
         FROM assignments a JOIN workers w ON w.id = a.worker_id
         WHERE w.study_id = $1 AND a.expires_at > now() AND NOT a.released ORDER BY a.expires_at")
    .bind(study).all(conn).await
}

/// The median time of the newest thousand answers, once there are `fewest`.
pub async fn seconds_per_answer(
    conn: &mut Conn,
    study: StudyId,
    fewest: i64,
) -> Result<Option<f64>> {
    sql("SELECT CASE WHEN count(*) >= $2 THEN percentile_cont(0.5) WITHIN GROUP (ORDER BY elapsed_ms) / 1000 END
         FROM (SELECT elapsed_ms FROM answers a JOIN workers w ON w.id = a.worker_id
               WHERE w.study_id = $1 AND w.excluded_at IS NULL AND elapsed_ms > 0
               ORDER BY a.id DESC LIMIT 1000) newest")
    .bind(study).bind(fewest).one(conn).await
}

/// Over the last quarter of an hour, or since work began within it. None while nobody works.
pub async fn answers_per_second(conn: &mut Conn, study: StudyId) -> Result<Option<f64>> {
    sql(
        "SELECT nullif(count(*), 0) / greatest(date_part('epoch', now() - min(a.created_at)), 10)
         FROM answers a JOIN workers w ON w.id = a.worker_id
         WHERE w.study_id = $1 AND a.assignment_id IS NOT NULL AND a.role = 'work'
           AND a.created_at > now() - interval '15 minutes'",
    )
    .bind(study)
    .one(conn)
    .await
}

/// Those who agreed to a consent text and then answered.
pub async fn consenting_workers(conn: &mut Conn, study: StudyId) -> Result<i64> {
    sql("SELECT count(*) FROM workers w WHERE study_id = $1
           AND EXISTS (SELECT FROM consents WHERE worker_id = w.id)
           AND EXISTS (SELECT FROM answers WHERE worker_id = w.id AND role = 'work')")
    .bind(study)
    .one(conn)
    .await
}
