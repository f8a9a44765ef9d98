//! Imports of all but answers. Each runs inside the import's one transaction.

use super::sql::sql;
use super::{Conn, Result};
use crate::domain::ids::{AttributeId, ImageId, StudyId};
use crate::domain::image::Image;

/// Rows in one statement, which bounds the memory on both sides.
const CHUNK: usize = 50_000;

pub(super) const UPDATE_IMAGES: &str =
    "UPDATE images i SET fold = new.fold, group_name = new.group_name, category = new.category
     FROM unnest($1::bigint[], $2::int[], $3::text[], $4::text[]) AS new (id, fold, group_name, category)
     WHERE i.id = new.id
       AND (i.fold, i.group_name, i.category) IS DISTINCT FROM (new.fold, new.group_name, new.category)";

pub async fn has_tasks(conn: &mut Conn, study: StudyId) -> Result<bool> {
    let query = sql("SELECT EXISTS (SELECT FROM tasks WHERE study_id = $1)");
    query.bind(study).one(conn).await
}

/// Stores each image's fold, group and category.
pub async fn update_images(conn: &mut Conn, images: &[Image]) -> Result<usize> {
    sql(UPDATE_IMAGES)
        .bind(Vec::from_iter(images.iter().map(|image| image.id)))
        .bind(Vec::from_iter(images.iter().map(|image| image.fold)))
        .bind(Vec::from_iter(images.iter().map(|image| &image.group_name)))
        .bind(Vec::from_iter(images.iter().map(|image| &image.category)))
        .execute(conn)
        .await
}

/// Whether any task is about a pair of images, and whether any is about a category.
pub async fn has_pairs_and_categories(conn: &mut Conn, study: StudyId) -> Result<(bool, bool)> {
    sql(
        "SELECT EXISTS (SELECT FROM tasks WHERE study_id = $1 AND right_image IS NOT NULL),
                EXISTS (SELECT FROM tasks WHERE study_id = $1 AND category IS NOT NULL)",
    )
    .bind(study)
    .one(conn)
    .await
}

/// Each image that has imported features, with how many.
pub async fn feature_widths(conn: &mut Conn, study: StudyId) -> Result<Vec<(ImageId, i32)>> {
    sql("SELECT i.id, cardinality(f.vector) FROM imported_features f JOIN images i ON i.id = f.image_id
         WHERE i.study_id = $1")
    .bind(study).all(conn).await
}

/// All rows have one length. Returns the images whose features are new or different.
pub async fn put_features(conn: &mut Conn, rows: &[(ImageId, Vec<f64>)]) -> Result<Vec<ImageId>> {
    let width = rows.first().map_or(1, |(_, vector)| vector.len());
    let mut written = Vec::new();
    for chunk in rows.chunks((4 * CHUNK).div_ceil(width)) {
        let put = sql("INSERT INTO imported_features (image_id, vector)
             SELECT id, ($2)[(n::int - 1) * $3 + 1 : n::int * $3] FROM unnest($1) WITH ORDINALITY AS new (id, n)
             ON CONFLICT (image_id) DO UPDATE SET vector = excluded.vector
             WHERE imported_features.vector <> excluded.vector RETURNING image_id")
        .bind(Vec::from_iter(chunk.iter().map(|(image, _)| image)))
        .bind(Vec::from_iter(chunk.iter().flat_map(|(_, vector)| vector)))
        .bind(width as i32);
        written.extend(put.all::<ImageId>(conn).await?);
    }
    Ok(written)
}

pub async fn scored_images(conn: &mut Conn, study: StudyId) -> Result<Vec<ImageId>> {
    sql("SELECT id FROM images i WHERE study_id = $1 AND EXISTS (SELECT FROM imported_scores WHERE image_id = i.id)")
    .bind(study).all(conn).await
}

/// Returns the image of each score that is new or different.
pub async fn put_scores(
    conn: &mut Conn,
    scores: &[(ImageId, AttributeId, f64)],
) -> Result<Vec<ImageId>> {
    let mut written = Vec::new();
    for chunk in scores.chunks(CHUNK) {
        let put = sql("INSERT INTO imported_scores (image_id, attribute_id, score) SELECT * FROM unnest($1, $2, $3)
             ON CONFLICT (image_id, attribute_id) DO UPDATE SET score = excluded.score
             WHERE imported_scores.score <> excluded.score RETURNING image_id")
        .bind(Vec::from_iter(chunk.iter().map(|score| score.0)))
        .bind(Vec::from_iter(chunk.iter().map(|score| score.1)))
        .bind(Vec::from_iter(chunk.iter().map(|score| score.2)));
        written.extend(put.all::<ImageId>(conn).await?);
    }
    Ok(written)
}
