//! Counted answers in the compact form that statistics read.

use super::sql::{from_row, sql};
use super::{Conn, Result};
use crate::domain::ids::{StudyId, TaskId, WorkerId};
use crate::domain::question::Question;

/// One task's counted answers.
pub struct Ballot {
    pub task_id: TaskId,
    pub workers: Vec<WorkerId>,
    /// Each worker's option, from 0.
    pub choices: Vec<i32>,
}

from_row!(Ballot {
    task_id,
    workers,
    choices
});

/// Choices are places in `options`, or where that is `None`, in each task's own options.
pub async fn list(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    options: Option<&[String]>,
) -> Result<Vec<Ballot>> {
    sql("SELECT task_id, array_agg(worker_id) AS workers,
                array_agg(array_position(coalesce($3, (SELECT options FROM tasks WHERE id = task_id)),
                                         value) - 1) AS choices
         FROM counted_answers WHERE study_id = $1 AND question = $2 GROUP BY task_id")
    .bind(study).bind(question).bind(options).all(conn).await
}

/// Answered tasks that offered the same options to the same number of judges.
pub struct Form {
    pub options: Vec<String>,
    pub judges: i32,
    pub tasks: i64,
}

from_row!(Form {
    options,
    judges,
    tasks
});

/// Oldest first.
pub async fn forms(conn: &mut Conn, study: StudyId, question: Question) -> Result<Vec<Form>> {
    sql("SELECT options, judges, count(*) AS tasks FROM tasks t WHERE study_id = $1 AND question = $2
           AND EXISTS (SELECT FROM places WHERE task_id = t.id AND answer_id IS NOT NULL)
         GROUP BY options, judges ORDER BY min(id)")
    .bind(study).bind(question).all(conn).await
}

/// A task that may end before all its judges have answered.
pub struct Stoppable {
    pub id: TaskId,
    pub judges: i32,
    /// It has all the answers that it will get.
    pub ended: bool,
}

from_row!(Stoppable { id, judges, ended });

pub async fn stoppable(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
) -> Result<Vec<Stoppable>> {
    sql("SELECT id, judges, NOT withdrawn AND NOT EXISTS (
                    SELECT FROM places WHERE task_id = t.id AND answer_id IS NULL) AS ended
         FROM tasks t WHERE study_id = $1 AND question = $2 AND stop_rule IS NOT NULL")
    .bind(study)
    .bind(question)
    .all(conn)
    .await
}

/// By worker: the number of options on the screen, a place among them from 0, and the votes for it.
pub async fn positions(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
) -> Result<Vec<(WorkerId, i32, i32, i64)>> {
    sql("SELECT a.worker_id, cardinality(s.options),
                array_position(coalesce(s.meanings, s.options), a.value) - 1, count(*)
         FROM counted_answers a JOIN showings s USING (assignment_id, position)
         WHERE a.study_id = $1 AND a.question = $2 AND cardinality(s.options) > 0
         GROUP BY 1, 2, 3 ORDER BY 1")
    .bind(study)
    .bind(question)
    .all(conn)
    .await
}
