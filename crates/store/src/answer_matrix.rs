//! Counted answers in the compact form that statistics read.

use domain::ids::{StudyId, TaskId, WorkerId};
use domain::question::Question;
use serde::{Deserialize, Serialize};

use crate::prelude::*;
use crate::schema::{places, tasks};

/// A task, and one of its places: the counted answer there with its worker, if there is one.
pub type Place<'a> = (TaskId, Option<(WorkerId, &'a str)>);

#[derive(QueryableByName)]
struct PackedPlaces {
    #[diesel(sql_type = sql_types::Binary)]
    tasks: Vec<u8>,
    #[diesel(sql_type = sql_types::Binary)]
    workers: Vec<u8>,
    #[diesel(sql_type = sql_types::Binary)]
    answers: Vec<u8>,
}

/// Hands over each task's places, in the order of tasks and then of workers.
pub async fn each_task(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    mut visit: impl FnMut(&[Place]) + Send,
) -> Result<()> {
    let rows = sql_query(include_str!("sql/packed_places.sql"))
        .bind::<sql_types::BigInt, _>(study)
        .bind::<sql_types::Text, _>(question)
        .load_stream(conn);
    each_row(rows.await?, |packed| {
        for task in unpack(&packed).chunk_by(|a, b| a.0 == b.0) {
            visit(task);
        }
    })
    .await
}

fn unpack(packed: &PackedPlaces) -> Vec<Place<'_>> {
    let values = str::from_utf8(&packed.answers).expect("the database is in UTF-8");
    let answers = ids(&packed.workers).zip(values.split('\0'));
    let answers = answers.map(|(id, value)| (id != 0).then_some((WorkerId(id), value)));
    let mut places = Vec::from_iter(ids(&packed.tasks).map(TaskId).zip(answers));
    places.sort_unstable();
    places
}

fn ids(packed: &[u8]) -> impl Iterator<Item = i64> {
    let (ids, _) = packed.as_chunks();
    ids.iter().copied().map(i64::from_be_bytes)
}

/// Tasks that ask one question, and offer the same options to the same number of judges.
#[derive(Queryable)]
pub struct TaskGroup {
    pub question: Question,
    pub options: Vec<String>,
    pub judges: i32,
    pub tasks: Vec<TaskId>,
}

pub async fn task_groups(
    conn: &mut Conn,
    study: StudyId,
    questions: &[Question],
) -> Result<Vec<TaskGroup>> {
    Ok(tasks::table
        .filter(tasks::study_id.eq(study))
        .filter(tasks::question.eq_any(questions))
        .group_by((tasks::question, tasks::options, tasks::judges))
        .select((
            tasks::question,
            tasks::options,
            tasks::judges,
            functions::array_agg::<sql_types::BigInt, _>(tasks::id),
        ))
        .load(conn)
        .await?)
}

/// A task that may end before all its judges have answered.
#[derive(Serialize, Deserialize, Queryable)]
pub struct Stoppable {
    pub id: TaskId,
    pub judges: i32,
    /// It has all the answers that it will get.
    pub ended: bool,
}

pub async fn stoppable(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
) -> Result<Vec<Stoppable>> {
    let unanswered = places::table
        .filter(places::task_id.eq(tasks::id))
        .filter(places::answer_id.is_null());
    Ok(tasks::table
        .filter(tasks::study_id.eq(study))
        .filter(tasks::question.eq(question))
        .filter(tasks::stop_rule.is_not_null())
        .select((
            tasks::id,
            tasks::judges,
            not(tasks::withdrawn.or(exists(unanswered))),
        ))
        .load(conn)
        .await?)
}

/// How often a worker chose one position on the screen.
#[derive(QueryableByName)]
pub struct PositionVotes {
    #[diesel(sql_type = sql_types::BigInt)]
    pub worker: WorkerId,
    /// How many options there were.
    #[diesel(sql_type = sql_types::Integer)]
    pub options: i32,
    /// From 0.
    #[diesel(sql_type = sql_types::Integer)]
    pub position: i32,
    #[diesel(sql_type = sql_types::BigInt)]
    pub votes: i64,
}

/// By worker. The `unshuffled` options and their votes are left out.
pub async fn positions(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    unshuffled: &[&str],
) -> Result<Vec<PositionVotes>> {
    Ok(sql_query(include_str!("sql/position_votes.sql"))
        .bind::<sql_types::BigInt, _>(study)
        .bind::<sql_types::Text, _>(question)
        .bind::<sql_types::Array<sql_types::Text>, _>(unshuffled)
        .load(conn)
        .await?)
}
