//! What search and descriptions read and write, besides models.

use serde_json::Value;

use super::sql::sql;
use super::{Conn, Result};
use crate::domain::ids::{AttributeId, ImageId, StudyId};

/// The attributes that have wording of their own, with the phrases for more and for less.
pub async fn wordings(
    conn: &mut Conn,
    study: StudyId,
) -> Result<Vec<(AttributeId, String, String)>> {
    sql("SELECT id, more_phrase, less_phrase FROM exported_wordings WHERE study_id = $1")
        .bind(study)
        .all(conn)
        .await
}

pub async fn set_wording(
    conn: &mut Conn,
    attribute: AttributeId,
    phrases: Option<(&str, &str)>,
) -> Result<usize> {
    let (more, less) = phrases.unzip();
    sql("UPDATE attributes SET more_phrase = $2, less_phrase = $3 WHERE id = $1")
        .bind(attribute)
        .bind(more)
        .bind(less)
        .execute(conn)
        .await
}

/// Changes whenever images come or go, or numbers are imported for them.
pub async fn images_version(conn: &mut Conn, study: StudyId) -> Result<String> {
    sql("SELECT concat_ws('-', count(*), sum(hashint8(id)),
                          (SELECT count(*) FROM audit_log WHERE study_id = $1 AND action = 'import'))
         FROM images WHERE study_id = $1 AND NOT withdrawn")
    .bind(study).one(conn).await
}

/// The images without imported features, where those are needed, or without one of these scores.
pub async fn lacking_numbers(
    conn: &mut Conn,
    study: StudyId,
    features: bool,
    scores: &[String],
) -> Result<Vec<ImageId>> {
    sql("SELECT id FROM images i WHERE study_id = $1 AND (
             $2 AND NOT EXISTS (SELECT FROM imported_features WHERE image_id = i.id)
             OR cardinality($3) > 0 AND cardinality($3) > (
                 SELECT count(*) FROM imported_scores s JOIN attributes a ON a.id = s.attribute_id
                 WHERE s.image_id = i.id AND a.name = ANY ($3)))")
    .bind(study)
    .bind(features)
    .bind(scores)
    .all(conn)
    .await
}

/// Each preference task's detail, its answers for the description and for the baseline, and
/// whether it still waits for any.
pub async fn preference_tallies(
    conn: &mut Conn,
    study: StudyId,
) -> Result<Vec<(Value, i64, i64, bool)>> {
    sql(
        "SELECT t.detail, count(*) FILTER (WHERE p.value = 'description'),
                count(*) FILTER (WHERE p.value = 'baseline'), bool_or(p.answer_id IS NULL)
         FROM places p JOIN tasks t ON t.id = p.task_id
         WHERE p.study_id = $1 AND p.question = 'preference' GROUP BY t.id",
    )
    .bind(study)
    .all(conn)
    .await
}
