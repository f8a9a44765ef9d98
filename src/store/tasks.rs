use serde_json::json;

use super::sql::{FromRow, column, sql};
use super::types::Row;
use super::{Conn, Result};
use crate::domain::ids::{StudyId, TaskId};
use crate::domain::question::Question;
use crate::domain::settings::Settings;
use crate::domain::task::{NewTask, Subject, Task};

/// A [`Task`]'s columns, of the table `tasks t`.
pub(super) const TASK: &str =
    "t.id, t.question, t.left_image, t.right_image, t.attribute_id, t.second_attribute_id,
     t.category, t.detail, t.options, t.judges, t.stop_rule, t.withdrawn";

impl FromRow for Task {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: column(row, "id")?,
            question: column(row, "question")?,
            subject: Subject {
                left: column(row, "left_image")?,
                right: column(row, "right_image")?,
                attribute: column(row, "attribute_id")?,
                second_attribute: column(row, "second_attribute_id")?,
                category: column(row, "category")?,
                detail: column(row, "detail")?,
            },
            options: column(row, "options")?,
            judges: column(row, "judges")?,
            stop_rule: column(row, "stop_rule")?,
            withdrawn: column(row, "withdrawn")?,
        })
    }
}

/// In the order they were added.
pub async fn list(conn: &mut Conn, study: StudyId, question: Question) -> Result<Vec<Task>> {
    sql(format!(
        "SELECT {TASK} FROM tasks t WHERE study_id = $1 AND question = $2 ORDER BY id"
    ))
    .bind(study)
    .bind(question)
    .all(conn)
    .await
}

pub async fn by_ids(conn: &mut Conn, ids: &[TaskId]) -> Result<Vec<Task>> {
    sql(format!(
        "SELECT {TASK} FROM tasks t WHERE id = ANY ($1) ORDER BY id"
    ))
    .bind(ids)
    .all(conn)
    .await
}

pub async fn get(conn: &mut Conn, study: StudyId, id: TaskId) -> Result<Option<Task>> {
    sql(format!(
        "SELECT {TASK} FROM tasks t WHERE study_id = $1 AND id = $2"
    ))
    .bind(study)
    .bind(id)
    .optional(conn)
    .await
}

pub async fn find(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    subject: &Subject,
) -> Result<Option<Task>> {
    sql(format!("SELECT {TASK} FROM tasks t WHERE study_id = $1 AND question = $2
           AND coalesce(left_image, 0) = coalesce($3, 0) AND coalesce(right_image, 0) = coalesce($4, 0)
           AND (attribute_id, second_attribute_id, category, detail) IS NOT DISTINCT FROM ($5, $6, $7, $8)"))
    .bind(study).bind(question).bind(subject.left).bind(subject.right).bind(subject.attribute)
    .bind(subject.second_attribute).bind(&subject.category).bind(&subject.detail).optional(conn).await
}

/// The first few tasks of each of these questions.
pub async fn first_of(
    conn: &mut Conn,
    study: StudyId,
    questions: &[Question],
    each: i64,
) -> Result<Vec<Task>> {
    sql(format!(
        "SELECT {TASK} FROM unnest($2) AS asked (question), LATERAL (
             SELECT {TASK} FROM tasks t WHERE study_id = $1 AND question = asked.question
               AND judges > 0 AND NOT withdrawn ORDER BY id LIMIT $3) t"
    ))
    .bind(study)
    .bind(questions)
    .bind(each)
    .all(conn)
    .await
}

/// Adds the tasks, with their places, in this order. One that the study has already is left out.
pub async fn insert(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    tasks: &[NewTask],
) -> Result<Vec<TaskId>> {
    let mut ids = Vec::with_capacity(tasks.len());
    for chunk in tasks.chunks(10_000) {
        let rows = chunk.iter().map(|NewTask { subject: s, options, judges }| {
            json!({ "l": s.left, "r": s.right, "a": s.attribute, "b": s.second_attribute,
                    "category": s.category, "detail": s.detail, "options": options, "judges": judges })
        });
        let added = sql("INSERT INTO tasks (study_id, question, left_image, right_image, attribute_id,
                                second_attribute_id, category, detail, options, judges)
             SELECT $1, $2, * FROM jsonb_to_recordset($3) AS new (
                 l bigint, r bigint, a bigint, b bigint, category text, detail jsonb, options text[], judges int)
             ON CONFLICT DO NOTHING RETURNING id")
        .bind(study).bind(question).bind(serde_json::Value::from_iter(rows));
        ids.extend(added.all::<TaskId>(conn).await?);
    }
    Ok(ids)
}

/// Gives the study's early-stopping rule to the tasks that have no answer yet, except for a share
/// picked by a hash of their id. Started tasks keep theirs, or the share would not be a fair sample.
/// It looks at the tasks from `first` on, and needs the collection lock unless those are all new.
pub async fn apply_stop_rule(
    conn: &mut Conn,
    study: StudyId,
    settings: &Settings,
    first: Option<TaskId>,
) -> Result<usize> {
    sql("WITH wanted AS (
             SELECT id, CASE WHEN ('x' || left(md5(id::text), 7))::bit(28)::int / 2.0 ^ 28 >= $3 THEN $2 END AS rule
             FROM tasks t WHERE study_id = $1 AND id >= coalesce($4, 0) AND cardinality(options) > 0
               AND NOT EXISTS (SELECT FROM answers WHERE task_id = t.id AND role = 'work'))
         UPDATE tasks t SET stop_rule = w.rule FROM wanted w
         WHERE t.id = w.id AND t.stop_rule IS DISTINCT FROM w.rule")
    .bind(study).bind(settings.early_stopping).bind(settings.full_share).bind(first).execute(conn).await
}

/// Gives new options to the prominence tasks that nobody has been shown or has answered.
/// Without the collection lock, a lease in flight would show the old options.
pub async fn reword_unseen(conn: &mut Conn, study: StudyId, options: &[String]) -> Result<usize> {
    sql(
        "UPDATE tasks t SET options = $2 WHERE study_id = $1 AND question = 'prominence'
           AND NOT EXISTS (SELECT FROM showings WHERE task_id = t.id)
           AND NOT EXISTS (SELECT FROM examples WHERE task_id = t.id)
           AND NOT EXISTS (SELECT FROM answers WHERE task_id = t.id)",
    )
    .bind(study)
    .bind(options)
    .execute(conn)
    .await
}

/// Marks the tasks whose image is withdrawn or attribute retired, and returns those that changed.
/// It needs the collection lock.
pub async fn refresh_withdrawn(conn: &mut Conn, study: StudyId) -> Result<Vec<TaskId>> {
    sql("WITH gone AS (SELECT ARRAY(SELECT id FROM images WHERE study_id = $1 AND withdrawn) AS images,
                              ARRAY(SELECT id FROM attributes WHERE study_id = $1 AND retired) AS attributes)
         UPDATE tasks SET withdrawn = NOT withdrawn FROM gone
         WHERE study_id = $1 AND withdrawn <> (ARRAY[left_image, right_image] && gone.images
                                               OR ARRAY[attribute_id, second_attribute_id] && gone.attributes)
         RETURNING id")
    .bind(study).all(conn).await
}
