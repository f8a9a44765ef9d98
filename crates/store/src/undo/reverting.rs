//! The steps of undoing an import. They need the study's lock and its collection lock.

use std::collections::BTreeSet;

use domain::ids::{ChangeId, StudyId, TaskId, WorkerId};
use domain::worker::{IMPORT_PLATFORM, Source};

use super::{Changed, IdRange, Verdict};
use crate::bulk::mturk::{ChangedAnswer, Review};
use crate::prelude::*;
use crate::schema::{
    answers, mturk_reviews, places, release_workers, replaced_features, replaced_scores,
    undoable_changes as changes, workers,
};

/// Returns each deleted answer's task. Those that stay must be settled.
pub async fn delete_imported_answers(
    tx: &mut Conn,
    study: StudyId,
    ids: IdRange,
) -> Result<Vec<TaskId>> {
    let own_workers = workers::table
        .filter(workers::study_id.eq(study))
        .select(workers::id);
    let imported: Vec<(i64, TaskId)> = answers::table
        .filter(answers::id.between(ids.after + 1, ids.until))
        .filter(answers::assignment_id.is_null())
        .filter(answers::worker_id.eq_any(own_workers))
        .order(answers::id)
        .select((answers::id, answers::task_id))
        .load(tx)
        .await?;
    diesel::select(functions::allow_rewriting(true))
        .execute(tx)
        .await?;
    for chunk in imported.chunks(ROWS_AT_ONCE) {
        let (ids, tasks): (Vec<i64>, BTreeSet<TaskId>) = chunk.iter().copied().unzip();
        diesel::delete(places::table)
            .filter(places::task_id.eq_any(tasks))
            .filter(places::answer_id.eq_any(&ids))
            .execute(tx)
            .await?;
        diesel::delete(answers::table)
            .filter(answers::id.eq_any(&ids))
            .execute(tx)
            .await?;
    }
    diesel::select(functions::allow_rewriting(false))
        .execute(tx)
        .await?;
    Ok(imported.into_iter().map(|(_, task)| task).collect())
}

/// The workers of files who have no answer left. One who was erased or excluded stays so in later
/// imports, and one who is in a release must still be erasable, so those stay.
pub async fn delete_idle_workers(tx: &mut Conn, study: StudyId) -> Result<usize> {
    Ok(diesel::delete(workers::table)
        .filter(workers::study_id.eq(study))
        .filter(workers::platform.eq(IMPORT_PLATFORM))
        .filter(workers::erased_at.is_null())
        .filter(workers::excluded_at.is_null())
        .filter(not(exists(
            answers::table.filter(answers::worker_id.eq(workers::id)),
        )))
        .filter(not(exists(
            release_workers::table.filter(release_workers::worker_id.eq(workers::id)),
        )))
        .execute(tx)
        .await?)
}

pub async fn set_source(tx: &mut Conn, ids: &[WorkerId], source: Source) -> Result<usize> {
    Ok(diesel::update(workers::table)
        .filter(workers::id.eq_any(ids))
        .set(workers::source.eq(source))
        .execute(tx)
        .await?)
}

/// Returns the answers whose rejection this changes. Their tasks must be settled.
pub async fn restore_reviews(
    tx: &mut Conn,
    study: StudyId,
    changed: &[Changed<String, Verdict>],
) -> Result<Vec<ChangedAnswer>> {
    diesel::delete(mturk_reviews::table)
        .filter(mturk_reviews::study_id.eq(study))
        .filter(mturk_reviews::key.eq_any(changed.iter().map(|review| &review.key)))
        .execute(tx)
        .await?;
    let earlier = Vec::from_iter(changed.iter().filter_map(|review| {
        let Verdict { status, answers } = review.before.clone()?;
        Some(Review {
            key: review.key.clone(),
            status,
            answers,
        })
    }));
    crate::bulk::mturk::put_reviews(tx, study, &Vec::from_iter(&earlier)).await?;
    crate::bulk::mturk::apply_reviews(tx, study).await
}

/// The newest change since this one that replaced features, if this one did, or likewise scores.
pub async fn later_numbers(
    conn: &mut Conn,
    study: StudyId,
    id: ChangeId,
) -> Result<Option<ChangeId>> {
    let has_features =
        exists(replaced_features::table.filter(replaced_features::change_id.eq(changes::id)));
    let has_scores =
        exists(replaced_scores::table.filter(replaced_scores::change_id.eq(changes::id)));
    let since: Vec<(ChangeId, bool, bool)> = changes::table
        .filter(changes::study_id.eq(study))
        .filter(changes::id.ge(id))
        .order(changes::id)
        .select((changes::id, has_features, has_scores))
        .load(conn)
        .await?;
    let [(_, features, scores), later @ ..] = &since[..] else {
        return Ok(None);
    };
    let is_alike = |other: &&(ChangeId, bool, bool)| *features && other.1 || *scores && other.2;
    Ok(later.iter().rfind(is_alike).map(|other| other.0))
}

/// How many of a change's features or scores there were none of before, and how many replaced others.
#[derive(Queryable)]
pub struct NumberCounts {
    pub added: i64,
    pub replaced: i64,
}

/// Returns the counts of features and of scores.
pub async fn restore_numbers(tx: &mut Conn, id: ChangeId) -> Result<[NumberCounts; 2]> {
    let features = replaced_features::table
        .filter(replaced_features::change_id.eq(id))
        .select((
            count_star() - count(replaced_features::vector),
            count(replaced_features::vector),
        ));
    let scores = replaced_scores::table
        .filter(replaced_scores::change_id.eq(id))
        .select((
            count_star() - count(replaced_scores::score),
            count(replaced_scores::score),
        ));
    let counts = [features.get_result(tx).await?, scores.get_result(tx).await?];
    diesel::select(functions::restore_numbers(id))
        .execute(tx)
        .await?;
    Ok(counts)
}
