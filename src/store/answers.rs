use super::sql::{from_row, sql};
use super::types::word_columns;
use super::{Conn, Result};
use crate::domain::ids::{StudyId, TaskId, WorkerId};
use crate::domain::question::Question;
use crate::domain::word_enum;

word_enum! {
    /// What became of an answer that a worker sent.
    Recorded {
        Saved = "saved",
        UnknownToken = "unknown_token",
        UnknownTask = "unknown_task",
        NotAnOption = "not_an_option",
        Finished = "finished",
    }
}

word_columns!(Recorded);

/// An answer as a worker sent it.
#[derive(Clone, Debug)]
pub struct Sent {
    pub token: String,
    pub position: i32,
    pub choice: String,
    pub seq: i32,
    pub elapsed_ms: Option<i32>,
}

/// One statement, so outside a transaction it has committed when this returns.
/// `None`, with nothing done, while a lead holds the study's collection lock.
pub async fn record(conn: &mut Conn, sent: &Sent) -> Result<Option<Recorded>> {
    sql("SELECT CASE WHEN share_collection(study_of_token($1)) IS NOT FALSE THEN record_answer($1, $2, $3, $4, $5) END")
        .bind(&sent.token)
        .bind(sent.position)
        .bind(&sent.choice)
        .bind(sent.seq)
        .bind(sent.elapsed_ms)
        .one(conn)
        .await
}

/// Saves those that are first answers on leased places, in one commit, and returns their indexes.
pub async fn record_leased(conn: &mut Conn, all: &[Sent]) -> Result<Vec<i64>> {
    sql("SELECT record_leased_answers($1, $2, $3, $4, $5) - 1")
        .bind(Vec::from_iter(all.iter().map(|sent| &sent.token)))
        .bind(Vec::from_iter(all.iter().map(|sent| sent.position)))
        .bind(Vec::from_iter(all.iter().map(|sent| &sent.choice)))
        .bind(Vec::from_iter(all.iter().map(|sent| sent.seq)))
        .bind(Vec::from_iter(all.iter().map(|sent| sent.elapsed_ms)))
        .all(conn)
        .await
}

#[derive(Clone, Debug)]
pub struct CountedAnswer {
    pub task_id: TaskId,
    pub worker_id: WorkerId,
    /// In the task's own orientation, whichever way it was shown.
    pub value: String,
}

from_row!(CountedAnswer {
    task_id,
    worker_id,
    value
});

/// By task, and then in the order they were given.
pub async fn counted(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
) -> Result<Vec<CountedAnswer>> {
    sql("SELECT task_id, worker_id, value FROM counted_answers WHERE study_id = $1 AND question = $2
         ORDER BY task_id, id")
    .bind(study).bind(question).all(conn).await
}

pub async fn any_counted(conn: &mut Conn, study: StudyId, question: Question) -> Result<bool> {
    sql("SELECT EXISTS (SELECT FROM counted_answers WHERE study_id = $1 AND question = $2)")
        .bind(study)
        .bind(question)
        .one(conn)
        .await
}

/// Counted or not.
pub async fn count_given(conn: &mut Conn, study: StudyId, question: Question) -> Result<i64> {
    sql("SELECT count(*) FROM answers a JOIN tasks t ON t.id = a.task_id WHERE t.study_id = $1 AND t.question = $2")
    .bind(study).bind(question).one(conn).await
}
