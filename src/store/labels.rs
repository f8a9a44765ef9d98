//! What models learn from, besides the images themselves.

use super::sql::{from_row, sql};
use super::{Conn, Result};
use crate::domain::ids::{AttributeId, ImageId, StudyId};
use crate::domain::question::Question;

/// How many counted answers of one value a task has.
#[derive(Clone, Debug)]
pub struct Tally {
    pub question: Question,
    pub left_image: Option<ImageId>,
    pub right_image: Option<ImageId>,
    pub attribute_id: Option<AttributeId>,
    pub second_attribute_id: Option<AttributeId>,
    pub category: Option<String>,
    pub value: String,
    pub answers: i32,
}

from_row!(Tally {
    question,
    left_image,
    right_image,
    attribute_id,
    second_attribute_id,
    category,
    value,
    answers
});

pub async fn tallies(
    conn: &mut Conn,
    study: StudyId,
    questions: &[Question],
) -> Result<Vec<Tally>> {
    sql("SELECT t.question, left_image, right_image, attribute_id, second_attribute_id, category, value, answers
         FROM (SELECT task_id, value, count(*)::integer AS answers FROM counted_answers
               WHERE study_id = $1 AND question = ANY ($2) GROUP BY task_id, value) counts
         JOIN tasks t ON t.id = counts.task_id")
    .bind(study).bind(questions).all(conn).await
}

pub async fn imported_scores(
    conn: &mut Conn,
    images: &[ImageId],
) -> Result<Vec<(ImageId, AttributeId, f64)>> {
    sql("SELECT image_id, attribute_id, score FROM imported_scores WHERE image_id = ANY ($1)")
        .bind(images)
        .all(conn)
        .await
}
