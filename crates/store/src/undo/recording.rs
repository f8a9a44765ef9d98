//! Finding what an import or a sampling changes, by comparing the study before and after it.
//!
//! Invariant: it holds the study's lock, so whatever differs is its own doing.

use std::collections::BTreeMap;

use diesel::dsl::max;
use domain::ids::{AttributeId, ChangeId, ImageId, StudyId, WorkerId};
use domain::worker::{IMPORT_PLATFORM, Source};
use serde_json::{Value, json};

use super::{AttributeWords, Changed, ImageLabels, Replaced, Verdict};
use crate::prelude::*;
use crate::schema::{
    answers, attributes, images, mturk_reviews, tasks, undoable_changes as changes, workers,
};

pub struct Recording {
    pub id: ChangeId,
    study: StudyId,
    before: State,
}

impl Recording {
    pub async fn begin(tx: &mut Conn, study: StudyId) -> Result<Self> {
        let insertion = insert_into(changes::table).values(changes::study_id.eq(study));
        Ok(Self {
            id: insertion.returning(changes::id).get_result(tx).await?,
            study,
            before: State::read(tx, study).await?,
        })
    }

    /// Also writes the change's entry in the audit log.
    pub async fn finish(
        self,
        tx: &mut Conn,
        actor: &str,
        action: &str,
        detail: Value,
    ) -> Result<ChangeId> {
        let entry = crate::audit::insert(tx, Some(self.study), actor, action, detail).await?;
        let (before, after) = (self.before, State::read(tx, self.study).await?);
        let mut replaced = Replaced {
            images: differences(before.images, after.images),
            attributes: differences(before.attributes, after.attributes),
            sources: differences(before.sources, after.sources),
            reviews: differences(before.reviews, after.reviews),
        };
        // A new worker goes when their answers do.
        replaced.sources.retain(|source| source.before.is_some());
        diesel::update(changes::table.find(self.id))
            .set((
                changes::log_id.eq(entry),
                changes::tasks_after.eq(before.last_task),
                changes::tasks_until.eq(after.last_task),
                changes::answers_after.eq(before.last_answer),
                changes::answers_until.eq(after.last_answer),
                changes::replaced.eq(json!(replaced)),
            ))
            .execute(tx)
            .await?;
        diesel::select(functions::forget_unchanged_numbers(self.id))
            .execute(tx)
            .await?;
        Ok(self.id)
    }
}

/// What an import can change, but for features and scores, which it keeps itself.
pub struct State {
    /// Of any study.
    last_task: i64,
    last_answer: i64,
    pub images: BTreeMap<ImageId, ImageLabels>,
    pub attributes: BTreeMap<AttributeId, AttributeWords>,
    pub sources: BTreeMap<WorkerId, Source>,
    pub reviews: BTreeMap<String, Verdict>,
}

impl State {
    pub async fn read(conn: &mut Conn, study: StudyId) -> Result<Self> {
        let last_task: Option<i64> = tasks::table.select(max(tasks::id)).get_result(conn).await?;
        let last_answer: Option<i64> = answers::table
            .select(max(answers::id))
            .get_result(conn)
            .await?;
        let images = images::table.filter(images::study_id.eq(study)).select((
            images::id,
            (images::fold, images::group_name, images::category),
        ));
        let words = (
            attributes::label,
            attributes::help,
            attributes::retired,
            attributes::more_phrase,
            attributes::less_phrase,
        );
        let attributes = attributes::table
            .filter(attributes::study_id.eq(study))
            .select((attributes::id, words));
        let sources = workers::table
            .filter(workers::study_id.eq(study))
            .filter(workers::platform.eq(IMPORT_PLATFORM))
            .select((workers::id, workers::source));
        let reviews = mturk_reviews::table
            .filter(mturk_reviews::study_id.eq(study))
            .select((
                mturk_reviews::key,
                (mturk_reviews::status, mturk_reviews::answers),
            ));
        Ok(Self {
            last_task: last_task.unwrap_or(0),
            last_answer: last_answer.unwrap_or(0),
            images: BTreeMap::from_iter(images.load::<(ImageId, ImageLabels)>(conn).await?),
            attributes: BTreeMap::from_iter(
                attributes
                    .load::<(AttributeId, AttributeWords)>(conn)
                    .await?,
            ),
            sources: BTreeMap::from_iter(sources.load::<(WorkerId, Source)>(conn).await?),
            reviews: BTreeMap::from_iter(reviews.load::<(String, Verdict)>(conn).await?),
        })
    }
}

fn differences<K: Ord, V: PartialEq>(
    mut before: BTreeMap<K, V>,
    after: BTreeMap<K, V>,
) -> Vec<Changed<K, V>> {
    let all = after.into_iter().map(|(key, after)| Changed {
        before: before.remove(&key),
        key,
        after,
    });
    all.filter(|changed| changed.before.as_ref() != Some(&changed.after))
        .collect()
}
