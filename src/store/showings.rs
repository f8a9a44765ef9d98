use super::sql::{FromRow, column, from_row, sql};
use super::tasks::TASK;
use super::types::Row;
use super::{Conn, Result};
use crate::domain::ids::{AssignmentId, WorkerId};
use crate::domain::question::Question;
use crate::domain::showing::Showing;
use crate::domain::task::Task;

from_row!(Showing {
    position,
    task_id,
    role,
    swapped,
    options,
    meanings,
    accepted
});

pub struct ShowingStatus {
    pub showing: Showing,
    pub answered: bool,
    /// Reported without an answer, which takes it out of the assignment.
    pub dropped: bool,
}

impl FromRow for ShowingStatus {
    fn from_row(row: &Row) -> Result<Self> {
        let answered: bool = column(row, "answered")?;
        Ok(Self {
            showing: Showing::from_row(row)?,
            answered,
            dropped: column::<bool>(row, "reported")? && !answered,
        })
    }
}

pub async fn list(conn: &mut Conn, assignment: AssignmentId) -> Result<Vec<ShowingStatus>> {
    sql(
        "SELECT position, task_id, role, swapped, options, meanings, accepted,
                position IN (SELECT position FROM answers WHERE assignment_id = $1) AS answered,
                task_id IN (SELECT task_id FROM reports WHERE assignment_id = $1) AS reported
         FROM showings s WHERE assignment_id = $1 ORDER BY position",
    )
    .bind(assignment)
    .all(conn)
    .await
}

pub async fn insert(
    conn: &mut Conn,
    assignment: AssignmentId,
    showings: &[Showing],
) -> Result<usize> {
    sql("INSERT INTO showings (assignment_id, position, task_id, role, swapped, options, meanings, accepted)
         SELECT $1, position, task_id, role, swapped, options, meanings, accepted
         FROM jsonb_populate_recordset(NULL::showings, $2::jsonb)")
    .bind(assignment).bind(serde_json::to_string(showings).expect("showings are plain data")).execute(conn).await
}

/// How many tasks are still in the assignment, and how many of those have no answer.
pub async fn count(conn: &mut Conn, assignment: AssignmentId) -> Result<(i64, i64)> {
    sql("SELECT count(*), count(*) FILTER (WHERE NOT answered) FROM showings,
             LATERAL (SELECT position IN (SELECT position FROM answers WHERE assignment_id = $1) AS answered OFFSET 0) given
         WHERE assignment_id = $1 AND (answered OR task_id NOT IN (SELECT task_id FROM reports WHERE assignment_id = $1))")
.bind(assignment).one(conn).await
}

struct Earlier(Task, bool);

impl FromRow for Earlier {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self(Task::from_row(row)?, column(row, "swapped")?))
    }
}

/// Some tasks that the worker answered before and has not been asked again, with their sides then.
pub async fn to_repeat(
    conn: &mut Conn,
    worker: WorkerId,
    question: Question,
    count: i32,
) -> Result<Vec<(Task, bool)>> {
    let earlier = sql(format!("SELECT {TASK}, mine.swapped FROM (
             SELECT task_id, bool_or(swapped IS TRUE) AS swapped FROM answers
             WHERE worker_id = $1 AND role IN ('work', 'repeat') GROUP BY task_id HAVING bool_and(role = 'work')
         ) mine JOIN tasks t ON t.id = mine.task_id
         WHERE t.question = $2 AND cardinality(t.options) > 0 AND NOT t.withdrawn
           AND NOT EXISTS (SELECT FROM reports WHERE task_id = t.id AND worker_id = $1)
         ORDER BY random() LIMIT $3"))
    .bind(worker).bind(question).bind(count);
    Ok(earlier
        .all(conn)
        .await?
        .into_iter()
        .map(|Earlier(task, swapped)| (task, swapped))
        .collect())
}
