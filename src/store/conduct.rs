//! All that each worker answered, counted or not, for judging their work.

use super::sql::{from_row, sql};
use super::{Conn, Result};
use crate::domain::ids::{StudyId, TaskId, WorkerId};
use crate::domain::question::Question;
use crate::domain::showing::Role;

/// A worker's last word on a task or a check.
pub struct Given {
    pub worker_id: WorkerId,
    pub task_id: TaskId,
    pub question: Question,
    pub role: Role,
    pub value: String,
    pub elapsed_ms: Option<i32>,
    /// How many options the task has, and the answer's place among them, from 0.
    pub options: i32,
    pub choice: Option<i32>,
    /// Its place on the screen, from 0. An imported answer has none.
    pub position: Option<i32>,
    /// On a check: how many options pass, and whether this one did.
    pub accepted: i32,
    pub passed: Option<bool>,
}

from_row!(Given {
    worker_id,
    task_id,
    question,
    role,
    value,
    elapsed_ms,
    options,
    choice,
    position,
    accepted,
    passed
});

/// Excluded workers' answers are here too, so that the evidence outlives the exclusion.
pub async fn given(conn: &mut Conn, study: StudyId) -> Result<Vec<Given>> {
    sql(
        "SELECT a.worker_id, a.task_id, t.question, a.role, a.value, a.elapsed_ms,
                cardinality(t.options) AS options, array_position(t.options, a.value) - 1 AS choice,
                array_position(coalesce(s.meanings, s.options), a.value) - 1 AS position,
                coalesce(cardinality(s.accepted), 1) AS accepted,
                CASE WHEN a.role = 'repeat' THEN a.value = (
                         SELECT value FROM answers WHERE task_id = a.task_id
                           AND worker_id = a.worker_id AND role = 'work' ORDER BY id DESC LIMIT 1)
                     ELSE a.value = ANY (s.accepted) END AS passed
         FROM answers a JOIN tasks t ON t.id = a.task_id
         LEFT JOIN showings s ON s.assignment_id = a.assignment_id AND s.position = a.position
         WHERE t.study_id = $1 AND NOT EXISTS (
             SELECT FROM answers newer
             WHERE newer.task_id = a.task_id AND newer.worker_id = a.worker_id AND newer.id > a.id
               AND newer.role = a.role AND (a.role = 'work'
                   OR (newer.assignment_id, newer.position) = (a.assignment_id, a.position)))",
    )
    .bind(study)
    .all(conn)
    .await
}

/// How many of each worker's answers count.
pub async fn counted(conn: &mut Conn, study: StudyId) -> Result<Vec<(WorkerId, i64)>> {
    sql(
        "SELECT worker_id, count(*) FROM places WHERE study_id = $1 AND answer_id IS NOT NULL
         GROUP BY worker_id",
    )
    .bind(study)
    .all(conn)
    .await
}
