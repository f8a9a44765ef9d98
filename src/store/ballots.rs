//! Counted answers in the compact form that statistics read.

use serde::{Deserialize, Serialize};

use super::sql::{from_row, sql};
use super::types::Bytes;
use super::{Conn, Result};
use crate::domain::ids::{StudyId, TaskId, WorkerId};
use crate::domain::question::Question;

/// A task, and one of its places: the counted answer there with its worker, if there is one.
pub type Place<'a> = (TaskId, Option<(WorkerId, &'a str)>);

/// Hands over each task's places, in the order of tasks and then of workers.
pub async fn each_task(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    mut visit: impl FnMut(&[Place]) + Send,
) -> Result<()> {
    // A row for each task would cost more than its places, and one row for all would be huge.
    // Arrays take half as long again as these packed columns. No text holds a NUL.
    let query = sql("SELECT stretch.tasks, stretch.voters, stretch.answers FROM (
             SELECT min(id) AS first, max(id) AS last FROM tasks WHERE study_id = $1 AND question = $2 GROUP BY id / 2048 ORDER BY 1
         ) t, LATERAL (
             SELECT string_agg(int8send(task_id), '') AS tasks,
                    string_agg(int8send(CASE WHEN answer_id IS NULL THEN 0 ELSE worker_id END), '') AS voters,
                    string_agg(textsend(coalesce(value, '')), decode('00', 'hex')) AS answers
             FROM places
             WHERE task_id BETWEEN first AND last AND study_id = $1 AND question = $2 HAVING count(*) > 0
         ) stretch ORDER BY first");
    query
        .bind(study)
        .bind(question)
        .stream(conn, |(tasks, voters, values): (Bytes, Bytes, Bytes)| {
            let values = String::from_utf8_lossy(&values.0);
            let answers = ids(&voters).zip(values.split('\0'));
            let answers = answers.map(|(id, value)| (id != 0).then_some((WorkerId(id), value)));
            let mut places: Vec<Place> = ids(&tasks).map(TaskId).zip(answers).collect();
            places.sort_by_key(|place| place.0);
            for task in places.chunk_by_mut(|a, b| a.0 == b.0) {
                task.sort_unstable();
                visit(task);
            }
        })
        .await
}

fn ids(packed: &Bytes) -> impl Iterator<Item = i64> {
    let (ids, _) = packed.0.as_chunks();
    ids.iter().copied().map(i64::from_be_bytes)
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
