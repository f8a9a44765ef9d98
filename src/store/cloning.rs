//! Copying one study's set-up into another. Names join the two, since ids differ.

use super::sql::sql;
use super::{Conn, Result};
use crate::domain::ids::StudyId;

/// Order is kept, so that a pair's lower id stays on its left.
const IMAGES_AND_VOCABULARY: [&str; 4] = [
    "INSERT INTO attributes (study_id, name, label, help, examples, retired, more_phrase, less_phrase)
     SELECT $2, name, label, help, examples, retired, more_phrase, less_phrase
     FROM attributes WHERE study_id = $1 ORDER BY id",
    "INSERT INTO images (study_id, name, original, display, width, height, fold, group_name, category, withdrawn)
     SELECT $2, name, original, display, width, height, fold, group_name, category, withdrawn
     FROM images WHERE study_id = $1 ORDER BY id",
    "INSERT INTO imported_features (image_id, vector)
     SELECT i.copy, vector FROM imported_features JOIN image_copies($1, $2) i ON i.id = image_id",
    "INSERT INTO imported_scores (image_id, attribute_id, score)
     SELECT i.copy, a.copy, score FROM imported_scores
     JOIN image_copies($1, $2) i ON i.id = image_id JOIN attribute_copies($1, $2) a ON a.id = attribute_id",
];

/// Gold and practice always come along; without `with_tasks` they ask for no judges.
pub async fn copy(conn: &mut Conn, from: StudyId, to: StudyId, with_tasks: bool) -> Result<()> {
    for statement in IMAGES_AND_VOCABULARY {
        sql(statement).bind(from).bind(to).execute(conn).await?;
    }
    sql("WITH source AS MATERIALIZED (
             SELECT t.id, t.question, t.category, t.options, t.judges,
                    e.purpose, e.accepted, e.explanation, l.copy AS l, r.copy AS r, a.copy AS a, b.copy AS b
             FROM tasks t LEFT JOIN examples e ON e.task_id = t.id
             LEFT JOIN image_copies($1, $2) l ON l.id = t.left_image
             LEFT JOIN image_copies($1, $2) r ON r.id = t.right_image
             LEFT JOIN attribute_copies($1, $2) a ON a.id = t.attribute_id
             LEFT JOIN attribute_copies($1, $2) b ON b.id = t.second_attribute_id
             WHERE t.study_id = $1 AND NOT t.withdrawn AND t.detail IS NULL AND ($3 OR e.task_id IS NOT NULL)
         ), copied AS (
             INSERT INTO tasks (study_id, question, left_image, right_image, attribute_id, second_attribute_id,
                                category, options, judges)
             SELECT $2, question, l, r, a, b, category, options,
                    CASE WHEN $3 AND purpose IS DISTINCT FROM 'practice' THEN judges ELSE 0 END
             FROM source ORDER BY id
             RETURNING id, question, left_image, right_image, attribute_id, second_attribute_id, category)
         INSERT INTO examples (task_id, study_id, purpose, accepted, explanation)
         SELECT c.id, $2, s.purpose, s.accepted, s.explanation FROM source s JOIN copied c
           ON (c.question, c.left_image, c.right_image, c.attribute_id, c.second_attribute_id, c.category)::text
            = (s.question, s.l, s.r, s.a, s.b, s.category)::text
         WHERE s.purpose IS NOT NULL")
    .bind(from).bind(to).bind(with_tasks).execute(conn).await.map(drop)
}
