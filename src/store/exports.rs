//! What an export reads. Large results are handed over a row at a time.

use serde_json::Value;

use super::sql::{FromRow, Sql, from_row, sql};
use super::{Conn, Result};
use crate::domain::ids::{StudyId, TaskId};
use crate::domain::question::Question;
use crate::domain::worker::Source;

/// A counted answer, with names in place of ids. What its question does not use is empty.
pub struct ExportedAnswer {
    pub task_id: TaskId,
    pub left_image: Option<String>,
    pub right_image: Option<String>,
    pub attribute: Option<String>,
    pub second_attribute: Option<String>,
    pub category: Option<String>,
    pub detail: Option<Value>,
    pub pseudonym: String,
    pub source: Source,
    pub value: String,
    /// Neither is known of an imported answer.
    pub swapped: Option<bool>,
    pub elapsed_ms: Option<i32>,
}

from_row!(ExportedAnswer {
    task_id,
    left_image,
    right_image,
    attribute,
    second_attribute,
    category,
    detail,
    pseudonym,
    source,
    value,
    swapped,
    elapsed_ms
});

/// By task, and then in the order they were given.
pub async fn answers(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    visit: impl FnMut(ExportedAnswer) + Send,
) -> Result<()> {
    let query = sql(
        "SELECT * FROM exported_answers WHERE study_id = $1 AND question = $2 ORDER BY task_id, id",
    );
    stream(query.bind(study).bind(question), conn, visit).await
}

/// The pairs that prominence votes were asked for, voted on or not.
pub async fn pairs(
    conn: &mut Conn,
    study: StudyId,
    visit: impl FnMut((String, String)) + Send,
) -> Result<()> {
    let query = sql("SELECT l.name, r.name FROM tasks t
         JOIN images l ON l.id = t.left_image JOIN images r ON r.id = t.right_image
         WHERE t.study_id = $1 AND t.question = 'prominence' AND t.judges > 0 ORDER BY t.id");
    stream(query.bind(study), conn, visit).await
}

pub async fn features(
    conn: &mut Conn,
    study: StudyId,
    visit: impl FnMut((String, Vec<f64>)) + Send,
) -> Result<()> {
    let query = sql(
        "SELECT i.name, f.vector FROM imported_features f JOIN images i ON i.id = f.image_id
         WHERE i.study_id = $1 ORDER BY i.id",
    );
    stream(query.bind(study), conn, visit).await
}

/// Each scored image, with a value for every attribute in the vocabulary's order.
pub async fn scores(
    conn: &mut Conn,
    study: StudyId,
    visit: impl FnMut((String, Vec<Option<f64>>)) + Send,
) -> Result<()> {
    let query = sql("SELECT i.name, array_agg(s.score ORDER BY a.id)
         FROM images i JOIN attributes a USING (study_id)
         LEFT JOIN imported_scores s ON s.image_id = i.id AND s.attribute_id = a.id
         WHERE i.study_id = $1 GROUP BY i.id HAVING count(s.score) > 0 ORDER BY i.id");
    stream(query.bind(study), conn, visit).await
}

async fn stream<T: FromRow>(
    query: Sql,
    conn: &mut Conn,
    mut visit: impl FnMut(T) + Send,
) -> Result<()> {
    query
        .each(conn, &mut |row| T::from_row(row).map(&mut visit))
        .await
}
