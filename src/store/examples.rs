//! Gold and practice tasks.

use super::sql::{FromRow, column, sql};
use super::tasks::TASK;
use super::types::Row;
use super::{Conn, Result};
use crate::domain::ids::{StudyId, TaskId, WorkerId};
use crate::domain::question::Question;
use crate::domain::task::{Example, Purpose, Task};

impl FromRow for Example {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            task: Task::from_row(row)?,
            purpose: column(row, "purpose")?,
            accepted: column(row, "accepted")?,
            explanation: column(row, "explanation")?,
        })
    }
}

pub async fn list(conn: &mut Conn, study: StudyId, purpose: Purpose) -> Result<Vec<Example>> {
    sql(format!("SELECT {TASK}, e.purpose, e.accepted, e.explanation FROM examples e JOIN tasks t ON t.id = e.task_id
         WHERE e.study_id = $1 AND e.purpose = $2 ORDER BY t.id"))
    .bind(study).bind(purpose).all(conn).await
}

pub async fn save(conn: &mut Conn, study: StudyId, example: &Example) -> Result<usize> {
    sql("INSERT INTO examples (study_id, task_id, purpose, accepted, explanation) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (task_id) DO UPDATE SET purpose = $3, accepted = $4, explanation = $5")
    .bind(study).bind(example.task.id).bind(example.purpose).bind(&example.accepted).bind(&example.explanation)
    .execute(conn).await
}

pub async fn remove(conn: &mut Conn, task: TaskId, purpose: Purpose) -> Result<usize> {
    sql("DELETE FROM examples WHERE task_id = $1 AND purpose = $2")
        .bind(task)
        .bind(purpose)
        .execute(conn)
        .await
}

/// Some gold tasks that the worker has neither seen nor just leased.
pub async fn unseen_gold(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    worker: WorkerId,
    count: i32,
) -> Result<Vec<Example>> {
    sql(format!("SELECT {TASK}, e.purpose, e.accepted, e.explanation FROM examples e JOIN tasks t ON t.id = e.task_id
         WHERE e.study_id = $1 AND e.purpose = 'gold' AND t.question = $2 AND NOT t.withdrawn
           AND NOT EXISTS (SELECT FROM answers WHERE task_id = t.id AND worker_id = $3)
           AND NOT EXISTS (SELECT FROM places WHERE task_id = t.id AND worker_id = $3)
           AND NOT EXISTS (SELECT FROM reports WHERE task_id = t.id AND worker_id = $3)
         ORDER BY random() LIMIT $4"))
    .bind(study).bind(question).bind(worker).bind(count).all(conn).await
}

/// Finished tasks on which three or more judges all agree, each as a would-be gold task.
pub async fn unanimous(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    limit: i64,
) -> Result<Vec<Example>> {
    sql(format!("SELECT {TASK}, 'gold' AS purpose, ARRAY[agreed.value] AS accepted, '' AS explanation
         FROM (SELECT task_id, min(value) AS value, count(*) AS votes FROM counted_answers
               WHERE study_id = $1 AND question = $2 GROUP BY task_id HAVING min(value) = max(value)) agreed
         JOIN tasks t ON t.id = agreed.task_id
         WHERE agreed.votes >= greatest(t.judges, 3) AND cardinality(t.options) > 0 AND NOT t.withdrawn
           AND NOT EXISTS (SELECT FROM examples WHERE task_id = t.id)
         ORDER BY t.id LIMIT $3"))
    .bind(study).bind(question).bind(limit).all(conn).await
}
