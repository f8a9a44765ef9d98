//! Counted answers in the compact form that statistics read.

use serde::{Deserialize, Serialize};

use super::sql::{from_row, sql};
use super::{Conn, Result};
use crate::domain::ids::{StudyId, TaskId, WorkerId};
use crate::domain::question::Question;

/// A task, and one of its places: the counted answer there with its worker, if there is one.
pub type Place = (TaskId, Option<(WorkerId, String)>);

/// Hands over each task's places, in the order of tasks and then of workers.
pub async fn each_task(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    mut visit: impl FnMut(&[Place]) + Send,
) -> Result<()> {
    // A row for each task would cost more than its places, and one row for all would be huge.
    let query = sql("SELECT stretch.* FROM (
             SELECT min(id) AS first, max(id) AS last FROM tasks WHERE study_id = $1 AND question = $2 GROUP BY id / 2048 ORDER BY 1
         ) t, LATERAL (
             SELECT array_agg(task_id) AS tasks, array_agg(worker_id) AS workers, array_agg(value) AS answers FROM places
             WHERE task_id BETWEEN first AND last AND study_id = $1 AND question = $2 HAVING count(*) > 0
         ) stretch ORDER BY first");
    query
        .bind(study)
        .bind(question)
        .stream(
            conn,
            |(tasks, workers, values): (Vec<TaskId>, Vec<Option<_>>, Vec<Option<_>>)| {
                let answers = workers
                    .into_iter()
                    .zip(values)
                    .map(|(worker, value)| Option::zip(worker, value));
                let mut places: Vec<Place> = tasks.into_iter().zip(answers).collect();
                places.sort_unstable();
                places.chunk_by(|a, b| a.0 == b.0).for_each(&mut visit);
            },
        )
        .await
}

/// Tasks that ask one question, and offer the same options to the same number of judges.
pub struct Form {
    pub question: Question,
    pub options: Vec<String>,
    pub judges: i32,
    pub tasks: Vec<TaskId>,
}

from_row!(Form {
    question,
    options,
    judges,
    tasks
});

pub async fn forms(conn: &mut Conn, study: StudyId, questions: &[Question]) -> Result<Vec<Form>> {
    sql("SELECT question, options, judges, array_agg(id) AS tasks FROM tasks WHERE study_id = $1 AND question = ANY ($2)
         GROUP BY question, options, judges")
        .bind(study).bind(questions).all(conn).await
}

/// A task that may end before all its judges have answered.
#[derive(Serialize, Deserialize)]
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
    sql("SELECT a.worker_id, cardinality(t.options), a.option_place, count(*)
         FROM counted_answers a JOIN tasks t ON t.id = a.task_id
         WHERE a.study_id = $1 AND a.question = $2 AND a.swapped IS NOT NULL AND a.option_place IS NOT NULL
         GROUP BY 1, 2, 3 ORDER BY 1")
.bind(study)
    .bind(question)
    .all(conn)
    .await
}
