//! All that each worker answered, counted or not, for judging their work.

use super::sql::{from_row, sql};
use super::{Conn, Result};
use crate::domain::ids::{StudyId, TaskId, WorkerId};
use crate::domain::showing::Role;

/// A worker's last word on each of their real tasks, in columns.
pub struct Work {
    pub worker: WorkerId,
    pub tasks: Vec<TaskId>,
    pub answers: Vec<String>,
    /// On the screen, from 0. An imported answer has neither this nor a time.
    pub option_places: Vec<Option<i32>>,
    pub elapsed_ms: Vec<Option<i32>>,
}

from_row!(Work {
    worker,
    tasks,
    answers,
    option_places,
    elapsed_ms
});

/// Excluded workers' answers are here too, so that the evidence outlives the exclusion.
pub async fn each_worker(
    conn: &mut Conn,
    study: StudyId,
    visit: impl FnMut(Work) + Send,
) -> Result<()> {
    sql("SELECT w.id AS worker, given.tasks, given.answers, given.option_places, given.elapsed_ms
         FROM workers w, LATERAL (
             SELECT coalesce(array_agg(task_id), '{}') AS tasks, coalesce(array_agg(value), '{}') AS answers,
                    coalesce(array_agg(option_place), '{}') AS option_places, coalesce(array_agg(elapsed_ms), '{}') AS elapsed_ms
             FROM (SELECT DISTINCT ON (task_id) task_id, value, option_place, elapsed_ms
                   FROM answers WHERE worker_id = w.id AND role = 'work' ORDER BY task_id, id DESC) a
         ) given WHERE w.study_id = $1 ORDER BY w.id")
        .bind(study).stream(conn, visit).await
}

pub async fn typed_texts(conn: &mut Conn, study: StudyId) -> Result<Vec<String>> {
    sql(
        "SELECT DISTINCT ON (a.task_id, a.worker_id) value FROM answers a JOIN tasks t ON t.id = a.task_id
         WHERE t.study_id = $1 AND t.question = 'discovery' AND a.role = 'work' ORDER BY a.task_id, a.worker_id, a.id DESC",
    )
    .bind(study)
    .all(conn)
    .await
}

/// A worker's last word on a check that has options: whether it passed, and how often a random click would.
pub async fn checks(
    conn: &mut Conn,
    study: StudyId,
) -> Result<Vec<(WorkerId, Role, Option<bool>, f64)>> {
    sql("SELECT a.worker_id, a.role,
                CASE WHEN a.role = 'repeat' THEN a.value = (
                    SELECT value FROM answers WHERE task_id = a.task_id
                      AND worker_id = a.worker_id AND role = 'work' ORDER BY id DESC LIMIT 1)
                ELSE a.value = ANY (s.accepted) END,
                coalesce(cardinality(s.accepted), 1)::float8 / cardinality(s.options)
         FROM answers a JOIN workers w ON w.id = a.worker_id JOIN showings s USING (assignment_id, position)
         WHERE w.study_id = $1 AND a.role <> 'work' AND cardinality(s.options) > 0 AND NOT EXISTS (
             SELECT FROM answers newer
             WHERE newer.assignment_id = a.assignment_id AND newer.position = a.position AND newer.seq > a.seq)")
        .bind(study).all(conn).await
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
