//! All that each worker answered, counted or not, for judging their work.

use domain::ids::{StudyId, TaskId, WorkerId};
use domain::question::Question;
use domain::showing::Role;
use sql_types::{Array, BigInt, Bool, Double, Integer, Nullable, Text};

use crate::prelude::*;
use crate::schema::{answers, places, tasks};

/// A worker's last answer to each of their real tasks, in columns.
#[derive(QueryableByName)]
pub struct Work {
    #[diesel(sql_type = BigInt)]
    pub worker: WorkerId,
    #[diesel(sql_type = Array<BigInt>)]
    pub tasks: Vec<TaskId>,
    #[diesel(sql_type = Array<Text>)]
    pub answers: Vec<String>,
    /// On the screen, from 0. An imported answer has neither this nor a time.
    #[diesel(sql_type = Array<Nullable<Integer>>)]
    pub positions: Vec<Option<i32>>,
    #[diesel(sql_type = Array<Nullable<Integer>>)]
    pub elapsed_ms: Vec<Option<i32>>,
}

/// Excluded workers' answers are here too, so that the evidence outlives the exclusion.
pub async fn each_worker(
    conn: &mut Conn,
    study: StudyId,
    visit: impl FnMut(Work) + Send,
) -> Result<()> {
    let query = sql_query(include_str!("sql/answers_by_worker.sql")).bind::<BigInt, _>(study);
    each_row(query.load_stream(conn).await?, visit).await
}

/// Each worker's last answer to each of the question's tasks.
pub async fn values(conn: &mut Conn, study: StudyId, question: Question) -> Result<Vec<String>> {
    Ok(answers::table
        .inner_join(tasks::table)
        .filter(tasks::study_id.eq(study))
        .filter(tasks::question.eq(question))
        .filter(answers::role.eq(Role::Work))
        .distinct_on((answers::task_id, answers::worker_id))
        .order((answers::task_id, answers::worker_id, answers::id.desc()))
        .select(answers::value)
        .load(conn)
        .await?)
}

/// A worker's last answer to a check that has options.
#[derive(QueryableByName)]
pub struct CheckResult {
    #[diesel(sql_type = BigInt)]
    pub worker: WorkerId,
    #[diesel(sql_type = Text)]
    pub role: Role,
    /// Not known of a repeat whose first showing has no answer.
    #[diesel(sql_type = Nullable<Bool>)]
    pub passed: Option<bool>,
    /// How often a random click would pass.
    #[diesel(sql_type = Double)]
    pub chance: f64,
}

pub async fn checks(conn: &mut Conn, study: StudyId) -> Result<Vec<CheckResult>> {
    let query = sql_query(include_str!("sql/check_results.sql")).bind::<BigInt, _>(study);
    Ok(query.load(conn).await?)
}

/// How many of each worker's answers count.
pub async fn counted(conn: &mut Conn, study: StudyId) -> Result<Vec<(WorkerId, i64)>> {
    Ok(places::table
        .filter(places::study_id.eq(study))
        .filter(places::answer_id.is_not_null())
        .group_by(places::worker_id)
        .select((places::worker_id.assume_not_null(), count_star()))
        .load(conn)
        .await?)
}
