//! Tasks. Invariant: what a task shows changes only until someone has seen it.

use diesel::dsl::auto_type;
use domain::ids::{AttributeId, ImageId, StudyId, TaskId};
use domain::question::Question;
use domain::settings::{Settings, StopRule};
use domain::task::{NewTask, Subject, Task};
use serde_json::{Value, json};
use sql_types::{BigInt, Double, Jsonb, Nullable, Text};

use crate::prelude::*;
use crate::schema::{answers, examples, montages, showings, tasks};

#[derive(Clone, Queryable, QueryableByName, Selectable)]
#[diesel(table_name = tasks)]
pub(crate) struct SubjectRow {
    left_image: Option<ImageId>,
    right_image: Option<ImageId>,
    attribute_id: Option<AttributeId>,
    second_attribute_id: Option<AttributeId>,
    category: Option<String>,
    detail: Option<Value>,
}

#[derive(Queryable, Selectable)]
#[diesel(table_name = tasks)]
pub(crate) struct TaskRow {
    id: TaskId,
    question: Question,
    #[diesel(embed)]
    subject: SubjectRow,
    #[diesel(select_expression = montage())]
    montage: Option<Vec<ImageId>>,
    options: Vec<String>,
    judges: i32,
    stop_rule: Option<StopRule>,
    withdrawn: bool,
}

#[auto_type]
pub(crate) fn montage() -> _ {
    montages::table
        .filter(montages::task_id.eq(tasks::id))
        .select(montages::images)
        .single_value()
}

impl From<SubjectRow> for Subject {
    fn from(row: SubjectRow) -> Self {
        Self {
            left: row.left_image,
            right: row.right_image,
            attribute: row.attribute_id,
            second_attribute: row.second_attribute_id,
            category: row.category,
            detail: row.detail,
        }
    }
}

impl From<TaskRow> for Task {
    fn from(row: TaskRow) -> Self {
        Self {
            id: row.id,
            question: row.question,
            subject: row.subject.into(),
            montage: row.montage.unwrap_or_default(),
            options: row.options,
            judges: row.judges,
            stop_rule: row.stop_rule,
            withdrawn: row.withdrawn,
        }
    }
}

#[derive(QueryableByName)]
#[diesel(table_name = tasks)]
struct IdRow {
    id: TaskId,
}

impl From<IdRow> for TaskId {
    fn from(row: IdRow) -> Self {
        row.id
    }
}

/// In the order they were added.
pub async fn list(conn: &mut Conn, study: StudyId, question: Question) -> Result<Vec<Task>> {
    let query = tasks::table
        .filter(tasks::study_id.eq(study))
        .filter(tasks::question.eq(question))
        .order(tasks::id)
        .select(TaskRow::as_select());
    Ok(from_rows(query.load(conn).await?))
}

/// In the order they were added.
pub async fn by_ids(conn: &mut Conn, ids: &[TaskId]) -> Result<Vec<Task>> {
    let query = tasks::table
        .filter(tasks::id.eq_any(ids))
        .order(tasks::id)
        .select(TaskRow::as_select());
    Ok(from_rows(query.load(conn).await?))
}

pub async fn get(conn: &mut Conn, study: StudyId, id: TaskId) -> Result<Option<Task>> {
    let query = tasks::table
        .find(id)
        .filter(tasks::study_id.eq(study))
        .select(TaskRow::as_select());
    Ok(query.get_result(conn).await.optional()?.map(Into::into))
}

pub async fn find(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    subject: &Subject,
) -> Result<Option<Task>> {
    let query = tasks::table
        .filter(tasks::study_id.eq(study))
        .filter(tasks::question.eq(question))
        // As the index has them.
        .filter(
            functions::coalesce::<BigInt, _, _>(tasks::left_image, 0)
                .eq(subject.left.unwrap_or(ImageId(0))),
        )
        .filter(
            functions::coalesce::<BigInt, _, _>(tasks::right_image, 0)
                .eq(subject.right.unwrap_or(ImageId(0))),
        )
        .filter(tasks::attribute_id.is_not_distinct_from(subject.attribute))
        .filter(tasks::second_attribute_id.is_not_distinct_from(subject.second_attribute))
        .filter(tasks::category.is_not_distinct_from(&subject.category))
        .filter(tasks::detail.is_not_distinct_from(&subject.detail))
        .select(TaskRow::as_select());
    Ok(query.get_result(conn).await.optional()?.map(Into::into))
}

/// The first few tasks of each of these questions.
pub async fn first_of(
    conn: &mut Conn,
    study: StudyId,
    questions: &[Question],
    each: i64,
) -> Result<Vec<Task>> {
    let mut rows = Vec::new();
    for &question in questions {
        let query = tasks::table
            .filter(tasks::study_id.eq(study))
            .filter(tasks::question.eq(question))
            .filter(tasks::judges.gt(0))
            .filter(not(tasks::withdrawn))
            .order(tasks::id)
            .limit(each)
            .select(TaskRow::as_select());
        rows.extend(query.load(conn).await?);
    }
    Ok(from_rows(rows))
}

/// Adds the tasks, with their places, in this order. One that the study has already is left out.
pub async fn insert(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    tasks: &[NewTask],
) -> Result<Vec<TaskId>> {
    let as_json = |task: &NewTask| {
        let subject = &task.subject;
        json!({
            "left_image": subject.left,
            "right_image": subject.right,
            "attribute_id": subject.attribute,
            "second_attribute_id": subject.second_attribute,
            "category": subject.category,
            "detail": subject.detail,
            "options": task.options,
            "judges": task.judges,
            "withdrawn": task.withdrawn,
        })
    };
    let mut added: Vec<IdRow> = Vec::with_capacity(tasks.len());
    for chunk in tasks.chunks(ROWS_AT_ONCE) {
        let insertion = sql_query(include_str!("sql/insert_tasks.sql"))
            .bind::<BigInt, _>(study)
            .bind::<Text, _>(question)
            .bind::<Jsonb, _>(Value::from_iter(chunk.iter().map(as_json)));
        added.extend(insertion.load::<IdRow>(conn).await?);
    }
    Ok(from_rows(added))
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
    Ok(sql_query(include_str!("sql/apply_stop_rule.sql"))
        .bind::<BigInt, _>(study)
        .bind::<Nullable<Text>, _>(settings.early_stopping)
        .bind::<Double, _>(settings.full_share)
        .bind::<Nullable<BigInt>, _>(first)
        .execute(conn)
        .await?)
}

/// Gives new options to the unseen tasks that offer the vocabulary.
/// Without the collection lock, a lease in flight would show the old options.
pub async fn reword_unseen(conn: &mut Conn, study: StudyId, options: &[String]) -> Result<usize> {
    Ok(diesel::update(tasks::table)
        .filter(tasks::study_id.eq(study))
        .filter(tasks::question.eq_any(Question::offering_vocabulary()))
        .filter(not(exists(
            showings::table.filter(showings::task_id.eq(tasks::id)),
        )))
        .filter(not(exists(
            examples::table.filter(examples::task_id.eq(tasks::id)),
        )))
        .filter(not(exists(
            answers::table.filter(answers::task_id.eq(tasks::id)),
        )))
        .set(tasks::options.eq(options))
        .execute(conn)
        .await?)
}

/// Whether any pair, seen or not, has this among its options.
pub async fn any_offers(conn: &mut Conn, study: StudyId, option: &str) -> Result<bool> {
    let offering = tasks::table
        .filter(tasks::study_id.eq(study))
        .filter(tasks::question.eq_any(Question::offering_vocabulary()))
        .filter(tasks::options.contains(vec![option]));
    Ok(diesel::select(exists(offering)).get_result(conn).await?)
}

/// In tasks, gold, showings and answers. Returns how many counted answers chose it. It needs the collection lock.
pub async fn rename_option(
    tx: &mut Conn,
    study: StudyId,
    question: Question,
    old: &str,
    new: &str,
) -> Result<i32> {
    Ok(
        diesel::select(functions::rename_option(study, question, old, new))
            .get_result(tx)
            .await?,
    )
}

/// A task on which more judges have a place keeps that many. Returns how many tasks changed, and how
/// many have more than `wanted`. It needs the collection lock.
pub async fn set_judges(tx: &mut Conn, ids: &[TaskId], wanted: i32) -> Result<(i64, i64)> {
    let (mut changed, mut above) = (0, 0);
    for ids in ids.chunks(ROWS_AT_ONCE) {
        changed += i64::from(
            diesel::select(functions::set_judges(ids, wanted))
                .get_result::<i32>(tx)
                .await?,
        );
        let fuller = tasks::table
            .filter(tasks::id.eq_any(ids))
            .filter(tasks::judges.gt(wanted));
        above += fuller.count().get_result::<i64>(tx).await?;
    }
    Ok((changed, above))
}

/// Follows a change to the study's images or attributes. Unseen tasks get today's montage, and a
/// task that shows a withdrawn image or a retired attribute stops. It needs the collection lock.
/// Returns how many tasks stopped or started again.
pub async fn refresh(conn: &mut Conn, study: StudyId) -> Result<usize> {
    sql_query(include_str!("sql/refresh_montages.sql"))
        .bind::<BigInt, _>(study)
        .execute(conn)
        .await?;
    let marking = sql_query(include_str!("sql/mark_withdrawn_tasks.sql")).bind::<BigInt, _>(study);
    let changed: Vec<TaskId> = from_rows(marking.load::<IdRow>(conn).await?);
    crate::places::settle(conn, &changed).await?;
    Ok(changed.len())
}
