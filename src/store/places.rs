//! Leasing and counting places. The rules themselves are in the `leasing_by_task` migration.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::sql::{from_row, sql};
use super::{Conn, Result};
use crate::domain::assignment::Assignment;
use crate::domain::ids::{StudyId, TaskId, WorkerId};
use crate::domain::link::Link;
use crate::domain::question::Question;
use crate::domain::task::Task;

/// The caller shares the collection lock, and holds the locks on the assignment and its worker.
pub async fn claim(
    conn: &mut Conn,
    link: &Link,
    assignment: &Assignment,
    wanted: i32,
) -> Result<Vec<Task>> {
    let claimed: Vec<TaskId> = sql("SELECT claim_places($1, $2, $3, $4, $5)")
        .bind(link.study_id)
        .bind(link.questions())
        .bind(assignment.worker_id)
        .bind(assignment.id)
        .bind(wanted)
        .all(conn)
        .await?;
    // A join would use the statement's own snapshot, and miss a task that was added just after it.
    super::tasks::by_ids(conn, &claimed).await
}

/// Call it under the collection lock, in the transaction that changed anything on which these
/// tasks' places depend.
pub async fn settle(conn: &mut Conn, tasks: &[TaskId]) -> Result<()> {
    sql("SELECT settle($1)")
        .bind(tasks)
        .execute(conn)
        .await
        .map(drop)
}

/// Ends the study's leases that have run out, unless a lead holds its collection lock.
pub async fn release_expired(conn: &mut Conn, study: StudyId) -> Result<()> {
    let release = sql("SELECT release_expired($1)").bind(study);
    release.execute(conn).await.map(drop)
}

pub async fn studies_with_due_leases(conn: &mut Conn) -> Result<Vec<StudyId>> {
    sql("SELECT DISTINCT study_id FROM due_leases")
        .all(conn)
        .await
}

/// What a worker could still get through a link, seen at one moment and past other people's locks.
pub struct Outlook {
    pub free: bool,
    /// When the first lease that could come back to them runs out.
    pub lease_ends_in_s: Option<i32>,
}

from_row!(Outlook {
    free,
    lease_ends_in_s
});

pub async fn outlook(conn: &mut Conn, link: &Link, worker: WorkerId) -> Result<Outlook> {
    sql(
        "WITH done AS (SELECT task_id FROM answers WHERE worker_id = $3 AND role = 'work'
                       UNION ALL SELECT task_id FROM reports WHERE worker_id = $3)
         SELECT EXISTS (
             SELECT FROM places p WHERE study_id = $1 AND question = ANY ($2) AND worker_id IS NULL
               AND NOT EXISTS (SELECT FROM done WHERE task_id = p.task_id)
               AND NOT EXISTS (SELECT FROM places WHERE task_id = p.task_id AND worker_id = $3)
         ) AS free, (
             SELECT ceil(extract(epoch FROM min(a.expires_at) - now()))::int
             FROM (SELECT expires_at FROM assignments a
                   WHERE expires_at IS NOT NULL AND NOT released AND link_id IN (SELECT id FROM links WHERE study_id = $1)
                     AND (SELECT true FROM showings s JOIN places p ON p.task_id = s.task_id AND p.assignment_id = a.id
                          WHERE s.assignment_id = a.id AND p.question = ANY ($2)
                            AND p.task_id NOT IN (SELECT task_id FROM done) LIMIT 1)
                   ORDER BY expires_at LIMIT 1) a
         ) AS lease_ends_in_s",
    )
    .bind(link.study_id)
    .bind(link.questions())
    .bind(worker)
    .one(conn)
    .await
}

pub async fn unanswered(conn: &mut Conn, task: TaskId) -> Result<i64> {
    sql("SELECT count(*) FROM places WHERE task_id = $1 AND answer_id IS NULL")
        .bind(task)
        .one(conn)
        .await
}

/// How many free places each task that wants answers has, in the order in which they are leased.
pub async fn free_by_task(conn: &mut Conn, study: StudyId, question: Question) -> Result<Vec<i64>> {
    sql(
        "SELECT count(*) FROM places WHERE study_id = $1 AND question = $2 AND worker_id IS NULL
         GROUP BY task_id ORDER BY bool_or(started) DESC, task_id",
    )
    .bind(study)
    .bind(question)
    .all(conn)
    .await
}

/// How far one question has come.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct QuestionProgress {
    pub question: Question,
    pub tasks: i64,
    /// Tasks that want no more answers.
    pub complete_tasks: i64,
    /// Places that hold a counted answer.
    pub answered: i64,
    pub leased: i64,
    pub free: i64,
    /// Late answers that are kept, and wait for a place.
    pub spare: i64,
}

from_row!(QuestionProgress {
    question,
    tasks,
    complete_tasks,
    answered,
    leased,
    free,
    spare
});

pub async fn progress(conn: &mut Conn, study: StudyId) -> Result<Vec<QuestionProgress>> {
    sql("WITH per_task AS (
             SELECT question, count(*) AS places, count(answer_id) AS answered, count(assignment_id) AS leased
             FROM places WHERE study_id = $1 GROUP BY question, task_id
         ), spares AS (
             SELECT t.question, count(*) AS spare FROM spare_answers s JOIN tasks t ON t.id = s.task_id
             WHERE s.study_id = $1 AND s.assignment_id IS NOT NULL GROUP BY t.question)
         SELECT question, count(*) AS tasks, count(*) FILTER (WHERE answered = places) AS complete_tasks,
                sum(answered)::bigint AS answered, sum(leased)::bigint AS leased,
                sum(places - answered - leased)::bigint AS free, coalesce(max(spare), 0) AS spare
         FROM per_task LEFT JOIN spares USING (question) GROUP BY question")
    .bind(study).all(conn).await
}
