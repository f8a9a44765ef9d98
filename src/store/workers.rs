use super::sql::{from_row, returning, select, sql};
use super::{Conn, Result};
use crate::domain::ids::{StudyId, TaskId, WorkerId};
use crate::domain::worker::{Source, Worker};

from_row!(Worker {
    id,
    platform,
    external_id,
    pseudonym,
    source,
    practised_at,
    failed_tries,
    excluded_at,
    exclusion_reason
});

/// In the order they arrived.
pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Worker>> {
    select::<Worker>("FROM workers WHERE study_id = $1 AND erased_at IS NULL ORDER BY id")
        .bind(study)
        .all(conn)
        .await
}

/// What produced the answers of those who are not excluded.
pub async fn sources(conn: &mut Conn, study: StudyId) -> Result<Vec<Source>> {
    sql("SELECT DISTINCT source FROM workers WHERE study_id = $1 AND excluded_at IS NULL")
        .bind(study)
        .all(conn)
        .await
}

/// Those whose answers are not people's.
pub async fn artificial(conn: &mut Conn, study: StudyId) -> Result<Vec<(WorkerId, Source)>> {
    sql("SELECT id, source FROM workers WHERE study_id = $1 AND source <> 'human'")
        .bind(study)
        .all(conn)
        .await
}

pub async fn count(conn: &mut Conn, study: StudyId) -> Result<i64> {
    sql("SELECT count(*) FROM workers WHERE study_id = $1 AND erased_at IS NULL")
        .bind(study)
        .one(conn)
        .await
}

/// Those with this id or pseudonym. Two platforms may each have a worker of one id.
pub async fn named(conn: &mut Conn, study: StudyId, name: &str) -> Result<Vec<Worker>> {
    select::<Worker>("FROM workers WHERE study_id = $1 AND $2 IN (external_id, pseudonym) AND erased_at IS NULL ORDER BY id")
        .bind(study)
        .bind(name)
        .all(conn)
        .await
}

pub async fn lock(conn: &mut Conn, id: WorkerId) -> Result<Worker> {
    select::<Worker>("FROM workers WHERE id = $1 FOR NO KEY UPDATE")
        .bind(id)
        .one(conn)
        .await
}

/// A reason excludes the worker; none restores them.
pub async fn set_exclusion(conn: &mut Conn, id: WorkerId, reason: Option<&str>) -> Result<Worker> {
    returning::<Worker>("UPDATE workers SET exclusion_reason = $2, excluded_at = CASE WHEN $2 IS NOT NULL THEN now() END
         WHERE id = $1")
    .bind(id).bind(reason).one(conn).await
}

/// The tasks that the worker has answered, reported or holds a lease on, checks aside.
pub async fn tasks_taken(conn: &mut Conn, id: WorkerId) -> Result<Vec<TaskId>> {
    sql(
        "SELECT task_id FROM answers WHERE worker_id = $1 AND role = 'work'
         UNION
         SELECT task_id FROM reports WHERE worker_id = $1
         UNION
         SELECT p.task_id FROM assignments a JOIN showings s ON s.assignment_id = a.id
         JOIN places p ON p.task_id = s.task_id AND p.assignment_id = a.id
         WHERE a.worker_id = $1 AND NOT a.released",
    )
    .bind(id)
    .all(conn)
    .await
}

pub async fn counted_answers(conn: &mut Conn, id: WorkerId) -> Result<i64> {
    sql("SELECT count(*) FROM answers a JOIN places p ON p.task_id = a.task_id AND p.answer_id = a.id
         WHERE a.worker_id = $1")
    .bind(id).one(conn).await
}

pub async fn has_consented(conn: &mut Conn, id: WorkerId, version: i32) -> Result<bool> {
    sql("SELECT EXISTS (SELECT FROM consents WHERE worker_id = $1 AND version = $2)")
        .bind(id)
        .bind(version)
        .one(conn)
        .await
}

pub async fn record_consent(conn: &mut Conn, id: WorkerId, version: i32) -> Result<usize> {
    sql("INSERT INTO consents (worker_id, version) VALUES ($1, $2) ON CONFLICT DO NOTHING")
        .bind(id)
        .bind(version)
        .execute(conn)
        .await
}

pub async fn record_try(conn: &mut Conn, id: WorkerId, passed: bool) -> Result<usize> {
    sql("UPDATE workers SET practised_at = CASE WHEN $2 THEN now() END, failed_tries = failed_tries + (NOT $2)::int
         WHERE id = $1")
    .bind(id).bind(passed).execute(conn).await
}
