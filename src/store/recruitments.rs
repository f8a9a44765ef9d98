//! Studies on Prolific, and their submissions beside our assignments.

use chrono::{DateTime, Utc};

use super::sql::{from_row, select, sql};
use super::{Conn, Result};
use crate::domain::assignment::Outcome;
use crate::domain::ids::StudyId;
use crate::domain::recruitment::{PaymentState, Recruitment, Submission, SubmissionStatus};

from_row!(Recruitment {
    study_id,
    link_id,
    remote_id,
    status,
    title,
    places,
    minutes,
    currency,
    reward,
    cost,
    budget,
    synced_at
});

pub async fn get(conn: &mut Conn, study: StudyId) -> Result<Option<Recruitment>> {
    select::<Recruitment>("FROM recruitments WHERE study_id = $1")
        .bind(study)
        .optional(conn)
        .await
}

/// Everything that spends from the budget takes this lock.
pub async fn lock(conn: &mut Conn, study: StudyId) -> Result<Recruitment> {
    select::<Recruitment>("FROM recruitments WHERE study_id = $1 FOR NO KEY UPDATE")
        .bind(study)
        .one(conn)
        .await
}

pub async fn save(conn: &mut Conn, r: &Recruitment) -> Result<usize> {
    sql("INSERT INTO recruitments (study_id, link_id, remote_id, status, title, places, minutes, currency, reward, cost, budget, synced_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
         ON CONFLICT (study_id) DO UPDATE
         SET (link_id, remote_id, status, title, places, minutes, currency, reward, cost, budget, synced_at)
           = ($2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)")
    .bind(r.study_id).bind(r.link_id).bind(&r.remote_id).bind(&r.status).bind(&r.title).bind(r.places).bind(r.minutes)
    .bind(&r.currency).bind(r.reward).bind(r.cost).bind(r.budget).bind(r.synced_at).execute(conn).await
}

/// Takes the studies whose turn it is to be polled. Idle ones come round more slowly.
pub async fn claim_due(conn: &mut Conn, every_seconds: i32) -> Result<Vec<StudyId>> {
    sql("UPDATE recruitments
         SET sync_due_at = now() + $1 * CASE WHEN status = 'COMPLETED' THEN 60 ELSE 1 END * interval '1 second'
         WHERE study_id IN (SELECT r.study_id FROM recruitments r JOIN studies s ON s.id = r.study_id
                            WHERE sync_due_at <= now() AND remote_id IS NOT NULL AND s.state <> 'archived'
                            FOR NO KEY UPDATE OF r SKIP LOCKED)
         RETURNING study_id")
    .bind(every_seconds).all(conn).await
}

pub async fn now(conn: &mut Conn) -> Result<DateTime<Utc>> {
    sql("SELECT clock_timestamp()").one(conn).await
}

/// `seen_at` is when the request for them began. What a later request brought is kept.
pub async fn save_submissions(
    conn: &mut Conn,
    study: StudyId,
    all: &[Submission],
    seen_at: DateTime<Utc>,
) -> Result<usize> {
    sql("INSERT INTO submissions (study_id, seen_at, id, participant, status, code, seconds)
         SELECT DISTINCT ON (id) $1, $2, * FROM unnest($3, $4, $5, $6, $7) AS seen (id) ORDER BY id
         ON CONFLICT (study_id, id) DO UPDATE
         SET (status, code, seconds, seen_at) = (excluded.status, excluded.code, excluded.seconds, excluded.seen_at)
         WHERE submissions.seen_at < excluded.seen_at")
    .bind(study).bind(seen_at)
    .bind(Vec::from_iter(all.iter().map(|s| &s.id)))
    .bind(Vec::from_iter(all.iter().map(|s| &s.participant)))
    .bind(Vec::from_iter(all.iter().map(|s| s.status)))
    .bind(Vec::from_iter(all.iter().map(|s| &s.code)))
    .bind(Vec::from_iter(all.iter().map(|s| s.seconds)))
    .execute(conn).await
}

/// Makes the leases of participants who have left run out now.
pub async fn expire_those_who_left(conn: &mut Conn, recruitment: &Recruitment) -> Result<usize> {
    sql("UPDATE assignments a SET expires_at = now() FROM submissions s
         WHERE a.link_id = $2 AND a.expires_at > now() AND NOT a.released
           AND s.study_id = $1 AND s.id = a.external_id AND s.status IN ('returned', 'timed_out', 'rejected')")
    .bind(recruitment.study_id).bind(recruitment.link_id).execute(conn).await
}

pub async fn status_of(
    conn: &mut Conn,
    study: StudyId,
    submission: &str,
) -> Result<Option<SubmissionStatus>> {
    sql("SELECT status FROM submissions WHERE study_id = $1 AND id = $2")
        .bind(study)
        .bind(submission)
        .optional(conn)
        .await
}

/// One submission with our side of it. Either side may be missing.
#[derive(Clone, Debug)]
pub struct Matched {
    pub id: String,
    pub participant: String,
    pub status: Option<SubmissionStatus>,
    pub code: Option<String>,
    pub seconds: Option<i32>,
    pub holds_lease: bool,
    pub outcome: Option<Outcome>,
    pub failed_attention: i64,
    pub excluded: bool,
    pub reward: Option<PaymentState>,
}

from_row!(Matched {
    id,
    participant,
    status,
    code,
    seconds,
    holds_lease,
    outcome,
    failed_attention,
    excluded,
    reward
});

/// In the order that we first heard of them.
pub async fn matched(conn: &mut Conn, recruitment: &Recruitment) -> Result<Vec<Matched>> {
    sql("SELECT coalesce(s.id, a.external_id) AS id, coalesce(s.participant, w.external_id) AS participant,
                s.status, s.code, s.seconds, a.earned AS outcome, w.excluded_at IS NOT NULL AS excluded, p.state AS reward,
                coalesce(a.expires_at IS NOT NULL AND NOT a.released, false) AS holds_lease,
                failed_attention_checks(a.id) AS failed_attention
         FROM (SELECT id, participant, status, code, seconds, arrival FROM submissions WHERE study_id = $1) s
         FULL JOIN (SELECT id, external_id, worker_id, expires_at, released, earned_outcome(assignments) AS earned
                    FROM assignments WHERE link_id = $2) a
           ON a.external_id = s.id
         LEFT JOIN workers w ON w.id = a.worker_id
         LEFT JOIN payments p ON p.study_id = $1 AND p.submission = s.id AND p.kind = 'reward'
         ORDER BY s.arrival, a.id")
    .bind(recruitment.study_id).bind(recruitment.link_id).all(conn).await
}

/// For each question, the free places of each of its tasks, in leasing order.
pub async fn free_places(conn: &mut Conn, study: StudyId) -> Result<Vec<Vec<i64>>> {
    sql("SELECT array_agg(free ORDER BY started DESC, task_id)
         FROM (SELECT question, task_id, bool_or(started) AS started, count(*) AS free FROM places
               WHERE study_id = $1 AND worker_id IS NULL GROUP BY question, task_id) per_task
         GROUP BY question")
    .bind(study)
    .all(conn)
    .await
}
