//! The ledger, and the record of calls to platforms.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::sql::{from_row, select, sql};
use super::{Conn, Result};
use crate::domain::ids::StudyId;
use crate::domain::recruitment::{PaymentKind, PaymentState, Recruitment};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Payment {
    pub id: i64,
    pub participant: String,
    pub submission: String,
    pub kind: PaymentKind,
    pub reason: String,
    pub state: PaymentState,
    /// What the participant gets, in minor units.
    pub amount: i64,
    /// What it takes from the budget beyond the quote for the places, with fees and tax.
    pub charge: i64,
    pub currency: String,
    /// Prolific's id for the bonuses that were sent together.
    pub batch: Option<String>,
    pub changed_at: DateTime<Utc>,
}

from_row!(Payment {
    id,
    participant,
    submission,
    kind,
    reason,
    state,
    amount,
    charge,
    currency,
    batch,
    changed_at
});

#[derive(Clone, Debug)]
pub struct NewPayment {
    pub submission: String,
    /// Empty for the reward.
    pub reason: String,
    pub amount: i64,
    pub charge: i64,
}

pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Payment>> {
    sql("SELECT p.id, s.participant, p.submission, p.kind, p.reason, p.state, p.amount, p.charge, p.currency, p.batch, p.changed_at
         FROM payments p JOIN submissions s ON (s.study_id, s.id) = (p.study_id, p.submission)
         WHERE p.study_id = $1 ORDER BY p.id")
    .bind(study).all(conn).await
}

/// Enters the payments that are new, or known not to have been made, and returns how many those were.
pub async fn enter(
    conn: &mut Conn,
    recruitment: &Recruitment,
    new: &[NewPayment],
    state: PaymentState,
    batch: Option<&str>,
) -> Result<usize> {
    sql("INSERT INTO payments (study_id, currency, state, batch, kind, submission, reason, amount, charge)
         SELECT $1, $2, $3, $4, CASE reason WHEN '' THEN 'reward' ELSE 'bonus' END, submission, reason, amount, charge
         FROM unnest($5, $6, $7, $8) AS new (submission, reason, amount, charge)
         ON CONFLICT (study_id, submission, reason) DO UPDATE
         SET (state, batch, amount, charge, changed_at) = ($3, $4, excluded.amount, excluded.charge, now())
         WHERE payments.state = 'not_paid' OR payments.state = 'approving' AND $3 = 'approving'")
    .bind(recruitment.study_id).bind(&recruitment.currency).bind(state).bind(batch)
    .bind(Vec::from_iter(new.iter().map(|p| &p.submission)))
    .bind(Vec::from_iter(new.iter().map(|p| &p.reason)))
    .bind(Vec::from_iter(new.iter().map(|p| p.amount)))
    .bind(Vec::from_iter(new.iter().map(|p| p.charge)))
    .execute(conn).await
}

/// What may have been spent beyond the quote for the places.
pub async fn charged(conn: &mut Conn, study: StudyId) -> Result<i64> {
    sql("SELECT coalesce(sum(charge), 0)::bigint FROM payments WHERE study_id = $1 AND state <> 'not_paid'").bind(study).one(conn).await
}

pub async fn end_batch(
    conn: &mut Conn,
    study: StudyId,
    batch: &str,
    state: PaymentState,
) -> Result<usize> {
    sql("UPDATE payments SET state = $3, changed_at = now() WHERE study_id = $1 AND batch = $2 AND state IN ('sending', 'unknown')")
    .bind(study).bind(batch).bind(state).execute(conn).await
}

/// A call ends long before this, so whatever is still being sent was cut off by a kill.
pub async fn doubt_abandoned(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql("UPDATE payments SET state = 'unknown', changed_at = now()
         WHERE study_id = $1 AND state = 'sending' AND changed_at < now() - interval '3 minutes'")
    .bind(study)
    .execute(conn)
    .await
}

/// Brings rewards into line with the submissions: approved anywhere is paid, and an approval that
/// a return or a rejection overtook is not.
pub async fn follow_submissions(conn: &mut Conn, recruitment: &Recruitment) -> Result<usize> {
    sql("WITH overtaken AS (
             UPDATE payments p SET state = 'not_paid', changed_at = now() FROM submissions s
             WHERE p.study_id = $1 AND p.state = 'approving' AND (s.study_id, s.id) = ($1, p.submission)
               AND s.status IN ('returned', 'rejected') AND s.seen_at > p.changed_at)
         INSERT INTO payments (study_id, submission, kind, reason, state, amount, charge, currency)
         SELECT $1, id, 'reward', '', 'paid', $2, 0, $3 FROM submissions s WHERE study_id = $1 AND status = 'approved'
           AND NOT EXISTS (SELECT FROM payments WHERE (study_id, submission, reason, state) = ($1, s.id, '', 'paid'))
         ON CONFLICT (study_id, submission, reason) DO UPDATE SET state = 'paid', batch = NULL, changed_at = now()
         WHERE payments.state IN ('approving', 'not_paid')")
    .bind(recruitment.study_id).bind(recruitment.reward).bind(&recruitment.currency).execute(conn).await
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PlatformCall {
    pub at: DateTime<Utc>,
    pub action: String,
    pub detail: Value,
    /// Null if no reply was ever recorded.
    pub result: Option<String>,
}

from_row!(PlatformCall {
    at,
    action,
    detail,
    result
});

pub async fn calls(conn: &mut Conn, study: StudyId) -> Result<Vec<PlatformCall>> {
    select::<PlatformCall>("FROM platform_calls WHERE study_id = $1 ORDER BY id")
        .bind(study)
        .all(conn)
        .await
}

pub async fn begin_call(
    conn: &mut Conn,
    study: StudyId,
    action: &str,
    detail: Value,
) -> Result<i64> {
    sql("INSERT INTO platform_calls (study_id, action, detail) VALUES ($1, $2, $3) RETURNING id")
        .bind(study)
        .bind(action)
        .bind(detail)
        .one(conn)
        .await
}

pub async fn end_call(conn: &mut Conn, id: i64, result: &str) -> Result<usize> {
    sql("UPDATE platform_calls SET result = $2 WHERE id = $1")
        .bind(id)
        .bind(result)
        .execute(conn)
        .await
}
