//! What an export's tables read: the `exported_` views, and nothing else. Large results are handed
//! over a row at a time.

use super::sql::{FromRow, column_at, select, sql};
use super::types::Row;
use super::{Conn, Result};
use crate::domain::ids::{ImageId, StudyId, WorkerId};
use crate::domain::image::Image;
use crate::domain::question::Question;
use crate::domain::task::Subject;
use crate::domain::vocabulary::{Attribute, Vocabulary};
use crate::domain::worker::Source;

/// A task with its counted answers, which may be none.
pub struct AnsweredTask {
    pub subject: Subject,
    pub judges: i32,
    pub workers: Vec<WorkerId>,
    pub values: Vec<String>,
    /// Neither is known of an imported answer.
    pub swapped: Vec<Option<bool>>,
    pub elapsed_ms: Vec<Option<i32>>,
}

impl FromRow for AnsweredTask {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            subject: Subject {
                left: column_at(row, 0)?,
                right: column_at(row, 1)?,
                attribute: column_at(row, 2)?,
                second_attribute: column_at(row, 3)?,
                category: column_at(row, 4)?,
                detail: column_at(row, 5)?,
            },
            judges: column_at(row, 6)?,
            workers: column_at::<Option<_>>(row, 7)?.unwrap_or_default(),
            values: column_at::<Option<_>>(row, 8)?.unwrap_or_default(),
            swapped: column_at::<Option<_>>(row, 9)?.unwrap_or_default(),
            elapsed_ms: column_at::<Option<_>>(row, 10)?.unwrap_or_default(),
        })
    }
}

/// In the order they were added. Each task is looked up on its own, so that nothing large is sorted.
pub async fn tasks(
    conn: &mut Conn,
    study: StudyId,
    question: Question,
    visit: impl FnMut(AnsweredTask) + Send,
) -> Result<()> {
    // Compiling this query would take longer than running it.
    conn.run("SET LOCAL jit = off").await?;
    let query = sql("SELECT left_image, right_image, attribute_id, second_attribute_id, category, detail, judges,
                given.workers, given.answers, given.swapped, given.elapsed_ms
         FROM (SELECT id, left_image, right_image, attribute_id, second_attribute_id, category, detail, judges
               FROM exported_tasks WHERE study_id = $1 AND question = $2 ORDER BY id) t, LATERAL (
             SELECT array_agg(worker_id) AS workers, array_agg(value) AS answers,
                    array_agg(swapped) AS swapped, array_agg(elapsed_ms) AS elapsed_ms
             FROM (SELECT worker_id, value, swapped, elapsed_ms FROM exported_answers WHERE task_id = t.id ORDER BY slot) a) given
         ORDER BY t.id");
    query.bind(study).bind(question).stream(conn, visit).await
}

/// Every task's two images, and whether it asks for prominence votes.
pub async fn pairs(conn: &mut Conn, study: StudyId) -> Result<Vec<(ImageId, ImageId, bool)>> {
    sql(
        "SELECT left_image, right_image, question = 'prominence' FROM exported_tasks
         WHERE study_id = $1 AND right_image IS NOT NULL AND judges > 0 ORDER BY id",
    )
    .bind(study)
    .all(conn)
    .await
}

pub async fn vocabulary(conn: &mut Conn, study: StudyId) -> Result<Vocabulary> {
    let query = select::<Attribute>("FROM exported_attributes WHERE study_id = $1 ORDER BY id");
    Ok(Vocabulary(query.bind(study).all(conn).await?))
}

pub async fn images(conn: &mut Conn, study: StudyId) -> Result<Vec<Image>> {
    let query = select::<Image>("FROM exported_images WHERE study_id = $1 ORDER BY id");
    query.bind(study).all(conn).await
}

/// With their pseudonyms.
pub async fn workers(conn: &mut Conn, study: StudyId) -> Result<Vec<(WorkerId, String, Source)>> {
    let query = sql("SELECT id, pseudonym, source FROM exported_workers WHERE study_id = $1");
    query.bind(study).all(conn).await
}

pub async fn features(
    conn: &mut Conn,
    study: StudyId,
    visit: impl FnMut((String, Vec<f64>)) + Send,
) -> Result<()> {
    let query = sql(
        "SELECT i.name, f.vector FROM exported_features f JOIN exported_images i ON i.id = f.image_id
         WHERE i.study_id = $1 ORDER BY i.id",
    );
    query.bind(study).stream(conn, visit).await
}

/// Each scored image, with a value for every attribute in the vocabulary's order.
pub async fn scores(
    conn: &mut Conn,
    study: StudyId,
    visit: impl FnMut((String, Vec<Option<f64>>)) + Send,
) -> Result<()> {
    let query = sql("SELECT i.name, array_agg(s.score ORDER BY a.id)
         FROM exported_images i JOIN exported_attributes a USING (study_id)
         LEFT JOIN exported_scores s ON s.image_id = i.id AND s.attribute_id = a.id
         WHERE i.study_id = $1 AND i.id IN (SELECT image_id FROM exported_scores)
         GROUP BY i.id, i.name ORDER BY i.id");
    query.bind(study).stream(conn, visit).await
}
