//! Deleting tasks, images, attributes and studies. All of it needs the study's lock and its collection lock.
//!
//! Invariant: foreign keys refuse to let a task go that has an answer.

use domain::ids::{AttributeId, ImageId, StudyId, TaskId};
use domain::question::Question;

use crate::prelude::*;
use crate::schema::{
    answers, assignments, attributes, examples, images, imported_features, imported_scores,
    montages, places, replaced_features, replaced_scores, reports, showings, tasks,
};
use crate::undo::IdRange;

/// Which of a study's tasks are meant.
#[derive(Clone, Copy)]
pub enum Among<'a> {
    /// Those that ask for judges.
    Question(Question),
    Added(IdRange),
    Showing(&'a [ImageId]),
    About(AttributeId),
    /// Those that have this attribute among their options.
    Offering(&'a str),
}

/// What depends on a task.
#[derive(Clone, Copy, Queryable)]
pub struct TaskUse {
    pub id: TaskId,
    /// Counted or not, imported or not.
    pub answered: bool,
    pub answered_on_our_page: bool,
    /// It is in a batch whose lease runs.
    pub held: bool,
    /// Or practice.
    pub gold: bool,
}

impl TaskUse {
    pub fn is_taken(&self) -> bool {
        self.answered || self.held
    }
}

/// Oldest first.
pub async fn task_uses(conn: &mut Conn, study: StudyId, among: Among<'_>) -> Result<Vec<TaskUse>> {
    let its_answers = answers::table.filter(answers::task_id.eq(tasks::id));
    let leases = showings::table
        .inner_join(assignments::table)
        .filter(showings::task_id.eq(tasks::id))
        .filter(not(assignments::released));
    let all = tasks::table
        .filter(tasks::study_id.eq(study))
        .order(tasks::id)
        .select((
            tasks::id,
            exists(its_answers),
            exists(its_answers.filter(answers::assignment_id.is_not_null())),
            exists(leases),
            exists(examples::table.filter(examples::task_id.eq(tasks::id))),
        ))
        .into_boxed();
    let query = match among {
        Among::Question(question) => all
            .filter(tasks::question.eq(question))
            .filter(tasks::judges.gt(0)),
        Among::Added(ids) => all.filter(tasks::id.between(ids.after + 1, ids.until)),
        Among::Showing(ids) => {
            let in_montages = montages::table
                .filter(montages::images.overlaps_with(ids))
                .select(montages::task_id);
            all.filter(
                tasks::left_image
                    .assume_not_null()
                    .eq_any(ids)
                    .or(tasks::right_image.assume_not_null().eq_any(ids))
                    .or(tasks::id.eq_any(in_montages)),
            )
        }
        Among::About(id) => all.filter(
            tasks::attribute_id
                .eq(id)
                .or(tasks::second_attribute_id.eq(id)),
        ),
        Among::Offering(name) => all
            .filter(tasks::question.eq_any(Question::offering_vocabulary()))
            .filter(tasks::options.contains(vec![name])),
    };
    Ok(query.load(conn).await?)
}

/// With their showings in abandoned batches. Returns how many open reports of images went with those.
pub async fn delete_tasks(tx: &mut Conn, ids: &[TaskId]) -> Result<i64> {
    let reports = remove_showings(tx, ids).await?;
    for ids in ids.chunks(ROWS_AT_ONCE) {
        diesel::delete(places::table)
            .filter(places::task_id.eq_any(ids))
            .execute(tx)
            .await?;
        diesel::delete(examples::table)
            .filter(examples::task_id.eq_any(ids))
            .execute(tx)
            .await?;
        diesel::delete(montages::table)
            .filter(montages::task_id.eq_any(ids))
            .execute(tx)
            .await?;
        diesel::delete(tasks::table)
            .filter(tasks::id.eq_any(ids))
            .execute(tx)
            .await?;
    }
    Ok(reports)
}

/// A late answer to one is then refused. Returns how many open reports of images went with them.
pub async fn remove_showings(tx: &mut Conn, tasks: &[TaskId]) -> Result<i64> {
    let open = reports::table
        .filter(reports::task_id.eq_any(tasks))
        .filter(reports::resolved_at.is_null());
    let reports = open.count().get_result(tx).await?;
    diesel::select(functions::remove_showings(tasks))
        .execute(tx)
        .await?;
    Ok(reports)
}

/// The images' imported features and scores, and the earlier ones that an undo would bring back. Returns how many images had features, and how many scores there were.
pub async fn delete_numbers(tx: &mut Conn, ids: &[ImageId]) -> Result<(usize, usize)> {
    diesel::delete(replaced_features::table)
        .filter(replaced_features::image_id.eq_any(ids))
        .execute(tx)
        .await?;
    diesel::delete(replaced_scores::table)
        .filter(replaced_scores::image_id.eq_any(ids))
        .execute(tx)
        .await?;
    let features =
        diesel::delete(imported_features::table).filter(imported_features::image_id.eq_any(ids));
    let scores =
        diesel::delete(imported_scores::table).filter(imported_scores::image_id.eq_any(ids));
    Ok((features.execute(tx).await?, scores.execute(tx).await?))
}

/// Once their tasks and numbers are gone.
pub async fn delete_images(tx: &mut Conn, ids: &[ImageId]) -> Result<usize> {
    Ok(diesel::delete(images::table)
        .filter(images::id.eq_any(ids))
        .execute(tx)
        .await?)
}

/// Once no task is about it. Returns how many imported scores went with it.
pub async fn delete_attribute(tx: &mut Conn, id: AttributeId) -> Result<usize> {
    let scores =
        diesel::delete(imported_scores::table).filter(imported_scores::attribute_id.eq(id));
    let scores = scores.execute(tx).await?;
    diesel::delete(attributes::table.find(id))
        .execute(tx)
        .await?;
    Ok(scores)
}

pub async fn remove_option(tx: &mut Conn, tasks: &[TaskId], name: &str) -> Result<()> {
    diesel::select(functions::remove_option(tasks, name))
        .execute(tx)
        .await?;
    Ok(())
}

pub async fn delete_study(tx: &mut Conn, study: StudyId) -> Result<()> {
    diesel::select(functions::delete_study(study))
        .execute(tx)
        .await?;
    Ok(())
}
