//! Imports and samplings, each with what it takes to undo it.

mod recording;
pub mod reverting;

use chrono::{DateTime, Utc};
use domain::ids::{AttributeId, ChangeId, ImageId, StudyId, WorkerId};
use domain::mturk::Status;
use domain::worker::Source;
pub use recording::{Recording, State};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::StoreError;
use crate::prelude::*;
use crate::schema::{audit_log, undoable_changes as changes};

#[derive(Clone, Debug, Queryable)]
pub struct Change {
    pub id: ChangeId,
    /// These four are its entry in the audit log.
    pub at: DateTime<Utc>,
    pub actor: String,
    pub action: String,
    pub detail: Value,
    pub undone_at: Option<DateTime<Utc>>,
    /// It added those of the study's tasks.
    pub tasks: IdRange,
    /// It added those of the study's imported answers.
    pub answers: IdRange,
}

#[derive(Clone, Copy, Debug, Queryable)]
pub struct IdRange {
    pub after: i64,
    pub until: i64,
}

/// The small values that a change overwrote. It is stored as JSON, so its fields keep their names.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Replaced {
    pub images: Vec<Changed<ImageId, ImageLabels>>,
    pub attributes: Vec<Changed<AttributeId, AttributeWords>>,
    pub sources: Vec<Changed<WorkerId, Source>>,
    pub reviews: Vec<Changed<String, Verdict>>,
}

#[derive(Serialize, Deserialize)]
pub struct Changed<K, V> {
    pub key: K,
    /// `None` if the change added it.
    pub before: Option<V>,
    pub after: V,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, Queryable)]
pub struct ImageLabels {
    pub fold: i32,
    pub group: Option<String>,
    pub category: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, Queryable)]
pub struct AttributeWords {
    pub label: String,
    pub help: String,
    pub retired: bool,
    pub more: Option<String>,
    pub less: Option<String>,
}

/// MTurk's review of one assignment.
#[derive(Clone, PartialEq, Serialize, Deserialize, Queryable)]
pub struct Verdict {
    pub status: Status,
    pub answers: Vec<i64>,
}

/// Newest first.
pub async fn list(conn: &mut Conn, study: StudyId) -> Result<Vec<Change>> {
    let mut all: Vec<Change> = changes::table
        .inner_join(audit_log::table)
        .filter(changes::study_id.eq(study))
        .order(changes::id.desc())
        .select((
            changes::id,
            audit_log::at,
            audit_log::actor,
            audit_log::action,
            audit_log::detail,
            changes::undone_at,
            (changes::tasks_after, changes::tasks_until),
            (changes::answers_after, changes::answers_until),
        ))
        .load(conn)
        .await?;
    // A restored backup gives out again the ids of the newest deleted rows. Those are the later change's.
    let (mut tasks, mut answers) = (i64::MAX, i64::MAX);
    for change in &mut all {
        change.tasks.until = change.tasks.until.min(tasks);
        change.answers.until = change.answers.until.min(answers);
        (tasks, answers) = (
            tasks.min(change.tasks.after),
            answers.min(change.answers.after),
        );
    }
    Ok(all)
}

pub async fn replaced(conn: &mut Conn, id: ChangeId) -> Result<Replaced> {
    let stored = changes::table
        .find(id)
        .select(changes::replaced)
        .get_result(conn)
        .await?;
    serde_json::from_value(stored)
        .map_err(|error| StoreError::Failed(format!("change {id} cannot be read: {error}")))
}

pub async fn mark_undone(tx: &mut Conn, id: ChangeId) -> Result<usize> {
    Ok(diesel::update(changes::table.find(id))
        .set(changes::undone_at.eq(now))
        .execute(tx)
        .await?)
}
