//! What is owed to workers whose platform has no payment API: course credit, and a list to pay from.

use chrono::{DateTime, Utc};
use domain::ids::{AssignmentId, LinkId, StudyId};
use domain::worker::Source;
use serde::Serialize;
use sql_types::{Array, BigInt, Bool, Nullable, Text};
use utoipa::ToSchema;

use crate::prelude::*;
use crate::schema::{assignments, workers};

pub async fn owe(conn: &mut Conn, assignment: AssignmentId) -> Result<usize> {
    Ok(diesel::update(assignments::table.find(assignment))
        .set(assignments::credit_due_at.eq(now))
        .execute(conn)
        .await?)
}

/// Takes the credits that are due, each with its worker's id, and puts their next try off.
pub async fn claim_due(
    conn: &mut Conn,
    retry_seconds: i32,
) -> Result<Vec<(AssignmentId, LinkId, String)>> {
    let due = diesel::alias!(assignments as due);
    let unclaimed = due
        .filter(due.field(assignments::credit_due_at).le(now))
        .order(due.field(assignments::credit_due_at))
        .select(due.field(assignments::id))
        .limit(20)
        .for_no_key_update()
        .skip_locked();
    let claimed: Vec<AssignmentId> = diesel::update(assignments::table)
        .filter(assignments::id.eq_any(unclaimed))
        .set(assignments::credit_due_at.eq(functions::seconds_from_now(f64::from(retry_seconds))))
        .returning(assignments::id)
        .load(conn)
        .await?;
    Ok(assignments::table
        .inner_join(workers::table)
        .filter(assignments::id.eq_any(claimed))
        .select((assignments::id, assignments::link_id, workers::external_id))
        .load(conn)
        .await?)
}

pub async fn end(conn: &mut Conn, assignment: AssignmentId, result: &str) -> Result<usize> {
    Ok(diesel::update(assignments::table.find(assignment))
        .set((
            assignments::credit_due_at.eq(None::<DateTime<Utc>>),
            assignments::credit_result.eq(result),
        ))
        .execute(conn)
        .await?)
}

/// Makes every credit due that was earned and not granted, as when the link gets its credit address.
pub async fn owe_all(conn: &mut Conn, link: LinkId) -> Result<usize> {
    Ok(diesel::update(assignments::table)
        .filter(assignments::link_id.eq(link))
        .filter(functions::is_owed_credit(assignments::id))
        .set((
            assignments::credit_due_at.eq(now),
            assignments::credit_result.eq(None::<String>),
        ))
        .execute(conn)
        .await?)
}

/// All that one person did, whether or not it counts in the data.
#[derive(Clone, Debug, Serialize, ToSchema, QueryableByName)]
pub struct WorkDone {
    #[diesel(sql_type = Text)]
    pub platform: String,
    #[diesel(sql_type = Text)]
    pub worker: String,
    #[diesel(sql_type = Text)]
    pub source: Source,
    #[diesel(sql_type = BigInt)]
    pub finished_batches: i64,
    /// Times that they came and were sent away with no work.
    #[diesel(sql_type = BigInt)]
    pub no_work_visits: i64,
    /// With checks, late answers, and those in batches that they did not finish.
    #[diesel(sql_type = BigInt)]
    pub answers: i64,
    #[diesel(sql_type = BigInt)]
    pub seconds: i64,
    /// Of the paid assignments. Workers see these unless the link has codes of its own.
    #[diesel(sql_type = Array<Text>)]
    pub codes: Vec<String>,
    /// What became of their course credit, where the server grants it.
    #[diesel(sql_type = Nullable<Text>)]
    pub credit: Option<String>,
    #[diesel(sql_type = Bool)]
    pub excluded: bool,
}

pub async fn work_done(conn: &mut Conn, study: StudyId) -> Result<Vec<WorkDone>> {
    let query = sql_query(include_str!("sql/work_done.sql")).bind::<BigInt, _>(study);
    Ok(query.load(conn).await?)
}
